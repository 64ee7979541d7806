"""Each feature of a collection through each interface, from 10 to 1,000 recordings."""

import tempfile
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from benchmarks.browser import chromium, signed_in
from benchmarks.datasets import data_folder, singing
from benchmarks.servers import Server, until
from benchmarks.takes import add_annotations, write_takes
from benchmarks.timing import Timetable
from core.audio import Audio

SIZES = (10, 100, 1000)
STUDIES: dict[str, dict[str, Any]] = {
    "intonation": {},
    "style_map": {"colour_by": "role"},
    "tones": {},
    "tone_pairs": {},
    "imitation": {},
    "agreement": {},
    "trackers": {"annotator": "first", "trackers": ["auto"]},
    "comparison": {"group_by": "role"},
}


def by_command(timed: Timetable, server: Server, folder: Path) -> None:
    def run(name: str, *arguments: object) -> None:
        with timed(f"Command: {name}"):
            server.run(*arguments).check_returncode()

    importing = ["import", folder, "--url", server.url]
    run("`import`, with the analyses", *importing)
    run("`import` again", *importing)
    backup = folder.with_name("backup")
    run("`backup`", "backup", backup)
    run("`restore`", "restore", backup, "--data-dir", folder.with_name("restored"))
    run("`check`", "check")
    add_annotations(folder)
    run("`import` of two annotators' layers", *importing)


def by_http(timed: Timetable, server: Server, collection: str, query: Path) -> None:
    url = f"/v1/collections/{collection}"
    with timed("HTTP: list"):
        recordings = server.all("/v1/recordings", collection=collection)
    for name in ("csv", "xlsx", "parquet"):
        with timed(f"HTTP: `elements.{name}`"):
            server.client.get(f"{url}/export/elements.{name}").raise_for_status()
    for mode in ("melody", "sound"):
        for turn in ("first", "later"):
            with timed(f"HTTP: {turn} search by {mode}"):
                server.job(
                    f"{url}/search", files={"audio": query.read_bytes()}, data={"mode": mode}
                )
    for method in ("context", "pcu-hmm"):
        with timed(f"HTTP: teach `{method}`"):
            server.job("/v1/models", json={"collection": collection, "method": method})
    studies = []
    for kind, options in (STUDIES | {"imitation": {"model": recordings[0]["id"]}}).items():
        with timed(f"HTTP: `{kind}` study"):
            request = {"kind": kind, "collection": collection, **options}
            studies.append(server.job("/v1/studies", json=request)["id"])
    for name in ("all 8 reports", "all 8 reports again"):
        with timed(f"HTTP: {name}"):
            for study in studies:
                server.client.get(f"/v1/studies/{study}/report").raise_for_status()


def in_browser(timed: Timetable, page: Page, address: str, query: Path) -> None:
    with timed("Browser: open"):
        page.goto(address)
        page.wait_for_function("() => document.querySelector('td a')")
    with timed("Browser: filter"):
        page.get_by_label("Search").fill("role=b")
        page.wait_for_function("() => document.querySelector('td a').innerText != 'take0'")
    with timed("Browser: export `elements.csv`"), page.expect_download() as download:
        page.get_by_text("Export ▾").click()
        page.locator("a[href$='elements.csv']").click()
        download.value.path()
    page.goto(f"{address}/search")
    page.get_by_role("button", name="Record").wait_for()
    with timed("Browser: search"):
        page.locator("input[type=file]").set_input_files(query)
        page.wait_for_function("() => document.querySelector('td a')")
    page.goto(f"{address}/studies")
    page.get_by_label("Group by").select_option("role")
    with timed("Browser: `comparison` study, to its report"):
        page.get_by_role("button", name="Run study").click()
        page.wait_for_function("() => frames[0]?.document.querySelector('h1')")


def upload_in_browser(timed: Timetable, server: Server, page: Page, folder: Path) -> None:
    collection = server.client.post("/v1/collections", json={"name": "dropped"}).json()["id"]
    page.goto(f"{server.url}/#/collections/{collection}")
    page.get_by_role("button", name="Choose a folder").wait_for()
    with timed("Browser: upload the folder, with the analyses"):
        page.locator("input[type=file]").last.set_input_files(folder)
        page.get_by_role("button", name="Upload").click()
        page.wait_for_function("() => !document.querySelector('.plan').hasChildNodes()")
        until(server.is_idle)


def main() -> None:
    voices, timed = singing(data_folder(__doc__), 300, 16_000), Timetable()
    for count in SIZES:
        with (
            tempfile.TemporaryDirectory() as root,
            Server(Path(root), {}) as server,
            chromium() as browser,
        ):
            timed.column, folder = f"{count:,}", Path(root, "takes")
            page, query = signed_in(browser, server.client), folder / "take0.wav"
            page.set_default_timeout(600_000)
            until(server.is_idle)
            write_takes(folder, voices, count)
            by_command(timed, server, folder)
            collection = server.all("/v1/collections")[-1]["id"]
            by_http(timed, server, collection, query)
            in_browser(timed, page, f"{server.url}/#/collections/{collection}", query)
            write_takes(Path(root, "others"), Audio(voices.samples[1:], voices.rate), count)
            upload_in_browser(timed, server, page, Path(root, "others"))
    print(timed)


if __name__ == "__main__":
    main()
