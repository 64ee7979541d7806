"""Other people's trackers and separators, each an optional extra."""

from collections.abc import Callable

import numpy as np

from core.audio import Sound, excerpts
from core.layers import PitchTrack
from core.progress import Progress
from core.units import Floats, Samples

FRAMES, MARGIN = 4000, 200


def in_excerpts(
    sound: Sound,
    rate: int,
    step: int,
    track: Callable[[Samples], tuple[float, Floats, Floats]],
    progress: Progress,
) -> PitchTrack:
    """`track` gives its first time, and the Hz and confidence of frames `step` apart."""
    hop, parts, start = step / rate, [], 0.0
    for first, samples, own in excerpts(sound, rate, FRAMES * hop, MARGIN * hop):
        progress("tracking pitch", first / rate / max(sound.duration, 1))
        start, *columns = track(samples)
        frames = -(-own.stop // step)
        padded = np.pad(np.array(columns, np.float64), [(0, 0), (0, frames)])
        parts.append(padded[:, own.start // step : frames])
    hz, confidence = np.hstack(parts)
    return PitchTrack(start, hop, hz, confidence.clip(0, 1))
