from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterlens.core import (
    Explainer,
    Explanation,
    ModelChoice,
    SearchSettings,
    Segmentation,
    Stop,
    make_scene,
    read_picture,
    run,
)
from counterlens.core.project.document import Document
from counterlens.core.project.subject import OpenRequest, prepare
from counterlens.core.search import explainer as explainer_module
from counterlens.core.search import wording
from counterlens.core.segments import edits, shapes
from material import pictures
from toys import EOSINOPHIL, Stripes, first_class_scores

COUNT = 12


def rugged(seed):
    """Three classes, whose scores add up over the removed stripes, but with strong effects of pairs."""
    random = np.random.default_rng(seed)
    single, pair = random.normal([-0.5, 0.2, 0.1], 0.8, (COUNT, 3)), random.normal(0, 0.2, (COUNT, COUNT, 3))

    def logits(removed):
        members = list(removed)
        return np.array([6, 0, -1]) + single[members].sum(axis=0) + pair[np.ix_(members, members)].sum(axis=(0, 1))

    return logits


@given(
    seed=st.integers(0, 999),
    target=st.sampled_from([None, 1, 2]),
    search=st.sampled_from(["fast", "thorough"]),
    max_calls=st.sampled_from([7, 30, 400]),
    locked=st.frozensets(st.integers(0, COUNT - 1), max_size=1),
)
def test_every_answer_is_true_and_single_irreducible_whatever_the_budget(seed, target, search, max_calls, locked):
    logits = rugged(seed)
    met = lambda removed: logits(removed).argmax() == target if target else logits(removed).argmax() != 0  # noqa: E731
    toy = Stripes(COUNT, logits)
    toy.explainer = Explainer(toy.classifier, replace(toy.scene, locked=locked))
    result = toy.search(search=search, target=target, max_calls=max_calls)
    assert result.found == met(result.segments) == bool(result.alternatives)
    assert result.found or result.model_calls == max_calls or (search, max_calls) == ("fast", 400)
    for answer in (set(each.segments) for each in result.alternatives):
        assert met(answer)
        assert answer.isdisjoint(locked)
        assert not any(met(answer - {each}) for each in answer)
    if result.smallest:
        smaller = [s for s in toy.sets if len(s) < len(result.segments) and s.isdisjoint(locked)]
        assert not any(map(met, smaller))
    again = toy.search(search=search, target=target, max_calls=max_calls)
    assert (again.segments, again.model_calls) == (result.segments, result.model_calls)


def test_a_needle_with_no_slope_is_found_and_an_empty_haystack_is_exhausted():
    assert set(Stripes(6, first_class_scores({"025": -1})).search(search="fast").segments) == {0, 2, 5}
    result = Stripes(6, first_class_scores({})).search(search="fast")
    assert (result.exhausted, result.model_calls) == (True, 63)


def test_an_answer_beyond_a_valley_is_found_in_few_calls():
    """Each of the first six stripes removed makes the model surer, and it takes 15 of the 16 to change its mind."""
    result = Stripes(16, lambda removed: [8.5 - abs(len(removed) - 6), 0]).search(search="fast")
    assert (len(result.segments), result.model_calls < 60) == (15, True)


def test_fast_gives_up_where_nothing_helps_yet_finds_a_lone_segment_that_nothing_hints_at():
    toy = Stripes(16, lambda removed: [3 + len(removed) % 3, 0])
    fast, thorough = (toy.search(search=search, max_calls=600) for search in ("fast", "thorough"))
    assert (fast.status, fast.exhausted, fast.model_calls < 400, thorough.model_calls) == (
        "not_found",
        False,
        True,
        600,
    )
    assert "the automatic fill" in wording.remarks(fast)
    for stripe in (0, 9):
        assert Stripes(16, first_class_scores({str(stripe): -1})).search(search="fast").segments == (stripe,)


@pytest.fixture
def hidden_pair():
    """Any five stripes are enough, and two pairs are, though nothing hints at them. Stripe 11 is twice as wide."""

    def logits(removed):
        removed = removed - {12}
        return [-1 if removed in ({3, 7}, {1, 11}) else 4.5 - len(removed), 0]

    return Stripes(13, logits, ids=[*range(12), 11])


def test_thorough_goes_on_to_fewer_segments_then_less_area_and_proves_it(hidden_pair):
    fast, thorough = (hidden_pair.search(search=search) for search in ("fast", "thorough"))
    assert (len(fast.segments), fast.smallest) == (5, False)
    assert (set(thorough.segments), thorough.smallest, thorough.irreducible) == ({3, 7}, True, "all")
    assert len(thorough.alternatives) > 1
    assert "smallest possible" in wording.remarks(thorough)
    assert "smallest possible" not in wording.remarks(hidden_pair.search(search="thorough", max_calls=40))


def test_thorough_shows_the_fast_answer_at_once_and_keeps_it_when_stopped(hidden_pair, monkeypatch):
    monkeypatch.setattr(explainer_module, "PREVIEW_SECONDS", 0)
    stop, shown = Stop(), []

    def stop_at_an_answer(progress):
        if isinstance(progress.provisional, Explanation):
            shown.append(progress.provisional)
            stop.request()

    task = hidden_pair.explainer.search(SearchSettings(search="thorough", fill="colour"))
    result = run(task, on_progress=stop_at_an_answer, stop=stop)
    assert shown[0].segments == result.segments == hidden_pair.search(search="fast").segments
    assert (result.status, result.smallest) == ("found", False)


def test_fast_needs_far_fewer_calls_than_the_paper_and_no_more_segments(mobilenet, shared):
    totals = {"fast": np.zeros(3), "paper": np.zeros(3)}
    for picture, _ in pictures(shared / "photos", 10):
        explainer = Explainer(mobilenet, make_scene(picture, mobilenet.profile, Segmentation("quickshift")))
        for search, total in totals.items():
            result = run(explainer.search(SearchSettings(search=search, fill="blur", max_calls=500)))
            total += (result.found, result.model_calls, len(result.segments))
    found, calls, segments = totals["fast"] / totals["paper"]
    assert (found >= 1, calls < 0.4, segments <= 1) == (True, True, True)


def test_scores_outlast_an_edit(monkeypatch):
    document = Document()
    document.set_subject(
        run(prepare(document.subject, OpenRequest(read_picture(EOSINOPHIL), ModelChoice("blood-cells"))))
    )
    settings, scored = SearchSettings(search="paper", fill="blur"), []
    before = run(document.explainer.search(settings))
    document.edit("Brush", edits.paint(document.segments, shapes.stroke(document.segments.size, [(6, 6)], 4)))
    memory = document.explainer.score
    monkeypatch.setattr(memory, "_score", lambda batch, score=memory._score: scored.extend(batch) or score(batch))
    after = run(document.explainer.search(settings))
    assert after.segments == before.segments
    assert 0 < len(scored) < after.model_calls / 5
