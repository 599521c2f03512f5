"""Text in any script as lines of glyphs. ICU says where a line may break and which way each character runs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple
from unicodedata import normalize

import icu

from counterlens.core.reports.directions import HAS_RIGHT_TO_LEFT, runs_leftwards, with_names_closed
from counterlens.core.reports.fonts import EM, Cluster, Font, font_for, language_of, main_font, printable, shape
from counterlens.core.results.phrases import Name, Sentence

BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")
LINE_END = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")
ROUNDING = 1e-6


class Style(NamedTuple):
    """Odd levels run leftwards."""

    font: Font
    bold: bool
    level: int
    language: str


@dataclass(frozen=True, eq=False)
class Run:
    """Here and below, a width is in multiples of the type's size."""

    text: str
    style: Style
    clusters: Sequence[Cluster]
    width: float


class Word(NamedTuple):
    """What stays on one line, and the `spaces` that follow unless it ends the line."""

    runs: Sequence[Run]
    width: float
    spaces: Sequence[Run] = ()


class Line(NamedTuple):
    """Its `runs` go from left to right, whichever way it is read."""

    runs: Sequence[Run]
    width: float
    leftwards: bool


class Text:
    """A `Name` among the `pieces` is bold, and has its own direction. Typed line breaks stay."""

    def __init__(self, pieces: Sentence, bold: bool = False) -> None:
        typed: list[list[str]] = [[]]
        for piece in pieces:
            for at, part in enumerate(LINE_END.split(normalize("NFC", piece))):
                typed += [[]] * (at > 0)
                typed[-1].append(Name(printable(part)) if isinstance(piece, Name) else printable(part))
        language = language_of("".join(pieces))
        self._paragraphs = [_paragraph(each, bold, language) for each in typed]
        self.widest_word = max((word.width for words, _ in self._paragraphs for word in words), default=0)
        self.width = max(line.width for line in self.lines(float("inf")))

    def lines(self, width: float) -> Iterator[Line]:
        for words, leftwards in self._paragraphs:
            runs: list[Run] = []
            spaces: Sequence[Run] = ()
            used = 0.0
            for word in (part for each in words for part in _parts(each, width)):
                gap = _width(spaces)
                if runs and used + gap + word.width > width + ROUNDING:
                    yield Line(_from_the_left(runs), used, leftwards)
                    runs, spaces, used, gap = [], (), 0, 0
                runs += [*spaces, *word.runs]
                used, spaces = used + gap + word.width, word.spaces
            yield Line(_from_the_left(runs), used, leftwards)


def _paragraph(pieces: Sentence, bold: bool, language: str) -> tuple[list[Word], bool]:
    leftwards = runs_leftwards("".join(each for each in pieces if not isinstance(each, Name)))
    is_mixed = any(map(HAS_RIGHT_TO_LEFT.search, pieces))
    marked = [_marked(each, leftwards) for each in pieces] if is_mixed else pieces
    text = "".join(marked)
    weights = [bold or isinstance(piece, Name) for piece, each in zip(pieces, marked, strict=True) for _ in each]
    levels = [0] * len(text)
    if is_mixed:
        bidi = icu.Bidi()
        bidi.setPara(_for_icu(text), int(leftwards))
        levels = bidi.getLevels()
    breaks = icu.BreakIterator.createLineInstance(icu.Locale("ko@lw=phrase" if language == "ko" else "en"))
    words = [
        _word(text[start:end], tuple(weights[start:end]), tuple(levels[start:end]), language)
        for start, end in _spans(breaks, text)
    ]
    return words, leftwards


def _marked(piece: str, leftwards: bool) -> str:
    if isinstance(piece, Name):
        return f"\N{FIRST STRONG ISOLATE}{piece}\N{POP DIRECTIONAL ISOLATE}"
    return piece if leftwards else with_names_closed(piece)


def _for_icu(text: str) -> icu.UnicodeString:
    """ICU counts a rare ideograph or an emoji as two characters, so a common ideograph stands in."""
    return icu.UnicodeString(BEYOND_16_BITS.sub("\u4e00", text))


def _spans(breaks: icu.BreakIterator, text: str) -> list[tuple[int, int]]:
    breaks.setText(_for_icu(text))
    return list(pairwise([0, *breaks]))


@lru_cache(4096)
def _word(text: str, weights: tuple[bool, ...], levels: tuple[int, ...], language: str) -> Word:
    font, styles, end = main_font(False), [], len(text.rstrip(" "))
    for at, (character, bold, level) in enumerate(zip(text, weights, levels, strict=True)):
        font = font_for(character, font, bold)
        styles.append((Style(font, bold, level, language), at >= end))
    runs: list[Run] = []
    spaces: list[Run] = []
    for (style, is_space), group in groupby(zip(styles, text, strict=True), lambda each: each[0]):
        (spaces if is_space else runs).append(_run("".join(character for _, character in group), style))
    return Word(runs, _width(runs), spaces)


@lru_cache(4096)
def _run(text: str, style: Style) -> Run:
    clusters = shape(text.replace("\N{NO-BREAK SPACE}", " "), style.font, style.level % 2 == 1, style.language)
    return Run(text, style, clusters, sum(glyph.advance for each in clusters for glyph in each.glyphs) / EM)


def _width(runs: Sequence[Run]) -> float:
    return sum(run.width for run in runs)


def _parts(word: Word, width: float) -> list[Word]:
    """A word that is wider than the line breaks at the joints of a file's name, and at worst between letters."""
    if word.width <= width + ROUNDING:
        return [word]
    joints = (_run(text, run.style) for run in word.runs for text in re.split(r"(?<=[_\\])|(?=\.\D)", run.text) if text)
    parts = [Word([run], run.width) for joint in joints for run in _chopped(joint, width)]
    return [*parts[:-1], parts[-1]._replace(spaces=word.spaces)]


def _chopped(run: Run, width: float) -> Iterator[Run]:
    start = 0
    if run.width > width:
        for at, end in _spans(icu.BreakIterator.createCharacterInstance(icu.Locale("en")), run.text):
            if at > start and _run(run.text[start:end], run.style).width > width:
                yield _run(run.text[start:at], run.style)
                start = at
    yield _run(run.text[start:], run.style)


def _from_the_left(runs: list[Run]) -> list[Run]:
    """Unicode's rule: from the highest level down, turn round each stretch that is at least so high."""
    for level in range(max((run.style.level for run in runs), default=0), 0, -1):
        stretches = [(is_high, list(group)) for is_high, group in groupby(runs, lambda run: run.style.level >= level)]  # noqa: B023
        runs = [run for is_high, stretch in stretches for run in (stretch[::-1] if is_high else stretch)]
    return runs
