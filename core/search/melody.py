"""Search by contour: subsequence DTW in every key, at half to twice the tempo.

A coarse pass over everything proposes places, and a fine one scores them.
"""

from collections.abc import Sequence

import numpy as np

from core.layers import PitchTrack, Segments, covered
from core.lazy import warping
from core.search import Hit
from core.units import Floats, Samples, to_semitones

STEP = 0.06
LONGEST_HOLD = 5
"""Steps for which a pitch is held into a rest. The remainder of the rest is left out."""
PROPOSALS, QUARTER_TONES = 250, np.arange(-3, 4) / 4
WALL_FRAMES = 8
OVERHANG = 0.2
"""Frames outside each end of a recording, as a share of the query's. Each can take two of those."""


def outline(pitch: PitchTrack, exclusions: Segments = ()) -> Floats:
    """Two rows: times and semitones, at one step's distance except across long rests."""
    time = pitch.voiced_times
    kept = ~covered(time, exclusions)
    time, semitones = time[kept], to_semitones(pitch.hz[pitch.hz > 0][kept])
    if not len(time):
        return np.empty((2, 0))
    steps = (time / STEP).astype(np.int64)
    filled, firsts, sizes = np.unique(steps, return_index=True, return_counts=True)
    medians = semitones[np.lexsort((semitones, steps))][firsts + sizes // 2]
    lengths = np.minimum(np.diff(filled, append=filled[-1] + 1), 1 + LONGEST_HOLD)
    offsets = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.stack([(np.repeat(filled, lengths) + offsets) * STEP, np.repeat(medians, lengths)])


def search(query: Floats, outlines: Sequence[Floats]) -> list[Hit]:
    """The best passages, which do not overlap."""
    asked = query[1].astype(np.float32)
    beyond = np.full(int(OVERHANG * len(asked)), warping.BEYOND)
    wall = np.full(WALL_FRAMES, warping.WALL)
    parts = [part for one in outlines for part in (beyond, one[1], beyond, wall)]
    corpus = np.concatenate([*parts, wall], dtype=np.float32)
    firsts = np.cumsum([0, *(one.shape[1] + 2 * len(beyond) + WALL_FRAMES for one in outlines)])
    found = []
    for end, key in _proposals(asked, corpus):
        source = int(np.searchsorted(firsts, end, "right")) - 1
        first = max(end - 2 * len(asked) - 8, firsts[source])
        window = corpus[first : min(end + 12, firsts[source + 1])]
        cost, start, last = warping.best_passage(
            asked, window, (key + QUARTER_TONES).astype(np.float32)
        )
        found.append((cost, source, first + start, first + last))
    hits: list[Hit] = []
    taken = np.zeros(len(corpus), bool)
    for cost, source, start, last in sorted(found):
        if cost < 1 and taken[start : last + 1].mean() < 0.3 and outlines[source].size:
            times = outlines[source][0].take(
                np.array([start, last]) - firsts[source] - len(beyond), mode="clip"
            )
            hits.append(Hit(source, float(times[0]), float(times[1]) + STEP, 1 - cost))
            taken[start : last + 1] = True
    return hits


def _proposals(asked: Samples, corpus: Samples) -> list[tuple[int, float]]:
    """Where passages may end, each with its key."""
    costs, keys = warping.best_keys(asked[::2].copy(), corpus[::2].copy())
    span = max(len(asked) // 6, 4)
    blocks = np.pad(costs, (0, -len(costs) % span), constant_values=np.inf).reshape(-1, span)
    ends = np.arange(len(blocks)) * span + blocks.argmin(axis=1)
    ends = ends[costs[ends] < 1]
    return [
        (2 * end, float(keys[end])) for end in ends[np.argsort(costs[ends])[:PROPOSALS]].tolist()
    ]
