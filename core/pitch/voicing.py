"""The evidence that a frame is sung. Levels are relative, so the recording's gain has no effect.

The weights were fitted on seven of the singers in MIR-1K, together with noise and soft passages.
"""

import numpy as np

from core.units import HOP, Floats, Mask, Samples, to_semitones

FADE_DB_PER_SECOND = 1.0
LEVEL_FRAMES = 17
MAINS = to_semitones(np.outer([50.0, 60.0], [1, 2, 3]).ravel())
LEAST_HUM_FRAMES = 0.5 / HOP


def voicing_log_odds(aperiodicity: Samples, power: Samples, semitones: Samples) -> Floats:
    """Log-odds of voicing, from each frame's deepest dip, its power and its likeliest pitch."""
    level = _decibels(power)
    sung = np.pad(power * (aperiodicity < 0.4), LEVEL_FRAMES // 2)
    sung_level = _decibels(np.convolve(sung, np.full(LEVEL_FRAMES, 1 / LEVEL_FRAMES), "valid"))
    softness = np.maximum(_loudest_nearby(sung_level) - level, 0)

    # A rumble is periodic too, but it is both soft and far below the singer's register.
    clear = (aperiodicity < 0.2) & (level > sung_level.max() - 15)
    below_register = np.median(semitones[clear]) - semitones if clear.any() else 0.0
    rumble = np.clip(below_register - 8, 0, 7) * np.minimum(softness / 20, 1)

    log_odds: Floats = (
        6.0
        - 3.0 * aperiodicity
        + 4.5 * np.maximum(1 - aperiodicity / 0.15, 0)
        - 8.0 * np.maximum(aperiodicity - 0.45, 0)
        - 0.24 * softness
        - rumble
        - 15.0 * _is_hum(level, semitones, level < sung_level.max() - 15)
    )
    return log_odds


def _is_hum(level: Floats, semitones: Samples, is_soft: Mask) -> Mask:
    """Unlike a soft low note, hum is in tune with the mains, and hardly anything is quieter."""
    soft_level, soft_pitch = level[is_soft], semitones[is_soft]
    for mains in MAINS.tolist():
        is_near = np.abs(soft_pitch - mains) < 0.3
        count = np.count_nonzero(is_near)
        if count > LEAST_HUM_FRAMES and abs(np.median(soft_pitch[is_near]) - mains) < 0.04:
            floor = float(np.median(soft_level[is_near]))
            # Silence that was edited in is quieter still, by far.
            if np.count_nonzero((soft_level < floor - 4) & (soft_level > floor - 50)) < count / 4:
                is_mains = np.abs(semitones[:, None] - MAINS).min(axis=1) < 0.5
                return np.asarray(is_mains & (np.abs(level - floor) < 4))
    return np.zeros_like(is_soft)


def _decibels(power: Samples | Floats) -> Floats:
    decibels: Floats = 10 * np.log10(power + 1e-12, dtype=np.float64)
    return decibels


def _loudest_nearby(level: Floats) -> Floats:
    """The loudest level before or after each frame, fading with its distance."""
    fade = np.arange(len(level)) * HOP * FADE_DB_PER_SECOND
    past = np.maximum.accumulate(level + fade) - fade
    future = np.maximum.accumulate((level - fade)[::-1])[::-1] + fade
    loudest: Floats = np.maximum(past, future)
    return loudest
