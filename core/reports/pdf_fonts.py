"""A font within one PDF: the glyphs that it showed, and the text that each stands for, so that it can be searched."""

import hashlib
from collections.abc import Callable
from itertools import groupby

import uharfbuzz as hb
from pydyf import Array, Dictionary, Object, Stream

from counterlens.core.reports.fonts import EM, Cluster, Font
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


class EmbeddedFont:
    def __init__(self, font: Font) -> None:
        self._font = font
        self._texts: dict[int, str] = {}
        self._operators: dict[tuple[Cluster, bool], tuple[bool, str]] = {}

    def show(self, run: Run) -> str:
        """The operators for a font of size 1."""
        keys = [(cluster, run.style.level % 2 == 1) for cluster in run.clusters]
        self._operators |= {key: self._cluster(*key) for key in keys if key not in self._operators}
        parts = (
            f"[{''.join(code for _, code in group)}]TJ" if is_plain else " ".join(code for _, code in group)
            for is_plain, group in groupby((self._operators[key] for key in keys), lambda each: each[0])
        )
        return " ".join(parts).replace("><", "")

    def _cluster(self, cluster: Cluster, leftwards: bool) -> tuple[bool, str]:
        """Whether it can join others in one array, and its code."""
        codes, text = [], cluster.text
        own = {self._font.scaled.get_nominal_glyph(ord(each)): each for each in text}
        shown = {glyph.id for glyph in cluster.glyphs}
        rest = "".join(each for each in text if self._font.scaled.get_nominal_glyph(ord(each)) not in shown)
        for glyph in cluster.glyphs:
            self._texts.setdefault(glyph.id, own.get(glyph.id) or rest or text)
            back = self._width(glyph.id) + glyph.right - glyph.advance
            codes.append(f"{-glyph.right or ''}<{glyph.id:04x}>{back or ''} ".replace("> ", ">"))
        is_readable = "".join(self._texts[glyph.id] for glyph in cluster.glyphs) == text
        if is_readable and not any(glyph.up for glyph in cluster.glyphs):
            return True, "".join(codes)
        lifted = " ".join(f"{glyph.up / EM:g} Ts[{code}]TJ" for glyph, code in zip(cluster.glyphs, codes, strict=True))
        return (
            False,
            f"{lifted} 0 Ts" if is_readable else f"/Span<</ActualText<feff{utf16(text)}> >>BDC {lifted} 0 Ts EMC",
        )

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
