"""One continuous glide from a held note to another, described by a logistic curve (Li 2.5.7)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.features import feature
from core.lazy import kernels, logistic
from core.ornaments.excursions import Glide, GlideFeatures, glide
from core.ornaments.transition import Anchor, Transition, direction
from core.units import HOP, Floats

MOVING_SLOPE = 0.861
"""Semitones per second: Yang's threshold for the duration of a transition."""

FEWEST_FRAMES = 6
CONTEXT_FRAMES = 8
LARGEST_ERROR = 0.12
GROWTH_PER_FRAME = (0.005, 3.0)
SKEW = (0.05, 20.0)


@dataclass(frozen=True)
class PortamentoFeatures(GlideFeatures):
    interval_semitones: float = feature(
        "semitones", "Distance between the medians of the two held regions."
    )
    growth_per_second: float = feature("1/s", "The logistic curve's G: the thesis's slope.")
    peak_slope_semitones_per_second: float = feature(
        "semitones/s", "The curve's signed slope at its inflection."
    )
    fit_duration_seconds: float = feature(
        "s", "Time for which the curve is steeper than 0.861 semitones a second."
    )
    fit_interval_semitones: float = feature(
        "semitones",
        "Distance between its asymptotes. A glide that runs on into a vibrato's first swing "
        "includes that swing.",
    )
    inflection_time: float = feature("0 to 1", "Where in that time the curve is steepest.")
    inflection_pitch: float = feature(
        "0 to 1", "The pitch there, from the lower asymptote (0) to the upper (1)."
    )
    fit_error_semitones: float = feature("semitones", "Root-mean-square error of the fit.")
    fit_from_semitones: float = feature("semitones", "The curve's L: its first asymptote.")
    fit_to_semitones: float = feature("semitones", "The curve's U: its last asymptote.")
    fit_middle_seconds: float = feature("s", "The curve's M: its inflection, from the start.")
    fit_skew: float = feature("ratio", "The curve's B, and its A. 1 is symmetric.")


def is_portamento(transition: Transition) -> bool:
    """It joins the held regions of two notes, and its largest slide leads towards the second."""
    if not (transition.before and transition.after) or transition.within_note:
        return False
    calm = transition.calm
    turns = kernels.turning_points(calm, transition.settings.distinct_semitones / 2)
    slides = np.diff(calm[[0, *turns, -1]])
    return transition.moves and bool(slides[np.abs(slides).argmax()] * transition.sign > 0)


def measure(transition: Transition) -> PortamentoFeatures:
    parts, change = glide(transition), transition.change
    between_notes: dict[str, Any] = {
        "direction": direction(change),
        "interval_semitones": abs(change),
    }
    return PortamentoFeatures(**parts.features | between_notes, **_fit(transition, parts))


def _fit(transition: Transition, parts: Glide) -> dict[str, Any]:
    main, sign = transition.semitones[parts.main], transition.sign
    earlier = None if "preparation" in parts.features else transition.before
    later = None if "overshoot" in parts.features else transition.after
    lead, lag = _level_frames(earlier, main[0], -sign)[::-1], _level_frames(later, main[-1], sign)
    values = np.concatenate([lead, main, lag])
    if len(values) < FEWEST_FRAMES:
        return {"null_reason": "The glide has too few frames for a logistic curve."}

    first, last, count = values[0], values[-1], len(values)
    slack = max(abs(last - first) / 4, 0.1)
    middle = float(np.argmin(np.abs(values - (first + last) / 2)))
    guess = [first, last, math.log(8 / len(main)), middle, 0.0]
    lower = [first - slack, last - slack, math.log(GROWTH_PER_FRAME[0]), 0, math.log(SKEW[0])]
    upper = [first + slack, last + slack, math.log(GROWTH_PER_FRAME[1]), count, math.log(SKEW[1])]
    best, error = logistic.fit(values, np.array(guess), np.array(lower), np.array(upper))
    start, end, log_growth, middle, log_skew = best.tolist()
    if error >= LARGEST_ERROR * abs(end - start) or not 0 < middle < count - 1:
        return {"null_reason": "The glide is not S-shaped.", "fit_error_semitones": error}
    if log_growth >= upper[2]:
        return {"null_reason": "The pitch jumps between two frames.", "fit_error_semitones": error}

    growth, skew = math.exp(log_growth) / HOP, math.exp(log_skew)
    share = (1 + skew) ** (-1 / skew)
    before, after = logistic.reach_of_slope(MOVING_SLOPE / (abs(end - start) * growth), skew)
    return {
        "growth_per_second": growth,
        "peak_slope_semitones_per_second": (end - start) * growth * share / (1 + skew),
        "fit_duration_seconds": (before + after) / growth,
        "fit_interval_semitones": abs(end - start),
        "inflection_time": before / (before + after),
        "inflection_pitch": share if end > start else 1 - share,
        "fit_error_semitones": error,
        "fit_from_semitones": start,
        "fit_to_semitones": end,
        "fit_middle_seconds": (middle - len(lead) + parts.main.start + 0.5) * HOP,
        "fit_skew": skew,
    }


def _level_frames(anchor: Anchor | None, edge: float, outward: float) -> Floats:
    """A little of a neighbour fixes the asymptote. A vibrato is followed only to its centre."""
    frames = anchor.frames[:CONTEXT_FRAMES] if anchor else np.empty(0)
    if not (anchor and anchor.extent):
        return frames
    furthest = np.maximum.accumulate(outward * frames)
    return outward * furthest.clip(outward * edge, max(outward * edge, outward * anchor.median))
