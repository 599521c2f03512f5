import csv
import json
import pickle
import shutil
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import folders
import planted
from counterlens.cli import main
from counterlens.core import (
    AttributeChange,
    AttributeSettings,
    InputError,
    Lesson,
    Picture,
    SearchSettings,
    Segmentation,
    StudyPlan,
    explain_attributes,
    finish_study,
    open_attributes,
    read_picture,
    run,
    run_study,
    teach_parts,
    write_parts,
)
from counterlens.core.attributes import tables
from counterlens.core.attributes.borrowing.borrowed import Borrowed, Recipient, players_of
from counterlens.core.attributes.borrowing.specimen import Specimen
from counterlens.core.attributes.borrowing.texture import woven
from counterlens.core.attributes.collection import AttributeTables
from counterlens.core.attributes.glance import take_glance
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.project.storage import Project, read_project, save_project
from counterlens.core.segments.automatic import segment
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.runs import Runs
from counterlens.core.segments.segment_map import Drawn
from counterlens.core.studies.jobs import Job, JobRunner
from counterlens.core.studies.running import prepare_study
from marked import MARKER, leaks

SIDE = 64
PLAYERS = players_of(["shell", "kernel", "background"])


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    """Plates with taught parts. `asked(name)` has a model that uses that player alone, and examples by its classes."""
    folder, random = tmp_path_factory.mktemp("metal"), np.random.default_rng(3)
    plates = [planted.plate(random, SIDE) for _ in range(15)]
    drawn = {value: Drawn(name) for value, name in planted.PLATE_PARTS.items()}
    lessons = [Lesson.of(Picture(each), MaskFile(Runs.from_array(labels), drawn)) for each, labels in plates[:4]]
    write_parts(run(teach_parts(lessons, with_network=False)), parts := folder / "metal.parts")
    pixels, known = np.stack([each for each, _ in plates]), {}

    def asked(name="Stain colour"):
        if name not in known:
            path = folder / f"{name}.onnx"
            model, classes = planted.planted_model(path, planted.PLATE_PLANTS[name], pixels)
            examples = planted.file_by_class(folder / f"{MARKER} {name}", pixels, classes, MARKER)
            question = AttributeSettings("borrowed", towards="high", examples=str(examples), parts=str(parts))
            file = sorted((examples / "low").iterdir(), key=lambda each: model.look_at(read_picture(each)).logits[1])[2]
            options = ["--model", path, "--labels", path.with_suffix(".txt"), "--preprocess", "0..255"]
            known[name] = SimpleNamespace(
                model=model,
                choice=planted.choice_of(path),
                question=question,
                folder=examples,
                census=run(open_attributes(model, question)),
                file=file,
                options=[*options, "--scores", "logits", "--attributes", "borrowed"],
                parts=parts,
            )
        return known[name]

    return asked


def explained(case, census=None, **changes):
    question = replace(case.question, **changes)
    return run(explain_attributes(case.model, read_picture(case.file), question, census=census or case.census))


@pytest.mark.parametrize("name", planted.PLATE_PLANTS)
def test_the_one_player_that_a_model_uses_gets_the_change(field, name):
    result = explained(field(name))
    first, change = result.contributions[0], result.after - result.before
    assert (first.name, result.target_reached) == (name, True)
    assert first.value > 0.85 * change
    assert sum(row.value for row in result.contributions) == pytest.approx(change)
    assert first.loan.low <= first.value <= first.loan.high
    assert first.loan.control < first.value / 2
    assert result.outcome.outside == 0
    part, respect = name.lower().split()
    assert "".join(AttributeResult(result).sentence).startswith(f"Giving the {part} the {respect} of a high example ch")


def test_the_middle_donor_is_shown_unless_one_is_chosen(field):
    case = field()
    donors = (lent := explained(case).borrowing).donors
    ranked = sorted(donors, key=lambda each: each.after)
    assert lent.shown is ranked[(len(donors) - 1) // 2]
    assert [each.id for each in donors] == [each.id for each in run(case.census.donors(1))]
    for wanted in (ranked[-1].id, ranked[-1].name, str(case.folder / "high" / ranked[-1].name)):
        result = explained(case, donor=wanted, changes=(AttributeChange("stain colour", "up"),))
        assert result.borrowing.shown.id == result.settings.donor == ranked[-1].id
    unread = run(open_attributes(case.model, case.question))
    assert run(unread.chosen(1, ranked[0].id, 0, "")).donor.name == ranked[0].name


def test_neither_the_picture_nor_a_doubtful_or_broken_one_lends(field, tmp_path):
    case = field()
    examples = shutil.copytree(case.folder, tmp_path / "examples")
    shutil.copy(case.file, examples / "high" / "copy.png")
    Image.new("RGB", (SIDE, SIDE), "green").save(examples / "high" / "green.png")
    (examples / "high" / "broken.png").write_text("no picture")
    census = run(open_attributes(case.model, replace(case.question, examples=str(examples))))
    lent = explained(case, census, budget=2).borrowing
    assert not {each.name for each in lent.donors + lent.controls} & {"copy.png", "green.png", case.file.name}
    for donor, cause in (("copy.png", "from itself"), ("green.png", "doubtful"), ("broken.png", "broken"), ("x", "id")):
        with pytest.raises(InputError, match=cause):
            explained(case, census, donor=donor)


def test_what_the_control_shares_is_no_finding(field, tmp_path):
    case = field()
    for label in planted.CLASSES:
        shutil.copytree(case.folder / "high", tmp_path / "examples" / label)
    result = explained(case, run(open_attributes(case.model, replace(case.question, examples=str(tmp_path)))))
    summary = AttributeResult(result).summary()
    assert summary["sentence"].startswith("No finding")
    assert summary["shared"] and summary["contributions"][0]["shared"]
    assert "control too" in " ".join(tables.comparison_rows([result])[1])


def test_there_is_no_table_without_a_control(field, tmp_path):
    case = field()
    shutil.copytree(case.folder / "high", tmp_path / "examples" / "high")
    with pytest.raises(InputError, match=r"The control borrows.*no picture of “low”"):
        explained(case, run(open_attributes(case.model, replace(case.question, examples=str(tmp_path)))))


def test_a_project_keeps_the_donors(field, tmp_path):
    case = field()
    result, picture = explained(case), read_picture(case.file)
    segments = segment(case.model.profile.view(picture), Segmentation("squares"))
    run(save_project(Project(picture, segments, tables=AttributeTables((result,))), tmp_path / "a.counterlens"))
    (again,) = read_project(tmp_path / "a.counterlens").tables.rows
    assert AttributeResult(again).summary() == AttributeResult(result).summary()
    assert np.array_equal(again.borrowing.shown.thumbnail, result.borrowing.shown.thumbnail)


def test_the_glance_counts_what_exceeds_the_control(field):
    case = field()
    glance = run(take_glance(case.census, case.question, per_class=1))
    strongest = list(glance.effects().values())[-2:]
    assert {(each.label, each.name) for each in strongest} == {("low", "Stain colour"), ("high", "Stain colour")}
    row = glance.explanations[0].contributions[0]
    assert glance.effects()["low", "Stain colour"].value == pytest.approx(row.value - row.loan.control)


def test_the_command_names_parts_and_numbers_its_donors(field, tmp_path, capsys):
    case, out = field(), tmp_path / "out"
    arguments = ["shapley", case.file, *case.options, "--examples", case.folder, "--parts", case.parts]
    more = ["--towards", "high", "--number-pictures", "--out", out, "--report", out / "report.html", "--json"]
    assert main(list(map(str, arguments + more))) == 0
    printed = capsys.readouterr().out
    result = json.loads(printed)
    assert {"stain", "scratch"} <= {row["part"] for row in result["contributions"]}
    assert all(each["name"].startswith("picture-") for each in result["donors"] + result["controls"])
    assert MARKER not in printed and not leaks(out)
    assert result["donors"][0]["name"] in (out / "report.html").read_text(encoding="utf-8")
    for name, score in (("counterfactual", result), ("control", next(c for c in result["controls"] if c["shown"]))):
        logits = case.model(read_picture(out / f"{name}.png").pixels[None])[0]
        assert case.model.prediction(logits, 1).probability == pytest.approx(score["score_after"], abs=1e-5)
    for wrong, cause in (([], "--towards"), (["--towards", "high", "--change", "Stain size=down"], "cannot go down")):
        assert main(list(map(str, arguments + wrong))) == 2
        assert cause in capsys.readouterr().err


def study_of(case):
    search, borrowed = SearchSettings(target="high", max_calls=20), AttributeSettings("borrowed", budget=16)
    changes = (AttributeChange("Stain colour", "up"), AttributeChange("Scratch size", "up"))
    return StudyPlan(
        case.folder,
        case.choice,
        search,
        attributes=replace(borrowed, changes=changes),
        parts=case.parts,
        whole_parts=True,
    )


def test_a_study_borrows_from_its_own_pictures_and_then_serves_as_examples(field, tmp_path):
    case, out = field(), tmp_path / "study"
    run(run_study(study_of(case), out))
    assert run(finish_study(out, numbered=True)).shares[0][:3] == ["high", "Stain colour", "5"]
    assert MARKER not in json.dumps([line.get("attributes") for line in folders.results(out)])
    with (out / "attributes.csv").open(encoding="utf-8-sig") as file:
        assert {row["part"] for row in csv.DictReader(file)} == {"stain", "scratch"}
    assert (
        run(open_attributes(case.model, AttributeSettings("borrowed", examples=str(out)))).sha256 == case.census.sha256
    )


def test_a_cluster_borrows_the_same_without_the_folder(field, tmp_path):
    cluster = pytest.importorskip("counterlens.core.studies.cluster", exc_type=ModuleNotFoundError)
    case = field()
    prepared = run(prepare_study(replace(study_of(case), folder=shutil.copytree(case.folder, tmp_path / "own"))))
    local = run(JobRunner.of(prepared.plan, prepared.classifier))
    run(local.classified.gather(prepared.plan.attributes))
    sent = pickle.dumps(cluster.ModelPlugin(local))
    assert b"pathlib" not in sent
    shutil.rmtree(tmp_path / "own")
    (plugin := pickle.loads(sent)).setup(SimpleNamespace(local_directory=tmp_path))
    job = Job(prepared.inventory.items[0], "")
    ours, theirs = (run(each.work_on(job, case.file, [])).facts["attributes"] for each in (local, plugin.job_runner))
    assert ours | {"seconds": 0} == theirs | {"seconds": 0}
    plugin.teardown(None)


def nut(shell, kernel, colour=(170, 120, 160), grain=4, seed=0):
    labels = np.full((96, 96), 2, np.uint8)
    for part, radius in enumerate((shell, kernel)):
        cv2.circle(labels, (48, 48), radius, (part,), -1)
    noise = np.random.default_rng(seed).normal(0, grain, labels.shape) * (labels == 0)
    pixels = cv2.GaussianBlur(np.float32([colour, (70, 40, 110), (240, 225, 205)])[labels], (0, 0), 0.6)
    return Specimen(np.rint(pixels + noise[..., None]).clip(0, 255).astype(np.uint8), labels, 2)


def only(*names):
    return tuple(float(each.name in names) for each in PLAYERS)


def test_colour_texture_and_size_each_leave_the_others_alone():
    own, donor = nut(26, 9), nut(34, 9, (200, 90, 110), 12, seed=1)
    borrowed, radius = Borrowed(Recipient(own, PLAYERS, 0), donor), np.hypot(*(np.indices((96, 96)) - 48))

    def measured(picture):
        inside = picture[(radius > 14) & (radius < 22)]
        return inside.mean(axis=0), inside[:, 1].std(), np.count_nonzero(picture[..., 1] < 175)

    for changed, name in enumerate(("Shell colour", "Shell texture", "Shell size")):
        picture = borrowed.render(only(name))
        for respect, tolerance in enumerate((1.5, 1.2, 110)):
            wanted = measured((donor if respect == changed else own).pixels)[respect]
            assert measured(picture)[respect] == pytest.approx(wanted, abs=tolerance), (name, respect)
        assert np.array_equal(picture[radius < 6], own.pixels[radius < 6])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(8, 88), st.integers(8, 88), st.integers(14, 44), st.lists(st.booleans(), min_size=7, max_size=7))
def test_a_pen_mark_keeps_every_pixel_wherever_it_lies(x, y, radius, asked):
    own, dot = nut(26, 9), cv2.circle(np.zeros((96, 96), np.uint8), (x, y), 4, (1,), -1) > 0
    own.pixels[dot] = (38, 166, 77)
    borrowed = Borrowed(Recipient(own, PLAYERS, 0), nut(radius, radius // 2, (200, 90, 110), 12))
    picture, outside = borrowed.render(request := tuple(map(float, asked))), ~borrowed.extent(request)
    assert np.array_equal(picture[dot | outside], own.pixels[dot | outside])


def test_a_part_grows_beneath_a_pale_neighbour():
    own, neighbour = nut(22, 9), cv2.circle(np.zeros((96, 96), np.uint8), (80, 48), 7, (1,), -1) > 0
    own.pixels[neighbour] = (205, 170, 170)
    picture = Borrowed(Recipient(own, PLAYERS, 0), nut(38, 9)).render(only("Shell size"))
    assert np.array_equal(picture[neighbour], own.pixels[neighbour])
    assert picture[48, 16, 1] < 150 < own.pixels[48, 16, 1]


def test_a_speck_that_was_taken_for_a_part_stays_as_it_is():
    own = nut(22, 9)
    own.pixels[8:14, 8:14], own.labels[8:14, 8:14] = (170, 120, 160), 0
    borrowed = Borrowed(Recipient(own.without_specks(), PLAYERS, 0), nut(14, 9, (200, 90, 110)))
    assert np.array_equal(borrowed.render(only("Shell size", "Shell colour"))[:20, :20], own.pixels[:20, :20])


@pytest.mark.parametrize(("place", "kernel"), [((92, 92), 0), ((92, 92), 8), ((15, 15), 5)])
def test_a_neighbouring_specimen_neither_changes_nor_lends(place, kernel):
    def beside(specimen):
        for part, radius, colour in ((0, 13, (120, 150, 190)), (1, kernel, (70, 40, 110)))[: 1 + bool(kernel)]:
            cv2.circle(specimen.pixels, place, radius, colour, -1)
            cv2.circle(specimen.labels, place, radius, (part,), -1)
        return specimen.without_neighbours()

    own, donor, request = nut(22, 9), nut(16, 6, (200, 90, 110)), only("Shell colour", "Shell size", "Kernel size")
    neighbour = cv2.circle(np.zeros((96, 96), np.uint8), place, 13, (1,), -1) > 0
    alone = Borrowed(Recipient(own, PLAYERS, 0), donor).render(request)
    own, donor = beside(nut(22, 9)), beside(nut(16, 6, (200, 90, 110)))
    picture = Borrowed(Recipient(own, PLAYERS, 0), donor).render(request)
    assert np.array_equal(picture[neighbour], own.pixels[neighbour])
    assert np.abs(picture.astype(int) - alone)[~neighbour].mean() < 0.5


def test_scattered_objects_all_stay_parts():
    scratches, pits = np.ones((2, 96, 96), np.uint8)
    for y in (10, 48, 85):
        cv2.line(scratches, (20, y), (95, y + 4), (0,), 3)
        for x in (2, 48, 93):
            cv2.circle(pits, (x, y), 5, (0,), -1)
    for labels in (scratches, pits):
        assert np.array_equal(Specimen(nut(9, 3).pixels, labels, 1).without_neighbours().labels, labels)


def test_the_sentence_has_its_unit_once_and_says_first_that_a_class_is_not_reached(field):
    result = explained(field())
    sentence = "".join(AttributeResult(result).sentence)
    assert f"; colour {result.scale.change(result.contributions[0].value)} points" in sentence
    assert sentence.count("points") == 1
    other = replace(result.outcome, prediction=replace(result.outcome.prediction, label="third"))
    sentence = "".join(AttributeResult(replace(result, target_reached=False, outcome=other)).sentence)
    start, end = result.scored
    assert sentence.startswith(f"high is not reached ({start.text} → {end.text}): instead, borrowing from")
    assert "to third" in sentence and "colour" not in sentence


def test_woven_texture_is_equally_strong_everywhere():
    donor, random = nut(34, 9, grain=10), np.random.default_rng(0)
    strength = np.std([woven(donor, 0, random)[..., 0] for _ in range(60)], axis=0)
    for profile in (strength.mean(axis=0), strength.mean(axis=1)):
        assert profile == pytest.approx(10, rel=0.1)
