"""What an operator watches: liveness, readiness, metrics and the log of requests."""

import logging
import time
from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest
from pydantic import BaseModel
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.common import Caller, TheDispatcher, TheStore
from app.api.durations import Durations
from app.store import access, jobs
from core import __version__

LEAST_FREE_BYTES = 100 << 20

log = logging.getLogger(__name__)
probes, router = APIRouter(tags=["Service"]), APIRouter(tags=["Service"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str = __version__


@probes.get("/healthz")
def health(store: TheStore) -> Health:
    """200 while the service accepts work."""
    store.check()
    return Health()


@probes.get("/readyz")
def readiness(store: TheStore, dispatcher: TheDispatcher) -> Health:
    """200 while the database and the broker answer and the disk has room. Otherwise 503."""
    store.check()
    if not dispatcher.is_reachable():
        raise HTTPException(503, "The broker is unavailable. Jobs wait until it is back.")
    if store.files.free_bytes() < LEAST_FREE_BYTES:
        raise HTTPException(503, "The disk is nearly full.")
    return Health()


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request, store: TheStore, user: Caller) -> Response:
    """For Prometheus, with an admin's token."""
    access.require_admin(user)
    registry = CollectorRegistry()
    registry.register(request.app.state.durations)

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"melograph_{name}", meaning, labels, registry=registry)

    counts = gauge("jobs", "Jobs in the ledger.", "kind", "queue", "state")
    with store.reading() as db:
        for *labels, count in jobs.tally(db):
            counts.labels(*labels).set(count)
        gauge("longest_wait_seconds", "Among the queued jobs.").set(jobs.longest_wait(db))
    gauge("disk_free_bytes", "Room in the data folder.").set(store.files.free_bytes())
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


class Observer:
    """Times and logs each request. Queries, headers and bodies may be secret, and are left out."""

    def __init__(self, app: ASGIApp, durations: Durations) -> None:
        self.app, self.durations = app, durations

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        began, status = time.perf_counter(), 500

        async def send_observed(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, send_observed)
        finally:
            seconds, user = time.perf_counter() - began, scope.get("state", {}).get("user")
            operation = getattr(scope.get("route"), "name", None) or "other"
            self.durations.observe(operation, status, seconds)
            facts = {"path": scope["path"], "status": status, "seconds": round(seconds, 4)}
            log.info(
                operation, extra={"method": scope["method"], **facts, "user": user and user.id}
            )
