from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import Field

from app.api.common import Caller, Name, Page, Paging, Sent, Shown, TheStore, page
from app.store import access, passwords, users
from app.store.tables import TokenKind

router = APIRouter(tags=["Users"])


class User(Shown):
    id: str
    name: str
    admin: bool = Field(
        validation_alias="is_admin", description="May add users and give them tokens."
    )
    created_at: datetime


class NewUser(Sent):
    name: Name = Field(examples=["annotator-1"], pattern="^[^/\\x00-\\x1f]*$")
    admin: bool = False


class Token(Shown):
    id: str
    name: str
    kind: TokenKind
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class CreatedToken(Token):
    token: str = Field(description="Shown only now.")


class NewToken(Sent):
    name: Name = Field("token", examples=["laptop"])
    user: Name | None = Field(None, description="By default, you. Naming another needs an admin.")


class NewInvitation(Sent):
    user: Name | None = Field(None, description="By default, you. Naming another needs an admin.")


class Invitation(Shown):
    url: str = Field(description="It sets the user's password. It works once, within a week.")


@router.post("/invitations", status_code=201)
def invite_user(request: Request, body: NewInvitation, store: TheStore, user: Caller) -> Invitation:
    with store.writing() as db:
        code = passwords.invite(db, users.holder(db, user, body.user))
    return Invitation(url=f"{request.base_url}#/invitation/{code}")


@router.get("/me")
def get_me(user: Caller) -> User:
    return User.model_validate(user)


@router.post("/users", status_code=201)
def create_user(body: NewUser, store: TheStore, user: Caller) -> User:
    """For admins."""
    access.require_admin(user)
    with store.writing() as db:
        return User.model_validate(users.create_user(db, body.name, is_admin=body.admin))


@router.get("/users", response_model=Page[User])
def list_users(request: Request, store: TheStore, user: Caller, window: Paging) -> Any:
    """For admins."""
    access.require_admin(user)
    with store.reading() as db:
        return page(users.everyone(db, window), request.url)


@router.delete("/users/{name}/credentials", status_code=204)
def disable_user(name: Name, store: TheStore, user: Caller) -> None:
    """For admins. It clears the password, and revokes every token, session and invitation."""
    with store.writing() as db:
        users.disable(db, user, name)


@router.post("/tokens", status_code=201)
def create_token(store: TheStore, user: Caller, body: NewToken | None = None) -> CreatedToken:
    asked = body or NewToken()
    with store.writing() as db:
        token, secret = users.create_token(db, users.holder(db, user, asked.user), asked.name)
        return CreatedToken(**dict(Token.model_validate(token)), token=secret)


@router.get("/tokens", response_model=Page[Token])
def list_tokens(
    request: Request,
    store: TheStore,
    user: Caller,
    window: Paging,
    name: Annotated[Name | None, Query(alias="user", description="For admins.")] = None,
) -> Any:
    with store.reading() as db:
        return page(users.tokens(db, users.holder(db, user, name), window), request.url)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: str, store: TheStore, user: Caller) -> None:
    with store.writing() as db:
        users.revoke(db, user, token_id)
