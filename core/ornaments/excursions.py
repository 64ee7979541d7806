"""Overshoot and preparation: moves beyond the target, or away from it before setting out."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from core.features import feature
from core.ornaments.transition import Anchor, Direction, Transition, direction
from core.shape import trend
from core.units import HOP, Floats


@dataclass(frozen=True)
class GlideFeatures:
    """What a glissando, a portamento and a slide have in common."""

    duration_seconds: float = feature("s", "End less start, with any overshoot and preparation.")
    direction: Direction | None = feature(
        "", "`up` or `down`: from first pitch to last, or for a portamento from note to note.", None
    )
    overshoot: bool = feature("", "Whether the pitch passes the target and comes back.", False)
    overshoot_duration_seconds: float = feature("s", "From the turning point back to the target.")
    overshoot_interval_semitones: float = feature("semitones", "Size of that correction.")
    overshoot_slope_semitones_per_second: float = feature(
        "semitones/s", "Slope of a least-squares line through the correction."
    )
    preparation: bool = feature("", "Whether the pitch first moves away from the target.", False)
    preparation_duration_seconds: float = feature("s", "From setting out to the turning point.")
    preparation_interval_semitones: float = feature("semitones", "Size of that move.")
    preparation_slope_semitones_per_second: float = feature(
        "semitones/s", "Slope of a least-squares line through the preparation."
    )
    null_reason: str | None = feature("", "Why features have no value.", None)


class Excursion(NamedTuple):
    turn: int
    """Frames between the turning point and the nearer end of the transition."""
    semitones: Floats
    """In order of time."""


class Glide(NamedTuple):
    main: slice
    """The transition's frames between its preparation and its overshoot."""
    features: dict[str, Any]


def overshoot(transition: Transition) -> Excursion | None:
    """The pitch passes the target's median, and its vibrato, by the margin, and then returns."""
    if transition.after is None:
        return None
    return _excursion(transition, transition.after, order=1)


def preparation(transition: Transition) -> Excursion | None:
    """The same backwards in time, from the note before or else from the transition's start."""
    origin = transition.before or Anchor(float(transition.calm[0]), 0.0, np.empty(0))
    return _excursion(transition, origin, order=-1)


@lru_cache(1)  # One rule after another asks for it.
def glide(transition: Transition) -> Glide:
    features: dict[str, Any] = {
        "duration_seconds": transition.span.duration,
        "direction": direction(transition.semitones[-1] - transition.semitones[0]),
    }
    found = {"preparation": preparation(transition), "overshoot": overshoot(transition)}
    lead, lag = (excursion.turn if excursion else 0 for excursion in found.values())
    for name, excursion in found.items():
        if excursion:
            frames = excursion.semitones
            features[name] = True
            features[f"{name}_duration_seconds"] = (len(frames) - 1) * HOP
            features[f"{name}_interval_semitones"] = abs(float(frames[-1] - frames[0]))
            features[f"{name}_slope_semitones_per_second"] = trend(frames).slope
    count = len(transition.semitones)
    return Glide(slice(lead, count - lag) if lead + lag < count - 1 else slice(0, count), features)


def _excursion(transition: Transition, anchor: Anchor, order: int) -> Excursion | None:
    if not transition.moves:
        return None
    margin, sign = transition.settings.excursion_semitones, transition.sign * order
    calm = transition.calm[::order]
    turn = int(calm.argmax() if sign > 0 else calm.argmin())
    height = sign * (calm[turn] - anchor.median) - anchor.extent
    if height <= margin:
        return None
    # The end of the way back is gentle, so it often lies inside the held region.
    onward = np.concatenate([transition.semitones[::order][turn:], anchor.frames])
    back = np.flatnonzero(sign * (onward - anchor.median) - anchor.extent <= height / 10)
    if not len(back) or back[0] == 0:
        return None
    return Excursion(len(calm) - 1 - turn, onward[: back[0] + 1][::order])
