"""What becomes of the answer on show when Improve finds others."""

from dataclasses import replace

from counterlens.core.search.explanation import Alternative, Explanation


def with_earlier(later: Explanation, earlier: Explanation | None) -> Explanation:
    """The smaller of two explanations of one question, listing the answers of both.

    A larger answer is still worth having, since it may hold with other fills where the smaller one does not.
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


def _size(answer: Explanation | Alternative) -> tuple[int, float]:
    return len(answer.segments), answer.area
