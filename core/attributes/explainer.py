"""Explains one picture with one classifier, in terms of attributes."""

import time
from dataclasses import replace
from functools import lru_cache

import numpy as np

from counterlens.core.arrays import Floats, Mask
from counterlens.core.attributes.borrowing.borrowed import Borrowed, Recipient
from counterlens.core.attributes.borrowing.examples import Examples
from counterlens.core.attributes.borrowing.lending import Borrower, Lending, lend
from counterlens.core.attributes.edit_proposals import EditProposer
from counterlens.core.attributes.explanation import AttributeExplanation, ChangedPicture
from counterlens.core.attributes.game import AttributeGame, outcome_of
from counterlens.core.attributes.generated import Generated
from counterlens.core.attributes.packs.pack import Sample, load_pack
from counterlens.core.attributes.photo_edits import PHOTO_EDITS, Edited
from counterlens.core.attributes.proposals import ClassifiedPack
from counterlens.core.attributes.settings import (
    BORROWED,
    DEFAULT_STRENGTH,
    EDITS,
    LOG_ODDS,
    AttributeChange,
    AttributeSettings,
    direction_of,
)
from counterlens.core.attributes.variations import Request, Variations, by_attribute, request_for
from counterlens.core.errors import InputError
from counterlens.core.images.geometry import Box
from counterlens.core.images.picture import Picture
from counterlens.core.models.classifier import Classifier
from counterlens.core.parts.taught import Proposal
from counterlens.core.results.goals import Goal, goal_for
from counterlens.core.results.identity import digest_of
from counterlens.core.results.traces import traces_of
from counterlens.core.shapley.values import ShapleyValues, shapley_values
from counterlens.core.tasks import LiveTask, Progress, Task, relayed

STRENGTHENING_STEPS = 14

Source = ClassifiedPack | Examples | None
"""What `open_attributes` gives: a pack, examples to borrow from, or nothing for photo edits."""


def explain_attributes(
    classifier: Classifier,
    source: Picture | Sample,
    settings: AttributeSettings,
    *,
    census: Source = None,
    crop: Box | None = None,
    region: Mask | None = None,
) -> LiveTask[AttributeExplanation, AttributeExplanation]:
    """The table for one picture. Progress carries rough results.

    For many pictures, pass the same `census` (from `open_attributes`), so that the pack is loaded once; borrowing
    always needs one. `crop` is the part of the picture that the model sees. `region`, boolean H×W at the model's input
    size, confines photo edits.
    Raises `InputError` for an unknown attribute or class, and for a picture that the pack cannot reproduce.
    """
    classified = census or (yield from open_pack(classifier, settings.attributes))
    explainer = AttributeExplainer(classifier, source, classified, settings, crop=crop, region=region)
    return (yield from explainer.explain(settings))


def open_pack(classifier: Classifier, attributes: str) -> Task[ClassifiedPack | None]:
    """A pack by name or path, loaded for use with `classifier`, or None for "edits". Raises `InputError`."""
    if attributes == BORROWED:
        raise InputError("Borrowing needs its examples opened: pass what open_attributes gives as the census.")
    return None if attributes == EDITS else ClassifiedPack(classifier, (yield from load_pack(attributes)))


def check_question(classifier: Classifier, classified: Source, settings: AttributeSettings) -> None:
    """Raise `InputError` for what would be wrong with any picture."""
    if isinstance(classified, Examples):
        by_attribute(settings.changes, classified.names)
        if down := [each.name for each in settings.changes if each.direction == "down"]:
            raise InputError(f"“{down[0]}” is borrowed from the donor, so it cannot go down; give “up”.")
    else:
        by_attribute(settings.changes, classified.pack.manifest.attributes if classified else tuple(PHOTO_EDITS))
    for wanted in (settings.towards, settings.scored):
        if wanted is not None:
            classifier.find_class(wanted, np.zeros(len(classifier.labels.names)))
    if settings.score == LOG_ODDS and classifier.rule.is_raw:
        raise InputError("This model gives a score on a scale of its own, which has no log-odds.")
    if isinstance(classified, ClassifiedPack):
        classified.pack.predictor(settings.keep_rest)


class AttributeExplainer:
    """Keeps its pictures for further questions, which must have the same `keep_rest` and `seed`."""

    def __init__(
        self,
        classifier: Classifier,
        source: Picture | Sample,
        classified: Source,
        settings: AttributeSettings,
        *,
        crop: Box | None = None,
        region: Mask | None = None,
        shown: Picture | None = None,
        outlines: Proposal | None = None,
    ) -> None:
        """`shown` is the open picture, which for a sample may have been rendered by another processor.

        `outlines` are the picture's own, for borrowing, in place of those that the taught parts propose.
        """
        self.classifier, self._source, self._region, self._settings = classifier, source, region, settings
        self.variations: Variations
        if classified and region is not None:
            raise InputError("Only photo edits can be confined to segments; other attributes choose their own.")
        examples, classified = (classified, None) if isinstance(classified, Examples) else (None, classified)
        self._examples, self._classified = examples, classified
        if examples and isinstance(source, Picture):
            specimen, self._doubtful = examples.outlined(source, crop, outlines)
            self._recipient = Recipient(specimen, examples.players, settings.seed)
            self.variations = Borrowed(self._recipient, specimen)  # Until a question names the donors.
        elif classified:
            self.variations = Generated(classified.pack, source, classifier.profile, crop, keep_rest=settings.keep_rest)
        elif isinstance(source, Picture):
            self.variations = Edited(classifier.profile.model_input(source, crop), region, settings.seed)
        else:
            raise InputError("Only a pack has samples; give a picture, or a pack.")
        picture = source if isinstance(source, Picture) else shown or (classified and classified.pack.picture(source))
        assert picture
        self._digest = digest_of(picture)
        self.logits = self._score((0.0,) * len(self.variations.names))
        self.predicted = classifier.prediction(self.logits)

    def propose(self, towards: str | int, *, strengthen: bool = False) -> Task[tuple[AttributeChange, ...]]:
        target, present = self._target(towards), self.variations.present
        if self._examples:
            return (yield from self._lend(replace(self._settings, changes=(), towards=target, donor=None))).changes
        if self._classified and present is not None:
            request = yield from self._classified.propose(present, target)
            request = tuple(DEFAULT_STRENGTH * amount for amount in request)
        else:
            assert isinstance(self.variations, Edited)
            proposer = EditProposer(self.classifier, self.variations, self.logits, target)
            request = yield from proposer.propose(strengthen=strengthen)
        named = zip(self.variations.names, request, strict=True)
        return tuple(AttributeChange(name, direction_of(amount), abs(amount)) for name, amount in named if amount)

    def preview(
        self, changes: tuple[AttributeChange, ...], settings: AttributeSettings | None = None
    ) -> Task[ChangedPicture]:
        """Borrowing takes its class and donor from `settings`, by default those that this was made with."""
        yield Progress("Rendering")
        variations = self.variations  # A question in another thread may take up another donor.
        if self._examples and changes:
            variations = (yield from self._lend(replace(settings or self._settings, changes=changes))).variations
        request = request_for(changes, variations)
        logits = self.classifier(variations.render(request)[None])[0]
        return outcome_of(variations, request, self.classifier.prediction(logits))

    def explain(self, settings: AttributeSettings) -> LiveTask[AttributeExplanation, AttributeExplanation]:
        """Progress carries an unsettled result, as soon as there are rough values."""
        started = time.perf_counter()
        check_question(self.classifier, self._examples or self._classified, settings)
        target = None if settings.towards is None else self._target(settings.towards)
        scored = self.predicted.index if target is None else target
        if settings.scored is not None:
            scored = self.classifier.find_class(settings.scored, self.logits)
        lending = (yield from self._lend(settings)) if self._examples else None
        changes = lending.changes if lending else settings.changes
        if not changes and target is not None:
            changes = yield from self.propose(target, strengthen=settings.strengthen)
        request = request_for(changes, self.variations)
        if not any(request):
            raise InputError("No change is requested; turn an attribute up or down, or name a class to go towards.")
        if settings.strengthen:
            request = yield from self._strengthened(request, target)
        game = self.classifier, self.variations, request, self.logits, scored, settings.score
        table = lending.table if lending else AttributeGame(*game)
        source, pack = self._source, self._classified.pack if self._classified else None
        rival = scored if target is None and scored != self.predicted.index else target

        @lru_cache(maxsize=1)
        def result(shares: ShapleyValues, settled: bool) -> AttributeExplanation:
            contributions = table.contributions(shares)
            pictures, logits = table.steps(contributions if settled else None)
            explanation = AttributeExplanation(
                name=source.name,
                sample=source.seed if isinstance(source, Sample) else None,
                model=self.classifier.record,
                pack=pack.manifest.name if pack else None,
                pack_sha256=pack.sha256 if pack else None,
                settings=replace(settings, changes=changes),
                region=self._region,
                predicted=self.predicted,
                outcome=table.outcome,
                target=None if target is None else self.classifier.prediction(logits[-1], target),
                class_changed=self._meets(None, logits[-1]) or self._meets(target, logits[-1]),
                target_reached=target is not None and self._meets(target, logits[-1]),
                scored=(self.classifier.prediction(logits[0], scored), self.classifier.prediction(logits[-1], scored)),
                before=shares.before,
                after=shares.after + table.uncredited,
                contributions=contributions,
                pictures=pictures,
                traces=traces_of(self.classifier, logits, rival),
                exact=shares.exact,
                settled=settled,
                model_calls=table.game.calls,
                seconds=time.perf_counter() - started,
                picture_digest=self._digest,
            )
            return lending.described(explanation) if lending else explanation

        def with_rough_result(progress: Progress[ShapleyValues]) -> Progress[AttributeExplanation]:
            return progress.carrying(result(progress.provisional, False) if progress.provisional else None)

        sharing = shapley_values(table.value, table.game.players, budget=settings.budget, seed=settings.seed)
        shares = yield from relayed(sharing, with_rough_result)
        if not lending:
            return result(shares, True)
        whole = yield from lending.completed(result(shares, True), result(shares, False))
        return replace(whole, seconds=time.perf_counter() - started)

    def _lend(self, settings: AttributeSettings) -> Task[Lending]:
        """Makes the variations those of the donor to show."""
        assert self._examples
        if settings.towards is None:
            raise InputError("Borrowing needs a class to go towards, whose pictures lend.")
        borrower = Borrower(self._recipient, self._digest, self._doubtful, self.logits)
        lending = yield from lend(self._examples, borrower, settings, self._target(settings.towards))
        self.variations = lending.variations
        return lending

    def _score(self, request: Request) -> Floats:
        return self.classifier(self.variations.render(request)[None])[0]

    def _target(self, towards: str | int) -> int:
        target = self.classifier.find_class(towards, self.logits)
        if self._meets(target, self.logits):
            label = self.classifier.labels.names[target]
            raise InputError(f"The model already says “{label}”; choose another class to go towards.")
        return target

    def _goal(self, target: int | None) -> Goal:
        return goal_for(self.classifier.rule, self.logits, target)

    def _meets(self, target: int | None, logits: Floats) -> bool:
        return bool(self._goal(target).met(logits[None])[0])

    def _strengthened(self, request: Request, target: int | None) -> Task[Request]:
        """The mildest step from `request` to full strength that changes the class, or else full strength."""
        steps = np.linspace(request, np.sign(request), STRENGTHENING_STEPS + 1).round(3)
        steps[0] = request
        for done, step in enumerate(steps.tolist()):
            yield Progress("Strengthening the edits", done, len(steps), "steps")
            if self._meets(target, self._score(request := tuple(step))):
                break
        return request
