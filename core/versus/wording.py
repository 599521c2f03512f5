"""Two models compared, in plain words. The window, the command line and the report all say the same."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import msgspec

from counterlens.core.models.scales import percent
from counterlens.core.results.phrases import Name, Note, Sentence, count, listed
from counterlens.core.studies import wording as study_wording
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.reliance import PartFigures
from counterlens.core.tables.labels import Labels
from counterlens.core.validation.rates import Rate
from counterlens.core.versus.comparison import Versus
from counterlens.core.versus.pairs import Answer, Pair, Reason

T = TypeVar("T")
TITLE = "Two models compared"
LISTS = {
    "newly_wrong": "Newly wrong",
    "fixed": "Fixed",
    "wrong_in_both": "Wrong in both",
    "differing": "Answers differ",
}
"""By the lists of a `Versus`."""
LEFT_OUT: dict[Reason, str] = {
    "alone": "that only one study has",
    "changed": "whose content differs between the studies",
    "bad": "that could not be studied",
    "excluded": "excluded by a reviewer",
    "unknown": "with no true class",
    "foreign": "of a class that only one model has",
    "disputed": "whose true class differs between the studies",
    "unrecorded": "whose labels an earlier version did not all record",
}
SENSITIVITY = "Sensitivity is the share of each true class that a model finds, here with its 95% interval."
RELIANCE = (
    "Each part's share of the evidence, in the pictures that a model puts in the class. "
    "A change is clear where the two 95% intervals lie apart, and a dash marks a share that could not be measured."
)
OWN_CLASS = "Pictures of such a class are left out, and for the others it is a wrong answer."
UNJUDGED_LABEL = "Such a label is not judged."
GONE = "The study that was chosen for comparison is no longer where it was."
MOST_NAMED, MOST_ROWS = 5, 60


def model_names(earlier: Findings, later: Findings) -> tuple[Name, Name]:
    """Two versions often have one file name."""
    old, new = earlier.manifest.model, later.manifest.model
    same = old.name == new.name
    return Name(old.name + " (earlier)" * same), Name(new.name + " (later)" * same)


def headline(versus: Versus) -> Sentence:
    old, new = model_names(versus.earlier, versus.later)
    so_far = "" if versus.is_finished else " so far"
    if not versus.judged:
        differing = f"{len(versus.differing):,} of {count(len(versus.pairs), 'picture')}{so_far}"
        return [new, " and ", old, f" disagree about {differing}. No true class says which of them is right."]
    before, after = (_accuracy_text(each) for each in versus.accuracy)
    fixed, broken, both = map(len, (versus.fixed, versus.newly_wrong, versus.wrong_in_both))
    return [
        *("Compared with ", old, f" on the same {count(versus.judged, 'picture')}{so_far}, ", new),
        f" is newly wrong about {broken:,} and has fixed {fixed:,}; both are wrong about {both:,}.",
        f" Accuracy goes from {before} to {after}.",
    ]


def verdict(versus: Versus) -> Sentence:
    """A p-value is no chance that the models are equal, and a large one is no proof that they are."""
    if (p := versus.p_value) is None:
        return []
    _, new = model_names(versus.earlier, versus.later)
    test = f"McNemar's exact test, p {'< 0.001' if p < 0.001 else f'= {_p_text(p)}'}"
    low, high = versus.interval
    if not versus.is_significant:
        reach = f"from {100 * -low:.1f} percentage points worse to {100 * high:.1f} better"
        reach = reach if low < 0 < high else f"{points(low)} to {points(high)} percentage points"
        return [
            f"These pictures do not show that either model is more accurate ({test}). Nor do they show that the two "
            "are equally good: ",
            *(new, f" could be {reach} (95% interval)."),
        ]
    is_better = len(versus.fixed) > len(versus.newly_wrong)
    least, most = (100 * each for each in ((low, high) if is_better else (-high, -low)))
    odds = "fewer than 1 in 1,000" if p < 0.001 else f"about 1 in {1 / p:,.0f}"
    return [
        *("On pictures like these, ", new, f" is {'more' if is_better else 'less'} accurate, "),
        f"by {100 * abs(versus.gain or 0):.1f} percentage points (95% interval {least:.1f} to {most:.1f}). ",
        f"Two equally accurate models would differ this much in {odds} such comparisons ({test}).",
    ]


def reliance_sentence(versus: Versus) -> Sentence:
    """On the largest clear rise, since the shares that fall only make room for it."""
    if all(each.change is None for each in versus.reliance):
        return []
    clear = [each for each in versus.reliance if each.is_clear]
    if not clear:
        return ["No part's share of the evidence has clearly changed."]
    most = max(clear, key=lambda each: ((each.change or 0) > 0, abs(each.change or 0)))
    shares = (percent(each.share or 0) for each in (most.earlier, most.later) if each)
    where = [Name(most.part), " in the evidence for ", Name(versus.classes.names[most.index])]
    return ["Reliance has changed: the share of ", *where, f" goes from {' to '.join(shares)}."]


def corrections(versus: Versus) -> str:
    """They make the comparison's figures differ from the study's own."""
    if not (number := len(versus.corrected_elsewhere)):
        return ""
    return (
        f"The comparison follows {count(number, 'correction')} in the other study, which this one's own figures lack."
    )


def notes(versus: Versus) -> list[Note]:
    """They name no file."""
    return [*(Note(text, True) for text in _warnings(versus)), *map(Note, _remarks(versus))]


def _warnings(versus: Versus) -> Iterator[str]:
    sides = list(zip(model_names(versus.earlier, versus.later), (versus.earlier, versus.later), strict=True))
    for name, each in sides:
        if not each.is_finished:
            yield f"The study of {name} is unfinished: {len(each.rows):,} of {each.manifest.pictures:,} are done."
    yield from filter(None, [corrections(versus)])
    reasons = [each for each in LEFT_OUT if versus.left_out[each] and (versus.judged or each != "unknown")]
    if reasons:
        counts = ([f"{count(versus.left_out[each], 'picture')} {LEFT_OUT[each]}"] for each in reasons)
        yield f"Left out for both models: {''.join(listed(counts))}."
    classes = versus.classes
    for (name, each), numbers in zip(sides, (classes.of_earlier, classes.of_later), strict=True):
        unused = each.manifest.model.labels.unused
        if own := [number for index, number in numbers.items() if number not in classes.shared and index not in unused]:
            yield f"Only {name} has {_named(own, versus)}. {UNJUDGED_LABEL if classes.is_multi_label else OWN_CLASS}"
    old, new = versus.earlier.manifest, versus.later.manifest
    if all(each.model.labels == Labels.numbered(len(each.model.labels.names)) for each in (old, new)):
        yield "Neither model names its classes, so they are taken to be in the same order."
    if old.plan.region != new.plan.region:
        yield "The two studies look at different regions of the pictures."
    if not old.model.profile.confirmed:
        yield f"The set-up of {sides[0][0]} is unconfirmed, so pictures may be prepared differently from its training."


def _remarks(versus: Versus) -> Iterator[str]:
    old, new = versus.earlier.manifest, versus.later.manifest
    if old.model.sha256 == new.model.sha256:
        is_same = replace(old.model, name="") == replace(new.model, name="")
        yield f"Both studies are of one model file, with {'the same set-up' if is_same else 'different set-ups'}."
    if unchecked := sum(not (pair.earlier.row.content and pair.later.row.content) for pair in versus.pairs):
        yield f"Paired by name alone, since an earlier version kept no record of the content: {unchecked:,}."
    if study_wording.question(old).casefold() != study_wording.question(new).casefold():
        yield "The studies ask different questions, so their evidence may differ for that reason too."
    if max(len(versus.sensitivity), len(versus.reliance)) > MOST_ROWS:
        yield f"A table shows at most the {MOST_ROWS} lines that changed most."
    if versus.reliance and old.parts_sha256 != new.parts_sha256:
        yield "The studies outline the parts differently, which may change the reliance too."


def sensitivity_rows(versus: Versus) -> list[list[str]]:
    """With a header, and all pictures last."""
    shown = _most_changed(list(versus.sensitivity.items()), lambda each: each[1][1].hits - each[1][0].hits)
    rates = [(versus.classes.names[index], each) for index, each in shown]
    return [
        ["True class", "Pictures", *model_names(versus.earlier, versus.later), "Change"],
        *(
            [name, f"{old.total:,}", old.text, new.text, points((new.hits - old.hits) / old.total)]
            for name, (old, new) in (*rates, ("All (accuracy)", versus.accuracy))
            if old.total
        ),
    ]


def reliance_rows(versus: Versus) -> list[list[str]]:
    """With a header."""
    rows = [["Class", "Part", *model_names(versus.earlier, versus.later), "Change"]]
    for each in _most_changed(versus.reliance, lambda each: each.change or 0):
        change = "–" if each.change is None else points(each.change) + ", clear" * each.is_clear
        rows.append([versus.classes.names[each.index], each.part, _share(each.earlier), _share(each.later), change])
    return rows


def truth_text(pair: Pair, versus: Versus) -> str:
    return "–" if pair.truth is None else _named(pair.truth, versus)


def said_text(answer: Answer, versus: Versus) -> str:
    return _named(answer.said, versus)


def caption(pair: Pair, answer: Answer, versus: Versus) -> list[Note]:
    """Under one model's side of a picture: what it says, whether that is right, and what its evidence is."""
    manifest = (versus.earlier if answer is pair.earlier else versus.later).manifest
    says, *found = study_wording.caption(msgspec.structs.replace(answer.row, truth=None), manifest)
    text = f"Says {said_text(answer, versus)}" if versus.classes.is_multi_label else says.text
    if answer.is_right is not None:
        verb = "has" if versus.classes.is_multi_label else "is"
        text += ", and is right" if answer.is_right else f", but it {verb} {truth_text(pair, versus)}"
    evidence = Note(" ".join(each.text for each in found), any(each.warning for each in found))
    return [Note(text, answer.is_right is False), evidence if answer.row.searched else Note(answer.row.sentence)]


def points(share: float) -> str:
    return f"{100 * share:+.1f}".replace("-", "−") if round(share, 3) else "0"


def _most_changed(lines: Sequence[T], change: Callable[[T], float]) -> list[T]:
    """In their own order."""
    places = sorted(range(len(lines)), key=lambda at: -abs(change(lines[at])))[:MOST_ROWS]
    return [lines[at] for at in sorted(places)]


def _accuracy_text(rate: Rate) -> str:
    """With the digit that the difference has, so that the figures add up."""
    share = rate.hits / rate.total
    return f"{share:.1%}" if 0.001 <= share <= 0.999 else percent(share)


def _p_text(p: float) -> str:
    """With a further digit where rounding would hide on which side of 0.05 it is."""
    return next(text for digits in range(2, 18) if (float(text := f"{p:.{digits}g}") < 0.05) == (p < 0.05))


def _share(part: PartFigures | None) -> str:
    return f"{part.share or 0:.0%} ({part.low or 0:.0%} to {part.high or 0:.0%})" if part else "–"


def _named(numbers: Collection[int], versus: Versus) -> str:
    names = [versus.classes.names[each] for each in sorted(numbers)] or ["no label"]
    if len(names) > MOST_NAMED + 1:
        names[MOST_NAMED:] = [f"{len(names) - MOST_NAMED:,} more"]
    return "".join(listed([name] for name in names))
