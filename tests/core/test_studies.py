import json
import os
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import folders
import toys
from counterlens.core import (
    Explainer,
    InputError,
    SearchSettings,
    Segmentation,
    find_segments,
    finish_study,
    load_model,
    make_scene,
    read_picture,
    run,
    run_study,
    summary,
)
from counterlens.core.images.geometry import Box
from counterlens.core.project.storage import Project, write_project
from folders import asking, study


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
    explanation = run(explainer.search(SearchSettings(target=0)))
    alone = json.loads(json.dumps(summary(explanation, run(explainer.contributions(explanation)))))
    assert {key for key in alone if alone[key] != line.get(key)} == {"seconds", "model_calls"}


@pytest.mark.parametrize(("target", "searched"), [(None, 12), ("runner-up", 12), ("CLEAN", 8), (1, 4)])
def test_other_targets(plan, out, target, searched):
    assert study(asking(plan, target=target, max_calls=30, fill="mean"), out).overall.searched == searched


def test_the_automatic_fill_gives_firm_answers_where_a_blur_gives_none(tmp_path):
    plan = replace(folders.spotted(tmp_path, 9), segmentation=Segmentation("squares", 0.1))
    wide = np.zeros((32, 32, 3), np.uint8)
    wide[:16, :16] = (255, 0, 0)  # Far from its edge, blurring leaves it red.
    Image.fromarray(wide).save(plan.folder / "clean" / "wide.png")
    assert study(plan, tmp_path / "firm").overall.grades == {"firm": 4}
    assert study(asking(plan, fill="blur"), tmp_path / "blur").overall.grades["none"] == 1
    assert {line.get("replacement") for line in folders.results(tmp_path / "firm")} == {"background", None}


def test_a_bad_file_is_one_row_and_is_tried_again(plan, out):
    (plan.folder / "clean" / "broken.png").write_bytes(b"not a picture")
    (plan.folder / "clean" / "._001.png").write_bytes(b"left by macOS")
    (plan.folder / "clean" / "001.json").write_text('{"shapes": [{"label": ')
    errors = {row.file: row.error for row in study(plan, out).rows if row.error}
    assert errors.keys() == {"clean/broken.png", "clean/001.png"}
    assert "not valid JSON" in errors["clean/001.png"]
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
    halves = find_segments(picture, profile, Segmentation("squares", 0.1), crop=crop)
    write_project(Project(picture, halves, Segmentation(), SearchSettings(), crop), clean / "007.counterlens")
    study(asking(plan, fill="mean"), out)
    lines = {line["file"]: line for line in folders.results(out)}
    assert len(lines) == 12
    assert lines["clean/001.png"]["names"] == ["whole"]
    assert lines["clean/004.png"]["area"] == 0.5
    assert lines["clean/007.png"]["area"] == 0.25


def test_one_map_for_all(plan, out, tmp_path):
    outline(tmp_path / "fixture.json", "part", 0, 0, 31, 30)
    plan = replace(asking(plan, fill="mean"), segments=tmp_path / "fixture.json")
    study(plan, out)
    assert [line["names"] for line in folders.results(out) if line["mistake"]] == [["part"]] * 4
    outline(tmp_path / "fixture.json", "part", 0, 0, 20, 20)
    with pytest.raises(InputError, match="drawn segments"):
        study(plan, out)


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
    plan = replace(asking(plan, fill="colour"), model=replace(plan.model, source=str(model), **options))
    run(run_study(plan, out))
    glare = next(row for row in run(finish_study(out)).rows if "glare" in row.file)
    assert (glare.mistake, glare.found, glare.counterfactual.index) == (True, True, 0)
