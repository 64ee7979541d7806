from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import delete, update

from app.settings import ServerSettings
from app.store import Store
from app.store.tables import Layer, SegmentRow
from benchmarks.servers import Server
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
    found = copy.run("check")
    assert found.returncode == 1
    assert f"An upload of recording {body['id']} is damaged" in found.stderr
    assert f"Layer {layer_of(analysis, 'pitch')}" in found.stderr
    assert f"Analysis {analysis['id']}" in found.stderr
