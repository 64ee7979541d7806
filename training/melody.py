"""Train the vocal melody tracker's network, and bundle it."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks import datasets
from core.pitch.salience import INPUTS, PARTS, POSITIONS, SEMITONES, STEP, Salience, harmonic_cues
from core.units import Floats, Samples
from training.augmentation import log_uniform
from training.mixtures import Stems
from training.network import optimise, seeded, to_array

MODEL = Path(__file__).parents[1] / "core/models/melody.npz"
STEPS, BATCH, FRAMES = 14_000, 4, 160
CHANNELS, INNER, MEMORY = 48, 32, 32
REACHES = ((1, 1), (2, 12), (1, 2), (4, 7), (8, 1), (3, 5))


class Recall(nn.Module):
    """An LSTM in each direction, over the strongest position of each channel."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(CHANNELS, MEMORY, batch_first=True, bidirectional=True)

    def forward(self, h: Tensor) -> Tensor:
        return self.lstm(nn.functional.max_pool2d(h, (1, POSITIONS))[..., 0].transpose(1, 2))[0]

    def gates(self) -> Tensor:
        """Shape (2, CHANNELS + MEMORY + 1, 4 * MEMORY), as `core.pitch.salience` wants them."""
        return torch.stack(
            [
                torch.vstack([seen.T, recalled.T, seen_bias + recalled_bias])
                for seen, recalled, seen_bias, recalled_bias in self.lstm.all_weights
            ]
        )


class Block(nn.Module):
    def __init__(self, frames: int, semitones: int) -> None:
        super().__init__()
        self.frames, self.semitones = frames, semitones
        self.recall = Recall()
        # Matrices, and not convolutions' own weights, because Muon takes only those.
        self.time = nn.Linear(3 * CHANNELS, INNER, bias=False)
        self.context = nn.Linear(2 * MEMORY, INNER, bias=False)
        self.norm = nn.BatchNorm2d(INNER)
        self.pitch = nn.Linear(3 * INNER, CHANNELS, bias=False)

    def forward(self, h: Tensor) -> Tensor:
        time = self.time.weight.view(INNER, 3, 1, CHANNELS).permute(0, 3, 1, 2)
        pitch = self.pitch.weight.view(CHANNELS, 1, 3, INNER).permute(0, 3, 1, 2)
        inner = nn.functional.conv2d(h, time, padding=(self.frames, 0), dilation=(self.frames, 1))
        inner += self.context(self.recall(h)).transpose(1, 2)[..., None]
        return nn.functional.conv2d(
            self.norm(inner).relu_(), pitch, padding="same", dilation=(1, self.semitones)
        ).add_(h)

    def folded(self) -> tuple[Tensor, ...]:
        """With the batch normalisation folded into what comes before it."""
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        return (
            (self.time.weight.T * gain).reshape(3, CHANNELS, INNER),
            self.context.weight.T * gain,
            self.norm.bias - self.norm.running_mean * gain,
            self.pitch.weight.T.reshape(3, INNER, CHANNELS),
        )


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.entry = nn.Linear(INPUTS, CHANNELS, bias=False)
        self.places = nn.Parameter(torch.zeros(POSITIONS, CHANNELS))
        self.stack = [Block(*reach) for reach in REACHES]
        self.blocks = nn.Sequential(*self.stack)
        self.head = nn.Linear(CHANNELS, PARTS, bias=False)
        self.recall = Recall()
        self.silence = nn.Linear(2 * MEMORY, 1)

    def forward(self, cues: Tensor) -> Tensor:
        h = self.blocks((self.entry(cues) + self.places).relu_().permute(0, 3, 1, 2))
        pitches = self.head(h.permute(0, 2, 3, 1)).flatten(2).log_softmax(2)
        return torch.cat([pitches, self.silence(self.recall(h))], dim=2)

    def hidden_matrices(self) -> list[nn.Parameter]:
        inner = [layer for block in self.stack for layer in (block.time, block.pitch)]
        return [layer.weight for layer in (self.entry, *inner)]

    def export(self) -> Salience:
        time, context, biases, pitch = (
            to_array(torch.stack(parts))
            for parts in zip(*(block.folded() for block in self.stack), strict=True)
        )
        recalls = [*(block.recall for block in self.stack), self.recall]
        return Salience(
            entry=to_array(self.entry.weight.T),
            places=to_array(self.places),
            reaches=np.array(REACHES),
            gates=to_array(torch.stack([recall.gates() for recall in recalls])),
            time=time,
            context=context,
            biases=biases,
            pitch=pitch,
            head=to_array(self.head.weight.T),
            silence=to_array(self.silence.weight.T),
            silence_bias=to_array(self.silence.bias),
        )


def targets_of(semitones: Floats) -> Samples:
    """A bump at the pitch. A pitch outside the range has no target."""
    bumps = np.nan_to_num(np.exp(-0.5 * ((semitones[:, None] - SEMITONES) / 0.22) ** 2))
    rows = np.column_stack([bumps, np.isnan(semitones)])
    return (rows / rows.sum(axis=1, keepdims=True).clip(0.5)).astype(np.float32)


def examples(stems: Stems, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    mixtures = [stems.mixture(random, FRAMES * STEP) for _ in range(BATCH)]
    cues = [
        harmonic_cues(sound, log_uniform(random, 0.35, 1.2), 0, FRAMES) for sound, _ in mixtures
    ]
    targets = [targets_of(semitones) for _, semitones in mixtures]
    return torch.from_numpy(np.stack(cues)), torch.from_numpy(np.stack(targets))


def cost(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy, in which voicing counts more, because most errors are made there."""
    voicing = nn.functional.binary_cross_entropy_with_logits(logits[..., -1], targets[..., -1])
    return 2 * voicing - (logits[..., :-1] * targets[..., :-1]).sum(-1).mean()


def fit(data: Path, seed: int = 0) -> Salience:
    def loss(random: np.random.Generator) -> Tensor:
        cues, targets = examples(stems, random)
        return cost(model(cues), targets)

    seeded(seed)
    stems, model = Stems.load(data, np.random.default_rng(seed)), Model()
    optimise(
        model, loss, steps=STEPS, seed=seed, rate=5e-3, decay=0.03, matrices=model.hidden_matrices()
    )
    return model.export()


if __name__ == "__main__":
    MODEL.write_bytes(fit(datasets.data_folder(__doc__)).to_bytes())
