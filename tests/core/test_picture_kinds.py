"""Each kind of picture that an instrument or a phone may write."""

import struct
import zlib
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from pydicom import uid

from counterlens.core import InputError, Size, read_picture, run
from counterlens.core.images.deep import DeepMapping
from counterlens.core.images.formats import look_at_slide, read_header
from counterlens.core.images.header import Part, Region, RegionNeeded
from counterlens.core.models.profile import Profile
from scans import item, write_dicom, write_slide

NOISE = np.random.default_rng(0).integers(0, 256, (32, 48, 3), np.uint8)
RAMP = np.array([[0, 1000, 2000, 4000]], np.uint16)


def greys(path, mapping=None, **part):
    picture = read_picture(path, Part(**part))
    return (picture.mapped(mapping) if mapping else picture).pixels[0, :, 0].tolist()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["deep.tif", "deep.png", "bits.tif", "photo.avif"])
def test_every_orientation_is_applied_once_by_every_decoder(tmp_path, orientation, kind):
    grey = np.kron(NOISE[:2, :3, 0] > 128, np.full((16, 16), 255)).astype(np.uint8)
    grey[:8, :8] = 255 - grey[:8, :8]
    image = Image.fromarray(grey)
    (exif := image.getexif())[0x0112] = orientation
    expected = np.asarray(ImageOps.exif_transpose(image), int)
    stored = {"deep": Image.fromarray(grey.astype(np.uint16) * 257), "bits": image.convert("1"), "photo": image}
    stored[kind.split(".")[0]].save(path := tmp_path / kind, exif=exif)
    assert np.abs(read_picture(path).pixels[..., 0] - expected).mean() < 3
    assert read_header(path).size == expected.shape[::-1]


@pytest.mark.parametrize("name", ["CMYK.jpg", "CMYK.tif", "P.png", "P.gif", "P.tif", "RGB.bmp", "RGBA.tif", "RGB.webp"])
def test_colour_modes_keep_their_colour(tmp_path, name):
    Image.new("RGB", (8, 8), (255, 102, 0)).convert(name.split(".")[0]).save(tmp_path / f"橙 {name}", lossless=True)
    assert read_picture(tmp_path / f"橙 {name}").pixels[4, 4] == pytest.approx([255, 102, 0], abs=3)


@pytest.mark.parametrize(("kind", "colour"), [("unassalpha", (0, 65535, 0)), ("assocalpha", (0, 32768, 0))])
def test_deep_alpha_goes_on_white(tmp_path, kind, colour):
    tifffile.imwrite(tmp_path / "a.tif", np.full((2, 2, 4), (*colour, 32768), np.uint16), extrasamples=[kind])
    assert read_picture(tmp_path / "a.tif").pixels[0, 0] == pytest.approx([127, 255, 127], abs=1)


def test_a_heic_is_turned_once():
    """The file was encoded once, since the app's decoder cannot: 128×64, red left of blue, with orientation 6."""
    pixels = read_picture(Path(__file__).with_name("turned.heic")).pixels
    assert pixels.shape == (128, 64, 3)
    assert pixels[[10, 118], 30] == pytest.approx(np.array([[255, 0, 0], [0, 0, 255]]), abs=5)


@pytest.mark.parametrize("options", [{}, {"lossless": True}, {"exif": b"Exif\0\0II*\0"}])
def test_a_large_webp_is_refused_before_its_decoder_starts(tmp_path, monkeypatch, options):
    Image.fromarray(NOISE).save(tmp_path / "p.webp", **options)
    (tmp_path / "start.webp").write_bytes((tmp_path / "p.webp").read_bytes()[:30])
    monkeypatch.setattr("counterlens.core.images.header.MAX_PIXELS", 1000)
    with pytest.raises(InputError, match="48×32 pixels; the limit"):
        read_picture(tmp_path / "start.webp")


def test_deep_colour_keeps_all_its_bits(tmp_path):
    twelve = NOISE.astype(np.uint16) * 16
    cv2.imwrite(tmp_path / "c.png", twelve[..., ::-1])
    tifffile.imwrite(tmp_path / "lzw.tif", twelve, compression="lzw")
    tifffile.imwrite(tmp_path / "planes.tif", np.moveaxis(twelve, 2, 0), photometric="rgb", byteorder=">")
    for name in ("c.png", "lzw.tif", "planes.tif"):
        assert np.array_equal(read_picture(tmp_path / name).mapped(DeepMapping("range", 0, 4080)).pixels, NOISE)


@pytest.mark.parametrize("samples", [RAMP, RAMP.astype(np.float32) / 100 - 20, RAMP.astype(np.int32)])
def test_a_picture_is_stretched_for_the_model_only_by_choice(tmp_path, samples):
    tifffile.imwrite(path := tmp_path / "camera.tif", samples)
    assert greys(path) == greys(path, DeepMapping("stretch")) == [0, 64, 128, 255]
    with pytest.raises(InputError, match="--deep-pixels"):
        Profile(Size(4, 1)).model_input(read_picture(path))
    fixed = Profile(Size(4, 1), deep=DeepMapping("range", samples.min(), 2 * float(samples.max()) - samples.min()))
    assert fixed.model_input(read_picture(path))[0, :, 0].tolist() == [0, 32, 64, 128]


def test_floats_from_0_to_1_are_not_stretched_and_nan_is_dark(tmp_path):
    tifffile.imwrite(tmp_path / "f.tif", np.float32([[0.2, 0.6, np.nan, np.inf]]))
    assert greys(tmp_path / "f.tif", DeepMapping()) == [51, 153, 0, 255]


@pytest.mark.parametrize("suffix", [".tif", ".gif", ".png", ".webp", ".dcm"])
def test_pages_and_frames_can_be_chosen(tmp_path, suffix):
    path, frames = tmp_path / f"stack{suffix}", np.uint8([10, 120, 250])[:, None, None] * np.ones((2, 2), np.uint8)
    if suffix == ".dcm":
        write_dicom(path, frames)
    else:
        first, *rest = map(Image.fromarray, frames)
        first.save(path, save_all=True, append_images=rest, lossless=True)
    assert [greys(path, page=page)[0] for page in range(read_header(path).pages)] == [10, 120, 250]
    with pytest.raises(InputError, match="no page 4; it has 3"):
        greys(path, page=3)


WINDOW = {"WindowCenter": 1000, "WindowWidth": 2001}
RESCALE = {"RescaleSlope": 2, "RescaleIntercept": -1000}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"bits": 12}, [0, 62, 125, 249]),
        (WINDOW, [0, 128, 255, 255]),
        ({"WindowCenter": [1000, 5], "WindowWidth": [2001, 5], "photometric": "MONOCHROME1"}, [255, 127, 0, 0]),
        (WINDOW | RESCALE, [0, 128, 255, 255]),
        ({"WindowCenter": 3000, "WindowWidth": 8001} | RESCALE, [0, 64, 128, 255]),
        (WINDOW | {"VOILUTFunction": "SIGMOID"}, [30, 128, 225, 254]),
        ({"Modality": "CT", "RescaleSlope": 1, "RescaleIntercept": -1000}, [0, 128, 255, 255]),
        ({"SharedFunctionalGroupsSequence": item(FrameVOILUTSequence=item(**WINDOW))}, [0, 128, 255, 255]),
        ({"bits": 12, "encode": (uid.JPEGLSLossless, imagecodecs.jpegls_encode)}, [0, 62, 125, 249]),
        (WINDOW | {"encode": (uid.JPEGLosslessSV1, imagecodecs.ljpeg_encode)}, [0, 128, 255, 255]),
    ],
)
def test_dicom_gets_its_rescale_window_and_polarity(tmp_path, fields, expected):
    assert greys(write_dicom(tmp_path / "IM0001", RAMP, **fields), DeepMapping()) == expected


def test_a_models_range_overrides_the_window_in_the_files_units(tmp_path):
    path = write_dicom(tmp_path / "ct.dcm", RAMP, **WINDOW, **RESCALE)
    assert greys(path, DeepMapping("range", -1000, 7000)) == [0, 64, 128, 255]


@pytest.mark.parametrize(("subifds", "compression"), [(False, "zlib"), (True, "lzw"), (False, "jpeg")])
def test_a_slide_opens_only_as_a_region_at_full_resolution(tmp_path, subifds, compression):
    base = write_slide(path := tmp_path / "slide.svs", subifds=subifds, compression=compression)
    with pytest.raises(RegionNeeded, match="700×500"):
        read_picture(path)
    part = read_picture(path, Part(region=Region(100, 250, 600, 250))).pixels
    assert np.abs(part - base[250:, 100:].astype(int)).mean() <= (2 if compression == "jpeg" else 0)
    assert run(look_at_slide(path)).overview.shape[1] in (175, 700)
    with pytest.raises(InputError, match="does not lie within"):
        read_picture(path, Part(region=Region(600, 0, 200, 10)))


def test_a_thumbnail_never_stands_in(tmp_path):
    with tifffile.TiffWriter(tmp_path / "scan.tif") as file:
        file.write(NOISE[::4, ::4], subfiletype=1)
        file.write(NOISE)
    assert np.array_equal(read_picture(tmp_path / "scan.tif").pixels, NOISE)
    Image.fromarray(NOISE).save(tmp_path / "slide.mrxs", "JPEG")
    write_dicom(tmp_path / "tile.dcm", RAMP, TotalPixelMatrixColumns=90_000)
    Image.fromarray(NOISE).save(tmp_path / "slide.vsi", "TIFF")
    Image.fromarray(NOISE).save(tmp_path / "slide.ndpi", "TIFF")
    for name in ("slide.vsi", "slide.ndpi", "tile.dcm"):
        with pytest.raises(InputError, match="export the region"):
            read_picture(tmp_path / name)
    with pytest.raises(InputError, match="in the folder slide, which must lie beside it"):
        read_picture(tmp_path / "slide.mrxs")


def test_too_many_pixels_are_refused_from_the_header_alone(tmp_path):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    start = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 50_000, 50_000, 8, 2, 0, 0, 0))
    (tmp_path / "huge.png").write_bytes(start + chunk(b"IDAT", b""))
    write_dicom(tmp_path / "huge.dcm", RAMP, Rows=50_000, Columns=50_000)
    for name in ("huge.png", "huge.dcm"):
        with pytest.raises(InputError, match="50000×50000 pixels; the limit is 200 million"):
            read_picture(tmp_path / name)
