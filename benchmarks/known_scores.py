"""How often known scores confirm a set-up, and whether it ever is the wrong one.

Each trial prepares photos with a producer's own code, and gives us `mobilenet-v2`'s top score for one, then two, then
three of them. It needs torchvision, timm, transformers, ultralytics, albumentations and tensorflow:

    python benchmarks/known_scores.py PHOTOS
"""

import argparse
import importlib
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps

from counterlens.core import Classifier, ModelChoice, Picture, Size, load_model, read_picture, run
from counterlens.core.models import describing
from counterlens.core.models.calibration import Known, rank_preparations
from counterlens.core.models.catalog import BUILT_IN
from counterlens.core.models.profile import Profile

Pipeline = Callable[[Path], Any]
MEAN, STD, SIDES = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225), (224, 224)
NOISE_SIZES = ((500, 375), (333, 500), (503, 377), (640, 427), (517, 385), (180, 150))


def opened(path: Path) -> Any:
    return cv2.imread(str(path))


def pipelines() -> dict[str, Pipeline]:
    """From a file to 3×224×224 floats. Those marked * are not among the ones that we try."""
    names = "tensorflow keras torchvision.transforms timm.data transformers ultralytics.data.augment albumentations"
    tf, keras, tv, timm, hf, yolo, alb = map(importlib.import_module, names.split())
    values = {"image_mean": MEAN, "image_std": STD}

    def pillow(transform: Any) -> Pipeline:
        return lambda path: transform(Image.open(path).convert("RGB"))

    def torchvision(*steps: Any) -> Pipeline:
        return pillow(tv.Compose([*steps, tv.ToTensor(), tv.Normalize(MEAN, STD)]))

    def timms(**options: Any) -> Pipeline:
        return pillow(timm.create_transform(224, interpolation="bicubic", **options))

    def hub(name: str, **options: Any) -> Pipeline:
        processor = getattr(hf, name)(**options)
        return pillow(lambda image: processor(image, return_tensors="pt")["pixel_values"][0])

    def albumented(*steps: Any) -> Pipeline:
        transform = alb.Compose([*steps, alb.Normalize()])
        return lambda path: transform(image=opened(path)[..., ::-1].copy())["image"].transpose(2, 0, 1)

    def loaded(application: Any, **options: Any) -> Pipeline:
        def pipeline(path: Path) -> Any:
            image = keras.utils.img_to_array(keras.utils.load_img(path, target_size=SIDES, **options))
            return np.asarray(application.preprocess_input(image)).transpose(2, 0, 1)

        return pipeline

    def tensorflow(method: str) -> Pipeline:
        def pipeline(path: Path) -> Any:
            image = tf.image.resize(tf.io.decode_image(path.read_bytes(), 3), SIDES, method)
            return np.asarray(image).transpose(2, 0, 1) / 127.5 - 1

        return pipeline

    def opencv(method: int) -> Pipeline:
        return lambda path: cv2.resize(opened(path), SIDES, interpolation=method).transpose(2, 0, 1) / 255

    return {
        "torchvision 256": torchvision(tv.Resize(256), tv.CenterCrop(224)),
        "torchvision 232": torchvision(tv.Resize(232), tv.CenterCrop(224)),
        "torchvision stretch": torchvision(tv.Resize(SIDES)),
        "timm 0.875": timms(crop_pct=0.875),
        "timm 0.95": timms(crop_pct=0.95),
        "timm squash": timms(crop_pct=1.0, crop_mode="squash"),
        "ultralytics": pillow(yolo.classify_transforms(224)),
        "transformers ViT": hub("ViTImageProcessor"),
        "transformers DeiT": hub("DeiTImageProcessorPil", **values),
        "transformers ConvNext": hub("ConvNextImageProcessorPil", size={"shortest_edge": 224}, resample=3, **values),
        "transformers MobileNetV2": hub("MobileNetV2ImageProcessorPil"),
        "albumentations stretch": albumented(alb.Resize(224, 224)),
        "albumentations 256": albumented(alb.SmallestMaxSize(256), alb.CenterCrop(224, 224)),
        "keras DenseNet": loaded(keras.applications.densenet),
        "keras MobileNetV2": loaded(keras.applications.mobilenet_v2),
        "tensorflow bilinear": tensorflow("bilinear"),
        "tensorflow bicubic": tensorflow("bicubic"),
        "opencv bilinear": opencv(cv2.INTER_LINEAR),
        "opencv area": opencv(cv2.INTER_AREA),
        "* transformers CLIP": hub("CLIPImageProcessorPil"),
        "* torchvision 240": torchvision(tv.Resize(240), tv.CenterCrop(224)),
        "* timm 0.961": timms(crop_pct=0.961),
        "* timm border": timms(crop_pct=1.0, crop_mode="border"),
        "* keras keep_aspect_ratio": loaded(keras.applications.densenet, keep_aspect_ratio=True),
        "* Pillow fit": torchvision(lambda image: ImageOps.fit(image, SIDES, Image.Resampling.LANCZOS)),
    }


def is_right(model: Classifier, profile: Profile, pipeline: Pipeline, noise: list[Path]) -> bool:
    """On noise, a crop that is one pixel off or a neighbouring filter is several levels apart on average."""
    ours = (model.input.tensor(profile.model_input(read_picture(path))[None], profile)[0] for path in noise)
    apart = (np.abs(each - np.asarray(pipeline(path))).mean() for each, path in zip(ours, noise, strict=True))
    return bool(max(apart) * max(profile.deviation) < 1)


def remember_runs(model: Classifier) -> None:
    """Trials share their photos, so most of their work is the same."""
    runner, scores, view = model._runner, model._runner.scores, Profile.model_input
    runs: dict[object, Any] = {}
    views: dict[object, Any] = {}

    def remembered_scores(pictures: Any, profile: Profile, output: Any) -> Any:
        if (key := (hash(pictures.tobytes()), profile.mean, profile.deviation, profile.bgr)) not in runs:
            runs[key] = scores(pictures, profile, output)
        return runs[key]

    def remembered_view(profile: Profile, picture: Picture) -> Any:
        if (key := (picture, profile.resizing, profile.resampling)) not in views:
            views[key] = view(profile, picture)
        return views[key]

    vars(runner)["scores"] = remembered_scores
    setattr(Profile, "model_input", remembered_view)  # noqa: B010


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--pool", type=int, default=24, help="how many photos the trials share")
    parser.add_argument("--half", choices=("tuned", "reported"), default="reported")
    parser.add_argument("--timed", type=int, default=5, help="the first trials share no work, and are timed")
    parser.add_argument("--png", action="store_true", help="save the photos as PNG first")
    parser.add_argument("--pictures", type=int, default=3, help="the most scores that a trial gives")
    parser.add_argument("--only", default="", help="part of a pipeline's name")
    options = parser.parse_args()
    random, read = np.random.default_rng(0), cache(read_picture)
    producers = [(name, pipeline) for name, pipeline in pipelines().items() if options.only in name]
    files = sorted(options.photos.glob("*.jpg"))[options.half == "reported" :: 2]
    pool = [files[at] for at in random.permutation(len(files))[: options.pool]]
    run(load_model("mobilenet-v2"))
    model = run(load_model(ModelChoice(str(BUILT_IN["mobilenet-v2"].path), "0..1")))
    counts, seconds = Counter[tuple[str, str]](), []
    with tempfile.TemporaryDirectory() as folder:
        noise = [Path(folder, f"{width}x{height}.png") for width, height in NOISE_SIZES]
        for path, (width, height) in zip(noise, NOISE_SIZES, strict=True):
            Image.fromarray(random.integers(0, 256, (height, width, 3), np.uint8)).save(path)

        for number, path in enumerate(pool if options.png else ()):
            pool[number] = Path(folder, f"{path.stem}.png")
            Image.open(path).convert("RGB").save(pool[number])

        @cache
        def at_size(path: Path, size: Size) -> Path:
            """A user who is told which size would help makes a picture of it."""
            ImageOps.fit(Image.open(path).convert("RGB"), size).save(made := Path(folder, f"{path.stem}{size}.png"))
            return made

        for trial in range(options.trials):
            if trial == options.timed:
                remember_runs(model)
            (name, pipeline), digits = producers[trial % len(producers)], random.choice([1, 2, 4])
            answers: list[Known] = []
            outcome, size = "unconfirmed", None
            for count, at in enumerate(random.permutation(len(pool))[: options.pictures], 1):
                path = at_size(pool[at], size) if size else pool[at]
                logits = model._runner.network(np.asarray(pipeline(path), np.float32)[None].copy())[0][0]
                shares = model.probabilities(logits)
                answers.append(Known.scored(read(path), int(shares.argmax()), f"{shares.max():.{digits}%}"))
                started = time.perf_counter()
                best = run(rank_preparations(model, answers))[0]
                if trial < options.timed and count == 2:
                    seconds.append(time.perf_counter() - started)
                size = best.telling_size
                if best.profile.confirmed:
                    outcome = f"right with {count}" if is_right(model, best.profile, pipeline, noise) else "WRONG"
                    if outcome == "WRONG":
                        print(f"{name}, {count} scores of {digits} decimals: {describing.preparation(best.profile)}")
                    break
            for group in (name, "not tried" if "*" in name else f"tried, {digits} decimals", "all"):
                counts[group, outcome] += 1
    for group in sorted({group for group, _ in counts}):
        print(f"{group:28}", {outcome: n for (each, outcome), n in sorted(counts.items()) if each == group})
    if seconds:
        print(f"A check of two scores takes {statistics.median(seconds):.1f} s (median of {len(seconds)}).")


if __name__ == "__main__":
    main()
