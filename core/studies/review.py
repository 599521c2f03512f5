"""Reviewing a study. Each action is on the disk when its call returns, and can be undone, also after a restart."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from counterlens.core.errors import InputError
from counterlens.core.names import plain, plain_name
from counterlens.core.results.phrases import count
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.journal import Action, Journal
from counterlens.core.studies.marking import marked, placed
from counterlens.core.studies.marks import DECISIONS, VERDICTS, Mark, Signoff
from counterlens.core.studies.performance import real_classes, validate
from counterlens.core.studies.rows import Row
from counterlens.core.studies.store import REVIEW, Store
from counterlens.core.validation.criteria import Criterion, basis_of, read_criterion

MARKS = {
    "verdict": "verdict",
    "comment": "comment",
    "classes": "correction",
    "exclusion": "exclusion",
    "group": "grouping",
    "pinned": "pin",
}
SIGNOFF = {
    "criteria": "criteria",
    "split": "split",
    "findings": "findings",
    "decision": "decision",
    "conclusion": "conclusion",
    "reviewer": "name",
    "compared_with": "comparison",
}
"""What can be changed, and what Undo calls that."""
LONGEST_NAME, LONGEST_TEXT = 200, 50_000


class Review:
    """Read the findings again to see the figures follow. Its methods raise `InputError`, and then change nothing."""

    def __init__(self, findings: Findings) -> None:
        self.journal = Journal(findings.store.folder / REVIEW)
        self.follow(findings)

    def follow(self, findings: Findings) -> None:
        """Take up newer findings of the same study."""
        self.journal.catch_up()
        self.findings, self._rows = findings, {row.file: row for row in findings.uncorrected}
        contents = Counter(row.content for row in findings.uncorrected)
        self._twins = {content for content, number in contents.items() if content and number > 1}
        self._placed: tuple[int, dict[str, str]] = -1, {}

    @property
    def _marked_as(self) -> dict[str, str]:
        if self._placed[0] != self.journal.actions:
            self._placed = self.journal.actions, placed(self.findings.uncorrected, self.journal.marks)
        return self._placed[1]

    @property
    def signoff(self) -> Signoff:
        self.journal.catch_up()
        return self.journal.signoff

    def uncorrected(self, file: str) -> Row:
        if file not in self._rows:
            raise InputError(f"The study has no picture “{file}”; give its path within the folder of pictures.")
        return self._rows[file]

    def row(self, file: str) -> Row:
        """With its marks as they are now."""
        row = self.uncorrected(file)
        return marked(row, self.journal.marks.get(self._marked_as.get(file, "")), self.findings.manifest)

    def row_at(self, path: Path) -> Row | None:
        folder = self.findings.manifest.plan.folder
        file = path.relative_to(folder).as_posix() if path.is_relative_to(folder) else ""
        return self.row(file) if file in self._rows else None

    def used(self, field: str) -> list[str]:
        """The names of groups, or the reasons for exclusions, with the commonest first."""
        uses = Counter(getattr(each, field) for each in self.journal.marks.values())
        return [text for text, _ in uses.most_common() if text]

    def mark(self, files: str | Iterable[str], **changes: Any) -> None:
        """Set any of `MARKS`, as one action. `classes` are names or indices, or None to take a correction back."""
        self.journal.catch_up()
        rows = [self.row(file) for file in ([files] if isinstance(files, str) else files)]
        changes = {key: self._mark_value(key, value, {row.file for row in rows}) for key, value in changes.items()}
        marks: dict[str, Mark | None] = {}
        for row in rows:
            if (mark := self._changed(row, changes)) != row.mark:
                marks[row.file] = replace(mark, content=row.content, has_twin=row.content in self._twins)
        if marks:
            what = " and ".join(MARKS[key] for key in changes)
            title = what if len(marks) == 1 else f"{what} of {count(len(marks), 'picture')}"
            self.journal.add(Action(title, self._under_new_names() | marks))

    def sign(self, **changes: Any) -> None:
        """Set any of `SIGNOFF`, as one action. A criterion may be text, such as "Basophil sensitivity=95%"."""
        self.journal.catch_up()
        signoff = replace(self.signoff, **{key: self._signoff_value(key, value) for key, value in changes.items()})
        if "decision" in changes:
            rows = [row for row in map(self.row, self._rows) if not row.mark.exclusion]
            basis = basis_of(validate(rows, self.findings.manifest), signoff.criteria) if signoff.decision else ""
            signoff = replace(signoff, basis=basis)
        if signoff != self.signoff:
            self.journal.add(Action(" and ".join(SIGNOFF[key] for key in changes), signoff=signoff))

    def undo(self) -> Action | None:
        return self.journal.undo()

    def redo(self) -> Action | None:
        return self.journal.redo()

    def _under_new_names(self) -> dict[str, Mark | None]:
        """The marks of pictures that were renamed, lest a new mark take the place of one."""
        moved = {file: former for file, former in self._marked_as.items() if file != former}
        return dict.fromkeys(moved.values()) | {file: self.journal.marks[former] for file, former in moved.items()}

    def _changed(self, row: Row, changes: dict[str, Any]) -> Mark:
        mark, given = replace(row.mark, **changes), self._rows[row.file]
        if "verdict" in changes:
            mark = replace(mark, result=row.result if mark.verdict else "")
        if "classes" in changes and mark.classes is not None:
            if given.truth and set(mark.classes) == given.present:
                return replace(mark, classes=None)
            is_multi_label = self.findings.manifest.model.profile.rule.is_multi_label
            if is_multi_label and given.labels is None and set(mark.classes) - given.said - given.present:
                raise InputError("This study did not keep all the labels that the model gave; run a new one.")
        return mark

    def _mark_value(self, key: str, value: Any, files: Collection[str]) -> object:
        match key:
            case "verdict":
                return _one_of(value, VERDICTS, key)
            case "classes":
                return None if value is None else self._classes([value] if isinstance(value, str | int) else value)
            case "comment":
                return _text(value, LONGEST_TEXT)
            case "exclusion" | "group":
                return self._as_before(key, _text(plain_name(value or ""), LONGEST_NAME), files)
            case "pinned":
                return bool(value)
        raise InputError(f"A picture has no “{key}”, but {', '.join(MARKS)}.")

    def _as_before(self, key: str, name: str, files: Collection[str]) -> str:
        """In the typing that it has on other pictures, so that a capital letter makes no second group."""
        others = {getattr(mark, key) for file, mark in self.journal.marks.items() if file not in files}
        return next((each for each in sorted(others) if plain(each) == plain(name)), name)

    def _classes(self, wanted: Sequence[str | int]) -> tuple[int, ...]:
        model = self.findings.manifest.model
        classes = tuple(sorted({self._index(each) for each in wanted}))
        if len(classes) != 1 and not model.profile.rule.is_multi_label:
            raise InputError(f"{model.name} chooses one class, so a picture has just one true class.")
        return classes

    def _index(self, wanted: str | int) -> int:
        manifest = self.findings.manifest
        if isinstance(wanted, str):
            return manifest.model.labels.index_of(wanted)
        if wanted not in real_classes(manifest):
            raise InputError(f"The model has no class {wanted}.")
        return int(wanted)

    def _signoff_value(self, key: str, value: Any) -> Any:
        match key:
            case "criteria":
                return tuple(map(self._criterion, [value] if isinstance(value, str) else value or ()))
            case "split":
                return self._column(value) if value else ""
            case "decision":
                return _one_of(value, DECISIONS, key)
            case "findings" | "conclusion":
                return _text(value, LONGEST_TEXT)
            case "reviewer":
                return _text(plain_name(value or ""), LONGEST_NAME)
            case "compared_with":
                return self._other_study(Path(value).resolve()) if value else ""
        raise InputError(f"A sign-off has no “{key}”, but {', '.join(SIGNOFF)}.")

    def _criterion(self, given: Criterion | str) -> Criterion:
        criterion = read_criterion(given, self.findings.manifest.model.labels) if isinstance(given, str) else given
        return criterion if criterion.index is None else replace(criterion, index=self._index(criterion.index))

    def _column(self, wanted: str) -> str:
        columns = self.findings.columns
        if found := [title for title in columns if title == wanted] or [
            t for t in columns if plain(t) == plain(wanted)
        ]:
            return found[0]
        others = f"there are {', '.join(columns)}" if columns else "this study has none"
        raise InputError(f"“{wanted}” is no further column of the table of true classes; {others}.")

    def _other_study(self, folder: Path) -> str:
        Store(folder).manifest()
        if folder == self.findings.store.folder.resolve():
            raise InputError("That is this study itself; choose the study of another model.")
        return str(folder)


def _one_of(value: str | None, allowed: Iterable[str], what: str) -> str | None:
    if value is not None and value not in allowed:
        raise InputError(f"“{value}” is no {what}; choose from {', '.join(allowed)}.")
    return value


def _text(value: str | None, longest: int) -> str:
    """Lines stay lines."""
    text = "\n".join(map(plain_name, (value or "").splitlines())).strip()
    if len(text) > longest:
        raise InputError(f"That text has {len(text):,} characters, and the limit is {longest:,}.")
    return text
