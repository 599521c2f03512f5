"""Trains the encoder, against a finished generator and attribute classifier."""

import torch
import torch.nn.functional as F

from counterlens.training.loop import Loop
from counterlens.training.readers import Classifier, Encoder
from counterlens.training.stylegan import Generator


def train_encoder(
    encoder: Encoder, loop: Loop, generator: Generator, judge: Classifier, steps: int, *, central: bool
) -> None:
    """With `central`, the middle of a picture matters more than its surroundings."""
    shape, half, device = generator.shape, loop.batch // 2, loop.device
    sample = generator.mapping(torch.randn(10_000, shape.latent, device=device))
    encoder.centre.copy_(sample.mean(0))
    encoder.spread.copy_(sample.std(0).mean())
    radius = torch.linspace(-1, 1, shape.side // 2, device=device).square()
    focus = 0.3 + 1.7 * torch.exp(-(radius[:, None] + radius) / 0.4) if central else 1

    def batch_loss() -> torch.Tensor:
        """Reconstruct real pictures, and generated ones whose latents are known."""
        w = generator.mapping(torch.randn(half, shape.latent, device=device))[:, None]
        x = torch.cat([loop.draw(half)[0], generator.synthesis(w.expand(-1, shape.styles, -1))])
        with loop.autocast():
            styles = encoder(x.contiguous(memory_format=torch.channels_last))
        y = generator.synthesis(styles)
        loss = 4 * (F.avg_pool2d(x - y, 2).abs() * focus).mean()
        for stage in judge.stages:
            x, y = stage(x), stage(y)
            loss = loss + 0.5 * F.avg_pool2d(x - y, 2, ceil_mode=True).square().mean() / (x.square().mean() + 1e-8)
        loss = loss + 0.1 * F.smooth_l1_loss(judge.head(y.mean((2, 3))), judge.head(x.mean((2, 3))))
        loss = loss + 0.3 * ((styles[half:] - w) / encoder.spread).square().mean()
        return loss + 0.1 * ((styles - styles.mean(1, keepdim=True)) / encoder.spread).square().mean()

    loop.minimise(encoder, batch_loss, steps, peak=8e-4, decay=0.05, clip=1.0)
