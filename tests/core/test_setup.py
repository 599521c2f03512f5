"""What a model's files state, profiles, and finding the preparation from known answers."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from counterlens.core import InputError, ModelChoice, Picture, Size, read_picture, run
from counterlens.core.examples import EXAMPLES
from counterlens.core.images.deep import DeepMapping
from counterlens.core.models import describing
from counterlens.core.models.calibration import Known, labelled_pictures, rank_preparations, verdict
from counterlens.core.models.catalog import BUILT_IN, open_model
from counterlens.core.models.profile import read_triple
from counterlens.core.models.profile_files import read_profile, remember, write_profile
from toys import brightness, channel_means, load

IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225], "do_normalize": True}
VIT = {"size": 8, "feature_extractor_type": "ViTFeatureExtractor", **IMAGENET}
NAMES = {"id2label": {"0": "a", "1": "b", "2": "c"}}


def summary(path):
    model = load(path, None)
    return (
        model.profile.preset,
        model.profile.bgr,
        describing.fit(model.profile),
        model.profile.confirmed,
        model.labels.names[0],
    )


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        ({"Image.BitmapPixelFormat": "Bgr8"}, ("0..255", True, "stretched", False, "class 0")),
        (
            {"Image.BitmapPixelFormat": "Rgb8", "Image.NominalPixelRange": "Normalized_1_1"},
            ("-1..1", False, "stretched", False, "class 0"),
        ),
        (
            {"task": "classify", "version": "8.3.0", "imgsz": "[8, 8]", "names": "{0: 'a', 1: 'b', 2: 'c'}"},
            ("0..1", False, "short side to 8 then centre", True, "a"),
        ),
        (
            {
                "Image.BitmapPixelFormat": "Rgb8",
                "CustomVision.Preprocess.CropMethod": "FullImageShorterSide",
                "CustomVision.Preprocess.ResizeMethod": "ByShorterSideAlign32",
            },
            ("0..255", False, "centre", False, "beside"),
        ),
    ],
)
def test_metadata_is_followed(tmp_path, metadata, expected):
    (tmp_path / "labels.txt").write_text("beside\nthe\nmodel")
    (tmp_path / "another.onnx").touch()
    assert summary(channel_means(tmp_path / "m.onnx", metadata=metadata)) == expected


@pytest.mark.parametrize("folder", [".", "onnx"])
def test_a_hugging_face_config_is_followed(tmp_path, folder):
    (tmp_path / "config.json").write_text(json.dumps(NAMES))
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(VIT))
    (tmp_path / folder).mkdir(exist_ok=True)
    assert summary(channel_means(tmp_path / folder / "m.onnx", ["N", 3, "H", "W"])) == (
        "imagenet",
        False,
        "stretched",
        True,
        "a",
    )


@pytest.mark.parametrize(
    ("files", "first"),
    [
        ({"Labels.txt": "a\nb\nc"}, "a"),
        ({"class_indices.json": '{"a": 0, "b": 1, "c": 2}', "classes.txt": "a\nb\nc"}, "a"),
        ({"labels.txt": "x\ny", "classes.csv": "a\nb\nc", "labels.json": "{"}, "a"),
        ({"cells-v2.names": "a\nb\nc", "labels.txt": "x\ny\nz", "cells.onnx": ""}, "a"),
        ({"labels.txt": "a\nb\nc", "classes.txt": "c\nb\na"}, "class 0"),
        ({"labels.txt": "a\nb\nc", "cells_labels.txt": "a\nb\nc", "cells.onnx": ""}, "class 0"),
        ({"labels.txt": "a\nb\nc\nd"}, "class 0"),
        ({"cells_v2.txt": "a\nb\nc", "test_labels.txt": "a\nb\nc"}, "class 0"),
    ],
)
def test_a_label_file_beside_the_model_is_taken_only_beyond_doubt(tmp_path, files, first):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert load(channel_means(tmp_path / "cells_v2.onnx")).labels.names[0] == first


def test_names_that_were_found_are_shown_once_and_yield_to_the_users_own(tmp_path):
    (tmp_path / "labels.txt").write_text("a\nb\nc")
    (tmp_path / "mine.txt").write_text("x\ny\nz")
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(VIT))
    setup = run(open_model(str(path := channel_means(tmp_path / "m.onnx"))))
    assert (setup.open, setup.is_settled, setup.metadata.sources[-1]) == ((), False, "labels.txt")
    remember(load(path, labels=tmp_path / "mine.txt").record)
    assert load(path).labels.names == ("x", "y", "z")


def test_names_in_a_config_can_be_typed(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"label_names": ["\x1b[1ma\x1b[0m", "ble\u0301", "c"]}))
    labels = load(channel_means(tmp_path / "m.onnx")).labels
    assert (labels.names, labels.find("BLÉ")) == (("a", "blé", "c"), 1)


@pytest.mark.parametrize(
    ("side", "classes", "is_ours"),
    [
        (8, {"label_names": list("abc"), "num_classes": 3}, True),
        (9, {"label_names": list("abc")}, False),
        (8, {"label_names": list("ab")}, False),
        (8, {"num_classes": 1000}, False),
        (8, {}, False),
    ],
)
def test_a_timm_config_is_followed_unless_it_is_another_models(tmp_path, side, classes, is_ours):
    config = {"input_size": [3, side, side], "interpolation": "bicubic", "crop_pct": 0.875, "num_classes": 1000}
    config |= {"mean": IMAGENET["image_mean"], "std": IMAGENET["image_std"]}
    (tmp_path / "config.json").write_text(json.dumps({"pretrained_cfg": config} | classes))
    path = channel_means(tmp_path / "m.onnx")
    if is_ours:
        assert summary(path) == ("imagenet", False, "short side to 9 then centre", True, "a")
    else:
        assert run(open_model(str(path))).open == ("values",)


def test_another_models_config_gives_no_size(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"label_names": ["a", "b"]}))
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(VIT))
    assert run(open_model(str(channel_means(tmp_path / "m.onnx", ["N", 3, "H", "W"])))).open == ("values", "size")


def test_another_size_is_not_confirmed(tmp_path):
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(VIT))
    path = channel_means(tmp_path / "m.onnx", ["N", 3, "H", "W"])
    write_profile(sent := tmp_path / "sent.json", load(path, None).record)
    for profile in (None, str(sent)):
        assert [load(path, profile, size=Size(side, side)).profile.confirmed for side in (8, 9)] == [True, False]


def test_a_profile_is_remembered_by_content_and_travels(tmp_path):
    path = channel_means(tmp_path / "m.onnx")
    model = load(path, "caffe", fit="crop", thresholds=(("2", 0.1),), deep=DeepMapping("range", 0, 4095))
    record = replace(model.record, profile=replace(model.profile, confirmed=True))
    write_profile(sent := tmp_path / "sent.json", record)
    assert load(path, str(sent)).record == read_profile(sent) == record
    assert not load(brightness(tmp_path / "retrained.onnx", [1, 2, 3], [0, 0, 0]), str(sent)).profile.confirmed
    remember(record)
    assert load(path.rename(tmp_path / "renamed.onnx"), None).profile == record.profile
    assert not load(tmp_path / "renamed.onnx", "caffe", fit="stretch").profile.confirmed
    changed = load(tmp_path / "renamed.onnx", "0..1").profile
    assert (changed.bgr, changed.confirmed, changed.rule) == (False, False, record.profile.rule)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 2', '"version": 3', "update"),
        ('"bgr"', '"BGR"', "missing required field `bgr`"),
        ('"positive"', '"Positive"', "“positive” is missing"),
        (" 255.0,", " 0,", "deviation"),
    ],
)
def test_a_faulty_profile_names_its_fault(tmp_path, old, new, cause):
    write_profile(path := tmp_path / "p.json", load(channel_means(tmp_path / "m.onnx")).record)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_profile(path)


def test_one_known_score_finds_the_values_however_sure_the_others_are(tmp_path):
    path = channel_means(tmp_path / "m.onnx")
    picture = Picture(np.full((8, 8, 3), (200, 120, 30), np.uint8))
    truth = load(path, "imagenet", bgr=True)
    answers = [Known.scored(picture, 2, f"{truth.probabilities(truth(picture.pixels[None]))[0, 2]:.4f}")]
    best, *others = run(rank_preparations(load(path), answers))
    assert (best.profile.preset, best.profile.bgr, best.profile.confirmed) == ("imagenet", True, False)
    assert "very same input" in verdict([best, *others])
    assert run(rank_preparations(load(path), answers, all_alike=True))[0].profile == replace(
        truth.profile, confirmed=True
    )


def test_presets_that_match_equally_confirm_nothing(tmp_path):
    pictures = [Picture(np.full((8, 8, 3), colour, np.uint8)) for colour in np.eye(3) * 255]
    model = load(channel_means(tmp_path / "m.onnx"))
    matches = run(rank_preparations(model, [Known(picture, index) for index, picture in enumerate(pictures)]))
    assert (matches[0].right, matches[-1].right) == (3, 1)
    assert not any(each.profile.confirmed for each in matches)
    assert "equally well" in verdict(matches)


def test_labelled_pictures_come_from_subfolders_and_rank_the_presets(tmp_path, cells):
    for example in EXAMPLES[:3]:
        (tmp_path / example.title.lower()).mkdir()
        Image.fromarray(read_picture(example.picture).pixels).save(tmp_path / example.title.lower() / "cell.png")
    answers = labelled_pictures(tmp_path, cells.labels)
    assert [known.index for known in answers] == [1, 3, 4]
    stranger = run(open_model(ModelChoice(str(BUILT_IN["blood-cells"].path), "0..255"))).classifier()
    matches = run(rank_preparations(stranger, answers))
    right = {(each.profile.preset, each.profile.bgr, each.profile.crop): each.right for each in matches}
    assert right["-1..1", False, None] == matches[0].right == 3 > right["0..255", False, None]


def test_labelled_pictures_may_be_listed_in_a_table(tmp_path, cells):
    for number in range(50):
        (tmp_path / f"{number:02}.png").touch()
    rows = "".join(f"{'monocyte' if number < 48 else 'Basophil'};{number:02}.PNG\n" for number in range(50))
    (tmp_path / "labels.csv").write_text(f"My cells\nclass;file\n{rows}")
    answers = labelled_pictures(tmp_path, cells.labels)
    assert len(answers) == 40
    assert [known.picture.name for known in answers if known.index == 0] == ["48.png", "49.png"]
    (tmp_path / "older.csv").touch()
    with pytest.raises(InputError, match="keep just one table"):
        labelled_pictures(tmp_path, cells.labels)


@pytest.mark.parametrize("text", ["[0.2, 0.4, 0.6]", "0.2,0.4,0.6", "0,2; 0,4; 0,6", "(0,2, 0,4, 0,6)", "0.2 0.4 0.6"])
def test_a_mean_is_read_as_people_type_it(text):
    assert read_triple(text) == pytest.approx((51, 102, 153))
