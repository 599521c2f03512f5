"""A report as A4 pages, by ReportLab, which needs no display."""

import io
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from PIL import ImageFont
from reportlab import platypus
from reportlab.graphics.shapes import Drawing, Rect
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_CENTER
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont

from counterlens.core.arrays import Pixels
from counterlens.core.images.formats import jpeg
from counterlens.core.presentation.colours import BLUE
from counterlens.core.presentation.seals import sealed
from counterlens.core.reports.blocks import Block, Cell, Gallery, Heading, Paragraph, Report, Table
from counterlens.core.results.phrases import Name, Sentence, unbroken
from counterlens.core.tasks import check_cancelled

MARGIN, PADDING, CELL_PICTURE, BAR_HEIGHT = 48, 4, 36, 9
WIDTH = A4[0] - 2 * MARGIN - 12
INK, FAINT, WARNING, RULE, SHADE = map(HexColor, ("#1c1e21", "#5f656d", "#a84300", "#dfe2e6", "#f4f5f7"))
FAMILIES = (("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"), ("segoeui.ttf", "segoeuib.ttf"), ("Arial.ttf", "Arial Bold.ttf"))
"""Regular and bold, as on Linux, Windows and macOS. ReportLab's own font has only basic Latin."""
REGULAR, BOLD = "report", "report-bold"
LINE_LENGTH = 100
"""The characters that fit across the page in a table's usual type."""
LONGEST_TEXT = 600
"""A cell cannot break across pages."""


def _style(size: float, **options: Any) -> ParagraphStyle:
    return ParagraphStyle("", **{"fontSize": size, "leading": 1.35 * size, "textColor": INK, **options})


TONES: dict[str, dict[str, Any]] = {
    "plain": {"size": 9},
    "lead": {"size": 11.5, "spaceBefore": 6},
    "faint": {"size": 8.5, "textColor": FAINT},
    "warning": {"size": 9, "textColor": WARNING},
}


def render(report: Report) -> bytes:
    _font()
    content = io.BytesIO()
    margins: dict[str, Any] = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), MARGIN)
    document = platypus.SimpleDocTemplate(content, pagesize=A4, title=report.title, author="Counterlens", **margins)
    story: list[platypus.Flowable] = [
        _text([Name(report.title)], 17),
        _text([report.subtitle], 9, textColor=FAINT, spaceBefore=3, spaceAfter=10),
        *(each for block in report.blocks for each in _flowables(block)),
    ]
    document.build(story, onFirstPage=_number_page, onLaterPages=_number_page)
    return sealed(content.getvalue())


def _number_page(canvas: Any, document: Any) -> None:
    check_cancelled()
    canvas.setFont(REGULAR, 8)
    canvas.setFillColor(FAINT)
    canvas.drawCentredString(A4[0] / 2, MARGIN / 2, str(document.page))


def _flowables(block: Block) -> Iterator[platypus.Flowable]:
    match block:
        case Heading(text):
            rule = platypus.HRFlowable(width="100%", thickness=1, color=HexColor(BLUE), spaceAfter=5)
            rule.keepWithNext = True
            yield from (_text([Name(text)], 12, spaceBefore=16, spaceAfter=2, keepWithNext=True), rule)
        case Paragraph(pieces, tone, introduces):
            whole = [each if isinstance(each, Name) else unbroken(each) for each in pieces]
            yield _text(whole, **TONES[tone], spaceAfter=4, keepWithNext=introduces)
        case Table():
            yield _table(block)
        case Gallery(figures, columns, introduces):
            width = WIDTH / columns
            for start in range(0, len(figures), columns):
                cells: list[Any] = [
                    [_image(each.picture, width - 6), platypus.Spacer(1, 2), *_caption(each.caption, columns)]
                    for each in figures[start : start + columns]
                ]
                style: list[Any] = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("ALIGN", (0, 0), (-1, -1), "CENTER")]
                style += [(side, (0, 0), (-1, -1), 3) for side in ("LEFTPADDING", "RIGHTPADDING")]
                line = platypus.Table([cells], width, style=style, hAlign="LEFT", spaceAfter=4)
                line.keepWithNext = introduces
                yield line


def _caption(lines: Sequence[str], columns: int) -> list[platypus.Flowable]:
    size = 6.5 if columns > 4 else 8.5
    return [_text([line], size, alignment=TA_CENTER, textColor=FAINT if at else INK) for at, line in enumerate(lines)]


def _table(table: Table) -> platypus.Table:
    header = [[Name(each) for each in table.header]] if table.header else []
    rows = [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in (*header, *table.rows)]
    style: list[Any] = [("LINEBELOW", (0, 0), (-1, -1), 0.5, RULE), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
    style += [("ALIGN", (0, 0), (-1, -1), "CENTER"), *([("BACKGROUND", (0, 0), (-1, 0), SHADE)] if header else [])]
    style += [(side, (0, 0), (-1, -1), PADDING) for side in ("LEFTPADDING", "RIGHTPADDING")]
    wishes = [
        max(min(max(24 if cell.bars else len(cell.text) for cell in column if cell.picture is None), 70), 6) + 3
        for column in zip(*rows, strict=True)
    ]
    is_crowded = len(wishes) >= 8 and sum(wishes) > LINE_LENGTH
    size, first_number = 6 if is_crowded else 8, table.numbers_from or len(wishes)
    widths = [WIDTH * each / sum(wishes) for each in wishes]
    cells: list[list[Any]] = [[] for _ in rows]
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            text = _text([cell.text], size, alignment=TA_CENTER * (x >= first_number))
            shown = text if cell.picture is None else _image(cell.picture, CELL_PICTURE)
            cells[y].append(_bars(cell, widths[x] - 2 * PADDING) if cell.bars else shown)
            if cell.colour:
                style.append(("BACKGROUND", (x, y), (x, y), HexColor(cell.colour)))
    return platypus.Table(cells, widths, style=style, repeatRows=len(header), spaceBefore=4, spaceAfter=8)


def _bars(cell: Cell, width: float) -> Drawing:
    shapes = [(Rect(start * width, 0, size * width, BAR_HEIGHT), HexColor(colour)) for start, size, colour in cell.bars]
    if cell.interval:
        low, high = (end * width for end in cell.interval)
        shapes.append((Rect(low, BAR_HEIGHT / 2 - 0.5, high - low, 1), INK))
        shapes += [(Rect(end - 0.35, 2, 0.7, BAR_HEIGHT - 4), INK) for end in (low, high)]
    for shape, colour in shapes:
        shape.setProperties({"fillColor": colour, "strokeColor": None})
    return Drawing(width, BAR_HEIGHT, *(shape for shape, _ in shapes))


def _image(pixels: Pixels, side: float) -> platypus.Image:
    height, width = pixels.shape[:2]
    scale = side / max(height / 2.1, width)  # A pair, one above the other, still fills its column.
    return platypus.Image(io.BytesIO(jpeg(pixels)), width * scale, height * scale)


def _text(pieces: Sentence, size: float, **options: Any) -> platypus.Paragraph:
    markup = "".join(f"<b>{_printable(p)}</b>" if isinstance(p, Name) else _printable(p) for p in pieces)
    return platypus.Paragraph(markup, _style(size, fontName=REGULAR, **options))


def _printable(text: str) -> str:
    """A character that the font lacks is spelled out, since empty boxes would make different names look alike."""
    known = _font().face.charToGlyph
    text = text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"
    return escape("".join(each if ord(each) in known or each.isspace() else f"[U+{ord(each):04X}]" for each in text))


@cache
def _font() -> TTFont:
    regular, bold = TTFont(REGULAR, "Vera.ttf"), TTFont(BOLD, "VeraBd.ttf")
    for family in FAMILIES:
        try:  # Pillow knows where each system keeps its fonts.
            paths = [Path(str(ImageFont.truetype(name).path)) for name in family]
            regular, bold = TTFont(REGULAR, paths[0]), TTFont(BOLD, paths[1])
            break
        except (OSError, TTFError):
            continue
    pdfmetrics.registerFont(regular)
    pdfmetrics.registerFont(bold)
    pdfmetrics.registerFontFamily(REGULAR, REGULAR, BOLD, REGULAR, BOLD)
    return regular
