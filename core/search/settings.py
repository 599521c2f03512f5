"""The question that a search answers, and its limits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from counterlens.core.errors import InputError
from counterlens.core.search.criteria import FIRM_FILLS
from counterlens.core.search.exhaustive import MOST_PLAYERS, exhaustive_search
from counterlens.core.search.fast import fast_search
from counterlens.core.search.firm import firm_search
from counterlens.core.search.paper import paper_search
from counterlens.core.search.thorough import thorough_search
from counterlens.core.search.trial import Trial
from counterlens.core.segments.background import Colour
from counterlens.core.segments.fills import FILLS, FillOptions
from counterlens.core.tasks import Task

SEARCHES = {"fast": "Fast", "thorough": "Thorough", "paper": "The paper's"}
PAPER_FILL = "blur"
AUTO = "auto"


@dataclass(frozen=True)
class SearchSettings:
    """With no `target` this is SEDC, and with one SEDC-T. `max_calls` limits the sets to try.

    With no `search`, it is the fast one, or every set if there are few segments. `only` lists the ids to search.
    The automatic `fill` seeks a firm answer; a chosen one, or the paper's search, keeps the paper's criterion.
    `background` is the colour of the empty background, where it should not be found in the picture.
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
    background: Colour | None = None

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

    @property
    def seeks_firm(self) -> bool:
        return self.fill == AUTO and self.search != "paper"

    @property
    def shown_fill(self) -> str:
        """The fill of the pictures that the search makes."""
        return FIRM_FILLS[0] if self.seeks_firm else PAPER_FILL if self.fill == AUTO else self.fill

    @property
    def fill_options(self) -> FillOptions:
        return FillOptions(self.colour, self.background, self.seed)

    def tries_every_set(self, players: int) -> bool:
        return self.search in (None, "thorough") and players <= MOST_PLAYERS

    def algorithm(self, players: int, *, blank_keeps_class: bool) -> Callable[[Trial], Task[None]]:
        thorough = self.search == "thorough"
        if self.tries_every_set(players):
            return partial(exhaustive_search, fewest_first=thorough)
        if self.search == "paper":
            return paper_search
        fast = partial(fast_search, may_give_up=not thorough)
        first = partial(firm_search, otherwise=None if blank_keeps_class else fast) if self.seeks_firm else fast
        return partial(thorough_search, first_search=first) if thorough else first
