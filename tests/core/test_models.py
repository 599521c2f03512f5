import csv
import threading

import numpy as np
import pytest
from onnx import TensorProto
from PIL import Image

from counterlens.core import Cancelled, InputError, Picture, Progress, Size, Stop, read_picture, run
from counterlens.core.models.network import Network
from counterlens.core.models.profile import Profile
from counterlens.core.tables.labels import Labels
from toys import channel_means, load, save_model

ORANGE = np.full((5, 8, 8, 3), (255, 102, 0), np.uint8)


@pytest.mark.parametrize(
    ("preprocess", "bgr", "expected"),
    [
        ("0..1", False, [1, 0.4, 0]),
        ("0..1", True, [0, 0.4, 1]),
        ("0..255", False, [255, 102, 0]),
        ("-1..1", False, [1, -0.2, -1]),
        ("imagenet", False, [(1 - 0.485) / 0.229, (0.4 - 0.456) / 0.224, -0.406 / 0.225]),
        ("caffe", False, [-103.939, 102 - 116.779, 255 - 123.68]),
    ],
)
def test_the_model_receives_the_presets_values(tmp_path, preprocess, bgr, expected):
    assert load(channel_means(tmp_path / "m.onnx"), preprocess, bgr=bgr)(ORANGE)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"input_shape": ["N", 8, 8, 3], "axes": (1, 2)},
        {"input_shape": [1, 3, 8, 8]},
        {"input_shape": [4, 3, 8, 8]},
        {"dtype": TensorProto.FLOAT16},
        {"last": "Softmax"},
        {"last": "LogSoftmax"},
    ],
)
def test_every_form_of_one_model_gives_the_same_probabilities(tmp_path, options):
    model = load(channel_means(tmp_path / "m.onnx", **options))
    expected = np.exp([1, 0.4, 0]) / np.exp([1, 0.4, 0]).sum()
    assert model.probabilities(model(ORANGE)) == pytest.approx(np.tile(expected, (5, 1)), abs=1e-3)


def test_a_model_that_only_claims_a_free_batch_gets_single_pictures(tmp_path):
    nodes = [("ReduceMean", "image", "means", {"axes": [2, 3]}), ("Reshape", "means one_row", "scores")]
    model = load(save_model(tmp_path / "m.onnx", nodes, ["N", 3, 8, 8], one_row=np.array([1, -1])))
    assert model(ORANGE) == pytest.approx(np.tile([1, 0.4, 0], (5, 1)), abs=1e-5)


def test_what_the_file_does_not_state_is_asked_for(tmp_path):
    free = channel_means(tmp_path / "m.onnx", ["N", 3, "H", "W"])
    with pytest.raises(InputError, match="--preprocess"):
        load(free, None)
    with pytest.raises(InputError, match="--size"):
        load(free)
    assert load(free, size=Size(12, 6)).profile.size == (12, 6)


@pytest.mark.parametrize("content", [b"", b"just some text", b"\x89PNG\r\n\x1a\n" + bytes(40)])
def test_a_file_that_is_no_model_is_refused(tmp_path, content):
    (tmp_path / "m.onnx").write_bytes(content)
    with pytest.raises(InputError, match=r"m\.onnx is not an ONNX model"):
        load(tmp_path / "m.onnx")


def test_a_model_that_is_no_classifier_is_refused(tmp_path):
    with pytest.raises(InputError, match="not an image classifier"):
        load(save_model(tmp_path / "m.onnx", [("Identity", "image", "scores")], ["N", 3, 8, 8]))


def test_labels_must_match_the_classes(tmp_path):
    model, labels = channel_means(tmp_path / "m.onnx"), tmp_path / "labels.txt"
    labels.write_bytes("\ufeffrouge\r\n\r\nvert \r\nblé\r\n".encode())
    assert load(model, labels=labels).labels.names == ("rouge", "vert", "blé")
    labels.write_text("red\ngreen\n")
    with pytest.raises(InputError, match=r"2 labels, but m\.onnx has 3 classes"):
        load(model, labels=labels)


def test_a_class_is_found_by_label_before_index():
    labels = Labels(("180", "0", "Cat"))
    assert [labels.find(text) for text in ("0", "2", " cAT", "3", "dog")] == [1, 2, 2, None, None]
    birds = Labels.from_synonyms(["tench, Tinca tinca", "crane", "crane"])
    assert (birds.names, birds.find("tinca tinca")) == (("tench", "crane (1)", "crane (2)"), 0)
    with pytest.raises(InputError, match="classes 1 and 2"):
        birds.find("crane")


@pytest.mark.parametrize(("size", "scaled"), [((500, 375), (341, 256)), ((300, 701), (256, 598))])
def test_the_crop_equals_scaling_then_cutting_out_the_centre(size, scaled):
    image = Image.fromarray(np.random.default_rng(0).integers(64, 192, (*size[::-1], 3), np.uint8))
    left, top = (round((side - 224) / 2) for side in scaled)
    expected = np.asarray(image.resize(scaled, Image.Resampling.BICUBIC), int)[top : top + 224, left : left + 224]
    seen = Profile(Size(224, 224), crop=0.875, resampling="bicubic").model_input(Picture(np.asarray(image)))
    assert np.abs(seen - expected).max() <= 2


def test_stopping_interrupts_a_model_in_mid_run(tmp_path):
    products = [("MatMul", f"x{n} x{n}", f"x{n + 1}") for n in range(3000)]
    nodes = [("Identity", "image", "x0"), *products, ("Identity", "x3000", "scores")]
    network, stop = Network(save_model(tmp_path / "slow.onnx", nodes, ["N", "N"])), Stop()

    def task():
        yield Progress("Running")
        threading.Timer(0.1, stop.request).start()
        return network(np.eye(1000, dtype=np.float32))

    with pytest.raises(Cancelled):
        run(task(), stop=stop)


def test_mobilenet_is_right_on_about_82_percent_of_the_photos(mobilenet, shared):
    rows = list(csv.DictReader((shared / "photos" / "labels.csv").read_text().splitlines()))
    seen = np.stack([mobilenet.profile.model_input(read_picture(shared / "photos" / row["file"])) for row in rows])
    assert 0.81 <= np.mean(mobilenet(seen).argmax(axis=1) == [int(row["class_index"]) for row in rows]) <= 0.84
