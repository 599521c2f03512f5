"""The question that a search answers, and its limits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from counterlens.core.errors import InputError
from counterlens.core.search.exhaustive import MOST_PLAYERS, exhaustive_search
from counterlens.core.search.fast import fast_search
from counterlens.core.search.paper import paper_search
from counterlens.core.search.thorough import thorough_search
from counterlens.core.search.trial import Trial
from counterlens.core.segments.fills import FILLS, Colour
from counterlens.core.tasks import Task


class Search(NamedTuple):
    """`stall_calls` gives, for a number of segments, the fruitless calls after which to try another fill."""

    run: Callable[[Trial], Task[None]]
    stall_calls: Callable[[int], int | None] = lambda segments: max(3 * segments, 60)
    may_give_up: bool = False


SEARCHES = {
    "fast": Search(fast_search, may_give_up=True),
    "thorough": Search(thorough_search),
    "paper": Search(paper_search, lambda segments: 6 * segments),
}
AUTO = "auto"
AUTO_ORDER = ("blur", "inpaint", "mean")


@dataclass(frozen=True)
class SearchSettings:
    """With no `target` this is SEDC, and with one SEDC-T. `max_calls` is per fill; `time_limit` is overall.

    With no `search`, it is the fast one, or every set if there are few segments. `only` lists the ids to search.
    """

    target: str | int | None = None
    search: str | None = None
    only: tuple[int, ...] | None = None
    fill: str = AUTO
    colour: Colour = (0, 0, 0)
    max_calls: int = 1500
    time_limit: float | None = None
    check_subsets: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.search is not None and self.search not in SEARCHES:
            raise InputError(f"“{self.search}” is no search; choose from {', '.join(SEARCHES)}.")
        if self.fill not in (AUTO, *FILLS):
            raise InputError(f"“{self.fill}” is no fill; choose from {AUTO}, {', '.join(FILLS)}.")
        if self.max_calls < 1:
            raise InputError(f"The limit on model calls must be 1 or more, not {self.max_calls}.")
        if self.time_limit is not None and not self.time_limit > 0:
            raise InputError(f"The time limit must be more than 0 seconds, not {self.time_limit:g}.")
        if self.seed < 0:
            raise InputError(f"The seed must be 0 or more, not {self.seed}.")

    def algorithm(self, players: int) -> Search:
        if self.search in (None, "thorough") and players <= MOST_PLAYERS:
            return Search(partial(exhaustive_search, fewest_first=self.search == "thorough"), lambda _: None)
        return SEARCHES[self.search or "fast"]
