"""What the three trainings share: the pictures on the device, their augmentation, and the optimiser."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor, nn
from tqdm import tqdm

from counterlens.core.errors import InputError
from counterlens.core.images.formats import read_picture, write_png

STEPS_BETWEEN_CHECKS = 50
RATE_BEFORE_CAPTURE = 1e-5
"""For the few steps that must run before a CUDA graph is made."""


@dataclass(frozen=True)
class Loop:
    """`pictures` are uint8, N×3×side×side. With `any_way_up` they are also turned, and not only mirrored."""

    pictures: Tensor
    batch: int
    any_way_up: bool

    @classmethod
    def load(cls, files: list[Path], side: int, device: str, batch: int, any_way_up: bool) -> "Loop":
        """Each picture's central square."""
        opened = (Image.fromarray(read_picture(file).pixels) for file in tqdm(files, "Reading", disable=None))
        pixels = np.stack([np.asarray(ImageOps.fit(each, (side, side), Image.Resampling.LANCZOS)) for each in opened])
        return cls(torch.from_numpy(pixels).permute(0, 3, 1, 2).to(device), batch, any_way_up)

    @property
    def device(self) -> torch.device:
        return self.pictures.device

    @property
    def side(self) -> int:
        return self.pictures.shape[-1]

    def number(self, value: float) -> Tensor:
        """A value that may change between replays of a CUDA graph."""
        return torch.tensor(value, device=self.device)

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """Random pictures in −1..1, and their rows."""
        rows = torch.randint(len(self.pictures), (count,), device=self.device)
        x = self.pictures[rows].float() / 127.5 - 1
        x = torch.where(coin(x), x.flip(3), x)
        if self.any_way_up:
            x = torch.where(coin(x), x.flip(2), x)
            x = torch.where(coin(x), x.transpose(2, 3), x)
        return x, rows

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.pictures.is_cuda, cache_enabled=False)

    def adam(self, net: nn.Module, rate: Tensor, betas: tuple[float, float], decay: float = 0) -> torch.optim.AdamW:
        gpu = self.pictures.is_cuda
        return torch.optim.AdamW(net.parameters(), rate, betas, weight_decay=decay, fused=gpu, capturable=gpu)

    def minimise(
        self, net: nn.Module, loss: Callable[[], Tensor], steps: int, *, peak: float, decay: float, clip: float = 0
    ) -> None:
        """The rate rises to `peak`, and falls along a cosine. `clip` bounds the gradient's length, if not 0."""
        rate, recent = self.number(RATE_BEFORE_CAPTURE), self.number(0.0)
        optimiser = self.adam(net, rate, (0.9, 0.99), decay)

        def learn() -> None:
            optimiser.zero_grad()
            current = loss()
            current.backward()
            if clip:
                nn.utils.clip_grad_norm_(net.parameters(), clip)
            optimiser.step()
            recent.lerp_(current.detach(), 0.02)

        replay = self.graphed(learn)
        for step in watched(type(net).__name__, steps, recent):
            rate.fill_(peak * min(1, (step + 1) / min(200, steps / 10)) * (1 + math.cos(math.pi * step / steps)) / 2)
            replay()

    def graphed(self, step: Callable[[], None]) -> Callable[[], None]:
        """`step` as one CUDA graph, since launching the kernels of networks this small dominates."""
        if not self.pictures.is_cuda:
            return step
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):
                step()
        torch.cuda.current_stream().wait_stream(stream)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            step()
        return graph.replay


def watched(name: str, steps: int, loss: Tensor) -> Iterator[int]:
    """The numbers of the steps, with a progress bar. `loss` is read seldom, since that waits for the GPU."""
    with tqdm(range(steps), name, disable=None) as bar:
        for step in bar:
            yield step
            if step % STEPS_BETWEEN_CHECKS == 0 or step == steps - 1:
                if not math.isfinite(value := loss.item()):
                    raise InputError(f"The {name.lower()} diverged; try another --seed or a larger --batch.")
                bar.set_postfix(loss=value)


def coin(x: Tensor, chance: float = 0.5) -> Tensor:
    return torch.rand(len(x), 1, 1, 1, device=x.device) < chance


def nudge(x: Tensor, share: float) -> Tensor:
    """Move each picture by whole pixels, up to `share` of its side, mirrored at the edges."""
    side = x.shape[-1]
    reach = round(share * side)
    steps = torch.randint(-reach, reach + 1, (len(x), 2, 1), device=x.device)
    at = (torch.arange(side, device=x.device) + steps + 0.5) * 2 / side - 1
    grid = torch.stack([at[:, 0, None, :].expand(-1, side, -1), at[:, 1, :, None].expand(-1, -1, side)], -1)
    return nn.functional.grid_sample(x, grid, "nearest", "reflection", align_corners=False)


def write_sheet(rows: list[Tensor], path: Path) -> None:
    """Batches of pictures in −1..1, one to a row."""
    sheet = torch.cat([torch.cat(list(row), 2) for row in rows], 1)
    write_png(path, ((sheet.clamp(-1, 1) + 1) * 127.5).byte().permute(1, 2, 0).cpu().numpy())
