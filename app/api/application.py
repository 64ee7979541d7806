"""Assembles the API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from threading import Event, Thread
from typing import Any

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from app.api import (
    analyses,
    collections,
    corrections,
    evaluation,
    exports,
    jobs,
    layers,
    metadata,
    models,
    monitoring,
    pairing,
    previews,
    problems,
    recordings,
    results,
    search,
    sessions,
    sound,
    studies,
    uploads,
    users,
)
from app.api.common import refuse_unknown_parameters
from app.api.durations import Durations
from app.api.gate import Gate
from app.api.turns import Turns
from app.processes import SharedTable
from app.queue import Dispatcher
from app.store import Store
from core import __version__

RESOURCES = (
    uploads,
    recordings,
    results,
    analyses,
    layers,
    previews,
    evaluation,
    corrections,
    sound,
    pairing,
    exports,
    search,
    studies,
    models,
    jobs,
    collections,
    metadata,
    users,
    monitoring,
)
WEB = Path(__file__).parents[1] / "web"
DESCRIPTION = """Measures how people sing. Upload audio or a pitch track to `POST /v1/recordings`.

Times are seconds from the first decoded sample. Pitch is in Hz, or in semitones where 69 is 440 Hz.
`null` means that there is no value."""


def create_app(store: Store) -> FastAPI:
    dispatcher = Dispatcher(store)

    @asynccontextmanager
    async def sweeping(_: FastAPI) -> AsyncIterator[None]:
        stop = Event()
        Thread(target=dispatcher.sweep_until, args=[stop], daemon=True).start()
        yield
        stop.set()

    app: FastAPI = FastAPIOffline(
        title="Melograph",
        version=__version__,
        description=DESCRIPTION,
        lifespan=sweeping,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.store, app.state.dispatcher = store, dispatcher
    app.add_middleware(Gate, store=store)
    app.add_middleware(Turns, lines=SharedTable(store.settings.api_processes, 1))
    routers = [monitoring.probes, sessions.router, *(resource.router for resource in RESOURCES)]
    operations = [r.name for router in routers for r in router.routes if isinstance(r, APIRoute)]
    app.state.durations = Durations(operations, store.settings.api_processes)
    app.add_middleware(monitoring.Observer, durations=app.state.durations)
    problems.install(app)

    # The gate checks the token. HTTPBearer only declares it in the schema.
    checks = [Depends(HTTPBearer(auto_error=False)), Depends(refuse_unknown_parameters)]
    v1 = APIRouter(prefix="/v1", dependencies=checks, responses=problems.DOCUMENTED)
    for resource in RESOURCES:
        v1.include_router(resource.router)
    app.include_router(v1)
    app.include_router(monitoring.probes)
    app.include_router(sessions.router, responses=problems.DOCUMENTED)
    app.mount("/web", StaticFiles(directory=WEB))

    @app.get("/", include_in_schema=False)
    def workbench() -> FileResponse:
        return FileResponse(WEB / "index.html")

    _declare_problem_media_type(app)
    return app


def _declare_problem_media_type(app: FastAPI) -> None:
    """FastAPI files every model under the route's own media type."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        schema = generate()
        content = {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
        for path in schema["paths"].values():
            for operation in path.values():
                operation["responses"].get("4XX", {})["content"] = content
        return schema

    app.openapi = openapi  # type: ignore[method-assign]
