"""The default element detector: a network that sees about a second to each side of a frame."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from core.contour import Contour
from core.layers import ELEMENT_TYPES, Segment
from core.lazy import cues, kernels
from core.network import Inputs, Network
from core.units import Floats, Integers, Samples

ELEMENTS, BOUNDARY, PORTAMENTO, VIBRATO = slice(0, 3), 3, 4, 5
"""The network's outputs."""
OUTPUTS = 6

# In the order of ELEMENT_TYPES. Costs are in nats, and durations in frames.
SWITCH_COSTS = np.array([[0.0, 6, 1], [6, 0, 3], [1, 3, 0]])
SHORTEST = np.array([10, 50, 3])
BOUNDARY_WEIGHT = 7.0


@dataclass(frozen=True, eq=False)
class Context:
    """What a network makes of a contour. It runs once, when it is first asked."""

    network: Network
    contour: Contour

    @property
    def inputs(self) -> Inputs:
        return partial(cues.contour_cues, self.contour.semitones)

    @cached_property
    def logits(self) -> Samples:
        return self.network.logits(self.inputs, len(self.contour.semitones))

    @cached_property
    def elements(self) -> list[Segment]:
        posteriors = log_softmax(self.logits[:, ELEMENTS])
        reluctance = -BOUNDARY_WEIGHT * _log_sigmoid(self.logits[:, BOUNDARY].astype(np.float64))
        labels = self._decode(posteriors, SWITCH_COSTS, reluctance, SHORTEST)
        return self._segments(labels, posteriors, ELEMENT_TYPES)

    def spans(
        self, output: int, name: str, *, switch_cost: float, shortest: int, bias: float = 0.0
    ) -> list[Segment]:
        """The stretches for which one of the yes-or-no outputs says yes."""
        odds = self.logits[:, output].astype(np.float64)
        yes = _log_sigmoid(odds)
        posteriors = np.column_stack([yes, yes - odds])
        costs, leaning = np.full((2, 2), switch_cost), np.array([bias, 0])
        labels = self._decode(
            posteriors + leaning, costs, np.zeros(len(odds)), np.array([shortest, 1])
        )
        return self._segments(np.where(labels == 0, 0, -1), posteriors, (name,))

    def _decode(
        self, posteriors: Floats, costs: Floats, reluctance: Floats, shortest: Integers
    ) -> Integers:
        labels = np.full(len(posteriors), -1)
        for first, end in self.contour.runs:
            labels[first:end] = kernels.segment_viterbi(
                posteriors[first:end], costs, reluctance[first:end], shortest
            )
        return labels

    def _segments(
        self, labels: Integers, posteriors: Floats, types: tuple[str, ...]
    ) -> list[Segment]:
        confidence = np.exp(posteriors[np.arange(len(labels)), labels])
        return self.contour.segments(labels, types, confidence)


def _log_sigmoid(odds: Floats) -> Floats:
    return np.minimum(odds, 0) - np.log1p(np.exp(-np.abs(odds)))


def log_softmax(logits: Samples | Floats) -> Floats:
    columns = logits.T.astype(np.float64, order="C")
    columns -= columns.max(axis=0)
    return np.ascontiguousarray((columns - np.log(np.exp(columns).sum(axis=0))).T)
