"""How fast the workbench draws, in headless Chromium without a graphics card."""

import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from benchmarks.browser import chromium, signed_in
from benchmarks.datasets import data_folder, repeated, singing, wav
from benchmarks.servers import Server

UNPACED = ("--disable-frame-rate-limit", "--disable-gpu-vsync")
"""Otherwise every frame waits for the display, and so takes at least 16.7 ms."""
FRAMES = """async (wheel) => {
  const canvas = document.querySelector("canvas"), times = [];
  for (let i = 0; i < 90; i++) {
    const began = performance.now();
    canvas.dispatchEvent(new WheelEvent("wheel", { clientX: 600, clientY: 300, ...wheel }));
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    times.push(performance.now() - began);
  }
  return times;
}"""


def report(page: Page, url: str, minutes: int) -> None:
    began = time.perf_counter()
    page.goto(url)
    page.wait_for_selector("canvas[data-tiles]")
    drawn = time.perf_counter() - began
    page.wait_for_selector("canvas[data-tiles]:not([data-tiles='0'])")
    print(
        f"{minutes} minutes: contour in {drawn:.2f} s, spectrogram in "
        f"{time.perf_counter() - began:.2f} s"
    )
    for name, wheel in {
        "panning": {"deltaX": 20},
        "zooming out": {"deltaY": 30},
        "zooming in": {"deltaY": -60},
    }.items():
        median, slow = np.percentile(page.evaluate(FRAMES, wheel), [50, 95])
        print(f"  {name}: median frame {median:.1f} ms, 95% within {slow:.1f} ms")


def main() -> None:
    audio = singing(data_folder(__doc__), 300)
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), {}) as server,
        chromium(*UNPACED) as browser,
    ):
        page = signed_in(browser, server.client)
        for minutes in (5, 60):
            recording = server.job(
                "/v1/recordings", files={"audio": wav(repeated(audio, minutes // 5))}
            )
            report(page, f"{server.url}/#/recordings/{recording['id']}", minutes)


if __name__ == "__main__":
    main()
