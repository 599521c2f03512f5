import zipfile
from dataclasses import replace

import numpy as np
import parted
import pytest
from hypothesis import given
from hypothesis import strategies as st

import toys
from counterlens.core import (
    Explainer,
    Picture,
    Scene,
    SearchSettings,
    load_model,
    make_scene,
    read_picture,
    run,
    summary,
    write_picture_report,
)
from counterlens.core.parts.storage import parts_from_bytes
from counterlens.core.search.reliance import MOST_PARTS
from counterlens.core.search.reliance_wording import sentence, whole_percents
from counterlens.core.search.taught_scenes import Outlines
from counterlens.core.segments.masks import MaskFile
from counterlens.core.segments.runs import NOTHING, Runs
from counterlens.core.segments.segment_map import Drawn


def weighed(choice, scene):
    return run(Explainer(run(load_model(choice)), scene).reliance())


def shares(reliance):
    return {each.name: each.share for each in reliance.parts}


@pytest.mark.parametrize(
    ("tint", "offset"),
    [(parted.PINK, 0), (parted.BLUE, 0), ((250, 240, 215), -10), ((250, 235, 180), -10), ((232, 232, 232), 1)],
)
def test_a_model_that_uses_only_the_tint_is_caught_even_where_grey_has_the_class_too(tmp_path, tint, offset):
    reliance = weighed(parted.tint_model(tmp_path, offset), parted.cell(tint))
    assert shares(reliance) == pytest.approx({"background": 1, "cytoplasm": 0, "nucleus": 0})
    assert "almost wholly on the tint of the background (100%)" in "".join(sentence(reliance))


@pytest.mark.parametrize("tint", [parted.PINK, parted.BLUE, (255, 250, 150)])
def test_a_model_that_uses_only_the_nucleus_gives_the_tint_nothing(tmp_path, tint):
    reliance = weighed(parted.nucleus_model(tmp_path), parted.cell(tint))
    assert shares(reliance) == pytest.approx({"background": 0, "cytoplasm": 0, "nucleus": 1})


def test_a_model_that_uses_both_has_its_evidence_divided(tmp_path):
    scene = parted.cell()
    by_nucleus, by_tint = 30 * scene.area([2]), 50 * 25 / 255
    choice = parted.model(tmp_path, "ab", corner=((0, 0, 0), (50, 0, -50)), dark=(0, 30))
    assert shares(weighed(choice, scene))["nucleus"] == pytest.approx(by_nucleus / (by_nucleus + by_tint), abs=0.01)


def test_a_tint_explains_nothing_where_a_cut_loses_the_class_that_the_empty_field_has(tmp_path):
    """The dark nucleus speaks against the class, and only a pink corner in the ground outweighs it."""
    scene = parted.cell((238, 225, 225))
    scene.pixels[:4, :4] = (255, 200, 200)
    choice = parted.model(tmp_path, "ab", corner=((0, 0, 0), (50, 0, -50)), dark=(0, -50))
    reliance = weighed(choice, scene)
    assert (reliance.predicted.label, reliance.finding) == ("b", "blank")


def test_the_class_of_an_empty_field_is_not_judged_but_the_table_outlasts_the_search(tmp_path):
    explainer = Explainer(run(load_model(parted.nucleus_model(tmp_path))), parted.cell(nucleus=4))
    explanation = run(explainer.search())
    told = summary(explanation)["reliance"]
    assert not explanation.found and told["finding"] == "blank"
    assert told["sentence"].endswith("an empty field is Small too. Only the nucleus moves its score.")
    assert [each["share"] for each in told["parts"]] == [None] * 3
    assert sum(each["area"] for each in told["parts"]) == pytest.approx(1)


def real_cell(cells, path):
    """With the dark middle as its nucleus, and the disc around it as the cell."""
    scene = make_scene(read_picture(path), cells.profile)
    is_cell = np.hypot(*(np.indices(scene.ids.shape) - 64)) < 50
    return Scene(scene.pixels, is_cell * (1 + (scene.pixels[..., 1] < 90)).astype(np.uint16), parted.NAMES)


def test_a_grey_background_makes_a_real_cell_look_redder_but_that_is_not_reliance(cells):
    scene = real_cell(cells, toys.NEUTROPHIL)
    on_grey = np.where((scene.ids == 0)[..., None], np.uint8(235), scene.pixels)
    assert cells.prediction(cells(scene.pixels[None])[0]).probability > 0.95
    assert cells.prediction(cells(on_grey[None])[0]).probability < 0.8
    assert shares(run(Explainer(cells, scene).reliance()))["background"] < 0.1


def test_a_lymphocyte_cannot_be_judged_though_a_grey_field_has_another_class(cells, shared, tmp_path):
    assert cells.prediction(cells(np.full((1, 128, 128, 3), 227, np.uint8))[0]).label != "Lymphocyte"
    with zipfile.ZipFile(shared / "blood" / "cells.zip") as archive:
        for name in sorted(each for each in archive.namelist() if each.startswith("Lymphocyte/LY"))[:3]:
            reliance = run(Explainer(cells, real_cell(cells, archive.extract(name, tmp_path))).reliance())
            assert (reliance.predicted.label, reliance.finding) == ("Lymphocyte", "blank")


def test_names_join_in_any_case_and_the_unnamed_are_the_rest(tmp_path):
    scene = parted.cell()
    ids = np.where((scene.ids == 2) & (np.arange(parted.SIDE) > 24), 3, scene.ids).astype(np.uint16)
    halves = Scene(scene.pixels, ids, {2: "<Nucleus>", 3: "<NUCLEUS>"}, locked=frozenset({3}))
    explainer = Explainer(run(load_model(parted.nucleus_model(tmp_path))), halves)
    explanation = run(explainer.search())
    assert {each.name: each.segments for each in explanation.reliance.parts} == {"<Nucleus>": (2, 3), "rest": (0, 1)}
    run(write_picture_report(tmp_path / "cell.html", "cell", explanation))
    run(write_picture_report(tmp_path / "cell.pdf", "cell", explanation))
    assert "almost wholly on the <b>&lt;Nucleus&gt;</b> (100%)" in (tmp_path / "cell.html").read_text()
    assert summary(replace(explanation, scene=replace(halves, names={2: "Nucleus"})))["reliance"] is None
    assert run(Explainer(explainer.classifier, replace(scene, names={})).search()).reliance is None


def test_calls_are_few_and_bounded_for_any_number_of_parts(tmp_path):
    classifier, scene, calls = run(load_model(parted.nucleus_model(tmp_path))), parted.cell(), []

    def counted(pictures):
        calls.append(len(pictures))
        return classifier(pictures)

    run(Explainer(classifier, scene, score=counted).reliance(SearchSettings()))
    assert sum(calls) <= 17
    ids = np.where(scene.ids == 2, 0, 1 + np.arange(scene.ids.size).reshape(scene.ids.shape) // 6).astype(np.uint16)
    many = Scene(scene.pixels, ids, {each: f"part {each}" for each in np.unique(ids).tolist()})
    found = shares(run(Explainer(classifier, many, score=counted).reliance()))
    assert len(found) == MOST_PARTS + 1 and found["part 0"] == pytest.approx(1) and sum(calls) < 600


@given(st.lists(st.floats(0, 1), min_size=1, max_size=33).filter(lambda values: sum(values) > 0.01))
def test_shown_shares_add_up_and_stay_within_a_point(values):
    exact = np.array(values) / sum(values)
    points = np.array([int(each[:-1]) for each in whole_percents(exact)])
    assert points.sum() == 100 and np.abs(points - 100 * exact).max() <= 1


def test_own_outlines_win_and_taught_parts_complete_scribbles():
    parts, scene = parts_from_bytes(parted.taught(), ""), parted.cell()

    def nucleus_with(marked):
        own = MaskFile(Runs.from_array(np.where(marked, 7, NOTHING)), {7: Drawn("Nucleus")})
        mask = Outlines.of(parts, Picture(scene.pixels, "cell"), None, own).mask
        assert {mask.drawn[each].name.casefold() for each in mask.layer.areas} == set(parted.NAMES.values())
        ids = [each for each, about in mask.drawn.items() if about.name.casefold() == "nucleus"]
        return np.isin(mask.layer.to_array(), ids)

    stroke, elsewhere = np.zeros((2, *scene.ids.shape), bool)
    stroke[24, 21:27], elsewhere[:12, :12] = True, True
    assert np.mean(nucleus_with(stroke) == (scene.ids == 2)) > 0.98
    assert np.array_equal(nucleus_with(elsewhere), elsewhere)
