import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest

import shortcuts
import toys
from counterlens.core import ModelChoice, SearchSettings, StudyPlan, read_findings, read_picture, run, run_study
from counterlens.core.studies import wording
from counterlens.core.studies.appearance import describe
from counterlens.core.studies.recurring import recurring_evidence
from counterlens.core.studies.rows import Class, Row, Selection
from folders import asking, narrowly, study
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
    assert lines == ["Says faulty 98%", "but is clean", "Evidence covers 6%.", "Without it: clean"]
    assert wording.caption(right, findings.manifest)[1].text == "and is right"
    harmless = replace(findings.groups[0], rows=(right,) * 3, mistakes=0)
    assert "".join(wording.group_sentence(harmless, findings.manifest)).endswith(
        "3 pictures, none\N{NO-BREAK SPACE}wrong."
    )
    assert "ranked by the mistakes" in wording.recurring_remark(findings)
    assert "None of the mistakes" in wording.recurring_remark(replace(findings, groups=[harmless]))


def said(findings):
    return " ".join([wording.headline(findings), *(note.text for note in wording.notes(findings))])


def last_lines(row, findings):
    return " ".join(line.text for line in wording.caption(row, findings.manifest)[2:])


def rewritten(out, change):
    lines = [json.loads(line) for line in (out / "results.jsonl").read_bytes().splitlines()]
    for line in lines:
        if line["status"] == "found":
            change(line)
    (out / "results.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return run(read_findings(out))


def test_weak_answers_are_counted_and_marked_but_are_no_evidence(plan, out):
    findings = study(narrowly(plan), out)
    weak = Selection(status="weak").of(findings.rows)
    assert (len(weak), Selection(status="firm").of(findings.rows)) == (4, [])
    assert weak == Selection(status="found").of(findings.rows)
    assert not findings.groups and not findings.overall.coverage.any()
    assert "0 have a firm answer and 4 a weak one" in said(findings)
    assert last_lines(weak[0], findings) == "Weak evidence: 6%. Without it: clean"
    cells = dict(zip(wording.class_header(findings), wording.class_cells(findings, 1), strict=False))
    assert (cells["Firm"], cells["Weak"]) == ("0", "4")


def test_a_study_says_what_an_empty_field_gets_and_why_there_is_no_answer(plan, out):
    findings = study(asking(plan, target=None), out)
    assert "8 have a firm answer and 4 none" in said(findings)
    assert "An empty field is clean (" in said(findings) and "backgrounds of" not in said(findings)
    row = Selection(status="none").of(findings.rows)[0]
    captions = {
        finding: last_lines(msgspec.structs.replace(row, finding=finding), findings) for finding in wording.NO_ANSWER
    }
    assert "empty field" in captions["blank"] and "never moved" in captions["unmoved"]
    assert len(set(captions.values())) == 4 and last_lines(row, findings) == captions[row.finding]


def test_an_empty_field_that_differs_by_picture_is_not_passed_off_as_one(plan, out):
    study(plan, out)
    findings = rewritten(out, lambda line: line["blank"].update(index=int("001" in line["file"])))
    assert [(each.index, each.pictures) for each in findings.blanks] == [(0, 3), (1, 1)]
    assert "with the backgrounds of 3 of the 4 pictures" in said(findings)


def test_nothing_is_named_after_a_class_that_is_only_the_least_unlikely(plan, out):
    study(plan, out)
    keys = ("predicted", "counterfactual", "blank")
    findings = rewritten(out, lambda line: [line[key].update(probability=0.03) for key in keys])
    assert (
        last_lines(Selection(status="firm").of(findings.rows)[0], findings)
        == "Evidence covers 6%. Without it: no class"
    )
    assert "does not recognise an empty field" in said(findings)
    assert findings.groups == []


@pytest.mark.parametrize(("mean", "grade", "groups"), [(True, "untested", 1), (False, "weak", 0)])
def test_answers_of_version_1_are_weak_or_untested(plan, out, mean, grade, groups):
    def as_version_1(line):
        del line["firm"], line["finding"], line["blank"]
        line["checks"]["other_fills"] = {"inpaint": True, "mean": mean}

    study(asking(plan, fill="blur"), out)
    findings = rewritten(out, as_version_1)
    assert (findings.overall.grades, len(findings.groups)) == ({grade: 4}, groups)
    assert ("no test of firmness" in said(findings)) == mean
    assert "empty field" not in said(findings)
