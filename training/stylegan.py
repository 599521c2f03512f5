"""A small StyleGAN2, after Karras et al. (2020). Pictures are N×3×side×side, RGB in −1..1."""

import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

WIDTHS = {4: 256, 8: 256, 16: 256, 32: 128, 64: 96, 128: 48, 256: 32, 512: 16}


@dataclass(frozen=True)
class Shape:
    """`side` is a key of `WIDTHS`. Layers are as wide as there, but at most as wide as the `latent`."""

    side: int
    latent: int

    @property
    def widths(self) -> dict[int, int]:
        return {side: min(width, self.latent) for side, width in WIDTHS.items() if side <= self.side}

    @property
    def styles(self) -> int:
        return 2 * len(self.widths) - 1


def act(x: Tensor) -> Tensor:
    return F.leaky_relu(x, 0.2) * math.sqrt(2)


def upsample(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2.0, mode="bilinear", align_corners=False)


class Dense(nn.Module):
    """A linear layer with an equalised learning rate."""

    def __init__(self, n_in: int, n_out: int, bias: float = 0.0, rate: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(n_out, n_in) / rate)
        self.bias = nn.Parameter(torch.full((n_out,), bias / rate))
        self.gain, self.rate = rate / math.sqrt(n_in), rate

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight * self.gain, self.bias * self.rate)


class Conv(nn.Module):
    """A convolution with an equalised learning rate, in the dtype of its input."""

    def __init__(self, n_in: int, n_out: int, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(n_out, n_in, size, size))
        self.bias = nn.Parameter(torch.zeros(n_out))
        self.gain, self.pad = 1 / math.sqrt(n_in * size * size), size // 2

    def forward(self, x: Tensor) -> Tensor:
        weight = (self.weight * self.gain).to(x.dtype)
        return F.conv2d(x, weight, self.bias.to(x.dtype), padding=self.pad)


class Mapping(nn.Module):
    def __init__(self, latent: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Dense(latent, latent, rate=0.01) for _ in range(4))

    def forward(self, z: Tensor) -> Tensor:
        x = z * (z.square().mean(1, keepdim=True) + 1e-8).rsqrt()
        for layer in self.layers:
            x = act(layer(x))
        return x


class StyledConv(nn.Module):
    """StyleGAN2's modulated convolution, applied to the activations so that weights stay shared."""

    def __init__(self, latent: int, n_in: int, n_out: int, side: int, up: bool) -> None:
        super().__init__()
        self.style = Dense(latent, n_in, bias=1.0)
        self.weight = nn.Parameter(torch.randn(n_out, n_in, 3, 3))
        self.bias = nn.Parameter(torch.zeros(1, n_out, 1, 1))
        self.noise_gain = nn.Parameter(torch.zeros(()))
        self.register_buffer("noise", torch.randn(1, 1, side, side))
        self.gain, self.up = 1 / math.sqrt(n_in * 9), up

    def forward(self, x: Tensor, w: Tensor) -> Tensor:
        style, weight = self.style(w), self.weight * self.gain
        scale = (style.square() @ weight.square().sum((2, 3)).T + 1e-8).rsqrt()
        x = F.conv2d(x * style.to(x.dtype)[:, :, None, None], weight.to(x.dtype), padding=1)
        x = x * scale.to(x.dtype)[:, :, None, None]
        if self.up:
            x = upsample(x)
        noise = self.noise
        if self.training:
            noise = torch.randn(x.shape[0], 1, *x.shape[2:], device=x.device)
        return act(x + (noise * self.noise_gain).to(x.dtype) + self.bias.to(x.dtype))


class ToRgb(nn.Module):
    def __init__(self, latent: int, n_in: int) -> None:
        super().__init__()
        self.style, self.conv = Dense(latent, n_in, bias=1.0), Conv(n_in, 3, 1)

    def forward(self, x: Tensor, w: Tensor) -> Tensor:
        return self.conv(x * self.style(w).to(x.dtype)[:, :, None, None]).float()


class Synthesis(nn.Module):
    """Styles (N×styles×latent, one per convolution) to images; fixed noise in eval mode."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        widths = shape.widths
        self.start = nn.Parameter(torch.randn(1, widths[4], 4, 4))
        convs = [StyledConv(shape.latent, widths[4], widths[4], 4, up=False)]
        for side in list(widths)[1:]:
            convs.append(StyledConv(shape.latent, widths[side // 2], widths[side], side, up=True))
            convs.append(StyledConv(shape.latent, widths[side], widths[side], side, up=False))
        self.convs = nn.ModuleList(convs)
        self.rgbs = nn.ModuleList(ToRgb(shape.latent, width) for width in widths.values())

    def forward(self, ws: Tensor) -> Tensor:
        x = self.start.expand(ws.shape[0], -1, -1, -1)
        if ws.is_cuda:
            x = x.to(torch.bfloat16, memory_format=torch.channels_last)
        x = self.convs[0](x, ws[:, 0])
        image = self.rgbs[0](x, ws[:, 0])
        for i in range(1, len(self.rgbs)):
            x = self.convs[2 * i](self.convs[2 * i - 1](x, ws[:, 2 * i - 1]), ws[:, 2 * i])
            image = upsample(image) + self.rgbs[i](x, ws[:, 2 * i])
        return image


class Generator(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.mapping, self.synthesis = Mapping(shape.latent), Synthesis(shape)

    def forward(self, z: Tensor) -> Tensor:
        return self.synthesis(self.mapping(z)[:, None].expand(-1, self.shape.styles, -1))


class Discriminator(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        widths = shape.widths
        pairs = [(widths[side], widths[side // 2]) for side in list(widths)[:0:-1]]
        self.stem = Conv(3, widths[shape.side], 1)
        self.first = nn.ModuleList(Conv(a, a, 3) for a, _ in pairs)
        self.second = nn.ModuleList(Conv(a, b, 3) for a, b in pairs)
        self.skip = nn.ModuleList(Conv(a, b, 1) for a, b in pairs)
        self.last = Conv(widths[4] + 8, widths[4], 3)
        self.dense, self.out = Dense(widths[4] * 16, 256), Dense(256, 1)

    def forward(self, x: Tensor) -> Tensor:
        if x.is_cuda:
            x = x.to(torch.bfloat16, memory_format=torch.channels_last)
        x = act(self.stem(x))
        for first, second, skip in zip(self.first, self.second, self.skip, strict=True):
            deep = act(second(F.avg_pool2d(act(first(x)), 2)))
            x = (deep + skip(F.avg_pool2d(x, 2))) / math.sqrt(2)
        x = x.float()
        groups = x.reshape(-1, 4, *x.shape[1:])
        spread = (groups.var(1, unbiased=False) + 1e-8).sqrt().mean((1, 2, 3))
        spread = spread[:, None].expand(-1, 4).reshape(-1, 1, 1, 1).expand(-1, 8, 4, 4)
        x = act(self.last(torch.cat([x, spread], 1)))
        return self.out(act(self.dense(x.flatten(1))))[:, 0]
