"""librosa's pYIN on our frame grid, in overlapping excerpts so that memory stays bounded."""

import librosa
import numpy as np
import soxr

from core.audio import Audio
from core.layers import PitchTrack
from core.librosa_lock import compiling_alone
from core.progress import Progress
from core.settings import PitchSettings
from core.units import HOP

RATE = 22_050
EXCERPT_FRAMES = 2048
CONTEXT_FRAMES = 128

with compiling_alone():
    librosa.pyin(np.zeros(4096, np.float32), sr=RATE, fmin=200, fmax=400)


def track(audio: Audio, settings: PitchSettings, progress: Progress) -> PitchTrack:
    step = round(HOP * audio.rate)
    frames = len(audio.samples) // step + 1
    gain = 1 / (audio.peak or 1.0)
    hz, confidence = np.full(frames, np.nan), np.zeros(frames)
    for first in range(0, frames, EXCERPT_FRAMES):
        progress("tracking pitch", first / frames)
        end = min(first + EXCERPT_FRAMES, frames)
        lead = min(first, CONTEXT_FRAMES)
        excerpt = audio.samples[(first - lead) * step : (end + CONTEXT_FRAMES) * step] * gain
        f0, _, probability = librosa.pyin(
            soxr.resample(np.pad(excerpt, (0, step)), audio.rate, RATE),
            sr=RATE,
            fmin=settings.min_hz,
            fmax=settings.max_hz,
            # The frame must hold two of the longest periods.
            frame_length=1024 if settings.min_hz > 44 else 2048,
            hop_length=round(HOP * RATE),
        )
        kept = slice(lead, lead + end - first)
        hz[first:end], confidence[first:end] = f0[kept], probability[kept]
    return PitchTrack(start=0.0, hop=HOP, hz=hz, confidence=confidence)
