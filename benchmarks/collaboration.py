"""A correction, a long pitch file and a large export, as a lab's users meet them."""

import io
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.datasets import data_folder, singing, wav
from benchmarks.servers import Server, peak_megabytes
from benchmarks.timing import cpu_seconds, praat_pitch
from core.formats import read_layer
from core.formats.writers import WRITERS, ExportFormat
from core.formats.writing import Annotated
from core.layers import PitchTrack
from core.pitch import track

ROWS = 500_000


def parsing(pitch: PitchTrack) -> None:
    hour = PitchTrack(0, pitch.hop, np.resize(pitch.hz, int(3600 / pitch.hop)).round(3))
    files: dict[ExportFormat, bytes] = {
        name: WRITERS[name].write(Annotated("hour", 3600, hour, {}), "pitch")
        for name in ("tony", "pitchtier", "svl", "jams")
    }
    peer = cpu_seconds(lambda: np.genfromtxt(io.BytesIO(files["tony"]), delimiter=","), 1)
    for name, data in files.items():
        seconds = cpu_seconds(lambda data=data: read_layer(data, "pitch"), 3)  # type: ignore[misc]
        print(f"An hour as {name}: {seconds:.2f} s, {seconds / peer:.2f} of genfromtxt on the CSV")


def correcting(server: Server, audio: bytes, praat: float) -> None:
    body = server.job("/v1/recordings", files={"audio": audio})
    url, analysis = f"/v1/recordings/{body['id']}", body["analysis"]
    edits = {
        "pitch": {"op": "shift_octave", "start": 10, "end": 11},
        "notes": {"op": "delete", "index": 5},
    }
    for kind, edit in edits.items():
        for wait in (60, 0):
            times = []
            for turn in range(5):
                step = edit | ({"octaves": (-1) ** turn} if kind == "pitch" else {})
                request = {"layer": analysis["provenance"]["layers"][kind]["id"], "edits": [step]}
                began = time.perf_counter()
                answer = server.client.post(f"{url}/corrections?wait={wait}", json=request).json()
                server.client.get(f"/v1/jobs/{answer['job']['id']}?wait=60")
                server.client.get(f"{url}/notes")
                times.append(time.perf_counter() - began)
                analysis = server.client.get(f"{url}/analysis").json()
            seconds = float(np.median(times))
            print(
                f"Correcting the {kind} of 5 minutes, wait={wait}: {seconds:.2f} s, "
                f"{seconds / praat:.2f} of Praat's track"
            )


def exporting(server: Server, pitch: PitchTrack) -> None:
    collection = server.client.post("/v1/collections", json={"name": "large"}).json()["id"]
    long = PitchTrack(0, pitch.hop, np.tile(pitch.hz, 24).round(2))
    data, rows = WRITERS["tony"].write(Annotated("long", 0, long, {}), "pitch"), 0
    while rows < ROWS:
        answer = server.job(
            "/v1/recordings", files={"pitch": data}, data={"collection": collection}
        )
        rows += answer["analysis"]["summary"]["totals"]["elements"]
    for name in ("csv", "parquet", "xlsx"):
        server.kill()
        server.start()
        began = time.perf_counter()
        with server.client.stream(
            "GET", f"/v1/collections/{collection}/export/elements.{name}"
        ) as response:
            size = sum(map(len, response.raise_for_status().iter_bytes()))
        print(
            f"{rows:,} elements as {name}: {size >> 20} MB in {time.perf_counter() - began:.0f} s, "
            f"with {peak_megabytes(server.api())} MB of memory in the API process"
        )


def main() -> None:
    audio = singing(data_folder(__doc__), 300)
    parsing(track(audio))
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), {}) as server:
        correcting(server, wav(audio), cpu_seconds(lambda: praat_pitch(audio), 1))
        exporting(server, track(audio))


if __name__ == "__main__":
    main()
