"""Checks the caller and the size of a request before any of its body is read."""

from fastapi import Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.problems import answer, problem
from app.api.sessions import COOKIE, refuse_cross_site
from app.store import Store, users
from app.store.database import UNAVAILABLE
from app.store.errors import Forbidden
from app.store.tables import User

LARGEST_JSON = 1 << 20
POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}


class Gate:
    """FastAPI reads a whole upload before it runs any dependency, which is too late."""

    def __init__(self, app: ASGIApp, store: Store) -> None:
        self.app, self.store = app, store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, path = Request(scope), scope["path"].removeprefix(scope.get("root_path", ""))
        is_private = path.startswith("/v1")
        is_upload = is_private and request.headers.get("content-type", "").lower().startswith(
            "multipart/"
        )
        limit = self.store.settings.max_upload_bytes if is_upload else LARGEST_JSON
        # Swagger's page and Matplotlib's SVG have styles of their own, and no user's markup.
        policy = (
            {} if path == "/docs" or path.endswith(".svg") else {"Content-Security-Policy": POLICY}
        )

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in (HEADERS | policy).items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = (await self._admit(request) if is_private else None) or _too_large(request, limit)
        await (refusal or RequestBodyLimitMiddleware(self.app, limit))(scope, receive, send_guarded)

    async def _admit(self, request: Request) -> Response | None:
        try:
            user = await run_in_threadpool(self._caller, request)
        except (Forbidden, *UNAVAILABLE) as error:
            return answer(request, error)
        if user is None:
            is_sent = "authorization" in request.headers or COOKIE in request.cookies
            cause = "The token is unknown, expired or revoked." if is_sent else "There is no token."
            detail = f"{cause} Send a valid one as `Authorization: Bearer TOKEN`."
            return problem(401, detail, headers={"WWW-Authenticate": "Bearer"})
        request.state.user = user
        return None

    def _caller(self, request: Request) -> User | None:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        with self.store.reading(one_query=True) as db:
            if scheme.lower() == "bearer":
                return users.authenticate(db, secret.strip())
            if COOKIE not in request.cookies:
                return None
            refuse_cross_site(request)
            return users.authenticate(db, request.cookies[COOKIE], "session")


def _too_large(request: Request, limit: int) -> Response | None:
    if (size := int(request.headers.get("content-length", 0))) <= limit:
        return None
    remedy = (
        "Send files as multipart/form-data."
        if limit == LARGEST_JSON
        else "Compress the audio as FLAC, or cut it."
    )
    return problem(413, f"The request has {size:,} bytes, and the limit is {limit:,}. {remedy}")
