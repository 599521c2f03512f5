"""A report as A4 pages. It needs no display, and no font of the system."""

from collections.abc import Iterable, Iterator, Sequence

from counterlens.core.presentation.colours import BLUE
from counterlens.core.presentation.plots import Plot
from counterlens.core.presentation.seals import sealed
from counterlens.core.reports import plot_shapes
from counterlens.core.reports.blocks import (
    Block,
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
from counterlens.core.reports.pdf_file import A4, PdfFile
from counterlens.core.reports.pdf_tables import PrintedTable, fitted
from counterlens.core.reports.plot_shapes import Label, Stroke
from counterlens.core.reports.strips import (
    FAINT,
    INK,
    WARNING,
    Mark,
    Moved,
    Patch,
    Strip,
    Words,
    held,
    paged,
    piled,
    side_by_side,
    written,
)
from counterlens.core.reports.typesetting import Text
from counterlens.core.results.phrases import Name, unbroken
from counterlens.core.tasks import check_cancelled

MARGIN, GUTTER, HANDWRITING = 50, 8, 26
WIDTH, HEIGHT = A4[0] - 2 * MARGIN, A4[1] - 2 * MARGIN
TONES = {"plain": (9.5, INK), "lead": (12, INK), "faint": (8.5, FAINT), "warning": (9.5, WARNING)}
PLOTS_IN_A_ROW = 3


def render(report: Report) -> bytes:
    match report.blocks:
        case [FirstPage(blocks), *rest]:
            pages = [_first_page(report, blocks), *paged(_blocks(rest, WIDTH), HEIGHT)]
        case blocks:
            pages = list(paged([*_title(report, WIDTH), *_blocks(blocks, WIDTH)], HEIGHT))
    file = PdfFile(report.title)
    title = _running_title(report.title)
    for number, page in enumerate(pages, 1):
        check_cancelled()
        count = _label(Label((WIDTH, HEIGHT + 24), f"Page {number} of {len(pages)}", 8, 1, FAINT))
        file.add_page([Moved((MARGIN, MARGIN), [*page.marks, *[title] * (number > 1), count])])
    return sealed(file.finish())


def _first_page(report: Report, blocks: Sequence[Block]) -> Strip:
    """Smaller type has longer lines, so the page keeps its width as it shrinks."""
    scale = 1.0
    while (page := piled([*_title(report, WIDTH / scale), *_blocks(blocks, WIDTH / scale)])).height * scale > HEIGHT:
        scale *= min(0.98, (HEIGHT / (page.height * scale)) ** 0.5)
    return Strip(HEIGHT, [Moved((0, 0), page.marks, scale)])


def _title(report: Report, width: float) -> list[Strip]:
    title = written(Text([report.title], bold=True), width, 17)
    return [*title, Strip(2), *written(Text([report.subtitle]), width, 9, FAINT), Strip(8)]


def _running_title(title: str) -> Mark:
    return _label(Label((0, HEIGHT + 24), title, 8, 0, FAINT, room=WIDTH - 90))


def _blocks(blocks: Iterable[Block], width: float) -> Iterator[Strip]:
    for block in blocks:
        check_cancelled()
        yield from _block(block, width)


def _block(block: Block, width: float) -> Iterator[Strip]:
    match block:
        case Heading(text):
            rule = Strip(7, [Stroke([(0, 1.5), (width, 1.5)], BLUE, 1)])
            yield from held([Strip(10), *written(Text([text], bold=True), width, 12), rule])
        case Paragraph(pieces, tone, introduces):
            text_ = Text([each if isinstance(each, Name) else unbroken(each) for each in pieces])
            lines = [Strip(4 * (tone == "lead")), *written(text_, width, *TONES[tone])]
            for at, line in enumerate(lines):  # No line is left alone at a page's foot or head.
                yield from held([line]) if introduces or at < 2 or at >= len(lines) - 2 else [line]
            yield Strip(4, holds=introduces)
        case Table():
            yield from PrintedTable(block).strips(width)
        case Gallery(figures, columns, introduces):
            for start in range(0, len(figures), columns):
                row = _figures(figures[start : start + columns], _columns(columns, width))
                yield from held(row) if introduces else row
        case Plots(plots):
            for start in range(0, len(plots), PLOTS_IN_A_ROW):
                yield from _plots(plots[start : start + PLOTS_IN_A_ROW], _columns(PLOTS_IN_A_ROW, width))
        case Signature(titled) if titled:
            yield from _signature(titled, _columns(len(titled), width, 2 * GUTTER))
        case FirstPage(blocks):
            yield from _blocks(blocks, width)


def _columns(count: int, width: float, gutter: float = GUTTER) -> tuple[list[float], float]:
    """Their left edges, and the width of each."""
    step = (width + gutter) / count
    return [at * step for at in range(count)], step - gutter


def _figures(figures: Sequence[Figure], columns: tuple[list[float], float]) -> list[Strip]:
    lefts, width = columns[0][: len(figures)], columns[1]
    size = 8.5 if width > 105 else 7
    pictures, captions = [], []
    for figure in figures:
        across, down = fitted(figure.picture, min(width, HEIGHT / 2.5))
        pictures.append([Strip(down + 2, [Patch(((width - across) / 2, 0), (across, down), figure.picture)])])
        lines = (
            written(Text([text]), width, size, FAINT if at else INK, centred=True)
            for at, text in enumerate(figure.caption)
        )
        captions.append([line for each in lines for line in each])
    return [*held([Strip(3), *side_by_side(lefts, pictures, 1)]), *_ended(side_by_side(lefts, captions))]


def _plots(plots: Sequence[Plot], columns: tuple[list[float], float]) -> list[Strip]:
    lefts, width = columns[0][: len(plots)], columns[1]
    scale = width / plot_shapes.WIDTH
    titles = [written(Text([plot.title], bold=True), width, 9, centred=True) for plot in plots]
    marks = ([_label(each) if isinstance(each, Label) else each for each in plot_shapes.shapes(plot)] for plot in plots)
    drawings = Strip(
        scale * plot_shapes.HEIGHT, [Moved((x, 0), each, scale) for x, each in zip(lefts, marks, strict=True)]
    )
    captions = [written(Text([plot.caption]), width, 8, FAINT, centred=True) for plot in plots]
    return [*held([Strip(4), *side_by_side(lefts, titles, 1), drawings]), *_ended(side_by_side(lefts, captions))]


def _ended(captions: Sequence[Strip]) -> list[Strip]:
    return [*captions[:-1], piled([captions[-1], Strip(7)])]


def _label(label: Label) -> Words:
    line = next(Text([" ".join(label.text.splitlines())]).lines(float("inf")))
    size = round(min(label.size, label.room / max(line.width, 1)), 2)
    (x, y), back = label.at, label.anchor * line.width * size
    return Words((x, y + back) if label.upright else (x - back, y), line, size, label.colour, label.upright)


def _signature(titled: Sequence[tuple[str, str]], columns: tuple[list[float], float]) -> list[Strip]:
    lefts, width = columns
    texts = side_by_side(lefts, [written(Text([text]), width, 10.5) for _, text in titled], 1)
    rules = Strip(4, [Stroke([(x, 2), (x + width, 2)], INK, 0.6) for x in lefts])
    titles = side_by_side(lefts, [written(Text([title]), width, 8, FAINT) for title, _ in titled])
    return [*held([Strip(HANDWRITING), *texts, rules]), *_ended(titles)]
