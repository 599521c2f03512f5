from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor

from counterlens.core import run, summary
from counterlens.core.models.scales import percent
from counterlens.core.presentation import figures
from counterlens.core.presentation.file_names import export_name
from counterlens.core.results.phrases import duration, unbroken
from counterlens.core.search.improving import kept_shares
from counterlens.core.search.result import SegmentResult
from counterlens.core.shapley.values import ShapleyValues
from counterlens.core.tables.labels import Labels
from toys import Stripes, first_class_scores


@pytest.fixture
def result():
    return Stripes(3, first_class_scores({"0": 2, "02": -0.04})).search()


@pytest.mark.parametrize(
    ("others", "shown"),
    [
        ([f"class {n}" for n in range(200)], "ice bear"),
        ([*(f"class {n}" for n in range(200)), "Ice bear, stuffed"], "ice bear, polar bear"),
        (["seal"], "ice bear, polar bear"),
    ],
)
def test_only_a_list_of_synonyms_is_cut_short_and_never_in_the_data(result, others, shown):
    name = "ice bear, polar bear"
    model = replace(result.model, labels=Labels((name, *others)))
    data = summary(replace(result, model=model, predicted=replace(result.predicted, label=name)))
    assert f"changes {shown} (" in data["sentence"]
    assert data["predicted"]["label"] == name


def test_numbers_are_written_in_one_way():
    assert list(map(percent, (0.0094, 0.0097, 0.012, 0.9902, 0.994))) == ["0.9%", "1%", "1%", "99%", "99.4%"]
    assert list(map(duration, (0, 0.031, 1.44, 9.99, 123))) == ["0.001 s", "0.031 s", "1.4 s", "10 s", "123 s"]


def test_a_score_is_not_wrapped_away_from_its_class():
    assert unbroken("⚠ A to B (97%) (or not)").split(" ") == ["⚠\xa0A", "to", "B\xa0(97%)", "(or", "not)"]


def test_the_figure_colours_its_warnings(result, tmp_path):
    def has_warning_colour(explanation):
        run(figures.write_figure(SegmentResult(explanation), tmp_path / "figure.png"))
        return (np.asarray(Image.open(tmp_path / "figure.png")) == ImageColor.getrgb(figures.WARNING)).all(axis=2).any()

    assert has_warning_colour(result)
    model = replace(result.model, profile=replace(result.model.profile, confirmed=True))
    assert not has_warning_colour(
        replace(result, model=model, checks=None, scene=replace(result.scene, names={0: "a"}))
    )


def test_shares_follow_their_segments_and_no_other_answer(result):
    shares = ShapleyValues((-0.1, -0.4), (0.01, 0.04), 1, 0.5)
    turned = replace(result, segments=result.segments[::-1])
    assert kept_shares(turned, result, shares) == ShapleyValues((-0.4, -0.1), (0.04, 0.01), 1, 0.5)
    assert kept_shares(replace(result, segments=(0, 1)), result, shares) is None


def test_an_export_keeps_the_dots_of_an_identifier():
    offered = [export_name(name, "report.pdf") for name in ("a.b.PNG", "1.2.840.7")]
    assert offered == ["a.b-report.pdf", "1.2.840.7-report.pdf"]
