"""An explanation drawn for a slide or a letter: a still figure and an animated one."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from counterlens.core.arrays import Pixels
from counterlens.core.files import writing
from counterlens.core.presentation.animation import STEP_SECONDS, caption_at, picture_at, probability_at, score_text_at
from counterlens.core.presentation.colours import INK, TRACES
from counterlens.core.presentation.marking import picture_of
from counterlens.core.results.phrases import unbroken, warnings
from counterlens.core.results.result import Film, Result
from counterlens.core.tasks import Progress, Task

TILE, GAP, LINE = 320, 20, 24
FAINT, TRACK = "#5a5a5a", "#e6e6e6"
WARNING = "#a84300"
MOST_FRAMES = 48
# Pillow's own font has only basic Latin, so the usual wide fonts of Linux, macOS and Windows come first.
FONTS = ("DejaVuSans.ttf", "Arial Unicode.ttf", "segoeui.ttf")


def write_figure(result: Result, path: Path) -> Task[None]:
    """A PNG of the result's pictures, with the sentence and its notes."""
    yield Progress("Saving the figure")
    stills, notes = result.stills, result.notes
    width = len(stills) * (TILE + GAP) + GAP
    remarks = [note.text for note in notes if not note.warning] + result.scope.split()
    parts = {WARNING: warnings(notes), FAINT: " ".join([*remarks, f"Model: {result.model.name}."])}
    footer = [(line, colour) for colour, text in parts.items() if text for line in _wrap(text, width - 2 * GAP, 14)]
    page, top = _page("".join(result.sentence), width, TILE + LINE * (2 + len(footer)))
    draw = ImageDraw.Draw(page)
    for column, still in enumerate(stills):
        left = GAP + column * (TILE + GAP)
        page.paste(_tile(picture_of(still)), (left, top))
        draw.text((left + TILE / 2, top + TILE + 8), still.captions[0], INK, _font(16), "ma")
    for row, (line, colour) in enumerate(footer, start=2):
        draw.text((GAP, top + TILE + row * LINE), line, colour, _font(14))
    with writing(path) as file:
        page.save(file, "PNG")


def write_animation(result: Result, path: Path) -> Task[None]:
    """A looping GIF. The bars glide between steps, and numbers show only where they are the model's own output."""
    film, cautions = result.film, warnings(result.notes)
    steps = film.steps
    per_step = min(max(MOST_FRAMES // max(steps, 1), 1), 5)
    footer = _wrap(cautions, 2 * TILE + GAP, 14) if cautions else []
    page, top = _page("".join(result.sentence), 2 * TILE + 3 * GAP, TILE + LINE * (1 + len(footer)) + 8)
    for row, line in enumerate(footer, start=1):
        ImageDraw.Draw(page).text((GAP, top + TILE + 12 + row * LINE), line, WARNING, _font(14))
    positions = [frame / per_step for frame in range(steps * per_step + 1)]
    # One palette for all frames keeps the still parts from flickering, and the file small.
    ends = np.vstack([np.asarray(_frame(film, page, top, at)) for at in (0, steps / 2, steps)])
    palette = Image.fromarray(ends[::2, ::2]).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    frames = []
    for done, position in enumerate(positions):
        yield Progress("Saving the animation", done, len(positions), "frames")
        frames.append(_frame(film, page, top, position).quantize(palette=palette, dither=Image.Dither.NONE))
    durations = [1000 * STEP_SECONDS * (2 / 3 if position.is_integer() else 1 / 12) for position in positions]
    durations[0], durations[-1] = 1200, 2500
    with writing(path) as file:
        frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0, optimize=False)


def _frame(film: Film, page: Image.Image, top: int, position: float) -> Image.Image:
    frame = page.copy()
    frame.paste(_tile(picture_at(film, position)), (GAP, top))
    draw = ImageDraw.Draw(frame)
    draw.text((GAP, top + TILE + 8), caption_at(film, position), INK, _font(16))
    left, right = TILE + 2 * GAP, 2 * (TILE + GAP)
    for row, (trace, colour) in enumerate(zip(film.traces, TRACES, strict=False)):
        y = top + row * 3 * LINE
        shown = trace.at(int(position))
        length = TILE * shown.bar_length(probability_at(trace, position))
        draw.text((left, y), _wrap(trace.label, TILE - 70, 16)[0], INK, _font(16))
        draw.text((right, y), score_text_at(trace, position), INK, _font(16), "ra")
        draw.rectangle((left, y + LINE, right, y + 2 * LINE), TRACK)
        draw.rectangle((left, y + LINE, left + length, y + 2 * LINE), colour)
        if trace.threshold is not None:
            mark = left + TILE * shown.bar_length(trace.threshold)
            draw.line((mark, y + LINE - 3, mark, y + 2 * LINE + 3), INK, 2)
    return frame


def _page(title: str, width: int, height: int) -> tuple[Image.Image, int]:
    """A white page headed by `title`, with `height` to spare, and the row at which that room starts."""
    lines = _wrap(title, width - 2 * GAP, 18)
    top = 2 * GAP + LINE * len(lines)
    page = Image.new("RGB", (width, top + height + GAP // 2), "white")
    for row, line in enumerate(lines):
        ImageDraw.Draw(page).text((GAP, GAP + row * LINE), line, INK, _font(18))
    return page, top


def _tile(pixels: Pixels) -> Image.Image:
    return ImageOps.pad(Image.fromarray(pixels), (TILE, TILE), Image.Resampling.BILINEAR, "white")


def _wrap(text: str, width: int, size: int) -> list[str]:
    lines = [""]
    for word in unbroken(text).split(" "):
        longer = f"{lines[-1]} {word}".strip()
        if lines[-1] and _font(size).getlength(longer) > width:
            lines.append(word)
        else:
            lines[-1] = longer
    return lines


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)
