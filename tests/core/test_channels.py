"""TIFF files whose channels are pages, or more than red, green and blue."""

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st

from counterlens.core import DeepMapping, InputError, Part, Region, read_picture, run
from counterlens.core.images.formats import look_at_slide, read_header, read_stored
from counterlens.core.inspection import inspect
from scans import write_stack

FIVE = np.random.default_rng(0).integers(0, 256, (5, 32, 48), np.uint8)
BLUE, GREEN, RED = 0x0000FFFF, 0x00FF00FF, 0xFF0000FF - 2**32


def planes(path, *arguments, part=Part(), **options):  # noqa: B008
    return read_picture(path, part).mapped(DeepMapping(*arguments, **options)).pixels.transpose(2, 0, 1)


def ramp(*colour):
    return np.outer(colour, np.arange(256)).astype(np.uint8)


def test_the_shared_sample(shared):
    folder = shared / "cases" / "channel-pages"
    assert np.array_equal(planes(folder / "cell.tif"), planes(folder / "cell.png"))


@settings(max_examples=20)
@given(order=st.permutations("CZT"), counts=st.tuples(st.integers(1, 3), st.integers(1, 2)), is_ome=st.booleans())
def test_planes_and_times_are_the_pages(tmp_path_factory, order, counts, is_ome):
    axes = "".join(order) if is_ome else "TZC"
    values = np.random.default_rng(1).integers(
        0, 256, [dict(zip("ZT", counts, strict=True)).get(a, 3) for a in axes] + [5, 6], np.uint8
    )
    path = write_stack(tmp_path_factory.mktemp("stack") / ("s.ome.tif" if is_ome else "s.tif"), values, axes + "YX")
    found = [planes(path, part=Part(page)) for page in range(read_header(path).pages)]
    assert np.array_equal(found, np.moveaxis(values, axes.index("C"), 2).reshape(-1, 3, 5, 6))


def test_stated_colours_are_followed(tmp_path):
    about = {"Color": [BLUE, GREEN, RED], "Name": ["DAPI", "GFP", "mCherry"]}
    ome = write_stack(tmp_path / "s.ome.tif", FIVE[:3], Channel=about)
    imagej = write_stack(tmp_path / "s.tif", FIVE[:3], LUTs=[ramp(0, 0, 1), ramp(0, 1, 0), ramp(1, 0, 0)])
    assert np.array_equal(planes(ome), FIVE[2::-1]) and np.array_equal(planes(imagej), FIVE[2::-1])
    assert run(inspect(ome))["channels"][0] == {"name": "DAPI", "colour": "blue"}
    assert np.array_equal(planes(ome, channels=("red", "green", "blue")), FIVE[:3])
    assert np.array_equal(planes(write_stack(ome, FIVE[:3], Channel={"Color": [-1] * 3})), FIVE[:3])


def test_a_composite_adds_its_channels_in_imagejs_colours(tmp_path):
    path = write_stack(tmp_path / "s.tif", FIVE[:4], mode="composite")
    assert np.array_equal(planes(path), np.minimum(FIVE[:3].astype(int) + FIVE[3], 255))


@pytest.mark.parametrize("count", [2, 4, 5])
@pytest.mark.parametrize("kind", ["pages", "contig", "separate"])
def test_channels_without_colours_are_asked_about(tmp_path, count, kind):
    path, values = tmp_path / "s.ome.tif", FIVE[:count]
    if kind == "pages":
        write_stack(path, values)
    else:
        stored = values.transpose(1, 2, 0) if kind == "contig" else values
        tifffile.imwrite(path, stored, photometric="minisblack", planarconfig=kind, ome=False)
    with pytest.raises(InputError, match=f"has {count} channels, and gives them no colours; give --channels"):
        planes(path)
    with pytest.raises(InputError, match="has colours for 3"):
        planes(path, channels=("red", "green", "blue"))
    assert np.array_equal(planes(path, channels=("none",) * (count - 1) + ("Gray",)), [values[-1]] * 3)


def test_a_range_applies_only_to_the_deep_channels_in_use(tmp_path):
    deep = np.uint16([[[0, 50, 100]], [[0, 0, 60000]]])
    path, first = write_stack(tmp_path / "s.ome.tif", deep), ("#ff8000", "none")
    with pytest.raises(InputError, match="--deep-pixels"):
        planes(path, channels=first)
    assert planes(path, "stretch", channels=first)[:, 0, 2].tolist() == [255, 128, 0]
    assert np.array_equal(planes(write_stack(path, FIVE[:3]), "range", 0, 4095), FIVE[:3])


@pytest.mark.parametrize("colours", [("none", "none"), ("red", "purple"), ("red", "")])
def test_bad_colours_are_refused(colours):
    with pytest.raises(InputError, match="colour"):
        DeepMapping(channels=colours)


def test_a_stack_that_describes_only_its_first_page(tmp_path):
    values = np.stack([FIVE[:3], FIVE[2:]]).astype(np.uint16) * 257
    tifffile.imwrite(path := tmp_path / "s.tif", values, imagej=True, truncate=True, byteorder=">")
    assert np.array_equal(planes(path, part=Part(1)), FIVE[2:])


def test_a_long_stack_that_is_called_channels_stays_pages(tmp_path):
    assert read_header(write_stack(tmp_path / "s.tif", np.zeros((101, 4, 4), np.uint8))).pages == 101


def test_each_file_of_an_ome_set_gives_its_own_planes(tmp_path):
    data = "".join(
        f'<TiffData FirstT="{time}" PlaneCount="3"><UUID FileName="{time}.tif">urn:uuid:{time}</UUID></TiffData>'
        for time in (0, 1)
    )
    sizes = 'DimensionOrder="XYCZT" Type="uint8" SizeX="48" SizeY="32" SizeC="3" SizeZ="1" SizeT="2"'
    for time in (0, 1):
        about = f'<?xml version="1.0"?><OME UUID="urn:uuid:{time}"><Image><Pixels {sizes}>{data}</Pixels></Image></OME>'
        options = {"photometric": "minisblack", "description": about, "metadata": None}
        tifffile.imwrite(tmp_path / f"{time}.tif", FIVE[time : time + 3], **options)
    assert np.array_equal(planes(tmp_path / "1.tif"), FIVE[1:4]) and read_header(tmp_path / "1.tif").pages == 1
    (tmp_path / "0.tif").unlink()
    assert np.array_equal(planes(tmp_path / "1.tif"), FIVE[1:4])


def test_each_picture_of_an_ome_file_has_its_own_colours(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "s.ome.tif") as file:
        file.write(FIVE[:2], metadata={"axes": "CYX", "Channel": {"Color": [RED, GREEN]}})
        file.write(FIVE[2:4, :16], metadata={"axes": "CYX", "Channel": {"Color": [GREEN, BLUE]}})
    assert np.array_equal(planes(path)[:2], FIVE[:2])
    assert np.array_equal(planes(path, part=Part(1))[1:], FIVE[2:4, :16])


@pytest.mark.parametrize("kind", ["ome", "qptiff"])
def test_a_fluorescent_slide_has_its_channels_in_region_and_overview(tmp_path, monkeypatch, kind):
    options = {"tile": (16, 16), "compression": "zlib", "photometric": "minisblack"}
    with tifffile.TiffWriter(path := tmp_path / "s.tif", ome=kind == "ome") as file:
        if kind == "ome":
            about = {"axes": "CYX", "Channel": {"Color": [BLUE, GREEN, RED]}}
            file.write(FIVE[:3], subifds=1, metadata=about, **options)
            file.write(FIVE[:3, ::2, ::2], subfiletype=1, **options)
        else:
            options |= {"software": "PerkinElmer-QPI", "metadata": None}
            for step in (1, 2):
                for values, colour in zip(FIVE, ("0,0,255", "0,255,0", "255,0,0"), strict=False):
                    about = (
                        f"<PerkinElmer-QPI-ImageDescription><Color>{colour}</Color></PerkinElmer-QPI-ImageDescription>"
                    )
                    file.write(values[::step, ::step], description=about, subfiletype=step - 1, **options)
                if step == 1:
                    file.write(np.zeros((8, 12, 3), np.uint8), metadata=None)
    assert np.array_equal(planes(path, part=Part(region=Region(10, 5, 30, 20))), FIVE[2::-1, 5:25, 10:40])
    monkeypatch.setattr("counterlens.core.images.tiff.OVERVIEW_PIXELS", 400)
    assert np.array_equal(run(look_at_slide(path)).overview.transpose(2, 0, 1), FIVE[2::-1, ::2, ::2])


def test_a_stack_is_held_to_the_limits_and_is_no_label_map(tmp_path, monkeypatch):
    path = write_stack(tmp_path / "s.tif", FIVE)
    with pytest.raises(InputError, match="save the one that holds the labels"):
        read_stored(path, 0)
    ome = write_stack(tmp_path / "s.ome.tif", FIVE)
    tifffile.tiffcomment(ome, tifffile.tiffcomment(ome).replace('SizeT="1"', 'SizeT="300000"'))
    with pytest.raises(InputError, match="describes 1,500,000 pages"):
        read_picture(ome)
    monkeypatch.setattr("counterlens.core.images.header.MAX_PIXELS", 32 * 48)
    with pytest.raises(InputError, match="5 channels of 48×32 pixels; the limit"):
        read_picture(path)
