"""Finds the touch notes inside a transition: places where a glide pauses and then goes on."""

import numpy as np
from numba import njit

from core.units import HOP, Floats, Integers

PAUSE = 0.2
"""In a plateau, the pitch moves at less than this share of its speed on both sides."""

SLOWEST_GLIDE = 5.0 * HOP
FEWEST_FRAMES = 3


@njit(cache=True)
def find_plateaus(rising: Floats, step: float) -> Integers:
    """Rows of (first frame, last frame), each more than `step` from its neighbours' pitch."""
    speed = rising[1:] - rising[:-1]
    ahead = speed.copy()
    for i in range(len(speed) - 2, -1, -1):
        ahead[i] = max(ahead[i], ahead[i + 1])
    found = np.empty((len(rising), 2), np.int64)
    count, first, behind, level = 0, -1, 0.0, rising[0]
    for i in range(len(speed)):
        behind = max(behind, speed[i])
        glide = min(behind, ahead[i])
        if glide > SLOWEST_GLIDE and speed[i] < PAUSE * glide:
            first = i if first < 0 else first
        elif first >= 0:
            plateau = rising[first : i + 1]
            pitch = np.median(plateau)
            is_level = plateau.max() - plateau.min() <= step
            if i - first >= FEWEST_FRAMES and is_level and level + step < pitch < rising[-1] - step:
                found[count, 0], found[count, 1] = first, i
                count, level = count + 1, pitch
            first = -1
    return found[:count]
