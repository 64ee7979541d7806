"""Speed through Python, the command line and HTTP, against Praat's pitch track alone."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.datasets import data_folder, singing
from benchmarks.servers import MELOGRAPH, Server
from benchmarks.timing import cpu_seconds, praat_pitch
from core.audio import Audio
from core.pipeline import analyse
from core.pitch import track

RUNS = 6


def wall_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return float(np.median(times[1:]))


def report(audio: Audio, server: Server, path: Path) -> str:
    def upload() -> None:
        # Other bytes each time, or the server would reuse the decoded samples.
        data = path.read_bytes()[:-4] + np.random.default_rng().bytes(4)
        server.job("/v1/recordings", files={"audio": data})

    soundfile.write(path, audio.samples, audio.rate)
    praat = cpu_seconds(lambda: praat_pitch(audio), 3)
    tracker, pipeline = cpu_seconds(lambda: track(audio)), cpu_seconds(lambda: analyse(audio))
    command = wall_seconds(
        lambda: subprocess.run([MELOGRAPH, "analyse", path], check=True, capture_output=True)
    )
    upload()
    before, http = server.cpu_seconds(), wall_seconds(upload)
    served = (server.cpu_seconds() - before) / RUNS
    return (
        f"| {audio.duration:.0f} s | {praat:.3f} s | {praat / tracker:.1f}× | "
        f"{praat / pipeline:.1f}× | {http:.2f} s | {served / praat:.2f} | {command:.2f} s |"
    )


def main() -> None:
    data = data_folder(__doc__)
    print("| Audio | Praat | Tracker | Pipeline | HTTP | Its CPU, of Praat's | Command line |")
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), {}) as server:
        for seconds in (5, 30, 180):
            print(report(singing(data, seconds), server, Path(folder, "singing.wav")))


if __name__ == "__main__":
    main()
