"""Each feature of a collection through each interface, from 10 to 1,000 recordings."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import soundfile
from playwright.sync_api import Page

from benchmarks.browser import chromium, signed_in
from benchmarks.datasets import data_folder, singing
from benchmarks.servers import MELOGRAPH, Server
from benchmarks.timing import Timetable
from core.audio import Audio

SIZES, SECONDS = (10, 100, 1000), 10
STUDIES: dict[str, dict[str, Any]] = {
    "intonation": {},
    "style_map": {"colour_by": "role"},
    "tones": {},
    "comparison": {"group_by": "role"},
}


def write_folder(folder: Path, voices: Audio, count: int) -> None:
    """Different excerpts, with made-up syllables and metadata."""
    folder.mkdir()
    step = (len(voices.samples) - SECONDS * voices.rate) // count
    for n in range(count):
        excerpt = voices.samples[n * step + count :][: SECONDS * voices.rate]
        soundfile.write(folder / f"take{n}.wav", excerpt, voices.rate)
        rows = "".join(
            f"{i / 2},{i / 2 + 0.5},s{(n + i) % 50},{1 + (n * i + i) % 4}\n" for i in range(20)
        )
        (folder / f"take{n}_syllables.csv").write_text(f"start,end,label,tone\n{rows}")
    rows = "".join(f"take{n},singer{n % 100},{'ab'[n % 2]}\n" for n in range(count))
    (folder / "recordings.csv").write_text(f"recording,singer,role\n{rows}")


def by_command(timed: Timetable, server: Server, folder: Path) -> str:
    remote = ["--url", server.url, "--token", "test-token"]
    commands: dict[str, list[Any]] = {
        "`import`, with the analyses": ["import", folder, *remote],
        "`import` again": ["import", folder, *remote],
        "`backup`": ["backup", folder.with_name("backup")],
        "`check`": ["check"],
    }
    for name, arguments in commands.items():
        with timed(f"Command: {name}"):
            command = [MELOGRAPH, *arguments]
            subprocess.run(command, env=server.environment, check=True, capture_output=True)
    return str(server.all("/v1/collections")[-1]["id"])


def by_http(timed: Timetable, server: Server, collection: str, query: Path) -> None:
    url = f"/v1/collections/{collection}"
    with timed("HTTP: list"):
        server.all("/v1/recordings", collection=collection)
    for name in ("csv", "xlsx"):
        with timed(f"HTTP: `elements.{name}`"):
            server.client.get(f"{url}/export/elements.{name}").raise_for_status()
    for turn in ("first search", "later search"):
        with timed(f"HTTP: {turn}"):
            server.job(f"{url}/search", files={"audio": query.read_bytes()})
    for kind, options in STUDIES.items():
        with timed(f"HTTP: `{kind}` study"):
            study = server.job(
                "/v1/studies", json={"kind": kind, "collection": collection, **options}
            )
    for turn in ("its report", "its report again"):
        with timed(f"HTTP: {turn}"):
            server.client.get(f"/v1/studies/{study['id']}/report").raise_for_status()


def in_browser(timed: Timetable, page: Page, address: str) -> None:
    with timed("Browser: open"):
        page.goto(address)
        page.wait_for_function("() => document.querySelector('td a')")
    with timed("Browser: filter"):
        page.get_by_label("Search").fill("role=b")
        page.wait_for_function("() => document.querySelector('td a').innerText != 'take0'")


def main() -> None:
    voices, timed = singing(data_folder(__doc__), 300, 16_000), Timetable()
    for count in SIZES:
        with (
            tempfile.TemporaryDirectory() as root,
            Server(Path(root), {}) as server,
            chromium() as browser,
        ):
            timed.column, folder = f"{count:,}", Path(root, "takes")
            write_folder(folder, voices, count)
            collection = by_command(timed, server, folder)
            by_http(timed, server, collection, folder / "take0.wav")
            page = signed_in(browser, server.client)
            in_browser(timed, page, f"{server.url}/#/collections/{collection}")
    print(timed)


if __name__ == "__main__":
    main()
