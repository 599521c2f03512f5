from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterlens.core import Explainer, InputError, run
from toys import Stripes, first_class_scores, proper_subsets


@given(seed=st.integers(0, 10**6), locked=st.frozensets(st.integers(0, 4), max_size=3))
def test_every_irreducible_edc_is_listed_smallest_area_first(seed, locked):
    random = np.random.default_rng(seed)
    # Segment 4 has three stripes, so that area and number of segments disagree.
    scores = {each: random.normal(1.5 - 0.4 * len(each)) for each in proper_subsets(range(6))} | {frozenset(): 2}
    toy = Stripes(7, lambda removed: [scores[removed - {5, 6}], 0], ids=[0, 1, 2, 3, 4, 4, 4])
    toy.explainer = Explainer(toy.classifier, replace(toy.scene, locked=locked))
    result = toy.search(search=None)

    edcs = [each for each, score in scores.items() if score < 0 and each.isdisjoint({5, *locked})]
    assert {frozenset(each.segments) for each in result.alternatives} == {
        a for a in edcs if not any(b < a for b in edcs)
    }
    areas = [each.area for each in result.alternatives]
    assert (areas, result.all_listed, result.exhausted) == (sorted(areas), True, not edcs)
    if edcs:
        assert (result.segments, result.irreducible) == (result.alternatives[0].segments, "all")
        last = run(toy.explainer.switch(result, result.alternatives[-1]))
        assert set(np.flatnonzero(last.pictures[-1][0, :5, 0] == 0)) == set(result.alternatives[-1].segments)


def test_a_list_that_a_limit_cut_short_is_not_called_complete():
    result = Stripes(4, first_class_scores({"0": -1, "123": -1})).search(search=None, max_calls=5)
    assert (result.segments, result.all_listed) == ((0,), False)


def test_the_search_keeps_to_a_selection_and_needs_something_to_remove():
    toy = Stripes(4, first_class_scores({"0": -1, "23": -1}))
    assert toy.search(only=(1, 2, 3)).segments in ((2, 3), (3, 2))
    toy.explainer = Explainer(toy.classifier, replace(toy.scene, locked=frozenset(range(4))))
    with pytest.raises(InputError, match="locked"):
        toy.search()


def test_thorough_puts_fewer_segments_before_less_area():
    toy = Stripes(5, lambda removed: [-1 if removed >= {0, 1} or 2 in removed else 9, 0], ids=[0, 1, 2, 2, 2])
    assert (toy.search(search=None).segments, toy.search(search="thorough").segments) == ((0, 1), (2,))
