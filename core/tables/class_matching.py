"""Which classes of two models are the same."""

from collections import Counter
from collections.abc import Iterator

from counterlens.core.tables.class_names import ANY_OTHER, ClassNames, Meanings, key
from counterlens.core.tables.labels import NUMBER_SIGN, Labels


def match_classes(
    ours: Labels, theirs: Labels, our_meanings: Meanings = (), their_meanings: Meanings = ()
) -> dict[int, int]:
    """Their class for each of ours that has one, by name and never by place. A merged class matches none.

    Two names are also one class if the user's meanings say that the same name in the data stands for both.
    """
    if ours.names == theirs.names:  # Even where a name occurs twice, as "crane" does in ImageNet.
        return {index: index for index in range(len(ours.names)) if index not in ours.unused}
    here, there = ClassNames(ours, _known(our_meanings, ours)), ClassNames(theirs, _known(their_meanings, theirs))
    told = [name for name, _ in (*our_meanings, *their_meanings) if name != ANY_OTHER]
    by_name: list[tuple[int | None, int | None]] = [(index, there.named(name)) for index, name in enumerate(ours.names)]
    by_name += [(here.named(name), index) for index, name in enumerate(theirs.names)]
    alike = [
        (a, b) for a, b in by_name if a is not None and b is not None and key(ours.names[a]) == key(theirs.names[b])
    ]
    by_id = [(index, there.named(alias)) for index, alias in _ids(ours)]
    by_meaning = [(_meant(here, name), _meant(there, name)) for name in told]
    matched: dict[int, int] = {}
    for found in (alike, by_name, by_id, by_meaning):
        our_used, their_used = {*ours.unused, *matched}, {*theirs.unused, *matched.values()}
        links = {(a, b) for a, b in found if a is not None and b is not None}
        links = {(a, b) for a, b in links if a not in our_used and b not in their_used}
        our_uses, their_uses = Counter(a for a, _ in links), Counter(b for _, b in links)
        matched |= {a: b for a, b in links if our_uses[a] == their_uses[b] == 1}
    return dict(sorted(matched.items()))


def _ids(labels: Labels) -> Iterator[tuple[int, str]]:
    """A number in a label file is a place in another guise."""
    for index, aliases in enumerate(labels.aliases):
        yield from ((index, each) for each in aliases if not each.removeprefix(NUMBER_SIGN).isdecimal())


def _known(meanings: Meanings, labels: Labels) -> Meanings:
    """Without those that mean no class, or a multi-label model's "no label"."""
    found = ((name, labels.find(meant) if isinstance(meant, str) else meant) for name, meant in meanings)
    return tuple((name, index) for name, index in found if index is not None and index < len(labels.names))


def _meant(names: ClassNames, name: str) -> int | None:
    return names(name) if names.is_given(name) else names.named(name)
