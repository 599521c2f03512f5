"""Remembers scores by picture, so that they outlast an edit of the segments."""

import hashlib
from collections import OrderedDict

import numpy as np

from counterlens.core.arrays import Floats, Pixels
from counterlens.core.game import Scorer

MOST_PICTURES = 20_000


class ScoreMemory:
    """A scorer that passes on only the pictures it has not seen. After an edit, most of a search's are the same."""

    def __init__(self, score: Scorer) -> None:
        self._score = score
        self._logits: OrderedDict[bytes, Floats] = OrderedDict()

    def __call__(self, pictures: Pixels) -> Floats:
        keys = [hashlib.sha256(np.ascontiguousarray(picture).data).digest() for picture in pictures]
        rows = {key: row for key in keys if (row := self._logits.get(key)) is not None}
        if unseen := {key: index for index, key in enumerate(keys) if key not in rows}:
            rows.update(zip(unseen, self._score(pictures[list(unseen.values())]), strict=True))
        self._logits.update(rows)
        while len(self._logits) > MOST_PICTURES:
            self._logits.popitem(last=False)
        return np.stack([rows[key] for key in keys])
