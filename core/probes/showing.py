"""The pictures that show what a probe did."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from counterlens.core.arrays import Pixels
from counterlens.core.probes import wording
from counterlens.core.probes.cutouts import on_chequers
from counterlens.core.probes.results import ProbeResult
from counterlens.core.stored.probe import Example


@dataclass(frozen=True, eq=False)
class Shown:
    """`answers` are those of each model. `file` is the picture that it is of, or that a mark was lifted from."""

    pixels: Pixels
    title: str
    answers: list[str]
    file: str = ""

    @classmethod
    def of_mark(cls, png: bytes, file: str = "") -> "Shown":
        return cls(on_chequers(png), "The mark", [], file)


@dataclass(frozen=True)
class Showcase:
    """`pairs` are before and after, and `control` belongs to the first of them."""

    mark: Shown | None
    control: Shown | None
    pairs: list[tuple[Shown, Shown]]

    @classmethod
    def of(cls, result: ProbeResult, most: int) -> "Showcase":
        record, examples = result.record, _varied(result, most)
        mark = Shown.of_mark(record.mark, record.source) if record.mark else None

        def shown(example: Example, column: int) -> Shown:
            content = (example.before, example.after, example.control)[column]
            title = ("Before", wording.step_title(result, example.step), "Control")[column]
            answers = wording.captions(result, result.said(example), column)
            with Image.open(io.BytesIO(content), formats=["JPEG", "PNG"]) as image:
                return Shown(np.asarray(image.convert("RGB")), title, answers, record.files[example.picture])

        return cls(mark, shown(examples[0], 2) if examples else None, [(shown(e, 0), shown(e, 1)) for e in examples])


def _varied(result: ProbeResult, most: int) -> list[Example]:
    """Changed answers first: one of each step, from the step that changes most, before a second of any."""
    seen, ranks = list[int](), []
    for example in result.examples:
        is_same = all(before == after for before, after, _ in result.said(example))
        size = sum(model.steps[example.step].changed.hits for model in result.models)
        ranks.append((is_same, example.step not in result.judged_steps, seen.count(example.step), -size, len(seen)))
        seen.append(example.step)
    return [result.examples[rank[-1]] for rank in sorted(ranks)[:most]]
