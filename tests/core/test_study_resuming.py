import os
import pickle
import shutil
from dataclasses import replace

import pytest

import folders
import toys
from counterlens.core import (
    Cancelled,
    InputError,
    Segmentation,
    Stop,
    Workers,
    finish_study,
    read_findings,
    run,
    run_study,
)
from counterlens.core.studies import wording
from counterlens.core.studies.jobs import Job, JobRunner
from counterlens.core.studies.running import prepare_study
from counterlens.core.studies.store import MANIFEST, Store
from folders import asking, study


def test_a_cancelled_study_goes_on_without_loss_or_repeats(plan, out, tmp_path):
    stop = Stop()
    with pytest.raises(Cancelled):
        run(run_study(plan, out), stop=stop, on_progress=lambda _: folders.lines_in(out) > 5 and stop.request())
    before = (out / "results.jsonl").read_bytes().splitlines()
    assert not run(read_findings(out)).is_finished
    with (out / "results.jsonl").open("ab") as file:
        file.write(b'{"file": "faulty/009.png", "sta')
    assert study(plan, out).is_finished
    assert set(before) < set((out / "results.jsonl").read_bytes().splitlines())
    study(plan, tmp_path / "alone", Workers(1))
    assert folders.results(out) == folders.results(tmp_path / "alone")


def test_a_damaged_line_is_made_again(plan, out):
    study(plan, out)
    whole, path = folders.results(out), out / "results.jsonl"
    path.write_text(path.read_text().replace('"region":"eJ', '"region":"AA', 1).replace('"status"', "\0", 1))
    assert 10 <= len(run(read_findings(out)).rows) < 12
    study(plan, out)
    assert folders.results(out) == whole


def test_nothing_starts_while_paused(plan, out):
    workers, seen = Workers(), []
    workers.paused.set()

    def watch(progress):
        if progress.stage == "Paused":
            seen.append(folders.lines_in(out))
        if len(seen) == 3:
            workers.paused.clear()

    run(run_study(asking(plan, fill="blur"), out, workers), on_progress=watch)
    assert (seen, folders.lines_in(out)) == ([0, 0, 0], 12)


def test_resuming_follows_the_folder(plan, out):
    study(plan, out)
    (plan.folder / "clean" / "001.png").rename(plan.folder / "faulty" / "001.png")
    shutil.copy(plan.folder / "clean" / "002.png", plan.folder / "clean" / "004.png")
    findings = study(plan, out)
    assert (len(findings.rows), findings.overall.mistakes, len(list((out / "pictures").glob("*.jpg")))) == (12, 2, 12)
    moved = replace(plan, folder=plan.folder.rename(plan.folder.with_name("moved")))
    before = (out / "results.jsonl").read_bytes()
    study(moved, out)
    assert (out / "results.jsonl").read_bytes() == before


def test_resuming_with_anything_else_is_refused(plan, out, tmp_path):
    study(plan, out)
    before = {path: path.read_bytes() for path in out.glob("*.json*")}
    other = toys.brightness(tmp_path / "other.onnx", [1, 0], [0, 0], side=32)
    for changed, cause in (
        (replace(plan, model=replace(plan.model, source=str(other))), "its model"),
        (replace(plan, model=replace(plan.model, bgr=True)), "model set-up"),
        (asking(plan, seed=1, max_calls=9), "max calls and seed"),
        (asking(plan, target=None), "target"),
        (replace(plan, segmentation=Segmentation()), "segmentation"),
        (replace(plan, folder=plan.folder / "clean"), "folder of pictures"),
    ):
        with pytest.raises(InputError, match=cause):
            study(changed, out)
    assert {path: path.read_bytes() for path in before} == before


def test_the_folder_for_results_is_guarded(plan, out):
    with Store(out).claimed(), pytest.raises(InputError, match="running already"):
        study(plan, out)
    (out / "results.csv").write_text("someone's work")
    with pytest.raises(InputError, match=r"already holds results\.csv"):
        study(plan, out)
    inside = plan.folder / "results"
    study(plan, inside)
    assert len(study(plan, out.with_name("second")).rows) == 12
    (inside / MANIFEST).write_text('{"version": 99}')
    with pytest.raises(InputError, match="newer Counterlens"):
        run(read_findings(inside))


def test_files_that_swap_names_do_not_keep_each_others_results(plan, out):
    for name in ("001", "002"):
        (path := plan.folder / "clean" / f"{name}.png").write_bytes(path.read_bytes().ljust(9000, b"\0"))
        os.utime(path, ns=(10**18, 10**18))
    assert study(plan, out).rows[0].mistake
    for old, new in (("001", "x"), ("002", "001"), ("x", "002")):
        (plan.folder / "clean" / f"{old}.png").rename(plan.folder / "clean" / f"{new}.png")
    assert [row.mistake for row in study(plan, out).rows[:2]] == [False, True]
    before = (out / "results.jsonl").read_bytes()
    os.utime(plan.folder / "clean" / "001.png")
    study(plan, out)
    assert (out / "results.jsonl").read_bytes() == before


def test_the_results_of_an_unplugged_folder_stay(plan, out, tmp_path):
    study(plan, out)
    before = (out / "results.jsonl").read_bytes()
    disk = (plan.folder / "clean").rename(tmp_path / "disk")
    (plan.folder / "clean").mkdir()
    findings = study(plan, out)
    assert findings.is_finished and findings.manifest.notes[0].endswith("results are kept: 8.")
    assert ((out / "results.jsonl").read_bytes(), len(list((out / "pictures").glob("*.jpg")))) == (before, 12)
    disk.rename(plan.folder / "clean" / "renamed")
    (plan.folder / "faulty" / "000.png").unlink()
    findings = study(plan, out)
    assert (len(findings.rows), findings.manifest.notes) == (11, ())


def test_results_among_the_pictures_hide_no_class(plan):
    assert [len(study(plan, plan.folder / "faulty").rows) for _ in range(2)] == [12, 12]


def test_a_table_that_the_user_changed_stays(plan, out):
    study(plan, out)
    assert run(finish_study(out)).written == run(finish_study(out)).written
    (out / "results.csv").write_text(mine := (out / "results.csv").read_text().replace("file,", "verdict,file,"))
    for _ in range(2):
        findings = run(finish_study(out))
    assert (out / "results.csv").read_text() == mine
    assert sorted(path.name for path in out.glob("re*")) == [
        "report.html",
        "results 2.csv",
        "results.csv",
        "results.jsonl",
    ]
    assert any("results 2.csv" in note.text for note in wording.notes(findings))


def test_nothing_that_goes_to_a_cluster_holds_a_path_object(plan):
    cluster = pytest.importorskip("counterlens.core.studies.cluster")
    prepared = run(prepare_study(plan))
    plugin = cluster.ModelPlugin(run(JobRunner.of(prepared.plan, prepared.classifier)))
    assert b"pathlib" in pickle.dumps(prepared.plan)
    assert b"pathlib" not in pickle.dumps((plugin, Job(prepared.inventory.items[0], "")))
