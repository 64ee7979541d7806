"""The data folder over the years, and commands that are pointed at the wrong one."""

import os
import time

from sqlalchemy import insert, select, update

from app.settings import ServerSettings
from app.store import Store, jobs
from app.store.files import Files
from app.store.tables import Blob, Job, Layer, new_id, now
from benchmarks.servers import Server, free_port, until
from tests.calls import analysed, layer_of, ok
from tests.files import example_wav


def store_of(server):
    url = server.environment.get("MELOGRAPH_DATABASE_URL")
    return Store(ServerSettings(data_dir=server.data_dir, database_url=url))


def test_a_recording_with_a_long_history_can_be_deleted(server):
    url, body = analysed(server.client, audio=example_wav())
    with store_of(server).writing() as db:
        notes = select(Layer.__table__).where(Layer.id == layer_of(body["analysis"], "notes"))
        row = dict(db.execute(notes).mappings().one())
        for _ in range(1100):
            row |= {"parent_id": row["id"], "id": new_id()}
            db.execute(insert(Layer.__table__), row)
    ok(server.client.delete(url))
    assert server.client.get(url).status_code == 404


def test_what_a_killed_process_left_is_removed_while_serving(server):
    old, new = (Files(server.data_dir).scratch / name for name in ("old", "new"))
    for path in (new, old):
        path.write_bytes(b"half of a recording")
    os.utime(old, (0, time.time() - 2 * 3600))
    until(lambda: not old.exists())
    assert new.exists()


def test_an_old_job_that_is_retried_has_not_waited_since_it_was_made(server):
    job_id = analysed(server.client, audio=example_wav())[1]["job"]["id"]
    with store_of(server).writing() as db:
        long_ago = {"state": "failed", "created_at": now().replace(2000)}
        db.execute(update(Job).where(Job.id == job_id).values(long_ago))
        jobs.retry(db.get(Job, job_id))
        assert jobs.longest_wait(db) < 3600
        db.rollback()


def test_commands_refuse_a_folder_that_is_not_the_labs(own_backing, tmp_path):
    urls, _ = own_backing
    stray = Server(tmp_path, urls)
    assert "empty" in stray.run("token").stderr
    store = store_of(stray)
    store.migrate()
    with store.writing() as db:
        db.add(Blob(digest="0" * 64, size=1))
    for command in (["worker"], ["serve", "--port", stray.port]):
        assert "to the folder that holds them" in stray.run(*command).stderr


def test_a_command_says_when_the_database_is_down(tmp_path):
    server = Server(tmp_path, {"database_url": f"postgresql://127.0.0.1:{free_port()}/none"})
    assert server.run("backup", tmp_path / "copy").stderr.startswith("The database is unavailable")
