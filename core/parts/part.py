"""A named part of the pictures in one piece of work, such as the nucleus."""

import re
from dataclasses import dataclass

from counterlens.core.segments.named import BACKGROUND, part_key

MOST_PARTS = 32
COLOUR = re.compile("#[0-9a-fA-F]{6}")

__all__ = ["BACKGROUND", "COLOUR", "MOST_PARTS", "Part"]


@dataclass(frozen=True)
class Part:
    """`value` is its id in label maps. `colour` is "#rrggbb", or empty for views to choose one."""

    name: str
    colour: str
    value: int

    @property
    def key(self) -> str:
        """The same for a name in any letter case."""
        return part_key(self.name)
