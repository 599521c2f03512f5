"""Our Shapley values against the `shap` package's, on real games of 12 to 14 segments. Needs `pip install shap`.

python benchmarks/estimator.py PICTURES --model blood-cells --count 6
"""

import argparse
from pathlib import Path

import numpy as np

from counterlens.core import Classifier, Picture, load_model, make_scene, run
from counterlens.core.arrays import Coalitions, Floats
from counterlens.core.game import Game
from counterlens.core.segments.fills import Removal
from counterlens.core.shapley.cube import Cube
from counterlens.core.shapley.values import ValueFunction, shapley_values
from material import pictures

OUR_CALLS = (256, 512, 1024)
SEEDS = range(3)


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
    """The gap between exact values. Then per budget: our error, theirs with twice the calls, our share within 2 SE."""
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
        misses = np.array([each.values for each in ours]) - truth
        covered = np.mean(np.abs(misses) <= 2 * np.array([each.errors for each in ours]))
        figures += [np.sqrt(np.mean(misses**2)), np.sqrt(np.mean((np.array(kernel) - truth) ** 2)), covered]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--model", default="blood-cells")
    parser.add_argument("--count", type=int, default=6)
    parser.add_argument("--cache", type=Path, default=Path("build/games"), help="keeps the scored games")
    options = parser.parse_args()
    classifier = run(load_model(options.model))
    options.cache.mkdir(parents=True, exist_ok=True)
    rows = []
    for number, (picture, _) in enumerate(pictures(options.source, options.count)):
        players, fill = 12 + number % 3, ("blur", "mean")[number % 2]
        file = options.cache / f"{classifier.record.name}-{picture.name}-{players}-{fill}.npy"
        if not file.exists():
            np.save(file, whole_game(classifier, picture, players, fill))
        rows.append(compare(np.load(file)))
    table = np.array(rows)
    print(f"{len(table)} games. Exact values differ by at most {table[:, 0].max():.1e}.")
    for calls, (ours, theirs, covered) in zip(OUR_CALLS, table[:, 1:].T.reshape(-1, 3, len(table)), strict=True):
        print(
            f"{calls} calls: RMS error {ours.mean():.5f}, against {theirs.mean():.5f} with {2 * calls}; "
            f"smaller in {np.sum(ours <= theirs)} games; {covered.mean():.0%} within two standard errors"
        )


if __name__ == "__main__":
    main()
