"""Features as the flat columns of a tidy table."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import cache
from typing import Any, NamedTuple, get_args, get_type_hints

from core.shape import COEFFICIENTS, POINTS


class Column(NamedTuple):
    name: str
    kind: type
    feature: str
    position: int | None
    """In a feature that is a list of fixed length."""
    unit: str
    definition: str


@cache
def feature_columns(*classes: type) -> tuple[Column, ...]:
    """A DCT or a contour gets a column for each value. A list of any other length is text."""
    columns: dict[str, Column] = {}
    for features in classes:
        hints = get_type_hints(features)
        for field in fields(features):
            name, hint = field.name, hints[field.name]
            about = field.metadata["unit"], field.metadata["definition"]
            length = COEFFICIENTS * name.endswith("dct") + POINTS * name.startswith("contour")
            kind = next((k for k in (bool, int, float) if k in (hint, *get_args(hint))), str)
            found = [Column(f"{name}_{i}", float, name, i, *about) for i in range(length)]
            for column in found or [Column(name, kind, name, None, *about)]:
                columns.setdefault(column.name, column)
    return tuple(columns.values())


def flatten(features: Mapping[str, Any], columns: Iterable[Column]) -> list[Any]:
    row = []
    for _, kind, feature, position, _, _ in columns:
        value = features.get(feature)
        if value is not None and (position is not None or kind is str):
            value = text_of(value) if position is None else value[position]
        row.append(value)
    return row


def text_of(value: object) -> str | None:
    """So that 1 from JSON and "1" from a table are one value."""
    if value is None or isinstance(value, str):
        return value
    return json.dumps(
        int(value) if isinstance(value, float) and value.is_integer() else value, ensure_ascii=False
    )


def free_name(name: str, prefix: str, taken: Mapping[str, object]) -> str:
    """A user's column keeps its name unless one of ours has it."""
    while name in taken or not name:
        name = f"{prefix}_{name}"
    return name
