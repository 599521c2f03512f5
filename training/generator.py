"""Trains the StyleGAN2 generator."""

import copy

import torch
import torch.nn.functional as F

from counterlens.training.loop import Loop, nudge, watched
from counterlens.training.stylegan import Discriminator, Generator

RATE, R1_WEIGHT, R1_EVERY, MIXING, NUDGE = 0.0025, 0.5, 16, 0.5, 0.094


def train_generator(average: Generator, loop: Loop, steps: int) -> None:
    """`average` becomes the running mean of the generator's weights, which draws better than the last of them."""
    shape, batch, device = average.shape, loop.batch, loop.device
    generator, critic = copy.deepcopy(average), Discriminator(shape).to(device)
    rate, blend, recent = loop.number(RATE), loop.number(1.0), loop.number(0.0)
    generator_adam, critic_adam = loop.adam(generator, rate, (0.0, 0.99)), loop.adam(critic, rate, (0.0, 0.99))

    def compete() -> None:
        """Update both networks from one batch of fakes."""
        w = generator.mapping(torch.randn(2 * batch, shape.latent, device=device))[:, None]
        cut = torch.rand(batch, 1, 1, device=device) * shape.styles / MIXING
        styles = torch.where(torch.arange(shape.styles, device=device)[:, None] <= cut, w[:batch], w[batch:])
        fake = nudge(generator.synthesis(styles), NUDGE).contiguous()
        generator_adam.zero_grad()
        F.softplus(-critic(fake)).mean().backward(inputs=list(generator.parameters()))
        generator_adam.step()

        real = nudge(loop.draw(batch)[0], NUDGE).contiguous()
        loss = F.softplus(-critic(real)).mean() + F.softplus(critic(fake.detach())).mean()
        critic_adam.zero_grad()
        loss.backward()
        critic_adam.step()
        with torch.no_grad():
            recent.lerp_(loss, 0.02)
            for slow, fast in zip(average.parameters(), generator.parameters(), strict=True):
                slow.lerp_(fast, blend)

    def smooth_critic() -> None:
        """The R1 penalty."""
        real = nudge(loop.draw(batch)[0], NUDGE).requires_grad_()
        scores = critic(real)
        (slope,) = torch.autograd.grad(scores.sum(), real, create_graph=True)
        critic_adam.zero_grad()
        (slope.square().sum((1, 2, 3)).mean() * R1_WEIGHT / 2 * R1_EVERY + 0 * scores.sum()).backward()
        critic_adam.step()

    replay, replay_smoothing = loop.graphed(compete), loop.graphed(smooth_critic)
    for step in watched("Generator", steps, recent):
        rate.fill_(RATE * min(1.0, 0.05 + 4 * (1 - step / steps)))
        blend.fill_(1 - 0.5 ** (batch / min(60_000, 1 + 0.05 * step * batch)))
        replay()
        if step % R1_EVERY == 0:
            replay_smoothing()
