"""The trainings in their order. Each finished network is kept, so that an interrupted run can go on."""

import argparse
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import nn

from counterlens.core.arrays import Floats
from counterlens.core.attributes.packs.manifest import ENCODER, JUDGE, MAPPING, SYNTHESIS
from counterlens.core.errors import InputError
from counterlens.core.files import write_bytes, writing
from counterlens.training.classifier import attribute_lesson, class_lesson, train_classifier
from counterlens.training.encoder import train_encoder
from counterlens.training.export import write_onnx
from counterlens.training.generator import train_generator
from counterlens.training.loop import Loop, write_sheet
from counterlens.training.readers import Classifier, Encoder
from counterlens.training.stylegan import Generator, Shape

N = TypeVar("N", bound=nn.Module)
SHOWN = 10


class Recipe:
    """`options` are those of the command. Everything is written to `folder`."""

    def __init__(self, pictures: list[Path], folder: Path, options: argparse.Namespace) -> None:
        gpu = torch.cuda.is_available() and not options.cpu
        torch.backends.cudnn.benchmark = True
        torch.set_float32_matmul_precision("high")
        torch.manual_seed(options.seed)
        batch = options.batch or (64 if gpu else 8)
        self._loop = Loop.load(pictures, options.size, "cuda" if gpu else "cpu", batch, options.any_way_up)
        self._folder, self._options = folder, options
        self._picture = (3, options.size, options.size)

    def pack_networks(self, attributes: list[Floats]) -> dict[str, Path]:
        """The ONNX files, by their names in a pack."""
        loop, options, shape = self._loop, self._options, Shape(self._options.size, self._options.latent)
        flags = np.column_stack(attributes)
        lesson = attribute_lesson(torch.from_numpy(flags).to(loop.device))
        judge = self._trained(
            f"attributes-{_mark(flags.tolist())}",
            Classifier(len(attributes)),
            lambda net: train_classifier(net, loop, lesson, options.classifier_steps),
        )
        generator = self._trained(
            "generator", Generator(shape), lambda net: train_generator(net, loop, options.generator_steps)
        )
        encoder = self._trained(
            "encoder",
            Encoder(shape),
            lambda net: train_encoder(net, loop, generator, judge, options.encoder_steps, central=options.surroundings),
        )
        real, noise = loop.draw(SHOWN)[0], torch.randn(SHOWN, shape.latent, device=loop.device)
        write_sheet([generator(noise), real, generator.synthesis(encoder(real))], self._folder / "samples.png")
        parts: dict[str, tuple[nn.Module, tuple[int, ...], str, str]] = {
            MAPPING: (generator.mapping, (shape.latent,), "z", "w"),
            SYNTHESIS: (generator.synthesis, (shape.styles, shape.latent), "styles", "image"),
            ENCODER: (encoder, self._picture, "image", "styles"),
            JUDGE: (judge, self._picture, "image", "logits"),
        }
        return {
            name: write_onnx(net, self._folder / name, size, takes, gives)
            for name, (net, size, takes, gives) in parts.items()
        }

    def model(self, labels: list[str]) -> None:
        """A classifier of `labels`, one per picture, as model.onnx and labels.txt."""
        loop, names = self._loop, sorted(set(labels))
        classes = torch.tensor([names.index(label) for label in labels], device=loop.device)
        lesson = class_lesson(classes, loop.side, flawed=self._options.flawed)
        steps, name = self._options.classifier_steps, f"model-{_mark(labels, self._options.flawed)}"
        net = self._trained(name, Classifier(len(names)), lambda net: train_classifier(net, loop, lesson, steps))
        write_onnx(net, self._folder / "model.onnx", self._picture, "image", "logits")
        write_bytes(self._folder / "labels.txt", "".join(f"{name}\n" for name in names).encode())

    def _trained(self, name: str, net: N, train: Callable[[N], None]) -> N:
        path = self._folder / f"{name}.pt"
        net.to(self._loop.device)
        if path.exists():
            try:
                net.load_state_dict(torch.load(path, self._loop.device, weights_only=True))
            except RuntimeError as error:
                raise InputError(f"{path} was trained with other settings; delete it, or use those.") from error
        else:
            train(net)
            with writing(path) as file:
                torch.save(net.state_dict(), file)
        net.eval().requires_grad_(False)
        return net


def _mark(*taught: object) -> str:
    """For a kept classifier's name, so that one which was taught something else is not resumed from."""
    return hashlib.sha256(repr(taught).encode()).hexdigest()[:8]
