"""Shorter names for display, where a class is named by a list of synonyms. Stored and exported labels stay whole."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from counterlens.core.models.classifier import ModelRecord, Prediction
from counterlens.core.results.traces import Trace

Scored = TypeVar("Scored", Prediction, Trace)
MANY_CLASSES = 100
"""Among fewer, what follows a comma is more likely a distinction, as in "Carcinoma, in situ"."""


def shortened(scored: Scored, model: ModelRecord) -> Scored:
    """Named by what stands before the first comma, unless another class starts the same."""
    return replace(scored, label=_short_names(model.labels.names).get(scored.label, scored.label))


@lru_cache(maxsize=2)
def _short_names(names: tuple[str, ...]) -> dict[str, str]:
    if len(names) < MANY_CLASSES:
        return {}
    firsts = [name.partition(", ")[0] or name for name in names]
    uses = Counter(map(str.casefold, firsts))
    return {name: first for name, first in zip(names, firsts, strict=True) if uses[first.casefold()] == 1}
