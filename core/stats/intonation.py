"""Which pitches are held, and how they drift. No tuning system is assumed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.errors import InputError
from core.layers import Segment
from core.progress import Progress
from core.stats.corpus import Outcome, Performance, Record, plot, value_of
from core.stats.requests import Intonation
from core.stats.tuning import (
    BIN,
    LARGEST_DOUBT,
    SMOOTHING,
    drift,
    histogram,
    peaks_of,
)
from core.units import HOP, Floats, to_hz, to_semitones

ORIGINS = {
    "absolute": "440 Hz",
    "tonic": "each recording's tonic",
    "strongest": "each recording's most held pitch",
}
FEWEST_REGIONS, SHORTEST_SPAN, PLOTTED = 10, 10.0, 12


@dataclass(frozen=True, eq=False)
class Held:
    """The frames of a performance's held regions. Cents are from 440 Hz."""

    performance: Performance
    time: Floats
    cents: Floats
    regions: int

    @cached_property
    def strongest(self) -> float:
        axis, density = histogram(self.cents)
        return float(axis[density.argmax()])

    @cached_property
    def drift(self) -> tuple[float | None, list[tuple[float, float]]]:
        is_enough = self.regions >= FEWEST_REGIONS and np.ptp(self.time) >= SHORTEST_SPAN
        return drift(self.time, self.cents) if is_enough else (None, [])

    @property
    def about(self) -> Record:
        return {"recording": self.performance.recording, "name": self.performance.name}

    def relative_to(self, origin: str) -> Floats:
        zeros = {"absolute": 0.0, "tonic": _tonic(self.performance), "strongest": self.strongest}
        if (zero := zeros[origin]) is None:
            raise InputError(
                f"{self.performance.name} has no `tonic` in Hz. Add it, or choose another "
                "`relative_to`."
            )
        return self.cents - zero


def intonation(
    performances: Sequence[Performance], request: Intonation, progress: Progress
) -> Outcome:
    held = []
    for number, performance in enumerate(performances):
        progress("reading held regions", number / len(performances))
        if len((found := _held_frames(performance)).time):
            held.append(found)
    if not held:
        raise InputError("No recording has a held region.")
    origin = _usual_origin(held) if request.relative_to == "auto" else request.relative_to
    pooled = np.concatenate([one.relative_to(origin) for one in held])
    axis, density = histogram(pooled, fold=request.fold_octaves)
    peaks = peaks_of(axis, density, in_hz=origin == "absolute" and not request.fold_octaves)
    recordings = list(map(_summary, held))
    methods = (
        f"The frames of held regions in {len(held)} recordings, with a vibrato counted at its "
        f"centre, were gathered in bins of {BIN:g} cents from {ORIGINS[origin]} and smoothed by a "
        f"Gaussian of {SMOOTHING:g} cents. Drift is the linear change that makes a recording's "
        "histogram sharpest, and is not removed. It is given only if leaving out any quarter of "
        f"the frames keeps it within {LARGEST_DOUBT} cents."
    )
    bins = zip(axis.tolist(), density.tolist(), strict=True)
    tables = {
        "peaks": peaks,
        "drift": recordings,
        "drift_course": [
            one.about | {"time": time, "cents": cents}
            for one in held
            for time, cents in one.drift[1]
        ],
        "histogram": [{"cents": x, "seconds_per_cent": y} for x, y in bins],
    }
    plots = {"histogram": _histogram_plot(axis, density, peaks, origin), "drift": _drift_plot(held)}
    result = {"relative_to": origin, "peaks": peaks, "recordings": recordings}
    left_out = {
        "recordings without a held region": len(performances) - len(held),
        "recordings too short or too varied to show drift": sum(not one.drift[1] for one in held),
    }
    return Outcome(result, methods, tables, plots, left_out=Counter(left_out))


def _usual_origin(held: list[Held]) -> str:
    if all(_tonic(one.performance) is not None for one in held):
        return "tonic"
    return "absolute" if len(held) == 1 else "strongest"


def _summary(held: Held) -> Record:
    total = held.drift[0]
    return held.about | {
        "held_seconds": len(held.time) * HOP,
        "strongest_hz": float(to_hz(69 + held.strongest / 100)),
        "drift_cents": total,
        "drift_cents_per_minute": total and 60 * total / float(np.ptp(held.time)),
    }


def _histogram_plot(axis: Floats, density: Floats, peaks: list[Record], origin: str) -> Record:
    panel = {
        "title": "Held pitch",
        "x": axis.tolist(),
        "lines": {"": density.tolist()},
        "labels": [f"cents from {ORIGINS[origin]}", "seconds per cent"],
        "marks": [peak["cents"] for peak in peaks],
    }
    return plot("lines", [panel], "Lines mark the peaks.")


def _drift_plot(held: list[Held]) -> Record:
    panels = [
        {
            "title": one.performance.name,
            "x": [time for time, _ in course],
            "lines": {"": [cents for _, cents in course]},
            "labels": ["time (s)", "cents"],
        }
        for one in held[:PLOTTED]
        if (course := one.drift[1])
    ]
    return plot("small lines", panels, "How far the held pitches have moved since the start.")


def _held_frames(performance: Performance) -> Held:
    contour = performance.contour()
    pitch, is_held = contour.smooth.copy(), np.zeros(len(contour.smooth), bool)
    for start, end, kind, _, _, features in performance.rows("elements"):
        if kind == "modulating" and features["median_semitones"]:
            pitch[contour.frames(Segment(start, end))] = features["median_semitones"]
    regions = [region for region in performance.segments("regions") if region.type == "held"]
    for region in regions:
        is_held[contour.frames(region)] = True
    frames = np.flatnonzero(is_held & contour.tracked)
    return Held(performance, frames * HOP, 100 * (pitch[frames] - 69), len(regions))


def _tonic(performance: Performance) -> float | None:
    text = value_of(performance.metadata, "tonic") or ""
    try:
        hz = float(text.lower().removesuffix("hz").replace(",", "."))
    except ValueError:
        return None
    return 100 * (float(to_semitones(hz)) - 69) if 20 < hz < 5000 else None
