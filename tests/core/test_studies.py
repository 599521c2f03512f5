import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from PIL import Image

import folders
import shortcuts
import toys
from counterlens.core import (
    AttributeChange,
    AttributeSettings,
    Cancelled,
    Explainer,
    InputError,
    ModelChoice,
    SearchSettings,
    Segmentation,
    Stop,
    StudyPlan,
    Workers,
    explain_attributes,
    finish_study,
    load_model,
    make_scene,
    read_findings,
    read_picture,
    run,
    run_study,
    summary,
)
from counterlens.core.attributes.packs.assembly import make_pack
from counterlens.core.attributes.packs.manifest import Manifest
from counterlens.core.attributes.packs.pack import Sample, load_pack
from counterlens.core.documents.project import Project, write_project
from counterlens.core.images.geometry import Box
from counterlens.core.segments.automatic import segment
from counterlens.core.studies import wording
from counterlens.core.studies.appearance import describe
from counterlens.core.studies.examining import Examiner
from counterlens.core.studies.recurring import recurring_evidence
from counterlens.core.studies.rows import Class, Row, Selection
from counterlens.core.studies.store import MANIFEST, Store
from material import with_dot
from toy_packs import NAMES, tint_model, toy_networks


@pytest.fixture
def plan(tmp_path):
    return folders.spotted(tmp_path, 12)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def study(plan, out, workers=None):
    run(run_study(plan, out, workers))
    return run(read_findings(out))


def asking(plan, **settings):
    return replace(plan, search=replace(plan.search, **settings))


def outline(path, name, left, top, right, bottom):
    shape = {"label": name, "shape_type": "rectangle", "points": [[left, top], [right, bottom]]}
    path.write_text(json.dumps({"shapes": [shape], "imageWidth": 32, "imageHeight": 32}))


def test_towards_the_true_class_only_mistakes_are_searched(plan, out):
    findings = study(plan, out)
    assert [row.file for row in findings.rows if row.found] == [f"clean/{n:03}.png" for n in (1, 4, 7, 10)]
    assert {row.status for row in findings.rows if not row.mistake} == {"skipped"}
    assert findings.confusion.counts == {(0, 0): 4, (0, 1): 4, (1, 1): 4}
    figures = findings.by_class[1]
    assert (figures.pictures, figures.mistakes, figures.found) == (8, 4, 4)
    assert figures.coverage.mean() == pytest.approx(np.mean([row.area for row in findings.rows if row.found]), abs=0.01)
    assert [(group.predicted, group.mistakes, group.elsewhere) for group in findings.groups] == [(1, 4, 0)]


def test_a_line_is_what_explain_gives(plan, out):
    study(replace(plan, contributions=True), out)
    line = next(each for each in folders.results(out) if each["status"] == "found")
    classifier = run(load_model(plan.model))
    scene = make_scene(read_picture(plan.folder / line["file"]), classifier.profile, plan.segmentation)
    explainer = Explainer(classifier, scene)
    explanation = run(explainer.search(SearchSettings(target=0, replacement=line["replacement"])))
    alone = json.loads(json.dumps(summary(explanation, run(explainer.contributions(explanation)))))
    assert {key for key in alone if alone[key] != line.get(key)} == {"seconds", "model_calls"}


@pytest.mark.parametrize(("target", "searched"), [(None, 12), ("runner-up", 12), ("CLEAN", 8), (1, 4)])
def test_other_targets(plan, out, target, searched):
    assert study(asking(plan, target=target, max_calls=30, replacement="mean"), out).overall.searched == searched


def test_auto_takes_the_fill_that_works_for_all_pictures(tmp_path, out):
    plan = folders.spotted(tmp_path, 9)
    wide = np.zeros((32, 32, 3), np.uint8)
    wide[:, :16] = (255, 0, 0)  # Far from its edge, blurring leaves it red.
    Image.fromarray(wide).save(plan.folder / "clean" / "wide.png")
    findings = study(replace(plan, segmentation=Segmentation("squares", 0.1)), out)
    assert findings.manifest.replacement != "blur"
    assert findings.overall.found == 4
    assert {line["replacement"] for line in folders.results(out) if "replacement" in line} == {
        findings.manifest.replacement
    }


def test_a_bad_file_is_one_row_and_is_tried_again(plan, out):
    (plan.folder / "clean" / "broken.png").write_bytes(b"not a picture")
    (plan.folder / "clean" / "._001.png").write_bytes(b"left by macOS")
    (plan.folder / "clean" / "001.json").write_text("{}")
    errors = {row.file: row.error for row in study(plan, out).rows if row.error}
    assert errors.keys() == {"clean/broken.png", "clean/001.png"}
    assert "not a labelme" in errors["clean/001.png"]
    assert str(plan.folder) not in (out / "results.jsonl").read_text()
    shutil.copy(plan.folder / "clean" / "004.png", plan.folder / "clean" / "broken.png")
    assert [row.file for row in study(plan, out).rows if row.error] == ["clean/001.png"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_no_unicode(plan, out):
    shutil.copy(plan.folder / "clean" / "004.png", plan.folder / "clean" / os.fsdecode(b"\xe9t\xe9.png"))
    run(run_study(plan, out))
    assert run(finish_study(out)).overall.found == 5


def test_masks_and_projects_beside_the_pictures(plan, out):
    clean = plan.folder / "clean"
    outline(clean / "001.json", "whole", 0, 0, 31, 30)
    Image.fromarray(np.tile(np.uint8([1] * 16 + [2] * 16), (32, 1))).save(clean / "004_mask.png")
    picture, profile, crop = read_picture(clean / "007.png"), run(load_model(plan.model)).profile, Box(0, 0, 32, 32)
    halves = segment(picture, crop, profile.size, Segmentation("squares", 0.1))
    write_project(Project(picture, halves, Segmentation(), SearchSettings(), crop), clean / "007.counterlens")
    study(asking(plan, replacement="mean"), out)
    lines = {line["file"]: line for line in folders.results(out)}
    assert len(lines) == 12
    assert lines["clean/001.png"]["names"] == ["whole"]
    assert lines["clean/004.png"]["area"] == 0.5
    assert lines["clean/007.png"]["area"] == 0.25


def test_one_map_for_all(plan, out, tmp_path):
    outline(tmp_path / "fixture.json", "part", 0, 0, 31, 30)
    plan = replace(asking(plan, replacement="mean"), segments=tmp_path / "fixture.json")
    study(plan, out)
    assert [line["names"] for line in folders.results(out) if line["mistake"]] == [["part"]] * 4
    outline(tmp_path / "fixture.json", "part", 0, 0, 20, 20)
    with pytest.raises(InputError, match="drawn segments"):
        study(plan, out)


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

    run(run_study(asking(plan, replacement="blur"), out, workers), on_progress=watch)
    assert (seen, folders.lines_in(out)) == ([0, 0, 0], 12)


def test_resuming_follows_the_folder(plan, out):
    study(plan, out)
    (plan.folder / "clean" / "001.png").rename(plan.folder / "faulty" / "001.png")
    shutil.copy(plan.folder / "clean" / "002.png", plan.folder / "clean" / "004.png")
    findings = study(plan, out)
    assert (len(findings.rows), findings.overall.mistakes, len(list((out / "pictures").iterdir()))) == (12, 2, 12)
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
    (inside / MANIFEST).write_text('{"version": 2}')
    with pytest.raises(InputError, match="newer Counterlens"):
        run(read_findings(inside))


def test_a_class_called_true_is_not_guessed_at(tmp_path, out):
    plan = folders.spotted(tmp_path, 6, ("False", "True"))
    with pytest.raises(InputError, match="true-class"):
        study(plan, out)
    assert study(asking(plan, target="true-class"), out).overall.found == 2


@pytest.mark.parametrize(
    ("gains", "offsets", "options"),
    [
        ([50], [0], {"scores": "score", "positive": "faulty", "thresholds": (("", 21.7),)}),
        ([-90, 90], [39, -39], {"scores": "multi-label-logits"}),
    ],
)
def test_mistakes_follow_the_decision_rule(plan, out, tmp_path, gains, offsets, options):
    dim = np.full((32, 32, 3), 100, np.uint8)
    dim[:8, :16] = 255
    Image.fromarray(dim).save(plan.folder / "clean" / "glare.png")
    model = toys.brightness(tmp_path / "rule.onnx", gains, offsets, side=32)
    plan = replace(asking(plan, replacement="colour"), model=replace(plan.model, source=str(model), **options))
    run(run_study(plan, out))
    glare = next(row for row in run(finish_study(out)).rows if "glare" in row.file)
    assert (glare.mistake, glare.found, glare.counterfactual.index) == (True, True, 0)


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
    model = ModelChoice(str(tint_model(tmp_path).network.path), "0..255")
    search = SearchSettings(target=2, replacement="mean", max_calls=5)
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
    run(make_pack(Manifest("bare", NAMES), files, tmp_path / "bare"))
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
    kit = cluster.Kit(run(Examiner.of(plan, run(load_model(plan.model)))))
    assert {name for name, _ in kit.pack} == own
    shutil.rmtree(pack)
    kit.setup(SimpleNamespace(local_directory=tmp_path))
    assert kit.examiner.census.pack.sha256 == run(load_pack(tinted.attributes.attributes)).sha256
    kit.teardown(None)


def test_sorting_and_filtering():
    rows = [
        Row("a", "found", truth=Class(0), predicted=Class(0), mistake=False, area=0.6),
        Row("b", "error"),
        Row("c", "found", truth=Class(0), predicted=Class(1), mistake=True, area=0.05),
        Row("d", "not_found", truth=Class(1), predicted=Class(0), mistake=True, area=0.01),
    ]

    def shown(**options):
        return "".join(row.file for row in Selection(**options).of(rows))

    assert [shown(), shown(order="smallest"), shown(order="largest")] == ["cdab", "cabd", "acdb"]
    assert [shown(predicted=0), shown(truth=0, predicted=1), shown(mistake=False)] == ["da", "c", "a"]
    assert [shown(size="small"), shown(status="error"), shown(files=frozenset("ab"))] == ["c", "b", "ab"]


def test_marks_outrank_more_numerous_mistakes_about_ordinary_tissue():
    random = np.random.default_rng(0)
    cells = [read_picture(path).pixels for path in (toys.EOSINOPHIL, toys.NEUTROPHIL)]
    rows = []
    for number, kind in enumerate(["ruler"] * 8 + ["highlighter"] * 8 + ["tissue"] * 20 + ["right"] * 60):
        cell = np.ascontiguousarray(np.rot90(cells[number % 2], random.integers(4)))
        pixels = shortcuts.marked(cell, kind, random) if kind in shortcuts.MARKS else cell
        top, left = np.argwhere((pixels != cell).any(axis=2)).min(axis=0) if kind in shortcuts.MARKS else (50, 50)
        region = np.zeros((128, 128), bool)
        region[max(top - 6, 0) : top + 24, max(left - 6, 0) : left + 24] = True
        wrong = kind != "right"
        looks = describe(pixels, region if wrong else None)
        rows.append(Row(kind, "found" if wrong else "skipped", predicted=Class(wrong), mistake=wrong, appearance=looks))
    top_two = sorted([row.file for row in group.rows] for group in recurring_evidence(rows)[:2])
    assert top_two == [["highlighter"] * 8, ["ruler"] * 8]


def test_the_pen_dot_comes_to_the_top(tmp_path, out):
    random = np.random.default_rng(0)
    for label, path in (("Eosinophil", toys.EOSINOPHIL), ("Neutrophil", toys.NEUTROPHIL)):
        cell = read_picture(path)
        for number in range(6):
            shortcuts.save(
                tmp_path / "cells", label, str(number), (with_dot(cell, random)[0] if number % 2 else cell).pixels
            )
    findings = study(StudyPlan(tmp_path / "cells", ModelChoice("blood-cells-flawed"), SearchSettings("true")), out)
    assert [(group.predicted, group.mistakes) for group in findings.groups] == [(0, 6)]
    assert findings.overall.area < 0.1


@pytest.mark.parametrize(
    "said",
    [
        [Class(1, probability=each) for each in (0.57, 0.98, 0.99)],
        [Class(1, score=each, threshold=10) for each in (12, -30, 90)],
    ],
)
def test_the_surest_mistake_comes_first(said):
    rows = [Row(str(at), "not_found", predicted=each, mistake=at < 2) for at, each in enumerate(said)]
    assert [row.file for row in Selection().of(rows)] == ["1", "0", "2"]


def test_captions_and_groups_say_what_is_right_and_what_is_wrong(plan, out):
    run(run_study(replace(plan, search=SearchSettings()), out))
    findings = run(read_findings(out))
    wrong, right = (Selection(predicted=1, mistake=each).of(findings.rows)[0] for each in (True, False))
    lines = [line.text for line in wording.caption(wrong, findings.manifest)]
    assert lines == ["Says faulty 98%", "but is clean", "Without 6% of it:", "clean"]
    assert wording.caption(right, findings.manifest)[1].text == "and is right"
    harmless = replace(findings.groups[0], rows=(right,) * 3, mistakes=0)
    assert "".join(wording.group_sentence(harmless, findings.manifest)).endswith(
        "3 pictures, none\N{NO-BREAK SPACE}wrong."
    )
    assert "ranked by the mistakes" in wording.recurring_remark(findings)
    assert "None of the mistakes" in wording.recurring_remark(replace(findings, groups=[harmless]))
