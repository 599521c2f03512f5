"""Class names: reading them, and finding the class that a user means."""

import difflib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import read_text


@dataclass(frozen=True)
class Labels:
    """One name per class. `aliases`, if given, holds further names for each class."""

    names: tuple[str, ...]
    aliases: tuple[tuple[str, ...], ...] = ()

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

    def find(self, text: str) -> int | None:
        """The class that `text` names in any letter case, or else numbers. Raises `InputError` if it names several."""
        wanted = text.strip().casefold()
        matches = (
            [i for i, name in enumerate(self.names) if name == text]
            or [i for i, name in enumerate(self.names) if name.casefold() == wanted]
            or [i for i, others in enumerate(self.aliases) if wanted in map(str.casefold, others)]
        )
        if len(matches) > 1:
            raise InputError(f"“{text}” names classes {' and '.join(map(str, matches))}; give the number instead.")
        if matches:
            return matches[0]
        return int(wanted) if wanted.isdecimal() and len(wanted) < 10 and int(wanted) < len(self.names) else None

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


def read_labels(path: Path) -> Labels:
    """A text file with one name per line. Empty lines are skipped."""
    names = tuple(line.strip() for line in read_text(path).splitlines() if line.strip())
    if not names:
        raise InputError(f"{path.name} holds no class names.")
    return Labels(names)
