import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from sqlalchemy import delete, update

from app.settings import ServerSettings
from app.store import Store
from app.store.files import Files
from app.store.tables import Layer, SegmentRow
from benchmarks.servers import Server, until
from tests.calls import analysed, correct, layer_of, ok
from tests.conftest import new_database
from tests.files import SYLLABLES, example_wav

PARTS = ("", "/analysis", "/layers", "/pitch", "/elements", "/syllables", "/audio")


def test_a_backup_taken_while_serving_restores_whole_into_the_other_database(
    request, server, mode, tmp_path
):
    client, backup = server.client, tmp_path / "backup"
    url, body = analysed(
        client, audio=example_wav(), syllables=SYLLABLES, metadata={"singer": "梅"}
    )
    ok(correct(client, url, layer_of(body["analysis"], "notes"), {"op": "delete", "index": 0}))
    with ThreadPoolExecutor() as threads:
        saving = threads.submit(server.run, "backup", backup)
        for turn in range(1000):
            ok(client.delete(analysed(client, audio=example_wav()[:-2] + turn.to_bytes(2))[0]))
            if saving.done():
                break
    assert saving.result().returncode == 0, saving.result().stderr
    assert "exists already" in server.run("backup", backup).stderr
    assert "in use" in server.run("restore", backup).stderr

    urls = (
        {"database_url": new_database(request.getfixturevalue("cluster")[1])}
        if mode == "embedded"
        else {}
    )
    copy = Server(tmp_path, {**urls, "workers": 0})
    assert "empty" in copy.run("check").stderr
    assert copy.run("restore", backup).stderr == ""
    assert copy.run("check").returncode == 0
    with copy:
        for part in PARTS:
            original = client.get(url + part).raise_for_status().content
            assert copy.client.get(url + part).content == original.replace(
                server.url.encode(), copy.url.encode()
            )

    store, analysis = Store(ServerSettings(data_dir=copy.data_dir, **urls)), body["analysis"]
    store.files.blob(body["audio"]["sha256"]).write_bytes(b"rot")
    with store.writing() as db:
        db.execute(update(Layer).where(Layer.id == layer_of(analysis, "pitch")).values(content=b""))
        db.execute(delete(SegmentRow).filter_by(analysis_id=analysis["id"], kind="notes"))
    assert "missing or damaged" in copy.run("backup", tmp_path / "rotten").stderr
    assert not (tmp_path / "rotten").exists()
    found = copy.run("check")
    assert found.returncode == 1
    assert f"An upload of recording {body['id']} is damaged" in found.stderr
    assert f"Layer {layer_of(analysis, 'pitch')}" in found.stderr
    assert f"Analysis {analysis['id']}" in found.stderr


def test_a_recording_that_is_deleted_during_a_backup_leaves_it_whole(server, tmp_path):
    client, backup = server.client, tmp_path / "backup"
    uploads = [analysed(client, audio=example_wav()[:-3] + end)[1] for end in (b"abc", b"def")]
    paths = [Files(server.data_dir).blob(one["audio"]["sha256"]) for one in uploads]
    contents = [path.read_bytes() for path in paths]
    # A pipe holds the backup at whichever of the two it opens first.
    for path in paths:
        path.unlink()
        os.mkfifo(path)
    with ThreadPoolExecutor() as threads:
        saving = threads.submit(server.run, "backup", backup)
        held, pipe = until(lambda: opened_by_a_reader(paths))
        ok(client.delete(f"/v1/recordings/{uploads[1 - held]['id']}"))
        paths[held].unlink()
        paths[held].write_bytes(contents[held])
        with pipe:
            pipe.write(contents[held])
    assert saving.result().stderr == ""
    copy = Server(tmp_path, {"data_dir": backup, "workers": 0})
    assert copy.run("check").returncode == 0
    with copy:
        kept = [copy.client.get(f"/v1/recordings/{one['id']}").is_success for one in uploads]
    assert kept == [held == 0, held == 1]


def opened_by_a_reader(pipes):
    for place, path in enumerate(pipes):
        with suppress(OSError):
            descriptor = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
            os.set_blocking(descriptor, True)
            return place, os.fdopen(descriptor, "wb")
