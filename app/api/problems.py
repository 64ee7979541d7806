"""Every error as an RFC 9457 problem document that names the cause and the remedy."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from app.store.database import UNAVAILABLE
from app.store.errors import Conflict, Forbidden, NotFound, TooManyAttempts, is_disk_full
from core.errors import InputError, explain

MEDIA_TYPE = "application/problem+json"
STATUSES: dict[type[Exception], int] = {
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    InputError: 422,
}

log = logging.getLogger(__name__)


class FieldError(BaseModel):
    field: str = Field(examples=["settings.pitch.min_hz"])
    message: str


class Problem(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Unprocessable Entity"])
    status: int = Field(examples=[422])
    detail: str = Field(examples=["notes.csv cannot be read as notes. Line 7 has no start."])
    errors: list[FieldError] | None = None


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "Refused, for the reason in `detail`.", "model": Problem}
}


def problem(
    status: int,
    detail: str,
    *,
    errors: Sequence[FieldError] = (),
    headers: Mapping[str, str] | None = None,
) -> Response:
    detail = detail.encode(errors="replace").decode()
    body = Problem(
        title=HTTPStatus(status).phrase, status=status, detail=detail, errors=list(errors) or None
    )
    return Response(body.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


def answer(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        # The offending input is left out: it may be NaN, a file or a secret.
        faults = [
            explain({**fault, "loc": fault["loc"][1:] or fault["loc"]})
            for fault in error.errors()[:20]
        ]
        errors = [FieldError(field=field, message=message) for field, message in faults]
        return problem(422, " ".join(f"{e.field}: {e.message}" for e in errors), errors=errors)
    if isinstance(error, HTTPException) and isinstance(error.__cause__, OSError):
        # FastAPI blames the client for any failure to spool an upload.
        error = error.__cause__
    if isinstance(error, HTTPException):
        return problem(error.status_code, str(error.detail), headers=error.headers)
    if isinstance(error, TooManyAttempts):
        return problem(429, str(error), headers={"Retry-After": str(error.seconds)})
    if type(error) in STATUSES:
        return problem(STATUSES[type(error)], str(error))
    log.error("%s %s failed", request.method, request.url.path, exc_info=error)
    if is_disk_full(error):
        return problem(507, "The server's disk is full, and nothing was stored. Free some space.")
    if isinstance(error, UNAVAILABLE):
        return problem(503, "The database is unavailable. Try again.", headers={"Retry-After": "5"})
    return problem(500, "The server failed. Its log has the cause.")


def install(app: FastAPI) -> None:
    for kind in (
        RequestValidationError,
        HTTPException,
        OSError,
        TooManyAttempts,
        Exception,
        *STATUSES,
        *UNAVAILABLE,
    ):
        app.add_exception_handler(kind, answer)
