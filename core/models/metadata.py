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
from counterlens.core.models.profile import PRESETS, RESAMPLINGS, Profile, from_unit_range
from counterlens.core.tables.label_files import MAX_MEGABYTES, names_in_data, parse_labels, read_labels
from counterlens.core.tables.labels import Labels

Facts = dict[str, Any]
"""Fields of `Profile` by name, and "labels" and "scores"."""

PIXEL_RANGES = {"nominalrange_0_255": "0..255", "normalized_0_1": "0..1", "normalized_1_1": "-1..1"}
LABEL_KEYS = ("names", "labels", "classes", "class_names", "id2label")
OTHER_TASKS = {"detect": "object detection", "obb": "object detection", "segment": "segmentation", "pose": "poses"}
# These files come from other programs. One that we cannot follow states nothing, and then the user is asked.
UNREADABLE = (InputError, ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class Metadata:
    """`profile` holds the stated fields of a `Profile`. `sources` names where all this comes from."""

    profile: Facts = field(default_factory=dict)
    labels: Labels | None = None
    scores: str | None = None
    sources: tuple[str, ...] = ()


def read_metadata(network: Network, fixed: Size | None) -> Metadata:
    """The model's own metadata outranks the files beside it. A config for another input size is another model's."""
    path = network.path
    metadata = {key.casefold(): value for key, value in network.metadata.items()}
    if task := OTHER_TASKS.get(metadata.get("task", "")):
        raise InputError(f"{path.name} is not an image classifier: it says that it was trained for {task}.")
    folder = path.parent
    if folder.name == "onnx" and not is_file(folder / "config.json"):
        folder = folder.parent
    readers: list[tuple[str, Callable[[], Facts]]] = [
        ("config.json", lambda: _config(_json(folder / "config.json"))),
        ("preprocessor_config.json", lambda: _hugging_face(_json(folder / "preprocessor_config.json"))),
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
            replace(Profile(Size(1, 1)), **_of_profile(found))  # Refuses impossible values.
            if found and fixed in (None, found.get("size", fixed)):
                facts |= found
                sources.append(source)
    return Metadata(_of_profile(facts), facts.get("labels"), facts.get("scores"), tuple(dict.fromkeys(sources)))


def _of_profile(facts: Facts) -> Facts:
    return {key: value for key, value in facts.items() if key not in ("labels", "scores")}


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
    height, width = json.loads(metadata["imgsz"])
    return _values("0..1") | {"bgr": False, "crop": 1.0, "size": Size(int(width), int(height))}


def _listed_labels(metadata: Mapping[str, str]) -> Facts:
    return next(({"labels": parse_labels(metadata[key], key)} for key in LABEL_KEYS if key in metadata), {})


def _config(config: Facts) -> Facts:
    """timm keeps its preparation here, and both it and Hugging Face their labels."""
    facts: Facts = {}
    if timm := config.get("pretrained_cfg"):
        _, height, width = timm["input_size"]
        facts = {"size": Size(int(width), int(height)), "bgr": False, "resampling": timm["interpolation"]}
        facts |= {"mean": from_unit_range(timm["mean"]), "deviation": from_unit_range(timm["std"])}
        mode, share = timm.get("crop_mode", "center"), timm["crop_pct"]
        if mode == "center" or (mode, share) == ("squash", 1):
            facts["crop"] = share if mode == "center" else None
    if names := config.get("id2label") or config.get("label_names"):
        facts["labels"] = Labels(tuple(names_in_data(names)))
    if config.get("problem_type") == "multi_label_classification":
        facts["scores"] = "multi-label-logits"
    return facts


def _hugging_face(config: Facts) -> Facts:
    facts = _hugging_face_shape(config) | {"resampling": RESAMPLINGS[config.get("resample", 2)]}
    flipped = config.get("do_flip_channel_order", config.get("do_flip_channels", False))
    normalised = config.get("do_normalize", "image_mean" in config)
    if config.get("rescale_offset"):
        return facts
    unit = 255 * config.get("rescale_factor", 1 / 255) if config.get("do_rescale", True) else 255
    mean, deviation = (config["image_mean"], config["image_std"]) if normalised else ([0], [1])
    mean, deviation = ([each] if isinstance(each, int | float) else each for each in (mean, deviation))
    if config.get("include_top"):  # EfficientNet's processor divides by the deviation a second time.
        deviation = [each**2 for each in deviation]
    mean, deviation = (from_unit_range([value / unit for value in each]) for each in (mean, deviation))
    return facts | {"mean": mean, "deviation": deviation, "bgr": bool(flipped)}


def _hugging_face_shape(config: Facts) -> Facts:
    size, share = config["size"], config.get("crop_pct")
    short = size if isinstance(size, int) else size.get("shortest_edge")
    if share and short:  # ConvNeXt's processor, which ResNets use too, stops cropping at 384 pixels.
        stretches = short >= 384 and "convnext" in str(config).casefold()
        return {"size": _size(short), "crop": None if stretches else share}
    if config.get("do_center_crop"):
        kept = _size(config["crop_size"])
        return {"size": kept} | ({"crop": min(kept) / short} if short else {})
    return {"size": _size(size), "crop": None} if isinstance(size, int) or not short else {}


def _size(size: int | Facts) -> Size:
    return Size(size, size) if isinstance(size, int) else Size(int(size["width"]), int(size["height"]))
