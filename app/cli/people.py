"""Users, tokens, collections and their members, on a running server."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any
from urllib.parse import quote

import typer

from app.cli.client import DEFAULT_URL, Client, Token, Url

users = typer.Typer(no_args_is_help=True, help="Add, list and disable users. For admins.")
tokens = typer.Typer(no_args_is_help=True, help="Make, list and revoke tokens.")
collections = typer.Typer(no_args_is_help=True, help="Make, list and blind collections.")
members = typer.Typer(no_args_is_help=True, help="Say who may see and change a collection.")

Whose = Annotated[str | None, typer.Option(help="Someone other than you. For admins.")]


class Role(StrEnum):
    viewer = "viewer"
    annotator = "annotator"
    owner = "owner"


def _list(items: Iterable[dict[str, Any]], *fields: str) -> None:
    print(*fields, sep="\t")
    for item in items:
        print(*("" if item[field] is None else item[field] for field in fields), sep="\t")


@users.command("add")
def add_user(name: str, admin: bool = False, url: Url = DEFAULT_URL, token: Token = "") -> None:
    """Add a user, and print their first token."""
    client = Client(url, token)
    client.call("POST", "/users", json={"name": name, "admin": admin})
    print(client.call("POST", "/tokens", json={"user": name, "name": "first"})["token"])


@users.command("invite")
def invite_user(name: str, url: Url = DEFAULT_URL, token: Token = "") -> None:
    """Print a link with which a user sets their password for the workbench."""
    print(Client(url, token).call("POST", "/invitations", json={"user": name})["url"])


@users.command("disable")
def disable_user(name: str, url: Url = DEFAULT_URL, token: Token = "") -> None:
    """Clear a user's password and revoke their tokens. Their work stays."""
    Client(url, token).call("DELETE", f"/users/{quote(name, safe='')}/credentials")


@users.command("list")
def list_users(url: Url = DEFAULT_URL, token: Token = "") -> None:
    _list(Client(url, token).items("/users"), "name", "admin")


@tokens.command("add")
def add_token(
    name: str = "token", user: Whose = None, url: Url = DEFAULT_URL, token: Token = ""
) -> None:
    """Print a new token."""
    print(Client(url, token).call("POST", "/tokens", json={"user": user, "name": name})["token"])


@tokens.command("list")
def list_tokens(user: Whose = None, url: Url = DEFAULT_URL, token: Token = "") -> None:
    _list(Client(url, token).items("/tokens", user=user), "id", "name", "created_at", "revoked_at")


@tokens.command("revoke")
def revoke_token(token_id: str, url: Url = DEFAULT_URL, token: Token = "") -> None:
    Client(url, token).call("DELETE", f"/tokens/{quote(token_id, safe='')}")


@collections.command("add")
def add_collection(
    name: str, blind: bool = False, url: Url = DEFAULT_URL, token: Token = ""
) -> None:
    """Make a collection, and print its id."""
    print(
        Client(url, token).call("POST", "/collections", json={"name": name, "blind": blind})["id"]
    )


@collections.command("list")
def list_collections(url: Url = DEFAULT_URL, token: Token = "") -> None:
    _list(Client(url, token).items("/collections"), "id", "name", "role", "blind", "recordings")


@collections.command("blind")
def blind_collection(
    collection: str,
    off: Annotated[bool, typer.Option("--off", help="Open it again.")] = False,
    url: Url = DEFAULT_URL,
    token: Token = "",
) -> None:
    """Let only owners see other people's layers."""
    client = Client(url, token)
    client.call("PATCH", f"/collections/{client.collection(collection)}", json={"blind": not off})


def _member(client: Client, collection: str, user: str) -> str:
    return f"/collections/{client.collection(collection)}/members/{quote(user, safe='')}"


@members.command("set")
def set_member(
    collection: str, user: str, role: Role, url: Url = DEFAULT_URL, token: Token = ""
) -> None:
    """Add a user to a collection, or change their role."""
    client = Client(url, token)
    client.call("PUT", _member(client, collection, user), json={"role": role.value})


@members.command("remove")
def remove_member(collection: str, user: str, url: Url = DEFAULT_URL, token: Token = "") -> None:
    client = Client(url, token)
    client.call("DELETE", _member(client, collection, user))


@members.command("list")
def list_members(collection: str, url: Url = DEFAULT_URL, token: Token = "") -> None:
    client = Client(url, token)
    _list(client.items(f"/collections/{client.collection(collection)}/members"), "user", "role")
