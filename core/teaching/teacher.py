"""Learns the parts from all that the notebook holds."""

from dataclasses import dataclass, replace
from pathlib import Path

from counterlens.core.errors import InputError
from counterlens.core.files import is_file
from counterlens.core.images.formats import read_picture
from counterlens.core.images.mapping import DeepMapping
from counterlens.core.images.picture import Picture
from counterlens.core.parts.lessons import Lesson
from counterlens.core.parts.storage import read_parts, write_parts
from counterlens.core.parts.taught import TaughtParts
from counterlens.core.parts.teaching import teach_parts
from counterlens.core.project.palette import Palette
from counterlens.core.project.storage import read_segments
from counterlens.core.results.identity import digest_of
from counterlens.core.segments.masks import MaskFile
from counterlens.core.studies.pairing import MaskFinder
from counterlens.core.tasks import Progress, Task
from counterlens.core.teaching.marks import only
from counterlens.core.teaching.notebook import Marked, Notebook


@dataclass(frozen=True)
class Learnt:
    """`lack` says why nothing could be taught yet. `missing` counts marked pictures that are gone."""

    parts: TaughtParts | None = None
    files: frozenset[Path] = frozenset()
    missing: int = 0
    lack: str = ""


class Teacher:
    """`keep` and `learn` may run at once, on two threads: a lesson is always stored with the marks that it is of."""

    def __init__(self) -> None:
        self.notebook = Notebook()
        self._marked: dict[str, Marked] = {}
        self._pictures: dict[str, Picture] = {}
        self._lessons: dict[str, tuple[Marked, list[str], Lesson]] = {}

    def keep(self, picture: Picture, marked: Marked) -> Task[None]:
        yield Progress("Keeping the marks")
        self.notebook.keep(digest := digest_of(picture), marked)
        # Only pasted pictures, which have no file to be read from, stay in memory beside the open one.
        self._pictures = {key: each for key, each in self._pictures.items() if not self._marked[key].file}
        self._marked[digest], self._pictures[digest] = marked, picture

    def marks_for(self, picture: Picture, file: Path | None, *, beside: bool) -> MaskFile | None:
        """Those that were kept or else, with `beside`, the picture's own mask, if that has names."""
        if marked := self.notebook.marked(digest_of(picture)):
            return marked.marks
        for path, *_ in MaskFinder()(file)[:1] if file and beside else ():
            if (own := only(read_segments(path, picture), bool)).drawn:
                return own
        return None

    def recall(self) -> Task[Learnt]:
        """What was taught last, without teaching again."""
        yield Progress("Opening the parts")
        path = self.notebook.taught_file
        return Learnt(read_parts(path) if is_file(path) else None)

    def learn(self, palette: Palette, mapping: DeepMapping) -> Task[Learnt]:
        """Marks with names that the palette lacks are passed over."""
        lessons, files, missing = [], set(), 0
        for digest in self.notebook.digests():
            yield Progress("Learning the parts")
            if marked := self._marked.get(digest) or self.notebook.marked(digest):
                marked = self._marked.setdefault(digest, marked)
                try:
                    lessons += self._lesson(digest, marked, palette, mapping)
                except InputError:
                    missing += 1
                files |= {marked.file} if marked.file else set()
        if not lessons:
            return Learnt(None, frozenset(files), missing)
        try:
            parts = yield from teach_parts(lessons)
        except InputError as error:
            return Learnt(None, frozenset(files), missing, str(error))
        return Learnt(parts, frozenset(files), missing)

    def write(self, parts: TaughtParts, palette: Palette, path: Path | None = None) -> Task[Path]:
        """In the palette's colours, and by default to the notebook."""
        yield Progress("Saving the parts")
        coloured = (
            replace(each, colour=palette.colours.get(palette.find(each.name) or "", each.colour))
            for each in parts.parts
        )
        write_parts(replace(parts, parts=tuple(coloured)), path := path or self.notebook.taught_file)
        return path

    def forget(self) -> Task[None]:
        yield Progress("Forgetting the parts")
        self.notebook.clear()
        self._pictures, self._marked, self._lessons = {}, {}, {}

    def _lesson(self, digest: str, marked: Marked, palette: Palette, mapping: DeepMapping) -> list[Lesson]:
        marks = only(marked.marks, palette.find)
        if not (names := [about.name for about in marks.drawn.values()]):
            return []
        if not ((known := self._lessons.get(digest)) and known[0] is marked and known[1] == names):
            picture = self._pictures.get(digest) or _read_again(digest, marked).mapped(mapping)
            known = self._lessons[digest] = marked, names, Lesson.of(picture, marks, marked.region)
        return [known[2]]


def _read_again(digest: str, marked: Marked) -> Picture:
    if marked.file and digest_of(picture := read_picture(marked.file, marked.part)) == digest:
        return picture
    raise InputError("The picture has changed, or was pasted.")
