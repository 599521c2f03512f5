"""Which way a line of text runs, where the report's English and a user's Arabic or Hebrew meet."""

import re
from unicodedata import bidirectional

RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
HAS_RIGHT_TO_LEFT = re.compile(f"[{RIGHT_TO_LEFT}]")
END_OF_A_NAME = re.compile(rf"([{RIGHT_TO_LEFT}](?:[ _-]?\d+)?)(?=”?(?:[:;,]\s[\d<>−]|\s\([\d<>−]|\s[→·]))")


def runs_leftwards(text: str) -> bool:
    """By most of its letters, or nearly all if it starts in English.

    An arrow is never mirrored, so what stands around one must not swap sides.
    """
    if not HAS_RIGHT_TO_LEFT.search(text) or "→" in text:
        return False
    leftwards = [kind != "L" for kind in map(bidirectional, text) if kind in ("L", "R", "AL")] or [False]
    return sum(leftwards) / len(leftwards) > (0.5 if leftwards[0] else 0.8)


def with_names_closed(text: str) -> str:
    """For a line that runs rightwards. Unmarked, the count in “name: 4” would join the name and come before it."""
    return END_OF_A_NAME.sub("\\1\N{LEFT-TO-RIGHT MARK}", text)
