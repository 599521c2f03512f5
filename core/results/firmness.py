"""How far a result can be trusted, in one word."""

from typing import Literal, NamedTuple


class Firmness(NamedTuple):
    """`reason` says what the word rests on for this kind of result."""

    word: Literal["Firm", "Weak", "No answer"]
    reason: str
