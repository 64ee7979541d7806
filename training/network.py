"""The PyTorch twin of `core.network`, and the loop that trains every network on one thread."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch import Tensor, nn
from torch.optim import AdamW, Muon, Optimizer
from torch.optim.lr_scheduler import OneCycleLR

from core.network import STRIDE, Network
from core.units import Samples

Batch = tuple[Samples, Samples, Samples]
"""Inputs, targets and weights, each of shape (examples, frames, columns)."""


class Block(nn.Module):
    def __init__(self, channels: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.dilation = dilation
        self.taps = nn.Linear(3 * channels, channels, bias=False)
        self.norm = nn.BatchNorm1d(channels)
        self.mix = nn.Linear(channels, channels, bias=False)
        self.dropout = dropout

    def forward(self, h: Tensor) -> Tensor:
        d = self.dilation
        padded = nn.functional.pad(h, (0, 0, d, d))
        inner = self.taps(torch.cat([padded[:, : -2 * d], h, padded[:, 2 * d :]], dim=2))
        inner = self.norm(inner.flatten(0, 1)).view_as(h).relu()
        if self.training:
            # Whole channels, because neighbouring frames would stand in for a dropped one.
            kept = torch.rand(len(h), 1, h.shape[2]) > self.dropout
            inner = inner * (kept / (1 - self.dropout))
        return h + self.mix(inner)


class Model(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, channels: int, dilations: Sequence[int], dropout: float
    ) -> None:
        super().__init__()
        self.entry = nn.Linear(STRIDE * inputs, channels)
        self.stack = [Block(channels, dilation, dropout) for dilation in dilations]
        self.blocks = nn.Sequential(*self.stack)
        self.head = nn.Linear(channels, outputs)

    def forward(self, inputs: Tensor) -> Tensor:
        pairs = inputs.reshape(len(inputs), -1, self.entry.in_features)
        return self.head(self.blocks(self.entry(pairs)))

    def export(self) -> Network:
        """With each batch normalisation folded into the convolution before it."""
        taps, biases = [], []
        for block in self.stack:
            norm = block.norm
            assert norm.running_var is not None
            assert norm.running_mean is not None
            gain = norm.weight / (norm.running_var + norm.eps).sqrt()
            taps.append((block.taps.weight.T * gain).reshape(3, len(gain), len(gain)))
            biases.append(norm.bias - norm.running_mean * gain)
        return Network(
            entry=to_array(self.entry.weight.T),
            entry_bias=to_array(self.entry.bias),
            dilations=np.array([block.dilation for block in self.stack]),
            taps=to_array(torch.stack(taps)),
            tap_biases=to_array(torch.stack(biases)),
            mixes=to_array(torch.stack([block.mix.weight.T for block in self.stack])),
            head=to_array(self.head.weight.T),
            head_bias=to_array(self.head.bias),
        )


def to_array(tensor: Tensor) -> Samples:
    return np.ascontiguousarray(tensor.detach().numpy(), np.float32)


def optimise(
    model: nn.Module,
    loss: Callable[[np.random.Generator], Tensor],
    *,
    steps: int,
    seed: int,
    rate: float,
    decay: float,
    matrices: Sequence[nn.Parameter] = (),
) -> None:
    """With AdamW, and with Muon for `matrices`, which learns more from each step."""
    random, apart = np.random.default_rng(seed), set(matrices)
    rest = [weights for weights in model.parameters() if weights not in apart]
    optimisers: list[Optimizer] = [AdamW(rest, weight_decay=decay, fused=True)]
    if matrices:
        optimisers.append(Muon(matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw"))
    schedules = [OneCycleLR(one, rate, total_steps=steps, pct_start=0.1) for one in optimisers]
    for _ in track(range(steps), "Training", console=Console(stderr=True)):
        model.zero_grad()
        loss(random).backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()


def seeded(seed: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)


def train(
    build: Callable[[], Model],
    batch: Callable[[np.random.Generator], Batch],
    loss: Callable[[Tensor, Tensor, Tensor], Tensor],
    *,
    steps: int,
    seed: int,
) -> Network:
    def cost(random: np.random.Generator) -> Tensor:
        inputs, targets, weights = map(torch.from_numpy, batch(random))
        return loss(model(inputs), _per_pair(targets), _per_pair(weights))

    seeded(seed)
    model = build()
    optimise(model, cost, steps=steps, seed=seed, rate=8e-3, decay=0.1)
    return model.export()


def _per_pair(frames: Tensor) -> Tensor:
    return (frames[:, 0::STRIDE] + frames[:, 1::STRIDE]) / 2
