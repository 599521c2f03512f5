import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import parted
import pytest
import rivals
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats

import folders
from counterlens.core import Cancelled, InputError, ModelChoice, Stop, compare_studies, read_findings, run, run_study
from counterlens.core.reports import versus as report
from counterlens.core.reports.blocks import Gallery, Table
from counterlens.core.reports.study_names import StudyNames
from counterlens.core.studies.marking import marked
from counterlens.core.studies.marks import Mark
from counterlens.core.tables.class_matching import match_classes
from counterlens.core.tables.labels import Labels
from counterlens.core.versus import wording
from counterlens.core.versus.statistics import mcnemar, paired_interval

RELEASED = Path(__file__).parents[1] / "released"
LISTS = [rivals.NEWLY_WRONG, rivals.FIXED, rivals.WRONG_IN_BOTH]


def lists(versus):
    return [versus.as_data()[key] for key in ("newly_wrong", "fixed", "wrong_in_both")]


def compared(plan, out):
    findings = folders.study(plan, out)
    return compare_studies(findings.baseline, findings)


def notes(versus):
    return " ".join(note.text for note in wording.notes(versus))


def with_marks(findings, marks):
    return replace(findings, rows=[marked(row, marks.get(row.file), findings.manifest) for row in findings.rows])


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("versus")
    return folders.study(rivals.one_job(folder), folder / "out")


@given(st.integers(0, 60) | st.integers(0, 100_000), st.integers(-900, 900))
@example(0, 0)
@example(0, 1)
@example(0, 200_000)
@example(100_000, 1)
def test_mcnemar_agrees_with_scipy(fixed, more):
    broken = abs(fixed + more)
    expected = stats.binomtest(fixed, fixed + broken).pvalue if fixed + broken else 1
    assert mcnemar(fixed, broken) == pytest.approx(expected, rel=1e-8, abs=1e-300)


@pytest.mark.parametrize(("pictures", "fix", "break_"), [(20, 0.1, 0.1), (150, 0.01, 0.12), (1000, 0.03, 0.02)])
def test_the_interval_holds_the_true_gain_95_times_in_100(pictures, fix, break_):
    draws = np.random.default_rng(0).multinomial(pictures, [fix, break_, 1 - fix - break_], 4000)
    intervals = [paired_interval(fixed, broken, pictures) for fixed, broken, _ in draws]
    assert 0.94 < np.mean([low <= fix - break_ <= high for low, high in intervals]) < 0.985


@pytest.mark.parametrize(
    ("ours", "theirs", "meanings", "expected"),
    [
        (("Sea_lion", "cats", "owl"), ("cat", "dog", "sea-lion"), (), {0: 2, 1: 0}),
        (("cell", "cells"), ("cells", "x"), (), {1: 0}),
        (("crane", "crane"), ("crane", "crane"), (), {0: 0, 1: 1}),
        (("1", "0", "2"), ("0", "1", "x"), (), {0: 1, 1: 0}),
        (("good", "faulty"), ("NG", "OK"), (("NG", "faulty"), ("OK", 0)), {0: 1, 1: 0}),
        (("animal", "car"), ("cat", "dog", "car"), (("cat", "animal"), ("dog", "animal")), {1: 2}),
    ],
)
def test_classes_match_by_name(ours, theirs, meanings, expected):
    assert match_classes(Labels(ours), Labels(theirs), meanings) == expected


def test_one_job_compares_models_of_other_sizes_and_class_orders(both):
    versus = compare_studies(both.baseline, both)
    assert lists(versus) == LISTS
    assert (versus.p_value, versus.gain) == (pytest.approx(0.625), -0.25)
    assert {versus.classes.names[i]: (a.hits, b.hits, a.total) for i, (a, b) in versus.sensitivity.items()} == {
        "Blue": (3, 1, 3),
        "RED": (2, 1, 3),
        "green": (1, 2, 2),
    }
    assert lists(compare_studies(both, both.baseline)) == [rivals.FIXED, rivals.NEWLY_WRONG, rivals.WRONG_IN_BOTH]


def test_numbers_in_a_table_and_a_named_target_mean_the_same_classes_for_both(tmp_path):
    numbers = {"blue": 0, "red": 1, "green": 2}
    (tmp_path / "truth.csv").write_text("\n".join(f"{file},{numbers[file.split('/')[0]]}" for file in rivals.PICTURES))
    versus = compared(rivals.one_job(tmp_path, truth=tmp_path / "truth.csv", target="Blue"), tmp_path / "out")
    assert lists(versus) == LISTS
    earlier = versus.earlier.manifest
    assert earlier.classes[earlier.plan.search.target] == "blue"
    alone = folders.study(replace(earlier.plan, model=earlier.model_choice), tmp_path / "alone")
    assert [row.stamp for row in alone.rows] == [row.stamp for row in versus.earlier.rows]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda plan: replace(plan, against=plan.model), "the very model"),
        (lambda plan: replace(plan, against=replace(plan.against, preprocess=None)), "--against-profile"),
        (lambda plan: replace(plan, against=ModelChoice("blood-cells")), "no class name in common"),
        (lambda plan: replace(plan, against=replace(plan.against, scores="multi-label-logits")), "several labels"),
        (lambda plan: folders.asking(plan, target="blue"), "has no class “Blue”"),
    ],
)
def test_a_second_model_that_cannot_compare_is_refused_before_any_work(tmp_path, change, message):
    plan = rivals.one_job(tmp_path, earlier={"red": (1, 0, 0), "green": (0, 1, 0)})
    with pytest.raises(InputError, match=message):
        run(run_study(change(plan), tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_resuming_keeps_each_models_own_set_up_and_refuses_another_baseline(tmp_path):
    plan, out, stop, stages = rivals.one_job(tmp_path), tmp_path / "out", Stop(), set()
    with pytest.raises(Cancelled):
        run(run_study(plan, out), stop=stop, on_progress=lambda each: "Explaining" in each.stage and stop.request())
    findings = run(read_findings(out))
    assert "has done 0 of 8" in "".join(report.first_page(findings)[0].pieces)
    again, done = replace(findings.manifest.plan, model=findings.manifest.model_choice), folders.lines_in(out)
    run(run_study(again, out), on_progress=lambda each: stages.add(each.stage))
    findings = run(read_findings(out))
    assert done < 8 and lists(compare_studies(findings.baseline, findings)) == LISTS
    assert {"Explaining with model.onnx (model 1 of 2)", "Explaining with model.onnx (model 2 of 2)"} < stages
    rivals.paint(plan.folder, {"red/new.png": (255, 0, 0)})
    with pytest.raises(InputError, match="baseline differs in its model"):
        run(run_study(replace(again, against=rivals.model(tmp_path / "v3.onnx", rivals.EVEN, 4)), out))
    assert folders.lines_in(out) == 8


def test_a_class_that_one_model_lacks_counts_for_neither(tmp_path):
    versus = compared(rivals.one_job(tmp_path, earlier={"red": (1, 0, 0), "green": (0, 1, 0)}), tmp_path / "out")
    assert lists(versus) == [["red/orange.png", "red/purple.png"], [], []]
    assert "3 pictures of a class that only one model has" in notes(versus)
    assert "Only model.onnx (later) has Blue" in notes(versus)


def test_pictures_pair_by_content(both, tmp_path):
    folder = shutil.copytree(both.manifest.plan.folder, tmp_path / "moved")
    (folder / "blue/sky.png").rename(folder / "blue/renamed.png")
    (folder / "blue/sea.png").rename(folder / "green/sea.png")
    (folder / "red/plain.png").unlink()
    rivals.paint(folder, {"red/orange.png": (150, 121, 0)})
    later = folders.study(rivals.plan(folder, both.manifest.model_choice), tmp_path / "out")
    versus = compare_studies(both.baseline, later)
    assert lists(versus) == [["blue/renamed.png"], rivals.FIXED, rivals.WRONG_IN_BOTH]
    assert versus.as_data()["left_out"] == {"changed": 1, "alone": 1, "disputed": 1}
    with pytest.raises(InputError, match="differ in what they hold"):
        compare_studies(both.baseline, replace(later, rows=[row for row in later.rows if "orange" in row.file]))


def test_a_correction_or_exclusion_in_either_study_counts_for_both(both):
    earlier = with_marks(both.baseline, {"blue/sea.png": Mark(classes=(1,)), "red/purple.png": Mark(classes=(2,))})
    later = with_marks(both, {"red/orange.png": Mark(exclusion="Blurred"), "red/purple.png": Mark(classes=(2,))})
    versus = compare_studies(earlier, later)
    assert lists(versus) == [["blue/sky.png"], ["blue/sea.png", "green/teal.png"], []]
    assert versus.as_data()["left_out"] == {"excluded": 1, "disputed": 1}


def test_without_true_classes_the_disagreements_are_listed(both, tmp_path):
    folder = rivals.paint(tmp_path / "flat", {file.replace("/", "-"): rgb for file, rgb in rivals.PICTURES.items()})
    (folder / "bad.png").write_bytes(b"no picture")
    plan = rivals.plan(folder, both.manifest.model_choice, None, against=both.baseline.manifest.model_choice)
    versus = compared(plan, tmp_path / "out")
    assert versus.as_data()["differing"] == sorted(f.replace("/", "-") for f in rivals.NEWLY_WRONG + rivals.FIXED)
    assert versus.p_value is None and "disagree about 4 of 8" in "".join(wording.headline(versus))
    assert "1 picture that could not be studied" in notes(versus)
    assert len(compare_studies(both.baseline, versus.later).newly_wrong) == 3


def test_multi_label_models_are_judged_on_the_labels_that_they_share(tmp_path):
    pictures = {"yellow.png": (200, 200, 0), "dim.png": (110, 0, 0), "dark.png": (0, 70, 0), "navy.png": (0, 0, 200)}
    (tmp_path / "truth.csv").write_text("file,labels\nyellow.png,red|green\ndim.png,red\ndark.png,none\nnavy.png,none")
    options = {"offset": -0.5, "scores": "multi-label-logits"}
    earlier = rivals.model(tmp_path / "a.onnx", {"red": (1, 0, 0), "green": (0, 1, 0)}, **options)
    later = rivals.model(tmp_path / "b.onnx", {"blue": (0, 0, 1), "green": (0, 2, 0), "red": (1.5, 0, 0)}, **options)
    plan = rivals.plan(
        rivals.paint(tmp_path / "pictures", pictures), later, truth=tmp_path / "truth.csv", against=earlier
    )
    versus = compared(plan, tmp_path / "out")
    assert lists(versus) == [["dark.png"], ["dim.png"], []] and versus.judged == 4
    (pair,) = versus.newly_wrong
    assert wording.caption(pair, pair.later, versus)[0].text == "Says green, but it has no label"


def test_a_released_study_compares_with_a_new_one(tmp_path):
    earlier = run(read_findings(shutil.copytree(RELEASED / "study", tmp_path / "old")))
    always_blue = rivals.model(tmp_path / "blue.onnx", {"blue": (1, 1, 1), "green": (0, 0, 0), "red": (0, 0, 0)})
    later = folders.study(rivals.plan(RELEASED / "pictures", always_blue), tmp_path / "out")
    versus = compare_studies(earlier, later)
    assert lists(versus) == [["red/0.png", "red/3.png"], ["blue/2.png", "blue/5.png"], ["green/1.png", "green/4.png"]]
    assert "Paired by name alone" in notes(versus)
    assert any(
        isinstance(each, Gallery)
        for each in report.section(replace(later, baseline=earlier), StudyNames(later, numbered=False))
    )


def test_the_change_in_reliance_names_the_part_that_took_over(tmp_path):
    (tmp_path / "earlier").mkdir()
    earlier = parted.model(tmp_path / "earlier", ("Pink", "Blue"), dark=(100, 0), offsets=(-5, 0))
    plan = parted.plan(tmp_path, parted.tint_model(tmp_path), 12, with_parts=False)
    for at, picture in enumerate(sorted(plan.folder.glob("Pink/*.png"), key=lambda path: int(path.stem))):
        picture.unlink() if at % 2 else parted.outline(picture, background=40, cytoplasm=15, nucleus=8)
    versus = compared(replace(plan, against=earlier), tmp_path / "out")
    changes = {each.part: each for each in versus.reliance if versus.classes.names[each.index] == "Pink"}
    assert changes["background"].change > 0.8 and changes["nucleus"].change < -0.8
    assert [part for part, each in changes.items() if not each.is_clear] == ["cytoplasm"]
    assert "the share of background in the evidence for Pink" in "".join(wording.reliance_sentence(versus))


def test_the_verdict_claims_only_what_the_test_shows(both):
    versus = compare_studies(both.baseline, both)
    assert "Nor do they show that the two are equally good" in "".join(wording.verdict(versus))
    worse = replace(versus, judged=100, newly_wrong=versus.newly_wrong * 3)
    assert "".join(wording.verdict(worse)) == (
        "On pictures like these, model.onnx (later) is less accurate, by 8.0 percentage points (95% interval 1.4 to "
        "14.3). Two equally accurate models would differ this much in about 1 in 47 such comparisons (McNemar's exact "
        "test, p = 0.021)."
    )


def test_the_report_lists_every_change_and_can_keep_names_out(both):
    assert report.first_page(replace(both, baseline=None)) == []
    assert "is newly wrong about 3 and has fixed 1" in "".join(report.first_page(both)[0].pieces)
    named, numbered = (list(report.section(both, StudyNames(both, numbered=each))) for each in (False, True))
    listed = [[row[0] for row in each.rows] for each in named if isinstance(each, Table)][-2:]
    assert listed == [rivals.NEWLY_WRONG, rivals.FIXED]
    assert both.baseline.manifest.model.sha256 in repr(named)
    assert "sky" in repr(named) and "sky" not in repr(numbered)
