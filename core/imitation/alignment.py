"""Aligns two renditions of a phrase, whatever their keys and tempi."""

from dataclasses import dataclass

import numpy as np

from core.contour import Contour
from core.units import HOP, Floats

MOST_POINTS = 2000
LARGEST_ERROR, STEP_COST, TIE_COST = 3.0, 0.15, 0.01


@dataclass(frozen=True, eq=False)
class Alignment:
    transposition: float
    """Semitones by which the imitation is higher."""
    model_times: Floats
    imitation_times: Floats
    error: float
    """Mean distance in semitones, once transposed."""

    def to_imitation(self, times: Floats | list[float]) -> Floats:
        return np.interp(times, self.model_times, self.imitation_times)


def align(model: Contour, imitation: Contour) -> Alignment:
    """By dynamic time warping over the voiced frames."""
    from core.librosa_lock import compiling_alone

    with compiling_alone():
        from librosa.sequence import dtw  # It is slow to load.

    voiced = [np.flatnonzero(~np.isnan(contour.semitones)) for contour in (model, imitation)]
    ours, theirs = (frames[:: max(len(frames) // MOST_POINTS + 1, 2)] for frames in voiced)
    a, b = model.semitones[ours], imitation.semitones[theirs]
    best, path, key = np.inf, np.empty((0, 2), np.int64), float(b.mean() - a.mean())
    # On a level pitch every path costs the same, and all the stretching would fall at one end.
    uneven = TIE_COST * np.abs(np.linspace(0, 1, len(a))[:, None] - np.linspace(0, 1, len(b)))
    for offsets in ([0, -1, 1, -2, 2], [0]):
        for tried in key + np.array(offsets):
            costs = np.minimum(np.abs(a[:, None] + tried - b), LARGEST_ERROR) + uneven
            totals, steps = dtw(C=costs, weights_add=np.array([0, STEP_COST, STEP_COST]))
            if totals[-1, -1] < best:
                best, path = totals[-1, -1], steps[::-1]
        key = float(np.median(b[path[:, 1]] - a[path[:, 0]]))
    matches = np.bincount(path[:, 0], theirs[path[:, 1]]) / np.bincount(path[:, 0])
    return Alignment(
        key, ours * HOP, matches * HOP, float(np.abs(b[path[:, 1]] - a[path[:, 0]] - key).mean())
    )
