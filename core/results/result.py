"""What any explanation shows. The window's view and the exports know a result only by this."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any, NamedTuple, Protocol

from counterlens.core.arrays import Floats, Ids, Mask, Pixels
from counterlens.core.models.classifier import ModelRecord, Prediction
from counterlens.core.results.phrases import Note, Sentence
from counterlens.core.results.traces import Trace
from counterlens.core.stored import profile
from counterlens.core.stored.formats import as_fields
from counterlens.core.tables.writing import CsvRows


class Still(NamedTuple):
    """A picture with its lines of caption. A view highlights its `evidence`, and shows `remark` on request.

    With `weights`, H×W from 0 to 1, it is a heat map, on which the `evidence` is only outlined.
    """

    picture: Pixels
    captions: tuple[str, ...]
    evidence: Mask | None = None
    remark: str = ""
    weights: Floats | None = None


@dataclass(frozen=True, eq=False)
class Film:
    """The original and the picture after each further change, with the scores and a caption for each."""

    pictures: Pixels
    traces: tuple[Trace, ...]
    captions: tuple[str, ...]

    @property
    def steps(self) -> int:
        return len(self.pictures) - 1


class ShareRow(NamedTuple):
    """`bar` is its start and length, as shares of the width. `doubts` are the cells that call for caution."""

    cells: tuple[str, ...]
    bar: tuple[float, float] | None = None
    segments: tuple[int, ...] = ()
    doubts: tuple[int, ...] = ()
    is_total: bool = False


@dataclass(frozen=True)
class ShareTable:
    """Each player's share of the change in the score. The bars stand after the column `values`, under `bar_title`."""

    title: str
    header: tuple[str, ...]
    rows: list[ShareRow]
    values: int
    bar_title: str = ""

    @property
    def text(self) -> list[tuple[str, ...]]:
        return [self.header, *(row.cells for row in self.rows)]


class Result(Protocol):
    """`stills` run from the original to the changed picture. `scope` says what such a result does not show."""

    model: ModelRecord
    sentence: Sentence
    notes: list[Note]
    scope: str
    film: Film

    @property
    def stills(self) -> list[Still]: ...

    @property
    def table(self) -> ShareTable | None: ...

    def summary(self) -> dict[str, Any]:
        """Plain data, which names no folder of the user's machine. docs/command-line.md lists the keys."""

    def data_rows(self) -> CsvRows:
        """The table in plain numbers, if a spreadsheet can use it."""

    def pictures(self) -> dict[str, Pixels | Ids | Still | None]:
        """By the stem of their files. None is one that another result of this kind may have left in the folder."""


def shared_summary(result: Result) -> dict[str, Any]:
    """The keys that every kind has."""
    return {
        "sentence": "".join(result.sentence),
        "notes": [note.text for note in result.notes],
        "model": model_data(result.model),
        "version": version("counterlens"),
    }


def model_data(model: ModelRecord) -> dict[str, Any]:
    return {"name": model.name, "sha256": model.sha256, "profile": as_fields(model.profile, profile.Profile)}


def score_data(scored: Prediction | Trace) -> dict[str, Any]:
    """A raw score is never passed off as a probability."""
    data = asdict(scored)
    if data.pop("is_raw"):
        key, raw_key = ("probabilities", "scores") if isinstance(scored, Trace) else ("probability", "score")
        data[raw_key], data[key] = data[key], None
    if data["threshold"] is None:
        del data["threshold"]
    return data
