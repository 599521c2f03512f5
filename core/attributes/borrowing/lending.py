"""One question put to several donors, and to the control."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.attributes.borrowing.borrowed import Borrowed, Recipient
from counterlens.core.attributes.borrowing.examples import CONTROLS, DONORS, Examples, Lender
from counterlens.core.attributes.borrowing.records import SIZE, Borrowing, Donor, Loan
from counterlens.core.attributes.explanation import AttributeExplanation
from counterlens.core.attributes.game import AttributeGame
from counterlens.core.attributes.settings import AttributeChange, AttributeSettings
from counterlens.core.attributes.variations import by_attribute
from counterlens.core.errors import InputError
from counterlens.core.game import BATCH
from counterlens.core.results.goals import goal_for
from counterlens.core.shapley.cube import Cube
from counterlens.core.shapley.values import shapley_values
from counterlens.core.tasks import LiveTask, Progress, Task, relayed

TINT = 12
"""The background plays if that of the middle donor is further than this from the picture's, in RGB levels."""
LEADING = 0.1
"""The sentence names every change with this share of the effect."""
FURTHER_BUDGET = 4
"""Each table but the one shown gets this fraction of the budget."""


@dataclass(frozen=True, eq=False)
class Borrower:
    """The picture that is asked about, and the model's `logits` for it."""

    recipient: Recipient
    digest: str
    doubtful: bool
    logits: Floats


@dataclass(frozen=True, eq=False)
class Trial:
    """All that is asked for, borrowed from one lender."""

    lender: Lender
    variations: Borrowed
    table: AttributeGame
    donor: Donor


def lend(examples: Examples, borrower: Borrower, settings: AttributeSettings, target: int) -> Task["Lending"]:
    """Raises `InputError` if either class has no example that can lend."""
    own, seed, digest = examples.classifier.prediction(borrower.logits).index, settings.seed, borrower.digest
    donors = yield from examples.lenders(target, DONORS, seed, digest)
    changes = settings.changes or _proposed(borrower.recipient, donors)
    if settings.donor:
        chosen = yield from examples.chosen(target, settings.donor, seed, digest)
        donors = [chosen, *(each for each in donors if each.donor.digest != chosen.donor.digest)][:DONORS]
    try:
        controls = yield from examples.lenders(own, CONTROLS, seed, digest)
    except InputError as error:
        raise InputError(f"The control borrows from the class that the model gives this picture. {error}") from error
    yield Progress("Trying each donor")
    return Lending(examples, borrower, replace(settings, changes=changes), target, donors, controls)


class Lending:
    """The table shown is that of the donor with the middle effect, so neither a lucky one nor an odd one."""

    def __init__(
        self,
        examples: Examples,
        borrower: Borrower,
        settings: AttributeSettings,
        target: int,
        donors: Sequence[Lender],
        controls: Sequence[Lender],
    ) -> None:
        self._examples, self._borrower, self._settings, self._target = examples, borrower, settings, target
        asked = by_attribute(settings.changes, examples.names)
        self.changes = tuple(AttributeChange(examples.names[index], "up", 1) for index in sorted(asked))
        self._request = tuple(float(index in asked) for index in range(len(examples.names)))
        self._donors, self._controls = ([self._trial(each) for each in group] for group in (donors, controls))
        self._shown = self._donors[0] if settings.donor else _middle(self._donors, self._is_lowered)
        self._control = _middle(self._controls, not self._is_lowered)
        self.variations, self.table = self._shown.variations, self._shown.table

    def described(self, result: AttributeExplanation) -> AttributeExplanation:
        """With the donors and the control's outcome, but no spread yet."""
        borrower, shown, parts = self._borrower, self._shown, self._examples.parts.parts
        lacking = sorted({*shown.lender.specimen.parts} - {*borrower.recipient.specimen.parts})
        borrowing = Borrowing(
            tuple(each.donor for each in self._donors),
            tuple(each.donor for each in self._controls),
            self._donors.index(shown),
            self._controls.index(self._control),
            self._control.variations.render(self._request),
            self._enough(result) if result.settled else 0,
            borrower.doubtful,
            tuple(parts[each].name for each in lacking),
            self._examples.sha256,
        )
        rows = tuple(
            replace(row, strength=None, loan=self._loan(row.name, row.reached)) if row.credited else row
            for row in result.contributions
        )
        settings = replace(result.settings, donor=result.settings.donor and shown.donor.id)
        return replace(result, settings=settings, contributions=rows, borrowing=borrowing)

    def completed(
        self, result: AttributeExplanation, rough: AttributeExplanation
    ) -> LiveTask[AttributeExplanation, AttributeExplanation]:
        """With the tables of the other donors, and that of the control. Progress carries `rough` meanwhile."""
        others = [self._control, *(each for each in self._donors if each is not self._shown)]
        tables = []
        for done, trial in enumerate(others):
            progress = Progress("Asking the control and the other donors", done, len(others), "donors", rough)
            values = yield from relayed(self._values(trial.table), progress)
            tables.append(dict(zip((each.name for each in self.changes), values, strict=True)))
        control, *rest = tables
        rows = []
        for row in result.contributions:
            if not row.loan:
                rows.append(row)
                continue
            values = [row.value, *(each[row.name] for each in rest)]
            rows.append(
                replace(row, loan=replace(row.loan, low=min(values), high=max(values), control=control[row.name]))
            )
        calls = sum(each.table.game.calls for each in (*self._donors, *self._controls))
        return replace(result, contributions=tuple(rows), model_calls=calls)

    def _enough(self, result: AttributeExplanation) -> int:
        effect = result.after - result.before
        leading = sum(row.value * effect >= LEADING * effect**2 for row in result.applied)
        goal = goal_for(self._examples.classifier.rule, self._borrower.logits, self._target)
        steps = np.flatnonzero(goal.met(self.table.steps(result.contributions)[1][: len(result.applied) + 1]))
        return int(next((each for each in steps if each >= leading), 0)) if effect else 0

    @property
    def _scored(self) -> int:
        wanted = self._settings.scored
        return self._target if wanted is None else self._examples.classifier.find_class(wanted, self._borrower.logits)

    @property
    def _is_lowered(self) -> bool:
        return self._scored != self._target

    def _trial(self, lender: Lender) -> Trial:
        classifier, logits = self._examples.classifier, self._borrower.logits
        variations = Borrowed(self._borrower.recipient, lender.specimen)
        table = AttributeGame(classifier, variations, self._request, logits, self._scored, self._settings.score)
        after = table.game(everything := np.ones((1, table.game.players), bool))
        left, reached = (bool(goal_for(classifier.rule, logits, each).met(after)[0]) for each in (None, self._target))
        donor = replace(
            lender.donor,
            outcome=classifier.prediction(after[0]),
            after=float(table.value(everything)[0]),
            target_reached=reached,
            class_changed=left or reached,
        )
        return Trial(lender, variations, table, donor)

    def _loan(self, name: str, reached: bool) -> Loan:
        player = self._examples.players[self._examples.names.index(name)]
        loan = Loan(self._examples.parts.parts[player.part].name, player.respect)
        if player.respect != SIZE or not reached:
            return loan
        wanted, got = self.variations.factors(player.part, self._request)
        held = self._borrower.recipient.resizer.bodies[player.part][1:]
        return replace(loan, wanted=wanted, got=got, holds=tuple(self._examples.parts.parts[p].name for p in held))

    def _values(self, table: AttributeGame) -> Task[list[float]]:
        players, budget = table.game.players, max(self._settings.budget // FURTHER_BUDGET, 2)
        if 2**players > budget:
            shares = yield from shapley_values(table.value, players, budget=budget, seed=self._settings.seed)
            return list(shares.values)
        cube = Cube(players)  # Nobody sees rough values of these, and guessing at them takes time.
        for start in range(0, cube.size, BATCH):
            yield Progress("Scoring")
            table.game(cube.coalitions[start : start + BATCH])
        return cube.shapley(table.value(cube.coalitions)).tolist()


def _proposed(recipient: Recipient, donors: Sequence[Lender]) -> tuple[AttributeChange, ...]:
    """All of each part that the picture has, and the background if the class has another."""
    own = recipient.specimen
    parts = {part for part in own.parts if part in own.looks}
    if not parts:
        raise InputError("The taught parts find only background in this picture.")
    grounds = [each.specimen.looks[own.background].colour for each in donors if own.background in each.specimen.looks]
    if grounds and own.background in own.looks:
        tint = np.linalg.norm(np.median(grounds, axis=0) - own.looks[own.background].colour)
        parts |= {own.background} if tint > TINT else set()
    return tuple(AttributeChange(each.name, "up", 1) for each in recipient.players if each.part in parts)


def _middle(trials: Sequence[Trial], upper: bool) -> Trial:
    """Of two in the middle, the callers ask for the one that claims less."""
    return sorted(trials, key=lambda each: each.donor.after or 0)[(len(trials) - (not upper)) // 2]
