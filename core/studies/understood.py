"""An inventory in plain words, to read before a study starts."""

from collections import Counter
from collections.abc import Sequence

from counterlens.core.names import plain_name
from counterlens.core.results.phrases import count
from counterlens.core.studies.inventory import Inventory

MOST_NAMED = 12


def overview(inventory: Inventory) -> str:
    items = inventory.items
    outlined, judged = sum(bool(item.masks) for item in items), len(inventory.truth.pictures)
    return f"{count(len(items), 'picture')}: {_some(judged)} with a true class, {_some(outlined)} with a mask."


def remarks(inventory: Inventory) -> list[str]:
    """What was left out or assumed. Unlike a study's notes, these may name folders."""
    contents, found = inventory.contents, list(inventory.truth.notes)
    if inventory.parts:
        own = ", except where a picture's own mask names them" * any(item.masks for item in inventory.items)
        found.append(f"Taught parts{own}: {_few(list(inventory.parts))}.")
    if inventory.unmet:
        found.append(f"You gave a meaning to names that your data lacks: {_few(inventory.unmet)}.")
    if contents.unreadable:
        found.append(f"Left out, since they cannot be opened: the subfolders {_few(contents.unreadable)}.")
    if contents.stray_masks:
        found.append(
            f"Left out: {count(contents.stray_masks, 'mask')} with no picture, or with several that have its name."
        )
    if others := contents.other_files:
        kinds = _few([suffix or "no suffix" for suffix, _ in others.most_common()])
        found.append(f"Left out as neither picture nor mask: {count(others.total(), 'file')} ({kinds}).")
    return found


def as_lines(inventory: Inventory) -> list[str]:
    """For a terminal."""
    no_label = (len(inventory.classes) - 1,)
    classes = Counter(index for known in inventory.truth.pictures.values() for index in known.present or no_label)
    tally = [f"{inventory.classes[index]} {number:,}" for index, number in sorted(classes.items())]
    unknown = [f"“{each.name}” {each.pictures:,}" for each in inventory.truth.names if each.is_open and each.pictures]
    lines = [f"True classes: {_few(tally)}."] * bool(tally) + [f"No class of the model: {_few(unknown)}."] * bool(
        unknown
    )
    lines += (
        [f"The classes are from column{'s' * (len(read) > 1)} {_few(read)}."] if (read := inventory.truth.read) else []
    )
    return [overview(inventory), *(f"- {line}" for line in (*lines, *remarks(inventory)))]


def _some(number: int) -> str:
    return f"{number:,}" if number else "none"


def _few(names: Sequence[str]) -> str:
    rest = len(names) - MOST_NAMED
    return ", ".join(map(plain_name, names[:MOST_NAMED])) + (f" and {rest:,} more" if rest > 0 else "")
