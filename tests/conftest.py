import os
import shutil
import uuid

import psycopg
import pytest
from hypothesis import settings

from benchmarks import servers
from core.warmup import warm_up

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def compiled():
    """Fill numba's cache once, before any server needs it."""
    warm_up()


@pytest.fixture(scope="session")
def cluster():
    if not all(map(shutil.which, [servers.postgres_program("initdb"), "redis-server"])):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL or Redis is missing.")
    with servers.postgres() as running:
        yield running


@pytest.fixture(scope="session", params=["embedded", "lab"])
def mode(request):
    return request.param


def new_database(address):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{address}/{name}"


def backing(request, mode, folder):
    """The settings for an empty database and broker, and the Redis process if there is one."""
    if mode == "embedded":
        yield {}, None
        return
    database_url = new_database(request.getfixturevalue("cluster")[1])
    redis, broker_url = servers.redis(folder)
    with redis:
        yield {"database_url": database_url, "broker_url": broker_url}, redis


@pytest.fixture
def own_backing(request, mode, tmp_path):
    yield from backing(request, mode, tmp_path)


@pytest.fixture(scope="session")
def server(request, mode, tmp_path_factory):
    """In the lab set-up, the worker is a command of its own."""
    folder = tmp_path_factory.mktemp(mode)
    for urls, _ in backing(request, mode, folder):
        with servers.Server(folder, {**urls, "workers": 0 if urls else 2}) as running:
            if urls:
                with running.worker():
                    yield running
            else:
                yield running
        assert "Traceback" not in running.log.read_text()


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture
def collection(client):
    return client.post("/v1/collections", json={"name": uuid.uuid4().hex}).json()["id"]


@pytest.fixture
def member(server, collection):
    """Makes a user with a role in the collection, or with none, and gives their client."""

    def make(role):
        name = f"user-{uuid.uuid4().hex[:8]}"
        server.client.post("/v1/users", json={"name": name}).raise_for_status()
        client = server.client_for(
            server.client.post("/v1/tokens", json={"user": name}).json()["token"]
        )
        client.name = name
        if role:
            server.client.put(
                f"/v1/collections/{collection}/members/{name}", json={"role": role}
            ).raise_for_status()
        return client

    return make


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each set-up's tests go to one process, which then starts its server once."""
    for item in items:
        if mode := getattr(item, "callspec", None) and item.callspec.params.get("mode"):
            item.add_marker(pytest.mark.xdist_group(mode))
