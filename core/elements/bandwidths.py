"""The thesis's search for the HMM's kernel bandwidths (Li 3.2.3, steps 2 and 3)."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np
from scipy.fft import dct
from scipy.optimize import brentq

from core.elements import hmm
from core.elements.hmm import Observed
from core.elements.labels import folds_of
from core.lazy import kernels
from core.progress import Progress
from core.units import HOP, Floats

MULTIPLES = range(1, 11)
FOLDS = 10
REST = 3
VARIANCE_WEIGHT = 0.1
NARROWEST = np.array([HOP / 4, 0.001])


def search_bandwidths(recordings: Sequence[Observed], progress: Progress) -> Floats:
    """For each state in turn, the multiple of Botev's bandwidths that scores best."""
    bases = np.array([_starting_point(hmm.points_of(recordings, state)) for state in range(3)])
    splits = folds_of(len(recordings), FOLDS) if len(recordings) > 1 else [([0], [0])]
    folds = []
    for number, (_, held_out) in enumerate(splits):
        progress("searching for bandwidths", number / len(splits))
        folds.append(Fold([recordings[i] for i in held_out], bases))
    trials = [Trial(one, [f for f in folds if f is not one] or folds) for one in folds]

    def score(multiples: list[int]) -> float:
        """Equation 3.7."""
        accuracies = [trial.accuracy(multiples) for trial in trials]
        return float(np.mean(accuracies) - VARIANCE_WEIGHT * np.var(accuracies))

    best = [3, 3, 3]
    for _, state in product(range(2), range(3)):
        best = max(
            ([*best[:state], multiple, *best[state + 1 :]] for multiple in MULTIPLES), key=score
        )
    bandwidths: Floats = bases * np.array(best)[:, None]
    return bandwidths


class Fold:
    """Some recordings, and what they add to each state's density under every multiple."""

    def __init__(self, recordings: Sequence[Observed], bases: Floats) -> None:
        self.recordings = recordings
        self.points = [hmm.points_of(recordings, state) for state in range(3)]
        self.sums = {
            (state, multiple): hmm.kernel_sums(self.points[state], multiple * bases[state])
            for state, multiple in product(range(3), MULTIPLES)
        }


class Trial:
    """The likelihoods of one fold's units, as the other folds give them."""

    def __init__(self, fold: Fold, others: Sequence[Fold]) -> None:
        cells = hmm.cells_of(*np.concatenate([one.points for one in fold.recordings]).T)
        self._votes = np.concatenate([one.votes for one in fold.recordings])
        rest = [one for other in others for one in other.recordings]
        # With a free state for the rests, one pass decodes every run.
        self._transitions = np.pad(np.log(hmm.fit_transitions(rest)), (0, 1))
        lengths = [len(units.extent) for one in fold.recordings for units in one.runs]
        self._is_unit = np.insert(np.ones(len(self._votes), bool), np.cumsum(lengths), False)
        self._likelihoods = {
            (state, multiple): hmm.log_mean(
                np.sum([other.sums[state, multiple] for other in others], axis=0)[cells],
                sum(len(other.points[state]) for other in others),
                state,
            )
            for state, multiple in fold.sums
        }

    def accuracy(self, multiples: Sequence[int]) -> float:
        likelihoods = np.full((len(self._is_unit), REST + 1), -np.inf)
        likelihoods[~self._is_unit, REST] = 0
        for state, multiple in enumerate(multiples):
            likelihoods[self._is_unit, state] = self._likelihoods[state, multiple]
        states = hmm.three_unit_rule(kernels.viterbi(likelihoods, self._transitions))
        right = self._votes[np.arange(len(self._votes)), states[self._is_unit]].sum()
        return float(right / max(self._votes.sum(), 1))


def _starting_point(points: Floats) -> Floats:
    # Durations are whole frames. Unless they are spread out, each would get a peak of its own.
    spread = np.random.default_rng(0).uniform(-HOP / 2, HOP / 2, len(points))
    return np.maximum([botev(points[:, 0] + spread), botev(points[:, 1])], NARROWEST)


def botev(values: Floats, bins: int = 1024) -> float:
    """The improved Sheather-Jones bandwidth, or Silverman's where its equation has no root."""
    count = len(values)
    if count < 2 or not np.ptp(values):
        return 0.0
    margin = np.ptp(values) / 4
    histogram, edges = np.histogram(values, bins, (values.min() - margin, values.max() + margin))
    squares, power = np.arange(1.0, bins) ** 2, (dct(histogram / count)[1:] / 2) ** 2

    def roughness(order: int, time: float) -> float:
        terms = squares**order * power * np.exp(-squares * np.pi**2 * time)
        return float(2 * np.pi ** (2 * order) * terms.sum()) + 1e-100

    def gap(time: float) -> float:
        estimate = roughness(7, time)
        for order in range(6, 1, -1):
            moment = np.prod(np.arange(1.0, 2 * order, 2)) / np.sqrt(2 * np.pi)
            constant = (1 + 0.5 ** (order + 0.5)) / 3
            estimate = roughness(
                order, (2 * constant * moment / count / estimate) ** (2 / (3 + 2 * order))
            )
        return float(time - (2 * count * np.sqrt(np.pi) * estimate) ** -0.4)

    for low, high in pairwise([0.0, *np.geomspace(1e-6, 0.1, 11)]):
        if gap(low) < 0 < gap(high):
            return float(np.sqrt(brentq(gap, low, high)) * (edges[-1] - edges[0]))
    return float(1.06 * values.std() * count**-0.2)
