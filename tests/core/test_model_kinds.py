"""Each kind of input and output that an image classifier may have, and models that are none."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from counterlens.core import InputError, Size
from toys import brightness, channel_means, load, save_model

ORANGE = np.full((3, 8, 8, 3), (255, 102, 0), np.uint8)
MEANS = ("ReduceMean", "image", "means", {"axes": [2, 3], "keepdims": 0})
SOFTMAX = np.exp([1, 0.4, 0]) / np.exp([1, 0.4, 0]).sum()
PICTURE = ["N", 3, 8, 8]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "модель 1.onnx"


def shown(model, pictures=ORANGE):
    return model.probabilities(model(pictures))[-1]


@pytest.mark.parametrize("shape", [["N", 1, 8, 6], ["N", 8, 6, 1], ["N", 8, 6]])
def test_a_grey_model_gets_one_channel_of_luma(path, shape):
    model = load(save_model(path, [("Flatten", "image", "scores")], shape), "0..255")
    assert model.profile.size == (6, 8)
    assert model(ORANGE[:, :, :6]).tolist() == [[round(0.299 * 255 + 0.587 * 102)] * 48] * 3


@pytest.mark.parametrize(("shape", "axes"), [([3, 8, 8], (1, 2)), ([8, 8, 3], (0, 1)), (list("NCHW"), (2, 3))])
def test_an_input_without_a_batch_or_with_every_side_free(path, shape, axes):
    assert shown(load(channel_means(path, shape, axes=axes), size=Size(8, 8))) == pytest.approx(SOFTMAX)


def test_free_channels_are_found_by_trying(path):
    nodes = [("Conv", "image kernel", "maps"), ("GlobalAveragePool", "maps", "scores")]
    model = load(save_model(path, nodes, ["N", "C", 8, 8], kernel=np.ones((2, 1, 1, 1), np.float32)))
    assert model.input.channels == 1


def test_a_uint8_model_gets_the_pixels_themselves(path):
    nodes = [("Cast", "image", "real", {"to": TensorProto.FLOAT}), ("ReduceMean", "real", "scores", {"axes": [1, 2]})]
    save_model(path, nodes, ["N", 8, 8, 3], dtype=TensorProto.UINT8)
    assert load(path, None, bgr=True)(ORANGE)[0].tolist() == [0, 102, 255]
    with pytest.raises(InputError, match=r"only the preset 0\.\.255"):
        load(path, "imagenet")


def test_quantised_probabilities_are_probabilities(path):
    nodes = [MEANS, ("Softmax", "means", "p"), ("QuantizeLinear", "p step", "scores")]
    assert shown(load(save_model(path, nodes, PICTURE, step=np.float32(1 / 256)))) == pytest.approx(SOFTMAX, abs=0.01)


def test_a_batch_that_is_declared_free_and_really_four(path):
    model = load(save_model(path, [MEANS, ("Reshape", "means four", "scores")], PICTURE, four=np.array([4, 3])))
    assert shown(model) == pytest.approx(SOFTMAX)


def test_one_free_side_is_asked_for_and_the_fixed_one_is_kept(path):
    channel_means(path, ["N", 3, 8, "W"])
    assert load(path, size=Size(20, 8)).profile.size == (20, 8)
    with pytest.raises(InputError, match="only 20×8"):
        load(path, size=Size(20, 20))


def test_weights_listed_as_inputs_are_no_inputs(path):
    model = onnx.load(brightness(path, [1, -1], [0, 0]))
    model.graph.input.insert(0, helper.make_tensor_value_info("gains", TensorProto.FLOAT, [1, 2]))
    onnx.save(model, path)
    assert len(load(path).labels.names) == 2


def test_external_weights_count_in_the_hash_and_are_named_when_missing(path):
    hashes = set()
    for gain in (1, 2):
        (weights := path.with_name("вес.data")).unlink(missing_ok=True)
        model = onnx.load(brightness(path, [gain] * 300, [0] * 300))
        onnx.save(model, path, save_as_external_data=True, location=weights.name)
        hashes.add(load(path).record.sha256)
    assert len(hashes) == 2
    weights.unlink()
    with pytest.raises(InputError, match=r"keeps its weights in вес\.data, which is missing"):
        load(path)


def test_probabilities_with_trailing_ones_get_no_second_softmax(path):
    nodes = [("GlobalAveragePool", "image", "means"), ("Softmax", "means", "scores", {"axis": 1})]
    assert shown(load(save_model(path, nodes, PICTURE))) == pytest.approx(SOFTMAX)
    with pytest.raises(InputError, match="cannot be read as one logit"):
        load(path, scores="logit")


def test_a_zipmap_keeps_the_graphs_order_and_names(path):
    zipped = {"classlabels_strings": ["red", "Green", "blue"], "domain": "ai.onnx.ml"}
    model = load(save_model(path, [MEANS, ("Softmax", "means", "p"), ("ZipMap", "p", "scores", zipped)], PICTURE))
    assert model.labels.names == ("red", "Green", "blue")
    assert shown(model) == pytest.approx(SOFTMAX)


def test_names_in_the_graph_are_used(path):
    nodes = [MEANS, ("ArgMax", "means", "top", {"axis": 1}), ("Gather", "names top", "name")]
    save_model(path, nodes, PICTURE, outputs="name means", names=np.array(["r", "g", "b"], object))
    assert load(path).labels.names == ("r", "g", "b")


@pytest.mark.parametrize("other", ["features", "aux_logits"])
def test_the_scores_are_picked_from_several_outputs(path, other):
    nodes = [MEANS, ("Flatten", "image", other), ("Softmax", "means", "p"), ("Identity", "image", "heat")]
    assert shown(load(save_model(path, nodes, PICTURE, outputs=f"{other} heat means p"))) == pytest.approx(SOFTMAX)


def test_two_heads_are_asked_about(path):
    save_model(path, [MEANS, ("Neg", "means", "grade")], PICTURE, outputs="means grade")
    with pytest.raises(InputError, match=r"--output means\|grade"):
        load(path)
    assert load(path, output="grade")(ORANGE)[0] == pytest.approx([-1, -0.4, 0])


def test_one_sigmoid_becomes_two_named_classes_once_its_meaning_is_known(path, tmp_path):
    brightness(path, [0], [np.log(4)], last="Sigmoid")
    (names := tmp_path / "names.txt").write_text("cracked\nwhole")
    with pytest.raises(InputError, match="--positive CLASS"):
        load(path, labels=names)
    assert shown(load(path, labels=names, positive="Cracked")) == pytest.approx([0.8, 0.2])
    assert shown(load(path, labels=names, positive="whole")) == pytest.approx([0.2, 0.8])
    assert load(path, positive="open").labels.names == ("not open", "open")


def test_independent_sigmoids_keep_their_own_values(path):
    model = load(brightness(path, [0, 0, 0], np.log([4, 9, 0.25]), last="Sigmoid"))
    assert shown(model)[:3] == pytest.approx([0.8, 0.9, 0.2])
    assert model.prediction(model(ORANGE)[0]).index == 1
    nothing = load(brightness(path, [0, 0], [-1, -2], last="Sigmoid"))
    assert nothing.prediction(nothing(ORANGE)[0]).label == "no label"


@pytest.mark.parametrize("outputs", ["scores", "heat scores"])
def test_an_anomaly_score_needs_a_threshold_and_keeps_its_scale(path, outputs):
    nodes = [("ReduceMean", "image", "heat", {"axes": [1]}), ("ReduceMax", "heat", "scores", {"axes": [1, 2, 3]})]
    save_model(path, nodes, PICTURE, outputs=outputs)
    with pytest.raises(InputError, match="--threshold"):
        load(path, "0..255")
    for threshold, expected in ((119, "faulty"), (119.5, "not faulty")):
        model = load(path, "0..255", positive="faulty", thresholds=(("", threshold),))
        verdict = model.prediction(model(ORANGE)[0])
        assert (verdict.label, verdict.probability, verdict.is_raw) == (expected, pytest.approx(119), True)


@pytest.mark.parametrize(
    ("nodes", "options", "cause"),
    [
        ([("Reshape", "image rows", "scores")], {"rows": np.array([0, -1, 6])}, "as an object detector does"),
        ([MEANS, ("Identity", "means", "boxes")], {"outputs": "means boxes"}, "gives boxes"),
        ([("Softmax", "image", "scores", {"axis": 1})], {}, "segmenter"),
        ([("Flatten", "image", "image_embeds")], {"outputs": "image_embeds"}, "features"),
        ([MEANS], {"outputs": "means", "metadata": {"task": "detect"}}, "trained for object detection"),
        ([MEANS, ("ArgMax", "means", "scores", {"axis": 1})], {}, "no class scores"),
        ([("Wiggle", "image", "scores", {"domain": "maker"})], {}, "operator maker:Wiggle"),
        ([MEANS, ("Neg", "means", "below"), ("Sqrt", "below", "scores")], {}, "not numbers"),
    ],
)
def test_what_cannot_be_explained_gets_a_sentence(path, nodes, options, cause):
    with pytest.raises(InputError, match=cause):
        load(save_model(path, nodes, PICTURE, **options))


def test_nan_for_the_users_own_picture_is_refused_too(path):
    model = load(save_model(path, [MEANS, ("Sqrt", "means", "scores")], PICTURE), "-1..1")
    with pytest.raises(InputError, match="NaN"):
        model(ORANGE)


@pytest.mark.parametrize("shape", [["N", 10], ["N", 5, 8, 8], ["N", 3, 4, 8, 8]])
def test_an_input_that_is_no_picture_is_refused(path, shape):
    with pytest.raises(InputError, match="no grey or RGB picture"):
        load(save_model(path, [("Flatten", "image", "scores")], shape))
