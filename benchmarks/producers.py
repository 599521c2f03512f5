"""Compares what we give a model with what its producer's own code gives it, for whichever producers are installed.

Run it in an environment of its own that has Counterlens and some of transformers, timm, ultralytics and tensorflow:

    python benchmarks/producers.py

Each config is tried in its old and new form, and with each key left out. We may ask; we must never differ.
"""

import importlib
import importlib.util
import json
import logging
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from PIL import Image

from counterlens.core import Picture, Size
from counterlens.core.models.inputs import InputPort
from counterlens.core.models.metadata import read_metadata
from counterlens.core.models.processors import BY_MODEL_TYPE, PROCESSORS
from counterlens.core.models.profile import Profile

Config = dict[str, Any]
Case = tuple[str, Profile | None, Callable[[Image.Image], Any]]
# Noise shows a shift of one pixel, and these sizes give every kind of rounding.
PICTURES = [
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))
    for width, height in ((131, 90), (77, 118), (101, 83), (23, 29))
]
MOST_LEVELS = 0.5
"""Of 255, on average. Libraries round between their two passes, and do not all take them in the same order."""
VALUES = {"image_mean": [0.4, 0.5, 0.6], "image_std": [0.2, 0.3, 0.25], "do_normalize": True, "do_resize": True}
OWN_KEYS: dict[str, list[Config]] = {
    "ConvNext": [{"crop_pct": 0.9}, {"crop_pct": 0.875, "size": 384}],
    "PoolFormer": [{"crop_pct": 0.9}, {"crop_pct": 0.95, "size": 224, "crop_size": 224}],
    "Levit": [{}, {"size": 224, "crop_size": 224}],
    "MobileViT": [{"do_flip_channel_order": flip, "do_normalize": None} for flip in (True, False)],
    "EfficientNet": [{"include_top": top, "rescale_offset": off} for top, off in product((True, False), repeat=2)],
}


def stated(files: dict[str, Config], metadata: dict[str, str] | None = None) -> Profile | None:
    """The profile that we confirm from these files, or None where we ask."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_text(json.dumps(content))
        network: Any = SimpleNamespace(path=Path(folder, "model.onnx"), metadata=metadata or {})
        facts = read_metadata(network, None).profile
    return Profile(**facts) if facts.get("confirmed") else None


def configs(name: str, is_old: bool) -> Iterator[Config]:
    """Old configs have bare numbers for sizes, and are the only ones that versions before 4.25 read."""
    for own, crops in product(OWN_KEYS.get(name, [{}]), (True, False)):
        base: Config = VALUES | {"size": 41, "crop_size": 34, "do_center_crop": crops, "resample": 3} | own
        base = {key: value for key, value in base.items() if value is not None}
        if is_old and name in ("Levit", "PoolFormer"):
            del base["crop_size"]
        forms = [base | {"feature_extractor_type": f"{name}FeatureExtractor"}]
        side, new = base["size"], {"image_processor_type": f"{name}ImageProcessor", "do_rescale": True}
        new |= {"rescale_factor": 1 / 255, "crop_size": {"height": 34, "width": 38}}
        for size in () if is_old else ({"shortest_edge": side}, {"height": side, "width": side + 6}):
            forms.append(base | new | {"size": size})
        for form in forms:
            yield form
            yield from (form | {"resample": number} for number in (0, 2))
            yield from ({k: v for k, v in form.items() if k != key} for key in form if not key.endswith("_type"))
            yield form | {"do_normalize": False}
            if not is_old:
                yield form | {"do_rescale": False}


def transformers_cases(transformers: Any) -> Iterator[Case]:
    transformers.logging.set_verbosity_error()
    is_old = not hasattr(transformers, "ViTImageProcessor")

    def processed(kind: Any, config: Config, image: Image.Image) -> Any:
        return kind.from_dict(dict(config))(images=image, return_tensors="pt")["pixel_values"][0]

    endings = ("FeatureExtractor",) if is_old else ("ImageProcessor", "ImageProcessorPil", "ImageProcessorFast")
    for name in PROCESSORS:
        for kind in filter(None, {getattr(transformers, name + ending, None) for ending in endings}):
            for config in configs(name, is_old):
                ours = stated({"preprocessor_config.json": config})
                yield f"{kind.__name__} {json.dumps(config)}", ours, partial(processed, kind, config)
    auto = transformers.models.auto
    table = auto.FEATURE_EXTRACTOR_MAPPING if is_old else auto.IMAGE_PROCESSOR_MAPPING
    for model_type in BY_MODEL_TYPE.keys() & auto.CONFIG_MAPPING.keys():
        config = VALUES | {"size": 41, "resample": 3}
        if BY_MODEL_TYPE[model_type] not in ("ViT", "ConvNext"):
            config |= {"crop_size": 34, "do_center_crop": True}
        files = {"config.json": {"model_type": model_type}, "preprocessor_config.json": config}
        if auto.CONFIG_MAPPING[model_type] in table:
            kind = table[auto.CONFIG_MAPPING[model_type]]
            kinds = kind.values() if isinstance(kind, dict) else kind if isinstance(kind, tuple) else [kind]
            yield f"model_type {model_type}", stated(files), partial(processed, next(filter(None, kinds)), config)


def timm_cases(timm: Any) -> Iterator[Case]:
    sizes, shares = ([3, 34, 34], [3, 34, 46], [3, 224, 224]), (0.875, 0.9, 0.95, 0.961, 1.0, 1.15)
    modes, filters = ("center", "squash", "border", None), ("bilinear", "bicubic", "nearest", "lanczos")
    for size, share, mode, method in product(sizes, shares, modes, filters):
        config = {"input_size": size, "crop_pct": share, "interpolation": method, "mean": [0.4, 0.5, 0.6]}
        config |= {"std": [0.2, 0.3, 0.25]} | ({"crop_mode": mode} if mode else {})
        transform = timm.data.create_transform(**timm.data.resolve_data_config({}, pretrained_cfg=config))
        for form in ({"pretrained_cfg": config}, config):
            yield f"timm {json.dumps(form)}", stated({"config.json": form}), transform


def ultralytics_cases(ultralytics: Any) -> Iterator[Case]:
    augment = importlib.import_module("ultralytics.data.augment")
    for size in ([32, 32], [32, 64], [96, 32], [224, 224]):
        metadata = {"task": "classify", "imgsz": str(size), "names": "{0: 'a'}", "version": ultralytics.__version__}
        yield f"ultralytics {size}", stated({}, metadata), augment.classify_transforms(tuple(size))


def tensorflow_cases(tensorflow: Any) -> Iterator[Case]:
    """No file states these. They are the filters that a user may choose."""

    def resized(resize: Any, size: Size, image: Image.Image) -> Any:
        return np.clip(resize(np.asarray(image), size[::-1]), 0, 255).transpose(2, 0, 1) / 255

    filters = {
        f"tensorflow-{m}": partial(tensorflow.image.resize, method=m) for m in ("bilinear", "bicubic", "nearest")
    }
    filters["tensorflow1-bilinear"] = tensorflow.compat.v1.image.resize
    for (name, resize), size in product(filters.items(), (Size(34, 34), Size(56, 21), Size(224, 224))):
        yield f"{name} {size}", Profile(size, resampling=name), partial(resized, resize, size)


def levels_apart(profile: Profile, theirs: Callable[[Image.Image], Any]) -> float:
    port, worst = InputPort("NCHW", 3, None, None, None, "float32"), 0.0
    for image in PICTURES:
        ours = port.tensor(profile.model_input(Picture(np.asarray(image)))[None], profile)[0]
        if ours.shape != (wanted := np.asarray(theirs(image))).shape:
            return np.inf
        if not np.isfinite(wanted).all():
            raise ValueError("The producer divides by zero.")
        worst = max(worst, float((np.abs(ours - wanted).mean(axis=(1, 2)) * profile.deviation).max()))
    return worst


def with_ties(profile: Profile) -> list[Profile]:
    """Where two pixels are equally near, transformers' two backends may pick different ones."""
    return [profile, replace(profile, resampling="tensorflow-nearest")][: 1 + (profile.resampling == "nearest")]


def main() -> int:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    producers = {
        "transformers": transformers_cases,
        "timm": timm_cases,
        "ultralytics": ultralytics_cases,
        "tensorflow": tensorflow_cases,
    }
    differing = 0
    for name in filter(importlib.util.find_spec, sys.argv[1:] or producers):
        module, counts, worst, classes = importlib.import_module(name), Counter[str](), 0.0, set()
        for title, profile, theirs in producers[name](module):
            try:
                apart = min(levels_apart(each, theirs) for each in with_ties(profile)) if profile else None
            except (ValueError, TypeError, KeyError):
                counts["refused by the producer"] += 1
                continue
            counts["asked" if apart is None else "same" if apart <= MOST_LEVELS else "DIFFERENT"] += 1
            if apart is not None and apart > MOST_LEVELS:
                print(f"{apart:.1f} levels apart: {title}")
            elif apart is not None:
                worst = max(worst, apart)
                classes.add(title.split()[0])
        print(f"{name} {module.__version__}: {dict(counts)}; at most {worst:.2f} levels apart in {sorted(classes)}")
        differing += counts["DIFFERENT"]
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
