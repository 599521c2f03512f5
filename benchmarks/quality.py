"""How often, how quickly and how truly the default search explains a set of pictures."""

import argparse
import itertools
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

import counterlens.core as counterlens
from counterlens.core.images.formats import write_png
from material import pictures, with_dot

PATIENCE_SECONDS = 15


def explain(model: counterlens.Classifier, picture: counterlens.Picture) -> tuple[counterlens.Explanation, float]:
    started = time.perf_counter()
    explainer = counterlens.Explainer(model, counterlens.make_scene(picture, model.profile))
    return counterlens.run(explainer.search()), time.perf_counter() - started


def reopens_as_claimed(model: counterlens.Classifier, explanation: counterlens.Explanation) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "counterfactual.png")
        write_png(path, explanation.pictures[-1], is_model_input=True)
        seen = model.profile.model_input(counterlens.read_picture(path))
    return model.prediction(model(seen[None])[0]).index == explanation.outcome.index


def survey(model: counterlens.Classifier, source: Path, count: int) -> None:
    tally: Counter[str] = Counter()
    rows = []
    for picture, truth in pictures(source, count):
        explanation, seconds = explain(model, picture)
        tally["right"] += truth is not None and model.labels.find(truth) == explanation.predicted.index
        tally[f"found within {PATIENCE_SECONDS} s"] += explanation.found and seconds <= PATIENCE_SECONDS
        if explanation.found:
            tally["found"] += 1
            tally[f"found with {explanation.fill}"] += 1
            tally["reopened as claimed"] += reopens_as_claimed(model, explanation)
        rows.append((seconds, explanation.model_calls, len(explanation.segments), 100 * explanation.area))
    for name, number in sorted(tally.items()):
        print(f"{name}: {number} of {len(rows)}")
    for name, column in zip(("seconds", "model calls", "segments", "area in %"), np.transpose(rows), strict=True):
        print(f"{name}: median {np.median(column):.3g}, mean {column.mean():.3g}, most {column.max():.4g}")


def survey_dotted(model: counterlens.Classifier, source: Path, count: int) -> None:
    random = np.random.default_rng(0)
    cells = [cell for cell, truth in pictures(source, 2 * count) if truth != "Basophil"]
    covers, areas = [], []
    for index in itertools.islice(random.permutation(len(cells)), count):
        picture, dot = with_dot(cells[index], random)
        explanation, _ = explain(model, picture)
        covers.append(explanation.found * explanation.scene.mask(explanation.segments)[dot].mean())
        areas.append(explanation.area)
    for least in (0.5, 0.9):
        print(f"the EdC covers at least {least:.0%} of the dot: {sum(c >= least for c in covers)} of {len(covers)}")
    print(f"median area: {np.median(areas):.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a folder or zip archive of pictures")
    parser.add_argument("--model", required=True, help="a built-in model")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--dotted", action="store_true", help="put the pen dot on cells that are no basophils")
    options = parser.parse_args()
    classifier = counterlens.run(counterlens.load_model(options.model))
    (survey_dotted if options.dotted else survey)(classifier, options.source, options.count)
