"""A small chart of one share against another. The window and the reports draw the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Dot(NamedTuple):
    """`interval` is upright, and `label` stands beside the dot."""

    x: float
    y: float
    interval: tuple[float, float] | None = None
    label: str = ""


@dataclass(frozen=True)
class Plot:
    """Both axes run from 0% to 100%, and a dashed diagonal joins the corners. `line` is a row of x and y."""

    title: str
    x_title: str
    y_title: str
    line: Sequence[tuple[float, float]]
    dots: Sequence[Dot]
    caption: str = ""
