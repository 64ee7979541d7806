"""Puts the timed values of a pitch file on an even grid, without changing any of them.

Tools round their times, repeat a row, or leave out unvoiced frames. A frame that is left out is
unvoiced: it is never interpolated.
"""

import numpy as np

from core.errors import InputError
from core.formats.reading import Reading
from core.formats.segments import check_times
from core.layers import PitchTrack
from core.units import HOP, PITCH_RANGE, Floats

SHORTEST_HOP, LONGEST_HOP = 0.0005, 0.1
MOST_FRAMES = 15_000_000
FEWEST_SKIPS = 10


def on_grid(
    time: Floats, hz: Floats, confidence: Floats | None = None, hop: float | None = None
) -> tuple[PitchTrack, list[str]]:
    """The track, and remarks on rows that had to be left out. `time` must be in order."""
    start, hop, index = _declared_grid(time, hop) or _grid(time)
    if not SHORTEST_HOP <= hop <= LONGEST_HOP:
        raise InputError(
            f"Its rows are {hop:g} s apart, but a pitch track's are {SHORTEST_HOP:g} to "
            f"{LONGEST_HOP:g} s apart. Check that it is one, or set `time_unit`."
        )
    if index[-1] >= MOST_FRAMES:
        raise InputError(f"It spans more than the limit of {MOST_FRAMES:,} frames.")

    # Of the rows that share a frame, the first that has a pitch is kept.
    order = np.lexsort((~(hz > 0), index))
    kept = order[np.diff(index[order], prepend=-1) > 0]

    def spread(values: Floats) -> Floats:
        frames = np.full(index[-1] + 1, np.nan)
        frames[index[kept]] = values[kept]
        return frames

    track = PitchTrack(start, hop, spread(hz), None if confidence is None else spread(confidence))
    repeats = np.delete(np.arange(len(time)), kept)
    if not len(repeats):
        return track, []
    return track, [
        f"Rows that repeat a time were left out: {len(repeats)}, the first at "
        f"{time[repeats[0]]:g} s."
    ]


def checked_track(time: Floats, hz: Floats, hop: float | None = None) -> Reading:
    """For formats that name their fields. `hop` is the step that the file declares."""
    if not len(time):
        raise InputError("Its pitch track has no points.")

    def fault(point: int, problem: str) -> InputError:
        return InputError(f"Point {point + 1} {problem}.")

    check_times(time, fault)
    if (impossible := (hz > 0) & ((hz < PITCH_RANGE[0]) | (hz > PITCH_RANGE[1]))).any():
        raise fault(int(impossible.argmax()), f"has the inaudible pitch {hz[impossible][0]:g} Hz")
    order = np.argsort(time, kind="stable")
    track, notices = on_grid(time[order], hz[order], hop=hop)
    return Reading(track, {}, notices)


def _declared_grid(time: Floats, hop: float | None) -> tuple[float, float, np.ndarray] | None:
    if not hop or not SHORTEST_HOP <= hop <= LONGEST_HOP:
        return None
    position = (time - time[0]) / hop
    index = np.rint(position).astype(np.int64)
    fits = np.abs(position - index).max() < 0.01 and (len(time) < 2 or (np.diff(index) == 1).any())
    return (float(time[0]), hop, index) if fits else None


def _grid(time: Floats) -> tuple[float, float, np.ndarray]:
    steps = np.diff(time)
    if not (steps > 0).any():
        if len(time) > 1:
            raise InputError("All of its rows have the same time. Check which column is the time.")
        return float(time[0]), HOP, np.zeros(1, np.int64)

    index = np.arange(len(time))
    start, hop = _line(index, time)
    rounding = _rounding(time)
    has_gap = not np.any(rounding) and steps.max() > 1.9 * steps.min() > 0 and len(time) < 10
    if not has_gap and (np.abs(start + hop * index - time) <= 0.3 * hop + rounding).all():
        return start, hop, index

    # Times that were rounded to the shortest step skip one now and then, but stay near the line.
    unit = steps[steps > 0].min()
    uneven = np.abs(steps - np.median(steps)) > unit / 2
    if uneven.sum() >= FEWEST_SKIPS and np.ptp(start + hop * index - time) <= 1.15 * unit:
        return start, hop, index

    typical = np.quantile(steps[steps > 0], 0.5, method="lower")
    hop = float(steps[np.abs(steps - typical) < typical / 2].mean())
    index = np.concatenate([[0], np.cumsum(np.rint(steps / hop))])
    start, hop = _line(index, time)
    position = (time - start) / hop
    index = np.rint(position).astype(np.int64)
    if np.mean(np.abs(position - index) > 0.3) > 0.2 or np.mean(np.diff(index) == 0) > 0.2:
        raise InputError(
            "Its times are not evenly spaced. Export the pitch with a fixed time step."
        )
    spacing = np.diff(np.flatnonzero(np.diff(index) == 2))
    if len(spacing) >= 2 * FEWEST_SKIPS and np.mean(abs(spacing - np.median(spacing)) <= 1) > 0.7:
        raise InputError(
            "Its times skip a step at even intervals, so they were rounded too coarsely. Export "
            "them with more decimals."
        )
    return start + hop * int(index[0]), hop, index - index[0]


def _line(index: np.ndarray, time: Floats) -> tuple[float, float]:
    """The start and hop that fit best, as the round numbers that they usually are."""
    offsets = index - index.mean()
    hop = float((offsets * (time - time[0])).sum() / (offsets * offsets).sum())
    for exact in (HOP, round(hop, 4)):
        if abs(hop - exact) * index[-1] < 1e-3 * hop:
            hop = exact
    start = float(np.mean(time - hop * index))
    return float(time[0]) if abs(start - time[0]) < 1e-6 or start < 0 else start, hop


def _rounding(time: Floats) -> Floats | float:
    """The error in times that were written to five significant digits, as MATLAB does."""
    unit = 10.0 ** (np.floor(np.log10(np.maximum(time, 1e-3))) - 4)
    is_rounded = np.abs(time / unit - np.rint(time / unit)).max() < 1e-6
    return unit / 2 if is_rounded and (np.diff(time) == 0).mean() > 0.001 else 0.0
