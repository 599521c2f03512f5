"""Stripes are black when removed, so each test writes down the score of every set that matters."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterlens.core import InputError, SearchSettings, Stop, run
from counterlens.core.search import trial
from toys import Stripes, first_class_scores, proper_subsets

SINGLES = [{0}, {1}, {2}, {3}]


def test_the_set_with_the_lowest_score_is_expanded_first():
    toy = Stripes(4, first_class_scores({"2": 6, "1": 7, "02": 4, "23": 5, "023": -1}))
    result = toy.search()
    assert toy.asked[:9] == [*SINGLES, {2, 0}, {2, 1}, {2, 3}, {2, 0, 1}, {2, 0, 3}]
    assert (result.status, result.segments, result.model_calls) == ("found", (2, 0, 3), 9)


def test_the_search_returns_to_a_smaller_set_and_scores_no_set_twice():
    toy = Stripes(4, first_class_scores({"0": 5, "1": 6, "13": -1}))
    result = toy.search()
    assert toy.asked[:9] == [*SINGLES, {0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}]
    assert (result.segments, result.model_calls) == ((1, 3), 9)


def test_of_several_edcs_the_one_that_lowers_the_predicted_class_most_wins():
    rows = {(): [5, 0], (0,): [1, 9], (1,): [-3, -2], (2,): [-1, 0]}
    assert Stripes(3, lambda removed: rows.get(tuple(removed), [5, 0])).search().segments == (1,)


def test_equal_scores_go_to_the_set_scored_first():
    assert Stripes(3, first_class_scores({"1": -1, "2": -1})).search().segments == (1,)
    assert Stripes(3, first_class_scores({"1": 3, "2": 3, "01": -1, "02": -5})).search().segments == (1, 0)


def test_sedc_t_expands_by_target_minus_predicted_and_ignores_other_classes():
    rows = {(0,): [1, 9, -5], (1,): [6, 0, 5], (2,): [9, 0, 6], (1, 2): [0, 0, 1]}
    toy = Stripes(3, lambda removed: rows.get(tuple(sorted(removed)), [9, 0, 0]))
    result = toy.search(target=2)
    assert toy.asked[:5] == [{0}, {1}, {2}, {1, 0}, {1, 2}]
    assert (result.segments, result.outcome.index) == ((1, 2), 2)


def test_of_several_edcs_sedc_t_takes_the_highest_target_score():
    rows = {(0,): [-9, 0, 3], (1,): [4, 0, 5]}
    assert Stripes(2, lambda removed: rows.get(tuple(removed), [9, 0, 0])).search(target=2).segments == (1,)


def test_an_exhausted_search_says_so_and_keeps_the_closest_picture():
    toy = Stripes(3, first_class_scores({"12": 2}))
    result = toy.search()
    assert (result.status, result.exhausted, result.model_calls) == ("not_found", True, 7)
    assert (set(result.segments), result.irreducible, result.checks) == ({1, 2}, None, None)
    assert result.pictures[-1][0, :, 0].tolist() == [255, 0, 0]


def test_the_budget_holds_within_a_round():
    toy = Stripes(4, first_class_scores({"0": 5, "03": -1}))
    result = toy.search(max_calls=6)
    assert (result.status, result.exhausted, result.segments) == ("not_found", False, (0,))
    assert len([removed for removed in toy.asked if removed]) == 6  # The empty field is white, like the original.
    assert toy.search(max_calls=7).found


def test_the_time_limit_keeps_the_closest_picture(monkeypatch):
    toy = Stripes(4, first_class_scores({"0": 5, "01": 4, "012": -1}))
    monkeypatch.setattr(trial.time, "perf_counter", lambda: len(toy.asked))
    result = toy.search(time_limit=6)
    assert (result.status, result.segments) == ("out_of_time", (0, 1))


def test_cancelling_keeps_the_closest_picture():
    toy, stop = Stripes(4, first_class_scores({"2": 5, "02": -1})), Stop()
    task = toy.explainer.search(SearchSettings(fill="colour", search="paper"))
    result = run(task, stop=stop, on_progress=lambda _: stop.request())
    assert (result.status, result.segments, toy.asked) == ("cancelled", (2,), [*SINGLES, set()])


def test_a_needless_segment_is_reported_and_the_subset_check_drops_it():
    toy = Stripes(4, first_class_scores({"0": 5, "01": 4, "012": -1, "12": -1}))
    plain, checked = toy.search(), toy.search(check_subsets=True)
    assert (plain.segments, plain.irreducible) == ((0, 1, 2), "no")
    assert (checked.segments, checked.irreducible) == ((1, 2), "all")


def test_single_irreducibility_is_not_called_complete():
    toy = Stripes(4, first_class_scores({"0": 5, "01": 4, "012": 3, "0123": -1, "23": -1}))
    assert toy.search().irreducible == "single"
    assert toy.search(check_subsets=True, max_calls=10).irreducible == "single"
    assert toy.search(check_subsets=True).segments == (2, 3)


def test_ids_come_from_the_map_whatever_their_gaps():
    result = Stripes(3, first_class_scores({"2": 1, "02": -1}), ids=[7, 300, 40000]).search()
    assert (result.segments, result.area) == ((40000, 7), pytest.approx(2 / 3))


@pytest.mark.parametrize(("target", "cause"), [(0, "already says"), ("zebra", "no class “zebra”"), (2, "no class")])
def test_a_target_that_cannot_be_asked_for_is_refused(target, cause):
    with pytest.raises(InputError, match=cause):
        Stripes(2, first_class_scores({})).search(target=target)


def test_one_segment_is_refused():
    with pytest.raises(InputError, match="only one segment"):
        Stripes(2, first_class_scores({}), ids=[4, 4]).search()


@given(seed=st.integers(0, 10**6), count=st.integers(2, 6), target=st.sampled_from([None, 1, 2]), check=st.booleans())
def test_any_answer_is_true_and_the_cache_never_changes_it(seed, count, target, check):
    random = np.random.default_rng(seed)
    table = {each: random.normal([3 - 0.7 * len(each), 0, 0]) for each in proper_subsets(range(count + 1))}
    table[frozenset()] = np.array([4, 0, 0])
    met = {each: row.argmax() == target if target else row.argmax() != 0 for each, row in table.items()}
    toy = Stripes(count, table.get)
    result = toy.search(target=target, check_subsets=check)

    searched = toy.asked[: result.model_calls]
    assert all(a != b for a, b in itertools.combinations(searched, 2))
    assert result.found == any(met[each] for each in met if count not in each)
    assert met[frozenset(result.segments)] == result.found
    if result.irreducible in ("all", "no"):
        assert any(met[each] for each in proper_subsets(result.segments)) == (result.irreducible == "no")
    again = toy.search(target=target, check_subsets=check)
    assert (again.segments, again.model_calls) == (result.segments, result.model_calls)
