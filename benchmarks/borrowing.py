"""What borrowed attributes turn, what their control keeps, whom they credit, and how long a table takes.

python benchmarks/borrowing.py turning|control|dotted|planted|speed CELLS.zip --parts cells.parts
python benchmarks/borrowing.py sheet CELLS.zip --parts cells.parts --count 60 --sheet pairs.png
python benchmarks/borrowing.py stain OUTLINED_FOLDER --sheet pairs.png
python benchmarks/borrowing.py metal --count 30 --sheet pairs.png

The donors come from the tuned half of the cells. Each picture has a seed, and so donors, of its own.
"""

import argparse
import csv
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import planted
from counterlens.core import (
    AttributeSettings,
    Classifier,
    InputError,
    Lesson,
    ModelChoice,
    Picture,
    explain_attributes,
    load_model,
    open_attributes,
    read_picture,
    read_segments,
    run,
    teach_parts,
    write_parts,
)
from counterlens.core.arrays import Pixels
from counterlens.core.attributes.borrowing import wording
from counterlens.core.attributes.explainer import AttributeExplainer
from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.attributes.settings import BORROWED
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.segment_map import Drawn
from material import pictures, with_dot

EXAMPLES, LESSONS, ALL = 150, 5, 10_000
PAIRS_ACROSS = 6


class Bench:
    def __init__(self, model: Classifier | str, examples: Path, parts: Path) -> None:
        self.model = run(load_model(ModelChoice(model))) if isinstance(model, str) else model
        self.settings = AttributeSettings(BORROWED, examples=str(examples), parts=str(parts))
        self.examples = run(open_attributes(self.model, self.settings))

    def said(self, picture: Picture) -> str:
        return self.model.prediction(self.model.look_at(picture).logits).label

    def rival(self, picture: Picture, turn: int, but: str = "") -> str:
        others = [each for each in self.model.labels.names if each not in (self.said(picture), but)]
        return others[turn % len(others)]

    def tables(self, questions: Sequence[tuple[Picture, str]]) -> Iterator[AttributeExplanation]:
        """A refusal is printed, and counts against every figure."""
        for seed, (picture, towards) in enumerate(questions):
            try:
                settings = replace(self.settings, towards=towards, seed=seed)
                yield run(explain_attributes(self.model, picture, settings, census=self.examples))
            except InputError as error:
                print(f"Refused: {error}")


def share(title: str, hits: Sequence[object], total: int) -> None:
    count = sum(map(bool, hits))
    print(f"{title}: {count} of {total} ({count / total:.1%})", flush=True)


def spread(items: Sequence[Picture], count: int) -> list[Picture]:
    return [items[index] for index in np.unique(np.linspace(0, len(items) - 1, count).round().astype(int))]


def cells(options: argparse.Namespace, *classes: str, skipped: str = "") -> list[Picture]:
    found = pictures(options.source, ALL, half=options.half, skipped=skipped)
    return spread([picture for picture, truth in found if truth in classes or not classes], options.count)


def cell_bench(options: argparse.Namespace, folder: Path, model: str = "blood-cells") -> Bench:
    found = list(pictures(options.source, EXAMPLES, half="tuned"))
    planted.file_by_class(folder, np.stack([each.pixels for each, _ in found]), [truth or "" for _, truth in found])
    return Bench(model, folder, options.parts)


def save_sheet(pairs: Sequence[tuple[Pixels, Pixels]], path: Path | None) -> None:
    if path and pairs:
        tiles = [np.pad(np.hstack(pair), ((0, 4), (0, 8), (0, 0))) for pair in pairs]
        tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % PAIRS_ACROSS)
        rows = [np.hstack(tiles[start : start + PAIRS_ACROSS]) for start in range(0, len(tiles), PAIRS_ACROSS)]
        Image.fromarray(np.vstack(rows)).save(path)


def turning(options: argparse.Namespace, folder: Path) -> None:
    bench, neutrophils = cell_bench(options, folder), cells(options, "Neutrophil")
    asked = [(each, "Eosinophil") for each in neutrophils if bench.said(each) == "Neutrophil"]
    print(f"The model calls {len(asked)} of {len(neutrophils)} neutrophils so.")
    tables = list(bench.tables(asked))
    leads = [each.contributions[0].name for each in tables]
    share("Turned", [each.target_reached for each in tables], len(asked))
    first = [each.target_reached and lead.startswith("Cytoplasm") for each, lead in zip(tables, leads, strict=True)]
    share("Turned, with the cytoplasm first", first, len(asked))
    donors = [donor for each in tables if each.borrowing for donor in each.borrowing.donors]
    share("Single donors that turn", [each.target_reached for each in donors], len(donors))
    share("No finding", list(map(wording.is_no_finding, tables)), len(asked))
    share("Control keeps", [each.borrowing and not each.borrowing.control.class_changed for each in tables], len(asked))
    share("Doubtful outlines", [each.borrowing and each.borrowing.doubtful for each in tables], len(asked))
    print("First:", dict(Counter(leads)))
    save_sheet([(each.pictures[0], each.outcome.picture) for each in tables[:30]], options.sheet)


def control(options: argparse.Namespace, folder: Path) -> None:
    bench = cell_bench(options, folder)
    bench.settings = replace(bench.settings, budget=2)  # The outcomes need no table.
    asked = [(each, bench.rival(each, turn)) for turn, each in enumerate(cells(options))]
    tables = [(each, each.borrowing) for each in bench.tables(asked) if each.borrowing]
    share("Control keeps", [not lent.control.class_changed for _, lent in tables], len(asked))
    for label, total in Counter(bench.said(each) for each, _ in asked).items():
        share(
            f"  {label}", [not lent.control.class_changed for _, lent in tables if lent.control.label == label], total
        )
    single = [each for _, lent in tables for each in lent.controls]
    share("Single donors that keep", [not each.class_changed for each in single], len(single))
    share("The other class is reached", [each.target_reached for each, _ in tables], len(asked))


def dotted(options: argparse.Namespace, folder: Path) -> None:
    """Each goes towards a class in turn, and the score shared out is that of Basophil, for which the dot decides."""
    bench, random = cell_bench(options, folder, "blood-cells-flawed"), np.random.default_rng(0)
    bench.settings = replace(bench.settings, scored="Basophil")
    marked = [with_dot(each, random) for each in cells(options, skipped="Basophil")]
    marked = [(each, dot) for each, dot in marked if bench.said(each) == "Basophil"]
    dots = {each.name: dot for each, dot in marked}
    tables = list(bench.tables([(each, bench.rival(each, turn)) for turn, (each, _) in enumerate(marked)]))
    share("No player over 10 points", [max(abs(r.value) for r in t.contributions) <= 0.1 for t in tables], len(marked))
    kept = [(each.pictures[:, dots[each.name]] == each.pictures[0, dots[each.name]]).all() for each in tables]
    share("The dot keeps every pixel", kept, len(marked))
    save_sheet([(t.pictures[0], t.outcome.picture) for t, k in zip(tables, kept, strict=True) if not k], options.sheet)


def report_planted(
    plants: dict[str, planted.Plant], lenders: Pixels, asked: Pixels, options: argparse.Namespace, folder: Path
) -> None:
    """The lowest third of the pictures borrow from the highest third of the lenders."""
    pairs = []
    for name, plant in plants.items():
        model, classes = planted.planted_model(folder / f"{name}.onnx", plant, np.concatenate([lenders, asked]))
        bench = Bench(model, planted.file_by_class(folder / name, lenders, classes[: len(lenders)]), options.parts)
        low = [Picture(each) for each, label in zip(asked, classes[len(lenders) :], strict=True) if label == "low"]
        tables = list(bench.tables([(each, "high") for each in low]))
        own = np.array([sum(row.value for row in each.contributions if row.name == name) for each in tables])
        net, gross = (np.array([sum(f(row.value) for row in t.contributions) for t in tables]) for f in (float, abs))
        print(
            f"{name}: {own.sum() / net.sum():.1%} of the change, {own.sum() / gross.sum():.1%} of all absolute values"
        )
        share("  First", [each.contributions[0].name == name for each in tables], len(low))
        share("  Turned", [each.target_reached for each in tables], len(low))
        pairs += [(each.pictures[0], each.outcome.picture) for each in tables[:PAIRS_ACROSS]]
    save_sheet(pairs, options.sheet)


def planted_cells(options: argparse.Namespace, folder: Path) -> None:
    """On neutrophils and eosinophils, whose parts a model can find by fixed thresholds."""
    kinds, tuned = ("Neutrophil", "Eosinophil"), argparse.Namespace(**vars(options) | {"half": "tuned", "count": 60})
    lenders, asked = (np.stack([each.pixels for each in cells(half, *kinds)]) for half in (tuned, options))
    report_planted(planted.CELL_PLANTS, lenders, asked, options, folder)


def metal(options: argparse.Namespace, folder: Path) -> None:
    random = np.random.default_rng(options.half == "reported")
    plates = [planted.plate(random) for _ in range(LESSONS + 45 + options.count)]
    drawn = {value: Drawn(name) for value, name in planted.PLATE_PARTS.items()}
    lessons = [Lesson.of(Picture(each), MaskFile(Runs.from_array(labels), drawn)) for each, labels in plates[:LESSONS]]
    options.parts = folder / "metal.parts"
    write_parts(run(teach_parts(lessons)), options.parts)
    rest = np.stack([each for each, _ in plates[LESSONS:]])
    report_planted(planted.PLATE_PLANTS, rest[:45], rest[45:], options, folder)


def stain(options: argparse.Namespace, folder: Path) -> None:
    """Cells of another laboratory, with outlines and `classes.csv`. The first two of each class teach the parts.

    `blood-cells` gets most of them wrong, so planted models are asked.
    """
    source, taught, lessons, rest = options.source, Counter[str](), [], []
    profile = run(load_model(ModelChoice("blood-cells"))).profile
    for row in csv.DictReader((source / "classes.csv").read_text().splitlines()):
        taught[row["class"]] += 1
        picture = read_picture(path := source / row["file"])
        if taught[row["class"]] > 2:
            rest.append(profile.model_input(picture))
            continue
        layer = read_segments(path.with_name(f"{path.stem}_mask.png"), picture).layer
        _, outer, inner = sorted(layer.areas)
        lessons.append(Lesson.of(picture, MaskFile(layer, {outer: Drawn("cytoplasm"), inner: Drawn("nucleus")})))
    options.parts = folder / "stain.parts"
    write_parts(run(teach_parts(lessons)), options.parts)
    report_planted(planted.STAIN_PLANTS, np.stack(rest), np.stack(rest), options, folder)


def sheet(options: argparse.Namespace, folder: Path) -> None:
    """Each cell with one player borrowed from another class: a column for each player."""
    bench, pairs = cell_bench(options, folder), []
    for turn, picture in enumerate(cells(options)):
        towards = bench.rival(picture, turn // PAIRS_ACROSS)
        settings = replace(bench.settings, towards=towards, seed=turn)
        explainer = AttributeExplainer(bench.model, picture, bench.examples, settings)
        change = (changes := run(explainer.propose(towards)))[turn % min(PAIRS_ACROSS, len(changes))]
        pairs.append((explainer.variations.original, run(explainer.preview((change,))).picture))
        print(turn, change.name, "of", towards)
    save_sheet(pairs, options.sheet)


def speed(options: argparse.Namespace, folder: Path) -> None:
    """Processor time of a whole table, against that of its model calls alone. The first also outlines its donors."""
    bench, times = cell_bench(options, folder, options.model), []
    for picture in cells(options, "Neutrophil"):
        settings = replace(bench.settings, towards="Eosinophil")
        start = time.process_time()
        explainer = AttributeExplainer(bench.model, picture, bench.examples, settings)
        outlined = time.process_time()
        table = run(explainer.explain(settings))
        explained, batch = time.process_time(), np.repeat(table.pictures[:1], 8, axis=0)
        for done in range(0, table.model_calls, 8):
            bench.model(batch[: table.model_calls - done])
        if len(table.applied) == 6:
            times.append((outlined - start, explained - outlined, time.process_time() - explained))
    for title, (outline, rest, bare) in (("First table", times[0]), ("Later tables", np.median(times[1:], axis=0))):
        whole = outline + rest
        print(
            f"{title}: {whole:.2f} s with {outline:.2f} s for its outlines; bare {bare:.2f} s; {whole / bare:.2f} times"
        )


def main() -> None:
    modes = {each.__name__: each for each in (turning, control, dotted, metal, stain, sheet, speed)}
    modes["planted"] = planted_cells
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=modes)
    parser.add_argument("source", type=Path, nargs="?")
    parser.add_argument("--parts", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--half", choices=("tuned", "reported"), default="reported")
    parser.add_argument("--model", default="blood-cells", help="for speed")
    parser.add_argument("--sheet", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        modes[options.mode](options, Path(folder))


if __name__ == "__main__":
    main()
