"""Ways to time work, and Praat, which is timed beside it in the same run."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import parselmouth
from threadpoolctl import threadpool_limits

from core.audio import Audio
from core.layers import PitchTrack
from core.units import HOP


def cpu_seconds(work: Callable[[], Any], repeats: int = 5) -> float:
    """The median of several warm runs."""
    times = []
    with threadpool_limits(1):
        work()
        for _ in range(repeats):
            began = time.process_time()
            work()
            times.append(time.process_time() - began)
    return float(np.median(times))


class Timetable:
    """Elapsed seconds by task and size, as the median of its runs. An unnamed column warms up."""

    def __init__(self) -> None:
        self.column = ""
        self._rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    @contextmanager
    def __call__(self, task: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        if self.column:
            self._rows[task][self.column].append(time.perf_counter() - began)

    def __str__(self) -> str:
        """The last column is the growth between the two largest sizes."""
        lines = [["Seconds", *next(iter(self._rows.values())), "Growth"]]
        for task, row in self._rows.items():
            times = [float(np.median(runs)) for runs in row.values()]
            lines.append(
                [
                    task,
                    *(f"{t:.2f}" if t >= 0.005 else "<0.01" for t in times),
                    f"{times[-1] / times[-2]:.1f}×",
                ]
            )
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def praat_pitch(audio: Audio) -> PitchTrack:
    sound = parselmouth.Sound(audio.samples.astype(np.float64), audio.rate)
    pitch = sound.to_pitch_ac(time_step=HOP, pitch_floor=65, pitch_ceiling=1500)
    return PitchTrack(pitch.x1, HOP, pitch.selected_array["frequency"])
