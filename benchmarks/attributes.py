"""How often a pack's counterfactuals reach what was asked, and how long a table takes.

python benchmarks/attributes.py generated CELLS.zip
python benchmarks/attributes.py real CELLS.zip --sheet pairs.png
python benchmarks/attributes.py speed CELLS.zip
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from PIL import Image

from counterlens.core import (
    AttributeChange,
    AttributeSettings,
    InputError,
    Picture,
    Sample,
    explain_attributes,
    load_model,
    open_attributes,
    run,
)
from counterlens.core.attributes import wording
from counterlens.core.attributes.explainer import AttributeExplainer
from counterlens.core.attributes.learning.examples import jpeg_copies
from counterlens.core.attributes.learning.quality import measure, real_flips, single_flips
from counterlens.core.attributes.packs.predictor import signs
from counterlens.core.attributes.proposals import ClassifiedPack
from counterlens.core.attributes.settings import direction_of
from counterlens.core.attributes.variations import request_for
from counterlens.core.models.network import Network
from counterlens.core.tables.writing import aligned
from material import pictures

FIRST_SAMPLE = 10_000


def generated(census: ClassifiedPack, options: argparse.Namespace) -> None:
    """Three flips lead to a combination of attributes that one of the real pictures has."""
    pack, networks = census.pack, census.pack.networks
    latents = np.stack([networks.sample(FIRST_SAMPLE + number) for number in range(options.count)])
    present = signs(networks.read(networks.render(latents)))
    occurring = signs(networks.read(np.stack([each.pixels for each, _ in pictures(options.source, 1000)])))
    tests = single_flips(present), real_flips(present, occurring, 3, np.random.default_rng(0))
    rows = [wording.QUALITY_HEADER]
    for keep_rest in (False, True):
        for flips in tests:
            found = run(measure(networks, pack.predictor(keep_rest), keep_rest, latents, present, flips))
            shares = (found.reached, found.moved, found.reached_after_jpeg, found.moved_after_jpeg)
            rows.append([*wording.quality(found)[:3], *(f"{share:.1%}" for share in shares)])
    print(aligned(rows))


def real(census: ClassifiedPack, options: argparse.Namespace) -> None:
    """Each picture goes towards a random other class. Each neutrophil also gets a table towards Eosinophil."""
    classifier, networks, random = census.classifier, census.pack.networks, np.random.default_rng(0)
    settings, classes = AttributeSettings(options.pack, towards="Eosinophil"), len(classifier.labels.names)
    pairs, requests, targets, presents, flagged, refused, firsts = [], [], [], [], 0, 0, []
    for picture, _ in pictures(options.source, options.count):
        try:
            explainer = AttributeExplainer(classifier, picture, census, settings)
        except InputError:
            refused += 1
            continue
        targets.append((explainer.predicted.index + random.integers(1, classes)) % classes)
        changes = run(explainer.propose(int(targets[-1])))
        outcome = run(explainer.preview(changes))
        pairs.append([picture.pixels, outcome.picture])
        requests.append(request_for(changes, explainer.variations))
        presents.append([reading.before > 0.5 for reading in outcome.readings])
        flagged += outcome.out_of_range
        if explainer.predicted.label == "Neutrophil":
            firsts.append(run(explainer.explain(settings)).contributions[0].name == "Red granules")
    print(f"{len(pairs)} pictures; {refused} more refused; {flagged} flagged as out of range")
    both, asked = np.array(pairs), np.array(requests)
    for name, changed in (("As rendered", both[:, 1]), ("After JPEG", jpeg_copies(both[:, 1]))):
        found = networks.read(changed)
        reached, moved = (signs(found) == asked)[asked != 0], ((found > 0) != presents)[asked == 0]
        arrived = np.mean([classifier.prediction(row).index for row in classifier(changed)] == np.array(targets))
        print(f"{name}: {reached.mean():.1%} of {len(reached)} reached, {moved.mean():.1%} moved, class {arrived:.1%}")
    rim = np.ones(both.shape[2:4], bool)
    rim[8:-8, 8:-8] = False
    print(f"{(both[:, 0] == both[:, 1]).all(axis=3)[:, rim].mean():.1%} of the outer 8 pixels are untouched")
    print(f"Towards Eosinophil, Red granules ranks first for {sum(firsts)} of {len(firsts)} neutrophils")
    if options.sheet:
        shown = both[random.permutation(len(both))[: min(100, len(both) // 5 * 5)]]
        rows = shown.reshape(-1, 10, *both.shape[2:]).swapaxes(1, 2)
        Image.fromarray(rows.reshape(-1, 10 * both.shape[3], 3)).save(options.sheet)


def speed(census: ClassifiedPack, options: argparse.Namespace) -> None:
    """A five-attribute table, against the very same network calls made back to back."""
    sources: dict[str, list[Picture | Sample]] = {
        "Generated samples": [Sample(FIRST_SAMPLE + number) for number in range(options.count)],
        "Real pictures": [picture for picture, _ in pictures(options.source, options.count)],
    }
    calls: list[Callable[[], object]] = []
    call = Network.__call__

    def recorded(network: Network, *tensors: Any) -> list[Any]:
        calls.append(lambda: call(network, *tensors))
        return call(network, *tensors)

    for kind, each in sources.items():
        seconds = []
        for source in each:
            present = AttributeExplainer(census.classifier, source, census, AttributeSettings()).variations.present
            assert present is not None
            names = census.pack.manifest.attributes
            changes = tuple(AttributeChange(names[i], direction_of(-present[i])) for i in range(5))
            settings = AttributeSettings(options.pack, changes)
            calls.clear()
            with patch.object(Network, "__call__", recorded):
                started = time.perf_counter()
                run(explain_attributes(census.classifier, source, settings, census=census))
            between = time.perf_counter()
            for again in calls:
                again()
            seconds.append((between - started, time.perf_counter() - between))
        whole, bare = np.mean(seconds, axis=0)
        print(f"{kind}: {whole:.3f} s a table, {bare:.3f} s of bare calls, ratio {whole / bare:.2f}")


def main() -> None:
    measures = {each.__name__: each for each in (generated, real, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=list(measures))
    parser.add_argument("source", type=Path)
    parser.add_argument("--model", default="blood-cells")
    parser.add_argument("--pack", default="blood-cells")
    parser.add_argument("--count", type=int, default=450)
    parser.add_argument("--sheet", type=Path, help="save 100 pairs of real pictures and counterfactuals here")
    options = parser.parse_args()
    census = run(open_attributes(run(load_model(options.model)), options.pack))
    assert census
    measures[options.measure](census, options)


if __name__ == "__main__":
    main()
