"""Which of a model's classes a data set means by a name, an id or a number."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache

from counterlens.core.errors import InputError
from counterlens.core.names import plain
from counterlens.core.tables.labels import NUMBER_SIGN, Labels
from counterlens.core.tables.separators import INDEX

ANY_OTHER = "*"
NO_FINDING = re.compile(r"no (findings?|labels?|tags?)|none|normal|negative|healthy|\[\]")
AFTER_ID = re.compile(r"(?P<id>n\d{8}|\d+(?=[ .-]+[^\d .-]))[ .-]+(?P<name>.*)")
HYPHEN = re.compile(r"(?<=\w)-(?=\w)")

Meanings = tuple[tuple[str, str | int | None], ...]
"""The user's word on names in a data set: each with the model's class, or None for no true class."""
Numbering = dict[int, int]


class ClassNames:
    """Names match in any letter case, and with `_` or `-` for a space. Numbers follow `settle_numbers`.

    With `multi_label`, the class after those of `labels` is `nothing`, that of a picture with no finding.
    """

    def __init__(self, labels: Labels, meanings: Meanings = (), *, multi_label: bool = False) -> None:
        self.labels, self.nothing = labels, len(labels.names) if multi_label else None
        self.notes: tuple[str, ...] = ()
        self._given = {key(name): self._class(meaning) for name, meaning in meanings}
        self._numbering = self._indices = {index: index for index in range(len(labels.names))}
        self._named: dict[str, int | None] = {}
        ids = [(alias, index) for index, aliases in enumerate(labels.aliases) for alias in aliases]
        self._loose = _unique(ids) | _unique((name, index) for index, name in enumerate(labels.names))
        listed = ([int(each[1:]) for each in aliases if _is_number(each)] for aliases in labels.aliases)
        self._listed = [dict(zip(column, self._indices, strict=True)) for column in zip(*listed, strict=False)]

    def __call__(self, text: str) -> int | None:
        if key(text) in self._given:
            return self._given[key(text)]
        if (index := self.named(text)) is None and (number := INDEX.fullmatch(text)):
            return self._numbering.get(int(number[1]))
        return index

    def meaning(self, text: str) -> int | None:
        """For a name that surely is a class: the user's word on all other names counts too."""
        index = self(text)
        return self._given.get(ANY_OTHER) if index is None and not self.is_given(text) else index

    def unmet(self, texts: Iterable[str]) -> list[str]:
        """The names that the user has given a meaning, but which are not among `texts`."""
        return sorted(self._given.keys() - {ANY_OTHER, *map(key, texts)})

    def named(self, text: str) -> int | None:
        """The class that has this name or id in the model's own list. A bare number is neither."""
        if text not in self._named:
            self._named[text] = self._search(text)
        return self._named[text]

    def is_given(self, text: str) -> bool:
        return key(text) in self._given

    def is_open(self, text: str) -> bool:
        """Whether the user has still to say what it means."""
        return self(text) is None and not self.is_given(text) and ANY_OTHER not in self._given

    def could_name(self, text: str) -> bool:
        """Under any numbering."""
        number = INDEX.fullmatch(text)
        return self(text) is not None or bool(number and any(int(number[1]) in each for each in self._numberings()))

    def settle_numbers(self, texts: Iterable[str], *, are_classes: bool = True, doubted: bool = False) -> None:
        """Decide what numbers mean, by all those that a data set has. If that cannot be told, they mean nothing.

        Unless they are known to be classes, they count only from 0 or as the label file has them: folders called 1
        and 2 are as likely to be batches. `doubted` numbers follow only the user's word.
        """
        texts = set(texts)
        doubted |= any(INDEX.fullmatch(text) and self.named(text) is not None for text in texts)  # They are names.
        found = {text: INDEX.fullmatch(text) for text in texts if self.named(text) is None}
        numbers = {int(number[1]) for number in found.values() if number}
        given = {int(name): index for name, index in self._given.items() if name.isdecimal()}
        told = {number: index for number, index in given.items() if index is not None}
        numbers -= given.keys() - told.keys()
        if told:
            self._numbering = next((each for each in self._numberings() if told.items() <= each.items()), {})
        elif numbers:
            self._numbering = {} if doubted else self._likely_numbering(numbers, are_classes)
        self.notes = ()
        if numbers and self._numbering:
            first, index = min(self._numbering.items())
            self.notes = (f"Class numbers are read so that {first} is {self.labels.names[index]}.",) * (
                not told and self._numbering not in self._listed and 0 not in numbers
            )

    def _likely_numbering(self, numbers: Collection[int], are_classes: bool) -> Numbering:
        *_, from_one = self._numberings()
        fitting = [each for each in (*self._listed, self._indices) if all(number in each for number in numbers)]
        if from_one in self._listed and from_one in fitting:
            return from_one
        if len({tuple(each[number] for number in numbers) for each in fitting}) > 1:
            return {}
        if fitting and fitting[0] is not self._indices:
            return fitting[0]
        if 0 in numbers:
            return self._indices if fitting or are_classes else {}
        if not are_classes:
            return {}
        if fitting:  # With a 1 and neither the first nor the last number, they could count from 0 or from 1.
            return {} if 1 in numbers and len(numbers) > 1 else self._indices
        return from_one if all(number in from_one for number in numbers) else {}

    def _numberings(self) -> list[Numbering]:
        return [*self._listed, self._indices, _counted_from_one(len(self._indices))]

    def _search(self, text: str) -> int | None:
        loose = _loose(text)
        if INDEX.fullmatch(text):
            return self.labels.names.index(text) if text in self.labels.names else self._loose.get(loose)
        with suppress(InputError):  # It names several classes.
            if (index := self.labels.find(text)) is not None:
                return index
        if (index := self._loose.get(loose, self._loose.get(loose.removesuffix("s")))) is not None:
            return index
        if after := AFTER_ID.fullmatch(plain(text)):
            return self._loose.get(
                after["id"] if text[0] in "nN" and after["id"] in self._loose else _loose(after["name"])
            )
        return self.nothing if NO_FINDING.fullmatch(loose) else None

    def _class(self, meaning: str | int | None) -> int | None:
        if meaning is None:
            return None
        if meaning == self.nothing:
            return self.nothing
        index = self.labels.find(meaning) if isinstance(meaning, str) else meaning
        if index is None and NO_FINDING.fullmatch(_loose(str(meaning))) and self.nothing is not None:
            return self.nothing
        if index is None or not 0 <= index < len(self.labels.names):
            raise InputError(f"The model has no class “{meaning}”; {self.labels.suggest(str(meaning))}.")
        return index


def key(text: str) -> str:
    """The same for all typings of one name or number."""
    return str(int(number[1])) if (number := INDEX.fullmatch(text)) else plain(text)


@cache
def _counted_from_one(classes: int) -> Numbering:
    return {index + 1: index for index in range(classes)}


def _loose(text: str) -> str:
    return HYPHEN.sub(" ", key(text))


def _is_number(alias: str) -> bool:
    return alias.startswith(NUMBER_SIGN) and alias[1:].isdecimal()


def _unique(pairs: Iterable[tuple[str, int]]) -> dict[str, int]:
    loose = {(_loose(name), index) for name, index in pairs}
    uses = Counter(name for name, _ in loose)
    return {name: index for name, index in loose if uses[name] == 1}
