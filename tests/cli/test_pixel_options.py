"""`--dicom` and `--channels`, alone and in a profile."""

import json

import numpy as np
import pytest

from counterlens.cli import main
from counterlens.core import DeepMapping
from counterlens.core.models.profile_files import read_profile
from scans import voi_table, write_dicom, write_stack
from toys import brightness, channel_means


@pytest.fixture
def predicted(capsys):
    def predicted(picture, model, *options):
        arguments = ("explain", picture, "--model", model, "--preprocess", "0..1", "--json", *options)
        status = main([*map(str, arguments)])
        printed = capsys.readouterr()
        return printed.err if status == 2 else json.loads(printed.out)["predicted"]["index"]

    return predicted


def test_window_or_table(predicted, tmp_path):
    fields = {"VOILUTSequence": [voi_table(np.arange(4096)[::-1])], "WindowCenter": 2048, "WindowWidth": 4096}
    path = write_dicom(tmp_path / "both.dcm", np.full((8, 8), 500, np.uint16), bits=12, **fields)
    model = brightness(tmp_path / "m.onnx", [-9, 9], [4.5, -4.5])
    assert "both a window and a table" in predicted(path, model)
    assert [predicted(path, model, "--dicom", view) for view in ("window", "table")] == [0, 1]
    assert "no view of a DICOM" in predicted(path, model, "--dicom", "lung")


def test_a_profile_keeps_the_channels(predicted, tmp_path, capsys):
    path = write_stack(tmp_path / "s.ome.tif", np.uint8([10, 20, 30, 200])[:, None, None] * np.ones((8, 8), np.uint8))
    model, profile = channel_means(tmp_path / "m.onnx"), tmp_path / "p.json"
    assert "give --channels" in predicted(path, model)
    options = ["--model", str(model), "--preprocess", "0..1", "--channels", "red, none, Green,blue"]
    assert main(["profile", *options, "--out", str(profile)]) == 0
    capsys.readouterr()
    assert predicted(path, model, "--preprocess", profile) == 2
    assert predicted(path, model, "--preprocess", profile, "--channels", "red,none,blue,green") == 1


@pytest.mark.parametrize(
    ("option", "value", "expected"),
    [
        ("--channels", "blue,red", DeepMapping("range", 5, 900, "table", ("blue", "red"))),
        ("--deep-pixels", "stretch", DeepMapping("stretch", dicom="table", channels=("red", "green"))),
        ("--dicom", "window", DeepMapping("range", 5, 900, "window", ("red", "green"))),
    ],
)
def test_an_option_keeps_the_profiles_other_choices(tmp_path, option, value, expected):
    first, second = str(tmp_path / "first.json"), tmp_path / "second.json"
    command = ["profile", "--model", str(channel_means(tmp_path / "m.onnx")), "--preprocess"]
    main([*command, "0..1", "--deep-pixels", "5..900", "--dicom", "table", "--channels", "red,green", "--out", first])
    assert main([*command, first, option, value, "--out", str(second)]) == 0
    assert read_profile(second).profile.deep == expected
