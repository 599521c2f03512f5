from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from counterlens.core import InputError
from counterlens.core.studies.rows import Class, Row
from counterlens.core.studies.splits import split_rows
from counterlens.core.tables.labels import Labels
from counterlens.core.validation import wording
from counterlens.core.validation.criteria import Assessment, Check, Criterion, read_criterion
from counterlens.core.validation.curves import Calibration, Curve
from counterlens.core.validation.figures import BY_CLASS, Answer, Confusion, Validation
from counterlens.core.validation.rates import Rate

NAMES = ("Cat", "Wild dog", "Fox")


def validation_of(true, said, classes=3):
    return Validation.of([Answer((t,), None, (s,), t == s) for t, s in zip(true, said, strict=True)], range(classes))


def values(validation, measure):
    return [np.nan if (v := each.rate(measure).value) is None else v for each in validation.by_class.values()]


@given(st.integers(1, 100_000), st.floats(0, 1))
def test_intervals_are_scipys(total, share):
    hits = round(total * share)
    assert Rate(hits, total).interval == pytest.approx(binomtest(hits, total).proportion_ci(method="wilson"), abs=1e-9)


@pytest.mark.parametrize("seed", range(25))
def test_figures_are_scikit_learns_also_for_empty_classes(seed):
    random, labels = np.random.default_rng(seed), list(range(6))
    true, said = (random.choice(random.choice(6, 4), random_size) for random_size in [random.integers(1, 40)] * 2)
    validation, options = validation_of(true, said, 6), {"labels": labels, "average": None, "zero_division": np.nan}
    np.testing.assert_allclose(values(validation, "sensitivity"), metrics.recall_score(true, said, **options))
    np.testing.assert_allclose(values(validation, "precision"), metrics.precision_score(true, said, **options))
    specificity = [metrics.recall_score(true != at, said != at, zero_division=np.nan) for at in labels]
    np.testing.assert_allclose(values(validation, "specificity"), specificity)
    assert validation.accuracy.value == pytest.approx(metrics.accuracy_score(true, said))
    confusion = Confusion(Counter(zip(true, said, strict=True)))
    assert all(0 < confusion.strength(*pair) <= 1 for pair in confusion.counts)


@pytest.mark.parametrize("seed", range(10))
def test_open_labels_are_not_counted(seed):
    random = np.random.default_rng(seed)
    true, said = random.integers(-1, 2, (30, 4)), random.random((30, 4)) < 0.4
    answers = [
        Answer(*(set(np.flatnonzero(each)) for each in (t == 1, t == 0, s)), True)
        for t, s in zip(true, said, strict=True)
    ]
    for index, each in Validation.of(answers, range(4)).by_class.items():
        known = true[:, index] >= 0
        expected = metrics.confusion_matrix(true[known, index], said[known, index], labels=[0, 1]).ravel().tolist()
        assert [each.cleared, each.false_alarms, each.missed, each.found] == expected


def test_there_is_no_precision_where_no_picture_is_known_to_lack_the_label():
    figures = Validation.of([Answer({0}, (), {0}, True), Answer({1}, (), {0, 1}, True)], range(2)).by_class[0]
    assert [figures.rate(each).value for each in BY_CLASS] == [1, None, None]


@pytest.mark.parametrize("seed", range(10))
def test_curves_and_calibration_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    scores = random.random(60).round(1 + seed % 3)  # With ties, and scores on the edges of bands.
    true = random.random(60) < scores
    curve, calibration = Curve.of(scores, true), Calibration.of(scores, true)
    np.testing.assert_allclose(
        [curve.false_alarms, curve.found], metrics.roc_curve(true, scores, drop_intermediate=False)[:2]
    )
    assert curve.area == pytest.approx(metrics.roc_auc_score(true, scores))
    bands = [(each.true.value, each.score) for each in calibration.bands]
    np.testing.assert_allclose(np.transpose(bands), calibration_curve(true, scores, n_bins=10))
    assert Curve.of(scores, true | True) is None


@pytest.mark.parametrize(
    ("hits", "total", "outcome"),
    [(35, 35, "met"), (34, 34, "undecided"), (25, 30, "undecided"), (23, 30, "missed"), (0, 0, "undecided")],
)
def test_a_criterion_is_decided_by_the_whole_interval(hits, total, outcome):
    assert Check(0, Rate(hits, total), 0.9).outcome == outcome


def test_the_pictures_needed_decide_it():
    assert Check(0, Rate(30, 30), 0.9).pictures_needed == 35
    needed = Check(0, Rate(4, 5), 0.9).pictures_needed
    assert [Check(0, Rate(4 * n // 5, n), 0.9).outcome for n in (needed - 5, needed)] == ["undecided", "missed"]


def test_the_headline_names_the_classes_that_miss_and_those_that_fall_short():
    validation = validation_of([0] * 40 + [1] * 20 + [2] * 5, [0] * 50 + [1] * 10 + [2] * 4 + [0])
    text = "".join(wording.criteria_headline([Assessment.of(Criterion("sensitivity", 0.9), validation)], NAMES))
    assert text.startswith("The model misses the criterion of 90% sensitivity for Wild dog. ")
    assert text.endswith("falls short of 90% sensitivity for Fox.") and "Cat" not in text


def test_rounding_never_hides_the_side_of_a_criterion():
    assessment = Assessment.of(Criterion("accuracy", 0.9), validation_of([0] * 34, [0] * 34))
    assert "(89.8% to 100%)" in wording.assessment_text(assessment, NAMES)


@pytest.mark.parametrize("text", ["wild dog sensitivity=95%", "Wild dog: Sensitivity >= 0,95", "1 sensitivity≥95"])
def test_a_criterion_is_read_as_people_type_it(text):
    assert read_criterion(text, Labels(NAMES)) == Criterion("sensitivity", 0.95, 1)


@pytest.mark.parametrize(
    "text", ["recall=9", "Wolf precision=9", "accuracy=100%", "accuracy=1", "Cat accuracy=.9", "accuracy=x"]
)
def test_a_bad_criterion_is_refused(text):
    with pytest.raises(InputError):
        read_criterion(text, Labels(NAMES))


def split(cells):
    rows = [Row(str(at), "skipped", truth=Class(0), predicted=Class(0)) for at in range(len(cells))]
    return {name: len(each) for name, each in split_rows(rows, {str(at): c for at, c in enumerate(cells)}).items()}


def test_a_split_joins_typings_and_bands_numbers():
    assert split(["North", "north.", "North", "\uff2eorth", "?", "", "East"]) == {
        "East": 1,
        "North": 4,
        "(not given)": 2,
    }
    assert list(split(["10", "1.1", "2", "1.10"])) == ["1.1", "1.10", "2", "10"]
    assert list(split([*map(str, range(20)), "NA"])) == ["0 to 4", "5 to 9", "10 to 14", "15 to 19", "NA"]
    assert split([f"{age:e}" for age in range(21, 41)]) == dict.fromkeys(
        ["21 to 25", "26 to 30", "31 to 35", "36 to 40"], 5
    )
    assert split([f"slide {at}" for at in range(50)])["(all others)"] == 10


@given(st.lists(st.text(max_size=4) | st.integers(-5, 40).map(str), max_size=60))
def test_a_split_has_every_picture_once(cells):
    assert sum(split(cells).values()) == len(cells)


def test_a_model_that_gives_every_label_meets_nothing_that_open_labels_could_undo():
    answers = [Answer({at % 2}, (), {0, 1}, True) for at in range(200)] + [Answer({0}, {1}, {0, 1}, False)] * 3
    validation = Validation.of(answers, range(2))
    outcomes = [
        Assessment.of(Criterion(each, 0.85), validation).outcome for each in ("sensitivity", "precision", "accuracy")
    ]
    assert outcomes == ["met", "undecided", "undecided"]
    assert "200 of those a further label whose truth is not known" in wording.accuracy(validation)


def test_a_group_that_misses_a_criterion_is_named_where_all_together_meet_it():
    split = {"North": validation_of([0] * 30, [0] * 18 + [1] * 12), "South": validation_of([0] * 300, [0] * 300)}
    overall = Assessment.of(Criterion("accuracy", 0.85), validation_of([0] * 330, [0] * 318 + [1] * 12))
    said = "".join(wording.split_misses("Site", split, [overall]))
    assert (overall.outcome, said) == ("met", " Where Site is North, the model misses the criterion of 85% accuracy.")
