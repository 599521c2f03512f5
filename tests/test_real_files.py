"""Files from public projects, each with the reading that its source or a plain run of ONNX Runtime gives."""

import numpy as np
import pytest

from counterlens.core import Explainer, InputError, Picture, Size, make_scene, read_picture, run
from counterlens.core.images.deep import DeepMapping
from counterlens.core.inspection import inspect
from toys import load

SIZES = {
    "Landscape_6.jpg": (1800, 1200), "Landscape_3.jpg": (1800, 1200), "Portrait_5.jpg": (1200, 1800),
    "pil_sample_cmyk.jpg": (100, 100), "app13-multiple.jpg": (256, 160), "rocket.jpg": (640, 427),
    "hopper_gray.jpg": (128, 128), "L_16__29x100.png": (29, 100), "16bit.MM.cropped.tif": (64, 64),
    "10ct_32bit_128.tiff": (128, 128), "multipage.tiff": (10, 10), "multipage_rgb.tif": (10, 10),
    "g4_orientation_6.tif": (590, 88), "pil123p.png": (162, 150), "transparent.png": (200, 150),
    "flower2.webp": (300, 225), "resized_cat.bmp": (224, 224), "chi.gif": (320, 240), "arrow.heic": (3024, 4032),
    "rot1mir0.avif": (640, 427), "CT_small.dcm": (128, 128), "MR_small.dcm": (64, 64), "RG3_J2KI.dcm": (1760, 1760),
    "examples_palette.dcm": (800, 350),
}  # fmt: skip
MNIST = {"mean": (0.1307,), "deviation": (0.3081,)}
TEXT = {"size": Size(192, 48)}


@pytest.fixture
def real(shared):
    return lambda name: next((shared / "real-files").rglob(name))


@pytest.mark.parametrize("name", SIZES)
def test_pictures_have_their_upright_size(real, name):
    facts = run(inspect(real(name)))
    assert (facts["width"], facts["height"]) == read_picture(real(name)).size == SIZES[name]


def test_pictures_have_their_colours(real):
    def pixels(name):
        return read_picture(real(name)).pixels.astype(int)

    assert np.abs(pixels("Landscape_6.jpg") - pixels("Landscape_3.jpg")).mean() < 5
    assert pixels("pil_sample_cmyk.jpg")[2, 3] == pytest.approx([255, 13, 25], abs=2)
    assert (pixels("multipage.tiff") == (0, 128, 0)).all()
    assert pixels("L_16__29x100.png")[[0, 50, -1], 0, 0] == pytest.approx([255, 127, 0], abs=4)
    assert pixels("pil123p.png")[0, 0].tolist() == [255] * 3
    assert pixels("g4_orientation_6.tif").mean() > 180
    assert pixels("RG3_J2KI.dcm")[880, 880, 0] > pixels("RG3_J2KI.dcm")[880, 500, 0]
    scan = read_picture(real("MR_small.dcm"))
    assert (scan.pixels[scan.deep.values >= 1400] == 255).all()
    assert read_picture(real("CT_small.dcm")).deep.extent == (-896, 1167)
    for name in ("16bit.MM.cropped.tif", "10ct_32bit_128.tiff"):
        assert 20 < read_picture(real(name)).mapped(DeepMapping("stretch")).pixels.mean() < 235


@pytest.mark.parametrize(
    ("name", "preset", "options", "picture", "index", "score"),
    [
        ("mnist.onnx", None, {}, "mnist_28.png", 8, 1),
        ("SqueezeNet_fp16.onnx", "0..255", {"bgr": True}, "kitten_224.png", 281, 0.9316),
        ("SqueezeNet_fp16.onnx", "0..255", {"bgr": True}, "fish.png", 0, 0.738),
        ("cat-or-dog.onnx", None, {}, "kitten_224.png", 0, 1),
        ("cat-or-dog.onnx", None, {}, "app13-multiple.jpg", 1, 1),
        ("mnist_model.onnx", "0..255", {}, "digit0.jpg", 0, 1),
        ("model.onnx", None, MNIST, "mnist_28.png", 8, 1),
        ("cnn_max_mninst2.onnx", "0..1", {}, "mnist_28.png", 8, 1),
        ("ch_ppocr*.onnx", "-1..1", TEXT, "g4_orientation_6.tif", 0, 1),
    ],
)
def test_models_give_their_known_answers(real, name, preset, options, picture, index, score):
    model = load(real(name), preset, **options)
    verdict = model.prediction(model(model.profile.model_input(read_picture(real(picture)))[None])[0])
    assert (verdict.index, verdict.probability) == (index, pytest.approx(score, abs=0.005))


def test_names_are_found_beside_a_model(real):
    assert run(inspect(real("SqueezeNet_fp16.onnx")))["labels"][0] == "tench, Tinca tinca"


def test_a_rank_one_sigmoid_is_explained(real):
    model = load(real("ocec_p.onnx"), positive="open")
    assert model.prediction(model(np.full((2, 24, 40, 3), 128, np.uint8))[1]).probability == pytest.approx(
        0.966, abs=0.003
    )
    eye = Picture(read_picture(real("kitten_224.png")).pixels[70:118, 60:140])
    assert run(Explainer(model, make_scene(eye, model.profile)).search()).model_calls


@pytest.mark.parametrize("name", ["Ultraface*.onnx", "espcn*.onnx"])
def test_other_models_are_refused(real, name):
    with pytest.raises(InputError, match="not an image classifier"):
        run(inspect(real(name)))


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        *((name, 1000, "tench, Tinca tinca") for name in ("synset.txt", "config.json", "*clsidx*", "Labels.txt")),
        ("teachable*", 2, "thumb"),
        ("imagenet_labels.txt", 1001, "background"),
        ("imagenet_class_index.json", 1000, "tench"),
        ("signnames.csv", 43, "Speed limit (20km/h)"),
        ("labels_mnist.txt", 2, "0"),
    ],
)
def test_label_lists(real, name, count, first):
    labels = run(inspect(real(name)))["labels"]
    assert (len(labels), labels[0]) == (count, first)


@pytest.mark.parametrize(
    ("name", "regions"),
    [
        ("sample.json", 4),
        ("label.png", 5),
        ("instances_val.json", 2),
        ("panoptic*", 18),
        ("qupath05*", 3),
        ("*mask.bmp", 3),
    ],
)
def test_masks(real, name, regions):
    assert run(inspect(real(name)))["regions"] == regions
