"""Results as text and as a folder of files. docs/command-line.md lists the files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from counterlens.core.files import to_json, write_bytes
from counterlens.core.images.formats import write_png
from counterlens.core.presentation.figures import write_animation
from counterlens.core.presentation.marking import picture_of
from counterlens.core.presentation.own_files import replacing_own
from counterlens.core.results.result import Result, Still
from counterlens.core.tables.writing import aligned, write_rows
from counterlens.core.tasks import Progress, Task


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


def write_result_folder(result: Result, folder: Path) -> Task[None]:
    pictures = {f"{name}.png": pixels for name, pixels in result.pictures().items()}
    with replacing_own(folder, [*pictures, *_data_files([result]), "animation.gif"]):
        for name, pixels in pictures.items():
            if pixels is None:
                (folder / name).unlink(missing_ok=True)
            elif isinstance(pixels, Still):
                write_png(folder / name, picture_of(pixels))
            else:
                write_png(folder / name, pixels, is_model_input=pixels.ndim == 3)
        write_bytes(folder / "result.json", to_json(result.summary()).encode())
        yield from write_table([result], folder / "table.csv")
        yield from write_animation(result, folder / "animation.gif")


def write_joint_folder(results: Sequence[Result], overall: dict[str, Any], folder: Path) -> Task[None]:
    """One table for all, and a numbered folder for each. `overall` joins their JSON."""
    with replacing_own(folder, _data_files(results)):
        write_bytes(folder / "result.json", to_json(joint_summary(results) | overall).encode())
        yield from write_table(results, folder / "table.csv")
    for number, result in enumerate(results, start=1):
        yield from write_result_folder(result, folder / f"{number:0{len(str(len(results)))}}")


def _data_files(results: Sequence[Result]) -> list[str]:
    return ["result.json", "table.csv"] if results[0].data_rows() else ["result.json"]
