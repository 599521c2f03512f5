"""The names that the user gives to parts. They outlast a picture, each with its colour and number key."""

from dataclasses import dataclass, field, replace

from counterlens.core.names import plain_name
from counterlens.core.segments.edits import Edit
from counterlens.core.segments.named import BACKGROUND, COLOURS, GREY, by_part, part_colour, part_key
from counterlens.core.segments.segment_map import SegmentMap

MOST_PARTS = 24
MOST_ADOPTED = 9
"""A mask with more new names than this counts objects, and names no parts."""


@dataclass(frozen=True)
class Palette:
    """`colours` go by name, in the order of their keys from 0. New outlines get the `active` name."""

    colours: dict[str, str] = field(default_factory=lambda: {BACKGROUND: GREY})
    active: str | None = None

    def find(self, name: str) -> str | None:
        """Its spelling here."""
        return next((each for each in self.colours if part_key(each) == part_key(name)), None)

    def adding(self, name: str, colour: str = "") -> "Palette":
        """A new name keeps a `colour` of its own, and otherwise gets one that is not in use."""
        if self.find(name) or not plain_name(name) or len(self.colours) >= MOST_PARTS:
            return self
        unused = (each for each in COLOURS if each not in self.colours.values())
        return replace(self, colours=self.colours | {plain_name(name): colour or next(unused, part_colour(name))})

    def recolouring(self, name: str, colour: str) -> "Palette":
        return replace(self, colours=self.colours | {own: colour}) if (own := self.find(name)) else self

    def renaming(self, name: str, new: str) -> "Palette":
        """To a name that is there already, the two become one."""
        if self.find(new) not in (None, name):
            return self.without(name)
        return Palette({plain_name(new) if each == name else each: colour for each, colour in self.colours.items()})

    def without(self, name: str) -> "Palette":
        colours = {each: colour for each, colour in self.colours.items() if each != name or each == BACKGROUND}
        return Palette(colours, self.active if self.active in colours else None)

    def following(self, old: SegmentMap | None, new: SegmentMap) -> "Palette":
        """With the names that `new` brings, and any colour that was changed since `old`, or that a project has."""
        before, palette = old.drawn if old else {}, self
        for each, name in new.names.items():
            was, colour = before.get(each), new.drawn[each].colour
            if colour and (old is None or (was and was.name == name and colour != was.colour)):
                palette = palette.recolouring(name, colour)
        had = {part_key(each.name) for each in before.values()}
        fresh = {
            name: members[0]
            for name, members in by_part(new.names).items()
            if part_key(name) not in had and not name.isdecimal() and not self.find(name)
        }
        for name, first in fresh.items() if len(fresh) <= MOST_ADOPTED else ():
            is_renamed = first in before and before[first].name
            palette = palette.adding(name, "" if is_renamed else new.drawn[first].colour)
        return palette

    def applied(self, segments: SegmentMap) -> SegmentMap:
        """With every part in its colour."""
        colours = {part_key(name): colour for name, colour in self.colours.items()}
        drawn = {
            each: replace(about, colour=colours[key]) if (key := part_key(about.name)) in colours else about
            for each, about in segments.drawn.items()
        }
        return segments if drawn == segments.drawn else replace(segments, drawn=drawn)

    def naming(self, old: SegmentMap, edit: Edit) -> Edit:
        """If the edit has drawn one new segment, that is the active part."""
        new = edit.segments
        fresh = new.drawn.keys() - (old.ids.areas.keys() - old.names.keys()) - new.names.keys()
        if not (self.active and len(fresh) == 1 and fresh == set(edit.selection) and not new.ids.equals(old.ids)):
            return edit
        named = {each: replace(new.drawn[each], name=self.active) for each in fresh}
        return Edit(replace(new, drawn={**new.drawn, **named}), edit.selection)
