"""A glide that touches other notes on its way."""

from dataclasses import dataclass

import numpy as np

from core.features import feature
from core.lazy import plateaus
from core.ornaments.excursions import GlideFeatures, glide
from core.ornaments.transition import Transition
from core.shape import trend
from core.units import HOP, Integers


@dataclass(frozen=True)
class GlissandoFeatures(GlideFeatures):
    interval_semitones: float = feature("semitones", "Distance from first pitch to last.")
    slope_semitones_per_second: float = feature(
        "semitones/s", "The signed interval over the duration (equation 4.4)."
    )
    touch_notes: int = feature("count", "Plateaus on the way.", 0)
    touch_note_durations_seconds: list[float] | None = feature("s", "Of each plateau.", None)
    step_intervals_semitones: list[float] | None = feature(
        "semitones", "The signed interval, divided at the median pitch of each touch note.", None
    )
    step_durations_seconds: list[float] | None = feature(
        "s", "The voiced duration, divided at the middle of each touch note.", None
    )


def is_glissando(transition: Transition) -> bool:
    """It leaves or reaches a held pitch, moves, pauses, and moves on in the same direction."""
    anchored = transition.before or transition.after
    if not anchored or transition.within_note or not transition.moves:
        return False
    return len(touch_notes(transition)) > 0


def touch_notes(transition: Transition) -> Integers:
    """The first and last frame of each."""
    main = glide(transition).main
    rising = transition.sign * transition.calm[main]
    found: Integers = plateaus.find_plateaus(rising, transition.settings.distinct_semitones)
    return found + int(main.start)


def measure(transition: Transition) -> GlissandoFeatures:
    semitones, duration = transition.semitones, transition.span.duration
    touches = touch_notes(transition)
    pitches = [trend(semitones[first : last + 1]).median for first, last in touches]
    middles = (touches.mean(axis=1) + 0.5) * HOP
    change = float(semitones[-1] - semitones[0])
    # A person's label may reach into a rest, which is no part of a step.
    sung = duration if duration < (len(semitones) + 1) * HOP else len(semitones) * HOP
    return GlissandoFeatures(
        **glide(transition).features,
        interval_semitones=abs(change),
        slope_semitones_per_second=change / duration,
        touch_notes=len(touches),
        touch_note_durations_seconds=((touches[:, 1] - touches[:, 0]) * HOP).tolist(),
        step_intervals_semitones=np.diff([semitones[0], *pitches, semitones[-1]]).tolist(),
        step_durations_seconds=np.diff([0, *middles, sung]).tolist(),
    )
