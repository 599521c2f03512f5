"""The rarer formats that Pillow reads."""

import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from counterlens.core import DeepMapping, InputError, read_picture
from counterlens.core.images.common import FORMATS
from counterlens.core.images.formats import SUFFIXES, read_header

NOISE = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
TWELVE_BITS = DeepMapping("range", 0, 4080)


@pytest.mark.parametrize("suffix", ".ppm .jp2 .j2k .tga .pcx .qoi .ico .dds .sgi .dib .apng".split())  # noqa: SIM905
def test_each_is_read_by_its_content(tmp_path, suffix):
    Image.fromarray(NOISE).save(path := tmp_path / f"p{suffix}")
    assert np.array_equal(read_picture(path.rename(tmp_path / "p.jpg")).pixels, NOISE)
    assert suffix in SUFFIXES


def test_every_format_of_pillow_is_read_or_left_out_for_a_reason():
    Image.init()
    programs, moving, stubs = {"EPS", "WMF", "IPTC"}, {"FLI", "MPEG"}, {"BUFR", "GRIB", "HDF5"}
    assert set(Image.OPEN) - {"HEIF", "FITS", "FPX", "MIC"} - programs - moving - stubs == set(FORMATS)


def test_postscript_is_never_run(tmp_path):
    Image.fromarray(NOISE).save(tmp_path / "p.png", "EPS")
    with pytest.raises(InputError, match="not a picture in a known format"):
        read_picture(tmp_path / "p.png")


def test_photoshop_gives_its_merged_picture(tmp_path):
    start = b"8BPS" + struct.pack(">H6xHIIHH", 1, 3, 32, 32, 8, 3) + bytes(14)
    (path := tmp_path / "p.psd").write_bytes(start + NOISE.transpose(2, 0, 1).tobytes())
    assert np.array_equal(read_picture(path).pixels, NOISE) and read_header(path).pages == 1


@pytest.mark.parametrize("is_grey", [True, False])
@pytest.mark.parametrize("kind", ["binary", "text", "jp2", "j2k"])
@pytest.mark.parametrize("bits", [12, 16])
def test_deep_files_keep_their_numbers(tmp_path, is_grey, kind, bits):
    values = (NOISE[..., 0] if is_grey else NOISE).astype(np.uint16) * 16
    if kind in ("jp2", "j2k"):
        content = bytes(imagecodecs.jpeg2k_encode(values, codecformat=kind, bitspersample=bits))
    else:
        body = values.astype(">u2").tobytes() if kind == "binary" else " ".join(map(str, values.flat)).encode() + b"\n"
        content = f"P{(6 if kind == 'binary' else 3) - is_grey}\n# 7 by 9\n32 32\n{2**bits - 1}\n".encode() + body
    (tmp_path / "p").write_bytes(content)
    picture = read_picture(tmp_path / "p")
    assert np.array_equal(picture.deep.values, values) and picture.deep.declared == (0, 2**bits - 1)
    assert picture.needs_choice(DeepMapping()) == (bits == 16)
    assert np.array_equal(picture.mapped(TWELVE_BITS).pixels[..., 0], NOISE[..., 0])


@pytest.mark.parametrize("kind", ["PPM", "SPIDER"])
def test_floats_are_not_cut_to_whole_numbers(tmp_path, kind):
    Image.fromarray(NOISE[..., 0] / np.float32(255)).save(tmp_path / "p", kind)
    assert np.array_equal(read_picture(tmp_path / "p").mapped(DeepMapping()).pixels[..., 0], NOISE[..., 0])


def test_a_huge_picture_inside_an_icon_is_refused_from_its_header(tmp_path):
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", 50_000, 50_000, 8, 2, 0, 0, 0), b"IDAT")
    packed = (struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    png = b"\x89PNG\r\n\x1a\n" + b"".join(packed)
    (tmp_path / "p.ico").write_bytes(struct.pack("<HHH4BHHII", 0, 1, 1, 16, 16, 0, 0, 1, 32, len(png), 22) + png)
    with pytest.raises(InputError, match=r"p\.ico has 50000×50000 pixels; the limit"):
        read_picture(tmp_path / "p.ico")
