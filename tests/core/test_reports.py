import csv
import json
import os
import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from pypdf import PdfReader

import folders
import toys
from counterlens.core import (
    AttributeChange,
    AttributeSettings,
    Explainer,
    InputError,
    SearchSettings,
    Segmentation,
    explain_attributes,
    export_study,
    finish_study,
    load_model,
    make_scene,
    read_picture,
    run,
    run_study,
    write_picture_report,
)

CLASSES = ("=1+1", "<b>bad &amp; <i>")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.tags, self.links = "", [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def text_of(path):
    text = Page(path).text if path.suffix == ".html" else " ".join(p.extract_text() for p in PdfReader(path).pages)
    return " ".join(text.split())


@pytest.fixture
def findings(tmp_path):
    if os.name == "nt":
        pytest.skip("Windows allows no angle brackets in a name")
    plan = folders.spotted(tmp_path, 12, CLASSES)
    (plan.folder / "@Smith <i>.png").write_bytes(b"")
    run(run_study(plan, tmp_path / "out"))
    return run(finish_study(tmp_path / "out"))


@pytest.mark.parametrize("suffix", [".html", ".pdf"])
def test_a_study_report_says_it_all_and_names_stay_text(findings, tmp_path, suffix):
    run(export_study(findings, tmp_path / f"report{suffix}"))
    text = text_of(tmp_path / f"report{suffix}")
    for wanted in (
        "wrong about 4 of 12 pictures",
        f"Evidence for {CLASSES[1]}: 4 mistakes",
        "@Smith <i>.png",
        findings.manifest.model.sha256,
        f"Counterlens {findings.manifest.app_version}",
        "not the specimen",
        "squares, detail 0.4",
        "4 have a firm answer",
        "An empty field is =1+1",
        "Found in each picture",
    ):
        assert wanted in text
    assert text.index("Signature") < text.index("Recurring evidence") < text.index("Every mistake (4)")
    assert str(tmp_path) not in text


def test_the_page_loads_nothing(findings):
    page = Page(findings.store.folder / "report.html")
    assert page.tags.count("img") > 4
    assert all(link.startswith("data:") for link in page.links)
    assert {"script", "i", "iframe"}.isdisjoint(page.tags)
    assert "url(" not in page.text


def test_no_cell_is_a_formula(findings):
    with (findings.store.folder / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 13
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())
    assert {(row["truth"], row["counterfactual"], row["group"]) for row in rows if row["mistake"] == "True"} == {
        ("'=1+1", "'=1+1", "1")
    }


@pytest.mark.parametrize("suffix", [".html", ".csv", ".json"])
def test_numbered_exports_name_no_file(findings, tmp_path, suffix):
    run(export_study(findings, tmp_path / f"numbered{suffix}", numbered=True))
    text = (tmp_path / f"numbered{suffix}").read_text(encoding="utf-8")
    assert re.search(r"picture-00\d\d\.png", text)
    assert "Smith" not in text
    assert "/004.png" not in text


def test_json_has_every_picture(findings, tmp_path):
    run(export_study(findings, tmp_path / "all.json"))
    data = json.loads((tmp_path / "all.json").read_text())
    assert [each["file"] for each in data["results"]] == [row.file for row in findings.rows]
    assert data["groups"] == [{"class": CLASSES[1], "pictures": 4, "mistakes": 4, "elsewhere": 0, "name": ""}]
    assert (data["replacement"], data["answers"]) == ("background", {"firm": 4, "weak": 0, "untested": 0, "none": 0})
    assert data["blank"] == [{"class": CLASSES[0], "pictures": 4}]


def test_weak_answers_are_set_apart_in_every_export(plan, out):
    run(run_study(folders.narrowly(plan), out))
    run(finish_study(out))
    text = text_of(out / "report.html")
    assert all(each in text for each in ("Weak answers", "Weak evidence: 6%", "The paper's", "#c80000"))
    assert "Evidence for" not in text
    with (out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {(row["status"], row["firm"]) for row in csv.DictReader(file)} == {("found", "False"), ("skipped", "")}


@pytest.mark.parametrize(("detail", "search"), [(0.1, "Every set was tried"), (0.4, "Fast")])
def test_a_study_report_says_whether_every_set_was_tried(plan, out, detail, search):
    run(run_study(replace(plan, segmentation=Segmentation("squares", detail)), out))
    run(finish_study(out))
    assert f"Search{search}Most" in text_of(out / "report.html")


@pytest.mark.parametrize(
    ("file", "settings", "stills", "wanted"),
    [
        ("001", {}, 4, ["Evidence map. The stronger", "(essential)", "CriterionFirm", "SearchEvery set was tried"]),
        ("001", {"background": (1, 2, 3)}, 4, ["#010203, chosen"]),
        ("001", {"fill": "colour", "colour": (200, 0, 0)}, 3, ["Weak answer", "CriterionThe paper's"]),
        ("001", {"fill": "colour", "colour": (255, 0, 0), "max_calls": 3}, 3, ["Closest", "ended before the last"]),
        ("002", {}, 2, ["Empty field", "found in the picture"]),
    ],
)
def test_a_picture_report_says_what_was_done(plan, tmp_path, file, settings, stills, wanted):
    model, picture = run(load_model(plan.model)), read_picture(plan.folder / "clean" / f"{file}.png")
    explainer = Explainer(model, make_scene(picture, model.profile, Segmentation("squares", 0.1)))
    run(write_picture_report(tmp_path / "one.html", file, run(explainer.search(SearchSettings(**settings)))))
    assert Page(tmp_path / "one.html").tags.count("img") == stills
    assert [each for each in wanted if each not in text_of(tmp_path / "one.html")] == []


@pytest.mark.parametrize("suffix", [".html", ".pdf"])
@pytest.mark.parametrize("calls", [1500, 1])
def test_a_report_on_one_picture(cells, tmp_path, suffix, calls):
    picture = read_picture(toys.EOSINOPHIL)
    explainer = Explainer(cells, make_scene(picture, cells.profile))
    explanation = run(explainer.search(SearchSettings(max_calls=calls)))
    shares = run(explainer.contributions(explanation)) if explanation.found else None
    slight = AttributeSettings(changes=(AttributeChange("Brightness", "down", 0.01),))
    table = run(explain_attributes(cells, picture, slight))
    run(write_picture_report(tmp_path / f"one{suffix}", "<b>.png", explanation, shares, [table]))
    text = text_of(tmp_path / f"one{suffix}")
    assert all(each in text for each in ("Explanation of <b>.png", "Brightness", cells.record.sha256))
    assert ("Counterfactual" in text, "Shapley" in text, "Closest" in text) == (calls > 1, calls > 1, calls == 1)


def test_a_report_on_nothing_is_refused(tmp_path):
    with pytest.raises(InputError, match="needs an explanation"):
        run(write_picture_report(tmp_path / "one.html", "cell.png", None))


def test_an_attribute_table_has_bars_and_stays_on_the_page_of_its_pictures(cells, tmp_path):
    changes = tuple(AttributeChange(name, "down") for name in ("Brightness", "Contrast", "Warmth"))
    table = run(explain_attributes(cells, read_picture(toys.EOSINOPHIL), AttributeSettings("edits", changes)))
    for name in ("report.pdf", "report.html"):
        run(write_picture_report(tmp_path / name, "cell", None, tables=[table] * 4))
    for text in (page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages):
        assert text.count("Original") == text.count("Together")
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count('class="bar"') == 4 * 4
