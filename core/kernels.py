"""Small compiled routines on contours, which run thousands of times in an analysis.

Loops stand where `np.diff` or an assignment to a slice would take numba seconds to compile.
"""

import numpy as np
from numba import njit, uint64

from core.units import Floats, Integers, Samples


@njit(cache=True)
def regrid(positions: Floats, values: Floats, first: int, end: int) -> Floats:
    """Cubic interpolation at the integers in [first, end), level beyond the outer points.

    Beside a dropout the curve is kept monotone: the frames there are the least reliable, and a
    free spline would invent a peak from them.
    """
    count = len(positions)
    spacing = positions[1:] - positions[:-1]
    secants = (values[1:] - values[:-1]) / spacing
    tangents = np.zeros(count)
    if count > 1:
        tangents[0], tangents[-1] = secants[0], secants[-1]
    for i in range(1, count - 1):
        left, right = secants[i - 1], secants[i]
        if abs(spacing[i] - spacing[i - 1]) < 0.1 * spacing[i]:
            tangents[i] = (left + right) / 2
        elif left * right > 0:
            tangents[i] = 2 * left * right / (left + right)
    result = np.empty(end - first)
    i = 0
    for at in range(first, end):
        while i < count - 1 and positions[i + 1] <= at:
            i += 1
        result[at - first] = values[i]
        if i < count - 1 and at > positions[i]:
            u = (at - positions[i]) / spacing[i]
            bend = (1 - u) * (tangents[i] - secants[i]) - u * (tangents[i + 1] - secants[i])
            result[at - first] += spacing[i] * u * (secants[i] + (1 - u) * bend)
    return result


@njit(cache=True)
def box_average(values: Floats, centres: Floats, width: float) -> Floats:
    """Means over `width` frames, which need not be whole, around each fractional centre.

    Near the ends the window shrinks on both sides, so that a straight line stays straight.
    """
    count = len(values)
    totals = np.zeros(count + 1)
    for i in range(count):
        totals[i + 1] = totals[i] + (values[i] - values[0])
    result = np.empty(len(centres))
    for i, centre in enumerate(centres):
        half = min(max(width / 2, 0.5), centre + 0.5, count - 0.5 - centre)
        low, high = centre + 0.5 - half, centre + 0.5 + half
        a, b = min(int(low), count - 1), min(int(high), count - 1)
        area = totals[b] - totals[a]
        area += (high - b) * (values[b] - values[0]) - (low - a) * (values[a] - values[0])
        result[i] = values[0] + area / (2 * half)
    return result


@njit(cache=True)
def moving_average(values: Floats, width: float) -> Floats:
    return box_average(values, np.arange(len(values)).astype(np.float64), width)


@njit(cache=True)
def describe(values: Floats) -> tuple[float, float, float]:
    """The median, variance and least-squares slope per frame of the values that are not NaN."""
    present, count, middle, mean = np.empty(len(values)), 0, 0.0, 0.0
    for frame, value in enumerate(values):
        if not np.isnan(value):
            present[count] = value
            count, middle, mean = count + 1, middle + frame, mean + (value - present[0])
    if count < 2:
        return present[0] if count else np.nan, np.nan, np.nan
    middle, mean, variance, together, spread = middle / count, mean / count, 0.0, 0.0, 0.0
    for frame, value in enumerate(values):
        if not np.isnan(value):
            variance += (value - present[0] - mean) ** 2
            together += (frame - middle) * (value - present[0])
            spread += (frame - middle) ** 2
    return float(np.median(present[:count])), variance / count, together / spread


@njit(cache=True)
def turning_points(values: Floats, swing: float) -> Integers:
    """Alternate peaks and troughs, each with a move of more than `swing` on both sides."""
    points = np.empty(len(values), np.int64)
    count = high = low = direction = 0
    for i in range(1, len(values)):
        high = i if values[i] > values[high] else high
        low = i if values[i] < values[low] else low
        if direction >= 0 and values[high] - values[i] > swing:
            points[count] = high
            count += direction != 0
            direction, low = -1, i
        elif direction <= 0 and values[i] - values[low] > swing:
            points[count] = low
            count += direction != 0
            direction, high = 1, i
    return points[:count]


@njit(cache=True)
def viterbi(log_likelihoods: Floats, log_transitions: Floats) -> Integers:
    """The likeliest states, from an equally likely start. Shapes: (steps, n) and (n, n)."""
    steps, states = log_likelihoods.shape
    came_from = np.zeros((steps, states), np.uint8)
    best, following = log_likelihoods[0].copy(), np.empty(states)
    for step in range(1, steps):
        for new in range(states):
            source = 0
            for old in range(1, states):
                if (
                    best[old] + log_transitions[old, new]
                    > best[source] + log_transitions[source, new]
                ):
                    source = old
            came_from[step, new] = source
            following[new] = (
                best[source] + log_transitions[source, new] + log_likelihoods[step, new]
            )
        best, following = following, best
    path = np.empty(steps, np.int64)
    path[-1] = np.argmax(best)
    for step in range(steps - 1, 0, -1):
        path[step - 1] = came_from[step, path[step]]
    return path


@njit(cache=True)
def segment_viterbi(
    log_posteriors: Floats, switch_costs: Floats, reluctance: Floats, shortest: Integers
) -> Integers:
    """The likeliest states when each must last `shortest` frames, or else the whole run.

    A change of state costs its entry in `switch_costs`, plus the `reluctance` at its frame.
    """
    frames, states = log_posteriors.shape
    totals = np.zeros((frames + 1, states))
    # For the best labelling of the first n frames that ends in each state: its score, the frame at
    # which that state began, and the state before.
    best = np.full((frames + 1, states), -np.inf)
    began = np.zeros((frames + 1, states), np.int64)
    before = np.zeros((frames + 1, states), np.int64)
    for end in range(1, frames + 1):
        for new in range(states):
            totals[end, new] = totals[end - 1, new] + log_posteriors[end - 1, new]
            best[end, new] = best[end - 1, new] + log_posteriors[end - 1, new]
            began[end, new], before[end, new] = began[end - 1, new], before[end - 1, new]
            first = end - shortest[new]
            if first == 0:
                best[end, new] = totals[end, new]
            for old in range(states if first > 0 else 0):
                score = best[first, old] - switch_costs[old, new] - reluctance[first]
                score += totals[end, new] - totals[first, new]
                if old != new and score > best[end, new]:
                    best[end, new], began[end, new], before[end, new] = score, first, old
    state = np.argmax(best[frames] if frames >= shortest.min() else totals[frames])
    path, end = np.empty(frames, np.int64), frames
    while end:
        path[began[end, state] : end] = state
        end, state = began[end, state], before[end, state]
    return path


@njit(cache=True, fastmath=True)
def rectified_sum(taps: Samples, dilation: int, bias: Samples) -> Samples:
    """Finishes a convolution whose three taps lie side by side in each row, in one pass."""
    width = len(bias)
    result = np.empty((len(taps) - 2 * dilation, width), np.float32)
    for row in range(len(result)):
        past, present, future = taps[row], taps[row + dilation], taps[row + 2 * dilation]
        for i in range(width):
            total = past[i] + present[uint64(width + i)] + future[uint64(2 * width + i)]
            result[row, i] = max(total + bias[i], np.float32(0))
    return result
