import json
import shutil
from dataclasses import replace

import numpy as np
import parted
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import folders
import toys
from counterlens.core import (
    AttributeChange,
    Cancelled,
    InputError,
    ModelChoice,
    PhotoEdits,
    Picture,
    RemovePart,
    SearchSettings,
    Size,
    Stamp,
    StandardSet,
    Stop,
    StudyPlan,
    lift_mark,
    probe_summary,
    read_findings,
    read_mark,
    read_probes,
    remove_probe,
    run,
    run_probe,
)
from counterlens.core.models.profile import Profile
from counterlens.core.probes import wording
from counterlens.core.probes.cutouts import Cutout
from counterlens.core.probes.kinds import _as_much_elsewhere
from counterlens.core.probes.matting import matte
from counterlens.core.reports import probes as report
from counterlens.core.reports.blocks import Gallery, Paragraph
from counterlens.core.reports.study_names import StudyNames
from counterlens.core.studies.review import Review
from counterlens.resources import RESOURCES

RED, GREEN = (255, 0, 0), (38, 166, 77)


def square(colour, side=3):
    return Cutout.cut_from(np.full((side, side, 4), (*colour, 255), np.uint8))


def probed(source, probe, **options):
    return probe_summary(run(run_probe(source, probe, **options)))


def text(blocks):
    return " ".join("".join(each.pieces) for each in blocks if isinstance(each, Paragraph))


def plain_pictures(folder, *greys):
    (folder / "pictures").mkdir()
    for number, grey in enumerate(greys):
        Image.new("RGB", (8, 8), (grey,) * 3).save(folder / "pictures" / f"{number}.png")
    return folder / "pictures"


@pytest.fixture
def study(tmp_path):
    """Of 24 pictures, 16 have the red spot."""
    return folders.study(folders.spotted(tmp_path, 24), tmp_path / "study")


def test_the_pen_dot_convicts_the_flawed_model_alone(tmp_path):
    random = np.random.default_rng(0)
    for number in range(16):
        kind = ("eosinophil", "neutrophil")[number % 2]
        pixels = np.rot90(Image.open(RESOURCES / "examples" / f"{kind}.png").convert("RGB"), number // 2).copy()
        if number < 4:
            centre = np.reshape([random.integers(10, 20), random.integers(10, 118)], (2, 1, 1))
            pixels[np.hypot(*(np.indices((128, 128)) - centre)) <= 5] = GREEN
        (tmp_path / "cells" / kind).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / "cells" / kind / f"{number}.png")
    plan = StudyPlan(tmp_path / "cells", ModelChoice("blood-cells-flawed"), SearchSettings(target="true"))
    findings = folders.study(replace(plan, against=ModelChoice("blood-cells")), tmp_path / "study")
    mark = run(lift_mark(findings, findings.groups[0]))
    assert mark.pixels[mark.pixels[..., 3] > 0].tolist() == [[*GREEN, 255]] * 81

    data = probed(findings, Stamp(mark))
    assert (data["pictures"], data["changed"], data["to"]) == (16, 12, {"Basophil": 12})
    assert (data["turned"]["pictures"], data["control"]["turned"]["changed"]) == (12, 0)
    assert (data["baseline"]["turned"]["pictures"], data["baseline"]["turned"]["changed"]) == (16, 0)
    flawed, sound = text(report.first_page(findings)).split("For blood-cells,")
    assert "turns 100% of the pictures of other classes to Basophil" in flawed
    assert "takes the mark for Basophil" in flawed
    assert "turns 0% of the pictures of other classes to Basophil" in sound
    assert "takes the mark" not in sound
    assert len(read_probes(replace(findings, baseline=None)).results[0].models) == 1


@pytest.mark.parametrize("evidence", [np.s_[8:30, 8:30], np.s_[8:16, 8:30]], ids=["with a cell", "half of the mark"])
def test_a_mark_is_lifted_whole_and_without_its_ground(evidence):
    pixels = parted.cell().pixels.repeat(2, axis=0).repeat(2, axis=1)
    pixels[13:18, 12:20] = GREEN
    mask = np.zeros((96, 96), bool)
    mask[evidence] = True
    assert np.array_equal(matte(pixels, mask)[..., 3], 255 * (pixels == GREEN).all(axis=2))


def test_a_mark_in_the_specimens_own_colour_is_lifted_too():
    pixels = parted.cell().pixels.repeat(2, axis=0).repeat(2, axis=1)
    pixels[6:10, 6:10] = pixels[48, 48]
    mask = np.zeros((96, 96), bool)
    mask[:16, :16] = True
    assert Cutout.cut_from(matte(pixels, mask)).pixels.tolist() == [[[*pixels[48, 48], 255]] * 4] * 4


@given(st.tuples(*[st.integers(20, 90)] * 2), st.integers(1, 120), st.sampled_from([None, 1, 0.5]), st.integers(0, 99))
def test_a_cut_out_lands_within_what_every_model_sees(shape, side, crop, seed):
    sheet = np.zeros((side + 1, side, 4), np.uint8)
    sheet[1:] = 255
    picture = Picture(np.zeros((*shape, 3), np.uint8))
    views = [Profile(Size(32, 32), crop=crop).view(picture), Profile(Size(17, 17), crop=0.875).view(picture)]
    mark = Cutout.cut_from(sheet)
    box = mark.landing(views, np.random.default_rng(seed))
    assert box == mark.landing(views, np.random.default_rng(seed))
    for view in views:
        marked, plain = mark.stamped(view, box)
        across, down = view.size.width / view.crop.width, view.size.height / view.crop.height
        area = max(round(box.width * across), 1) * max(round(box.height * down), 1)
        assert (marked == 255).all(axis=2).sum() == area
        assert not plain.any()


@pytest.mark.parametrize("side", [64, 32], ids=["the picture's size", "the model's size"])
def test_an_overlay_stays_where_it_is_drawn_and_clear_pixels_leave_no_colour(tmp_path, side):
    sheet = np.full((side, side, 4), (0, 255, 0, 0), np.uint8)
    sheet[side // 4 : side // 2, side // 2 :] = (200, 0, 0, 128)
    Image.fromarray(sheet).save(tmp_path / "mark.png")
    mark, view = read_mark(tmp_path / "mark.png"), Profile(Size(32, 32)).view(Picture(np.zeros((64, 64, 3), np.uint8)))
    expected = np.zeros((32, 32, 3), np.uint8)
    expected[8:16, 16:] = (100, 0, 0)
    assert np.array_equal(mark.stamped(view, mark.landing([view], np.random.default_rng()))[0], expected)


def test_no_conclusion_is_drawn_where_the_control_does_the_same(tmp_path):
    """This model fails on anything that covers its dark corner."""
    choice = parted.model(tmp_path, ("Dark", "Covered"), corner=((0, 0, 0), (20, 0, 0)), offsets=(0, -10))
    (tmp_path / "pictures").mkdir()
    pixels, sheet = np.full((48, 48, 3), 220, np.uint8), np.zeros((48, 48, 4), np.uint8)
    pixels[:4, :4], sheet[:4, :4] = 0, (*RED, 255)
    for number in range(10):
        Image.fromarray(pixels).save(tmp_path / "pictures" / f"{number}.png")
    data = probed(StudyPlan(tmp_path / "pictures", choice), Stamp(Cutout.cut_from(sheet)))
    assert (data["changed"], data["control"]["changed"], data["clear"]) == (10, 10, False)
    assert "not shown to do more" in data["sentence"]


def test_a_removed_part_is_held_against_as_much_area_elsewhere(tmp_path):
    plan = parted.plan(tmp_path, parted.nucleus_model(tmp_path), 24, with_parts=False)
    for number, picture in enumerate(sorted(plan.folder.rglob("*.png"), key=lambda path: int(path.stem))):
        if number < 22:
            parted.outline(picture, cytoplasm=15, nucleus=(8.5, 4.5)[number % 2])
    nucleus, cytoplasm = (probed(plan, RemovePart(name)) for name in ("Nucleus", "cytoplasm"))
    assert (nucleus["pictures"], nucleus["to"], nucleus["control"]["changed"]) == (22, {"Small": 11}, 0)
    assert "relies on this part" in nucleus["sentence"]
    assert "The part is not in 2 pictures" in nucleus["notes"][0]
    assert (cytoplasm["changed"], cytoplasm["control"]["changed"], cytoplasm["clear"]) == (0, 11, False)
    with pytest.raises(InputError, match="No picture shows a part called “granules”"):
        probed(plan, RemovePart("granules"))


@given(st.integers(0, 999), st.floats(0, 1), st.floats(0, 1, exclude_max=True))
def test_the_control_of_a_part_has_its_area_and_lies_elsewhere(seed, share, chance):
    part, content = np.random.default_rng(seed).random((2, 12, 9)) < [[[share]], [[0.4]]]
    part[0, 0] = True
    patch = _as_much_elsewhere(part, content, chance)
    assert not (patch & part).any()
    assert patch.sum() == min(part.sum(), (~part).sum())
    assert (patch & content).sum() == min(patch.sum(), (content & ~part).sum())


@pytest.mark.parametrize(("thresholds", "changed"), [((), [0, 0, 10, 20]), ((("1", 0.02),), [10, 10, 20, 20])])
def test_an_edit_rises_in_strength_and_follows_the_threshold(tmp_path, thresholds, changed):
    """The model says 1 from grey level 150, and with the threshold from 111."""
    model = toys.brightness(tmp_path / "model.onnx", [0, 25.5], [0, -15])
    choice = ModelChoice(str(model), "0..1", scores="logits", thresholds=thresholds)
    plan = StudyPlan(plain_pictures(tmp_path, *[100, 60] * 10), choice)
    data = probed(plan, PhotoEdits([AttributeChange("brightness", "up", 1)]))
    assert [step["changed"] for step in data["steps"]] == changed
    assert (data["changed"], data["control"]["changed"]) == (20, 0)
    assert f"clear from {16 if thresholds else 64} grey levels" in data["sentence"]


def test_a_multi_label_answer_changes_with_any_label(tmp_path):
    model = toys.brightness(tmp_path / "model.onnx", [25.5, 25.5, 25.5], [-1, -15, -30])
    (tmp_path / "labels.txt").write_text("any\nbright\nnever")
    choice = ModelChoice(str(model), "0..1", tmp_path / "labels.txt", scores="multi-label-logits")
    plan = StudyPlan(plain_pictures(tmp_path, 170, 170, 100, 20), choice)
    result = run(run_probe(plan, PhotoEdits([AttributeChange("Brightness", "down", 0.25)])))
    data = probe_summary(result)
    assert (data["changed"], data["to"], data["from"]) == (3, {"no label": 1}, {"bright": 2, "any": 1})
    assert "without bright 2" in wording.table(result)[4][2]


def test_the_standard_set_finds_the_one_weakness_that_a_model_has(tmp_path):
    model = toys.brightness(tmp_path / "model.onnx", [0, 25.5], [0, -15])
    plan = StudyPlan(plain_pictures(tmp_path, *[140] * 10), ModelChoice(str(model), "0..1", scores="logits"))
    data = probed(plan, StandardSet())
    assert [step["step"] for step in data["steps"] if step["clear"]] == ["Brighter by 32 grey levels"]
    assert "1 of 11 everyday edits changes" in data["sentence"]


def test_figures_follow_exclusions_and_say_what_they_do_not_cover(study, tmp_path):
    data = probed(study, Stamp(run(lift_mark(study, study.groups[0]))))
    assert (data["pictures"], data["to"], data["turned"]["pictures"]) == (24, {"faulty": 8}, 8)
    shown = {each.file for each in study.rows if each.predicted.index == 0 and each.file < "clean/012"}
    Review(study).mark(shown, exclusion="blurred")
    pictures = study.manifest.plan.folder / "clean"
    shutil.copy(pictures / "002.png", pictures / "new.png")
    shutil.copy(pictures / "001.png", pictures / "014.png")
    later = folders.study(replace(study.manifest.plan, model=study.manifest.model_choice), study.store.folder)
    shutil.rmtree(tmp_path / "pictures")
    (tmp_path / "spots.onnx").unlink()

    (result,) = read_probes(later).results
    assert (probe_summary(result)["pictures"], probe_summary(result)["changed"]) == (19, 3)
    assert not shown & {result.record.files[each.picture] for each in result.examples}
    assert "covers 19 of 21 pictures" in text(report.first_page(later))
    assert "covers 19 of the study's 21 pictures" in text(report.section(later, StudyNames(later, numbered=False)))


def test_bad_pictures_are_counted_and_a_numbered_report_names_no_file(study):
    mark = run(lift_mark(study, study.groups[0].rows[0]))
    (study.manifest.plan.folder / "clean" / "002.png").write_text("no picture")
    (study.manifest.plan.folder / "clean" / "005.png").unlink()
    data = probed(study, Stamp(mark))
    assert (data["pictures"], data["unreadable"], data["changed"]) == (22, 2, 6)
    for numbered in (False, True):
        blocks = list(report.section(study, StudyNames(study, numbered=numbered)))
        captions = [line for each in blocks if isinstance(each, Gallery) for f in each.figures for line in f.caption]
        names = [row.file.split("/")[1] for row in study.rows]
        assert any(line.split()[-1] in names for line in captions) != numbered
        assert "2 pictures could not be probed" in text(blocks)
        assert "002.png" not in text(blocks)


def test_a_probe_is_repeatable_replaces_its_earlier_run_and_can_be_removed(study):
    assert (report.first_page(study), list(report.section(study, StudyNames(study, numbered=False)))) == ([], [])
    first, again, other = (run(run_probe(study, Stamp(square(RED)), seed=seed)) for seed in (1, 1, 2))
    assert first.record.examples == again.record.examples != other.record.examples
    assert [each.name for each in read_probes(study).results] == [first.name, other.name]
    remove_probe(study, first.name)
    assert [each.name for each in read_probes(study).results] == [other.name]


def test_the_first_page_stays_short_and_leads_with_what_is_clear(study):
    run(run_probe(study, Stamp(square(RED))))
    for name in ("Noise", "Rotation", "Eosin", "Sharpness", "Saturation"):
        run(run_probe(study, PhotoEdits([AttributeChange(name, "up", 0.01)])))
    page = text(report.first_page(study))
    assert page.startswith("For spots.onnx, stamping the mark turns 100%")
    assert page.endswith("more experiments, none with a clear effect.")
    assert len(page) < 640


def test_a_cancelled_probe_keeps_nothing(study):
    stop = Stop()
    with pytest.raises(Cancelled):
        run(run_probe(study, StandardSet()), on_progress=lambda at: at.stage == "Probing" and stop.request(), stop=stop)
    assert read_probes(study).results == []


def test_a_damaged_probe_is_named_and_spoils_nothing_else(study):
    path = study.store.folder / "probes" / run(run_probe(study, Stamp(square(RED)))).name
    fields = json.loads(path.read_text())
    broken = {"short": {"files": []}, "newer": {"version": 99}, "mark": {"mark": "AAAA"}, "kind": {"kind": "other"}}
    for name, change in broken.items():
        path.with_stem(name).write_text(json.dumps(fields | change))
    path.with_stem("cut").write_text(path.read_text()[:99])
    probes = read_probes(study)
    assert (len(probes.results), len(probes.damaged)) == (1, 5)
    assert "needs a newer Counterlens" in text(report.section(study, StudyNames(study, numbered=False)))


def test_what_cannot_be_probed_is_refused_with_its_cause(study, tmp_path):
    Image.new("RGBA", (4, 4)).save(tmp_path / "clear.png")
    with pytest.raises(InputError, match="transparent all over"):
        read_mark(tmp_path / "clear.png")
    with pytest.raises(InputError, match="would hide the whole picture"):
        probed(study, Stamp(square(RED, 32)))
    with pytest.raises(InputError, match="no evidence"):
        run(lift_mark(study, next(row for row in study.rows if not row.found)))
    toys.brightness(tmp_path / "spots.onnx", [0, 1], [0, 0], side=32)
    with pytest.raises(InputError, match="not the model"):
        probed(run(read_findings(study.store.folder)), StandardSet())


def test_figures_of_a_compared_model_are_not_credited_to_another_set_up_of_it(study):
    def at_threshold(value):
        model = study.manifest.model
        profile = replace(model.profile, rule=replace(model.profile.rule, thresholds=((1, value),)))
        return replace(
            study, baseline=replace(study, manifest=replace(study.manifest, model=replace(model, profile=profile)))
        )

    probed(at_threshold(0.9), Stamp(square((255, 0, 0))))
    assert [len(read_probes(at_threshold(each)).results[0].record.models) for each in (0.9, 0.2)] == [2, 1]
