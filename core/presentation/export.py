"""Results as text and as a folder of files. docs/command-line.md lists the files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from counterlens.core.files import make_folder, to_json, write_bytes
from counterlens.core.images.formats import write_png
from counterlens.core.presentation.figures import write_animation
from counterlens.core.presentation.marking import picture_of
from counterlens.core.presentation.own_files import check_own, drafting_own
from counterlens.core.results.result import Result, Still
from counterlens.core.tables.writing import aligned, write_rows
from counterlens.core.tasks import Progress, Task

JOINT_FILES = ("result.json", "table.csv")
ATTRIBUTE_FILES = ("input.png", "counterfactual.png", "donor.png", "control.png", *JOINT_FILES, "animation.gif")
SEGMENT_FILES = (
    *("input.png", "counterfactual.png", "closest.png", "segments.png", "evidence-map.png", "empty-field.png"),
    *("result.json", "animation.gif"),
)


def as_lines(result: Result, *more: str) -> str:
    """For a terminal. `more` stands between the notes and the table."""
    lines = ["".join(result.sentence), *(f"- {note.text}" for note in result.notes), *more]
    if table := result.table:
        lines.append(f"\n{table.title}:\n{aligned(table.text)}\n\n{result.scope}")
    return "\n".join(lines)


def joint_summary(results: Sequence[Result]) -> dict[str, Any]:
    return {"results": [result.summary() for result in results]}


def write_table(results: Sequence[Result], path: Path) -> Task[None]:
    """One CSV file for all, if they have such a table."""
    yield Progress("Saving the table")
    if header := results[0].data_rows()[:1]:
        write_rows([*header, *(row for result in results for row in result.data_rows()[1:])], path)


def prepare_folder(folder: Path, names: Sequence[str], results: int = 1) -> None:
    """Raise `InputError` now, and not after the work, if the folder cannot be made or these files must stay.

    `results` is how many there will be, or 0 if that is not known yet.
    """
    make_folder(folder)
    check_own(folder, names if results == 1 else JOINT_FILES)
    for part in _numbered_folders(folder, results) if results > 1 else ():
        check_own(part, names)


def write_result_folder(result: Result, folder: Path) -> Task[None]:
    pictures = {f"{name}.png": pixels for name, pixels in result.pictures().items()}
    with drafting_own(folder, [*pictures, *_data_files([result]), "animation.gif"]) as drafts:
        for name, pixels in pictures.items():
            if isinstance(pixels, Still):
                write_png(drafts / name, picture_of(pixels))
            elif pixels is not None:
                write_png(drafts / name, pixels, is_model_input=pixels.ndim == 3)
        write_bytes(drafts / "result.json", to_json(result.summary()).encode())
        yield from write_table([result], drafts / "table.csv")
        yield from write_animation(result, drafts / "animation.gif")


def write_joint_folder(results: Sequence[Result], overall: dict[str, Any], folder: Path) -> Task[None]:
    """One table for all, and a numbered folder for each. `overall` joins their JSON."""
    with drafting_own(folder, _data_files(results)) as drafts:
        write_bytes(drafts / "result.json", to_json(joint_summary(results) | overall).encode())
        yield from write_table(results, drafts / "table.csv")
    for result, part in zip(results, _numbered_folders(folder, len(results)), strict=True):
        yield from write_result_folder(result, part)


def _numbered_folders(folder: Path, count: int) -> list[Path]:
    return [folder / f"{number:0{len(str(count))}}" for number in range(1, count + 1)]


def _data_files(results: Sequence[Result]) -> Sequence[str]:
    return JOINT_FILES if results[0].data_rows() else ["result.json"]
