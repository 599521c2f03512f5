"""What becomes of the answer on show when Improve finds others."""

from dataclasses import replace

from counterlens.core.search.explanation import Alternative, Explanation
from counterlens.core.shapley.values import ShapleyValues


def with_earlier(later: Explanation, earlier: Explanation | None) -> Explanation:
    """The smaller of two explanations of one question, listing the answers of both.

    A larger answer is still worth having, since it may be easier to read, or firm where the smaller one is weak.
    """
    if earlier is None:
        return later
    if not later.found:
        return earlier
    answers: dict[frozenset[int], Alternative] = {}
    best, other = sorted((later, earlier), key=_size)
    for explanation in (best, other):
        own = Alternative(explanation.segments, explanation.area, explanation.outcome)
        for each in (own, *explanation.alternatives):
            answers.setdefault(frozenset(each.segments), each)
    all_listed = best.all_listed and len(answers) == len(best.alternatives)
    return replace(best, alternatives=tuple(sorted(answers.values(), key=_size)), all_listed=all_listed)


def kept_shares(later: Explanation, shown: Explanation | None, shares: ShapleyValues | None) -> ShapleyValues | None:
    """The `shares` of the `shown` answer in the order of `later`, if that is the same answer to the same question."""
    if not (shown and shares and set(shown.segments) == set(later.segments)):
        return None
    order = [shown.segments.index(each) for each in later.segments]
    errors = shares.errors and tuple(shares.errors[at] for at in order)
    return replace(shares, values=tuple(shares.values[at] for at in order), errors=errors)


def _size(answer: Explanation | Alternative) -> tuple[int, float]:
    return len(answer.segments), answer.area
