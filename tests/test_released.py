"""What users stored with version 0.1.0 opens whole, and the programs in its manual run.

That version made the files in `released/`, and `shown.json` is what it said of them. Never make them anew.
"""

import json
import re
import shutil
import zipfile
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import get_args, get_type_hints

import msgspec
import numpy as np
import pytest

import counterlens.core as counterlens
from counterlens.core import run
from counterlens.core.attributes.packs.manifest import PackManifest
from counterlens.core.models.classifier import ModelRecord
from counterlens.core.project.document import Document
from counterlens.core.project.storage import open_project
from counterlens.core.stored import pack, profile, project, study
from counterlens.core.stored.formats import Format
from counterlens.core.studies.plan import StudyManifest
from counterlens.core.studies.reopening import reopen

RELEASED = Path(__file__).with_name("released")
SHOWN = json.loads((RELEASED / "shown.json").read_text(encoding="utf-8"))
WORDS = {"sentence", "notes", "version"}


def lost(old, new, path=""):
    """Where `new` lacks or alters a value of `old`. Wording may change."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [each for key in old.keys() - WORDS for each in lost(old[key], new.get(key, ...), f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list | tuple) and len(old) == len(new):
        return [each for at, pair in enumerate(zip(old, new, strict=True)) for each in lost(*pair, f"{path}[{at}]")]
    return [] if old == new else [path]


def content_of(path):
    def with_arrays(node):
        loaded = {key: value for key, value in node.items() if str(value).startswith("arrays/")}
        return node | {key: np.load(archive.open(name)).tolist() for key, name in loaded.items()}

    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("content.json"), object_hook=with_arrays)


@pytest.fixture
def model():
    choice = counterlens.ModelChoice(str(RELEASED / "tints.onnx"), str(RELEASED / "tints.profile.json"))
    return run(counterlens.load_model(choice))


def test_a_project_shows_what_it_did_and_finds_its_model_beside_it():
    (document := Document()).load(run(open_project(RELEASED / "spots.counterlens")), RELEASED / "spots.counterlens")
    assert document.is_current and document.is_table_current(document.tables.rows[0])
    assert lost(SHOWN["explanation"], counterlens.summary(document.explanation, document.contributions)) == []
    assert lost(SHOWN["tables"], [counterlens.attribute_summary(each) for each in document.tables.results]) == []
    assert document.search_settings == document.explanation.settings


@pytest.mark.parametrize("name", ["spots.counterlens", "dotted.counterlens"])
def test_a_project_saved_again_loses_no_value_and_no_pixel(tmp_path, name):
    run(counterlens.save_project(counterlens.read_project(RELEASED / name), tmp_path / name))
    assert lost(content_of(RELEASED / name), content_of(tmp_path / name)) == []


def test_a_profile_gives_the_scores_that_it_did(model):
    stored = counterlens.read_project(RELEASED / "spots.counterlens")
    assert model.record == stored.model.record
    said = model.prediction(model.look_at(stored.picture, stored.region).logits)
    assert (said.label, said.probability) == ("red", pytest.approx(SHOWN["explanation"]["predicted"]["probability"]))


def test_a_pack_gives_the_table_that_it_did(model):
    census = run(counterlens.open_attributes(model, str(RELEASED / "pack.zip")))
    assert lost(SHOWN["pack"], pack.PACK_FORMAT.dump(census.pack.manifest)) == []
    old = counterlens.read_project(RELEASED / "spots.counterlens").tables.rows[1]
    new = run(counterlens.explain_attributes(model, counterlens.Sample(old.sample), old.settings, census=census))
    assert new.pack_sha256 == old.pack_sha256
    assert [each.value for each in new.contributions] == pytest.approx([e.value for e in old.contributions], abs=0.02)


def test_a_study_is_read_exported_and_reopened(tmp_path):
    out = shutil.copytree(RELEASED / "study", tmp_path / "study")
    findings = run(counterlens.finish_study(out))
    manifest = study.STUDY_FORMAT.dump(findings.manifest, enc_hook=str)
    stored = json.loads((out / "counterlens-study.json").read_text())
    stored["plan"]["search"]["replacement"] = stored.pop("replacement")  # The fill that its automatic one chose.
    assert lost(stored, manifest) == [".kind"]
    run(counterlens.export_study(findings, tmp_path / "all.json"))
    exported = json.loads((tmp_path / "all.json").read_text())
    lines = [json.loads(line) for line in (RELEASED / "study" / "results.jsonl").read_bytes().splitlines()]
    assert lost(SHOWN["study"], exported) == []
    assert {path.split(".")[1] for path in lost(lines, exported["results"])} == {"appearance", "stamp"}
    assert (len(findings.rows), findings.overall.mistakes, findings.overall.found) == (7, 4, 1)
    assert exported["answers"] == {"firm": 0, "weak": 0, "untested": 1, "none": 3}
    assert any("no test of firmness" in note for note in exported["notes"])

    plan = replace(findings.manifest.plan, folder=RELEASED / "pictures")
    plan = replace(plan, model=replace(plan.model, source=str(RELEASED / "tints.onnx")))
    row = next(row for row in findings.rows if row.found)
    (document := Document()).load(run(reopen(replace(findings.manifest, plan=plan), row)), None)
    assert run(document.explainer.search(document.search_settings)).area == pytest.approx(row.area)


def test_the_programs_of_its_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    programs = re.findall(r"```python\n(.*?)```", (RELEASED / "python.md").read_text(encoding="utf-8"), re.S)
    # The changelog's upgrade step: this cell becomes a monocyte only narrowly, which the default no longer accepts.
    upgraded = "\n".join(programs).replace('(target="Monocyte")', '(target="Monocyte", fill="background")')
    exec(upgraded, {})
    assert (tmp_path / "explanation" / "counterfactual.png").exists() and (tmp_path / "study.pdf").exists()


def classes_in(hint, is_wanted):
    return [hint] if is_wanted(hint) else [each for part in get_args(hint) for each in classes_in(part, is_wanted)]


@pytest.mark.parametrize(
    ("memory", "struct"),
    [
        (counterlens.Project, project.Project),
        (ModelRecord, profile.ModelRecord),
        (PackManifest, pack.PackManifest),
        (StudyManifest, study.StudyManifest),
    ],
)
def test_no_field_in_memory_is_left_out_of_its_stored_format(memory, struct):
    """Such a field would be lost in silence, and so would a renamed one that has a default."""
    assert {each.name for each in fields(memory)} == set(struct.__struct_fields__)
    stored = get_type_hints(struct)
    for name, hint in get_type_hints(memory).items():
        inner = classes_in(stored[name], lambda kind: isinstance(kind, msgspec.StructMeta))
        for pair in zip(classes_in(hint, is_dataclass), inner, strict=True):
            test_no_field_in_memory_is_left_out_of_its_stored_format(*pair)


def test_migrations_run_in_order_from_the_files_own_version():
    class Note(msgspec.Struct):
        text: str

    steps = (lambda old: old.update(words=old.pop("word")), lambda old: old.update(text=old.pop("words")))
    notes = Format(Note, steps)
    files = [{"version": 1, "word": "a"}, {"version": 2, "words": "a"}, notes.dump(Note("a"))]
    assert [notes.load(each, "It") for each in files] == [Note("a")] * 3
    with pytest.raises(counterlens.InputError, match="It has format 4, which needs a newer"):
        notes.load({"version": 4}, "It")
