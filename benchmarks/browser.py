"""Chromium, signed in to a server, for the benchmarks and the tests."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from playwright.sync_api import Browser, Page, sync_playwright

PASSWORD = "a long password"
QUIET = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
FAKE_MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*QUIET, *FAKE_MICROPHONE, *flags]
        )
        yield browser
        browser.close()


def signed_in(browser: Browser, client: httpx.Client) -> Page:
    """A laptop's window, as the client's user, through an invitation."""
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.goto(client.post("/v1/invitations", json={}).json()["url"])
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="Collections").wait_for()
    return page
