"""A real attribute pack whose workings are known: tinted stripes, 24×16, from one network with six latents."""

import numpy as np

from counterlens.core import ModelChoice, load_model, run
from counterlens.core.attributes.learning.training import TrainingSettings
from counterlens.core.attributes.packs.assembly import make_pack
from counterlens.core.attributes.packs.manifest import PackManifest
from toys import channel_means, save_model

NAMES = ("Red", "Green", "Blue")
QUICK = TrainingSettings(effort=0.04)


def toy_networks(folder):
    """The first latent tints both red and green, so the shortest way to more red also brings green."""
    folder.mkdir(exist_ok=True)
    looks = np.zeros((6, 3, 16, 24), np.float32)
    looks[0, :2] = 0.2
    looks[1, 1] = looks[2, 2] = 0.15
    for stripes in (1, 2, 3):
        looks[2 + stripes] = 0.15 * np.cos(2 * np.pi * stripes * np.arange(24) / 24)
    looks = looks.reshape(6, -1)
    drawing = [("MatMul", "image looks", "flat"), ("Reshape", "flat shape", "scores")]
    reading = [("ReduceMean", "image", "means", {"axes": (2, 3), "keepdims": 0}), ("Mul", "means gain", "scores")]
    encoding = [("Flatten", "image", "flat"), ("MatMul", "flat inverse", "scores")]
    return {
        "generator.onnx": save_model(folder / "g.onnx", drawing, ["N", 6], looks=looks, shape=[-1, 3, 16, 24]),
        "attributes.onnx": save_model(folder / "a.onnx", reading, ["N", 3, 8, 8], gain=np.float32(20)),
        "encoder.onnx": save_model(folder / "e.onnx", encoding, [1, 3, 16, 24], inverse=np.linalg.pinv(looks)),
    }


def make_toy_pack(folder, settings=QUICK, **about):
    run(make_pack(PackManifest("tints", NAMES, **about), toy_networks(folder / "parts"), folder / "tints", settings))
    return folder / "tints"


def tint_model(folder, side=40):
    """Its class is the strongest channel, at an input size that the pack does not share."""
    return run(load_model(ModelChoice(str(channel_means(folder / "tint.onnx", ("N", 3, side, side))), "0..255")))
