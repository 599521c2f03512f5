"""A font within one PDF: the glyphs that it showed, and the text that each stands for, so that it can be searched."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import uharfbuzz as hb
from pydyf import Array, Dictionary, Object, Stream

from counterlens.core.reports.fonts import EM, Font, Glyph
from counterlens.core.reports.typesetting import Run

MOST_IN_A_SECTION = 100
TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


def utf16(text: str) -> str:
    return text.encode("utf-16-be", "replace").hex()


class Coded(NamedTuple):
    code: str
    up: int
    reads: str


class EmbeddedFont:
    def __init__(self, font: Font) -> None:
        self._font = font
        self._texts: dict[int, str] = {}
        self.show, self._coded = lru_cache(4096)(self._show), cache(self._code)

    def _show(self, run: Run) -> str:
        """The operators for a font of size 1. Where the glyphs alone would read wrongly, the text is stated too."""
        step = -1 if run.style.level % 2 else 1  # Readers turn a leftward stretch round, letter by letter.
        coded = [each for cluster in run.clusters for each in self._coded(cluster.text[::step], cluster.glyphs)]
        stretches = [(up, "".join(each.code for each in group)) for up, group in groupby(coded, lambda each: each.up)]
        shown = " ".join(f"{up / EM:g} Ts[{code}]TJ 0 Ts" if up else f"[{code}]TJ" for up, code in stretches)
        shown, text = shown.replace("><", ""), "".join(cluster.text[::step] for cluster in run.clusters)
        is_readable = text == "".join(each.reads for each in coded)
        return shown if is_readable else f"/Span<</ActualText<feff{utf16(text)}> >>BDC {shown} EMC"

    def _code(self, text: str, glyphs: Sequence[Glyph]) -> list[Coded]:
        """A glyph reads as the character that it first stood for, or as those that had no glyph of their own."""
        ids = [self._font.scaled.get_nominal_glyph(ord(each)) for each in text]
        own, shown = dict(zip(ids, text, strict=True)), {glyph.id for glyph in glyphs}
        rest = "".join(each for each, usual in zip(text, ids, strict=True) if usual not in shown)
        coded = []
        for glyph in glyphs:
            reads = self._texts.setdefault(glyph.id, own.get(glyph.id) or rest or text)
            back = self._width(glyph.id) + glyph.right - glyph.advance
            before, after = (f" {each} " if each else "" for each in (-glyph.right, back))
            coded.append(Coded(f"{before}<{glyph.id:04x}>{after}", glyph.up, reads))
        return coded

    def _width(self, glyph: int) -> int:
        return self._font.scaled.get_glyph_h_advance(glyph)

    def embed(self, add: Callable[[Object], bytes]) -> bytes:
        """`add` puts an object into the file, and gives its reference."""
        glyphs = sorted(self._texts)
        tag = "".join(chr(ord("A") + each % 26) for each in hashlib.sha256(repr(glyphs).encode()).digest()[:6])
        name, subset = f"/{tag}+{self._font.name}", self._subset()
        if is_cff := "CFF " in subset.table_tags:
            file = {
                "FontFile3": add(Stream([subset.reference_table("CFF ").data], {"Subtype": "/CIDFontType0C"}, True))
            }
        else:
            file = {"FontFile2": add(Stream([subset.blob.data], {"Length1": len(subset.blob.data)}, True))}
        sizes = {"FontBBox": Array([-EM, -EM, 2 * EM, 2 * EM]), "Ascent": 900, "Descent": -250, "CapHeight": 714}
        about = {"Type": "/FontDescriptor", "FontName": name, "Flags": 4, "ItalicAngle": 0, "StemV": 80}
        glyph_font = {
            "Type": "/Font",
            "BaseFont": name,
            "CIDSystemInfo": "<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>",
            "FontDescriptor": add(Dictionary(about | sizes | file)),
            "W": Array(f"{glyph}[{self._width(glyph)}]" for glyph in glyphs),
            **({"Subtype": "/CIDFontType0"} if is_cff else {"Subtype": "/CIDFontType2", "CIDToGIDMap": "/Identity"}),
        }
        font = {"Type": "/Font", "Subtype": "/Type0", "BaseFont": name, "Encoding": "/Identity-H"}
        parts = {"DescendantFonts": Array([add(Dictionary(glyph_font))]), "ToUnicode": add(self._to_unicode())}
        return add(Dictionary(font | parts))

    def _subset(self) -> hb.Face:
        wanted = hb.SubsetInput()
        wanted.glyph_set.update(set(self._texts))
        wanted.flags = hb.SubsetFlags.RETAIN_GIDS | hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.NO_LAYOUT_CLOSURE
        wanted.drop_table_tag_set.update({int.from_bytes(tag) for tag in (b"GSUB", b"GPOS", b"GDEF", b"MATH")})
        return hb.subset(self._font.face, wanted)

    def _to_unicode(self) -> Stream:
        pairs = [f"<{glyph:04x}> <{utf16(text)}>" for glyph, text in self._texts.items() if text]
        sections = (pairs[at : at + MOST_IN_A_SECTION] for at in range(0, len(pairs), MOST_IN_A_SECTION))
        lines = (line for each in sections for line in (f"{len(each)} beginbfchar", *each, "endbfchar"))
        return Stream([TO_UNICODE.format("\n".join(lines))], compress=True)
