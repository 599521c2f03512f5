import csv
import json
import pickle
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import parted
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import folders
from counterlens.core import Explainer, InputError, Scene, export_study, finish_study, load_model, run
from counterlens.core.networks.features import DEPTH
from counterlens.core.parts.storage import parts_bytes, read_parts
from counterlens.core.studies import thumbnails
from counterlens.core.studies.inventory import Item
from counterlens.core.studies.jobs import Job, JobRunner
from counterlens.core.studies.reliance import interval
from counterlens.core.studies.reliance_wording import headline
from counterlens.core.studies.reopening import reopen


def table(out):
    run(finish_study(out))
    with (out / "reliance.csv").open(encoding="utf-8-sig") as file:
        return {(row["class"], row["part"]): row for row in csv.DictReader(file)}


def test_every_picture_counts_though_only_mistakes_are_searched_and_doubtful_ones_do_not(tmp_path):
    plan, out = parted.plan(tmp_path, parted.tint_model(tmp_path)), tmp_path / "out"
    noise = np.random.default_rng(0).integers(0, 256, (parted.SIDE, parted.SIDE, 3), np.uint8)
    Image.fromarray(noise).save(plan.folder / "Pink" / "noise.png")
    findings, rows = folders.study(plan, out), table(out)
    assert findings.overall.searched < 6 and [row.file for row in findings.reliance.doubtful] == ["Pink/noise.png"]
    for name in ("Pink", "Blue"):
        row = rows[name, "background"]
        assert list(row) == ["class", "part", "pictures", "share", "low", "high"] and row["pictures"] == "4"
        assert 0.4 < float(row["low"]) < float(row["share"]) == pytest.approx(1)
    for suffix in ("json", "pdf"):
        run(export_study(findings, tmp_path / f"study.{suffix}"))
    told = json.loads((tmp_path / "study.json").read_text())["reliance"]
    assert (
        told["sentence"] == "The model relies most on the tint of the background for Blue and Pink."
        and told["doubtful"] == 1
    )
    report = (out / "report.html").read_text()
    assert "What the model relies on" in report and "1 of 1 picture with doubtful outlines" in report


def test_own_masks_are_enough_and_a_class_that_cannot_be_judged_says_so(tmp_path):
    plan = parted.plan(tmp_path, parted.nucleus_model(tmp_path, ("=Small", "Large")), 7, with_parts=False)
    for number in range(6):
        name = "Nucleus" if number < 3 else "nucleus"
        parted.outline(plan.folder / "Large" / f"{number}.png", **{"cell": 15} if number else {}, **{name: 9})
    findings, rows = folders.study(plan, tmp_path / "out"), table(tmp_path / "out")
    assert {part: row["share"] for (name, part), row in rows.items() if name == "Large"} == {
        "Nucleus": "1.0",
        "cell": "0.0",
        "rest": "0.0",
    }
    assert rows["'=Small", "Nucleus"] | {"class": ""} == {
        "class": "",
        "part": "Nucleus",
        "pictures": "0",
    } | dict.fromkeys(("share", "low", "high"), "")
    assert findings.reliance.without_parts == 1
    assert "cannot be judged by taking parts away" in (tmp_path / "out" / "report.html").read_text()
    strip = findings.store.picture("Large/0.png")
    assert thumbnails.read_view(strip, thumbnails.OUTLINES).shape == (thumbnails.SIDE, thumbnails.SIDE, 3)


def test_a_study_without_parts_says_nothing_of_them(tmp_path):
    findings = folders.study(parted.plan(tmp_path, parted.tint_model(tmp_path), 2, with_parts=False), tmp_path / "out")
    assert findings.reliance is None and "reliance.csv" not in run(finish_study(tmp_path / "out")).written


def test_resuming_and_reopening_need_only_the_studys_copy_and_other_parts_are_refused(tmp_path):
    plan = replace(
        folders.asking(parted.plan(tmp_path, parted.nucleus_model(tmp_path), 2), target=None), locked=("cytoplasm",)
    )
    folders.study(plan, tmp_path / "first")
    out, parts = shutil.move(tmp_path / "first", tmp_path / "moved"), read_parts(plan.parts)
    plan.parts.write_bytes(
        parts_bytes(replace(parts, parts=(replace(parts.parts[0], colour="#123456"), *parts.parts[1:])))
    )
    for other in (plan, replace(plan, parts=None)):
        with pytest.raises(InputError, match="differs in its taught parts"):
            folders.study(other, out)
    plan.parts.unlink()
    shutil.copy(plan.folder / "Large" / "0.png", plan.folder / "Large" / "2.png")
    findings = folders.study(plan, out)
    assert len(findings.reliance.classes[1].judged) == 2
    opened = run(reopen(findings.manifest, findings.rows[0]))
    scene = Scene.of(opened.subject.view, opened.project.segments)
    again = run(Explainer(opened.subject.classifier, scene).search(opened.project.settings))
    assert list(again.segments) == folders.results(out)[0]["segments"]
    assert {scene.names[each] for each in scene.locked} == {"cytoplasm"} and len(scene.locked) > 1


def test_a_shortcut_that_only_some_pictures_have_is_not_lost_in_the_mean(tmp_path):
    choice = parted.model(
        tmp_path, ("Empty", "Cell"), corner=((0, 0, 0), (0, -200, 0)), dark=(0, 400), offsets=(0, 160)
    )
    plan = parted.plan(tmp_path, choice, 0, with_parts=False)
    for number in range(12):
        pixels = parted.cell().pixels if number > 2 else np.full((parted.SIDE, parted.SIDE, 3), parted.PINK, np.uint8)
        pixels[:4, :4] = parted.PINK if number > 2 else (255, 60, 255)
        Image.fromarray(pixels).save(path := plan.folder / "Cell" / f"{number:02}.png")
        parted.outline(path, nucleus=9)
    findings = folders.study(plan, tmp_path / "out")
    sentence = "".join(headline(findings.reliance, findings.manifest.classes))
    assert sentence.endswith("In 3 of the 12 pictures that it calls Cell, it relies mostly on the rest.")
    assert findings.reliance.classes[0].files("rest")[:3] == ("Cell/00.png", "Cell/01.png", "Cell/02.png")


def needing_network(parts):
    return replace(parts, uses_network=True, hints=np.pad(parts.hints, ((0, DEPTH), (0, 0))))


def test_a_worker_gets_the_parts_with_the_model_and_says_if_it_lacks_their_network(tmp_path):
    cluster = pytest.importorskip("counterlens.core.studies.cluster")
    plan = folders.asking(parted.plan(tmp_path, parted.nucleus_model(tmp_path), 1), target=None)
    plugin = cluster.ModelPlugin(run(JobRunner.of(plan, run(load_model(plan.model)))))
    parts = read_parts(plan.parts)
    plan.parts.unlink()
    assert b"pathlib" not in pickle.dumps(plugin)
    plugin.setup(SimpleNamespace(local_directory=tmp_path))
    result = run(plugin.job_runner.work_on(Job(Item("0.png"), ""), plan.folder / "Large" / "0.png", []))
    assert "almost wholly on the nucleus" in result.facts["reliance"]["sentence"]
    plugin.teardown(None)
    plugin.parts = "cells.parts", parts_bytes(needing_network(parts))
    with pytest.raises(InputError, match="not installed here"):
        plugin.setup(SimpleNamespace(local_directory=tmp_path))
    plugin.teardown(None)


@pytest.mark.parametrize("pictures", [4, 15, 60])
def test_intervals_hold_the_mean_about_as_often_as_they_claim(pictures):
    random = np.random.default_rng(pictures)
    for shares in (random.beta(5, 3, 5000), random.beta(0.2, 2, 5000), (random.random(5000) < 0.08) * 0.9):
        ends = np.array([interval(random.choice(shares, pictures)) for _ in range(400)])
        assert np.mean((ends[:, 0] <= shares.mean()) & (shares.mean() <= ends[:, 1])) > 0.92
        assert np.mean(ends[:, 1] - ends[:, 0]) < 1.4 / pictures**0.5


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_an_interval_holds_its_own_mean_and_is_never_a_point(shares):
    low, high = interval(np.array(shares))
    assert 0 <= low <= np.mean(shares) <= high <= 1 and high - low > 0.01
