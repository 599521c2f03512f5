import json

import parted
import pytest
from PIL import Image

import folders
from counterlens.cli import main
from counterlens.core import read_probes


@pytest.fixture
def probe(capsys):
    def probe(*arguments):
        status = main(["probe", *map(str, arguments)])
        out, error = capsys.readouterr()
        return error if status else json.loads(out) if "--json" in arguments else out

    return probe


def model_of(plan):
    return "--model", plan.model.source, "--labels", plan.model.labels, "--preprocess", "0..1"


def test_a_folder_is_stamped_and_edited_and_nothing_is_written(tmp_path, probe):
    plan = folders.spotted(tmp_path, 12)
    Image.new("RGB", (3, 3), "red").save(stamp := plan.folder / "stamp.png")
    before = sorted(tmp_path.rglob("*"))
    data = probe(plan.folder, *model_of(plan), "--stamp", stamp, "--json")
    assert (data["pictures"], data["changed"], data["to"]) == (12, 4, {"faulty": 4})
    assert sorted(tmp_path.rglob("*")) == before
    stamp.unlink()
    changes = "--change", "brightness=down:40levels", "--change", "warmth=down:20levels"
    data = probe(plan.folder, *model_of(plan), *changes, "--json")
    assert (data["pictures"], data["changed"], data["to"]) == (12, 8, {"clean": 8})
    assert "Control: a slight shift" in probe(plan.folder, *model_of(plan), "--standard")
    assert "--model" in probe(plan.folder, "--standard")
    assert "lifted from a study" in probe(plan.folder, *model_of(plan), "--lift-group")
    assert "no attribute “glow”" in probe(plan.folder, *model_of(plan), "--change", "glow=up")


def test_a_study_lends_its_model_and_its_marks_and_keeps_the_results(tmp_path, probe):
    findings = folders.study(folders.spotted(tmp_path, 12), out := tmp_path / "study")
    assert probe(out, "--lift-group", "--json")["to"] == {"faulty": 4}
    assert probe(out, "--lift-picture", "001.png", "--json")["turned"]["value"] == 1
    assert read_probes(findings).results
    assert "no group “9”" in probe(out, "--lift-group", "9")
    assert "not the model" in probe(out, "--standard", "--model", "blood-cells")
    assert "its own set-up" in probe(out, "--standard", "--bgr")
    moved = (tmp_path / "spots.onnx").rename(tmp_path / "moved.onnx")
    assert probe(out, "--standard", "--model", moved, "--json")["pictures"] == 12


def test_a_taught_part_is_removed(tmp_path, probe):
    plan = parted.plan(tmp_path, parted.nucleus_model(tmp_path), 4)
    common = plan.folder, *model_of(plan), "--scores", "logits", "--parts", plan.parts
    assert probe(*common, "--remove", "nucleus", "--json")["to"] == {"Small": 2}
    assert "the taught parts are" in probe(*common, "--remove", "granules")
