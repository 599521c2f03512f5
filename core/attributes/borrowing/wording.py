"""Borrowed attributes in plain words."""

from dataclasses import replace

from counterlens.core.attributes.borrowing.records import RESPECTS, Borrowing, Donor, Loan, is_shared
from counterlens.core.attributes.explanation import AttributeExplanation, Contribution
from counterlens.core.results.phrases import (
    ClassChange,
    Name,
    Note,
    Sentence,
    change_of_class,
    count,
    is_unrecognised,
    listed,
    scored,
    thresholds,
)

DOUBTFUL = "This picture's outlines are doubtful, so a change may have missed its part or gone beyond it."
NOTICEABLE = 0.5
"""Of the least span of a scale: 5 points of a probability."""
CRAMPED = 1.15


def sentence(result: AttributeExplanation, borrowing: Borrowing) -> Sentence:
    before, donor, control = result.predicted, borrowing.shown, borrowing.control
    verdict = ClassChange(result.model, before, result.outcome.prediction, None, result.traces)
    whole = ["borrowing from ", *_example(donor)]
    if is_no_finding(result):
        both = f"by {_change(result, donor)} and {_change(result, control)}"
        moved = [" and from ", *_example(control), ", its own class, both move ", Name(result.scored[0].label)]
        return ["No finding: ", *whole, *moved, f", {both}."]
    if result.target and result.target_reached and (borrowing.enough or not result.uncredited):
        steps = borrowing.enough or len(result.applied)
        rows = [row for row in result.applied[:steps] if row.reached]
        traces = tuple(replace(each, probabilities=each.probabilities[: steps + 1]) for each in result.traces)
        target = next(each.at(-1) for each in traces if each.index == result.target.index)
        change, rule = (
            change_of_class(ClassChange(result.model, before, target, target, traces)),
            result.model.profile.rule,
        )
        if not (rule.is_multi_label or is_unrecognised(target, rule)):  # Its score is not that of the last picture.
            change = [" changes ", Name(before.label), " to ", Name(target.label), *thresholds(verdict)]
        return ["Giving ", *_given(rows), " of ", *_example(donor), *change, f"; {_shares(result, rows)}."]
    if result.class_changed:
        outside = ", but only with changes outside the parts" * bool(result.uncredited and not donor.class_changed)
        lead = ["Borrowing from ", *_example(donor)]
        if result.target and not result.target_reached:
            trace = next(each for each in result.traces if each.index == result.target.index)
            scores = f"{trace.at(0).text} → {trace.at(-1).text}"
            lead = [Name(result.target.label), f" is not reached ({scores}): instead, ", *whole]
        return [*lead, *change_of_class(verdict), outside, "."]
    start, end = result.scored
    moves = f" at {end.text}" if start.text == end.text else f" from {start.text} to {end.text}"
    whole += [" leaves " if start.text == end.text else " takes ", Name(start.label), moves]
    return ["The class stays ", Name(before.label), ": ", *whole, *thresholds(verdict), "."]


def notes(result: AttributeExplanation, borrowing: Borrowing) -> list[Note]:
    found = [Note(DOUBTFUL, True)] if borrowing.doubtful else []
    if result.outcome.missed:
        found.append(Note(f"Not borrowed, since a picture lacks the part: {', '.join(result.outcome.missed)}.", True))
    if shared := [row.name for row in result.contributions if is_control_alike(result, row)]:
        found.append(Note(f"No finding, since the control shares the effect: {', '.join(shared)}.", True))
    if borrowing.lacking and not result.target_reached:
        found.append(Note(f"A part that the picture lacks cannot be borrowed: {', '.join(borrowing.lacking)}."))
    loans = [(row.name, row.loan) for row in result.contributions if row.loan]
    if cramped := [f"{name} {_area(loan.got)} of {_area(loan.wanted)}" for name, loan in loans if _is_cramped(loan)]:
        found.append(Note(f"There is no room for the donor's whole area: {', '.join(cramped)}."))
    return [*found, _of_donors(result, borrowing), _of_controls(result, borrowing)]


def is_control_alike(result: AttributeExplanation, row: Contribution) -> bool:
    return row.loan is not None and _is_noticeable(result, row.value) and is_shared(row.value, row.loan.control)


def is_no_finding(result: AttributeExplanation) -> bool:
    """Whether the control does much the same as the donor."""
    if not result.borrowing:
        return False
    control, effect = result.borrowing.control, result.after - result.before
    in_all = _is_noticeable(result, effect) and is_shared(effect, (control.after or 0) - result.before)
    return in_all or (control.target_reached and result.target_reached)


def label(row: Contribution) -> str:
    if not (row.loan and row.loan.got):
        return row.name
    held = "".join(listed([f"the {part}"] for part in row.loan.holds)) if row.loan.holds else ""
    return f"{row.name} {_area(row.loan.got)}" + f" with {held}" * bool(held)


def spread(result: AttributeExplanation, low: float | None, high: float | None) -> str:
    return "" if low is None or high is None else f"{result.scale.change(low)} to {result.scale.change(high)}"


def row_cells(result: AttributeExplanation, row: Contribution) -> tuple[str, str]:
    """The spread over the donors, and the control's value."""
    if not (row.reached and row.credited):
        return "no such part" if row.credited else "not credited", ""
    if not row.loan or row.loan.control is None:
        return "", ""
    control = result.scale.change(row.loan.control) + ", shared" * is_control_alike(result, row)
    return spread(result, row.loan.low, row.loan.high), control


def total_cells(result: AttributeExplanation, borrowing: Borrowing) -> tuple[str, str]:
    changes = [(each.after or 0) - result.before for each in borrowing.donors]
    control = _change(result, borrowing.control) + ", shared" * is_no_finding(result)
    return spread(result, min(changes), max(changes)), control


def _of_donors(result: AttributeExplanation, borrowing: Borrowing) -> Note:
    donors, reaching = borrowing.donors, sum(each.target_reached for each in borrowing.donors)
    which = "the chosen one" if result.settings.donor else "the one with the middle effect"
    shown = f"; the table is that of {which}" * (len(donors) > 1)
    text = f"{reaching} of {count(len(donors), 'donor')} {'leads' if reaching == 1 else 'lead'} to “{donors[0].label}”"
    return Note(f"{text}{shown}.", len(donors) == 1 or (result.target_reached and 2 * reaching <= len(donors)))


def _of_controls(result: AttributeExplanation, borrowing: Borrowing) -> Note:
    controls, control = borrowing.controls, borrowing.control
    keeping = sum(not each.class_changed for each in controls)
    text = f"Control: {keeping} of {count(len(controls), 'donor')} of “{control.label}” itself"
    text += f" {'keeps' if keeping == 1 else 'keep'} the class."
    if control.class_changed and control.outcome:
        text += f" The one shown gives {''.join(scored(control.outcome))}, so losing the class is no finding."
    return Note(text, control.class_changed)


def _given(rows: list[Contribution]) -> Sentence:
    """Such as "the cytoplasm the colour and texture"."""
    respects: dict[str, list[str]] = {}
    for loan in (row.loan for row in rows if row.loan):
        respects.setdefault(loan.part, []).append(loan.respect)
    gifts = [
        ["the ", Name(part), " the ", *listed([each] for each in RESPECTS if each in given)]
        for part, given in respects.items()
    ]
    *first, last = gifts
    return [*(piece for gift in first for piece in (*gift, ", ")), "and ", *last, ","] if first else last


def _shares(result: AttributeExplanation, named: list[Contribution]) -> str:
    """Those of the changes `named`, and the sum for each other part. What the control shares gets no figure."""
    parts, change = {row.loan.part for row in named if row.loan}, result.scale.change
    shares, others = [], dict[str, float]()
    for row in result.contributions:
        if not row.loan or is_control_alike(result, row):
            continue
        if row in named:
            shares.append((f"{row.loan.part} " * (len(parts) > 1) + row.loan.respect, row.value))
        elif row.loan.part not in parts:
            others[row.loan.part] = others.get(row.loan.part, 0) + row.value
    figures = [f"{name} {change(value)}" for name, value in (*shares, *others.items())]
    if not figures:
        return "see the control"
    unit = f" in {result.scale.unit.lower()}" if result.scale.prefix else f" {result.scale.unit.lower()}"
    return ", ".join([figures[0] + unit, *figures[1:]])


def _example(donor: Donor) -> Sentence:
    return ["an " if donor.label[:1].casefold() in tuple("aeiou") else "a ", Name(donor.label), " example"]


def _change(result: AttributeExplanation, donor: Donor) -> str:
    return result.scale.change((donor.after or 0) - result.before)


def _is_noticeable(result: AttributeExplanation, value: float) -> bool:
    return abs(value) >= NOTICEABLE * result.scale.least_span(result.before)


def _is_cramped(loan: Loan) -> bool:
    return bool(loan.got and loan.wanted and max(loan.got / loan.wanted, loan.wanted / loan.got) > CRAMPED)


def _area(factor: float | None) -> str:
    return f"×{factor:.2f}"
