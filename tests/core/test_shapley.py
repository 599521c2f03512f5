import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterlens.core import run
from counterlens.core.shapley.cube import Cube
from counterlens.core.shapley.values import shapley_values
from toys import Stripes, first_class_scores

games = st.builds(
    lambda seed, players: np.random.default_rng(seed).normal(size=(2,) * players),
    st.integers(0, 999),
    st.integers(1, 5),
)


def shares(table, **options):
    return run(shapley_values(lambda rows: table[tuple(rows.T.astype(int))], table.ndim, **options))


@given(games)
def test_exact_values_are_the_mean_gain_over_all_orders(table):
    players = range(table.ndim)
    orders = list(itertools.permutations(players))
    expected = np.zeros(table.ndim)
    for order, step in itertools.product(orders, players):
        before, after = (table[tuple(int(p in order[:n]) for p in players)] for n in (step, step + 1))
        expected[order[step]] += (after - before) / len(orders)
    assert shares(table).values == pytest.approx(expected)


@given(games)
def test_efficiency_the_null_player_symmetry_and_linearity(table):
    assert sum(shares(table).values) == pytest.approx(table.flat[-1] - table.flat[0])
    assert shares(np.stack([table, table])).values[0] == 0
    symmetric = shares(table + table.swapaxes(0, -1)).values
    assert symmetric[0] == pytest.approx(symmetric[-1])
    assert shares(2 * table + table**2).values == pytest.approx(
        2 * np.array(shares(table).values) + shares(table**2).values
    )


def test_estimates_add_up_keep_their_budget_and_follow_their_seed():
    weights = np.random.default_rng(0).uniform(0, 1, 12)
    asked = set()

    def value(rows):
        asked.update(map(bytes, rows))
        return np.tanh(rows @ weights - 2)

    estimate = run(shapley_values(value, 12, seed=1))
    assert len(asked) <= 1024
    truth = run(shapley_values(value, 12, budget=4096))
    assert (truth.exact, estimate.exact) == (True, False)
    assert sum(estimate.values) == pytest.approx(truth.after - truth.before)
    assert estimate.values == pytest.approx(truth.values, abs=3 * max(estimate.errors))
    assert estimate == run(shapley_values(value, 12, seed=1)) != run(shapley_values(value, 12, seed=2))


def test_an_edcs_table_shares_out_the_first_classes_probability():
    # Stripes 0 and 1 play the same part, and stripe 2 matters only once both are gone.
    toy = Stripes(4, first_class_scores({"0": 3, "1": 3, "02": 3, "12": 3, "01": 1, "012": -2, "2": 10}))
    result = toy.search()
    table = run(toy.explainer.contributions(result))
    probability = lambda logit: 1 / (1 + np.exp(-logit))  # noqa: E731
    assert result.segments == (0, 1, 2)
    assert (table.before, table.after) == pytest.approx((probability(10), probability(-2)))
    assert table.values[0] == pytest.approx(table.values[1])
    assert table.values[2] == pytest.approx((probability(-2) - probability(1)) / 3)
    assert sum(table.values) == pytest.approx(table.after - table.before)
    assert toy.asked.count({0, 1}) == 1


def steep_game(players):
    random = np.random.default_rng(players)
    weights, pairs = random.uniform(0, 1.5, players), random.normal(0, 0.1, (players, players))
    return lambda rows: 1 / (1 + np.exp(rows @ weights + ((rows @ pairs) * rows).sum(axis=1) - weights.sum() / 2))


@pytest.mark.parametrize("players", [11, 16, 17, 40])
def test_rough_values_come_early_and_all_of_them_add_up(players):
    progress = []
    final = run(shapley_values(steep_game(players), players, budget=400), on_progress=progress.append)
    for estimate in [final, *(each.provisional for each in progress if each.provisional)]:
        assert sum(estimate.values) == pytest.approx(final.after - final.before, abs=1e-12)
    assert players > 17 or progress[len(progress) // 2].provisional


def uneven_game(seed):
    """As with real segments, a few players matter far more than the rest, and the score has kinks."""
    random = np.random.default_rng(seed)
    hidden = Cube(11).coalitions @ (random.normal(size=(11, 20)) * random.lognormal(-1, 1, (11, 1)))
    return 1 / (1 + np.exp(np.maximum(hidden + random.normal(size=20), 0) @ random.normal(0, 0.3, 20)))


def test_standard_errors_cover_what_they_claim_and_are_no_wider():
    from estimator import by_orders, judged, lookup

    games = [uneven_game(seed) for seed in range(10)]
    modelled = [judged([run(shapley_values(lookup(each), 11, budget=150))], Cube(11).shapley(each)) for each in games]
    for figures in (modelled, [by_orders(each, 8) for each in games]):
        error, width, _, within_two = np.mean(figures, axis=0)
        assert within_two >= 0.92 and width < 1.7 * error


@pytest.mark.parametrize("level", [0.0, 1.0, 0.3, -7.0])
def test_a_game_in_which_nothing_matters(level):
    result = run(shapley_values(lambda rows: np.full(len(rows), level), 11, budget=100))
    assert result.values == pytest.approx([0] * 11, abs=1e-6)


def test_against_the_shap_package():
    pytest.importorskip("shap")
    from estimator import compare

    gap, theirs, ours, *_ = compare(steep_game(12)(Cube(12).coalitions))
    assert gap < 1e-6
    assert ours < theirs
