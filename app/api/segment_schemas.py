"""The JSON shape of each type of segment, made from the features that `core` declares."""

import operator
from dataclasses import fields
from functools import cache, reduce
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, SerializeAsAny, SkipValidation, create_model

from app.api.common import Page, Shown
from core.catalogue import FEATURES, ResultKind
from core.layers import Segments


class Segment(Shown):
    index: int = Field(description="Its place in its layer, from 0. Edits name it by this.")
    start: float = Field(description="Seconds. Included.", examples=[1.274])
    end: float = Field(description="Seconds. Not included.", examples=[2.503])
    label: str | None = Field(description="As its author wrote it.")
    hz: float | None = Field(description="The pitch that a note's author gave it.")
    confidence: float | None = Field(description="From 0 to 1, where its algorithm gives one.")
    attributes: dict[str, str] = Field(
        description="Further columns or tiers of its file.", examples=[{"tone": "2"}]
    )


class BareSegment(Segment):
    type: str | None


def bare(segments: Segments) -> list[BareSegment]:
    names = BareSegment.model_fields.keys() - {"index"}
    return [
        BareSegment(index=index, **{name: getattr(segment, name) for name in names})
        for index, segment in enumerate(segments)
    ]


@cache
def features_schema(features: type) -> type[BaseModel]:
    """Any feature can be null, and an analysis keeps those of the release that made it."""
    hints = get_type_hints(features)
    definitions: dict[str, Any] = {}
    for field in fields(features):
        hint = list[float | None] if hints[field.name] == list[float] | None else hints[field.name]
        unit, definition = field.metadata["unit"], field.metadata["definition"]
        described = Field(
            None, description=definition, json_schema_extra={"x-unit": unit} if unit else None
        )
        definitions[field.name] = (hint | None, described)
    return create_model(features.__name__, __config__=ConfigDict(extra="allow"), **definitions)


@cache
def segment_schema(kind: ResultKind) -> Any:
    """One model for each set of features. The type says which applies."""
    models = []
    for features in dict.fromkeys(FEATURES[kind].values()):
        types: Any = tuple(name for name, found in FEATURES[kind].items() if found is features)
        literal: Any = Literal[types]
        name = f"{types[0] if len(types) == 1 and types[0] else ''} {kind.removesuffix('s')}"
        models.append(
            create_model(
                name.title().replace(" ", ""),
                __base__=Segment,
                type=(literal, ...),
                features=(features_schema(features), ...),
            )
        )
    if len(models) == 1:
        return models[0]
    return Annotated[reduce(operator.or_, models), Field(discriminator="type")]


@cache
def segment_page(kind: ResultKind) -> Any:
    """Stored segments go out as they are. Checking them again would double the time of a read."""
    documented: Any = segment_schema(kind)
    items = Annotated[list[documented], SkipValidation(), SerializeAsAny()]
    return create_model(f"{kind.title()}Page", __base__=Page, items=(items, ...))
