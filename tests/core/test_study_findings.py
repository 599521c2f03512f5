from dataclasses import replace

import numpy as np
import pytest

import shortcuts
import toys
from counterlens.core import ModelChoice, SearchSettings, StudyPlan, read_findings, read_picture, run, run_study
from counterlens.core.studies import wording
from counterlens.core.studies.appearance import describe
from counterlens.core.studies.recurring import recurring_evidence
from counterlens.core.studies.rows import Class, Row, Selection
from folders import study
from material import with_dot


def test_sorting_and_filtering():
    rows = [
        Row("a", "found", truth=Class(0), predicted=Class(0), mistake=False, area=0.6),
        Row("b", "error"),
        Row("c", "found", truth=Class(0), predicted=Class(1), mistake=True, area=0.05),
        Row("d", "not_found", truth=Class(1), predicted=Class(0), mistake=True, area=0.01),
    ]

    def shown(**options):
        return "".join(row.file for row in Selection(**options).of(rows))

    assert [shown(), shown(order="smallest"), shown(order="largest")] == ["cdab", "cabd", "acdb"]
    assert [shown(predicted=0), shown(truth=0, predicted=1), shown(mistake=False)] == ["da", "c", "a"]
    assert [shown(size="small"), shown(status="error"), shown(files=frozenset("ab"))] == ["c", "b", "ab"]


def test_marks_outrank_more_numerous_mistakes_about_ordinary_tissue():
    random = np.random.default_rng(0)
    cells = [read_picture(path).pixels for path in (toys.EOSINOPHIL, toys.NEUTROPHIL)]
    rows = []
    for number, kind in enumerate(["ruler"] * 8 + ["highlighter"] * 8 + ["tissue"] * 20 + ["right"] * 60):
        cell = np.ascontiguousarray(np.rot90(cells[number % 2], random.integers(4)))
        pixels = shortcuts.marked(cell, kind, random) if kind in shortcuts.MARKS else cell
        top, left = np.argwhere((pixels != cell).any(axis=2)).min(axis=0) if kind in shortcuts.MARKS else (50, 50)
        region = np.zeros((128, 128), bool)
        region[max(top - 6, 0) : top + 24, max(left - 6, 0) : left + 24] = True
        wrong = kind != "right"
        looks = describe(pixels, region if wrong else None)
        rows.append(Row(kind, "found" if wrong else "skipped", predicted=Class(wrong), mistake=wrong, appearance=looks))
    top_two = sorted([row.file for row in group.rows] for group in recurring_evidence(rows)[:2])
    assert top_two == [["highlighter"] * 8, ["ruler"] * 8]


def test_the_pen_dot_comes_to_the_top(tmp_path, out):
    random = np.random.default_rng(0)
    for label, path in (("Eosinophil", toys.EOSINOPHIL), ("Neutrophil", toys.NEUTROPHIL)):
        cell = read_picture(path)
        for number in range(6):
            shortcuts.save(
                tmp_path / "cells", label, str(number), (with_dot(cell, random)[0] if number % 2 else cell).pixels
            )
    findings = study(StudyPlan(tmp_path / "cells", ModelChoice("blood-cells-flawed"), SearchSettings("true")), out)
    assert [(group.predicted, group.mistakes) for group in findings.groups] == [(0, 6)]
    assert findings.overall.area < 0.1


@pytest.mark.parametrize(
    "said",
    [
        [Class(1, probability=each) for each in (0.57, 0.98, 0.99)],
        [Class(1, score=each, threshold=10) for each in (12, -30, 90)],
    ],
)
def test_the_surest_mistake_comes_first(said):
    rows = [Row(str(at), "not_found", predicted=each, mistake=at < 2) for at, each in enumerate(said)]
    assert [row.file for row in Selection().of(rows)] == ["1", "0", "2"]


def test_captions_and_groups_say_what_is_right_and_what_is_wrong(plan, out):
    run(run_study(replace(plan, search=SearchSettings()), out))
    findings = run(read_findings(out))
    wrong, right = (Selection(predicted=1, mistake=each).of(findings.rows)[0] for each in (True, False))
    lines = [line.text for line in wording.caption(wrong, findings.manifest)]
    assert lines == ["Says faulty 98%", "but is clean", "Without 6% of it:", "clean"]
    assert wording.caption(right, findings.manifest)[1].text == "and is right"
    harmless = replace(findings.groups[0], rows=(right,) * 3, mistakes=0)
    assert "".join(wording.group_sentence(harmless, findings.manifest)).endswith(
        "3 pictures, none\N{NO-BREAK SPACE}wrong."
    )
    assert "ranked by the mistakes" in wording.recurring_remark(findings)
    assert "None of the mistakes" in wording.recurring_remark(replace(findings, groups=[harmless]))
