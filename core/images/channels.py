"""The channels of a picture that is not stored as red, green and blue, and the colours that they are given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from counterlens.core.errors import InputError

LEFT_OUT = "none"
COLOURS = {
    "red": "#ff0000",
    "green": "#00ff00",
    "blue": "#0000ff",
    "grey": "#ffffff",
    "cyan": "#00ffff",
    "magenta": "#ff00ff",
    "yellow": "#ffff00",
    LEFT_OUT: "#000000",
}
OTHER_NAMES = {code: name for name, code in COLOURS.items()} | {"gray": "grey", "white": "grey"}
RGB = ("red", "green", "blue")
MAX_CHANNELS = 100


@dataclass(frozen=True)
class Channel:
    """As the file states it. Either may be empty."""

    name: str = ""
    colour: str = ""


def read_colour(text: str) -> str:
    """A key of `COLOURS`, or else #rrggbb."""
    colour = text.strip().lower()
    if colour not in (*COLOURS, *OTHER_NAMES) and not re.fullmatch("#[0-9a-f]{6}", colour):
        raise InputError(f"“{text}” is no colour for a channel; choose from {', '.join(COLOURS)}, or give #rrggbb.")
    return OTHER_NAMES.get(colour, colour)


def colour_of(levels: Sequence[int]) -> str:
    return read_colour(f"#{bytes(levels).hex()}")


def levels_of(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(COLOURS.get(colour, colour)[1:]))


def own_colours(channels: Sequence[Channel]) -> tuple[str, ...]:
    """The file's colours if they tell its channels apart, else three channels in order, else none."""
    stated = tuple(each.colour for each in channels)
    if all(stated) and len(set(stated)) > 1:
        return stated
    return RGB if len(channels) == len(RGB) else ()
