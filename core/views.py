"""Pictures of sound at any zoom. Each column reads only the samples around its own time."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path

import numpy as np
import soundfile
from PIL import Image
from scipy import fft

from core.audio import BLOCK
from core.units import Samples, to_hz

COLUMNS = 512
LOWEST, HIGHEST, ROWS_PER_SEMITONE = 24, 108, 5
WINDOW_SECONDS = 0.07
RANGE_DB = 62
LONGEST_EXCERPT = 4096


def _excerpts(file: soundfile.SoundFile, firsts: np.ndarray, length: int) -> Samples:
    rows = np.zeros((len(firsts), length), np.float32)
    for row, first in zip(rows, firsts.tolist(), strict=True):
        if -length < first < file.frames:
            file.seek(max(first, 0))
            file.read(out=row[max(-first, 0) :], fill_value=0)
    return rows


@lru_cache(64)
def loudest(path: Path) -> float:
    """From a sample of the recording, so that all its views have one scale."""
    with soundfile.SoundFile(path) as file:
        sample = _excerpts(file, np.linspace(0, file.frames, 256).astype(np.int64), 2048)
    return _peak(sample) or 1.0


def _peak(samples: Samples) -> float:
    return float(np.abs(samples).max(initial=0))


def spectrogram(path: Path, start: float, end: float) -> bytes:
    """A grey PNG, darker where louder. Its rows are even steps of pitch, from the top."""
    with soundfile.SoundFile(path) as file:
        rate, window = file.samplerate, int(WINDOW_SECONDS * file.samplerate)
        centres = (start + (np.arange(COLUMNS) + 0.5) * (end - start) / COLUMNS) * rate
        frames = _excerpts(file, centres.astype(np.int64) - window // 2, window)
    size = 1 << window.bit_length()
    taper = (np.hanning(window) * 4 / window / loudest(path)).astype(np.float32)
    pitches = (
        HIGHEST - (np.arange((HIGHEST - LOWEST) * ROWS_PER_SEMITONE) + 0.5) / ROWS_PER_SEMITONE
    )
    bins = (to_hz(pitches) * size / rate).clip(0, size // 2 - 1)
    below = bins.astype(np.int64)
    beyond = (bins - below).astype(np.float32)
    magnitudes = np.abs(fft.rfft(frames * taper, size)[:, : below.max() + 2])
    levels = magnitudes[:, below] * (1 - beyond) + magnitudes[:, below + 1] * beyond
    darkness = (1 + 20 * np.log10(levels.T + 1e-9) / RANGE_DB).clip(0, 1) ** 1.6
    image = BytesIO()
    Image.fromarray((255 * (1 - darkness)).astype(np.uint8)).save(image, "PNG", compress_level=1)
    return image.getvalue()


def waveform(path: Path, start: float, end: float) -> tuple[Samples, Samples]:
    """The lowest and highest sample of each column. A wide column shows those of its beginning."""
    with soundfile.SoundFile(path) as file:
        step = (end - start) * file.samplerate / COLUMNS
        firsts = (start * file.samplerate + step * np.arange(COLUMNS)).astype(np.int64)
        rows = _excerpts(file, firsts, min(int(step) + 1, LONGEST_EXCERPT)) / loudest(path)
    return rows.min(axis=1), rows.max(axis=1)


def write_playable(path: Path, target: Path) -> None:
    """Plain WAV, in which a browser seeks exactly, and which holds the very samples analysed."""
    gain = 0.9 / (max(map(_peak, soundfile.blocks(path, BLOCK, dtype="float32")), default=0) or 1)
    with soundfile.SoundFile(
        target, "w", soundfile.info(path).samplerate, 1, "PCM_16", format="WAV"
    ) as file:
        for block in soundfile.blocks(path, BLOCK, dtype="float32"):
            file.write(block * gain)
