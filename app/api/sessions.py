"""Signing in from a browser. Its cookie then stands in for a token."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import Field

from app.api.common import Name, Sent, TheStore
from app.store import attempts, passwords, users
from app.store.errors import Forbidden

COOKIE = "melograph_session"
CSRF_HEADER = "X-Melograph"


def refuse_cross_site(request: Request) -> None:
    """Another site can make a browser send our cookie, but cannot add a header to it."""
    if request.method not in ("GET", "HEAD") and CSRF_HEADER not in request.headers:
        raise Forbidden(f"A change from a browser needs the header `{CSRF_HEADER}: 1`.")


class Credentials(Sent):
    name: Name
    password: Annotated[str, Field(max_length=1000)]


class Acceptance(Sent):
    code: Annotated[str, Field(max_length=100)]
    password: Annotated[str, Field(min_length=10, max_length=1000)]


router = APIRouter(prefix="/auth", tags=["Users"], dependencies=[Depends(refuse_cross_site)])


def _begin(
    request: Request,
    response: Response,
    keys: dict[str, str],
    check: Callable[[], str | None],
    refusal: str,
) -> None:
    address = request.client.host if request.client else ""
    secret = attempts.attempt(request.app.state.store.files, keys | {"address": address}, check)
    if secret is None:
        raise HTTPException(401, refusal)
    seconds = int(users.LIFETIMES["session"].total_seconds())
    response.set_cookie(
        COOKIE,
        secret,
        seconds,
        httponly=True,
        samesite="strict",
        secure=request.url.scheme == "https",
    )


@router.post("/session", status_code=204)
def sign_in(request: Request, response: Response, body: Credentials, store: TheStore) -> None:
    keys = {"name": users.key_of(body.name)}
    _begin(
        request,
        response,
        keys,
        lambda: passwords.sign_in(store, body.name, body.password),
        "The name or the password is wrong.",
    )


@router.post("/invitation", status_code=204)
def accept_invitation(
    request: Request, response: Response, body: Acceptance, store: TheStore
) -> None:
    """Set a password, and sign in. An invitation works once."""
    refusal = "This link has been used, or has expired. Ask an admin for another."
    _begin(
        request, response, {}, lambda: passwords.accept(store, body.code, body.password), refusal
    )


@router.delete("/session", status_code=204)
def sign_out(request: Request, response: Response, store: TheStore) -> None:
    with store.writing() as db:
        users.forget(db, request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE)
