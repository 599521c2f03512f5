"""Models and configs as their producers write them. Each is made so that a misreading changes the class."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from counterlens.cli import main
from counterlens.core import read_picture
from counterlens.core.models.resizing import Resize
from toys import channel_means, load, textures

OWN = "--model m.onnx --labels names.txt --preprocess 0..1"
X_RAY = f"{OWN} --mean 0.5 --std 0.00048828125"


@pytest.mark.parametrize(
    ("folder", "arguments", "label", "score", "is_confirmed"),
    [
        ("oblong-input", "part.png --model oblong.onnx", "marked", 1, True),
        ("hub-configs", "border.png --model levit/model.onnx", "clean", 0.818, True),
        ("hub-configs", "border.png --model deit-new/model.onnx", "clean", 0.818, True),
        (
            "hub-configs",
            "border.png --model deit-new/model.onnx --resize 256x256 --rounding down,down",
            "clean",
            0.818,
            True,
        ),
        ("hub-configs", "border.png --model levit/model.onnx --resize 224", "marked", 0.996, False),
        ("nearest-resize", f"surface.png {OWN} --filter nearest", "rough", 0.772, False),
        ("calibrated-sigmoids", f"two-findings.png {X_RAY}", "Effusion", 0.934, False),
        ("calibrated-sigmoids", f"two-findings.png {X_RAY} --scores multi-label", "Effusion", 0.934, False),
        ("calibrated-sigmoids", f"no-finding.png {X_RAY} --labels names-with-blank.json", "no label", None, False),
    ],
)
def test_a_sample_reads_right(shared, monkeypatch, capsys, folder, arguments, label, score, is_confirmed):
    monkeypatch.chdir(shared / "cases" / folder)
    quick = "--json --segmentation squares --replacement colour --max-calls 1"
    main(["explain", *arguments.split(), *quick.split()])
    result = json.loads(capsys.readouterr().out)
    assert (result["predicted"]["label"], result["model"]["profile"]["confirmed"]) == (label, is_confirmed)
    assert score is None or result["predicted"]["probability"] == pytest.approx(score, abs=0.0006)


def test_mobilevit_ignores_its_mean(shared, tmp_path, capsys):
    shutil.copy(shared / "cases" / "hub-configs" / "mobilevit" / "preprocessor_config.json", tmp_path)
    main(["profile", "--model", str(channel_means(tmp_path / "m.onnx", ["N", 3, 128, 128]))])
    assert (
        "0 to 1, BGR, short side to 144 then centre (rounding down,down), bicubic (confirmed)"
        in capsys.readouterr().out
    )


def test_a_second_score_decides(tmp_path, capsys):
    truth = load(path := textures(tmp_path / "m.onnx"), "-1..1", resize=Resize.short_side(18), resampling="lanczos")
    command = ["profile", "--model", str(path)]
    for status, shape in ((1, (40, 40, 3)), (0, (40, 53, 3))):
        picture = tmp_path / f"{status}.png"
        Image.fromarray(np.random.default_rng(0).integers(0, 256, shape, np.uint8)).save(picture)
        score = truth.probabilities(truth.look_at(read_picture(picture)).logits)[0]
        command += ["--score", str(picture), f"0={score:.5f}"]
        assert main(command) == status
        assert (
            "second picture" if status else "short side to 18 then centre, lanczos (conf"
        ) in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--resize 100", "resize to at least that"),
        ("--resize 200 --fit crop", "not both"),
        ("--resize 200 --rounding down,sideways", "two roundings"),
        ("--resize big", "invalid resize"),
    ],
)
def test_an_impossible_resize_is_named(capsys, options, cause):
    assert main(["profile", "--model", "blood-cells", *options.split()]) == 2
    assert cause in capsys.readouterr().err
