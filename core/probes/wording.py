"""A probe in words, as a table and as JSON. A conclusion is drawn only where a step differs from its control."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from counterlens.core.models.scales import percent
from counterlens.core.probes.kinds import EDIT, PART, STAMP, STANDARD
from counterlens.core.probes.results import UNRECOGNISED, Effect, ModelEffects, ProbeResult
from counterlens.core.results.phrases import Name, Note, Sentence, count, listed
from counterlens.core.studies.recurring import Group
from counterlens.core.validation.rates import Rate

CONTROLS = {STAMP: "a plain patch", PART: "as much area elsewhere", EDIT: "a slight shift", STANDARD: "a slight shift"}
MOST_CLASSES, MOST_STEPS = 3, 3
LARGE_MARK, FEWEST_PIXELS = 0.05, 4
REMARK = (
    "A probe makes one change to every picture and counts the answers that change. Intervals are 95%. An effect is "
    "called clear only where its interval lies wholly above that of the control."
)


def title(result: ProbeResult) -> str:
    kind, subject = result.record.kind, result.record.subject
    if kind == STAMP:
        return f"Stamping “{subject}”" if subject else "Stamping the mark"
    return {PART: f"Removing “{subject}”", EDIT: f"{subject}, at rising strengths"}.get(kind, "The standard set")


def entry(result: ProbeResult) -> str:
    """Two lines for a list."""
    own = result.models[0]
    if own.turns and (turned := own.steps[0].turned):
        return f"{title(result)}\n{_share(turned)} turn to {result.target}"
    if clear := [own.steps[at].changed for at in result.judged_steps if own.changes(at)]:
        most = _share(max(clear, key=lambda rate: rate.hits))
        return f"{title(result)}\n{f'Up to {most}' if len(own.steps) > 1 else most} of the answers change"
    return f"{title(result)}\nNo clear effect{f' on {own.name}' * (len(result.models) > 1)}"


def sentence(result: ProbeResult) -> Sentence:
    """The finding for each model, with its control."""
    kind, pieces = result.record.kind, list[str]()
    for at, (name, model) in enumerate(zip(_model_names(result), result.models, strict=True)):
        if not model.pictures:
            pieces += [" ", name, " has no picture left that this probe applies to."]
        elif kind == STAMP:
            pieces += [" ", *_stamped(result, name, model, is_first=not at)]
        elif kind == PART:
            pieces += [" ", *_removed(result, name, model)]
        else:
            pieces += [" ", *(_edited if kind == EDIT else _standard)(result, name, model)]
    if result.record.mark and (area := result.record.altered / result.record.seen) > LARGE_MARK:
        pieces.append(f" The mark covers {percent(area)} of the picture, so it may be part of the specimen itself.")
    elif result.record.mark and result.record.altered < FEWEST_PIXELS:
        pieces.append(f" At the model's size the mark alters only {count(result.record.altered, 'pixel')}.")
    return pieces[1:]


def notes(result: ProbeResult, *, may_name_files: bool = True) -> list[Note]:
    found, covered = [], len(result.rows)
    if missing := result.expected - covered - len(result.unreadable):
        text = f"This probe covers {covered:,} of the study's {count(result.expected, 'picture')}; run it again"
        found.append(Note(f"{text} for the {missing:,} that it lacks.", warning=True))
    if result.unreadable:
        reason = f" {result.unreadable[min(result.unreadable)]}" * may_name_files
        found.append(Note(f"{count(len(result.unreadable), 'picture')} could not be probed.{reason}", warning=True))
    if result.absent_model:
        found.append(Note(f"It was not run on {result.absent_model}; run it again for both models.", warning=True))
    if lacking := covered - result.pictures:
        found.append(Note(f"The part is not in {count(lacking, 'picture')}, which the figures leave out."))
    if result.record.mark:
        found.append(
            Note(f"The mark covers {percent(result.record.altered / result.record.seen)} of what the model sees.")
        )
    return [*found, Note(result.record.method)]


def tables(result: ProbeResult) -> dict[str, list[list[str]]]:
    """For each model, under a header, a row for each step and for the control."""
    target, control = result.target, f"Control: {CONTROLS[result.record.kind]}"
    header = [
        "Change",
        "Answers changed",
        *[f"Other classes turned to {target}"] * bool(target),
        "To",
        "Beyond control",
    ]
    made: dict[str, list[list[str]]] = {}
    for name, model in zip(_model_names(result), result.models, strict=True):
        rows = made[name] = [header]
        for at, (step, effect) in enumerate(
            zip([*result.record.steps, control], [*model.steps, model.control], strict=True)
        ):
            verdict = ("Yes" if model.is_clear(at) else "No") if at in result.judged_steps else ""
            rates = map(_counted, [effect.changed, *[effect.turned] * bool(target)])
            rows.append([step, *rates, _destinations(effect), verdict])
    return made


def table(result: ProbeResult) -> list[list[str]]:
    """All of `tables` in one."""
    own, *other = (made := tables(result)).values()
    rows = ([name * (not at), *row] for name, each in made.items() for at, row in enumerate(each[1:]))
    return [["Model", *own[0]], *rows] if other else own


def step_title(result: ProbeResult, step: int) -> str:
    record = result.record
    return f"{record.subject}: {record.steps[step]}" if record.kind == EDIT else record.steps[step]


def captions(result: ProbeResult, said: Sequence[tuple[str, str, str]], column: int) -> list[str]:
    """What each model says of an example: before (0), after (1) or for the control (2)."""
    if len(said) == 1:
        return [said[0][column]]
    return [f"{name}: {own[column]}" for name, own in zip(_model_names(result), said, strict=True)]


def suggestion(group: Group, classes: Sequence[str]) -> Sentence:
    what = ["“", Name(group.name), "”"] if group.name else ["The top group"]
    wrong = "all" if group.mistakes == len(group.rows) > 1 else f"{group.mistakes:,}"
    mistakes = f", {wrong} of them wrong" * bool(group.mistakes)
    return [
        *what,
        " is evidence for ",
        Name(classes[group.predicted]),
        f" in {count(len(group.rows), 'picture')}{mistakes}.",
    ]


def probe_summary(result: ProbeResult) -> dict[str, Any]:
    """A probe's result as plain data, as `counterlens probe --json` prints it."""
    record, (own, *other) = result.record, (_model_data(result, each) for each in result.models)
    return {
        "probe": record.kind,
        "subject": record.subject or None,
        "target": result.target or None,
        **own,
        "unreadable": len(result.unreadable),
        "baseline": next(iter(other), None),
        "seed": record.seed,
        "sentence": "".join(sentence(result)),
        "notes": [note.text for note in notes(result)],
    }


def _model_data(result: ProbeResult, model: ModelEffects) -> dict[str, Any]:
    """The top level is the last step, which is the whole change. The standard set has no such step."""
    steps = [
        {
            "step": step,
            **_effect_data(effect),
            "clear": model.is_clear(at) if at in result.judged_steps else None,
        }
        for at, (step, effect) in enumerate(zip(result.record.steps, model.steps, strict=True))
    ]
    whole = {
        key: None if result.record.kind == STANDARD else value for key, value in steps[-1].items() if key != "step"
    }
    return {
        "model": model.name,
        "pictures": model.pictures,
        **whole,
        "steps": steps,
        "control": _effect_data(model.control),
    }


def _effect_data(effect: Effect) -> dict[str, Any]:
    turned = effect.turned
    return {
        "changed": effect.changed.hits,
        "to": dict(effect.to.most_common()),
        "from": dict(effect.lost.most_common()),
        "share": effect.changed.as_data(),
        "turned": turned and {"pictures": turned.total, "changed": turned.hits, **turned.as_data()},
    }


def _model_names(result: ProbeResult) -> list[Name]:
    own, *other = (each.name for each in result.models)
    return [Name(own), *(Name(f"{each} (compared)" if each == own else each) for each in other)]


def _stamped(result: ProbeResult, name: Name, model: ModelEffects, *, is_first: bool) -> Sentence:
    effect, control, target = model.steps[0], model.control, Name(result.target)
    start = ["For ", name, f", {title(result)[0].lower()}{title(result)[1:]}" if is_first else ", it"]
    patch = "a plain patch of its shape" if is_first else "the patch"
    if not (effect.turned and control.turned and effect.turned.total) or (model.changes(0) and not model.turns):
        end = "so the mark sways the model" if model.changes(0) else _unshown(effect.changed)
        return [*start, *_changes(effect), f"; {patch} changes {_share(control.changed)}, {end}."]
    turns = [
        f" turns {_share(effect.turned)} of the pictures of other classes to ",
        target,
        f" {_basis(effect.turned)}",
    ]
    verdict = [", so this model takes the mark for ", target] if model.turns else [f", {_unshown(effect.turned)}"]
    return [*start, *turns, f"; {patch} turns {_share(control.turned)}", *verdict, "."]


def _unshown(rate: Rate) -> str:
    return "so the mark is not shown to do more than that" if rate.hits else "so no effect of the mark is shown"


def _removed(result: ProbeResult, name: Name, model: ModelEffects) -> Sentence:
    start = ["For ", name, ", removing “", Name(result.record.subject), "”", *_changes(model.steps[0])]
    end = "so the model relies on this part" if model.changes(0) else "so this part is not shown to matter more"
    return [*start, f"; removing as much elsewhere changes {_share(model.control.changed)}, {end}."]


def _edited(result: ProbeResult, name: Name, model: ModelEffects) -> Sentence:
    record, control = result.record, _share(model.control.changed)
    start = ["For ", name, f", the edit “{record.subject.lower()}” at {record.steps[-1]}", *_changes(model.steps[-1])]
    first = next((record.steps[at] for at in result.judged_steps if model.changes(at)), None)
    end = f"The effect is clear from {first}" if first else "No strength has a clear effect"
    return [*start, f"; a slight shift changes {control}. {end}."]


def _standard(result: ProbeResult, name: Name, model: ModelEffects) -> Sentence:
    clear = sorted(filter(model.changes, result.judged_steps), key=lambda at: -model.steps[at].changed.hits)
    control, tried = _share(model.control.changed), len(result.judged_steps)
    worst = [[f"{_lowered(result.record.steps[at])} ({_share(model.steps[at].changed)})"] for at in clear[:MOST_STEPS]]
    pieces = [
        "For ",
        name,
        f", {len(clear) or 'none'} of {tried} everyday edits change{'s' * (len(clear) < 2)} clearly",
    ]
    pieces.append(f" more answers than a slight shift ({control})")
    if worst:
        pieces += [", most of all " if len(clear) > MOST_STEPS else ": ", *listed(worst)]
    given, number = model.steps[0].given.most_common(1)[0]
    blank = [". A blank field gets ", given if given == UNRECOGNISED else Name(given)]
    return [*pieces, *blank, f" for {_share(Rate(number, model.pictures))} of the pictures."]


def _changes(effect: Effect) -> Sentence:
    pieces = [f" changes {_share(effect.changed)} of the answers {_basis(effect.changed)}"]
    for name, number in effect.to.most_common(1):
        if 2 * number > effect.changed.hits:
            pieces += [", all to " if number == effect.changed.hits else ", mostly to ", Name(name)]
    return pieces


def _destinations(effect: Effect) -> str:
    """A multi-label model may drop a label and gain none."""
    dropped = Counter({f"without {name}": number for name, number in effect.lost.items()})
    ways = effect.to if effect.to.total() >= effect.changed.hits else effect.to + dropped
    shown = [f"{name} {number:,}" for name, number in ways.most_common(MOST_CLASSES)]
    return ", ".join(shown) + ", …" * (len(ways) > MOST_CLASSES) or "–"


def _lowered(step: str) -> str:
    return step if step[:2].isupper() else step[0].lower() + step[1:]


def _share(rate: Rate) -> str:
    return percent(rate.value or 0)


def _basis(rate: Rate) -> str:
    return f"({rate.hits:,} of {rate.total:,}; {rate.range_text})"


def _counted(rate: Rate | None) -> str:
    return f"{rate.hits:,} of {rate.total:,}: {rate.text}" if rate and rate.total else "–"
