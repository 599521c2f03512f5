"""How often a pack's counterfactuals reach what was asked, and how long a table takes.

python benchmarks/attributes.py generated CELLS.zip
python benchmarks/attributes.py real CELLS.zip --sheet pairs.png
python benchmarks/attributes.py kept CELLS.zip --count 200 --sheet pairs.png
python benchmarks/attributes.py dotted CELLS.zip --count 200
python benchmarks/attributes.py speed CELLS.zip
"""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2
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
from counterlens.core.arrays import Mask, Pixels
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
from material import pictures, with_dot

FIRST_SAMPLE = 10_000
MIDDLE = 28
"""The radius in pixels that nearly every cell covers."""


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
    for picture, _ in pictures(options.source, options.count, half=options.half):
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
        _save_sheet(both[random.permutation(len(both))[: min(60, len(both) // 6 * 6)]], 12, options.sheet)


def kept(census: ClassifiedPack, options: argparse.Namespace) -> None:
    """Each attribute is flipped alone. The nucleus is what stays dark in green, not what the pack finds."""
    names, random, cells, labels, found = census.pack.manifest.attributes, np.random.default_rng(0), [], [], []
    for picture, label, explainer in _explainers(census, options):
        found.append([run(explainer.preview((each,))) for each in _flips(explainer)])
        cells.append(picture.pixels)
        labels.append(label)
    originals, classes = np.array(cells), np.array(labels)
    nuclei = np.array([_nucleus(each) for each in originals])
    # The surroundings alone would tell the cells apart, so they are also compared by their middles.
    middle = np.hypot(*(np.indices(nuclei.shape[1:]) - 63.5)) < MIDDLE
    rows = [["Attribute", "Reached", "Others moved", "Nucleus IoU", "Nearest", "Nearest, middle", "Outside parts"]]
    for name, outcomes in zip(names, zip(*found, strict=True), strict=True):
        overlaps, nearest = [], []
        for own, outcome in enumerate(outcomes):
            nucleus = _nucleus(outcome.picture)
            overlaps.append(((nucleus & nuclei[own]).sum() + 1) / ((nucleus | nuclei[own]).sum() + 1))
            others = random.permutation(np.flatnonzero((classes == classes[own]) & (np.arange(len(cells)) != own)))
            squares = (originals[[own, *others[:19]]].astype(np.float32) - outcome.picture) ** 2
            nearest.append(
                [each.reshape(len(each), -1).sum(axis=1).argmin() == 0 for each in (squares, squares[:, middle])]
            )
        reached = np.mean([not each.missed for each in outcomes])
        readings = [reading for each in outcomes for reading in each.readings if reading.name != name]
        moved = np.mean([(each.before > 0.5) != (each.after > 0.5) for each in readings])
        shares = (
            reached,
            moved,
            np.mean(overlaps),
            *np.mean(nearest, axis=0),
            np.mean([e.outside or 0 for e in outcomes]),
        )
        rows.append([name, *(f"{share:.1%}" for share in shares)])
        by_class = {
            each: np.mean([not o.missed for o, c in zip(outcomes, labels, strict=True) if c == each])
            for each in sorted(set(classes))
        }
        print(name, "reached:", ", ".join(f"{label} {share:.0%}" for label, share in by_class.items()))
    print(f"{len(cells)} cells\n{aligned(rows)}")
    if options.sheet:
        chosen = random.permutation(len(cells))[:60]
        pairs = [[cells[cell], found[cell][place // 6 % len(names)].picture] for place, cell in enumerate(chosen)]
        _save_sheet(np.array(pairs), 12, options.sheet)


def dotted(census: ClassifiedPack, options: argparse.Namespace) -> None:
    """Cells that the flawed model calls basophils for their dot alone. No attribute has any part in that."""
    flawed, random, largest = run(load_model("blood-cells-flawed")), np.random.default_rng(0), []
    census = ClassifiedPack(flawed, census.pack)
    for picture, _ in pictures(options.source, options.count, half=options.half, skipped="Basophil"):
        try:
            explainer = AttributeExplainer(flawed, with_dot(picture, random)[0], census, _settings(options))
        except InputError:
            continue
        if explainer.predicted.label == "Basophil":
            size, *others = _flips(explainer)
            changes = (size, *(others[each] for each in random.permutation(len(others))[:2]))
            result = run(explainer.explain(replace(_settings(options), changes=changes)))
            largest.append(max(abs(row.value) for row in result.applied))
    print(f"No attribute gets over 10 points in {np.sum(np.array(largest) <= 0.1)} of {len(largest)} tables")


def _settings(options: argparse.Namespace) -> AttributeSettings:
    return AttributeSettings(options.pack, keep_rest=not options.paper_loss)


def _explainers(
    census: ClassifiedPack, options: argparse.Namespace
) -> Iterator[tuple[Picture, str | None, AttributeExplainer]]:
    for picture, label in pictures(options.source, options.count, half=options.half):
        with suppress(InputError):
            yield picture, label, AttributeExplainer(census.classifier, picture, census, _settings(options))


def _flips(explainer: AttributeExplainer) -> tuple[AttributeChange, ...]:
    names, present = explainer.variations.names, explainer.variations.present
    assert present is not None
    return tuple(AttributeChange(name, direction_of(-logit)) for name, logit in zip(names, present, strict=True))


def _nucleus(cell: Pixels) -> Mask:
    return np.asarray(cv2.GaussianBlur(cell[..., 1], (0, 0), 1.2) < 70)


def _save_sheet(pairs: Pixels, columns: int, path: Path) -> None:
    rows = pairs.reshape(-1, columns, *pairs.shape[2:]).swapaxes(1, 2)
    Image.fromarray(rows.reshape(-1, columns * pairs.shape[3], 3)).save(path)


def speed(census: ClassifiedPack, options: argparse.Namespace) -> None:
    """A table of six random attributes, against the very same network calls made back to back."""
    sources: dict[str, list[Picture | Sample]] = {
        "Generated samples": [Sample(FIRST_SAMPLE + number) for number in range(options.count)],
        "Real pictures": [picture for picture, _ in pictures(options.source, options.count, half=options.half)],
    }
    calls: list[Callable[[], object]] = []
    call, random = Network.__call__, np.random.default_rng(0)

    def recorded(network: Network, *tensors: Any) -> list[Any]:
        calls.append(lambda: call(network, *tensors))
        return call(network, *tensors)

    for kind, each in sources.items():
        seconds = []
        for source in each:
            flips = _flips(AttributeExplainer(census.classifier, source, census, _settings(options)))
            changes = tuple(flips[each] for each in random.permutation(len(flips))[:6])
            settings = AttributeSettings(options.pack, changes)
            calls.clear()
            with patch.object(Network, "__call__", recorded):
                started, busy = time.perf_counter(), time.process_time()
                run(explain_attributes(census.classifier, source, settings, census=census))
            between, busy = time.perf_counter(), time.process_time() - busy
            for again in calls:
                again()
            seconds.append((between - started, time.perf_counter() - between, busy))
        whole, bare, busy = np.mean(seconds, axis=0)
        print(f"{kind}: {whole:.3f} s a table, {bare:.3f} s of bare calls, ratio {whole / bare:.2f}")
        print(f"  {busy:.3f} s of processor time a table")


def main() -> None:
    measures = {each.__name__: each for each in (generated, real, kept, dotted, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=list(measures))
    parser.add_argument("source", type=Path)
    parser.add_argument("--model", default="blood-cells")
    parser.add_argument("--pack", default="blood-cells")
    parser.add_argument("--count", type=int, default=450)
    parser.add_argument("--sheet", type=Path, help="save 60 pairs of real pictures and counterfactuals here")
    parser.add_argument("--half", choices=["tuned", "reported"], default="reported")
    parser.add_argument("--paper-loss", action="store_true", help="for kept and dotted")
    options = parser.parse_args()
    census = run(open_attributes(run(load_model(options.model)), options.pack))
    assert isinstance(census, ClassifiedPack)
    measures[options.measure](census, options)


if __name__ == "__main__":
    main()
