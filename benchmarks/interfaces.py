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
from benchmarks.servers import MELOGRAPH, Server, until
from benchmarks.timing import Timetable, praat_pitch
from core.audio import Audio
from core.formats.writers import ExportFormat
from core.pipeline import analyse
from core.pitch import track
from core.settings import PitchSettings

STATUS = "document.querySelector('[role=status]').innerText"
LENGTHS = {"5 s": 5, "3 min": 180, "6 min": 360, "1 h": 3600}
READS = ("analysis", "pitch", "elements?limit=10000")
CACHED = ("figure.png", "spectrogram.png", "playback.wav")
RUNS = 3
"""For quick tasks that leave nothing behind."""


def in_python(timed: Timetable, audio: Audio) -> None:
    with timed("Praat's pitch track"):
        praat_pitch(audio)
    for _ in range(RUNS):
        with timed("Python: `track`"):
            track(audio)
        with timed("Python: `analyse`"):
            analyse(audio)
    with timed("Python: `track` with `melody`"):
        track(audio, PitchSettings(tracker="melody"))


def by_command(timed: Timetable, path: Path) -> None:
    variants: dict[str, list[str]] = {"": [], " --figure": ["--figure", f"{path}.png"]}
    for name, options in variants.items():
        with timed(f"Command: `analyse{name}`"):
            subprocess.run([MELOGRAPH, "analyse", path, *options], check=True, capture_output=True)


def by_http(timed: Timetable, server: Server, path: Path) -> str:
    with timed("HTTP: upload and analyse"), path.open("rb") as file:
        uploaded = server.job("/v1/recordings", files={"audio": file})
    url, layers = f"/v1/recordings/{uploaded['id']}", uploaded["analysis"]["provenance"]["layers"]
    for read in READS * RUNS + CACHED:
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
    pitch = {"pitch": server.client.get(f"{url}/export/tony").content}
    with timed("HTTP: preview a pitch file"):
        server.client.post("/v1/preview", files=pitch).raise_for_status()
    with timed("HTTP: upload it as a layer, and analyse"):
        server.job(f"{url}/layers", files=pitch)
    passage = {"recording": uploaded["id"], "start": 0, "end": 4}
    with timed("HTTP: search for a passage"):
        fields = {name: (None, str(value)) for name, value in passage.items()}
        server.job(f"/v1/collections/{uploaded['collection']}/search", files=fields)
    return url


def in_browser(timed: Timetable, page: Page, address: str, path: Path) -> None:
    page.goto(address)
    page.get_by_role("button", name="Choose files").wait_for()
    with timed("Browser: upload and analyse"):
        page.locator("input[type=file]").first.set_input_files(path)
        page.get_by_role("button", name="Upload").click()
        page.wait_for_function(
            "() => document.querySelector('main').innerText.includes('analysed')"
        )
    with timed("Browser: open"):
        page.get_by_role("link", name=path.stem).click()
        page.wait_for_function("() => document.querySelector('canvas')?.dataset.tiles")
    with timed("Browser: start to play"):
        page.keyboard.press("Space")
        page.wait_for_function(
            "() => document.querySelector('[role=timer]').innerText > '0:00.000'"
        )
    page.keyboard.press("Space")
    with timed("Browser: export a TextGrid"), page.expect_download() as download:
        page.get_by_text("Export ▾").click()
        page.get_by_role("link", name="Praat TextGrid").click()
        download.value.path()
    page.locator("canvas").focus()
    page.keyboard.press("ArrowRight")
    with timed("Browser: edit and save"):
        with page.expect_response(lambda answer: "/corrections" in answer.url):
            page.keyboard.press("Delete")
        page.wait_for_function(f"() => /Saved|Analysing/.test({STATUS})")
    page.wait_for_function(f"() => {STATUS} == 'Saved'")


def main() -> None:
    voices, timed = singing(data_folder(__doc__), 360), Timetable()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), {}) as server,
        chromium() as browser,
    ):
        page, path = signed_in(browser, server.client), Path(folder, "singing.wav")
        page.set_default_timeout(300_000)
        for column, seconds in {"": 4, **LENGTHS}.items():
            timed.column = column
            audio = Audio(np.resize(voices.samples, seconds * voices.rate), voices.rate)
            soundfile.write(path, audio.samples, audio.rate)
            in_python(timed, audio)
            by_command(timed, path)
            url = by_http(timed, server, path)
            with timed("HTTP: delete"):
                server.client.delete(url).raise_for_status()
            collection = server.client.post("/v1/collections", json={"name": "one"}).json()["id"]
            in_browser(timed, page, f"{server.url}/#/collections/{collection}", path)
            page.goto(server.url)
            until(server.is_idle)
    print(timed)


if __name__ == "__main__":
    main()
