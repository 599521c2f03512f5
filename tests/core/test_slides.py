"""Whole slides in their makers' formats."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from pydicom import uid

from counterlens.core import Part, Region, read_picture, run
from counterlens.core.images.formats import look_at_slide, read_header
from counterlens.core.images.header import RegionNeeded
from scans import encoded, write_dicom, write_mrxs, write_ndpi

ROWS, COLUMNS = np.mgrid[:128, :192]
BASE = np.dstack([2 * ROWS, COLUMNS, 0 * ROWS + 90]).astype(np.uint8)


def error(pixels, expected):
    assert pixels.shape == expected.shape
    return np.abs(pixels - expected.astype(int)).mean()


def write_aperio(path, pixels, compression=33003, planes=1, description="Aperio Image Library"):
    stored = np.asarray(Image.fromarray(pixels).convert("YCbCr")) if compression == 33003 else pixels
    tiles = [stored[y : y + 64, x : x + 64] for y in (0, 64) for x in (0, 64, 128)]
    options = {"shape": pixels.shape, "dtype": "u1", "tile": (64, 64), "photometric": "rgb", "metadata": None}
    with tifffile.TiffWriter(path) as file:
        for _ in range(planes):
            content = (encoded(tile, "JPEG2000", no_jp2=True) for tile in tiles)
            file.write(content, compression=compression, description=description, **options)
    return path


def write_dicom_slide(path, pixels):
    tiles = pixels.reshape(2, 64, 3, 64, 3).swapaxes(1, 2).reshape(6, 64, 64, 3)
    fields = {"TotalPixelMatrixColumns": 192, "TotalPixelMatrixRows": 128, "DimensionOrganizationType": "TILED_FULL"}
    fields |= {"SOPClassUID": uid.VLWholeSlideMicroscopyImageStorage, "SeriesInstanceUID": uid.generate_uid()}
    return write_dicom(path, tiles, "RGB", ImageType=["ORIGINAL", "PRIMARY", "VOLUME", "NONE"], **fields)


@pytest.mark.parametrize(
    ("name", "write", "options", "kind"),
    [
        ("s.ndpi", write_ndpi, {}, "Hamamatsu"),
        ("ö s.mrxs", write_mrxs, {}, "MIRAX"),
        ("s.dcm", write_dicom_slide, {}, "DICOM"),
        ("s.svs", write_aperio, {}, "Aperio"),
        ("s.tif", write_aperio, {"compression": 33005}, "Aperio"),
        ("planes.svs", write_aperio, {"planes": 2}, "TIFF"),
    ],
)
def test_region_and_overview_have_the_slides_colours(tmp_path, monkeypatch, name, write, options, kind):
    monkeypatch.setattr("counterlens.core.images.slides.BLOCK", 64)
    path = write(tmp_path / name, BASE, **options)
    assert (read_header(path).format, read_header(path).size) == (kind, (192, 128))
    with pytest.raises(RegionNeeded):
        read_picture(path)
    assert error(read_picture(path, Part(region=Region(30, 20, 150, 100))).pixels, BASE[20:120, 30:180]) < 1.5
    assert error(run(look_at_slide(path)).overview, BASE) < 1.5


def test_the_thumbnail_serves_where_no_level_is_small(tmp_path, monkeypatch):
    tifffile.imwrite(write_aperio(path := tmp_path / "s.svs", BASE), BASE[::4, ::4], append=True, metadata=None)
    monkeypatch.setattr("counterlens.core.images.slides.OVERVIEW_PIXELS", 2000)
    assert error(run(look_at_slide(path)).overview, BASE[::4, ::4]) == 0


def test_aperios_code_means_plain_rgb_in_other_files(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "s.ome.tif") as file:
        file.write(BASE, tile=(64, 64), compression=33003, subifds=1)
        file.write(BASE[::2, ::2], tile=(64, 64), compression=33003, subfiletype=1)
    assert error(read_picture(path, Part(region=Region(0, 0, 192, 128))).pixels, BASE) == 0


@pytest.mark.parametrize("name", ["cell422", "cell444"])
@pytest.mark.parametrize("has_openslide", [True, False])
def test_the_shared_samples(shared, monkeypatch, name, has_openslide):
    """Slides of several planes do not go through OpenSlide."""
    if not has_openslide:
        monkeypatch.setattr("counterlens.core.images.slides.SlideReader", None)
        monkeypatch.setattr("openslide.OpenSlide.properties", {"openslide.vendor": "generic-tiff"})
    path = shared / "cases" / "aperio" / f"{name}.svs"
    expected = read_picture(path.with_suffix(".png")).pixels
    assert error(read_picture(path, Part(region=Region(0, 0, 256, 256))).pixels, expected) <= 1 - has_openslide
    assert error(run(look_at_slide(path)).overview[:256, :256], expected) <= 1 - has_openslide
