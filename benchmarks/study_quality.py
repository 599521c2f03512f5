"""Whether a study finds shortcuts whose cause is known: python benchmarks/study_quality.py CELLS WORK [MARK MARK]"""

import argparse
import statistics
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import msgspec
import numpy as np

import shortcuts
from counterlens.core import ModelChoice, SearchSettings, load_model, make_scene, read_picture, run
from counterlens.core.models.catalog import CELL_TYPES
from counterlens.core.studies import wording
from counterlens.core.studies.findings import read_findings
from counterlens.core.studies.plan import StudyPlan
from counterlens.core.studies.running import run_study
from material import pictures, with_dot

TOWARDS_THE_TRUTH = SearchSettings(target="true")
QUICKLY = SearchSettings(target="true", max_calls=300)
"""Many misfiled cells have no EdC, and would each spend the whole of a larger budget."""


class Line(msgspec.Struct):
    file: str
    status: str
    mistake: bool | None = None
    segments: tuple[int, ...] = ()
    area: float = 0


def dotted(cells: Path, work: Path, count: int, seed: int) -> None:
    """A pen dot on every tenth cell, studied with `blood-cells-flawed`."""
    random, dots = np.random.default_rng(seed), {}
    for number, (cell, label) in enumerate(pictures(cells, count)):
        if number % 10 == 0:
            cell, dots[f"{label}/{number}.png"] = with_dot(cell, random)
        shortcuts.save(work / "cells", str(label), str(number), cell.pixels)
    run(run_study(StudyPlan(work / "cells", ModelChoice("blood-cells-flawed"), TOWARDS_THE_TRUTH), work / "study"))
    findings, profile = run(read_findings(work / "study")), run(load_model("blood-cells-flawed")).profile
    mistakes = [line for line in findings.store.read(Line) if line.mistake and line.file in dots]
    covered = [
        make_scene(read_picture(work / "cells" / line.file), profile).mask(line.segments)[dots[line.file]].mean()
        for line in mistakes
        if line.status == "found"
    ]
    print(f"{len(findings.rows)} cells, {len(dots)} dotted, {len(mistakes)} dotted mistakes; {len(covered)} found")
    print(*(f"covering {least:.0%} of the dot: {sum(c >= least for c in covered)};" for least in (0.5, 0.9, 1)))
    print(f"median area {statistics.median(line.area for line in mistakes if line.status == 'found'):.1%}")
    print(wording.headline(findings))
    print(
        [(len(group.rows), sum(row.file in dots for row in group.rows)) for group in findings.groups], "(all, dotted)"
    )


def two_shortcuts(cells: Path, work: Path, count: int, seed: int, marks: list[str]) -> None:
    """Each mark is on 6% of the cells, and 10% are filed under the model's second choice: mistakes with no mark."""
    random, honest = np.random.default_rng(seed), run(load_model("blood-cells"))
    classes = dict(zip(marks, random.integers(len(CELL_TYPES.names), size=2).tolist(), strict=True))
    for number, (cell, label) in enumerate(pictures(cells, count)):
        kind = str(random.choice([*marks, "misfiled", "plain"], p=[0.06, 0.06, 0.1, 0.78]))
        if kind == "misfiled":
            label = honest.ranking(honest(cell.pixels[None])[0], 2)[1].label
        pixels = shortcuts.marked(cell.pixels, kind, random) if kind in marks else cell.pixels
        shortcuts.save(work / "cells", str(label), f"{kind}-{number}", pixels)
    plan = StudyPlan(work / "cells", shortcuts.model_with_shortcuts(work, classes), QUICKLY)
    run(run_study(plan, work / "study"))
    findings = run(read_findings(work / "study"))
    print(classes, "mistakes:", _kinds(row.file for row in findings.rows if row.mistake))
    print("found:", _kinds(row.file for row in findings.rows if row.found))
    for group in findings.groups[:5]:
        print(f"  {_kinds(row.file for row in group.rows)}, elsewhere {group.elsewhere:.0%}")


def _kinds(files: Iterable[str]) -> dict[str, int]:
    return dict(Counter(Path(file).name.split("-")[0] for file in files).most_common())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells", type=Path)
    parser.add_argument("work", type=Path, help="an empty folder")
    parser.add_argument("marks", nargs="*", help=f"two of {', '.join(shortcuts.MARKS)}; with none, the pen dot")
    parser.add_argument("--count", type=int, default=1550)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.marks:
        two_shortcuts(options.cells, options.work, options.count, options.seed, options.marks)
    else:
        dotted(options.cells, options.work, options.count, options.seed)
