"""The windows and tables (VOI LUTs) with which a DICOM file says how its values are shown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterlens.core.arrays import sigmoid
from counterlens.core.errors import InputError

NO_VIEW = "none"


@dataclass(frozen=True, eq=False)
class View:
    """What `apply` gives runs from `low` to `high`. A `table` has its first entry for the value `first`."""

    low: float
    high: float
    is_sigmoid: bool = False
    table: NDArray[Any] | None = None
    first: int = 0

    @property
    def kind(self) -> str:
        return "window" if self.table is None else "table"

    @property
    def is_linear(self) -> bool:
        return self.table is None and not self.is_sigmoid

    @property
    def is_valid(self) -> bool:
        table = np.zeros(1, np.uint8) if self.table is None else self.table
        return self.low < self.high and table.ndim == 1 and table.size > 0 and table.dtype.kind == "u"

    def apply(self, values: NDArray[Any]) -> NDArray[Any]:
        """A window keeps the file's units."""
        exact, width = values.astype(np.float64), self.high - self.low
        if self.table is not None:
            return self.table.take(np.rint(exact).astype(np.int64) - self.first, mode="clip")
        if self.is_sigmoid:
            return self.low + width * sigmoid(4 * (exact - self.low) / width - 2)
        return np.clip(exact, self.low, self.high)


def read_view_name(text: str) -> str:
    """Such as "table", "window:2" or "none". The first of a kind has no number."""
    name = text.strip().lower()
    if not re.fullmatch(f"((window|table)(:[1-9][0-9]{{0,2}})?|{NO_VIEW})?", name):
        raise InputError(f"“{text}” is no view of a DICOM file; give window, table or {NO_VIEW}, or such as window:2.")
    return name.removesuffix(":1")


def by_name(views: Sequence[View]) -> dict[str, View]:
    return {
        f"{kind}:{number}".removesuffix(":1"): view
        for kind in ("window", "table")
        for number, view in enumerate((each for each in views if each.kind == kind), 1)
    }


def find_view(views: Sequence[View], name: str) -> View | None:
    """A file with just one kind gives that, whichever is named."""
    if name == NO_VIEW or not views:
        return None
    named = by_name(views)
    return named.get(name) or next(iter(named.values()))
