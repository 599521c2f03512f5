import csv
import json

import numpy as np
import pytest
from PIL import Image

from counterlens.cli import main
from counterlens.core import read_picture
from toy_packs import NAMES, toy_networks
from toys import EOSINOPHIL, NEUTROPHIL, channel_means

BLOOD = ["--model", "blood-cells", "--attributes", "blood-cells"]
EDITS = ["--model", "blood-cells", "--attributes", "edits"]


@pytest.fixture
def call(capsys):
    def call(*arguments):
        status = main(list(map(str, arguments)))
        out, error = capsys.readouterr()
        return status, json.loads(out) if out and "--json" in arguments else out, error

    return call


def test_the_files_and_json_agree_and_the_saved_picture_gets_its_score(call, cells, tmp_path):
    changes = ["--change", "red  GRANULES = Up", "--change", "Large cell=down", "--class", "eosinophil"]
    status, result, _ = call("shapley", NEUTROPHIL, *BLOOD, *changes, "--out", tmp_path, "--json")
    assert (status, result["class"], result["exact"]) == (0, "Eosinophil", True)
    first = result["contributions"][0]
    assert (first["name"], first["direction"], first["reached"]) == ("Red granules", "up", True)
    assert sum(row["value"] for row in result["contributions"]) == pytest.approx(
        result["score_after"] - result["score_before"]
    )
    assert json.loads((tmp_path / "result.json").read_text()) == result
    for name, key in (("input", "score_before"), ("counterfactual", "score_after")):
        logits = cells(read_picture(tmp_path / f"{name}.png").pixels[None])[0]
        assert cells.prediction(logits, 1).probability == pytest.approx(result[key], abs=1e-5)
    assert Image.open(tmp_path / "animation.gif").n_frames > 2
    rows = list(csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["value"]) for row in rows] == [row["value"] for row in result["contributions"]]


def test_a_sample_gives_the_same_table_every_time(call):
    first, second = (call("shapley", "--sample", 7, *BLOOD, "--towards", "runner-up")[1] for _ in range(2))
    assert first == second and "Together" in first


def test_several_pictures_share_a_table_and_one_that_fails_costs_no_other(call):
    sources = [NEUTROPHIL, EOSINOPHIL, "--sample", 232]
    status, out, error = call("shapley", *sources, *BLOOD, "--towards", "Eosinophil")
    assert [line.split()[0] for line in out.splitlines()[:3]] == ["Picture", "neutrophil.png", "Sample"]
    assert status == 2 and "1 of 3 pictures are left out. eosinophil.png: The model already says" in error


def test_edits_take_a_strength(call):
    _, result, _ = call("shapley", NEUTROPHIL, *EDITS, "--change", "eosin=up:0.05", "--json")
    assert result["contributions"][0]["strength"] == 0.05
    assert result["sentence"].startswith("The class stays Neutrophil")


def test_edits_stay_within_a_masks_segments(call, tmp_path):
    mask = np.zeros((128, 128), np.uint8)
    mask[20:50, 30:90] = 1
    Image.fromarray(mask).save(tmp_path / "mask.png")
    options = ["--segments", tmp_path / "mask.png", "--only", 1, "--out", tmp_path]
    assert call("shapley", NEUTROPHIL, *EDITS, "--change", "Brightness=down", *options)[0] == 0
    before, after = (read_picture(tmp_path / f"{name}.png").pixels for name in ("input", "counterfactual"))
    assert np.array_equal((before != after).any(axis=2), mask)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([NEUTROPHIL, *EDITS], "No change is requested"),
        ([NEUTROPHIL, *EDITS, "--change", "Hue=up"], "the attributes are Brightness, Contrast"),
        ([NEUTROPHIL, *EDITS, "--change", "Zoom=sideways"], "write NAME=up or NAME=down"),
        ([NEUTROPHIL, *EDITS, "--change", "Zoom=up:7"], "at most 1"),
        (["--sample", 1, *EDITS, "--change", "Zoom=up"], "Only a pack has samples"),
        (["--sample", -1, *BLOOD, "--towards", 0], "0 or more"),
        ([*BLOOD, "--towards", 0], "Give an IMAGE"),
        ([*EDITS, "--glance"], "needs generated samples"),
        ([NEUTROPHIL, *BLOOD[:3], "faces", "--towards", 0], "no attribute pack faces"),
        ([NEUTROPHIL, *BLOOD[:3], NEUTROPHIL, "--towards", 0], "cannot be read as an attribute pack"),
    ],
)
def test_bad_input_gets_one_line(call, arguments, message):
    status, out, error = call("shapley", *arguments)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert message in error


def test_from_onnx_files_to_a_pack_to_a_glance(call, tmp_path):
    files, names, pack = toy_networks(tmp_path), tmp_path / "names.txt", tmp_path / "tints.zip"
    names.write_text("\n".join(NAMES))
    parts = ["--generator", files["generator.onnx"], "--classifier", files["attributes.onnx"], "--names", names]
    status, out, _ = call("pack", "make", pack, *parts, "--cause", "Red=Green", "--effort", 0.03)
    assert status == 0 and "its own samples only" in out and "Rest kept fixed" in out
    _, facts, _ = call("pack", "check", pack, "--json")
    assert (facts["width"], facts["height"], facts["causes"]) == (24, 16, {"Red": ["Green"]})

    question = ["--model", channel_means(tmp_path / "m.onnx"), "--preprocess", "0..255", "--attributes", pack]
    status, glance, _ = call("shapley", "--glance", *question, "--json")
    assert status == 0 and str(tmp_path) not in json.dumps(glance)
    assert {each["class_index"] for each in glance["results"]} == {0, 1, 2}
    assert "has no encoder" in call("shapley", NEUTROPHIL, *question, "--change", "Red=up")[2]
