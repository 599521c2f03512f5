"""A named part of the pictures in one piece of work, such as the nucleus."""

from dataclasses import dataclass

from counterlens.core.names import plain_name

BACKGROUND = "background"
"""The part for all that belongs to no other."""
MOST_PARTS = 32


@dataclass(frozen=True)
class Part:
    """`value` is its id in label maps. `colour` is "#rrggbb", or empty for views to choose one."""

    name: str
    colour: str
    value: int

    @property
    def key(self) -> str:
        """The same for a name in any letter case."""
        return plain_name(self.name).casefold()
