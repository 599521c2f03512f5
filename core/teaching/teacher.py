"""Learns the parts from all that the notebook holds."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from counterlens.core.arrays import Pixels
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
from counterlens.core.segments.masks.mask_file import combined
from counterlens.core.studies.pairing import MaskFinder
from counterlens.core.tasks import Progress, Task
from counterlens.core.teaching.marks import only, renamed
from counterlens.core.teaching.notebook import Marked, Notebook
from counterlens.core.teaching.review import Candidate, thumbnail


@dataclass(frozen=True)
class Learnt:
    """`pictures` are those that taught. `missing` counts others that are gone, and `lack` says why none is enough."""

    parts: TaughtParts | None = None
    pictures: tuple[Candidate, ...] = ()
    missing: int = 0
    lack: str = ""


class Teacher:
    """`keep` and `learn` may run at once, on two threads: a lesson is always stored with the marks that it is of."""

    def __init__(self) -> None:
        self.notebook = Notebook()
        self._marked: dict[str, Marked] = {}
        self._pictures: dict[str, Picture] = {}
        self._lessons: dict[str, tuple[Marked, list[str], Lesson, Pixels]] = {}

    def keep(self, picture: Picture, marked: Marked) -> Task[None]:
        yield Progress("Keeping the marks")
        self.notebook.keep(digest := digest_of(picture), marked)
        # Only pasted pictures, which have no file to be read from, stay in memory beside the open one.
        self._pictures = {key: each for key, each in self._pictures.items() if not self._marked[key].file}
        self._marked[digest], self._pictures[digest] = marked, picture

    def marks_for(self, picture: Picture, file: Path | None, palette: Palette, *, beside: bool) -> MaskFile | None:
        """Those that were kept or else, with `beside`, the picture's own mask."""
        with suppress(InputError):
            if marked := self.notebook.marked(digest_of(picture)):
                return only(marked.marks, palette.find)
        choices = MaskFinder()(file) if file and beside else []
        return combined([read_segments(path, picture) for path in choices[0]]) if choices else None

    def rename(self, name: str, new: str) -> Task[None]:
        for digest in self.notebook.digests():
            yield Progress("Renaming the part")
            with suppress(InputError):
                if marked := self.notebook.marked(digest):
                    marks = replace(marked.marks, drawn=renamed(marked.marks.drawn, name, new))
                    self._marked[digest] = replace(marked, marks=marks)
                    self.notebook.keep(digest, self._marked[digest])

    def recall(self) -> Task[Learnt]:
        """What was taught last, without teaching again."""
        yield Progress("Opening the parts")
        path = self.notebook.taught_file
        return Learnt(read_parts(path) if is_file(path) else None)

    def learn(self, palette: Palette, mapping: DeepMapping) -> Task[Learnt]:
        """Marks with names that the palette lacks are passed over."""
        lessons, pictures, missing = [], [], 0
        for digest in self.notebook.digests():
            yield Progress("Learning the parts")
            try:
                marked = self._marked.get(digest) or self.notebook.marked(digest)
                found = marked and self._lesson(digest, self._marked.setdefault(digest, marked), palette, mapping)
            except InputError:
                missing += 1
                continue
            if marked and found:
                lessons.append(found[0])
                pictures += [Candidate(marked.file, 0, False, found[1])] if marked.file else []
        try:
            return Learnt((yield from teach_parts(lessons)) if lessons else None, tuple(pictures), missing)
        except InputError as error:
            return Learnt(None, tuple(pictures), missing, str(error))

    def write(self, parts: TaughtParts, palette: Palette, path: Path | None = None) -> Task[Path]:
        """In the palette's colours, and by default to the notebook."""
        yield Progress("Saving the parts")
        coloured = (
            replace(each, colour=palette.colours.get(palette.find(each.name) or "", each.colour))
            for each in parts.parts
        )
        write_parts(replace(parts, parts=tuple(coloured)), path := path or self.notebook.taught_file)
        return path

    def unlearn(self) -> Task[None]:
        yield Progress("Forgetting the parts")
        self.notebook.taught_file.unlink(missing_ok=True)

    def forget(self) -> Task[None]:
        yield Progress("Forgetting the parts")
        self.notebook.clear()
        self._pictures, self._marked, self._lessons = {}, {}, {}

    def _lesson(
        self, digest: str, marked: Marked, palette: Palette, mapping: DeepMapping
    ) -> tuple[Lesson, Pixels] | None:
        marks = only(marked.marks, palette.find)
        if not (names := [about.name for about in marks.drawn.values()]):
            return None
        if not ((known := self._lessons.get(digest)) and known[0] is marked and known[1] == names):
            picture = self._pictures.get(digest) or _read_again(digest, marked).mapped(mapping)
            lesson = Lesson.of(picture, marks, marked.region)
            known = self._lessons[digest] = marked, names, lesson, thumbnail(picture, marks, palette)
        return known[2:]


def _read_again(digest: str, marked: Marked) -> Picture:
    if marked.file and digest_of(picture := read_picture(marked.file, marked.part)) == digest:
        return picture
    raise InputError("The picture has changed, or was pasted.")
