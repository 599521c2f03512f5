"""What a study's exports call its pictures. A file's name may be that of a patient."""

from pathlib import PurePosixPath

from counterlens.core.presentation.file_names import numbered_name
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.rows import Row

WITHHELD = "The study's window gives the reason, which may name files."


class StudyNames:
    """With `numbered`, each picture goes by the number that the study gave it when it first saw it."""

    def __init__(self, findings: Findings, *, numbered: bool) -> None:
        self.numbered, self._has_one_map = numbered, bool(findings.manifest.plan.segments)
        self._numbers = findings.store.numbers() if numbered else {}

    def path(self, row: Row) -> str:
        if not self.numbered:
            return row.file
        return numbered_name(row.file, self._numbers.setdefault(row.file, len(self._numbers) + 1))

    def name(self, row: Row) -> str:
        return PurePosixPath(self.path(row)).name

    def error(self, row: Row) -> str:
        """A mask may quote any picture's name, so only a reason that is about the picture alone is passed on."""
        if not (self.numbered and row.error):
            return row.error
        if row.mask or self._has_one_map:
            return f"The picture or its mask could not be used. {WITHHELD}"
        own = PurePosixPath(row.file)
        rest = row.error.replace(own.name, "")
        if own.name not in row.error or any(each in rest for each in (own.stem, *own.parent.parts, "/", "\\")):
            return f"The picture could not be studied. {WITHHELD}"
        return row.error.replace(own.name, self.path(row))
