"""Each feature of a recording through each interface, from a clip to an hour."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any, get_args

import numpy as np
import soundfile
from playwright.sync_api import Page

from benchmarks.browser import chromium, signed_in
from benchmarks.datasets import data_folder, singing
from benchmarks.servers import MELOGRAPH, Server
from benchmarks.timing import Timetable, praat_pitch
from core.audio import Audio
from core.formats.writers import ExportFormat
from core.pipeline import analyse
from core.pitch import track
from core.settings import PitchSettings

LENGTHS = {"5 s": 5, "3 min": 180, "6 min": 360, "1 h": 3600}
READS = (
    "analysis",
    "pitch",
    "elements?limit=10000",
    "figure.png",
    "spectrogram.png",
    "playback.wav",
)


def in_python(timed: Timetable, audio: Audio) -> None:
    with timed("Praat's pitch track"):
        praat_pitch(audio)
    with timed("Python: `track`"):
        track(audio)
    with timed("Python: `track` with `melody`"):
        track(audio, PitchSettings(tracker="melody"))
    with timed("Python: `analyse`"):
        analyse(audio)


def by_command(timed: Timetable, path: Path) -> None:
    variants: dict[str, list[str]] = {"": [], " --figure": ["--figure", f"{path}.png"]}
    for name, options in variants.items():
        with timed(f"Command: `analyse{name}`"):
            subprocess.run([MELOGRAPH, "analyse", path, *options], check=True, capture_output=True)


def by_http(timed: Timetable, server: Server, path: Path) -> str:
    with timed("HTTP: upload and analyse"), path.open("rb") as file:
        uploaded = server.job("/v1/recordings", files={"audio": file})
    url, layers = f"/v1/recordings/{uploaded['id']}", uploaded["analysis"]["provenance"]["layers"]
    for read in READS:
        with timed(f"HTTP: `{read.split('?')[0]}`"):
            server.client.get(f"{url}/{read}").raise_for_status()
    with timed("HTTP: export in all 8 formats"):
        for name in get_args(ExportFormat):
            server.client.get(f"{url}/export/{name}").raise_for_status()
    with timed("HTTP: score a layer"):
        both = dict.fromkeys(["reference", "estimate"], layers["notes"]["id"])
        server.client.get(f"{url}/evaluation", params=both).raise_for_status()
    edits: dict[str, dict[str, Any]] = {
        "notes": {"op": "delete", "index": 0},
        "pitch": {"op": "retrack", "start": 1, "end": 2},
    }
    for kind, edit in edits.items():
        with timed(f"HTTP: correct the {kind}"):
            server.job(f"{url}/corrections", json={"layer": layers[kind]["id"], "edits": [edit]})
    return url


def in_browser(timed: Timetable, page: Page, address: str) -> None:
    with timed("Browser: open"):
        page.goto(address)
        page.wait_for_function("() => document.querySelector('canvas')?.dataset.tiles")
    page.keyboard.press("ArrowRight")
    with timed("Browser: edit and save"):
        with page.expect_response(lambda answer: "/corrections" in answer.url):
            page.keyboard.press("Delete")
        page.wait_for_function("() => document.querySelector('[role=status]').innerText == 'Saved'")


def main() -> None:
    voices, timed = singing(data_folder(__doc__), 360), Timetable()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), {}) as server,
        chromium() as browser,
    ):
        page, path = signed_in(browser, server.client), Path(folder, "singing.wav")
        for column, seconds in {"": 4, **LENGTHS}.items():
            timed.column = column
            audio = Audio(np.resize(voices.samples, seconds * voices.rate), voices.rate)
            soundfile.write(path, audio.samples, audio.rate)
            in_python(timed, audio)
            by_command(timed, path)
            url = by_http(timed, server, path)
            in_browser(timed, page, f"{server.url}/#{url.removeprefix('/v1')}")
            page.goto(server.url)
            with timed("HTTP: delete"):
                server.client.delete(url).raise_for_status()
    print(timed)


if __name__ == "__main__":
    main()
