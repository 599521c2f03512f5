"""Our Shapley values against the `shap` package's, on real games of 11 to 13 segments. Needs `pip install shap`.

python benchmarks/estimator.py PICTURES --model blood-cells --count 14
"""

import argparse
from pathlib import Path

import numpy as np

from counterlens.core import Classifier, Picture, load_model, make_scene, run
from counterlens.core.arrays import Coalitions, Floats
from counterlens.core.game import Game
from counterlens.core.segments.fills import Removal
from counterlens.core.shapley.cube import Cube
from counterlens.core.shapley.values import ShapleyValues, ValueFunction, _sampled, shapley_values
from material import pictures

OUR_CALLS = (256, 512, 1024)
SEEDS = range(3)
PAIRS_OF_ORDERS = (8, 16, 31)
"""What the default budget allows for 64, 32 and 17 players, where every set cannot be scored."""


def whole_game(classifier: Classifier, picture: Picture, players: int, fill: str) -> Floats:
    """The first class's probability under every set of the `players` segments that matter most on their own."""
    scene = make_scene(picture, classifier.profile)
    game = Game(len(scene.segments), Removal(scene, fill), classifier)
    first = classifier.prediction(game(game.coalitions([()]))[0]).index
    alone = classifier.probabilities(game(np.eye(game.players, dtype=bool)))[:, first]
    removed = np.zeros((2**players, game.players), bool)
    removed[:, np.argsort(alone)[:players]] = Cube(players).coalitions
    return classifier.probabilities(game(removed))[:, first]


def lookup(worth: Floats) -> ValueFunction:
    def value(coalitions: Coalitions) -> Floats:
        return worth[coalitions.astype(int) @ 2 ** np.arange(coalitions.shape[1])]

    return value


def compare(worth: Floats) -> list[float]:
    """The gap between exact values. Then per budget: their error with twice the calls, and ours `judged`."""
    import shap

    value, players = lookup(worth), len(worth).bit_length() - 1
    nobody, everybody = np.zeros((1, players)), np.ones((1, players))
    truth = np.array(run(shapley_values(value, players, budget=len(worth))).values)
    theirs = shap.ExactExplainer(value, nobody)(everybody, max_evals=len(worth), silent=True).values[0]
    figures = [np.abs(truth - theirs).max()]
    for calls in OUR_CALLS:
        ours = [run(shapley_values(value, players, budget=calls, seed=seed)) for seed in SEEDS]
        kernel = []
        for seed in SEEDS:
            np.random.seed(seed)  # noqa: NPY002 (shap draws from the global generator.)
            explainer = shap.KernelExplainer(value, nobody)
            kernel.append(explainer.shap_values(everybody[0], nsamples=2 * calls, l1_reg=False, silent=True))
        figures += [np.sqrt(np.mean((np.array(kernel) - truth) ** 2)), *judged(ours, truth)]
    return figures


def judged(estimates: list[ShapleyValues], truth: Floats) -> list[float]:
    """The RMS error, the RMS standard error, and the shares within one and within two standard errors."""
    misses, errors = np.abs([each.values for each in estimates] - truth), np.array([each.errors for each in estimates])
    return [np.sqrt(np.mean(misses**2)), np.sqrt(np.mean(errors**2)), *(np.mean(misses <= n * errors) for n in (1, 2))]


def by_orders(worth: Floats, pairs: int) -> list[float]:
    """The estimator for many players, on a game small enough to know the truth."""
    players = len(worth).bit_length() - 1
    estimates = [run(_sampled(lookup(worth), players, 2 + 2 * pairs * (players - 1), seed)) for seed in range(10)]
    return judged(estimates, Cube(players).shapley(worth))


def described(error: float, width: float, within_one: float, within_two: float) -> str:
    covered = f"{within_one:.1%} within one SE, {within_two:.1%} within two"
    return f"RMS error {100 * error:.4f} points, SE {100 * width:.4f}; {covered}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--model", default="blood-cells")
    parser.add_argument("--count", type=int, default=14)
    parser.add_argument("--half", choices=["tuned", "reported"], default="reported")
    parser.add_argument("--players", type=int, nargs="+", default=[13, 12])
    parser.add_argument("--cache", type=Path, default=Path("build/games"), help="keeps the scored games")
    options = parser.parse_args()
    classifier = run(load_model(options.model))
    options.cache.mkdir(parents=True, exist_ok=True)
    games = []
    for number, (picture, _) in enumerate(pictures(options.source, options.count, half=options.half)):
        players, fill = options.players[number % len(options.players)], ("blur", "mean")[number // 2 % 2]
        file = options.cache / f"{classifier.record.name}-{picture.name}-{players}-{fill}.npy"
        if not file.exists():
            np.save(file, whole_game(classifier, picture, players, fill))
        games.append(np.load(file))
    table = np.array(list(map(compare, games)))
    print(f"{len(table)} games. Exact values differ by at most {table[:, 0].max():.1e}.")
    for calls, (theirs, *ours) in zip(OUR_CALLS, table[:, 1:].mean(axis=0).reshape(len(OUR_CALLS), -1), strict=True):
        print(f"{calls} calls: {described(*ours)}. Theirs with {2 * calls}: {100 * theirs:.4f}")
    for pairs in PAIRS_OF_ORDERS:
        print(f"{pairs} pairs of orders: {described(*np.mean([by_orders(each, pairs) for each in games], axis=0))}")


if __name__ == "__main__":
    main()
