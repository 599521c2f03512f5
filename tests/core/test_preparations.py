"""Resizing to the pixel, what configs mean, and confirming from known scores.

benchmarks/producers.py has compared the values here with the producers' own output.
"""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from counterlens.core import InputError, ModelChoice, Picture, Size, read_picture, run
from counterlens.core.images.geometry import Box
from counterlens.core.models import describing
from counterlens.core.models.calibration import Known, rank_preparations, verdict
from counterlens.core.models.catalog import BUILT_IN, open_model
from counterlens.core.models.profile import Profile
from counterlens.core.models.profile_files import read_profile, write_profile
from counterlens.core.models.resizing import ALBUMENTATIONS, FILTERS, ROUNDINGS, TRANSFORMERS, Resize
from toys import channel_means, load, textures

NOISE = np.random.default_rng(0).integers(0, 256, (40, 59, 3), np.uint8)
HALVES = {"do_normalize": True, "image_mean": [0.5] * 3, "image_std": [0.5] * 3, "resample": 3}
CROP = {"do_center_crop": True, "crop_size": 224}
DOWN = "then centre (rounding down,down)"


@pytest.mark.parametrize(
    ("resize", "scaled", "corner"),
    [
        (Resize.short_side(21), (30, 21), (7, 2)),
        (Resize.short_side(19), (28, 19), (6, 2)),
        (Resize.short_side(19, TRANSFORMERS), (28, 19), (6, 1)),
        (Resize.short_side(21, ALBUMENTATIONS), (31, 21), (7, 2)),
        (Resize.short_side(21, ("up", "up")), (31, 21), (8, 3)),
        (Resize(Size(20, 24), keeps_shape=False), (20, 24), (2, 4)),
        (Resize(Size(45, 16)), (45, 30), (14, 7)),
    ],
)
def test_the_model_gets_the_very_pixels_of_resizing_then_cropping(resize, scaled, corner):
    left, top = corner
    wholes = {
        "bicubic": np.asarray(Image.fromarray(NOISE).resize(scaled, Image.Resampling.BICUBIC)),
        "nearest": np.asarray(Image.fromarray(NOISE).resize(scaled, Image.Resampling.NEAREST)),
        "opencv-bilinear": cv2.resize(NOISE, scaled),
    }
    for method, whole in wholes.items():
        seen = Profile(Size(16, 16), resize=resize, resampling=method).model_input(Picture(NOISE))
        assert np.array_equal(seen, whole[top : top + 16, left : left + 16])


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("nearest", [200, 40, 250]),
        ("opencv-nearest", [0, 90, 10]),
        ("tensorflow-nearest", [200, 40, 250]),
        ("tensorflow-bilinear", [133, 40, 197]),
        ("tensorflow1-bilinear", [0, 73, 170]),
        ("tensorflow-bicubic", [144, 40, 216]),
    ],
)
def test_each_library_has_its_own_idea_of_a_filter(method, expected):
    row = Picture(np.uint8([[0, 200, 90, 40, 10, 250, 90]])[..., None].repeat(3, 2))
    assert Profile(Size(3, 1), resampling=method).model_input(row)[0, :, 0].tolist() == expected


@given(
    st.tuples(st.integers(1, 40), st.integers(1, 59)),
    st.tuples(st.integers(6, 20), st.integers(4, 20)),
    st.booleans(),
    st.tuples(*[st.sampled_from(list(ROUNDINGS))] * 2),
    st.sampled_from(list(FILTERS)),
)
def test_any_resize_gives_the_input_size_from_inside_the_picture(shape, scaled, keeps_shape, rounding, method):
    picture = Picture(NOISE[: shape[0], : shape[1]])
    profile = Profile(Size(6, 4), resize=Resize(Size(*scaled), keeps_shape, rounding), resampling=method)
    view = profile.view(picture)
    assert view.size == profile.view(picture, Box(0, 0, 1, 1)).size == (6, 4)
    assert view.crop.within(picture.box) == view.crop
    assert np.array_equal(profile.model_input(Picture(view.pixels, is_model_input=True)), view.pixels)


def test_a_sliver_is_not_scaled_whole():
    sliver = Picture(np.full((1, 100_000, 3), 7, np.uint8))
    assert (Profile(Size(224, 224), resize=Resize.short_side(256)).model_input(sliver) == 7).all()


def set_up_with(folder, name, config, **files):
    config = HALVES | config | ({"image_processor_type": f"{name}ImageProcessor"} if name else {})
    for file, content in {"preprocessor_config": config, **files}.items():
        (folder / f"{file}.json").write_text(json.dumps(content))
    return run(open_model(str(channel_means(folder / "m.onnx", ["N", 3, "H", "W"]))))


@pytest.mark.parametrize(
    ("names", "config", "expected"),
    [
        ("ViT Segformer Pvt Blip DPT", {"size": 224}, "stretched"),
        ("ViT Siglip", {"size": {"height": 224, "width": 224}}, "stretched"),
        ("DeiT Beit Flava", {"size": 256, **CROP}, f"stretched to 256×256 {DOWN}"),
        ("DeiT", {"size": {"height": 256, "width": 240}, **CROP}, f"stretched to 240×256 {DOWN}"),
        ("Beit", {"size": 224, **CROP, "do_center_crop": False}, "stretched"),
        ("Bit CLIP ChineseCLIP MobileNetV1 MobileNetV2 ViTHybrid", {"size": 256, **CROP}, f"short side to 256 {DOWN}"),
        ("ConvNext", {"size": 224}, f"short side to 256 {DOWN}"),
        ("ConvNext", {"size": {"shortest_edge": 224}, "crop_pct": 0.95}, f"short side to 235 {DOWN}"),
        ("ConvNext", {"size": 384, "crop_pct": 0.875}, "stretched"),
        ("Levit", {"size": 224, "do_center_crop": True}, f"short side to 256 {DOWN}"),
        ("Levit", {"size": {"shortest_edge": 224}, **CROP}, f"short side to 256 {DOWN}"),
        ("PoolFormer", {"size": 224, "crop_pct": 0.9}, f"short side to 248 {DOWN}"),
    ],
)
def test_a_size_means_what_its_processor_makes_of_it(tmp_path, names, config, expected):
    for name in names.split():
        profile = set_up_with(tmp_path, name, config).classifier().profile
        assert (describing.preparation(profile), profile.confirmed) == (f"−1 to 1, RGB, {expected}, bicubic", True)


def test_values_mean_what_their_processor_makes_of_them(tmp_path):
    mobile = set_up_with(tmp_path, "MobileViT", {"size": 256, **CROP, "do_normalize": None}).profile
    assert (mobile.preset, mobile.bgr, mobile.confirmed) == ("0..1", True, True)
    twice = {"size": 224, "do_center_crop": False, "include_top": True, "rescale_offset": False, "resample": 0}
    efficient = set_up_with(tmp_path, "EfficientNet", twice).profile
    assert (efficient.deviation, efficient.resampling) == (pytest.approx([63.75] * 3), "nearest")


def test_a_config_that_names_no_class_goes_by_the_models_type(tmp_path):
    assert set_up_with(tmp_path, "", {"size": 224}).open == ("values", "size")
    (tmp_path / "config.json").write_text('{"model_type": "resnet"}')
    assert set_up_with(tmp_path, "", {"size": 224}).profile.resize == Resize.short_side(256, TRANSFORMERS)


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("Perceiver", {"size": 224, **CROP}),
        ("ViT", {"size": 224, "do_pad": True}),
        ("ViT", {"size": 224, "do_resize": False}),
        ("ViT", {"size": 256, **CROP}),
        ("Siglip", {"size": 224}),
        ("DINOv3ViT", {"size": 224}),
        ("ConvNext", {"size": 256, **CROP}),
        ("CLIP", {"size": 200, **CROP}),
        ("CLIP", {"size": {"shortest_edge": 224, "longest_edge": 300}, **CROP}),
        ("MobileViT", {"size": 256, **CROP}),
        ("DeiT", {"size": 256, "crop_size": 224}),
    ],
)
def test_what_was_not_compared_or_differs_between_versions_is_asked(tmp_path, name, config):
    setup = set_up_with(tmp_path, name, config)
    assert "values" in setup.open and not setup.profile.confirmed


@pytest.mark.parametrize("is_flat", [False, True])
@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"crop_pct": 0.95}, Resize.short_side(235)),
        ({"crop_pct": 0.875, "crop_mode": "squash"}, Resize(Size(256, 256), keeps_shape=False)),
        ({"crop_pct": 1.0, "crop_mode": "squash"}, None),
        ({"crop_pct": 1.0, "crop_mode": "border"}, "asked"),
        ({"crop_pct": 1.15}, "asked"),
    ],
)
def test_timms_crop_modes(tmp_path, is_flat, config, expected):
    config = config | {"input_size": [3, 224, 224], "interpolation": "bicubic", "mean": [0.5], "std": [0.5]}
    (tmp_path / "config.json").write_text(json.dumps(config if is_flat else {"pretrained_cfg": config}))
    profile = run(open_model(str(channel_means(tmp_path / "m.onnx", ["N", 3, "H", "W"])))).profile
    assert (profile.resize if profile.confirmed else "asked") == expected


@pytest.mark.parametrize(("version", "is_known"), [("8.4.190", True), ("8.0.20", False)])
def test_ultralytics_stretches_to_an_oblong_size(tmp_path, version, is_known):
    metadata = {"task": "classify", "imgsz": "[8, 16]", "names": "['a', 'b', 'c']", "version": version}
    setup = run(open_model(str(channel_means(tmp_path / "m.onnx", ["N", 3, 8, 16], metadata=metadata))))
    assert (describing.fit(setup.profile), setup.profile.confirmed, not setup.open) == ("stretched", is_known, is_known)


def test_a_resize_is_stored_and_a_profile_of_version_1_needs_none(tmp_path):
    model = channel_means(tmp_path / "m.onnx")
    record = load(model, resize=Resize.short_side(9), rounding=("up", "down"), resampling="opencv-area").record
    write_profile(path := tmp_path / "p.json", record)
    assert read_profile(path) == record
    stored = json.loads(path.read_text())
    del stored["model"]["profile"]["resize"]
    path.write_text(json.dumps(stored))
    with pytest.raises(InputError, match="“resize” is missing"):
        read_profile(path)
    path.write_text(json.dumps(stored | {"version": 1}))
    assert read_profile(path).profile == replace(record.profile, resize=None)


def scored(truth, picture, digits=4):
    return Known.scored(picture, 0, f"{truth.probabilities(truth.look_at(picture).logits)[0]:.{digits}%}")


def photo(seed, size):
    random = np.random.default_rng(seed)
    blotches = cv2.resize(random.uniform(40, 215, (4, 4, 3)), size)
    return Picture((blotches + random.uniform(-40, 40, blotches.shape)).astype(np.uint8))


@pytest.mark.parametrize(
    "options",
    [
        {"preprocess": "imagenet", "resampling": "nearest"},
        {"preprocess": "-1..1", "bgr": True, "resampling": "opencv-area"},
        {"preprocess": "0..1", "resize": Resize.short_side(18, TRANSFORMERS), "resampling": "bicubic"},
    ],
)
def test_two_scores_find_the_filter_and_the_rounding(tmp_path, options):
    truth = load(path := textures(tmp_path / "m.onnx"), **options)
    answers = [scored(truth, photo(0, (53, 40))), scored(truth, photo(1, (30, 43)))]
    assert run(rank_preparations(load(path), answers))[0].profile == replace(truth.profile, confirmed=True)


@pytest.mark.parametrize("seed", range(2))
def test_a_chance_match_is_not_confirmed(tmp_path, seed):
    truth = load(path := textures(tmp_path / "m.onnx"), resize=Resize.short_side(22))
    answers = [scored(truth, photo(seed, (47, 40)), 1)]
    matches = run(rank_preparations(load(path), answers))
    assert matches[0].fits and "second picture" in verdict(matches)
    for more in (answers * 5, [*answers, scored(truth, photo(9, (30, 43)), 1)]):
        assert not any(each.profile.confirmed for each in run(rank_preparations(load(path), more)))


@pytest.mark.parametrize(("text", "margin"), [("64.25%", 5e-5), ("0,6", 0.05), (" 70 % ", 0.005), ("1.5e-3", 5e-5)])
def test_the_digits_say_how_exact_a_score_is(text, margin):
    assert Known.scored(Picture(NOISE), 0, text).margin == pytest.approx(margin)


def test_the_bobsled_was_stretched_with_the_nearest_pixels(mobilenet, shared):
    stranger = run(open_model(ModelChoice(str(BUILT_IN["mobilenet-v2"].path), "0..1"))).classifier()
    bobsled = read_picture(shared / "photos" / "n02860847_bobsled.jpg")
    best = run(rank_preparations(stranger, [Known.scored(bobsled, 450, "64.25%")]))[0]
    assert describing.preparation(best.profile) == "ImageNet values, RGB, stretched, nearest"
