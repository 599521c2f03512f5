import numpy as np
import onnx
import pytest
from onnx import TensorProto

from counterlens.core import InputError
from toys import load, save_model

MEANS = ("ReduceMean", "pixels", "means", {"axes": [2, 3], "keepdims": 0})
PICTURES = np.uint8([[250, 90, 30], [9, 20, 3]]).reshape(2, 1, 1, 3).repeat(8, axis=1).repeat(8, axis=2)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.onnx"


def with_dropout(path, batch, *, training=True, last="Identity", offsets=(0, 0, 0)):
    nodes = [
        ("Dropout", "image ratio training", "pixels", {"seed": 7}),
        MEANS,
        ("Add", "means offsets", "x"),
        (last, "x", "scores"),
    ]
    constants = {"ratio": np.float32(0.5), "training": training, "offsets": np.float32(offsets)}
    return with_outputs(save_model(path, nodes, [batch, 3, 8, 8], **constants), "mask")


def with_batch_norm(path, batch, *, training=True):
    norm = ("BatchNormalization", "image scale bias centre spread", "pixels", {"training_mode": int(training)})
    nodes = [norm, ("ReduceMax", *MEANS[1:]), ("Identity", "means", "scores")]
    scale, bias, centre, spread = np.arange(12, dtype=np.float32).reshape(4, 3) + 1
    save_model(path, nodes, [batch, 3, 8, 8], scale=scale, bias=bias, centre=centre, spread=spread)
    return with_outputs(path, "mean", "variance") if training else path


def with_outputs(path, *names):
    """An exporter gives these further outputs to a node that is in training mode."""
    model = onnx.load(path)
    model.graph.node[0].output.extend(names)
    onnx.save(model, path)
    return path


def centred(path, batch, axes, *, last="Identity", offsets=(0, 0, 0)):
    nodes = [
        ("ReduceMean", "image", "centre", {"axes": axes}),
        ("Sub", "image centre", "pixels"),
        MEANS,
        ("Add", "means offsets", "x"),
        (last, "x", "scores"),
    ]
    return save_model(path, nodes, [batch, 3, 8, 8], offsets=np.float32(offsets))


@pytest.mark.parametrize("batch", ["N", 1, 4])
@pytest.mark.parametrize(("last", "offsets"), [("Identity", (0, 0, 0)), ("Softmax", (30, 0, 0)), ("Sigmoid", [9] * 3)])
def test_dropout_in_training_mode_is_refused_even_behind_saturated_scores(path, batch, last, offsets):
    with pytest.raises(InputError, match=r"m\.onnx is random.*dropout.*evaluation mode"):
        load(with_dropout(path, batch, last=last, offsets=offsets))


@pytest.mark.parametrize("batch", ["N", 1, 4])
def test_batch_norm_in_training_mode_is_refused(path, batch):
    with pytest.raises(InputError, match=r"batch norm.*training mode.*evaluation mode"):
        load(with_batch_norm(path, batch))


@pytest.mark.parametrize("batch", ["N", 2, 4])
@pytest.mark.parametrize(("last", "offsets"), [("Identity", (0, 0, 0)), ("Softmax", (30, 0, 0))])
def test_batch_norm_written_as_plain_means_is_refused(path, batch, last, offsets):
    with pytest.raises(InputError, match="depend on the other pictures"):
        load(centred(path, batch, [0, 2, 3], last=last, offsets=offsets))


@pytest.mark.parametrize("batch", ["N", 1, 4])
def test_the_same_layers_load_in_evaluation_mode_and_keep_their_batches(path, batch):
    expected = None if batch == "N" else batch
    assert load(with_dropout(path, batch, training=False)).input.batch == expected
    assert load(with_batch_norm(path, batch, training=False)).input.batch == expected
    assert load(centred(path, batch, [1, 2, 3])).input.batch == expected


def dynamically_quantised(path, batch):
    """Its scores are its rounding errors, in a range that the darkest picture of the batch sets."""
    nodes = [
        ("DynamicQuantizeLinear", "inverse", "levels"),
        ("Reciprocal", "lifted", "inverse"),
        ("Add", "means little", "lifted"),
        ("ReduceMean", "image", *MEANS[2:]),
        ("Cast", "levels", "real", {"to": TensorProto.FLOAT}),
        ("Mul", "real step", "rounded"),
        ("Sub", "rounded inverse", "error"),
        ("Mul", "error gain", "scores"),
    ]
    save_model(path, nodes, [batch, 3, 8, 8], little=np.float32(0.01), gain=np.float32(100))
    return with_outputs(path, "step", "zero")


def test_a_dynamically_quantised_model_loads_and_gets_single_pictures(path):
    model = load(dynamically_quantised(path, "N"))
    assert model.input.batch == 1
    assert (model(PICTURES)[0] == model(PICTURES[:1])[0]).all()
    assert load(dynamically_quantised(path, 4)).input.batch == 4
