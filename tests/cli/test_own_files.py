"""`inspect`, `profile`, and the options of `explain` that describe the user's own model and pictures."""

import json

import numpy as np
import pytest
from PIL import Image

from counterlens.cli import main
from counterlens.core import read_picture
from scans import PATIENT, write_dicom, write_slide
from toys import EOSINOPHIL, brightness, channel_means


@pytest.fixture
def command(capsys):
    def command(*arguments, status=0):
        assert main([str(each) for each in arguments]) == status
        printed = capsys.readouterr()
        return printed.err if status == 2 else json.loads(printed.out) if "--json" in arguments else printed.out

    return command


def test_inspect_tells_each_kind_of_file(command, tmp_path):
    (tmp_path / "names.json").write_text('["a", "b"]')
    shapes = [{"label": "a", "points": [[0, 0], [2, 2]], "shape_type": "rectangle"}]
    (tmp_path / "mask.json").write_text(json.dumps({"shapes": shapes, "imageWidth": 5, "imageHeight": 4}))
    channel_means(tmp_path / "m.onnx", ["N", 6, 8, 3], axes=(1, 2))
    Image.new("L", (5, 4)).save(tmp_path / "p.png")
    expected = {
        "names.json": {"kind": "labels", "labels": ["a", "b"]},
        "mask.json": {"kind": "mask", "regions": 1, "pixels": [9]},
        "m.onnx": {"kind": "model", "layout": "NHWC", "channels": 3, "width": 8, "height": 6, "classes": 3},
        "p.png": {"kind": "image", "width": 5, "height": 4},
    }
    for name, facts in expected.items():
        assert command("inspect", tmp_path / name, "--json").items() >= facts.items()
    assert "preprocess   not stated" in command("inspect", tmp_path / "m.onnx")


def test_a_checked_profile_confirms_the_results(command, tmp_path):
    model, picture, profile = channel_means(tmp_path / "m.onnx"), tmp_path / "p.png", tmp_path / "p.json"
    Image.new("RGB", (8, 8), (255, 102, 0)).save(picture)
    known = np.exp(1) / np.exp([1, -0.2, -1]).sum()
    check = ("profile", "--model", model, "--out", profile, "--all-alike", "--score", picture)
    assert "None of them" in command(*check, "0=30%", status=1)
    assert not profile.exists()
    assert "−1 to 1, RGB, stretched, bilinear (confirmed)" in command(*check, f"0={known:.2%}")
    explain = ("explain", EOSINOPHIL, "--model", model, "--replacement", "colour", "--colour", "lime", "--preprocess")
    assert "unconfirmed" in command(*explain, "-1..1")
    assert "unconfirmed" not in command(*explain, profile)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("profile", "--out", "."), "Cannot write"),
        (("profile", "--preprocess", "x" * 300), "neither a profile file"),
        (("profile", "--model", "x" * 300), "no model file"),
        (("profile", "--mean", "123.7,116.3,103.5", "--std", "58"), "divide 123.7 by 255"),
        (("explain", EOSINOPHIL, "--region", "nan,0,5,5"), "invalid region"),
        (("explain", EOSINOPHIL, "--colour", "rgb(300,0,0)"), "invalid colour"),
    ],
)
def test_an_impossible_value_is_named(command, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in command(arguments[0], "--model", "blood-cells", *arguments[1:], status=2)


def test_a_slide_needs_a_region(command, tmp_path):
    base = write_slide(slide := tmp_path / "slide.tif")
    model = ("--model", brightness(tmp_path / "m.onnx", [50, 0], [-10, 0], side=32), "--preprocess", "0..1")
    assert "--region" in command("explain", slide, *model, status=2)
    command(
        "explain",
        slide,
        *model,
        "--region",
        "300,200,32,32",
        "--replacement",
        "colour",
        "--out",
        tmp_path,
        "--segmentation",
        "squares",
    )
    assert np.array_equal(read_picture(tmp_path / "input.png").pixels, base[200:232, 300:332])


def test_deep_pixels_are_asked_about_and_the_patient_stays_out_of_every_file(command, tmp_path):
    (folder := tmp_path / "Ward 7 病院").mkdir()
    frames = np.random.default_rng(0).integers(3000, 4000, (2, 32, 32), np.uint16)
    model = ("--model", brightness(folder / "m.onnx", [50, 0], [-30, 0], side=32), "--preprocess", "0..1")
    explain = ("explain", write_dicom(folder / f"{PATIENT}.dcm", frames), *model, "--replacement", "colour")
    assert "--deep-pixels" in command(*explain, status=2)
    command(*explain, "--deep-pixels", "0..4080", "--page", 2, "--out", tmp_path / "out")
    assert np.abs(read_picture(tmp_path / "out" / "input.png").pixels[..., 0] - frames[1] / 16).max() <= 0.5
    written = b"".join(path.read_bytes() for path in (tmp_path / "out").iterdir())
    assert b"Secret" not in written and b"Ward" not in written


def test_gps_tags_stay_out_of_every_file(command, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(0x8825)[18] = "Secret place"
    Image.open(EOSINOPHIL).convert("RGB").save(photo := tmp_path / "photo.jpg", exif=exif)
    command("explain", photo, "--model", "blood-cells", "--out", tmp_path / "out")
    assert b"Secret" in photo.read_bytes()
    assert not any(b"Secret" in path.read_bytes() for path in (tmp_path / "out").iterdir())
