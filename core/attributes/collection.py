"""Several pictures as rows of one table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from counterlens.core.arrays import Pixels
from counterlens.core.attributes.explainer import Source, explain_attributes
from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.attributes.glance import Glance
from counterlens.core.attributes.packs.pack import Sample
from counterlens.core.attributes.settings import AttributeSettings
from counterlens.core.errors import InputError
from counterlens.core.images.formats import read_picture
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.results.identity import digest_of, digest_of_values
from counterlens.core.tasks import Cancelled, Progress, Task, relayed


@dataclass(frozen=True, eq=False)
class AttributeTables:
    """All the attribute results of a document. With `carried`, the user wants the rows to outlast the picture."""

    rows: tuple[AttributeExplanation, ...] = ()
    glance: Glance | None = None
    carried: bool = False

    @property
    def results(self) -> tuple[AttributeExplanation, ...]:
        return self.rows + (self.glance.explanations if self.glance else ())

    def rows_about(self, picture: Picture | None) -> list[AttributeExplanation]:
        return [row for row in self.rows if picture and row.picture_digest == digest_of(picture)]

    def is_gathered(self, picture: Picture | None) -> bool:
        """Whether the user keeps the rows, or has some about other pictures, which one click would not bring back."""
        return len(self.rows) > (0 if self.carried else len(self.rows_about(picture)))

    def with_rows(self, new: Sequence[AttributeExplanation]) -> "AttributeTables":
        """A new answer to the same question takes the old one's place."""
        kept = (row for row in self.rows if not any(map(row.answers_the_same_as, new)))
        return replace(self, rows=(*kept, *told_apart(new, self.rows)))

    def identified(self, picture: Picture, seen: Pixels | None) -> "AttributeTables":
        """With a digest for the rows of an earlier version, in a project of `picture` whose model is given `seen`."""
        if all(row.picture_digest for row in self.rows):
            return self
        named = [row for row in self.rows if row.name == picture.name]
        own = [row for row in named if seen is not None and np.array_equal(row.pictures[0], seen)] or named
        rows = [
            replace(row, picture_digest=digest_of(picture) if row in own else digest_of_values(row.pictures[0]))
            for row in self.rows
        ]
        return replace(self, rows=told_apart(rows))

    def consistency(self) -> Iterator[bool]:
        """What the types alone do not guarantee of tables from a file."""
        yield self.glance is None or bool(self.glance.explanations)
        for result in self.results:
            picture, steps = result.outcome.picture, len(result.applied) + 1 + bool(result.uncredited)
            yield picture.ndim == 3 and picture.shape[2] == 3 and picture.size > 0
            yield (
                result.pictures.shape == (steps, *picture.shape) and picture.dtype == result.pictures.dtype == np.uint8
            )
            yield bool(result.traces) and all(len(trace.probabilities) == steps for trace in result.traces)
            yield result.region is None or (result.region.shape == picture.shape[:2] and result.region.dtype == bool)
            if borrowing := result.borrowing:
                donors, controls = borrowing.donors, borrowing.controls
                yield 0 <= borrowing.shown_index < len(donors) and 0 <= borrowing.control_index < len(controls)
                yield 0 <= borrowing.enough < steps
                for each in (borrowing.control_picture, *(each.thumbnail for each in donors + controls)):
                    yield each.ndim == 3 and each.shape[2] == 3 and each.size > 0 and each.dtype == np.uint8


def told_apart(
    new: Sequence[AttributeExplanation], old: Sequence[AttributeExplanation] = ()
) -> tuple[AttributeExplanation, ...]:
    """`new`, with a title for each picture that no other picture has, here or in `old`."""
    namesakes: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for row in old:
        namesakes[row.name][row.picture_digest] = row.namesake
    rows = []
    for row in new:
        taken = namesakes[row.name]
        number = taken.setdefault(row.picture_digest, max(taken.values(), default=0) + 1)
        rows.append(row if number == row.namesake else replace(row, namesake=number))
    return tuple(rows)


@dataclass(frozen=True, eq=False)
class Batch:
    """`problems` has a sentence for each picture that could not be explained."""

    results: tuple[AttributeExplanation, ...]
    problems: tuple[str, ...]


def explain_each(
    classifier: Classifier,
    sources: Sequence[Path | Sample],
    settings: AttributeSettings,
    classified: Source,
) -> Task[Batch]:
    """Ask the same question about each picture. One that is refused does not stop the others."""
    results, problems = [], []
    for done, source in enumerate(sources):
        counted: Progress[None] = Progress(f"Explaining {source.name}", done, len(sources), "pictures")
        try:
            picture = read_picture(source) if isinstance(source, Path) else source
            task = explain_attributes(classifier, picture, settings, census=classified)
            results.append((yield from relayed(task, counted)))
        except Cancelled:  # The finished rows stand.
            break
        except InputError as error:
            problems.append(str(error) if source.name in str(error) else f"{source.name}: {error}")
    return Batch(told_apart(results), tuple(problems))
