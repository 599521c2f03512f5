"""Brings together what is known of a model: from its files, from a profile, and from the user."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import is_file
from counterlens.core.images.geometry import Size
from counterlens.core.models.choice import ModelChoice
from counterlens.core.models.classifier import Classifier, ModelRecord
from counterlens.core.models.inputs import InputPort, possible_ports
from counterlens.core.models.label_search import labels_beside
from counterlens.core.models.metadata import Metadata, read_metadata
from counterlens.core.models.network import Network
from counterlens.core.models.outputs import OutputPort, obvious_port
from counterlens.core.models.profile import FITS, PRESETS, Profile, from_unit_range
from counterlens.core.models.profile_files import read_profile, remembered
from counterlens.core.models.rule import SINGLE, Rule
from counterlens.core.models.runner import Runner
from counterlens.core.tables.label_files import read_labels
from counterlens.core.tables.labels import Labels

QUESTIONS = {
    "values": f"does not say what values it expects; give --preprocess {'|'.join(PRESETS)}, or a profile",
    "size": "takes pictures of any size; give the size it was trained on with --size WxH",
    "output": "has several outputs that could be class scores; choose one with --output",
    "scores": "gives numbers that may or may not be probabilities; say which with --scores",
    "positive": "gives one score; say with --positive CLASS which class a high score means",
    "threshold": "gives one score with no fixed range; give the one at which your system decides with --threshold",
}


@dataclass(frozen=True, eq=False)
class Setup:
    """A model with all that is known of it. `profile` holds mere placeholders for the keys of `QUESTIONS` in `open`.

    `is_settled` says that the window has nothing to ask: the user has answered before, or the files state it all.
    """

    _runner: Runner
    name: str
    profile: Profile
    labels: Labels
    open: tuple[str, ...]
    metadata: Metadata
    is_settled: bool

    @property
    def path(self) -> Path:
        return self._runner.network.path

    @property
    def sha256(self) -> str:
        return self._runner.network.sha256

    @property
    def input(self) -> InputPort:
        return self._runner.input

    @property
    def outputs(self) -> dict[str, OutputPort]:
        return {port.name: port for port in self._runner.outputs}

    def with_profile_file(self, path: Path) -> "Setup":
        """Raises `InputError` for a profile that does not fit the model."""
        setup = set_up(self._runner.network, ModelChoice(str(self.path), str(path)))
        setup.classifier()
        return setup

    def answered(self, profile: Profile, labels: Labels) -> Classifier:
        """The classifier for the user's answers to all that was open."""
        return Classifier(self._runner, profile, labels, name=self.name)

    def classifier(self) -> Classifier:
        """Raises `InputError` while a question is open."""
        if self.open:
            options = {"output": self.outputs, "scores": self.outputs[self.profile.output or ""].meanings}
            names = "|".join(options.get(self.open[0], ()))
            raise InputError(f"{self.name} {QUESTIONS[self.open[0]]} {names}".strip() + ".")
        return self.answered(self.profile, self.labels)


def set_up(network: Network, choice: ModelChoice, built_in: Metadata | None = None) -> Setup:
    """The user's options outrank a profile, and that outranks what the model's files state."""
    name = choice.source if built_in else network.path.name
    metadata = built_in or read_metadata(network, possible_ports(network)[0].size)
    record = _profile_file(choice) or choice.record or remembered(network.sha256)
    runner = Runner(network, _known_size(choice, record, metadata))
    given = read_labels(choice.labels) if choice.labels else None
    output = choice.output or (record and record.profile.output)
    known = given or (record.labels if record else metadata.labels)
    chosen = runner.output_named(output) if output else obvious_port(runner.outputs, len(known.names) if known else 0)
    port = chosen or runner.outputs[0]
    if metadata.classes not in (None, port.columns):
        metadata = Metadata()
    if metadata.labels and not _fits(metadata.labels, port):  # Such files belong to another model in the same folder.
        metadata = Metadata() if "config.json" in metadata.sources else replace(metadata, labels=None)

    base = _recorded_profile(record, network) if record else _profile_from_metadata(runner, metadata, port)
    kept = record.labels if record and (record.sha256 != network.sha256 or _fits(record.labels, port)) else None
    named = given or kept or metadata.labels or (Labels(port.names) if port.names else None)
    if not named and chosen:
        metadata = _with_labels_beside(metadata, network, port)
    scores = choice.scores or (base.rule.scores if base.output in (None, port.name) else port.scores)
    port.check_kind(Rule(scores).scores, name)
    labels, positive = name_classes(named or metadata.labels, port, scores, choice.positive, name)
    rule = _chosen_rule(base.rule, scores, positive)
    if choice.scores:
        rule = replace(rule, overrides=port.contradicts(scores))
    if choice.thresholds:
        rule = _with_thresholds(rule, labels, choice.thresholds)
    deep = choice.deep.over(base.deep) if choice.deep else base.deep
    profile = replace(_prepared(base, choice, metadata), output=port.name, rule=rule, deep=deep)

    has_values = choice.preprocess or choice.mean or "mean" in metadata.profile or runner.input.dtype == "uint8"
    is_open = {
        "values": not (record or has_values),
        "size": not (runner.input.size or _known_size(choice, record, metadata)),
        "output": not chosen,
        "scores": not (choice.scores or choice.record or _is_kind_known(port, rule, record, network)),
        "positive": rule.is_single and positive is None and bool(given or not record),
        "threshold": rule.is_raw and not rule.thresholds,
    }
    asked = tuple(key for key in QUESTIONS if is_open[key])
    # Names that were merely found beside the model are shown to the user once.
    is_settled = not asked and bool(record or (profile.confirmed and named))
    return Setup(runner, name, profile, labels, asked, metadata, is_settled)


def _is_kind_known(port: OutputPort, rule: Rule, record: ModelRecord | None, network: Network) -> bool:
    """A profile prevails over what the output looks like only if the user said so, and of this very model."""
    if record is None or record.profile.output not in (None, port.name):
        return port.is_sure
    return not port.contradicts(rule.scores) or (rule.overrides and record.sha256 == network.sha256)


def name_classes(
    labels: Labels | None, port: OutputPort, scores: str, positive: str | None, model: str
) -> tuple[Labels, int | None]:
    """The labels for `port`, and for a single score the class that a high one means, if that is known."""
    if scores not in SINGLE:
        return labels.fitted(port.classes, model) if labels else Labels.numbered(port.classes), None
    if labels and len(labels.names) > 1:
        labels = labels.fitted(2, model)
        return labels, None if positive is None else find_label(labels, positive)
    if name := labels.names[0] if labels else positive:
        return Labels((f"not {name}", name)), 1
    return Labels(("low score", "high score")), 1


def _chosen_rule(known: Rule, scores: str, positive: int | None) -> Rule:
    """Thresholds hold only for as long as the scores mean what they did."""
    rule = known if known.scores == scores else Rule(scores)
    return rule if positive is None or positive == rule.positive else replace(rule, thresholds=(), positive=positive)


def _with_thresholds(rule: Rule, labels: Labels, thresholds: Iterable[tuple[str, float]]) -> Rule:
    """`rule` with thresholds given by class name, as in `ModelChoice`."""
    found: dict[int, float] = {}
    for name, value in sorted(thresholds, key=lambda each: bool(each[0])):
        if name:
            found[find_label(labels, name)] = value
        elif rule.is_single or rule.is_multi_label:
            found |= dict.fromkeys([rule.positive] if rule.is_single else range(len(labels.names)), value)
        else:
            raise InputError(f"Say which class the threshold is for, as in “{labels.names[-1]}={value:g}”.")
    return replace(rule, thresholds=tuple(sorted(found.items())))


def find_label(labels: Labels, name: str) -> int:
    if (index := labels.find(name)) is None:
        raise InputError(f"The model has no class “{name}”; {labels.suggest(name)}.")
    return index


def _fits(labels: Labels, port: OutputPort) -> bool:
    with suppress(InputError):
        return len(labels.names) == port.columns or bool(labels.fitted(port.classes, ""))
    return False


def _with_labels_beside(metadata: Metadata, network: Network, port: OutputPort) -> Metadata:
    """Not for a single score, since no list says which of its two names a high one means."""
    if port.columns > 1 and (found := labels_beside(network.path, lambda labels: _fits(labels, port))):
        labels, file = found
        return replace(metadata, labels=labels, sources=(*metadata.sources, file))
    return metadata


def _profile_file(choice: ModelChoice) -> ModelRecord | None:
    if choice.preprocess is None or choice.preprocess.lower() in PRESETS:
        return None
    if not is_file(Path(choice.preprocess)):
        raise InputError(f"“{choice.preprocess}” is neither a profile file nor one of {', '.join(PRESETS)}.")
    return read_profile(Path(choice.preprocess))


def _known_size(choice: ModelChoice, record: ModelRecord | None, metadata: Metadata) -> Size | None:
    if choice.size:
        return Profile(choice.size).size  # Refuses an impossible one before the model is tried at it.
    return record.profile.size if record else metadata.profile.get("size")


def _recorded_profile(record: ModelRecord, network: Network) -> Profile:
    return replace(record.profile, confirmed=record.profile.confirmed and record.sha256 == network.sha256)


def _profile_from_metadata(runner: Runner, metadata: Metadata, port: OutputPort) -> Profile:
    profile = Profile(runner.size).with_preset("0..255" if runner.input.dtype == "uint8" else "0..1")
    rule = Rule(metadata.scores if metadata.scores and not port.contradicts(metadata.scores) else port.scores)
    return replace(profile, **metadata.profile, rule=rule)


def _prepared(base: Profile, choice: ModelChoice, metadata: Metadata) -> Profile:
    """`base` with the user's options. It stays confirmed only if they change nothing."""
    profile = _shaped(base, choice)
    if (preset := (choice.preprocess or "").lower()) in PRESETS:
        profile = profile if preset == base.preset else profile.with_preset(preset)
        profile = replace(profile, bgr=PRESETS[preset].bgr or metadata.profile.get("bgr", False))
    if choice.mean or choice.deviation:
        if not (choice.mean and choice.deviation):
            raise InputError("Give a mean and a deviation together.")
        profile = replace(profile, mean=from_unit_range(choice.mean), deviation=from_unit_range(choice.deviation))
    profile = replace(profile, bgr=profile.bgr or choice.bgr)
    return profile if profile == base else replace(profile, confirmed=False)


def _shaped(base: Profile, choice: ModelChoice) -> Profile:
    size, resize = choice.size or base.size, choice.resize
    if choice.fit and resize:
        raise InputError("Give --fit or --resize, not both.")
    if choice.fit and choice.fit not in FITS:
        raise InputError(f"“{choice.fit}” is no way to fit a picture; choose from {', '.join(FITS)}.")
    if choice.fit:
        profile = replace(base, size=size, crop=FITS[choice.fit].crop, resize=None)
    elif resize or base.resize:
        profile = base.with_resize(resize or base.resizing.in_proportion(base.size, size), size)
    else:
        profile = replace(base, size=size)
    if choice.rounding or choice.resampling not in (None, profile.resampling):
        profile = profile.with_resize(replace(profile.resizing, rounding=choice.rounding or profile.resizing.rounding))
    return replace(profile, resampling=choice.resampling or profile.resampling)
