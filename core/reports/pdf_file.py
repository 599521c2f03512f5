"""Pages of marks as the bytes of a PDF."""

import io
import zlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache

from PIL import ImageColor
from pydyf import PDF, Array, Dictionary, Object, Stream

from counterlens.core.images.formats import jpeg
from counterlens.core.reports.fonts import main_font
from counterlens.core.reports.pdf_fonts import EmbeddedFont, utf16
from counterlens.core.reports.plot_shapes import Disc, Stroke
from counterlens.core.reports.strips import Mark, Moved, Patch, Words

A4 = 595.28, 841.89
THICKENING = 0.03
"""Only the main font has a bold of its own. The others get an outline, of this share of the type's size."""


class PdfFile:
    def __init__(self, title: str) -> None:
        self._pdf = PDF()
        self._pdf.info.update(Title=f"<feff{utf16(title)}>", Author="(Counterlens)")
        self._pdf.info["CreationDate"] = f"(D:{datetime.now(UTC):%Y%m%d%H%M%S}Z)"
        self._fonts: dict[str, EmbeddedFont] = {}
        self._font_list = Dictionary()
        self._add(self._font_list)
        self._pictures = Dictionary()

    def add_page(self, marks: Iterable[Mark]) -> None:
        self._pictures = Dictionary()
        code = "\n".join([f"1 0 0 1 0 {A4[1]} cm 1 j", *self._draw(marks, 0, 0)])
        page = {
            "Type": "/Page",
            "Parent": self._pdf.pages.reference,
            "MediaBox": Array([0, 0, *A4]),
            "Contents": self._add(Stream([zlib.compress(code.encode())], {"Filter": "/FlateDecode"})),
            "Resources": Dictionary({"Font": self._font_list.reference, "XObject": self._pictures}),
        }
        self._pdf.add_page(Dictionary(page))

    def finish(self) -> bytes:
        self._font_list.update({name: font.embed(self._add) for name, font in self._fonts.items()})
        self._pdf.write(content := io.BytesIO())
        return content.getvalue()

    def _add(self, part: Object) -> bytes:
        self._pdf.add_object(part)
        return part.reference

    def _draw(self, marks: Iterable[Mark], left: float, top: float) -> Iterator[str]:
        def at(x: float, y: float) -> str:
            return f"{left + x:.2f} {-top - y:.2f}"

        for mark in marks:
            match mark:
                case Moved((x, y), inner, 1):
                    yield from self._draw(inner, left + x, top + y)
                case Moved(by, inner, scale):
                    yield from (f"q {scale:.4f} 0 0 {scale:.4f} {at(*by)} cm", *self._draw(inner, 0, 0), "Q")
                case Words(start, line, size, colour, upright) if line.runs:
                    turn = f"0 {size:g} {-size:g} 0" if upright else f"{size:g} 0 0 {size:g}"
                    yield f"{_rgb(colour)} rg BT {turn} {at(*start)} Tm {' '.join(self._glyphs(mark))} ET"
                case Patch((x, y), (width, height), str(colour)):
                    yield f"{_rgb(colour)} rg {at(x, y + height)} {width:.2f} {height:.2f} re f"
                case Patch((x, y), (width, height), pixels) if not isinstance(pixels, str):
                    about = {"Subtype": "/Image", "Width": pixels.shape[1], "Height": pixels.shape[0]}
                    about |= {"ColorSpace": "/DeviceRGB", "BitsPerComponent": 8, "Filter": "/DCTDecode"}
                    self._pictures[name := f"P{len(self._pictures)}"] = self._add(Stream([jpeg(pixels)], about))
                    yield f"q {width:.2f} 0 0 {height:.2f} {at(x, y + height)} cm /{name} Do Q"
                case Stroke((first, *rest), colour, width, dashed):
                    path = f"{at(*first)} m {' '.join(f'{at(*point)} l' for point in rest)}"
                    yield f"q {_rgb(colour)} RG {width} w {'[3 2]0 d ' * dashed}{path} S Q"
                case Disc((x, y), radius, colour):
                    yield f"q {_rgb(colour)} RG {2 * radius} w 1 J {at(x, y)} m {at(x + 0.02, y)} l S Q"

    def _glyphs(self, words: Words) -> Iterator[str]:
        current = None
        for run in words.line.runs:
            font = run.style.font
            if font is not current:
                if font.name not in self._fonts:
                    self._fonts[font.name] = EmbeddedFont(font)
                yield f"/{font.name} 1 Tf"
                current = font
            code = self._fonts[font.name].show(run)
            if run.style.bold and font is not main_font(True):
                code = f"{_rgb(words.colour)} RG {THICKENING * words.size:.2f} w 2 Tr {code} 0 Tr"
            yield code


@cache
def _rgb(colour: str) -> str:
    return " ".join(f"{each / 255:.3f}" for each in ImageColor.getrgb(colour)[:3])
