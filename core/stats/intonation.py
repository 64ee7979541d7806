"""Which pitches are held, and how they drift. No tuning system is assumed."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from core.contour import prepare
from core.errors import InputError
from core.layers import Segment
from core.progress import Progress
from core.stats.corpus import Outcome, Performance, Record, value_of
from core.stats.requests import Intonation
from core.units import HOP, Floats, to_hz, to_semitones

BIN, SMOOTHING, LEAST_PROMINENCE = 2.0, 12.0, 0.06
"""Cents, cents, and a share of the highest peak."""
LARGEST_DRIFT, FEWEST_REGIONS, SHORTEST_SPAN, WINDOWS = 300, 10, 10.0, 8
CHECKS, LARGEST_DOUBT = 4, 40


def intonation(
    performances: Sequence[Performance], request: Intonation, progress: Progress
) -> Outcome:
    held = []
    for number, one in enumerate(performances):
        progress("reading held regions", number / len(performances))
        if len((frames := _held_frames(one))[0]):
            held.append((one, *frames))
    if not held:
        raise InputError("No recording has a held region.")
    tonics = [_tonic(one) for one, *_ in held]
    origin = request.relative_to
    if origin == "auto":
        origin = "tonic" if None not in tonics else "absolute" if len(held) == 1 else "strongest"
    if origin == "tonic" and None in tonics:
        raise InputError(
            f"{held[tonics.index(None)][0].name} has no `tonic` in Hz. Add it, or choose another "
            "`relative_to`."
        )
    recordings, drifts, pooled = [], [], []
    for (one, time, cents, regions), tonic in zip(held, tonics, strict=True):
        axis, density = histogram(cents)
        strongest = float(axis[density.argmax()])
        pooled.append(
            cents - {"absolute": 0.0, "tonic": tonic or 0.0, "strongest": strongest}[origin]
        )
        total, course = (
            drift(time, cents)
            if regions >= FEWEST_REGIONS and np.ptp(time) >= SHORTEST_SPAN
            else (None, [])
        )
        recordings.append(
            {
                "recording": one.recording,
                "name": one.name,
                "held_seconds": len(time) * HOP,
                "strongest_hz": float(to_hz(69 + strongest / 100)),
                "drift_cents": total,
                "drift_cents_per_minute": None
                if total is None
                else 60 * total / float(np.ptp(time)),
            }
        )
        drifts += [
            {"recording": one.recording, "name": one.name, "time": at, "cents": offset}
            for at, offset in course
        ]
    axis, density = histogram(np.concatenate(pooled), fold=request.fold_octaves)
    peaks = _peaks(axis, density, request.fold_octaves, origin == "absolute")
    zero = {
        "absolute": "440 Hz",
        "tonic": "each recording's tonic",
        "strongest": "each recording's most held pitch",
    }[origin]
    methods = (
        f"The frames of held regions in {len(held)} recordings, with a vibrato counted at its "
        f"centre, were gathered in bins of {BIN:g} cents from {zero} and smoothed by a Gaussian of "
        f"{SMOOTHING:g} cents. Drift is the linear change that makes a recording's histogram "
        "sharpest, and is not removed. It is given only if leaving out any quarter of the frames "
        f"keeps it within {LARGEST_DOUBT} cents."
    )
    spans = {
        "title": "Held pitch",
        "x": axis.tolist(),
        "lines": {"": density.tolist()},
        "labels": [f"cents from {zero}", "seconds per cent"],
        "marks": [peak["cents"] for peak in peaks],
    }
    plots = {"histogram": {"kind": "lines", "panels": [spans], "caption": "Lines mark the peaks."}}
    courses = [
        (row, [one for one in drifts if one["recording"] == row["recording"]])
        for row in recordings[:12]
    ]
    panels = [
        {
            "title": row["name"],
            "x": [one["time"] for one in own],
            "lines": {"": [one["cents"] for one in own]},
            "labels": ["time (s)", "cents"],
        }
        for row, own in courses
        if own
    ]
    if panels:
        plots["drift"] = {
            "kind": "small lines",
            "panels": panels,
            "caption": "How far the held pitches have moved since the start.",
        }
    bins = [
        {"cents": x, "seconds_per_cent": y}
        for x, y in zip(axis.tolist(), density.tolist(), strict=True)
    ]
    outcome = Outcome(
        {"relative_to": origin, "peaks": peaks, "recordings": recordings},
        methods,
        {"peaks": peaks, "drift": recordings, "drift_course": drifts, "histogram": bins},
        plots,
    )
    outcome.left_out["recordings without a held region"] = len(performances) - len(held)
    outcome.left_out["recordings too short or too varied to show drift"] = sum(
        row["drift_cents"] is None for row in recordings
    )
    return outcome


def _held_frames(performance: Performance) -> tuple[Floats, Floats, int]:
    """Their times, their cents from 440 Hz, and the number of regions."""
    contour = prepare(performance.pitch(), exclusions=performance.exclusions())
    pitch, is_held = contour.smooth.copy(), np.zeros(len(contour.smooth), bool)
    for start, end, kind, _, _, features in performance.rows("elements"):
        if kind == "modulating" and features["median_semitones"]:
            pitch[contour.frames(Segment(start, end))] = features["median_semitones"]
    regions = [region for region in performance.segments("regions") if region.type == "held"]
    for region in regions:
        is_held[contour.frames(region)] = True
    frames = np.flatnonzero(is_held & contour.tracked)
    return frames * HOP, 100 * (pitch[frames] - 69), len(regions)


def _tonic(performance: Performance) -> float | None:
    try:
        hz = float(
            (value_of(performance.metadata, "tonic") or "")
            .lower()
            .removesuffix("hz")
            .replace(",", ".")
        )
    except ValueError:
        return None
    return 100 * (float(to_semitones(hz)) - 69) if 20 < hz < 5000 else None


def histogram(cents: Floats, *, fold: bool = False) -> tuple[Floats, Floats]:
    """The centres of the bins, and the seconds per cent."""
    bins = np.rint(cents / BIN).astype(np.int64)
    octave, margin = round(1200 / BIN), round(100 / BIN)
    first = -margin // 2 if fold else int(bins.min()) - margin
    counts = (
        np.bincount((bins - first) % octave, minlength=octave)
        if fold
        else np.bincount(bins - first, minlength=bins.max() - first + margin)
    )
    density = gaussian_filter1d(counts * HOP / BIN, SMOOTHING / BIN, mode="wrap")
    return (first + np.arange(len(counts))) * BIN, density


def _peaks(axis: Floats, density: Floats, is_folded: bool, is_absolute: bool) -> list[Record]:
    places = find_peaks(np.tile(density, 3), prominence=LEAST_PROMINENCE * density.max())[0] - len(
        axis
    )
    peaks: list[Record] = []
    for place in places[(places >= 0) & (places < len(axis))]:
        cents = float(axis[place])
        share = float(density[np.abs(axis - cents) <= 40].sum() / density.sum())
        hz = float(to_hz(69 + cents / 100)) if is_absolute and not is_folded else None
        peaks.append(
            {
                "cents": cents,
                "hz": hz,
                "share": share,
                "interval_cents": cents - peaks[-1]["cents"] if peaks else None,
            }
        )
    return peaks


def _sharpest_change(share: Floats, cents: Floats, step: float) -> float:
    def sharpness(change: float) -> float:
        return np.square(histogram(cents - change * share)[1]).sum() * (1 - abs(change) / 1e4)

    return float(max(np.arange(-LARGEST_DRIFT, LARGEST_DRIFT + 1, step), key=sharpness))


def drift(time: Floats, cents: Floats) -> tuple[float | None, list[tuple[float, float]]]:
    """The change from first to last, and the offset of each of several windows."""
    time, cents = time[::4], cents[::4]
    share = (time - time[0]) / np.ptp(time)
    total = _sharpest_change(share, cents, BIN)
    # A few different notes can line up by chance. A real drift survives the loss of any part.
    parts = np.arange(len(time)) * 3 * CHECKS // len(time) % CHECKS
    others = [_sharpest_change(share[parts != k], cents[parts != k], 10) for k in range(CHECKS)]
    if abs(total) >= LARGEST_DRIFT or np.ptp([total, *others]) > LARGEST_DOUBT:
        return None, []
    level = cents - total * share
    axis, density = histogram(level)
    nudges, course = np.arange(-40.0, 41), []
    for window in np.array_split(np.arange(len(time)), WINDOWS):
        nudge = nudges[
            np.interp(level[window] - nudges[:, None], axis, density).sum(axis=1).argmax()
        ]
        course.append((float(time[window].mean()), float(total * share[window].mean() + nudge)))
    return total, course
