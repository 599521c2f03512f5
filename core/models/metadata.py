"""What a model's own files say about it: its ONNX metadata, and a Hugging Face or timm config beside it."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from counterlens.core.errors import InputError
from counterlens.core.files import is_file, read_text
from counterlens.core.images.geometry import Size
from counterlens.core.models.network import Network
from counterlens.core.models.processors import Facts, timm_preparation, transformers_preparation
from counterlens.core.models.profile import PRESETS, Profile
from counterlens.core.models.resizing import Resize
from counterlens.core.tables.label_files import MAX_MEGABYTES, labels_in_data, parse_labels, read_labels
from counterlens.core.tables.labels import Labels

CHECKED = {"confirmed": True}
"""For a preparation that benchmarks/producers.py has compared with its producer's own."""
FIRST_ULTRALYTICS = (8, 1)
"""Earlier versions cropped before they scaled, and some normalised."""
PIXEL_RANGES = {"nominalrange_0_255": "0..255", "normalized_0_1": "0..1", "normalized_1_1": "-1..1"}
LABEL_KEYS = ("names", "labels", "classes", "class_names", "id2label")
OTHER_TASKS = {"detect": "object detection", "obb": "object detection", "segment": "segmentation", "pose": "poses"}
# These files come from other programs. One that we cannot follow states nothing, and then the user is asked.
UNREADABLE = (InputError, ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class Metadata:
    """`profile` holds the stated fields of a `Profile`. `sources` names where all this comes from.

    `classes` is the number of scores that a config was written for.
    """

    profile: Facts = field(default_factory=dict)
    labels: Labels | None = None
    scores: str | None = None
    sources: tuple[str, ...] = ()
    classes: int | None = None


def read_metadata(network: Network, fixed: Size | None) -> Metadata:
    """The model's own metadata outranks the files beside it. A config for another input size is another model's."""
    path = network.path
    metadata = {key.casefold(): value for key, value in network.metadata.items()}
    if task := OTHER_TASKS.get(metadata.get("task", "")):
        raise InputError(f"{path.name} is not an image classifier: it says that it was trained for {task}.")
    folder = path.parent
    if folder.name == "onnx" and not is_file(folder / "config.json"):
        folder = folder.parent
    config: Facts = {}
    with suppress(*UNREADABLE):
        config = dict(_json(folder / "config.json"))
    with suppress(*UNREADABLE):
        if fixed not in (None, timm_preparation(config)["size"]):
            config = {}
    readers: list[tuple[str, Callable[[], Facts]]] = [
        ("config.json", lambda: timm_preparation(config) | CHECKED),
        ("config.json", lambda: _classes(config)),
        ("preprocessor_config.json", lambda: _transformers(folder, config)),
        ("labels.txt", lambda: {"labels": read_labels(folder / "labels.txt")} if _is_custom_vision(metadata) else {}),
        ("its metadata", lambda: _windows_ml(metadata)),
        ("its metadata", lambda: _custom_vision(metadata)),
        ("its metadata", lambda: _ultralytics(metadata)),
        ("its metadata", lambda: _listed_labels(metadata)),
    ]
    facts: Facts = {}
    sources = []
    for source, reader in readers:
        with suppress(*UNREADABLE):
            found = reader()
            stated = _of_profile(found)
            profile = replace(Profile(Size(1, 1)), **stated)  # Refuses impossible values.
            if found and fixed in (None, found.get("size", fixed)):
                if "resize" in stated:
                    found |= {"crop": None, "resize": profile.with_resize(profile.resize).resize}
                elif stated:
                    found |= {"confirmed": False} | ({"resize": None} if "crop" in stated else {})
                facts |= found
                sources.append(source)
    named = tuple(dict.fromkeys(sources))
    return Metadata(_of_profile(facts), facts.get("labels"), facts.get("scores"), named, facts.get("classes"))


def _of_profile(facts: Facts) -> Facts:
    return {key: value for key, value in facts.items() if key not in ("labels", "scores", "classes")}


def _json(path: Path) -> Any:
    return json.loads(read_text(path, most_megabytes=MAX_MEGABYTES))


def _values(preset: str) -> Facts:
    return {"mean": PRESETS[preset].mean, "deviation": PRESETS[preset].deviation}


def _windows_ml(metadata: Mapping[str, str]) -> Facts:
    """The keys of ONNX's own docs/MetadataProps.md. Windows ML feeds 0 to 255 unless they give another range."""
    pixel_format = metadata["image.bitmappixelformat"].casefold()
    preset = PIXEL_RANGES.get(metadata.get("image.nominalpixelrange", "nominalrange_0_255").casefold())
    own = (metadata.get(f"customvision.preprocess.normalize{each}", "null") for each in ("mean", "std"))
    if tuple(map(json.loads, own)) not in ((None, None), ([0, 0, 0], [1, 1, 1])):
        preset = None
    return {"bgr": pixel_format.startswith("bgr")} | (_values(preset) if preset else {})


def _is_custom_vision(metadata: Mapping[str, str]) -> bool:
    return any(key.startswith("customvision.") for key in metadata)


def _custom_vision(metadata: Mapping[str, str]) -> Facts:
    crop, resize = (metadata[f"customvision.preprocess.{step}method"] for step in ("crop", "resize"))
    if crop == "FullImageShorterSide":
        return {"crop": 1.0}
    return {"crop": None} if (crop, resize) == ("NoCrop", "Stretch") else {}


def _ultralytics(metadata: Mapping[str, str]) -> Facts:
    if metadata["task"] != "classify" or "names" not in metadata:
        return {}
    if tuple(map(int, metadata["version"].split(".")[:2])) < FIRST_ULTRALYTICS or metadata.get("channels", "3") != "3":
        return {}
    height, width = map(int, json.loads(metadata["imgsz"]))
    size = Size(width, height)
    shape = {"size": size, "resize": Resize(size, keeps_shape=width == height), "resampling": "bilinear"}
    return _values("0..1") | {"bgr": False} | shape | CHECKED


def _listed_labels(metadata: Mapping[str, str]) -> Facts:
    return next(({"labels": parse_labels(metadata[key], key)} for key in LABEL_KEYS if key in metadata), {})


def _transformers(folder: Path, config: Facts) -> Facts:
    return transformers_preparation(_json(folder / "preprocessor_config.json"), config.get("model_type")) | CHECKED


def _classes(config: Facts) -> Facts:
    """What timm and transformers say of the classes. The count inside `pretrained_cfg` may predate fine-tuning."""
    facts: Facts = {}
    timm = config.get("pretrained_cfg") or (config if "input_size" in config else {})
    if timm and (count := config.get("num_classes", timm.get("num_classes"))) is not None:
        facts["classes"] = int(count)
    if names := config.get("id2label") or config.get("label_names"):
        facts["labels"] = labels_in_data(names)
    if config.get("problem_type") == "multi_label_classification":
        facts["scores"] = "multi-label-logits"
    return facts
