"""The Python API's short ways from an explanation to its data and files."""

from pathlib import Path
from typing import Any

from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.files import temporary_folder, write_bytes
from counterlens.core.presentation.export import write_result_folder
from counterlens.core.presentation.seals import check_replaceable, sealed
from counterlens.core.search.explanation import Explanation
from counterlens.core.search.result import SegmentResult
from counterlens.core.segments import masks
from counterlens.core.segments.segment_map import SegmentMap
from counterlens.core.shapley.values import ShapleyValues
from counterlens.core.tasks import Task


def summary(explanation: Explanation, shares: ShapleyValues | None = None) -> dict[str, Any]:
    """The JSON of `counterlens explain`, as plain data. `shares` come from `Explainer.contributions`."""
    return SegmentResult(explanation, shares).summary()


def attribute_summary(result: AttributeExplanation) -> dict[str, Any]:
    """The JSON of `counterlens shapley`, as plain data."""
    return AttributeResult(result).summary()


def write_folder(explanation: Explanation, shares: ShapleyValues | None, folder: str | Path) -> Task[None]:
    """Write the files of `counterlens explain --out`. Raises `InputError` if they cannot be written."""
    return write_result_folder(SegmentResult(explanation, shares), Path(folder))


def write_mask(path: str | Path, segments: SegmentMap, picture_name: str = "", *, overwrite: bool = False) -> None:
    """A labelme file if `path` ends in .json, and otherwise a 16-bit PNG of ids.

    Raises `InputError` if it cannot be written and, without `overwrite`, for a file that is not as this wrote it.
    """
    path = Path(path)
    if not overwrite:
        check_replaceable(path)
    with temporary_folder() as folder:
        masks.write_mask(folder / path.name, segments, picture_name)
        write_bytes(path, sealed((folder / path.name).read_bytes()))


def write_attribute_folder(result: AttributeExplanation, folder: str | Path) -> Task[None]:
    """Write the files of `counterlens shapley --out`. Raises `InputError` if they cannot be written."""
    return write_result_folder(AttributeResult(result), Path(folder))
