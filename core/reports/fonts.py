"""The PDF's fonts, and HarfBuzz's glyphs for a run of text. All ship with the app, so every system prints alike."""

import re
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple
from unicodedata import category

import icu
import uharfbuzz as hb

from counterlens.core.reports.font_files import FALLBACKS, FOLDER

EM = 1000
"""Glyphs are measured in thousandths of the type's size, as in a PDF."""
KANA, HANGUL, HAN = map(re.compile, ("[\u3041-\u30ff]", "[\uac00-\ud7a3]", "[\u3400-\u9fff]"))


class Font:
    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self.face = hb.Face(path.read_bytes())  # HarfBuzz cannot open every path that Windows allows.
        self.scaled = hb.Font(self.face)
        self.scaled.scale = EM, EM
        self.characters = frozenset(map(chr, self.face.unicodes))


class Glyph(NamedTuple):
    id: int
    advance: int
    right: int
    up: int


class Cluster(NamedTuple):
    """The glyphs that together show `text`."""

    text: str
    glyphs: tuple[Glyph, ...]


@cache
def main_font(bold: bool) -> Font:
    return Font(FOLDER / f"NotoSans-{'Bold' if bold else 'Regular'}.ttf")


@cache
def fallback(character: str) -> Font | None:
    """The large CJK font is read only if it is needed."""
    return next((font for font in map(_font, FALLBACKS) if character in font.characters), None)


_font = cache(Font)


def font_for(character: str, before: Font, bold: bool) -> Font:
    """Marks and joiners stay with their letter, and punctuation that the main font lacks with its script."""
    main = main_font(bold)
    if character.isascii():
        return main
    if _is_invisible(character) or (category(character)[0] == "M" and character in before.characters):
        return before
    return next((font for font in (main, before) if character in font.characters), None) or fallback(character) or main


def printable(text: str) -> str:
    """A character that no font has is spelled out, since empty boxes would make different names look alike."""
    return text if text.isascii() and text.isprintable() else "".join(map(_printable, text))


@cache
def _printable(character: str) -> str:
    if category(character) not in ("Cc", "Co") and (
        character in main_font(False).characters or _is_invisible(character) or fallback(character)
    ):
        return character
    return " " if character.isspace() else f"[U+{ord(character):04X}]"


def _is_invisible(character: str) -> bool:
    return icu.Char.hasBinaryProperty(ord(character), icu.UProperty.DEFAULT_IGNORABLE_CODE_POINT)


def language_of(text: str) -> str:
    """China, Taiwan, Japan and Korea draw the same character differently, so the rest of the text must tell."""
    if KANA.search(text):
        return "ja"
    if HANGUL.search(text):
        return "ko"
    if han := "".join(HAN.findall(text)):
        national = (("zh-Hans", "gb2312"), ("zh-Hant", "big5"), ("ja", "shift_jis"))
        return min(national, key=lambda each: han.encode(each[1], "replace").decode(each[1]).count("?"))[0]
    return "en"


def shape(text: str, font: Font, leftwards: bool, language: str) -> tuple[Cluster, ...]:
    """From left to right on the page."""
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(each) for each in text])
    buffer.direction, buffer.language = "rtl" if leftwards else "ltr", language
    buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
    buffer.cluster_level = hb.BufferClusterLevel.MONOTONE_CHARACTERS
    buffer.guess_segment_properties()
    hb.shape(font.scaled, buffer, {"liga": not text.isascii()})
    placed = [
        (info.cluster, Glyph(info.codepoint, place.x_advance, place.x_offset, place.y_offset))
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True)
    ]
    ends = dict(pairwise([*sorted({start for start, _ in placed}), len(text)]))
    return tuple(
        Cluster(_visible(text[start : ends[start]]), tuple(glyph for _, glyph in group))
        for start, group in groupby(placed, lambda each: each[0])
    )


def _visible(text: str) -> str:
    """Without the marks that only steer the direction, which would keep a search from matching."""
    return text if text.isascii() else re.sub("[\u200e\u200f\u202a-\u202e\u2066-\u2069]", "", text)
