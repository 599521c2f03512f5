"""A study's review on disk: a line for each action, never rewritten, so that a kill loses nothing."""

import os
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import msgspec

from counterlens.core.errors import InputError, first_line
from counterlens.core.files import is_file, reading
from counterlens.core.stored.formats import converted
from counterlens.core.stored.review import REVIEW_FORMAT
from counterlens.core.studies.marks import Mark, Signoff


@dataclass(frozen=True)
class Action:
    """Gives pictures new `marks`, by their files, or the study a new `signoff`."""

    title: str
    marks: dict[str, Mark | None] = field(default_factory=dict)
    signoff: Signoff | None = None
    kind: Literal["do", "undo", "redo"] = "do"
    time: str = ""


class Journal:
    """`undos` and `redos` end with the action that would be taken. `damaged` counts lines that cannot be read."""

    def __init__(self, path: Path) -> None:
        self.marks: dict[str, Mark] = {}
        self.signoff = Signoff()
        self.undos: list[Action] = []
        self.redos: list[Action] = []
        self.damaged = self.actions = 0
        self._path, self._read, self._is_cut_short = path, 0, False
        self.catch_up()

    def catch_up(self) -> None:
        """With what another window or a command has added. Raises `InputError`."""
        if not is_file(self._path):
            return
        with reading(self._path) as file:
            file.seek(self._read)
            for line in file:
                self._is_cut_short = not line.endswith(b"\n")
                if (action := self._decoded(line)) is None and self._is_cut_short:
                    break  # It may still be being written.
                self._read += len(line)
                if action:
                    self._apply(action)
                elif line.strip():
                    self.damaged += 1

    def add(self, action: Action) -> None:
        """It counts only once it is on the disk. Raises `InputError`."""
        self.catch_up()
        action = replace(action, time=datetime.now().astimezone().isoformat(timespec="seconds"))
        try:
            line = msgspec.json.encode(REVIEW_FORMAT.dump(action))
            with self._path.open("ab") as file:
                file.write(b"\n" * self._is_cut_short + line + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot save the review in {self._path.parent}: {first_line(error)}.") from error
        self.catch_up()

    def undo(self) -> Action | None:
        return self._repeat(self.undos, "undo")

    def redo(self) -> Action | None:
        return self._repeat(self.redos, "redo")

    def _repeat(self, stack: list[Action], kind: Literal["undo", "redo"]) -> Action | None:
        self.catch_up()
        if not stack:
            return None
        self.add(action := replace(stack[-1], kind=kind))
        return action

    def _decoded(self, line: bytes) -> Action | None:
        try:
            fields = msgspec.json.decode(line, type=dict[str, Any])
            return converted(REVIEW_FORMAT.load(fields, f"The review in {self._path.parent}"), Action)
        except (ValueError, LookupError):
            return None

    def _apply(self, action: Action) -> None:
        self.actions += 1
        before = {file: self.marks.get(file) for file in action.marks}
        reverse = Action(action.title, before, action.signoff and self.signoff)
        if action.kind == "do":
            self.redos.clear()
        else:
            del (self.undos if action.kind == "undo" else self.redos)[-1:]
        (self.redos if action.kind == "undo" else self.undos).append(reverse)
        self.signoff = action.signoff or self.signoff
        for file, mark in action.marks.items():
            self.marks.pop(file, None)  # So that the newest come last.
            if mark:
                self.marks[file] = mark
