"""The subcommands that talk to a server."""

import os
import subprocess
import uuid

import pytest

from benchmarks.servers import MELOGRAPH
from core.synthesis import example
from tests.calls import items, ok, refusal
from tests.files import SYLLABLES, example_wav, tony_pitch


@pytest.fixture
def run(server):
    environment = os.environ | {
        "MELOGRAPH_URL": server.url,
        "MELOGRAPH_TOKEN": "test-token",
        "NO_PROXY": "*",
    }
    return lambda *words: subprocess.run(
        [MELOGRAPH, *words], env=environment, capture_output=True, text=True
    )


def test_a_folder_is_imported_once_although_some_files_are_bad(run, client, collection, tmp_path):
    files = {
        "aria.wav": example_wav(),
        "aria_syllables.csv": SYLLABLES,
        "aria_elements.csv": b"start,end,type\n900,901,steady\n",
        "broken.wav": example_wav()[:9999],
        "folk/AB/folk_f0.csv": tony_pitch(example().track()),
        "folk/AB/folk_notes.csv": b"start,end\n0.25,2.5\n",
        "folk/CD/folk_f0.csv": tony_pitch(example().track(0.01)),
        "folk/CD/folk_notes.csv": b"start,end\n0.25,1\n1,2.5\n",
        "table.csv": b"file;singer\naria.wav;S1\n",
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    command = ("import", str(tmp_path), "--collection", collection)
    assert "folk/CD/folk_notes.csv  by CD" in run(*command, "--dry-run").stdout
    assert items(client, "/v1/recordings", collection=collection) == []

    first = run(*command)
    assert first.returncode == 1
    assert "broken.wav is truncated" in first.stderr
    assert "Problem with aria_elements.csv" in first.stderr
    aria, folk = items(client, "/v1/recordings", collection=collection)
    assert (aria["metadata"], len(items(client, f"/v1/recordings/{aria['id']}/syllables"))) == (
        {"singer": "S1"},
        3,
    )
    analyses = items(client, f"/v1/recordings/{folk['id']}/analyses")
    assert {a["author"]: a["summary"]["totals"]["notes"] for a in analyses} == {"AB": 1, "CD": 2}

    ok(client.patch(f"/v1/recordings/{aria['id']}", json={"metadata": {"singer": "S2"}}))
    before = items(client, "/v1/recordings", collection=collection)
    assert "0 recordings and 0 layers are new" in run(*command).stdout
    assert items(client, "/v1/recordings", collection=collection) == before

    (tmp_path / "folk/CD/folk_notes_sv.csv").write_bytes(b"start,end\n0.25,0.5\n")
    assert "folk_notes.csv is used" in run(*command).stdout
    notes = f"/v1/collections/{collection}/export/notes.csv?annotator=CD"
    assert len(client.get(notes).text.splitlines()) == 3


def test_people_are_managed_from_the_command_line(run, server):
    user, name = f"user {uuid.uuid4().hex[:8]}", uuid.uuid4().hex
    client = server.client_for(run("users", "add", user).stdout.strip())
    url = "/v1/collections/" + run("collections", "add", name).stdout.strip()
    run("members", "set", name, user, "viewer")
    run("collections", "blind", name)
    assert (ok(client.get(url))["role"], ok(client.get(url))["blind"]) == ("viewer", True)
    assert f"{user}\tviewer" in run("members", "list", name).stdout
    run("tokens", "revoke", run("tokens", "list", "--user", user).stdout.splitlines()[1].split()[0])
    refusal(client.get(url), 401)
    assert "already a user" in run("users", "add", user).stderr
