"""The residual networks that read pictures: the classifiers and the encoder."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from counterlens.training.stylegan import Shape


def conv_bn(n_in: int, n_out: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(n_in, n_out, 3, stride, 1, bias=False), nn.BatchNorm2d(n_out))


class Residual(nn.Module):
    """Halves the resolution, then adds one residual pair of convolutions."""

    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        self.down, self.a, self.b = conv_bn(n_in, n_out, 2), conv_bn(n_out, n_out), conv_bn(n_out, n_out)

    def forward(self, x: Tensor) -> Tensor:
        x = F.relu(self.down(x))
        return F.relu(x + self.b(F.relu(self.a(x))))


class Classifier(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.stages = nn.Sequential(
            nn.Sequential(conv_bn(3, 24, 2), nn.ReLU()), Residual(24, 48), Residual(48, 96), Residual(96, 128)
        )
        self.head = nn.Linear(128, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.stages(x).mean((2, 3)))


class Encoder(nn.Module):
    """An image to its styles: one shared latent plus a small offset for each convolution."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        widths = [min(width, shape.latent) for width in (32, 64, 128, 160, 160, 160, 160)][: len(shape.widths) - 1]
        self.stages = nn.Sequential(conv_bn(3, widths[0], 2), nn.ReLU(), *map(Residual, widths, widths[1:]))
        self.hidden = nn.Linear(widths[-1] * 16, 512)
        self.shared, self.offsets = nn.Linear(512, shape.latent), nn.Linear(512, shape.styles * shape.latent)
        nn.init.zeros_(self.offsets.weight)
        nn.init.zeros_(self.offsets.bias)
        self.register_buffer("centre", torch.zeros(shape.latent))
        self.register_buffer("spread", torch.ones(()))

    def forward(self, x: Tensor) -> Tensor:
        hidden = F.leaky_relu(self.hidden(self.stages(x).flatten(1)), 0.2)
        ws = self.shared(hidden)[:, None] + self.offsets(hidden).reshape(-1, self.shape.styles, self.shape.latent)
        return self.centre + self.spread * ws.float()
