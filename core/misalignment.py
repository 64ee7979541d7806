"""Notices a layer that would fit its recording much better at another time."""

import numpy as np

from core.audio import Audio
from core.layers import PitchTrack
from core.units import Floats, Mask

LARGEST_SHIFT, SHIFT_STEP, LEAST_GAIN = 10.0, 0.01, 0.08


def pitch_against_audio(pitch: PitchTrack, audio: Audio) -> list[str]:
    """A remark if a supplied track would fit the loud passages much better at another time."""
    step = round(SHIFT_STEP * audio.rate)
    blocks = audio.samples[: len(audio.samples) // step * step].reshape(-1, step)
    if len(blocks) < 100 or not pitch.has_pitch:
        return []
    power = np.einsum("ij,ij->i", blocks, blocks)
    voiced = pitch.hz_at((np.arange(len(power)) + 0.5) * step / audio.rate) > 0
    return misalignment("pitch", voiced, power > np.quantile(power, 0.95) / 300, "audio")


def misalignment(kind: str, labelled: Mask, sounding: Mask, what: str) -> list[str]:
    reach = min(int(LARGEST_SHIFT / SHIFT_STEP), len(labelled) // 3)
    size = 1 << (len(labelled) + reach).bit_length()
    spectrum = np.fft.rfft(sounding, size) * np.fft.rfft(labelled, size).conj()
    shifts = np.arange(-reach, reach + 1)
    fits: Floats = np.fft.irfft(spectrum, size)[shifts] / max(labelled.sum(), 1)
    best = int(np.argmax(fits - 1e-6 * np.abs(shifts)))
    # Sparse labels fit somewhere by chance, so most of the misfit must go.
    if fits[best] - fits[reach] < max(LEAST_GAIN, 0.55 * (1 - fits[reach])):
        return []
    return [
        f"The {kind} layer disagrees with the {what}: {fits[reach]:.0%} of it fits, and "
        f"{fits[best]:.0%} would with an `offset` of {shifts[best] * SHIFT_STEP:+.2f} s."
    ]
