import io

import numpy as np
import pytest
import soundfile
from PIL import Image

from tests.calls import analysed, ok, refusal
from tests.files import example_wav

FROM_OUR_PAGE = {"X-Melograph": "1"}
PASSWORD = "a long password"


@pytest.fixture
def invited(server, member):
    user, browser = member(None), server.client_for("")
    code = ok(user.post("/v1/invitations", json={}))["url"].split("/")[-1]
    return user, browser, {"code": code, "password": PASSWORD}


def test_an_invitation_works_once_and_is_no_token(server, invited):
    user, browser, acceptance = invited
    refusal(server.client_for(acceptance["code"]).get("/v1/me"), 401)
    ok(browser.post("/auth/invitation", json=acceptance, headers=FROM_OUR_PAGE))
    assert ok(browser.get("/v1/me"))["name"] == user.name
    refusal(browser.post("/auth/invitation", json=acceptance, headers=FROM_OUR_PAGE), 401)
    refusal(user.post("/v1/invitations", json={"user": "admin"}), 403)
    cookies = dict(browser.cookies)
    ok(browser.delete("/auth/session", headers=FROM_OUR_PAGE))
    browser.cookies = cookies
    refusal(browser.get("/v1/me"), 401)


def test_a_cookie_alone_changes_nothing(invited):
    _, browser, acceptance = invited
    refusal(browser.post("/auth/invitation", json=acceptance), 403)
    ok(browser.post("/auth/invitation", json=acceptance, headers=FROM_OUR_PAGE))
    refusal(browser.post("/v1/collections", json={"name": "x"}), 403)
    ok(browser.post("/v1/collections", json={"name": "x"}, headers=FROM_OUR_PAGE))
    assert browser.get("/").headers["content-security-policy"].startswith("default-src 'self'")


def test_guessing_a_password_is_throttled(invited):
    user, browser, acceptance = invited
    ok(browser.post("/auth/invitation", json=acceptance, headers=FROM_OUR_PAGE))

    def attempt(password):
        return browser.post(
            "/auth/session",
            json={"name": user.name.upper(), "password": password},
            headers=FROM_OUR_PAGE,
        )

    assert [attempt(word).status_code for word in [PASSWORD, *"abcde", PASSWORD]] == [
        204,
        *[401] * 5,
        429,
    ]


def test_a_disabled_user_has_no_way_in_until_they_are_invited_again(server, client, invited):
    user, browser, acceptance = invited
    ok(browser.post("/auth/invitation", json=acceptance, headers=FROM_OUR_PAGE))
    spare = ok(user.post("/v1/invitations", json={}))["url"].split("/")[-1]
    refusal(user.delete("/v1/users/admin/credentials"), 403)
    refusal(client.delete("/v1/users/admin/credentials"), 409)
    said = server.run("users", "disable", user.name, "--url", server.url, "--token", "test-token")
    assert said.stderr == ""

    def post(path, **body):
        return browser.post(f"/auth/{path}", json=body, headers=FROM_OUR_PAGE)

    refusal(user.get("/v1/me"), 401)
    refusal(browser.get("/v1/me"), 401)
    refusal(post("session", name=user.name, password=PASSWORD), 401)
    refusal(post("invitation", code=spare, password=PASSWORD), 401)
    code = ok(client.post("/v1/invitations", json={"user": user.name}))["url"].split("/")[-1]
    ok(post("invitation", code=code, password=PASSWORD))


def test_playback_and_pictures_show_the_samples_that_were_analysed(client):
    url, _ = analysed(client, audio=example_wav())
    played, original = (
        soundfile.read(io.BytesIO(data))[0]
        for data in (client.get(f"{url}/playback.wav").content, example_wav())
    )
    assert np.corrcoef(played, original)[0, 1] > 0.9999
    assert client.get(f"{url}/playback.wav", headers={"Range": "bytes=100-199"}).status_code == 206
    image = np.array(
        Image.open(io.BytesIO(client.get(f"{url}/spectrogram.png?start=0.6&end=0.8").content))
    )
    assert 108 - (image.mean(axis=1).argmin() + 0.5) / 5 == pytest.approx(60, abs=0.3)
    for far in ("start=1000", "start=1e6&end=1.4e6"):
        assert not any(ok(client.get(f"{url}/waveform?{far}"))["high"])
        assert client.get(f"{url}/spectrogram.png?{far}").is_success
    high = np.array(ok(client.get(f"{url}/waveform?start=0&end=0.512"))["high"])
    assert np.argmax(high > 0.1) == pytest.approx(252, abs=3)
