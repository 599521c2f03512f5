import csv
import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from sklearn import metrics

import folders
import toys
from counterlens.cli import main
from counterlens.core import (
    InputError,
    ModelChoice,
    Review,
    SearchSettings,
    StudyPlan,
    export_study,
    read_findings,
    run,
)
from counterlens.core.studies import review_wording, wording
from counterlens.core.studies.close_ups import close_up
from counterlens.core.studies.marks import Mark

MISTAKES = [f"clean/{n:03}.png" for n in (1, 4, 7, 10)]


@pytest.fixture
def plan(tmp_path):
    return folders.spotted(tmp_path, 12)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def review(plan, out):
    return Review(folders.study(plan, out))


def pages(findings, path, **options):
    run(export_study(findings, path, **options))
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def sensitivity(findings):
    return [(each.found, each.pictures) for each in findings.performance.validation.by_class.values()]


def test_figures_follow_corrections_and_exclusions_and_the_report_lists_them(review, out, tmp_path):
    assert sensitivity(review.findings) == [(4, 8), (4, 4)]
    review.mark(MISTAKES[0], classes=["FAULTY"], comment="=SUM(A1) <b>")
    review.mark(MISTAKES[1], exclusion="Out of focus")
    review.sign(criteria=["clean sensitivity=99%"], findings="It reads red spots.", reviewer="R. Viewer")
    review.sign(decision="reject", conclusion="Retrain it.")
    findings = run(read_findings(out))
    assert sensitivity(findings) == [(4, 6), (5, 5)] and findings.confusion.counts[0, 1] == 2
    first, *rest = pages(findings, tmp_path / "r.pdf")
    for wanted in (
        "misses the criterion of 99% sensitivity for clean",
        "1 correction and 1 exclusion by the reviewer. Before, the model was right about 8 of 12",
        findings.manifest.model.sha256,
        "It reads red spots.",
        "Rejected. Retrain it.",
        "R. Viewer",
        "Signature",
    ):
        assert wanted in first
    for wanted in (
        "Corrected to faulty",
        "Excluded: Out of focus",
        "=SUM(A1) <b>",
        "Every mistake (2)",
        "clean 8 4 0 50%",
    ):
        assert wanted in " ".join(rest)
    assert not any(name in " ".join(pages(findings, tmp_path / "n.pdf", numbered=True)) for name in MISTAKES)
    run(export_study(findings, tmp_path / "r.csv"))
    lines = {each["file"]: each for each in csv.DictReader((tmp_path / "r.csv").open(encoding="utf-8-sig"))}
    own = [lines[MISTAKES[0]][key] for key in ("truth", "mistake", "corrected_from", "comment")]
    assert own == ["faulty", "False", "clean", "'=SUM(A1) <b>"] and lines[MISTAKES[1]]["exclusion"] == "Out of focus"


@pytest.mark.parametrize("seed", range(3))
def test_undo_and_redo_retrace_any_actions_across_restarts(review, seed):
    random, files = np.random.default_rng(seed), [row.file for row in review.findings.rows]
    states = [({}, review.signoff)]
    for number in range(12):
        if number % 4:
            review.mark(random.choice(files, 2).tolist(), comment=str(number), pinned=number % 2)
        else:
            review.sign(findings=str(number))
        states.append((dict(review.journal.marks), review.signoff))
    at = len(states) - 1
    for by in random.choice([-1, -1, 1], 40):
        review = Review(review.findings)
        review.undo() if by < 0 else review.redo()
        at = min(max(at + by, 0), len(states) - 1)
        assert (review.journal.marks, review.signoff) == states[at]


def test_a_kill_at_any_byte_loses_only_the_action_under_way(review, out):
    review.mark(MISTAKES[0], verdict="wrong")
    before = (out / "review.jsonl").read_bytes()
    review.mark(MISTAKES[1], comment="半分")
    whole = (out / "review.jsonl").read_bytes()
    for end in [*range(len(before), len(whole), 23), len(whole) - 1]:
        (out / "review.jsonl").write_bytes(whole[:end])
        Review(review.findings).mark(MISTAKES[2], pinned=True)
        again = Review(review.findings)
        assert again.row(MISTAKES[0]).verdict == "wrong" and again.row(MISTAKES[2]).mark.pinned
        assert bool(again.row(MISTAKES[1]).mark.comment) == (end == len(whole) - 1)


def test_two_reviews_of_one_study_keep_each_others_work(review):
    other = Review(review.findings)
    review.mark(MISTAKES[0], verdict="wrong")
    other.mark(MISTAKES[0], comment="a spot")
    review.sign(findings="one")
    other.sign(conclusion="two")
    again = Review(review.findings)
    assert (again.row(MISTAKES[0]).verdict, again.row(MISTAKES[0]).mark.comment) == ("wrong", "a spot")
    assert (again.signoff.findings, again.signoff.conclusion) == ("one", "two")


def test_resuming_keeps_marks_follows_moves_and_notices_changes(review, plan, out):
    review.mark(MISTAKES, verdict="wrong", comment="spot")
    review.mark(MISTAKES[1], exclusion="blurred")
    review.sign(decision="accept")
    assert not run(read_findings(out)).is_decision_outdated
    (plan.folder / MISTAKES[0]).rename(plan.folder / "clean/moved.png")
    Image.new("RGB", (32, 32), "grey").save(plan.folder / MISTAKES[1])
    findings = folders.study(plan, out)
    rows = {row.file: row for row in findings.rows}
    assert [rows[file].verdict for file in ("clean/moved.png", *MISTAKES[1:])] == [
        "wrong",
        "outdated",
        "wrong",
        "wrong",
    ]
    assert len(findings.counted) == 12 and findings.is_decision_outdated
    assert any("lapsed" in note.text for note in wording.notes(findings))
    assert "3 for the wrong reason. 1 verdict on results that have since changed" in review_wording.tally(findings)
    review.follow(findings)
    review.mark(MISTAKES[1], verdict="wrong")
    assert review.row(MISTAKES[1]).verdict == "wrong"


def test_deleting_an_excluded_duplicate_does_not_exclude_its_twin(plan, out):
    twin = Path(shutil.copy(plan.folder / MISTAKES[0], plan.folder / "clean/twin.png"))
    Review(folders.study(plan, out)).mark("clean/twin.png", exclusion="Duplicate")
    twin.unlink()
    assert len(folders.study(plan, out).counted) == 12


def test_a_named_group_has_the_members_that_the_reviewer_gave_it(review, out):
    review.mark([row.file for row in review.findings.groups[0].rows], group="Red spot")
    review.mark("faulty/000.png", group="red  SPOT")
    review.mark(MISTAKES[0], group="")
    (group,) = run(read_findings(out)).groups
    assert (group.name, group.mistakes, {row.file for row in group.rows}) == (
        "Red spot",
        3,
        {*MISTAKES[1:], "faulty/000.png"},
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"classes": ["dog"]},
        {"classes": [0, 1]},
        {"classes": [7]},
        {"verdict": "fine"},
        {"group": "x" * 300},
        {"hue": 1},
    ],
)
def test_a_bad_mark_is_refused_and_changes_nothing(review, changes):
    with pytest.raises(InputError):
        review.mark(MISTAKES, comment="kept out", **changes)
    assert Review(review.findings).row(MISTAKES[0]).mark == Mark()


def test_a_newer_review_is_refused_and_not_misread(review, out):
    (out / "review.jsonl").write_text('{"version": 99}\n')
    with pytest.raises(InputError, match="newer Counterlens"):
        run(read_findings(out))


def test_a_close_up_is_the_file_only_while_that_is_unchanged(review, plan):
    row = review.row(MISTAKES[0])
    shown = close_up(review.findings, row, 320)
    spot = (shown.pixels[..., 0] > 200) & (shown.pixels[..., 1] < 60)
    assert shown.is_original and spot.any() and (shown.replaced[spot][:, 0] < 160).all()
    assert (shown.outlined != shown.pixels).any() and (shown.outlined[spot] == shown.pixels[spot]).all()
    Image.new("RGB", (32, 32), "blue").save(plan.folder / row.file)
    again = close_up(review.findings, row, 320)
    assert not again.is_original and again.pixels[..., 2].mean() < 140


def test_multi_label_figures_and_curves_are_scikit_learns(tmp_path, out):
    random = np.random.default_rng(1)
    colours = random.integers(0, 256, (30, 3))
    true = colours + random.normal(0, 50, colours.shape) > 128
    (tmp_path / "pics").mkdir()
    for at, colour in enumerate(colours):
        Image.new("RGB", (8, 8), tuple(colour)).save(tmp_path / f"pics/{at}.png")
    lines = [f"{at}.png,{','.join(map(str, each.astype(int)))},{'AB'[at % 2]}" for at, each in enumerate(true)]
    (tmp_path / "truth.csv").write_text("\n".join(["file,r,g,b,Site", *lines]))
    (tmp_path / "names.txt").write_text("r\ng\nb")
    model = str(toys.channel_means(tmp_path / "m.onnx"))
    choice = ModelChoice(model, "0..1", tmp_path / "names.txt", scores="multi-label", thresholds=(("g", 0.3),))
    plan = StudyPlan(
        tmp_path / "pics", choice, SearchSettings(target="true", max_calls=5), truth=tmp_path / "truth.csv"
    )
    review = Review(folders.study(plan, out))
    review.mark("0.png", classes=np.flatnonzero(~true[0]).tolist())
    review.sign(split="site")
    true[0], said = ~true[0], colours / 255 >= [0.5, 0.3, 0.5]
    findings = run(read_findings(out))
    performance = findings.performance
    counts = [
        [each.cleared, each.false_alarms, each.missed, each.found] for each in performance.validation.by_class.values()
    ]
    assert counts == metrics.multilabel_confusion_matrix(true, said).reshape(3, 4).tolist()
    assert performance.validation.accuracy.value == pytest.approx(metrics.accuracy_score(true, said))
    assert [each.area for each in performance.curves.values()] == pytest.approx(
        metrics.roc_auc_score(true, colours, average=None)
    )
    assert findings.split["B"].accuracy.value == pytest.approx(metrics.accuracy_score(true[1::2], said[1::2]))
    assert review_wording.plots(findings)[2].dots[0].label == "at 30%" and not findings.confusion.counts
    assert "Thresholds for g" in " ".join(pages(findings, tmp_path / "r.pdf"))
    (out / "columns.json").unlink()
    assert list(run(read_findings(out)).split) == ["A", "B"]


def test_a_released_study_can_be_reviewed(tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "released" / "study", tmp_path / "study")
    review = Review(run(read_findings(out)))
    wrong = next(row for row in review.findings.rows if row.mistake and row.found)
    review.mark(wrong.file, verdict="right", classes=[wrong.predicted.index], pinned=True)
    findings = run(read_findings(out))
    assert findings.overall.mistakes == review.findings.overall.mistakes - 1
    assert "1 for the right reason" in pages(findings, tmp_path / "r.pdf")[0]


def test_a_long_text_leaves_the_first_page_whole_and_is_not_lost(review, out, tmp_path):
    review.sign(findings="Spots mislead it. " * 400 + "The end.", criteria=[f"accuracy={n}%" for n in range(50, 62)])
    first, *rest = pages(run(read_findings(out)), tmp_path / "r.pdf")
    assert "Signature" in first and "The end." not in first and "The end." in " ".join(rest)


def test_by_the_command_line(review, out, tmp_path, capsys):
    def command(*arguments):
        capsys.readouterr()
        return main(["review", str(out), *map(str, arguments)]), "".join(capsys.readouterr())

    assert "“spot”: 4 mistakes" in command("--from-group", 1, "--group", "spot", "--verdict", "wrong")[1]
    assert "misses the criterion of 90% sensitivity for clean" in command("--require", "sensitivity=90")[1]
    assert "right about 9 of 12" in command(MISTAKES[0], "--correct", "faulty")[1]
    assert "right about 8 of 12" in command("--undo")[1]
    for bad in (["nowhere.png", "--pin"], ["--verdict", "right"], ["--split", "site"], ["--undo", "--findings", "x"]):
        assert command(*bad)[0] == 2
    data = json.loads(command("--json", "--report", tmp_path / "r.html")[1])
    assert data["validation"]["clean"]["pictures"] == 8 and data["criteria"][0]["outcome"] == "missed"
    assert data["validation"]["clean"]["sensitivity"] == pytest.approx(
        {"value": 0.5, "low": 0.2152, "high": 0.7848}, abs=1e-4
    )
    assert "No acceptance" not in (tmp_path / "r.html").read_text()
    assert "misses" not in command("--require", "")[1]


def test_the_report_says_which_classes_of_other_cells_miss_the_criterion(shared, tmp_path, out):
    with zipfile.ZipFile(shared / "blood" / "outlined.zip") as archive:
        archive.extractall(tmp_path)
    (table,) = tmp_path.glob("**/cellavision/classes.csv")
    plan = StudyPlan(table.parent, ModelChoice("blood-cells"), SearchSettings(target="true", max_calls=1), truth=table)
    Review(folders.study(replace(plan, masks_beside=False), out)).sign(criteria="sensitivity=90%")
    first = pages(run(read_findings(out)), tmp_path / "r.pdf")[0]
    assert (
        "misses the criterion of 90% sensitivity for Basophil, Lymphocyte and Monocyte" in first
        and "right about 32 of 50" in first
    )


def test_marks_follow_pictures_whose_names_are_handed_round(review, plan, out):
    first, second, spare = (plan.folder / each for each in (*MISTAKES[:2], "clean/spare.png"))
    review.mark(MISTAKES[0], exclusion="blurred")
    review.mark(MISTAKES[1], classes=["faulty"], comment="second")
    second.rename(spare)
    first.rename(second)
    review.follow(folders.study(plan, out))
    review.mark(MISTAKES[1], comment="first")
    marks = [review.row(each).mark for each in (MISTAKES[1], "clean/spare.png")]
    assert [(each.exclusion, each.classes, each.comment) for each in marks] == [
        ("blurred", None, "first"),
        ("", (1,), "second"),
    ]
    second.rename(first)
    findings = folders.study(plan, out)
    assert [(row.file, row.mark.comment) for row in findings.rows if row.mark.exclusion] == [(MISTAKES[0], "first")]
    assert not findings.lapsed


def test_the_first_page_hides_neither_an_unnamed_group_nor_another_studys_corrections(review, plan, out, tmp_path):
    review.mark(MISTAKES[0], group="spot")
    Review(folders.study(plan, tmp_path / "other")).mark(MISTAKES[1], classes=["faulty"])
    review.sign(compared_with=tmp_path / "other")
    first, *rest = pages(run(read_findings(out)), tmp_path / "r.pdf")
    assert "looks alike in 3 mistakes" in first and "follows 1 correction in the other study" in first
    assert "clean/004.png clean Corrected to faulty" in " ".join(rest)
