"""Whole explanations with the real blood-cell models, and how they are worded."""

from dataclasses import replace

import numpy as np
import pytest

from counterlens.core import Explainer, SearchSettings, load_model, make_scene, read_picture, run
from counterlens.core.search import wording
from counterlens.core.segments.fills import Removal
from material import pictures, with_dot
from toys import EOSINOPHIL, Stripes, first_class_scores


def explain(model, picture, **settings):
    return run(Explainer(model, make_scene(picture, model.profile)).search(SearchSettings(**settings)))


def words(result):
    return "".join(wording.sentence(result)), " ".join(note.text for note in wording.notes(result))


@pytest.mark.parametrize("fill", ["blur", "mean", "random"])
def test_every_step_and_check_is_a_real_model_output(cells, fill):
    result = explain(cells, read_picture(EOSINOPHIL), fill=fill)
    probabilities = cells.probabilities(cells(result.pictures))
    for trace in result.traces:
        assert trace.probabilities == pytest.approx(probabilities[:, trace.index], abs=1e-5)
    removed = np.isin(result.scene.segments, result.segments)[None]
    assert set(result.checks.other_fills) == {"background", "mean", "surroundings"} - {fill}
    for other, holds in result.checks.other_fills.items():
        assert holds == (cells(Removal(result.scene, other)(removed)).argmax() != result.predicted.index)
    assert result.checks.same_as_blank == (result.outcome.label == "Lymphocyte")


def test_the_flawed_models_mistakes_point_at_the_dot(shared):
    flawed, random = run(load_model("blood-cells-flawed")), np.random.default_rng(0)
    dotted = [with_dot(c, random) for c, truth in pictures(shared / "blood" / "cells.zip", 40) if truth != "Basophil"]
    results = [(explain(flawed, picture), dot) for picture, dot in dotted]
    assert np.mean([result.scene.mask(result.segments)[dot].mean() > 0.5 for result, dot in results]) >= 0.95
    assert np.median([result.area for result, _ in results]) < 0.02
    seconds = [sorted(result.evidence_map.weights.values())[-2] for result, _ in results]
    assert np.median(seconds) < 0.15  # The map does not spread the dot's credit over its neighbours.


def test_a_result_leads_with_one_sentence_and_flags_its_weaknesses():
    result = Stripes(3, first_class_scores({"0": 2, "02": -0.04})).search()
    sentence, notes = words(result)
    assert sentence == (
        "Weak answer: filling these 2 segments (67% of the image) with the chosen colour "
        "changes class 0 (>99.9%) to class 1 (51%)."
    )
    for flag in ("fails if the evidence is replaced with the empty background", "narrowly", "over half"):
        assert flag in notes
    named = replace(result, scene=replace(result.scene, names={2: "pen mark"}))
    assert words(named)[0].startswith("Weak answer: filling pen mark and 1 other segment (67%")


def test_an_unfinished_search_is_never_worded_as_a_counterfactual():
    toy = Stripes(3, first_class_scores({"1": 2}))
    sentence, notes = words(toy.search(max_calls=4))
    assert sentence.startswith("Spent 4 model calls without finding")
    assert sentence.endswith("is still class 0 (88%).")
    assert "more sets to try" in notes
    assert words(toy.search())[0].startswith("Tried every set")


def test_notes_speak_of_a_region_as_such():
    result = Stripes(3, first_class_scores({"01": -1.0})).search()
    _, notes = words(replace(result, scene=replace(result.scene, is_region=True)))
    assert "over half of the region" in notes
