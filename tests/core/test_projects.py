import json
import shutil
import signal
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from counterlens.core import InputError, ModelChoice, SearchSettings, read_picture, read_project, run
from counterlens.core.project.document import Document
from counterlens.core.project.storage import attach_model, open_project, save_project, write_project
from counterlens.core.project.subject import OpenRequest, prepare
from counterlens.core.search import wording
from counterlens.resources import RESOURCES
from toys import DOTTED, EOSINOPHIL

VERSION_1 = Path(__file__).parents[1] / "released" / "dotted.counterlens"


def open_in(document, **request):
    document.set_subject(run(prepare(document.subject, OpenRequest(**request))))
    return document


def test_a_file_of_version_1_opens_whole():
    document = Document()
    document.load(run(open_project(VERSION_1)), VERSION_1)
    segments, explanation = document.segments, document.explanation
    assert np.array_equal(document.subject.picture.pixels, read_picture(DOTTED).pixels)
    about = [(each.name, each.colour, each.locked, segments.ids.areas[n]) for n, each in segments.drawn.items()]
    assert sorted(about) == [("cell", "#123456", True, 3600), ("pen mark", "#e69f00", False, 196)]
    assert "".join(wording.sentence(explanation)).startswith("Blurring pen mark (1% of the image) changes Basophil")
    assert (document.is_current, document.is_modified, explanation.settings.target) == (True, False, "Neutrophil")
    assert document.contributions.values[0] == pytest.approx(-0.97, abs=0.02)


def test_a_project_holds_no_tags_and_nothing_of_the_previous_picture(tmp_path):
    exif = Image.Exif()
    exif[0x010E] = "Patient Example"
    Image.open(EOSINOPHIL).save(tmp_path / "cell.jpg", exif=exif)
    document = open_in(Document(), picture=DOTTED, model=ModelChoice("blood-cells"))
    document.set_explanation(run(document.explainer.search(SearchSettings(max_calls=1))))
    run(save_project(open_in(document, picture=tmp_path / "cell.jpg").to_project(), tmp_path / "p"))
    with zipfile.ZipFile(tmp_path / "p") as archive:
        assert not any(b"Patient" in archive.read(name) for name in archive.namelist())
    assert read_project(tmp_path / "p").explanation is None


def test_a_moved_or_changed_model_is_noticed_and_can_be_located(tmp_path):
    model, path = tmp_path / "models" / "m.onnx", tmp_path / "p.counterlens"
    model.parent.mkdir()
    shutil.copy(RESOURCES / "models" / "blood-cells.onnx", model)
    document = open_in(Document(), picture=DOTTED, model=ModelChoice(str(model), "-1..1"))
    run(save_project(document.to_project(), path))

    moved = model.rename(model.with_name("moved.onnx"))
    assert "no longer at" in run(open_project(path)).problem
    shutil.copy(RESOURCES / "models" / "blood-cells-flawed.onnx", model)
    opened = run(open_project(path))
    assert (opened.subject.classifier, "has changed" in opened.problem) == (None, True)
    located = run(attach_model(opened.subject, opened.project.model, str(moved)))
    assert np.array_equal(located.view.logits, document.subject.view.logits)
    moved.rename(tmp_path / "m.onnx")
    assert run(open_project(path)).problem is None


def test_recovered_work_belongs_to_its_project_unless_that_was_saved_since(tmp_path):
    def recovered():
        (document := Document()).load(run(open_project(copy)), None)
        return document

    path, copy, document = tmp_path / "work.counterlens", tmp_path / "copy", open_in(Document(), picture=DOTTED)
    document.mark_saved(path, document.revision)
    known = run(save_project(document.to_project(), path))
    write_project(document.to_project(), copy, known)
    assert read_project(path).copy_of is None
    assert (recovered().path, recovered().is_modified) == (path, True)
    run(recovered().save_again(replace(document.to_project(), settings=SearchSettings(seed=5)), path))
    write_project(document.to_project(), copy, known)  # Later than the other window's save.
    assert recovered().path is None


def test_a_project_opens_even_if_its_models_path_cannot_be_looked_at(tmp_path):
    project = read_project(VERSION_1)
    elsewhere = replace(project.model, choice=ModelChoice("x" * 300))
    run(save_project(replace(project, model=elsewhere), tmp_path / "p"))
    assert "no longer at" in run(open_project(tmp_path / "p")).problem


def altered(path, change):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, json.dumps(change(json.loads(old.read(name)))) if "json" in name else old.read(name))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: altered(path, lambda content: content | {"version": 99}), "newer Counterlens"),
        (lambda path: altered(path, lambda content: content | {"segments": 1}), "damaged"),
        (lambda path: altered(path, lambda content: content | {"region": [0, 0, 999, 9]}), "damaged"),
        (lambda path: path.write_bytes(VERSION_1.read_bytes()[:-300]), "damaged"),
        (lambda path: path.write_bytes((data := VERSION_1.read_bytes())[:900] + bytes(9) + data[909:]), "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_named_and_never_overwritten(tmp_path, spoil, cause):
    spoil(path := tmp_path / "p.counterlens")
    before = path.read_bytes()
    for task in (open_project(path), save_project(read_project(VERSION_1), path)):
        with pytest.raises(InputError, match=cause):
            run(task)
    assert path.read_bytes() == before


def test_a_pickled_array_is_not_loaded(tmp_path):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(tmp_path / "p", "w") as new:
        new.writestr("content.json", old.read("content.json"))
        with new.open("arrays/0.npy", "w") as member:
            np.save(member, np.array([print]), allow_pickle=True)
    with pytest.raises(InputError, match="allow_pickle"):
        read_project(tmp_path / "p")


SAVE_WITH_LITTLE_ROOM = """
import resource, signal, sys
from counterlens.core import read_project, run
from counterlens.core.project.storage import save_project
project = read_project(sys.argv[1])
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
run(save_project(project, sys.argv[1]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("handler", ["SIG_DFL", "SIG_IGN"], ids=["killed in mid-write", "no room"])
def test_an_interrupted_save_leaves_the_previous_file_whole(tmp_path, handler):
    path = tmp_path / "p.counterlens"
    run(save_project(replace(read_project(VERSION_1), settings=SearchSettings(seed=5)), path))
    before = path.read_bytes()
    saver = subprocess.run([sys.executable, "-c", SAVE_WITH_LITTLE_ROOM, path, handler], capture_output=True, text=True)
    if handler == "SIG_DFL":
        assert saver.returncode == -signal.SIGXFSZ
    else:
        assert "InputError: Cannot write" in saver.stderr
        assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before
