import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from PIL import Image

import folders
from counterlens.core import (
    AttributeChange,
    AttributeSettings,
    InputError,
    ModelChoice,
    SearchSettings,
    Segmentation,
    StudyPlan,
    Workers,
    explain_attributes,
    finish_study,
    load_model,
    read_findings,
    read_picture,
    run,
    run_study,
)
from counterlens.core.attributes.packs.assembly import make_pack
from counterlens.core.attributes.packs.manifest import PackManifest
from counterlens.core.attributes.packs.pack import Sample, load_pack
from counterlens.core.studies import wording
from counterlens.core.studies.jobs import JobRunner
from folders import study
from toy_packs import NAMES, tint_model, toy_networks


def test_attribute_tables_over_a_folder(plan, out):
    darker = AttributeSettings(changes=(AttributeChange("Brightness", "down", 1.0),))
    run(run_study(replace(plan, attributes=darker), out))
    ((label, change, pictures, _, mean),) = run(finish_study(out)).shares
    values = [line["attributes"]["contributions"][0]["value"] for line in folders.results(out) if line["mistake"]]
    assert (label, change, pictures) == ("faulty", "↓ Brightness", "4")
    assert float(mean.replace("−", "-")) == pytest.approx(100 * np.mean(values), abs=0.06)
    assert len((out / "attributes.csv").read_text(encoding="utf-8").splitlines()) == 5


@pytest.fixture
def tinted(toy_pack, tmp_path):
    """Eight pictures that the toy pack can reproduce and one that it cannot, each asked why it is not class 2."""
    pack, folder = run(load_pack(toy_pack)), tmp_path / "tinted"
    folder.mkdir()
    for seed in range(8):
        Image.fromarray(pack.picture(Sample(seed)).pixels).save(folder / f"{seed}.png")
    foreign = np.zeros((16, 24, 3), np.uint8)
    foreign[:8, :, 0] = 255
    Image.fromarray(foreign).save(folder / "Smith.png")
    model = ModelChoice(str(tint_model(tmp_path).files[0]), "0..255")
    search = SearchSettings(target=2, fill="mean", max_calls=5)
    return StudyPlan(folder, model, search, Segmentation("squares", 0.1), attributes=AttributeSettings(str(toy_pack)))


def test_a_pack_gives_each_picture_the_table_that_it_gets_alone(tinted, out):
    run(run_study(tinted, out, Workers(3)))
    findings, classifier = run(finish_study(out)), run(load_model(tinted.model))
    *own, foreign = (row for row in findings.rows if row.searched)
    assert len(own) > 3
    for row in own:
        question = replace(tinted.attributes, towards=2)
        alone = run(explain_attributes(classifier, read_picture(tinted.folder / row.file), question))
        assert [each.value for each in row.attributes.contributions] == [each.value for each in alone.contributions]
    assert "cannot reproduce the picture:" in foreign.attribute_error
    assert any("No attribute table for 1 picture." in note.text for note in wording.notes(findings))
    assert "↑ Blue" in (out / "report.html").read_text(encoding="utf-8")
    before = (out / "results.jsonl").read_bytes()
    study(tinted, out)
    assert (out / "results.jsonl").read_bytes() == before


def test_the_samples_of_a_pack_are_classified_once_for_all_workers(tinted, out):
    stages = []
    run(run_study(tinted, out), on_progress=lambda progress: stages.append(progress.stage))
    assert stages.index("Classifying generated samples") < stages.index("Explaining")


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"changes": (AttributeChange("Pink", "up"),)}, "no attribute “Pink”"),
        ({"changes": (AttributeChange("Red", "up"), AttributeChange("red", "down"))}, "change twice"),
        ({"changes": (AttributeChange("Red", "up"),), "attributes": "edits"}, "no attribute “Red”"),
        ({"towards": "wolf"}, "no class “wolf”"),
        ({"scored": 9}, "no class “9”"),
    ],
)
def test_a_question_that_no_picture_could_answer_is_refused_at_once(tinted, out, question, cause):
    with pytest.raises(InputError, match=cause):
        study(replace(tinted, attributes=replace(tinted.attributes, **question)), out)
    assert not out.exists()


def test_a_pack_that_cannot_serve_is_refused_at_once(tinted, out, tmp_path):
    files = toy_networks(tmp_path / "parts") | {"shift.onnx": tmp_path / "shift.onnx"}
    del files["encoder.onnx"]
    shift = onnx.load(Path(tinted.attributes.attributes, "shift.onnx"))
    del shift.metadata_props[:]
    onnx.save(shift, files["shift.onnx"])
    run(make_pack(PackManifest("bare", NAMES), files, tmp_path / "bare"))
    for keep_rest, cause in ((True, "has no encoder"), (False, "has no shift-plain")):
        with pytest.raises(InputError, match=cause):
            study(replace(tinted, attributes=AttributeSettings(str(tmp_path / "bare"), keep_rest=keep_rest)), out)
    assert not out.exists()


def test_unreal_pictures_are_left_out_of_the_means_and_counted(tinted, out):
    study(tinted, out)
    path = out / "results.jsonl"
    path.write_text(path.read_text("utf-8").replace('"out_of_range":false', '"out_of_range":true'), "utf-8")
    findings = run(read_findings(out))
    tables = sum(bool(row.attributes) for row in findings.rows)
    assert not findings.shares
    assert any(f"leave out {tables} pictures" in note.text for note in wording.notes(findings))


def test_a_cluster_gets_a_packs_own_files_alone(tinted, tmp_path):
    cluster = pytest.importorskip("counterlens.core.studies.cluster", exc_type=ModuleNotFoundError)
    pack = shutil.copytree(tinted.attributes.attributes, tmp_path / "pack")
    own = {path.name for path in pack.iterdir()}
    (pack / "patients.csv").write_text("Smith")
    plan = replace(tinted, attributes=AttributeSettings(str(pack)))
    plugin = cluster.ModelPlugin(run(JobRunner.of(plan, run(load_model(plan.model)))))
    assert {name for name, _ in plugin.pack} == own
    shutil.rmtree(pack)
    plugin.setup(SimpleNamespace(local_directory=tmp_path))
    assert plugin.job_runner.classified.pack.sha256 == run(load_pack(tinted.attributes.attributes)).sha256
    plugin.teardown(None)
