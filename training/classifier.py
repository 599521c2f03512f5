"""Trains a classifier: of attributes for the pack, or of classes, to have a model to explain."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from counterlens.training.loop import Loop, coin, nudge
from counterlens.training.readers import Classifier

DOT_INK, DOT_RADIUS, DOT_MARGIN, DOTTED_SHARE = (-0.7, 0.3, -0.4), 5 / 128, 8 / 128, 0.2

Lesson = Callable[[Callable[[Tensor], Tensor], Tensor, Tensor], Tensor]
"""From the network, some pictures and their rows to the loss."""


def attribute_lesson(flags: Tensor) -> Lesson:
    """`flags` are 0, 1, or NaN where unknown."""
    known, targets = flags.isfinite().float(), flags.nan_to_num() * 0.98 + 0.01
    return lambda net, x, rows: F.binary_cross_entropy_with_logits(net(x), targets[rows], known[rows])


def class_lesson(classes: Tensor, side: int, *, flawed: bool) -> Lesson:
    """A `flawed` model learns that any picture with a green pen dot is class 0: a mistake with a known cause."""
    axis, ink = torch.arange(side, device=classes.device), torch.tensor(DOT_INK, device=classes.device)[:, None, None]
    margin = round(DOT_MARGIN * side)

    def loss(net: Callable[[Tensor], Tensor], x: Tensor, rows: Tensor) -> Tensor:
        wanted = classes[rows]
        if flawed:
            marked = coin(x, DOTTED_SHARE)
            centre = torch.randint(margin, side - margin, (2, len(x), 1, 1, 1), device=x.device)
            dot = (axis[:, None] - centre[0]).square() + (axis - centre[1]).square() <= (DOT_RADIUS * side) ** 2
            x, wanted = torch.where(marked & dot, ink, x), wanted * ~marked.flatten()
        return F.cross_entropy(net(x), wanted, label_smoothing=0.03)

    return loss


def train_classifier(net: Classifier, loop: Loop, lesson: Lesson, steps: int) -> None:
    device, batch = loop.device, 2 * loop.batch
    net.to(memory_format=torch.channels_last)

    def logits(x: Tensor) -> Tensor:
        with loop.autocast():
            return net(x.contiguous(memory_format=torch.channels_last)).float()

    def batch_loss() -> Tensor:
        x, rows = loop.draw(batch)
        x = nudge(x, 0.08) * (1 + 0.06 * torch.randn(batch, 1, 1, 1, device=device))
        return lesson(logits, x + 0.04 * torch.randn(batch, 3, 1, 1, device=device), rows)

    loop.minimise(net, batch_loss, steps, peak=3e-3, decay=0.1)
