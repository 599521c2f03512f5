"""The default answer holds by a margin and adds nothing, and a search without one says why."""

from dataclasses import replace

import numpy as np
import pytest
from firmness import disturbed, measure_answer, overlap, survives
from hypothesis import given, settings
from hypothesis import strategies as st

from counterlens.core import Explainer, Picture, Scene, SearchSettings, Stop, make_scene, read_picture, run, summary
from counterlens.core.images.formats import after_jpeg
from counterlens.core.presentation.animation import caption_at, score_text_at
from counterlens.core.search.result import SegmentResult
from counterlens.core.segments.background import colour_at, find_background
from material import pictures
from toys import EOSINOPHIL, NEUTROPHIL, Stripes, first_class_scores, load, save_model

GLASS, SIDE = (120, 120, 120), 96
SPOTS = [(16, 16), (16, 64), (64, 16), (64, 64)]


def slide(*strengths):
    """Segments 1 to 4 are red spots on grey glass, which is segment 0 and locked."""
    pixels, ids = np.full((SIDE, SIDE, 3), GLASS, np.uint8), np.zeros((SIDE, SIDE), np.uint16)
    for number, ((top, left), strength) in enumerate(zip(SPOTS, strengths, strict=True), start=1):
        ids[top : top + 16, left : left + 16] = number
        pixels[ids == number, 0] += round(30 * strength)
    return Scene(pixels, ids, locked=frozenset({0}))


@pytest.fixture(scope="module")
def redness(tmp_path_factory):
    """Each score is the spots' summed strength, times its gain, plus its offset."""

    def make(gains, offsets, last="Identity", **options):
        nodes = [("ReduceMean", "image", "means", {"axes": [2, 3], "keepdims": 0}), ("Gemm", "means w b", "linear")]
        weights = np.float32(np.outer([1, -1, 0], gains) * 255 / 30 * (SIDE / 16) ** 2)
        path, nodes = tmp_path_factory.mktemp("redness") / "m.onnx", [*nodes, (last, "linear", "scores")]
        return load(save_model(path, nodes, ["N", 3, SIDE, SIDE], w=weights, b=np.float32(offsets)), **options)

    return make


def explain(model, scene, **question):
    return run(Explainer(model, scene).search(SearchSettings(**question)))


def test_the_default_goes_past_the_smallest_set_that_flips_the_class(redness):
    model, scene = redness([2, 0], [-6.3, 0]), slide(1, 1, 1, 1)
    firm, bare = explain(model, scene), explain(model, scene, fill="background")
    assert (len(firm.segments), firm.firm, len(bare.segments), bare.firm) == (2, True, 1, False)
    assert summary(firm)["sentence"].startswith("Replacing these 2 segments")
    assert summary(bare)["sentence"].startswith("Weak answer: replacing this segment")
    assert bare.evidence_map is None
    assert (firm.pictures[-1][scene.mask(firm.segments)] == GLASS).all()


def test_a_chosen_fill_and_the_papers_search_get_a_verdict_too(redness):
    model, scene = redness([2, 0], [-6.3, 0]), slide(3, 0.3, 0.3, 0.3)
    assert explain(model, scene, fill="inpaint").firm is True
    assert (paper := explain(model, slide(1, 1, 1, 1), search="paper")).fill == "blur"
    assert (paper.found, paper.firm) == (True, False)


@pytest.mark.parametrize(
    ("outputs", "options"),
    [
        (([-2, 0], [6.3, 0]), {}),
        (([2, 0], [-6.3, 0], "Softmax"), {}),
        (([2, 0], [-6.3 + np.log(1 / 9), 0], "Softmax"), {"thresholds": (("0", 0.1),)}),
        (([2], [-6.3], "Sigmoid"), {}),
        (([2, 0, 0], [-6.3, -5, -5], "Sigmoid"), {"scores": "multi-label"}),
    ],
)
def test_the_margin_is_the_same_in_log_odds_for_every_kind_of_probability(redness, outputs, options):
    assert len(explain(redness(*outputs, **options), slide(1, 1, 1, 1)).segments) == 2


@settings(max_examples=10)
@given(unit=st.sampled_from([0.01, 1, 1000]), zero=st.sampled_from([-40, 3, 500]))
def test_the_margin_of_a_raw_score_ignores_its_unit_and_zero(redness, unit, zero):
    model = redness([unit], [zero * unit], scores="score", positive="faulty", thresholds=(("", (zero + 3.15) * unit),))
    result = explain(model, slide(1, 1, 1, 1))
    assert (len(result.segments), result.firm) == (2, True)


@pytest.mark.parametrize(
    ("gain", "offset", "finding", "start", "step"),
    [
        (0, 2, "unmoved", "The scores never moved", "setup"),
        (1, 1, "blank", "An empty field is also class 0 (73%)", "attributes"),
        (1, -0.7, "weak", "No firm answer", "attributes"),
    ],
)
def test_no_answer_is_a_finding_with_a_next_question(redness, gain, offset, finding, start, step):
    result = explain(redness([gain, 0], [offset, 0]), replace(slide(1, 1, 1, 1), locked=frozenset()))
    told = summary(result)
    assert (told["status"], told["firm"], told["finding"], told["next_step"]) == ("not_found", None, finding, step)
    assert told["sentence"].startswith(start)
    assert not any(word in " ".join(told["notes"]).lower() for word in ("inpaint", "another fill", "blur"))


def test_a_lymphocyte_is_shown_beside_the_empty_field_and_not_cut_up(cells, shared):
    cell = next(cell for cell, truth in pictures(shared / "blood" / "cells.zip", 30) if truth == "Lymphocyte")
    result = explain(cells, make_scene(cell, cells.profile))
    first, last = SegmentResult(result).stills
    assert (result.finding, result.segments, last.captions[0]) == ("blank", (), "Empty field")
    assert cells.prediction(cells(last.picture[None])[0]).label == "Lymphocyte"
    assert np.array_equal(first.picture, result.scene.pixels)


def test_a_hole_whose_shape_changes_the_class_is_no_firm_answer(tmp_path):
    """The model looks for glass at the centre, which removing the middle of a solid thing would put there."""
    nodes = [("Flatten", "image", "flat"), ("Gemm", "flat w b", "scores")]
    weights = np.zeros((3, 48, 48, 2), np.float32)
    weights[:, 20:28, 20:28, 1] = 10 / 192
    model = load(
        save_model(tmp_path / "m.onnx", nodes, ["N", 3, 48, 48], w=weights.reshape(-1, 2), b=np.float32([4, 0]))
    )
    pixels, ids = np.full((48, 48, 3), 240, np.uint8), np.zeros((48, 48), np.uint16)
    pixels[12:36, 12:36], ids[12:36, 12:36], ids[18:30, 18:30] = 20, 1, 2
    hole = explain(model, Scene(pixels, ids), fill="background")
    assert (hole.segments, hole.firm) == ((2,), False)
    assert any("fails if the evidence is filled with the colour around it" in note for note in summary(hole)["notes"])
    assert set(explain(model, Scene(pixels, ids)).segments) == {1, 2}


def test_the_map_tells_what_is_essential_from_what_is_interchangeable(redness):
    result = explain(redness([2, 0], [-5, 0]), slide(3, 1, 1, 0))
    weights = result.evidence_map.weights
    assert (sorted(map(sorted, (each.segments for each in result.alternatives)))) == [[1, 2], [1, 3]]
    assert result.evidence_map.essential == (1,)
    assert weights[1] > max(weights[2], weights[3]) >= min(weights[2], weights[3]) > weights[4] + 0.2
    assert [row.cells[-1] for row in SegmentResult(result).table.rows] == ["essential", ""]


def test_a_picked_background_is_what_replaces_the_evidence(redness):
    scene = slide(1, 1, 1, 1)
    assert find_background(scene.pixels) == GLASS
    assert colour_at(Picture(scene.pixels), 20.5, 20.5) == (150, 120, 120)
    result = explain(redness([2, 0], [-6.3, 0]), scene, background=(9, 9, 9))
    assert (result.background, set(result.pictures[-1][scene.mask(result.segments)].ravel())) == ((9, 9, 9), {9})
    assert "#090909, is unlike the picture's own" in " ".join(summary(result)["notes"])
    near = explain(redness([2, 0], [-6.3, 0]), scene, background=(110, 110, 110))
    assert "unlike" not in " ".join(summary(near)["notes"])


def test_a_class_that_no_one_would_call_likely_is_not_called_the_new_class():
    result = Stripes(2, lambda removed: [-3 if removed else 9, 0.3, *[0] * 30]).search()
    assert "leaves the model unable to recognise class 0" in summary(result)["sentence"]


def test_another_winner_under_another_fill_is_named(redness):
    result = explain(redness([4, 3, 0], [-11, -6, 0]), slide(2.5, 1, 1, 1), fill="colour", colour=(0, 255, 0))
    winner = result.checks.outcomes["background"].label
    assert winner != result.outcome.label
    assert f"empty background, it becomes “{winner}” instead" in " ".join(summary(result)["notes"])


def test_a_frame_between_two_steps_gets_no_caption_or_number_of_either():
    film = SegmentResult(Stripes(2, first_class_scores({"0": -1})).search()).film
    assert [caption_at(film, at) for at in (0, 0.5)] == ["Original", "Fading to step 1…"]
    assert [score_text_at(film.traces[0], at) for at in (0.5, 1)] == ["…", "27%"]


def test_the_seed_governs_the_search_for_the_papers_criterion(cells):
    scene = make_scene(read_picture(EOSINOPHIL), cells.profile)
    runs = [explain(cells, scene, fill="mean", seed=seed) for seed in (0, 0, 1, 2, 3)]
    first, again, *others = ((each.segments, each.model_calls) for each in runs)
    assert first == again
    assert set(others) != {first}


def test_answers_for_real_cells_survive_add_no_stain_and_come_again(cells, shared):
    overlaps = []
    for cell, _ in pictures(shared / "blood" / "cells.zip", 10, skipped="Lymphocyte"):
        both = (cell, Picture(after_jpeg(cell.pixels, 95)))
        answer, again = (explain(cells, make_scene(each, cells.profile)) for each in both)
        assert answer.firm and survives(cells, answer, disturbed) and not measure_answer(cells, answer)["adds"]
        overlaps.append(overlap(answer, again))
    assert np.mean(overlaps) > 0.75


def test_an_answer_that_was_stopped_while_it_shrank_says_so(cells):
    explainer, stop = Explainer(cells, make_scene(read_picture(NEUTROPHIL), cells.profile)), Stop()
    seen = []
    finished = run(explainer.search(), on_progress=seen.append)
    explainer = Explainer(cells, finished.scene)
    result = run(
        explainer.search(), stop=stop, on_progress=lambda now: now.done >= seen[-1].done - 6 and stop.request()
    )
    assert (result.found, result.evidence_map.essential) == (True, None)
    assert "stopped early" in summary(result)["notes"][0]
