"""What the configs of transformers and timm mean. A key's meaning depends on the class that reads it.

benchmarks/producers.py compares each class here with its own output. Any other raises, and so states nothing.
"""

import re
from dataclasses import dataclass
from typing import Any

from counterlens.core.images.geometry import Size
from counterlens.core.models.profile import from_unit_range
from counterlens.core.models.resizing import PILLOW, TORCHVISION, TRANSFORMERS, Resize

Facts = dict[str, Any]


@dataclass(frozen=True)
class Processor:
    """A bare number for `size` is the short side if it `keeps_shape`, and else both. Only some can crop."""

    keeps_shape: bool = False
    crops: bool = False


STRETCHES, STRETCHES_AND_CROPS, CROPS = Processor(), Processor(crops=True), Processor(keeps_shape=True, crops=True)
PROCESSORS = {
    **dict.fromkeys(("ViT", "Siglip", "Segformer", "Pvt", "Blip", "DPT", "DINOv3ViT"), STRETCHES),
    **dict.fromkeys(("DeiT", "Beit", "EfficientNet", "Flava"), STRETCHES_AND_CROPS),
    **dict.fromkeys(("Bit", "CLIP", "ChineseCLIP", "MobileNetV1", "MobileNetV2", "ViTHybrid"), CROPS),
    **dict.fromkeys(("ConvNext", "Levit", "PoolFormer", "MobileViT"), CROPS),
}
BY_MODEL_TYPE = {
    **dict.fromkeys(("vit", "vit_msn", "swin", "swinv2", "swiftformer", "dinat"), "ViT"),
    **dict.fromkeys(("convnext", "convnextv2", "resnet", "regnet", "cvt"), "ConvNext"),
    **dict.fromkeys(("beit", "data2vec-vision"), "Beit"),
    **dict.fromkeys(("bit", "dinov2", "focalnet", "hiera"), "Bit"),
    "deit": "DeiT",
}
"""For the oldest configs, which name no class."""
CLASS_NAME = re.compile(r"(\w+?)(ImageProcessor(Fast|Pil)?|FeatureExtractor)")
KNOWN_KEYS = re.compile(
    r"(image_processor|feature_extractor)_type|_?processor_class|size|crop_size|crop_pct|resample|image_(mean|std)"
    r"|do_(resize|center_crop|resize_and_center_crop|rescale|normalize|convert_rgb|flip_channel_order|flip_channels)"
    r"|rescale_(factor|offset)|include_top|default_to_square|data_format|(do_)?reduce_labels|ensure_multiple_of"
    r"|_valid_processor_keys|codebook_.*|mask_group_.*|input_size_patches|total_mask_patches"
)


def transformers_preparation(config: Facts, model_type: str | None) -> Facts:
    """Fields of `Profile` from a `preprocessor_config.json`.

    A missing key is assumed only where all versions agree on its default.
    """
    stated = config.get("image_processor_type") or config.get("feature_extractor_type")
    found = CLASS_NAME.fullmatch(stated or f"{BY_MODEL_TYPE[model_type or '']}ImageProcessor")
    name = found[1] if found else ""
    if any(value and not KNOWN_KEYS.fullmatch(key) for key, value in config.items()):
        raise ValueError("It has a step of its own.")
    if not (config.get("do_resize", True) and config.get("do_resize_and_center_crop", True)):
        raise ValueError("It does not resize.")
    if config.get("ensure_multiple_of", 1) != 1:
        raise ValueError("It rounds the size.")
    if _is_disputed(name, config):
        raise ValueError("Versions of transformers read it differently.")
    size, resize = _shape(name, config)
    number = config.get("resample", 2) if name == "ViT" else config["resample"]
    return {"size": size, "resize": resize, "resampling": dict(enumerate(PILLOW))[number]} | _values(name, config)


def _is_disputed(name: str, config: Facts) -> bool:
    is_bare = isinstance(config["size"], int)
    return bool(
        (is_bare and (name == "Siglip" or "default_to_square" in config))
        or (config.get("do_center_crop") and (name == "ConvNext" or not PROCESSORS[name].crops))
        or (name == "ViT" and config.get("resample") == 0)
        or (name == "DINOv3ViT" and config["resample"] != 2)  # It scales floats, which overshoot where ours clip.
        or (name == "MobileViT" and (config.get("do_normalize") or config.get("do_flip_channels") is False))
        or (name == "EfficientNet" and config["rescale_offset"])
    )


def _shape(name: str, config: Facts) -> tuple[Size, Resize]:
    processor, size = PROCESSORS[name], config["size"]
    if isinstance(size, int):
        size = {"shortest_edge": size} if processor.keeps_shape else {"height": size, "width": size}
    size = {key: value for key, value in size.items() if value}
    if size.keys() == {"shortest_edge"} and processor.keeps_shape:
        short = int(size["shortest_edge"])
        if name == "ConvNext":  # ResNets use it too.
            scaled = short if short >= 384 else int(short / (config.get("crop_pct") or 224 / 256))
            return _size(short), Resize(_size(scaled), short < 384, TRANSFORMERS)
        if name in ("Levit", "PoolFormer"):
            scaled = int(256 / 224 * short if name == "Levit" else short / config["crop_pct"])
            # Their first versions cropped to `size`, and the later ones by default to 224.
            config = {"do_center_crop": True} | ({"crop_size": 224} if short == 224 else {}) | config
            short = scaled
        resize = Resize.short_side(short, TRANSFORMERS)
    elif size.keys() == {"height", "width"} and name not in ("ConvNext", "PoolFormer"):
        resize = Resize(_size(size), False, TRANSFORMERS)
    else:
        raise ValueError("It has another kind of size.")
    if processor.crops and config["do_center_crop"]:
        return _size(config["crop_size"]), resize
    if resize.keeps_shape:
        raise ValueError("Its pictures have no one size.")
    return resize.size, resize


def _values(name: str, config: Facts) -> Facts:
    unit = 255 * config.get("rescale_factor", 1 / 255) if config.get("do_rescale", True) else 255
    if name == "MobileViT":  # It has a mean, and ignores it.
        mean, deviation = [0], [1]
    else:
        mean, deviation = (config["image_mean"], config["image_std"]) if config["do_normalize"] else ([0], [1])
    means, deviations = ([each] * 3 if isinstance(each, int | float) else each for each in (mean, deviation))
    if name == "EfficientNet" and config["include_top"]:  # It divides by the deviation once more.
        deviations = [a * b for a, b in zip(deviations, config["image_std"], strict=True)]
    return {
        "mean": from_unit_range([value / unit for value in means]),
        "deviation": from_unit_range([value / unit for value in deviations]),
        "bgr": name == "MobileViT" and bool(config.get("do_flip_channel_order", True)),
    }


def timm_preparation(config: Facts) -> Facts:
    """Fields of `Profile` from timm's `config.json`. Its first form had no `pretrained_cfg` around these keys."""
    timm = config.get("pretrained_cfg") or config
    _, height, width = map(int, timm["input_size"])
    keeps_shape = {"center": True, "squash": False}[timm.get("crop_mode") or "center"]
    share = timm.get("crop_pct") or 0.875
    scaled = Size(int(width / share), int(height / share))
    if keeps_shape and width != height and timm["interpolation"] != "bilinear":
        raise ValueError("Only some versions of timm use the stated filter for an oblong size.")
    rounding = TORCHVISION if scaled.width == scaled.height else ("nearest", "nearest")
    return {
        "size": Size(width, height),
        "resize": Resize(scaled, keeps_shape, rounding),
        "resampling": PILLOW[PILLOW.index(timm["interpolation"])],
        "mean": from_unit_range(timm["mean"]),
        "deviation": from_unit_range(timm["std"]),
        "bgr": False,
    }


def _size(size: int | Facts) -> Size:
    return Size(size, size) if isinstance(size, int) else Size(int(size["width"]), int(size["height"]))
