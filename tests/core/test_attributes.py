from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterlens.core import (
    AttributeChange,
    AttributeSettings,
    InputError,
    ModelChoice,
    Picture,
    Sample,
    attribute_summary,
    explain_attributes,
    load_model,
    read_picture,
    run,
    take_glance,
)
from counterlens.core.attributes import tables, wording
from counterlens.core.attributes.explainer import AttributeExplainer
from counterlens.core.attributes.generated import Generated
from counterlens.core.attributes.glance import representatives
from counterlens.core.attributes.photo_edits import PHOTO_EDITS, STAIN_EDITS, Edited, looks_stained
from counterlens.core.attributes.result import AttributeResult
from counterlens.core.examples import EXAMPLES
from counterlens.core.images.geometry import Box, Size, resample
from counterlens.core.tables.writing import as_text
from material import pictures
from toy_packs import tint_model
from toys import DOT, DOTTED, NEUTROPHIL, save_model

CELL = read_picture(NEUTROPHIL)
CAT = read_picture(next(each.picture for each in EXAMPLES if each.title == "Cat"))
MUTED = Picture(np.random.default_rng(0).integers(100, 150, (16, 16, 1), np.uint8).repeat(3, axis=2))


def changes(text):
    """Such as "+Red granules, -Large cell"."""
    return tuple(AttributeChange(each[1:], "up" if each[0] == "+" else "down") for each in text.split(", ") if each)


def said(result):
    return "".join(wording.sentence(result))


@pytest.fixture
def ask(cells, blood):
    def call(text="", source=CELL, on_progress=None, **settings):
        question = AttributeSettings("blood-cells", changes(text), **settings)
        return run(explain_attributes(cells, source, question, census=blood), on_progress=on_progress)

    return call


def test_red_granules_lead_a_neutrophil_to_eosinophil(ask):
    result = ask("+Red granules, -Large cell, -Segmented nucleus", scored="eosinophil")
    assert result.outcome.prediction.label == "Eosinophil"
    assert (result.contributions[0].name, result.contributions[0].value > 0.8) == ("Red granules", True)
    assert sum(row.value for row in result.contributions) == pytest.approx(result.after - result.before)
    assert np.array_equal(result.pictures[0], CELL.pixels)
    assert np.array_equal(result.pictures[-1], result.outcome.picture)


def test_real_cells_reach_another_class_and_keep_their_surroundings(ask, shared):
    reached, arrived, untouched = [], [], []
    for cell, label in pictures(shared / "blood" / "cells.zip", 10):
        result = ask(source=cell, towards="Basophil" if label == "Eosinophil" else "Eosinophil")
        reached += [row.reached for row in result.contributions]
        arrived.append(result.outcome.prediction.index == result.target.index)
        untouched.append((result.outcome.picture == cell.pixels)[[0, -1]].mean())
    assert min(np.mean(reached), np.mean(arrived), np.mean(untouched)) >= 0.85


def test_a_shrunken_cell_leaves_no_ghost_and_a_mark_beside_it_stays(ask):
    dotted = read_picture(DOTTED)
    changed = ask(source=dotted, towards="Lymphocyte").outcome.picture
    assert tuple(changed[DOT[1], DOT[0]]) == tuple(dotted.pixels[DOT[1], DOT[0]])
    changed = ask(towards="Lymphocyte").outcome.picture
    vacated = changed[60:70, 21:26]  # Granular cytoplasm in the original.
    assert CELL.pixels[60:70, 21:27, 1].mean() < 200 < vacated[..., 1].mean()
    assert vacated.std(axis=(0, 1)).max() < 4


def test_each_coalition_is_rendered_once_and_rough_values_come_first(ask, blood, monkeypatch):
    render, rendered, progress = blood.pack.networks.render, [], []
    monkeypatch.setattr(blood.pack.networks, "render", lambda z: rendered.append(z.tobytes()) or render(z))
    five = "-Large cell, +Irregular outline, -Segmented nucleus, +Blue cytoplasm, +Red granules"
    ask(five)
    assert len(rendered) <= 1 + 6  # The reconstruction, and at most each shape and each set of colours.
    rendered.clear()
    result = ask(five, on_progress=progress.append, keep_rest=False)
    assert len(rendered) == len(set(rendered)) == 32  # The reconstruction stands in for the empty coalition.
    rough = next(each for each in progress if each.provisional)
    assert rough.done < 16 and not rough.provisional.settled
    assert result.exact and result.settled and len(result.pictures) == 6


def test_what_is_already_present_says_so_and_gets_nothing(ask):
    result = ask("+Large cell, -Vacuoles, +Red granules")
    idle = [(row.name, row.value, wording.status(row)) for row in result.contributions[1:]]
    assert idle == [("Large cell", 0, "already present"), ("Vacuoles", 0, "already absent")]
    unchanged = ask("+Large cell")
    assert np.array_equal(unchanged.outcome.picture, CELL.pixels)
    assert said(unchanged).startswith("Everything asked for is already present")


def test_reached_and_side_effects_are_what_the_attribute_classifier_sees(ask, blood):
    names, read = blood.pack.manifest.attributes, blood.pack.networks.read
    result = ask("+High nucleus-to-cytoplasm ratio", keep_rest=False)
    before, after = read(result.pictures) > 0
    moved = [name for name, old, new in zip(names, before, after, strict=True) if old != new and name != names[3]]
    (row,) = result.contributions
    assert moved and moved == [each.name for each in result.outcome.side_effects] == [e.name for e in row.side_effects]
    assert row.reached == after[3]
    assert moved[0] in AttributeResult(result).table.text[1][-1]


def test_an_impossible_cell_is_flagged_and_not_called_a_counterfactual(cells, blood):
    wish = tuple(AttributeChange(name, "up") for name in blood.pack.manifest.attributes)
    result = run(explain_attributes(cells, Sample(1), AttributeSettings("blood-cells", wish, budget=2), census=blood))
    assert result.outcome.out_of_range
    assert said(result).startswith("No believable picture")


@pytest.mark.parametrize("picture", [CAT, Picture(np.full((128, 128, 3), (255, 228, 200), np.uint8))])
def test_a_picture_that_the_generator_cannot_reproduce_is_refused(ask, picture):
    with pytest.raises(InputError, match=r"cannot reproduce .* only white blood cells"):
        ask("+Red granules", picture)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("", {}, "No change is requested"),
        ("+Green granules", {}, "no attribute “Green granules”; the attributes are Large cell, .*Coarse dark granules"),
        ("+Vacuoles, -vacuoles", {}, "twice"),
        ("", {"towards": "neutrophil"}, "already says"),
        ("+Vacuoles", {"strengthen": True}, "Only photo edits"),
    ],
)
def test_a_question_that_cannot_be_asked(ask, text, settings, message):
    with pytest.raises(InputError, match=message):
        ask(text, **settings)


def test_log_odds_add_up_too(ask):
    result = ask("+Red granules, -Large cell", score="log-odds")
    before, after = (np.log(each.probability / (1 - each.probability)) for each in result.scored)
    assert sum(row.value for row in result.contributions) == pytest.approx(after - before)


@pytest.mark.parametrize("crop", [None, 0.875])
def test_a_model_of_another_size_and_crop_sees_the_same_change(cells, blood, crop):
    profile = replace(cells.profile, size=Size(224, 224), crop=crop)
    large = Picture(resample(CELL.pixels, CELL.box, Size(300, 300), "bicubic"))
    request = tuple(float(name == "Red granules") for name in blood.pack.manifest.attributes)
    variations = Generated(blood.pack, large, profile)
    assert np.array_equal(variations.render((0.0,) * 9), profile.model_input(large))
    expected = profile.model_input(Picture(Generated(blood.pack, CELL, cells.profile).render(request))).astype(int)
    assert np.abs(variations.render(request) - expected).mean() < 0.3 * np.abs(variations.original - expected).mean()


def test_any_pack_explains_any_model_on_samples_and_on_part_of_a_picture(toy_pack, tmp_path):
    model, settings = tint_model(tmp_path), AttributeSettings(str(toy_pack), changes("-Red, -Green, +Blue"), scored=2)
    sampled = run(explain_attributes(model, Sample(3), settings))
    assert (sampled.outcome.prediction.index, sampled.pictures.shape[1:]) == (2, (40, 40, 3))
    padded = Picture(np.pad(sampled.pictures[0], ((0, 0), (50, 0), (0, 0))))
    real = run(explain_attributes(model, padded, settings, crop=Box(50, 0, 90, 40)))
    assert np.array_equal(real.pictures[0], sampled.pictures[0])
    assert np.abs(real.outcome.picture.astype(int) - sampled.outcome.picture).mean() < 3


def test_a_glance_covers_every_class_and_finds_what_defines_it(blood):
    glance = run(take_glance(blood, AttributeSettings("blood-cells"), per_class=1))
    assert glance.labels == blood.classifier.labels.names
    effect = glance.effects()["Eosinophil", "Red granules"]
    assert (effect.direction, effect.value < -0.2) == ("down", True)


def test_representatives_start_with_the_typical_and_then_cover_each_cluster():
    points = np.array([[0.0], [0.1], [0.2], [0.3], [0.25], [5], [5.1], [5.2], [-4]])
    assert points[representatives(points, 3), 0].tolist() == [0.25, 5.1, -4]


def reader(folder, weights, offset):
    """A model whose logit is a weighted sum of the channels' means."""
    nodes = [("ReduceMean", "image", "means", {"axes": (2, 3), "keepdims": 0}), ("Gemm", "means w b", "scores")]
    constants = {"w": np.float32([weights, [0, 0, 0]]).T, "b": np.float32([offset, 0])}
    return run(
        load_model(ModelChoice(str(save_model(folder / "m.onnx", nodes, ["N", 3, 16, 16], **constants)), "0..255"))
    )


@pytest.mark.parametrize(
    ("name", "weights", "offset"), [("Brightness", [-0.05] * 3, 21), ("Warmth", [-0.15, 0, 0.15], 2.5)]
)
def test_a_model_that_reads_one_edit_gives_it_the_whole_change(tmp_path, name, weights, offset):
    asked = changes("+Brightness, +Contrast, +Saturation, +Warmth, +Sharpness, +Noise, +Rotation, +Zoom")
    result = run(explain_attributes(reader(tmp_path, weights, offset), MUTED, AttributeSettings(changes=asked)))
    assert result.class_changed and result.contributions[0].name == name
    assert result.contributions[0].value == pytest.approx(result.after - result.before, rel=0.03)


def test_strengthening_stops_when_the_class_changes_or_leads_with_its_staying(tmp_path):
    model, mild = reader(tmp_path, [-0.05] * 3, 29), AttributeSettings(changes=changes("+Brightness"))
    assert said(run(explain_attributes(model, MUTED, mild))).startswith(
        "The class stays class 0: turning Brightness up"
    )
    result = run(explain_attributes(model, MUTED, replace(mild, strengthen=True)))
    assert (result.class_changed, result.contributions[0].strength) == (True, 0.55)
    futile = run(explain_attributes(model, MUTED, AttributeSettings(changes=changes("+Rotation"), strengthen=True)))
    assert said(futile).startswith("The class stays class 0, even at full strength")
    proposed = run(explain_attributes(model, MUTED, AttributeSettings(towards=1, strengthen=True)))
    assert (proposed.class_changed, wording.change(proposed.contributions[0])) == (True, "↑ Brightness")


@given(st.lists(st.floats(-1, 1), min_size=10, max_size=10), st.integers(1, 15))
def test_edits_are_pure_and_stay_within_their_region(amounts, columns):
    region = np.tile(np.arange(16) < columns, (16, 1))
    edited = Edited(MUTED.pixels, region).render(tuple(amounts))
    assert np.array_equal(edited[~region], MUTED.pixels[~region])
    assert np.array_equal(edited, Edited(MUTED.pixels, region).render(tuple(amounts)))


def roughness(pixels):
    return np.abs(np.diff(pixels, axis=1)).mean()


@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("Brightness", np.mean),
        ("Contrast", lambda x: x.mean(axis=2).std()),
        ("Saturation", lambda x: np.ptp(x, axis=2).mean()),
        ("Warmth", lambda x: (x[..., 0] - x[..., 2]).mean()),
        ("Sharpness", roughness),
        ("Noise", roughness),
        ("Zoom", lambda x: (x[16:-16, 16:-16, 1] < 80).mean()),
        ("Haematoxylin", lambda x: -x[..., 0].mean()),
        ("Eosin", lambda x: -x[..., 1].mean()),
    ],
)
def test_each_edit_moves_what_it_names_both_ways(name, measure):
    edits = Edited(CELL.pixels)
    found = [measure(edits.render(tuple(x * (n == name) for n in PHOTO_EDITS)).astype(float)) for x in (-0.3, 0, 0.3)]
    assert found[0] < found[1] < found[2]


def test_rotation_up_is_clockwise_and_an_edit_that_does_nothing_is_not_reached():
    edits = Edited(np.repeat(CELL.pixels[..., :1], 3, axis=2))
    request = tuple(float(name in ("Rotation", "Saturation")) for name in PHOTO_EDITS)
    assert np.array_equal(edits.render(request), np.rot90(edits.original, -1))
    assert [name for name, ok in zip(PHOTO_EDITS, edits.inspect(request).reached, strict=True) if ok] == ["Rotation"]


def test_names_stay_text_in_a_spreadsheet():
    assert as_text([["=1+1", "@a", "-b", "+2.5", -0.5, 'x,"y"']], ",") == '\'=1+1,\'@a,\'-b,+2.5,-0.5,"x,""y"""\n'
    assert as_text([["=1", "@2", "-3"]], ",") == "'=1,'@2,-3\n"


def test_a_raw_score_keeps_its_own_scale(tmp_path):
    nodes = [("ReduceMean", "image", "mean", {"axes": (1, 2, 3), "keepdims": 0}), ("Unsqueeze", "mean last", "scores")]
    path = save_model(tmp_path / "raw.onnx", nodes, ["N", 3, 16, 16], last=[1])
    model = run(load_model(ModelChoice(str(path), "0..255", scores="score", thresholds=(("1", 140),))))
    result = run(explain_attributes(model, MUTED, AttributeSettings(changes=changes("+Brightness"))))
    assert result.class_changed and "%" not in said(result)
    assert AttributeResult(result).table.text[1][:2] == ("↑ Brightness", "+38")
    assert attribute_summary(result)["score"] == "raw"
    with pytest.raises(InputError, match="no log-odds"):
        run(explain_attributes(model, MUTED, replace(result.settings, score="log-odds")))


def test_a_further_label_is_reached_while_the_first_one_stays(blood, tmp_path):
    (tmp_path / "labels.txt").write_text("\n".join(blood.pack.manifest.attributes))
    judge = str(blood.pack.networks.judge.path)
    model = run(load_model(ModelChoice(judge, "-1..1", tmp_path / "labels.txt", scores="multi-label-logits")))
    result = run(explain_attributes(model, CELL, AttributeSettings("blood-cells", towards="Red granules")))
    assert result.target_reached and result.contributions[0].name == "Red granules"
    assert said(result).endswith("past its threshold of 50%.")


def test_a_dark_kitten_on_white_is_no_cell(cells, shared):
    kitten = read_picture(shared / "real-files" / "models" / "squeezenet-fp16" / "kitten_224.png")
    with pytest.raises(InputError, match="cannot reproduce"):
        run(explain_attributes(cells, kitten, AttributeSettings("blood-cells", towards="Basophil")))


def test_a_change_that_moves_nothing_has_no_bar_and_says_so():
    flawed = run(load_model(ModelChoice("blood-cells-flawed")))
    question = AttributeSettings("blood-cells", changes("-Segmented nucleus"), towards="Neutrophil")
    result = run(explain_attributes(flawed, read_picture(DOTTED), question))
    assert said(result).startswith("The class stays Basophil") and abs(result.after - result.before) < 0.002
    assert all(abs(row.bar[1]) < 0.02 for row in AttributeResult(result).table.rows)
    assert AttributeResult(result).table.text[1][2:] == ("yes → no", "no listed attribute")
    assert wording.NO_LEAD in [note.text for note in wording.notes(result)]


def test_a_large_change_fills_its_axis_and_its_picture_says_how_it_was_made(ask):
    result = ask("+Red granules")
    assert AttributeResult(result).table.rows[0].bar == pytest.approx((1, -1))
    assert tables.comparison_rows([result])[1][4].startswith("more: −9")
    assert wording.KEPT in [note.text for note in wording.notes(result)]
    assert wording.GENERATED in [note.text for note in wording.notes(ask("+Red granules", keep_rest=False))]


def test_stains_are_proposed_only_for_stained_pictures(cells):
    def proposed(picture):
        explainer = AttributeExplainer(cells, picture, None, AttributeSettings("edits"))
        others = [each.index for each in cells.ranking(explainer.logits)[1:]]
        return {change.name for target in others for change in run(explainer.propose(target))}

    assert looks_stained(CELL.pixels) and not looks_stained(MUTED.pixels)
    assert proposed(CELL) & set(STAIN_EDITS)
    assert not proposed(CAT) & set(STAIN_EDITS)


def test_zooming_out_shows_no_second_subject():
    pixels = np.zeros((64, 64, 3), np.uint8)
    pixels[4:60, 4:60] = 255
    shown = Edited(pixels).render(tuple(-float(name == "Zoom") for name in PHOTO_EDITS))
    assert (shown > 127).mean() == pytest.approx((56 / 64 / 2.5) ** 2, abs=0.02)
