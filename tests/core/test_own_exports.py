"""The Python API replaces only its own files, and only while they are unchanged."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from counterlens.core import InputError, api, read_project, read_segments, run, write_picture_report
from counterlens.core.attributes.collection import AttributeTables
from counterlens.core.attributes.learning.training import TrainingSettings
from counterlens.core.attributes.packs.assembly import train_pack
from counterlens.core.attributes.packs.manifest import MANIFEST, read_manifest, write_manifest
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.attributes.tables import comparison_rows
from counterlens.core.presentation import own_files
from counterlens.core.presentation.export import ATTRIBUTE_FILES, SEGMENT_FILES
from counterlens.core.search.result import SegmentResult
from counterlens.core.segments import masks
from toys import DOTTED

PROJECT = read_project(Path(__file__).parents[1] / "released" / "spots.counterlens")
ROW = PROJECT.tables.rows[0]


def export(path, **options):
    if path.suffix in (".html", ".pdf"):
        run(write_picture_report(path, "cell", PROJECT.explanation, **options))
    else:
        api.write_mask(path, PROJECT.segments, **options)


@pytest.mark.parametrize("name", ["r.html", "r.pdf", "m.json", "m.png"])
def test_a_file_is_replaced_only_while_it_is_as_it_was_written(name, tmp_path):
    (path := tmp_path / name).touch()
    export(path)
    export(path)
    ours = path.read_bytes()
    for theirs in (DOTTED.read_bytes(), b"notes", ours + b" ", ours[:20] + b"~" + ours[21:]):
        path.write_bytes(theirs)
        with pytest.raises(InputError, match="may be your own work"):
            export(path)
        assert path.read_bytes() == theirs
    export(path, overwrite=True)
    assert list(tmp_path.iterdir()) == [path]
    if name.startswith("m"):
        masks.write_mask(plain := tmp_path / f"plain {name}", PROJECT.segments)
        first, second = (read_segments(each, PROJECT.picture).over(PROJECT.segments) for each in (path, plain))
        assert first.ids.equals(second.ids) and first.drawn == second.drawn


def test_the_files_checked_before_the_work_are_those_written_after_it():
    for result, names in ((SegmentResult(PROJECT.explanation), SEGMENT_FILES), (AttributeResult(ROW), ATTRIBUTE_FILES)):
        assert {f"{name}.png" for name in result.pictures()} == {name for name in names if name.endswith(".png")}


def test_a_folder_is_known_at_every_moment_of_its_writing(tmp_path, monkeypatch):
    def write_and_keep_the_state(path, content):
        write(path, content)
        states.append(shutil.copytree(tmp_path / "out", tmp_path / f"state {len(states)}"))

    states, write = [], own_files.write_bytes
    monkeypatch.setattr(own_files, "write_bytes", write_and_keep_the_state)
    run(api.write_folder(PROJECT.explanation, None, tmp_path / "out"))
    assert len(states) > 5
    for state in states:
        own_files.check_own(state, SEGMENT_FILES)


def test_training_spares_a_predictor_of_the_users_and_a_pack_changed_meanwhile(toy_pack, tmp_path):
    pack, token = shutil.copytree(toy_pack, tmp_path / "pack"), TrainingSettings(effort=0.01)
    own = replace(read_manifest(pack), report=None)
    with pytest.raises(InputError, match="changed during the training"):
        run(
            train_pack(pack, settings=token), on_progress=lambda p: "Measuring" in p.stage and write_manifest(own, pack)
        )
    before = (pack / MANIFEST).read_bytes()
    with pytest.raises(InputError, match="shift predictor of your own"):
        run(train_pack(pack, settings=token))
    assert (pack / MANIFEST).read_bytes() == before and read_manifest(pack).report is None


def test_namesakes_in_an_earlier_versions_table_are_told_apart():
    tables = AttributeTables((replace(ROW, pictures=255 - ROW.pictures), ROW))
    tables = tables.identified(PROJECT.picture, ROW.pictures[0])
    assert tables.rows_about(PROJECT.picture) == [tables.rows[1]] and tables.is_gathered(PROJECT.picture)
    assert [row.title for row in tables.rows] == [ROW.name, f"{ROW.name} (2)"]


def test_two_models_of_one_name_are_told_apart():
    rows = comparison_rows([ROW, replace(ROW, model=replace(ROW.model, sha256="0" * 64))])
    assert rows[1][0] != rows[2][0]
