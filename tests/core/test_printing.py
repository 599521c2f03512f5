"""The two formats, given blocks. The PDF is read back by PDFium, the engine of Chrome's viewer."""

import hashlib
import re
import xml.etree.ElementTree as ET
from html import unescape

import numpy as np
import pypdfium2 as pdfium
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from noto_cjk_sans_otc import FONT_PATH

from counterlens.core.presentation.plots import Dot, Plot
from counterlens.core.reports import as_html, as_pdf, plot_shapes
from counterlens.core.reports.blocks import (
    Cell,
    Figure,
    FirstPage,
    Gallery,
    Heading,
    Paragraph,
    Plots,
    Report,
    Signature,
    Table,
)
from counterlens.core.reports.typesetting import Text
from counterlens.core.results.phrases import Name

ARABIC, HEBREW = "لمفاوية", "לימפוציט"
NAMES = [ARABIC, HEBREW, "嗜酸性粒细胞", "嗜鹼性細胞", "好中球の画像", "호중구", "گلبول"]
NAMES += ["कोशिका", "রক্তকণিকা", "வெள்ளை", "เม็ดเลือดขาว", "Λεμφοκύτταρο", "Лимфоцит", "Bạch", "𠮷田"]
PICTURE = np.full((8, 8, 3), (200, 40, 40), np.uint8)
PLOT = Plot(
    "Calibration", "Stated", "Right", [(0, 0), (0.25, 0.75), (1, 1)], [Dot(0.25, 0.75, (0.5, 0.9), "n=12")], "Shy"
)
ZOOM = 3


def printed(*blocks, title="Title"):
    return pdfium.PdfDocument(as_pdf.render(Report(title, "", blocks)))


def texts(pdf):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def box_of(page, word):
    """Left, bottom, right and top."""
    text = page.get_textpage()
    text.count_rects(*text.search(word).get_next())
    return text.get_rect(0)


def ink(page):
    """The page's dark pixels."""
    return np.asarray(page.render(ZOOM, grayscale=True).to_pil().convert("L")) < 128


def assert_within_margins(pdf):
    for page in pdf:
        for left, bottom, right, top in (each.get_bounds() for each in page.get_objects()):
            assert as_pdf.MARGIN - 8 < left <= right < page.get_width() - as_pdf.MARGIN + 8
            assert 15 < bottom <= top < page.get_height() - as_pdf.MARGIN + 8


def lines_of(text, width):
    return ["".join(run.text for run in line.runs) for line in Text([text]).lines(width)]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_in_any_script_can_be_found_wherever_it_stands(name):
    text = f"A {name} in 12"
    plot = Plot(text, text, "y", [], [Dot(0.1, 0.5, label=text)], text)
    blocks = [Heading(text), Paragraph([text, " ", Name(name)]), Table([text], [[text]]), Plots([plot])]
    pdf = printed(*blocks, Gallery([Figure(PICTURE, [text])], 4), Signature([("Name", text)]), title=text)
    assert texts(pdf)[0].count(name) == 12
    assert pdf.get_metadata_value("Title") == text


@pytest.mark.parametrize("name", NAMES)
def test_each_letter_is_drawn_and_no_two_look_alike(name):
    letters = sorted({each for each in name if each.isalpha()})[:2]
    shown = [ink(printed(title=each)[0])[: 100 * ZOOM] for each in letters]
    assert all(each.sum() > 100 for each in shown)
    assert (shown[0] != shown[1]).sum() > 100


def test_arabic_letters_join():
    """The four letters make one stroke, and with a non-joiner after each they stand apart."""

    def strokes(word):
        columns = ink(printed(title=word)[0])[: 100 * ZOOM].any(axis=0)
        return np.diff(columns.astype(int)).clip(0).sum()

    assert (strokes("محمد"), strokes("\u200c".join("محمد"))) == (1, 4)


def test_a_hindi_vowel_sign_goes_before_its_consonant():
    def glyphs(text):
        return [g.id for run in next(Text([text]).lines(99)).runs for each in run.clusters for g in each.glyphs]

    assert glyphs("कि")[1:] == glyphs("क")


@pytest.mark.parametrize(
    ("pieces", "from_the_left"),
    [
        (["first ", Name(ARABIC), ", ", Name(HEBREW), " 34 last"], ["first", ARABIC, HEBREW, "34", "last"]),
        ([f"Evidence for {ARABIC}: 34 mistakes"], ["Evidence", ARABIC, "34", "mistakes"]),
        ([f"{ARABIC} → {HEBREW}"], [ARABIC, "→", HEBREW]),
        ([f"{HEBREW} pen dot 34 {ARABIC}"], [ARABIC, "pen", "dot", "34", HEBREW]),
        ([f"Study of {HEBREW} {ARABIC}"], ["Study", ARABIC, HEBREW]),
    ],
)
def test_words_stand_in_the_order_in_which_they_are_read(pieces, from_the_left):
    page = printed(Paragraph(pieces))[0]
    assert sorted(from_the_left, key=lambda word: box_of(page, word)[0]) == from_the_left


def test_a_wrapped_hebrew_comment_starts_at_the_top_right():
    page = printed(Paragraph([f"ראשון {f'{HEBREW} ' * 30}אחרון"]))[0]
    first, last = box_of(page, "ראשון"), box_of(page, "אחרון")
    assert first[1] > last[3]
    assert first[2] == pytest.approx(page.get_width() - as_pdf.MARGIN, abs=2)


def test_lines_break_where_each_script_allows():
    assert lines_of("เม็ดเลือดขาวผิดปกติ", 3) == ["เม็ด", "เลือด", "ขาวผิด", "ปกติ"]
    assert lines_of("细胞图。像", 3.2) == ["细胞", "图。像"]
    assert lines_of("호중구 세포입니다", 6) == ["호중구", "세포입니다"]
    assert lines_of("patient_0012_left.png", 5) == ["patient_", "0012_left", ".png"]
    assert lines_of("one\r\n\ntwo", 99) == ["one", "", "two"]


def test_what_no_font_has_is_spelled_out():
    assert "a[U+0F56][U+0007][U+DCE9][U+E000]b" in texts(printed(Paragraph(["a\u0f56\a\udce9\ue000b"])))[0]


def test_the_cjk_font_is_the_one_that_debian_ships():
    assert (
        hashlib.sha256(FONT_PATH.read_bytes()).hexdigest()
        == "b76b0433203017ca80401b2ee0dd69350349871c4b19d504c34dbdd80541690a"
    )


@pytest.mark.parametrize(
    "holder",
    [
        lambda text: Paragraph([text]),
        lambda text: Table(["File", "Comment"], [["a.png", text], ["b.png", ""]]),
        lambda text: Gallery([Figure(PICTURE, ["a.png", text])], 4),
    ],
)
def test_long_text_flows_over_pages_whole(holder):
    words = [f"w{number}" for number in range(1500)]
    pdf = printed(holder(" ".join(words)), title="Signed study")
    pages = texts(pdf)
    assert re.findall(r"w\d+", " ".join(pages)) == words
    assert len(pages) > 1
    assert all("Signed study" in page and f"Page {n} of {len(pages)}" in page for n, page in enumerate(pages, 1))
    assert_within_margins(pdf)


def test_a_long_table_has_every_row_and_a_header_on_each_page():
    rows = [[f"scan-{number}.png", "Monocyte"] for number in range(300)]
    pages = texts(printed(Table(["File", "True class"], rows)))
    assert re.findall(r"scan-\d+\.png", " ".join(pages)) == [file for file, _ in rows]
    assert [page.count("True class") for page in pages] == [1] * len(pages)


@pytest.mark.parametrize("count", [4, 8, 13, 45])
def test_a_confusion_matrix_keeps_its_words_whole_and_legible(count):
    names = [f"Promyelocytic{at} granulocyte" for at in range(count)]
    pdf = printed(Table(["True", *names], [[name, *["1,234"] * count] for name in names[:3]], 1))
    words = " ".join(texts(pdf)).split()
    assert {word for name in names for word in name.split()} <= set(words)
    assert words.count("1,234") == 3 * count
    _, bottom, _, top = box_of(pdf[0], "True")
    assert top - bottom > 4.5
    assert_within_margins(pdf)


@pytest.mark.parametrize("findings", [1, 45, 120])
def test_the_first_page_is_one_page(findings):
    blocks = [
        *(Paragraph([f"Finding {at}."]) for at in range(findings)),
        Signature([("Name", "Ann"), ("Signature", "")]),
    ]
    pdf = printed(FirstPage(blocks), Heading("Figures"))
    first, second = texts(pdf)
    assert (first.count("Finding"), "Signature" in first, "Figures" in first) == (findings, True, False)
    assert "Figures" in second
    assert_within_margins(pdf)
    assert len(printed(FirstPage(blocks))) == 1


def test_a_plot_puts_its_dot_where_its_ticks_say():
    page = printed(Plots([PLOT]))[0]
    assert all(each in texts([page])[0] for each in ("Calibration", "Stated", "Right", "n=12", "Shy", "100%"))
    html = as_html.render(Report("", "", [Plots([PLOT])])).decode()
    svg = ET.fromstring(re.search("<svg.*</svg>", html)[0])
    ticks = {
        name: [re.findall(r"[\d.]+", e.get("transform")) for e in svg if e.text == name] for name in ("25%", "75%")
    }
    dot = svg.find("circle")
    x, y = float(dot.get("cx")), float(dot.get("cy"))
    assert (x, y) == pytest.approx((float(ticks["25%"][0][0]), float(ticks["75%"][1][1])), abs=3)
    _, bottom, _, top = box_of(page, "n=12")
    scale = (as_pdf.WIDTH - 2 * as_pdf.GUTTER) / 3 / plot_shapes.WIDTH
    column = ink(page)[:, round((as_pdf.MARGIN + x * scale + 1.3) * ZOOM)]
    assert (
        column[round((page.get_height() - top - 10) * ZOOM) : round((page.get_height() - bottom) * ZOOM)].sum()
        > 2 * ZOOM
    )


def test_a_cell_may_be_bold_or_warn():
    def reddest_and_ink(cell):
        page = printed(Table([], [[cell]]), title="")[0]
        pixels = np.asarray(page.render(2).to_pil().convert("RGB")).astype(int)
        return (pixels[..., 0] - pixels[..., 2]).max(), ink(page).sum()

    plain, bold, warning = (
        reddest_and_ink(Cell("Missed 细胞", **look)) for look in ({}, {"bold": True}, {"warning": True})
    )
    assert bold[1] > plain[1] and warning[0] > 100 > plain[0]
    html = as_html.render(Report("", "", [Table([], [[Cell("Missed", bold=True, warning=True)]])]))
    assert b'<td class="bold warning">Missed' in html


@settings(max_examples=25)
@given(st.text(st.characters() | st.sampled_from(" \n_.<&\u202e\u200d" + "".join(NAMES)), max_size=60))
@example("")
@example("</svg><script>")
@example("x" * 400)
def test_any_text_prints_within_the_margins_and_stays_text(text):
    plot = Plot(text, text, text, [(0, 0)], [Dot(1, 1, (0, 1), text), Dot(0, 0, label=text)], text)
    blocks = [FirstPage([Paragraph([text, Name(text)]), Signature([(text, text)])]), Heading(text), Plots([plot])]
    blocks += [Table([text] * 3, [[text] * 3], 1), Table([], []), Gallery([Figure(PICTURE, [text])], 4)]
    assert_within_margins(printed(*blocks, title=text))
    html = as_html.render(Report(text, text, blocks)).decode()
    assert "<script" not in html and html.count("</svg>") == 1
    assert text.encode(errors="backslashreplace").decode() in unescape(html)
