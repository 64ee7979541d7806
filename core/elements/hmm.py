"""The thesis's element detector: an HMM over units, with kernel density emissions (Li 3.2.3)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from core.contour import Contour
from core.elements.contour_units import Units, cut
from core.layers import ELEMENT_TYPES, Segment, Segments
from core.lazy import kernels
from core.units import HOP, Floats, Integers, Samples, runs_of
from core.weights import bundled_file, pack, unpack

STEADY, MODULATING, TRANSITORY = range(3)
FEWEST_MODULATING_UNITS = 3

THESIS_BANDWIDTHS = np.array([[0.0032, 0.0091], [0.0037, 0.0436], [0.0271, 0.2572]])
"""Table 3.7: seconds and semitones, for each state."""

DURATIONS = np.arange(1, 65) * HOP
EXTENTS = 0.05 * np.sinh(np.linspace(-5.5, 5.5, 401))
"""The densities are tabulated, most finely around an extent of zero."""

DENSITY_FLOORS = np.array([1e-6, 1e-6, 1e-3])
"""A unit that is unlike any in the training data is a long or wide move, so transitory."""

POINTS_AT_A_TIME = 256

Example = tuple[Contour, Segments]


@dataclass(frozen=True, eq=False)
class UnitHmm:
    log_densities: Floats
    """Shape (durations, extents, states)."""
    transitions: Floats

    def detect(
        self, contour: Contour, decay: Callable[[Units], Floats] | None = None
    ) -> list[Segment]:
        """`decay` gives the logarithm of a factor on each unit's transitory likelihood."""
        labels = np.full(len(contour.semitones), -1)
        for units in cut(contour):
            likelihoods = self.log_densities[cells_of(units.duration, units.extent)].astype(
                np.float64
            )
            if decay:
                likelihoods[:, TRANSITORY] += decay(units)
            states = kernels.viterbi(likelihoods, np.log(self.transitions))
            labels[units.edges[0] : units.edges[-1]] = np.repeat(
                three_unit_rule(states), np.diff(units.edges)
            )
        return contour.segments(labels, ELEMENT_TYPES)

    def to_bytes(self) -> bytes:
        return pack(log_densities=self.log_densities.astype("f2"), transitions=self.transitions)

    @classmethod
    def from_bytes(cls, data: bytes) -> "UnitHmm":
        return cls(**unpack(data))


@cache
def bundled() -> UnitHmm:
    return UnitHmm.from_bytes(bundled_file("pcu-hmm"))


def cells_of(duration: Floats, extent: Floats) -> tuple[Integers, Integers]:
    """Where units fall in the table of densities."""
    rows = np.minimum(np.rint(duration / HOP).astype(np.int64), len(DURATIONS)) - 1
    return rows, np.searchsorted((EXTENTS[1:] + EXTENTS[:-1]) / 2, extent)


def three_unit_rule(states: Integers) -> Integers:
    """Fewer than three units are not yet an oscillation, so they count as transitory."""
    for first, end in runs_of(states == MODULATING).tolist():
        if end - first < FEWEST_MODULATING_UNITS:
            states[first:end] = TRANSITORY
    return states


@dataclass(frozen=True, eq=False)
class Observed:
    """The units of a labelled recording, with each one's frames of each state."""

    runs: list[Units]
    votes: Floats

    @cached_property
    def states(self) -> Integers:
        return np.where(self.votes.any(axis=1), self.votes.argmax(axis=1), -1)

    @cached_property
    def points(self) -> Floats:
        return np.concatenate([np.column_stack([u.duration, u.extent]) for u in self.runs])

    @cached_property
    def edges(self) -> Integers:
        """Where each run's units begin, and where the last end."""
        return np.cumsum([0, *(len(units.extent) for units in self.runs)])


def observe(example: Example) -> Observed:
    contour, elements = example
    frames, runs = np.eye(3, 4)[:, contour.label_frames(elements, ELEMENT_TYPES)].T, cut(contour)
    totals = np.concatenate([np.zeros((1, 3)), np.cumsum(frames, axis=0)])
    return Observed(runs, np.concatenate([np.diff(totals[u.edges], axis=0) for u in runs]))


def fit(examples: Sequence[Example], bandwidths: Floats = THESIS_BANDWIDTHS) -> UnitHmm:
    """Estimate the transitions (equation 3.4) and the densities (3.5) from labelled contours."""
    return fit_observed([observe(example) for example in examples], bandwidths)


def fit_observed(recordings: Sequence[Observed], bandwidths: Floats) -> UnitHmm:
    densities = [log_density(recordings, state, bandwidths[state]) for state in range(3)]
    return UnitHmm(np.stack(densities, axis=-1), fit_transitions(recordings))


def fit_transitions(recordings: Sequence[Observed]) -> Floats:
    counts = np.ones((3, 3))
    for recording in recordings:
        before, after = recording.states[:-1], recording.states[1:]
        known = (before >= 0) & (after >= 0)
        known[recording.edges[1:-1] - 1] = False
        np.add.at(counts, (before[known], after[known]), 1)
    transitions: Floats = counts / counts.sum(axis=1, keepdims=True)
    return transitions


def points_of(recordings: Sequence[Observed], state: int) -> Floats:
    return np.concatenate([one.points[one.states == state] for one in recordings])


def log_density(recordings: Sequence[Observed], state: int, bandwidth: Floats) -> Floats:
    points = points_of(recordings, state)
    return log_mean(kernel_sums(points, bandwidth), len(points), state)


def kernel_sums(points: Floats, bandwidth: Floats) -> Floats:
    """Over the table of durations and extents. Those of several recordings can be added."""

    def bell(grid: Floats, values: Floats, width: float) -> Samples:
        distances = (grid / width).astype(np.float32)[:, None] - (values / width).astype(np.float32)
        # Numbers that underflow are many times slower, and far below the floors.
        return np.exp(-0.5 * np.minimum(np.square(distances), 80))

    sums = np.zeros((len(DURATIONS), len(EXTENTS)))
    for first in range(0, len(points), POINTS_AT_A_TIME):
        durations, extents = points[first : first + POINTS_AT_A_TIME].T
        sums += bell(DURATIONS, durations, bandwidth[0]) @ bell(EXTENTS, extents, bandwidth[1]).T
    return sums / (2 * np.pi * bandwidth.prod())


def log_mean(sums: Floats, count: int, state: int) -> Floats:
    return np.log(sums / max(count, 1) + DENSITY_FLOORS[state])
