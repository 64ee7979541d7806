"""The parameters and shapes that several resources share."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Generic, TypeVar
from urllib.parse import quote

from fastapi import Depends, Query, Request, Response
from fastapi.dependencies.models import Dependant
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints
from pydantic_core import to_json
from starlette.datastructures import URL

from app.queue import Dispatcher
from app.store import Store
from app.store.paging import Rows, Window
from app.store.tables import User
from core.errors import InputError

Item = TypeVar("Item")
Row = TypeVar("Row")

LARGEST_PAGE = 10_000
NO_CONTROLS = r"^[^\x00-\x1f]*$"
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=NO_CONTROLS)
]


class Sent(BaseModel):
    """Part of a request. A mistyped field is refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Shown(BaseModel):
    """Part of an answer, made from a row of the store."""

    model_config = ConfigDict(
        from_attributes=True,
        validate_by_name=True,
        json_schema_serialization_defaults_required=True,
    )


def _name_of(user: object) -> object:
    return getattr(user, "name", user)


UserName = Annotated[str, BeforeValidator(_name_of)]


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="The address of the next page, if there is one.")


def page(rows: Rows[Row], url: URL, show: Callable[[Row], Any] = lambda row: row) -> Any:
    following = None if rows.last is None else str(url.include_query_params(after=rows.last))
    return {"items": [show(row) for row in rows.items], "next": following}


def as_json(content: Any) -> Response:
    """For the commonest reads. FastAPI would check their answers once more, in another thread."""
    return Response(to_json(content, inf_nan_mode="null"), media_type="application/json")


def download(filename: str) -> dict[str, str]:
    """Headers under which a browser saves an answer, whatever a user called it."""
    plain = re.sub(r"[^A-Za-z0-9._-]+", "_", filename)
    exact = quote(re.sub(r"[/\\]", "_", filename), safe="")
    return {"Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{exact}"}


async def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


async def _dispatcher(request: Request) -> Dispatcher:
    dispatcher: Dispatcher = request.app.state.dispatcher
    return dispatcher


async def _user(request: Request) -> User:
    user: User = request.state.user
    return user


Limit = Annotated[int, Query(ge=1, le=LARGEST_PAGE, description="The most items on a page.")]


async def _window(
    limit: Limit = 100,
    after: Annotated[
        str | None, Query(pattern="^[0-9a-f]{24}$", description="Taken from `next`.")
    ] = None,
) -> Window:
    return Window(limit, after)


async def refuse_unknown_parameters(request: Request) -> None:
    """A mistyped filter would otherwise give a wrong answer that looks right."""
    if not request.query_params:
        return
    known = _query_names(request.scope["route"].dependant)
    if unknown := set(request.query_params) - known:
        choices = f"Use {', '.join(sorted(known))}." if known else "This call takes none."
        raise InputError(f"There is no query parameter {min(unknown)[:60]!r}. {choices}")


def _query_names(dependant: Dependant) -> set[str]:
    names = {parameter.alias for parameter in dependant.query_params}
    return names.union(*map(_query_names, dependant.dependencies))


TheStore = Annotated[Store, Depends(_store)]
TheDispatcher = Annotated[Dispatcher, Depends(_dispatcher)]
Caller = Annotated[User, Depends(_user)]
Paging = Annotated[Window, Depends(_window)]
