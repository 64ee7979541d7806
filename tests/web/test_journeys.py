import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PASSWORD
from benchmarks.servers import until
from core.synthesis import example
from tests.calls import analysed, correct, items, layer_of, ok
from tests.corpora import fill
from tests.files import SYLLABLES, example_wav, tony_pitch

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture
def sung(server, page, user, collection):
    url, body = analysed(user, audio=example_wav(), syllables=SYLLABLES, collection=collection)
    page.goto(f"{server.url}/#{url.removeprefix('/v1')}")
    expect(page.locator("canvas")).to_have_attribute("data-tiles", re.compile("[1-9]"))
    return url, body["analysis"]


def point(page, time, lane=None):
    """On the contour, or in one of the five lanes."""
    canvas = page.locator("canvas")
    box, start, end = (
        canvas.bounding_box(),
        *(float(canvas.get_attribute(f"data-{key}")) for key in ("start", "end")),
    )
    y = (
        200
        if lane is None
        else box["height"]
        - 19
        - 26 * (4.5 - ["elements", "notes", "ornaments", "syllables"].index(lane))
    )
    return box["x"] + 96 + (time - start) / (end - start) * (box["width"] - 96), box["y"] + y


def drag(page, start, end, lane=None):
    page.mouse.move(*point(page, start, lane))
    page.mouse.down()
    page.mouse.move(*point(page, end, lane), steps=3)
    page.mouse.up()


def saved(page):
    expect(page.get_by_role("status")).to_have_text("Saved")


def labels(client, url):
    return [syllable["label"] for syllable in items(client, f"{url}/syllables")]


def test_signing_out_and_in_again(page, user):
    (cookie,) = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict")
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Name").fill(user.name)
    page.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The name or the password is wrong")).to_be_visible()
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Collections")).to_be_visible()


def test_files_are_paired_uploaded_described_and_exported(server, page, user, collection):
    page.goto(f"{server.url}/#/collections/{collection}")
    files = {
        f"{HOSTILE}.wav": example_wav(),
        f"{HOSTILE}_syllables.csv": SYLLABLES,
        "stray_notes.csv": b"start,end\n1,2\n",
    }
    page.locator("input[type=file]").first.set_input_files(
        [{"name": n, "mimeType": "", "buffer": data} for n, data in files.items()]
    )
    expect(page.get_by_text("No audio or pitch track has its name")).to_be_visible()
    page.get_by_role("button", name="Upload 1 recording").click()
    expect(page.get_by_role("cell", name="analysed")).to_be_visible()
    expect(page.get_by_role("link", name=HOSTILE)).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept("singer"))
    page.get_by_role("button", name="Add field").click()
    page.get_by_label("singer of").fill("梅")
    page.keyboard.press("Tab")
    until(
        lambda: (
            items(user, "/v1/recordings", collection=collection)[0]["metadata"] == {"singer": "梅"}
        ),
        20,
    )
    page.get_by_label("Search").fill("singer=x")
    expect(page.get_by_text("No recording matches")).to_be_visible()
    page.get_by_text("Export ▾").click()
    with page.expect_download() as download:
        page.locator("a[href$='syllables.csv']").click()
    assert "妈" in download.value.path().read_text()
    page.get_by_text("Export ▾").click()
    page.get_by_label("Whose analyses").select_option(user.name)
    with page.expect_download() as download:
        page.locator(f"a[href$='syllables.csv?annotator={user.name}']").click()
    assert "妈" in download.value.path().read_text()


def test_a_take_is_known_by_its_bytes_and_not_by_its_name_and_size(server, page, user, collection):
    page.goto(f"{server.url}/#/collections/{collection}")
    edited = example_wav()[:-2] + b"\1\2"
    for data, count in ((example_wav(), 1), (example_wav(), 1), (edited, 2)):
        take = {"name": "take.wav", "mimeType": "", "buffer": data}
        page.locator("input[type=file]").first.set_input_files(take)
        page.get_by_role("button", name="Upload 1 recording").click()
        expect(page.locator(".plan")).to_be_empty()
        assert len(items(user, "/v1/recordings", collection=collection)) == count


def test_a_segment_shows_its_features_and_the_cursor_follows_playback(page, sung):
    page.mouse.click(*point(page, 1.9, "elements"))
    expect(page.get_by_role("row", name=re.compile(r"^rate 5\.\d+ Hz"))).to_be_visible()
    page.get_by_label("Hear").select_option("both")
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"0:02\.[0-4]"))
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"0:01\.[123]"))
    page.get_by_text("Export ▾").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Praat TextGrid").click()
    assert "modulating" in download.value.path().read_text()


def test_a_pitch_track_alone_can_be_played(server, page, user, collection):
    url, _ = analysed(user, pitch=tony_pitch(example().track()), collection=collection)
    page.goto(f"{server.url}/#{url.removeprefix('/v1')}")
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_role("timer")).to_have_text(re.compile(r"0:01"))


def test_corrections_are_saved_undone_redone_and_there_after_a_reload(page, user, sung):
    url = sung[0]

    def first_pitch():
        return round(
            items(user, f"{url}/elements", type="steady")[0]["features"]["median_semitones"]
        )

    drag(page, 0.1, 1.15)
    for key, expected in (("Shift+ArrowUp", 72), ("Control+z", 60), ("Control+Shift+z", 72)):
        page.keyboard.press(key)
        until(lambda: first_pitch() == expected, 30)  # noqa: B023
        saved(page)
    drag(page, 1.032, 1.3, "syllables")
    page.mouse.click(*point(page, 4, "syllables"))
    page.keyboard.press("s")
    page.once("dialog", lambda dialog: dialog.accept(HOSTILE))
    page.keyboard.press("Enter")
    until(lambda: labels(user, url) == ["ma", "妈", HOSTILE, "=1+1"], 30)
    assert [s["end"] for s in items(user, f"{url}/syllables")[:3]] == pytest.approx(
        [1.3, 2.5, 4], abs=0.01
    )
    saved(page)
    page.reload()
    expect(page.locator("canvas")).to_have_attribute("data-end", re.compile("5"))
    page.mouse.click(*point(page, 3.5, "syllables"))
    expect(page.get_by_role("heading", name=HOSTILE)).to_be_visible()
    page.keyboard.press("Escape")
    page.mouse.click(*point(page, 0.05))
    page.keyboard.press("n")
    expect(page.get_by_text("may be an octave off")).to_be_visible()


def test_a_conflict_is_shown_and_loses_neither_edit(page, user, sung):
    url, analysis = sung
    ok(correct(user, url, layer_of(analysis, "syllables"), {"op": "delete", "index": 0}))
    page.mouse.click(*point(page, 4, "syllables"))
    page.keyboard.press("Delete")
    page.get_by_role("button", name="Apply to the newer version").click()
    until(lambda: labels(user, url) == ["妈"], 30)


@pytest.mark.parametrize("arrives", [False, True])
def test_an_edit_outlives_a_dropped_connection_and_is_made_once(page, user, sung, arrives):
    page.route("**/corrections", lambda route: (arrives and route.fetch(), route.abort()))
    page.mouse.click(*point(page, 4, "syllables"))
    page.keyboard.press("s")
    expect(page.get_by_text("An edit is not saved")).to_be_visible()
    page.unroute("**/corrections")
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    page.get_by_role("button", name="Try again").click()
    saved(page)
    until(lambda: len(labels(user, sung[0])) > 3, 30)
    assert labels(user, sung[0]) == ["ma", "妈", "=1+1", "=1+1"]


def test_an_edit_to_a_neighbour_that_was_just_moved_is_saved(page, user, sung):
    page.route("**/corrections", lambda route: route.abort())
    drag(page, 1.032, 1.3, "syllables")
    page.mouse.click(*point(page, 2, "syllables"))
    page.keyboard.press("s")
    page.mouse.click(*point(page, 0.6, "syllables"))
    page.keyboard.press("Delete")
    expect(page.get_by_text("3 edits are not saved")).to_be_visible()
    page.unroute("**/corrections")
    page.get_by_role("button", name="Try again").click()
    until(lambda: labels(user, sung[0]) == ["妈", "妈", "=1+1"], 30)


def test_two_tabs_neither_lose_an_unsaved_edit_nor_make_it_twice(page, user, sung):
    url, other = sung[0], page.context.new_page()
    other.goto(page.url)
    expect(other.locator("canvas")).to_have_attribute("data-tiles", re.compile("[1-9]"))
    page.route("**/corrections", lambda route: route.abort())
    drag(page, 0.1, 1.15)
    page.keyboard.press("Shift+ArrowUp")
    expect(page.get_by_text("An edit is not saved")).to_be_visible()
    other.mouse.click(*point(other, 4, "syllables"))
    other.keyboard.press("Delete")
    until(lambda: len(labels(user, url)) == 2, 30)
    saved(other)
    other.reload()
    other.get_by_role("button", name="Try again").click()
    saved(other)
    page.unroute("**/corrections")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("Another tab has dealt with it")).to_be_visible()
    assert [one["kind"] for one in items(user, f"{url}/layers") if one["edits"]] == [
        "syllables",
        "pitch",
    ]


def test_an_edit_to_automatic_notes_waits_for_the_pitch_that_was_corrected(page, user, sung):
    drag(page, 0.1, 1.15)
    page.keyboard.press("u")
    page.mouse.click(*point(page, 4.5, "notes"))
    page.keyboard.press("Delete")
    layers = f"{sung[0]}/layers"
    (notes,) = until(
        lambda: [one for one in items(user, layers) if one["kind"] == "notes" and one["edits"]], 30
    )
    assert ok(user.get(f"{layers}/{notes['id']}"))["segments"][0]["start"] > 1.1


def test_a_study_is_set_up_and_read_and_an_example_opened(server, page, user, collection):
    fill(user, collection, singers=4)
    page.goto(f"{server.url}/#/collections/{collection}/studies")
    page.get_by_label("Group by").select_option("Style")
    page.get_by_role("button", name="Run study").click()
    finding = (
        page.frame_locator("iframe").get_by_role("row", name="elements.modulating.rate_hz").first
    )
    finding.get_by_role("link", name="typical").first.click()
    expect(page.get_by_text("the analysis that was linked to")).to_be_visible()
    expect(page.get_by_role("heading", name="Selection")).to_be_visible()


def test_a_selected_passage_and_the_microphone_are_searched_for(page, user, collection, sung):
    analysed(user, audio=example_wav(), collection=collection, name="again")
    drag(page, 0.2, 4)
    page.get_by_role("button", name="Find similar").click()
    expect(page.get_by_role("link", name="again").first).to_be_visible()
    # Chromium's test microphone beeps.
    page.get_by_role("button", name="Record").click()
    page.wait_for_timeout(1500)
    page.get_by_role("button", name="Stop and search").click()
    expect(page.get_by_text(re.compile("by sound|too short"))).to_be_visible()
