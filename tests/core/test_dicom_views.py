"""A DICOM's windows and tables, against pydicom."""

import numpy as np
import pydicom
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydicom.pixels import apply_modality_lut, apply_voi_lut

from counterlens.core import DeepMapping, InputError, read_picture, run
from counterlens.core.inspection import inspect
from counterlens.core.stored import pixels as stored
from counterlens.core.stored.formats import converted
from scans import item, voi_table, write_dicom

RAMP = np.arange(4096, dtype=np.uint16).reshape(64, 64)
BENT = np.rint(4095 * np.sqrt(np.linspace(0, 1, 4096)))
WINDOWS = {"WindowCenter": [2048, 1000], "WindowWidth": [4096, 400]}


def greys(path, *arguments, **options):
    return read_picture(path).mapped(DeepMapping(*arguments, **options)).pixels[..., 0].astype(int)


def by_pydicom(path, **options):
    data = pydicom.dcmread(path)
    return apply_voi_lut(data.pixel_array, data, **options) / 4095 * 255


@pytest.fixture
def both(tmp_path):
    tables = [voi_table(BENT), voi_table(BENT[::-4], first=500)]
    return write_dicom(tmp_path / "both.dcm", RAMP, bits=12, VOILUTSequence=tables, **WINDOWS)


@pytest.mark.parametrize("name", ["window", "window:2", "table", "table:2"])
def test_each_view_is_that_of_pydicom(both, name):
    expected = by_pydicom(both, index=int(":" in name), prefer_lut="table" in name)
    assert np.abs(greys(both, dicom=name) - expected).max() <= 0.501


def test_the_shared_sample(shared):
    path = shared / "cases" / "window-and-table" / "both.dcm"
    assert np.abs(greys(path, dicom="table") - by_pydicom(path)).max() <= 0.501
    assert np.abs(greys(path, dicom="window") - by_pydicom(path, prefer_lut=False)).max() <= 0.501


def test_a_file_with_both_is_asked_about(both):
    with pytest.raises(InputError, match=r"both a window and a table.*--dicom table"):
        greys(both)
    with pytest.raises(InputError, match="has no window:3"):
        greys(both, dicom="window:3")
    facts = run(inspect(both))
    assert (list(facts["dicom"]), facts["to_be_asked"]) == (["window", "window:2", "table", "table:2"], ["view"])


@pytest.mark.parametrize("mode", ["auto", "file"])
def test_a_released_profile_keeps_the_window(both, mode):
    released = converted(stored.DeepMapping(mode, 0, 1), DeepMapping)
    assert released == DeepMapping(mode)
    assert np.array_equal(read_picture(both).mapped(released).pixels[..., 0], greys(both, dicom="window"))
    assert read_picture(both).needs_choice(converted(converted(DeepMapping(), stored.DeepMapping), DeepMapping))


@settings(max_examples=30)
@given(
    function=st.sampled_from(["LINEAR", "LINEAR_EXACT", "SIGMOID"]),
    centre=st.integers(-1000, 7000),
    width=st.just(1) | st.integers(2, 8000),
    photometric=st.sampled_from(["MONOCHROME1", "MONOCHROME2"]),
)
def test_every_window_function_follows_the_rescale(tmp_path_factory, function, centre, width, photometric):
    fields = {"WindowCenter": centre, "WindowWidth": width, "VOILUTFunction": function}
    path = tmp_path_factory.mktemp("window") / "w.dcm"
    data = pydicom.dcmread(write_dicom(path, RAMP, photometric, 12, RescaleSlope=2, RescaleIntercept=-1000, **fields))
    with np.errstate(over="ignore"):
        expected = (apply_voi_lut(apply_modality_lut(RAMP, data), data) + 1000) / 8190 * 255
    expected = 255 - expected if photometric == "MONOCHROME1" else expected
    assert np.abs(greys(path, dicom="table") - expected).max() <= 0.501


def test_a_view_can_be_stretched_or_left_out(tmp_path):
    path = write_dicom(tmp_path / "w.dcm", np.uint16([[0, 1000, 1100, 1500]]), WindowCenter=2000, WindowWidth=2001)
    assert greys(path, "stretch").tolist() == [[0, 170, 187, 255]]
    assert greys(path, "stretch", dicom="window").tolist() == [[0, 0, 51, 255]]
    path = write_dicom(tmp_path / "t.dcm", RAMP, bits=12, VOILUTSequence=[voi_table(BENT)])
    assert (greys(path)[16, 0], greys(path, dicom="window")[16, 0], greys(path, dicom="none")[16, 0]) == (128, 128, 64)


def test_a_long_table_of_bytes_in_a_frames_group_does_not_wrap(tmp_path):
    group = item(FrameVOILUTSequence=item(VOILUTSequence=[voi_table(np.arange(4096) // 16, bits=8)]))
    path = write_dicom(tmp_path / "t.dcm", RAMP, bits=12, SharedFunctionalGroupsSequence=group)
    assert np.array_equal(greys(path), RAMP // 16)


def test_a_file_of_8_bits_takes_the_view_but_no_range(tmp_path):
    fields = {"VOILUTSequence": [voi_table(range(255, -1, -1), bits=8)], "WindowCenter": 128, "WindowWidth": 256}
    path = write_dicom(tmp_path / "8.dcm", np.uint8([[10, 200]]), **fields)
    assert greys(path, "range", 0, 4095).tolist() == [[10, 200]]
    assert greys(path, "range", 0, 4095, "table").tolist() == [[245, 55]]


def test_options_add_to_a_profiles_mapping():
    profile = DeepMapping("range", 0, 4095, channels=("red", "blue"))
    assert DeepMapping(dicom="Table:1").over(profile) == DeepMapping("range", 0, 4095, "table", ("red", "blue"))
    assert DeepMapping("stretch").over(profile) == DeepMapping("stretch", channels=("red", "blue"))
