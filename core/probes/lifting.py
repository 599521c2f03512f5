"""Lifts the mark that a study found: from one picture, or the most typical of a group's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from counterlens.core.arrays import Floats
from counterlens.core.errors import InputError
from counterlens.core.probes.cutouts import Cutout
from counterlens.core.probes.matting import matte
from counterlens.core.results.phrases import count
from counterlens.core.studies.close_ups import evidence_mask, study_view
from counterlens.core.studies.findings import Findings
from counterlens.core.studies.recurring import Group
from counterlens.core.studies.rows import Row
from counterlens.core.tasks import Progress, Task

MOST_LIFTED, MOST_TRIED, LARGEST = 12, 36, 0.5
GREY_LEVELS = 60
"""A difference in colour that counts as much as being e times as large."""
ALIKE = 1.0


def lift_mark(findings: Findings, source: Group | Row) -> Task[Cutout]:
    """The mark in the evidence of a study's group or picture, without the ground around it. Raises `InputError`."""
    rows = [row for row in (source.rows if isinstance(source, Group) else [source]) if row.found][:MOST_TRIED]
    marks: list[tuple[Cutout, Row]] = []
    problem = "There is no evidence to lift a mark from; choose a picture for which the search found an answer."
    for row in rows:
        yield Progress("Lifting the mark", len(marks), min(len(rows), MOST_LIFTED), "pictures")
        try:
            if (evidence := evidence_mask(findings, row)) is not None and evidence.any():
                sheet = matte(study_view(findings.manifest, row).pixels, evidence)
                if 0 < np.count_nonzero(sheet[..., 3]) <= LARGEST * evidence.size:
                    marks.append((Cutout.cut_from(sheet, row.file), row))
                else:
                    problem = "This evidence is most of the picture, and no mark stands out in it."
        except InputError as error:
            problem = str(error)
        if len(marks) == MOST_LIFTED:
            break
    if not marks:
        raise InputError(problem)
    apart = _differences([mark for mark, _ in marks])
    chosen = int((np.median(apart, axis=1) + [_mottle(mark) for mark, _ in marks]).argmin())
    mark, row = marks[chosen]
    places = tuple(each.places[0] for (each, _), far in zip(marks, apart[chosen], strict=True) if far < ALIKE)
    suspected = source.predicted if isinstance(source, Group) else row.predicted.index if row.predicted else None
    return replace(
        mark,
        places=places,
        is_lifted=True,
        suspected="" if suspected is None else findings.manifest.classes[suspected],
        name=source.name if isinstance(source, Group) else "",
    )


def find_group(findings: Findings, wanted: str) -> Group:
    """By its name, or its number from 1. Raises `InputError`."""
    numbered = {str(at): each for at, each in enumerate(findings.groups, start=1)}
    named = {each.name.casefold(): each for each in findings.groups if each.name}
    if group := (numbered | named).get(wanted.strip().casefold()):
        return group
    raise InputError(f"There is no group “{wanted}”; the study has {count(len(numbered), 'group')}, numbered from 1.")


def find_row(findings: Findings, wanted: str) -> Row:
    """By its path within the study's folder, or the end of that. Raises `InputError`."""
    path = wanted.replace("\\", "/")
    found = [row for row in findings.rows if row.file == path]
    found = found or [row for row in findings.rows if row.file.endswith(f"/{path}")]
    if len(found) != 1:
        raise InputError(
            f"The study has {count(len(found), 'picture')} called “{wanted}”; give a path within its folder."
        )
    return found[0]


def _mottle(mark: Cutout) -> float:
    """Of marks that are otherwise alike, the evenest has the least of its ground in it."""
    return float(np.linalg.norm(mark.pixels[mark.pixels[..., 3] > 0, :3].std(axis=0))) / GREY_LEVELS


def _differences(marks: Sequence[Cutout]) -> Floats:
    """Between each two, in area, extent and colour. One that is cut off, or has something else with it, is far out."""
    looks = []
    for mark in marks:
        colours, alpha = mark.pixels[..., :3].reshape(-1, 3), mark.pixels[..., 3].ravel() / 255
        looks.append([*np.log([alpha.sum(), *mark.size]), *np.average(colours, axis=0, weights=alpha) / GREY_LEVELS])
    return np.linalg.norm(np.array(looks)[:, None] - looks, axis=2)
