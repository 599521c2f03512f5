"""What tells one picture from another. A name does not: every folder has its `cell.png`."""

import hashlib
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from counterlens.core.images.picture import Picture

_known: WeakKeyDictionary[object, str] = WeakKeyDictionary()


def digest_of(picture: Picture) -> str:
    """The same for any name, and however deep pixels are mapped. Only the first call for a picture takes time."""
    content = picture.deep or picture
    if content not in _known:
        _known[content] = digest_of_values(picture.deep.values if picture.deep else picture.pixels)
    return _known[content]


def digest_of_values(values: NDArray[Any]) -> str:
    digest = hashlib.sha256(repr(values.shape).encode())
    digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()
