"""A report as one HTML file that loads nothing and runs nothing."""

import base64
from html import escape
from string import Template

from counterlens.core.arrays import Pixels
from counterlens.core.images.formats import jpeg
from counterlens.core.presentation.colours import INK
from counterlens.core.presentation.plots import Plot
from counterlens.core.presentation.seals import sealed
from counterlens.core.reports import plot_shapes
from counterlens.core.reports.blocks import (
    Block,
    Cell,
    FirstPage,
    Gallery,
    Heading,
    Paragraph,
    Plots,
    Report,
    Signature,
    Table,
)
from counterlens.core.reports.directions import runs_leftwards, with_names_closed
from counterlens.core.reports.plot_shapes import Disc, Label, Shape, Stroke
from counterlens.core.results.phrases import Name, Sentence
from counterlens.resources import RESOURCES

WIDE_TABLE = 8


def render(report: Report) -> bytes:
    page = Template((RESOURCES / "reports" / "page.html").read_text(encoding="utf-8"))
    body = "\n".join(map(_block, report.blocks))
    text = page.substitute(title=escape(report.title), subtitle=escape(report.subtitle), body=body)
    return sealed(text.encode(errors="backslashreplace"))


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h2>{_text([text])}</h2>"
        case Paragraph(pieces, tone):
            return f'<p class="{tone}">{_text(pieces)}</p>'
        case Table(header, rows, numbers_from):
            lines = [
                f"<tr>{''.join(_cell(cell, at, numbers_from) for at, cell in enumerate(row))}</tr>" for row in rows
            ]
            head = "".join(_cell(cell, at, numbers_from, "th") for at, cell in enumerate(header))
            table = '<table class="wide">' if len(header) >= WIDE_TABLE else "<table>"
            start = f"{table}<thead><tr>{head}</tr></thead>" if header else '<table class="facts">'
            return f'<div class="scroll">{start}<tbody>{"".join(lines)}</tbody></table></div>'
        case Gallery(figures, columns):
            items = (
                f"<figure>{_image(each.picture, ', '.join(each.caption))}<figcaption>"
                f"{''.join(f'<span>{_text([line])}</span>' for line in each.caption)}</figcaption></figure>"
                for each in figures
            )
            return f'<div class="gallery" style="--columns: {columns}">{"".join(items)}</div>'
        case Plots(plots):
            return f'<div class="plots">{"".join(map(_plot, plots))}</div>'
        case Signature(titled):
            spaces = (f"<div><p>{_text([text])}</p><small>{escape(title)}</small></div>" for title, text in titled)
            return f'<div class="signature">{"".join(spaces)}</div>'
        case FirstPage(blocks):
            return "\n".join(['<section class="first">', *map(_block, blocks), "</section>"])


def _text(pieces: Sentence) -> str:
    leftwards = runs_leftwards("".join(each for each in pieces if not isinstance(each, Name)))
    text = "".join(
        f"<b>{escape(each)}</b>" if isinstance(each, Name) else escape(each if leftwards else with_names_closed(each))
        for each in pieces
    )
    return f'<bdi dir="rtl">{text}</bdi>' if leftwards else text


def _plot(plot: Plot) -> str:
    box = f"0 0 {plot_shapes.WIDTH} {plot_shapes.HEIGHT}"
    drawing = "".join(map(_shape, plot_shapes.shapes(plot)))
    return (
        f'<figure><h3>{_text([plot.title])}</h3><svg viewBox="{box}" role="img" aria-label="{escape(plot.title)}">'
        f'{drawing}</svg><figcaption class="faint">{_text([plot.caption])}</figcaption></figure>'
    )


def _shape(shape: Shape) -> str:
    match shape:
        case Stroke(points, colour, width, dashed):
            look = f'fill="none" stroke="{colour}" stroke-width="{width}"' + ' stroke-dasharray="3 2"' * dashed
            return f'<polyline points="{" ".join(f"{x:g},{y:g}" for x, y in points)}" {look}/>'
        case Disc((x, y), radius, colour):
            return f'<circle cx="{x:g}" cy="{y:g}" r="{radius}" fill="{colour}"/>'
        case Label((x, y), text, size, anchor, colour, upright, room):
            size = min(size, 1.9 * room / max(len(text), 1))  # Only the browser knows the text's true width.
            place = f'transform="translate({x:g} {y:g}) rotate({-90 * upright})"'
            look = f'font-size="{size:.1f}" text-anchor="{("start", "middle", "end")[int(2 * anchor)]}" fill="{colour}"'
            return f"<text {place} {look}>{escape(with_names_closed(text))}</text>"


def _cell(cell: str | Cell, column: int, numbers_from: int | None, tag: str = "td") -> str:
    cell = Cell(cell) if isinstance(cell, str) else cell
    kinds = {"number": numbers_from is not None and column >= numbers_from, "bold": cell.bold, "warning": cell.warning}
    kind = f' class="{" ".join(name for name in kinds if kinds[name])}"' if any(kinds.values()) else ""
    style = f' style="background: {cell.colour}"' if cell.colour else ""
    content = _text([cell.text]) if cell.picture is None else _image(cell.picture, cell.text)
    if cell.bars:
        content = f'<div class="bar" style="position: relative; height: 14px">{_bars(cell)}</div>'
    return f"<{tag}{kind}{style}>{content}</{tag}>"


def _bars(cell: Cell) -> str:
    shapes = [(start, length, f"background: {colour}") for start, length, colour in cell.bars]
    if cell.interval:
        low, high = cell.interval
        shapes.append((low, high - low, f"top: 6px; height: 2px; background: {INK}"))
        shapes.append((low, high - low, f"top: 3px; height: 8px; margin-left: -1px; border-inline: 1px solid {INK}"))
    return "".join(
        f'<div style="position: absolute; left: {min(start, start + length):z.1%}; width: {abs(length):.1%}; {look}">'
        "</div>"
        for start, length, look in shapes
    )


def _image(pixels: Pixels, description: str) -> str:
    return f'<img alt="{escape(description)}" src="data:image/jpeg;base64,{base64.b64encode(jpeg(pixels)).decode()}">'
