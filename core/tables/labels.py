"""Class names: fitting them to a model, and finding the class that a user means."""

import difflib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from counterlens.core.errors import InputError
from counterlens.core.names import plain_name

IMAGENET_CLASSES = 1000
PLACEHOLDERS = ("background", "dummy", "unused", "unknown", "none", "")
"""What lists call the class that TensorFlow's ImageNet models have before the thousand real ones."""
UNUSED, NUMBER_SIGN = "unused {}", "#"

Entry = tuple[str, ...]
"""A class's name, and then the ids that its list gives it."""


@dataclass(frozen=True)
class Labels:
    """One name per class. `aliases`, if given, holds further names and ids for each class.

    An id that is a number has `NUMBER_SIGN` before it, so that it is never taken for an index. An empty name marks an
    output that the model does not use.
    """

    names: tuple[str, ...]
    aliases: tuple[tuple[str, ...], ...] = ()

    def __post_init__(self) -> None:
        if not any(name.strip() for name in self.names):
            raise InputError("No class has a name.")
        names = tuple(name if name.strip() else UNUSED.format(index) for index, name in enumerate(self.names))
        object.__setattr__(self, "names", names)

    @property
    def unused(self) -> tuple[int, ...]:
        return tuple(index for index, name in enumerate(self.names) if name == UNUSED.format(index))

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Labels":
        aliases = tuple(tuple(ids) for _, *ids in entries)
        return cls(tuple(name for name, *_ in entries), aliases if any(aliases) else ())

    @classmethod
    def numbered(cls, count: int) -> "Labels":
        return cls(tuple(f"class {index}" for index in range(count)))

    @classmethod
    def from_synonyms(cls, entries: list[str]) -> "Labels":
        """Labels such as "tench, Tinca tinca", named by their first synonym where that tells them apart."""
        synonyms = [entry.split(", ") for entry in entries]
        uses = Counter(first.casefold() for first, *_ in synonyms)
        names = (first if uses[first.casefold()] == 1 else f"{first} ({i})" for i, (first, *_) in enumerate(synonyms))
        return cls(tuple(names), tuple((entry, *each) for entry, each in zip(entries, synonyms, strict=True)))

    def fitted(self, classes: int, model: str) -> "Labels":
        """These labels for a model of `classes` classes. Only ImageNet's background class is added or dropped."""
        count = len(self.names)
        if count == classes:
            return self
        if (count, classes) == (IMAGENET_CLASSES, IMAGENET_CLASSES + 1) and not _is_placeholder(self.names[0]):
            return Labels(("background", *self.names), self.aliases and ((), *self.aliases))
        if (count, classes) == (IMAGENET_CLASSES + 1, IMAGENET_CLASSES):
            if _is_placeholder(self.names[0]):
                return Labels(self.names[1:], self.aliases[1:])
            if _is_placeholder(self.names[-1]):
                return Labels(self.names[:-1], self.aliases[:-1])
        raise InputError(
            f"There {'is 1 label' if count == 1 else f'are {count:,} labels'}, but {model} has {classes:,} classes; "
            "give one name for each, in the model's order."
        )

    def find(self, text: str) -> int | None:
        """The class that `text` names in any letter case, or else numbers. Raises `InputError` if it names several."""
        plain = plain_name(text)
        wanted = plain.casefold()
        matches = (
            [i for i, name in enumerate(self.names) if name in (text, plain)]
            or [i for i, name in enumerate(self.names) if name.casefold() == wanted]
            or [i for i, others in enumerate(self.aliases) if wanted in map(str.casefold, others)]
            or [i for i, name in enumerate(self.names) if wanted in name.casefold().split(", ")]
        )
        if len(matches) > 1:
            raise InputError(f"“{text}” names classes {' and '.join(map(str, matches))}; give the number instead.")
        if matches:
            return matches[0]
        return int(wanted) if wanted.isdecimal() and len(wanted) < 10 and int(wanted) < len(self.names) else None

    def index_of(self, text: str) -> int:
        """Like `find`, but raises `InputError` if `text` is no class."""
        if (index := self.find(text)) is None or index in self.unused:
            raise InputError(f"The model has no class “{text}”; {self.suggest(text)}.")
        return index

    def suggest(self, text: str) -> str:
        """What to try instead of `text`, as the end of a sentence."""
        if len(self.names) <= 10:
            return f"its classes are {', '.join(self.names)}"
        by_folded = {name.casefold(): name for name in self.names}
        wanted = text.strip().casefold()
        near = [name for name in by_folded if wanted in name][:3] or difflib.get_close_matches(wanted, by_folded)
        if near:
            return f"the nearest names are {', '.join(by_folded[name] for name in near)}"
        return f"give one of its labels, or a number from 0 to {len(self.names) - 1}"


def _is_placeholder(name: str) -> bool:
    return name.casefold().strip("_? ") in PLACEHOLDERS
