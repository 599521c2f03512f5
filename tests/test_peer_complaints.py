"""What users of other explainers reported, and the right behaviour in each case."""

import json

import numpy as np
import pytest
from PIL import Image

from counterlens.core import (
    Explainer,
    Picture,
    Scene,
    SearchSettings,
    Segmentation,
    Stop,
    make_scene,
    read_picture,
    read_segments,
    run,
    summary,
)
from counterlens.core.tasks import time_left
from toys import EOSINOPHIL, Stripes, brightness, channel_means, first_class_scores, load, save_model

WHITE = np.full((3, 8, 8, 3), 255, np.uint8)
BANDS = Scene(WHITE[0], np.tile(np.arange(8, dtype=np.uint16), (8, 1)))
BLACK_FILL = SearchSettings(fill="colour")


def explain(model, scene, settings=BLACK_FILL):
    return run(Explainer(model, scene).search(settings))


def test_lime_424_preprocessing_does_not_change_the_segments(tmp_path):
    path, picture = channel_means(tmp_path / "m.onnx", ["N", 3, 64, 64]), read_picture(EOSINOPHIL)
    plain, vgg = (make_scene(picture, load(path, preset).profile) for preset in ("0..1", "caffe"))
    assert plain.matches(vgg)


def test_lime_634_either_class_of_one_sigmoid_can_be_the_target(tmp_path):
    for gain, target in ((8, "not ill"), (-8, "ill")):
        model = load(brightness(tmp_path / "m.onnx", [gain], [-0.7 * gain], last="Sigmoid"), positive="ill")
        assert explain(model, BANDS, SearchSettings(target, fill="colour")).outcome.label == target


def test_lime_374_labels_of_a_multi_label_model_are_independent(tmp_path):
    model = load(brightness(tmp_path / "m.onnx", [8, 0], [-5.5, 2], last="Sigmoid"))
    traces = {trace.index: trace.probabilities for trace in explain(model, BANDS).traces}
    assert traces[0][0] + traces[1][0] > 1.5
    assert traces[0][-1] < 0.5 < traces[1][-1] == traces[1][0]


def test_lime_161_a_grey_picture_reaches_a_grey_model(tmp_path):
    Image.new("L", (2, 2), 51).save(tmp_path / "grey.png")
    model = load(save_model(tmp_path / "m.onnx", [("Flatten", "image", "scores")], ["N", 1, 2, 2]))
    assert model(read_picture(tmp_path / "grey.png").pixels[None])[0] == pytest.approx([0.2] * 4)


def test_lime_477_one_seed_governs_the_whole_run(cells):
    def pictures(seed):
        scene = make_scene(read_picture(EOSINOPHIL), cells.profile, Segmentation(seed=seed))
        return explain(cells, scene, SearchSettings(fill="random", seed=seed, max_calls=100)).pictures

    assert np.array_equal(pictures(1), pictures(1))
    assert not np.array_equal(pictures(1), pictures(2))


def test_captum_1060_a_final_softmax_changes_nothing(tmp_path):
    for last in ("Identity", "Softmax", "LogSoftmax"):
        explanation = explain(load(brightness(tmp_path / "m.onnx", [8, 0], [-5.5, 0], last=last)), BANDS)
        assert "class 0 (92%) to class 1 (62%)" in summary(explanation)["sentence"]
        assert explanation.model.profile.rule.scores.endswith("probabilities") == (last != "Identity")


@pytest.mark.parametrize("needed", [0, 2])
def test_alibi_748_the_first_and_last_ids_are_tried_whatever_their_numbers(needed):
    ids = [1, 7, 400]
    assert Stripes(3, first_class_scores({str(needed): -1}), ids).search().segments == (ids[needed],)


def test_shap_2755_and_labelme_1529_own_outlines_line_up_with_a_turned_photo(tmp_path):
    upright = np.zeros((16, 32, 3), np.uint8)
    upright[:8, :8] = 255
    (exif := Image.Exif())[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "photo.png", exif=exif)
    shapes = [{"label": "lamp", "points": [[0, 0], [7, 7]], "shape_type": "rectangle"}]
    (tmp_path / "mask.json").write_text(json.dumps({"shapes": shapes, "imageWidth": 32, "imageHeight": 16}))
    picture, model = (
        read_picture(tmp_path / "photo.png"),
        load(brightness(tmp_path / "m.onnx", [80, 0], [-2, 0], side=16)),
    )
    result = summary(
        explain(model, make_scene(picture, model.profile, mask=read_segments(tmp_path / "mask.json", picture)))
    )
    assert (result["status"], result["names"]) == ("found", ["lamp"])


def test_onnxruntime_2468_a_fixed_batch_is_split_to_fit(tmp_path):
    assert load(channel_means(tmp_path / "m.onnx", [1, 3, 8, 8]))(WHITE).tolist() == [[1, 1, 1]] * 3


def test_lime_214_a_tiny_picture_gets_enough_segments_and_too_few_get_a_warning(tmp_path):
    model = load(brightness(tmp_path / "m.onnx", [8, 0], [-1, 0], side=20))
    tiny = Picture(np.asarray(Image.open(EOSINOPHIL).convert("RGB").resize((20, 20))))
    assert len(make_scene(tiny, model.profile).segments) >= 10
    assert any(
        "only 2 segments" in note for note in summary(Stripes(2, first_class_scores({"0": -1})).search())["notes"]
    )


def test_lime_433_the_fill_is_shown_recorded_and_checked_against_others(tmp_path):
    explanation = explain(load(brightness(tmp_path / "m.onnx", [8, 0], [-5.5, 0])), BANDS)
    result = summary(explanation)
    assert (result["replacement"], result["settings"]["colour"]) == ("colour", (0, 0, 0))
    assert not explanation.pictures[-1][BANDS.mask(explanation.segments)].any()
    assert any("depends on the fill" in note for note in result["notes"])


def test_shap_372_a_run_shows_how_far_it_is_and_can_be_cancelled(tmp_path):
    model, stop, seen = load(brightness(tmp_path / "m.onnx", [1, 0], [5, 0])), Stop(), []

    def watch(progress):
        seen.append((progress.done, progress.total))
        if len(seen) == 3:
            stop.request()

    assert run(Explainer(model, BANDS).search(BLACK_FILL), on_progress=watch, stop=stop).status == "cancelled"
    assert 0 < seen[0][0] < seen[2][0] < seen[2][1]
    assert [time_left(seconds, 0.25) for seconds in (0.1, 10, 2400)] == ["", "30 s", "2.0 h"]
