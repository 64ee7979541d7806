"""Segments in tables: Tony and Sonic Annotator notes, and anything with named columns."""

import json

import numpy as np

from core.errors import InputError
from core.formats.cells import unguarded
from core.formats.columns import Columns, leading_text, roles_by_name
from core.formats.reading import Reading, ReadOptions, Role
from core.formats.segments import as_layer, check_times
from core.formats.table import Table
from core.layers import TYPES, Segment, SegmentKind
from core.units import Floats

NOTE_LAYOUTS: dict[str, list[Role]] = {
    "Tony": ["start", "pitch", "duration"],
    "Sonic Annotator": ["start", "duration", "pitch"],
    "MIREX": ["start", "end", "pitch"],
}
PLAIN_LAYOUTS: dict[str, list[Role]] = {
    "start and end": ["start", "end"],
    "start and duration": ["start", "duration"],
    "Sonic Visualiser": ["start", "skip", "duration"],
}
NAMED_LAYOUTS = {
    "tony": "Tony",
    "sonic-annotator": "Sonic Annotator",
    "mirex": "MIREX",
    "regions": "Sonic Visualiser",
}
LOWEST_NOTE = 20
LONGEST_NOTE = 45


def read_segments(table: Table, kind: SegmentKind, options: ReadOptions) -> Reading:
    roles: list[Role]
    if options.columns:
        roles = list(options.columns)
    elif table.header:
        roles = roles_by_name(table.header, typed=kind in TYPES)
    elif options.format in NAMED_LAYOUTS:
        layout = (NOTE_LAYOUTS | PLAIN_LAYOUTS)[NAMED_LAYOUTS[options.format]]
        roles = _with_label(table, [*leading_text(table), *layout])
    else:
        roles = _roles_by_values(table, kind, options)
    roles = [roles[i] if i < len(roles) else "extra" for i in range(len(table.columns))]
    # Only notes have a pitch of their own. In other layers such a column is the user's to keep.
    unused = {"confidence", "voiced"} | (set() if kind == "notes" else {"pitch"})
    roles = ["extra" if role in unused else role for role in roles]
    if "pitch" in roles and not table.is_numeric(roles.index("pitch")):
        roles[roles.index("pitch")] = "extra"

    columns = Columns(table, roles, options)
    start, end = _times(columns)
    hz = (
        columns.hz(whole_numbers_are_midi=True)
        if "pitch" in columns
        else np.full(len(start), np.nan)
    )
    labels = columns.cells("label") if "label" in columns else [""] * len(start)
    extras = _extra_columns(table, roles)
    segments = [
        Segment(
            float(start[row]),
            float(end[row]),
            label=unguarded(labels[row].strip()) or None,
            hz=None if np.isnan(hz[row]) else float(hz[row]),
            attributes={
                name: unguarded(cells[row].strip())
                for name, cells in extras.items()
                if cells[row].strip()
            },
        )
        for row in range(len(start))
    ]
    layer, notices = as_layer(kind, segments, table.fault, options)
    return Reading(layer, {"columns": roles}, notices)


def _times(columns: Columns) -> tuple[Floats, Floats]:
    start = columns.seconds("start")
    if "duration" in columns and "end" not in columns:
        return start, start + columns.seconds("duration")
    return start, columns.seconds("end")


def _extra_columns(table: Table, roles: list[Role]) -> dict[str, list[str]]:
    extras: dict[str, list[str]] = {}
    for index, role in enumerate(roles):
        if role == "extra":
            name = (table.header[index] if table.header else "") or f"column {index + 1}"
            extras[f"{name} {index + 1}" if name in extras else name] = table.columns[index]
    return extras


def _roles_by_values(table: Table, kind: SegmentKind, options: ReadOptions) -> list[Role]:
    """The one layout in which the numbers make sense as consecutive segments."""
    lead = leading_text(table)
    _refuse_frames(table, len(lead))
    numeric = len(lead)
    while numeric < len(table.columns) and table.is_numeric(numeric):
        numeric += 1
    if numeric - len(lead) < 2:
        raise InputError("It needs two columns of times: a start, and an end or a duration.")
    first_two = Columns(table, [*lead, "start", "end"], options)
    check_times(first_two.seconds("start"), table.fault)
    first_two.seconds("end")

    layouts = {name: [*lead, *layout] for name, layout in (NOTE_LAYOUTS | PLAIN_LAYOUTS).items()}
    crowding = {
        name: _crowding(Columns(table, roles, options))
        for name, roles in layouts.items()
        if len(roles) <= numeric and (kind == "notes" or name in PLAIN_LAYOUTS)
    }
    possible = {name: value for name, value in crowding.items() if value is not None}
    possible = {name: possible[name] for name in NOTE_LAYOUTS if name in possible} or possible
    least = min(possible.values(), default=0.0)
    fitting = [name for name, value in possible.items() if value <= 2 * least + 0.25]
    if (
        "start and end" in fitting
        and numeric > len(lead) + 2
        and _third_is_duration(table, len(lead))
    ):
        return _with_label(table, [*lead, "start", "end", "skip"])
    if len(fitting) == 1:
        return _with_label(table, layouts[fitting[0]])
    readings = [f"{json.dumps(_with_label(table, layouts[n]))} ({n})" for n in fitting or crowding]
    raise InputError(
        "Its columns have no names, and their values do not settle them. "
        f"Set `columns` to one of: {'; '.join(readings)}."
    )


def _refuse_frames(table: Table, first: int) -> None:
    """A CREPE track without its header has the columns of Tony's notes."""
    if first < len(table.columns) and len(table.lines) >= 5:
        steps = np.diff(table.numbers(first))
        if (
            0 < np.median(steps) < 0.025
            and np.quantile(np.abs(steps - np.median(steps)), 0.8) < 0.002
        ):
            raise InputError(
                f"Its rows are evenly {np.median(steps):.3g} s apart, so it is a pitch track. "
                "Send it as `pitch`, or say what its `columns` are."
            )


def _crowding(columns: Columns) -> float | None:
    """How many later segments each one runs well into, on average. None if the layout is absurd."""
    start, end = _times(columns)
    # A few bad rows must not rule the right layout out: they are reported with their lines later.
    if np.mean(end > start) < 0.8:
        return None
    if "pitch" in columns:
        pitch = columns.numbers("pitch")
        if np.mean(pitch >= LOWEST_NOTE) < 0.8 or np.median(end - start) > LONGEST_NOTE:
            return None
    ordered = np.sort(start)
    inside = np.searchsorted(ordered, end - 0.02 - 0.1 * (end - start))
    return float(np.maximum(inside - np.searchsorted(ordered, start, "right"), 0).mean())


def _third_is_duration(table: Table, first: int) -> bool:
    start, end, duration = (table.numbers(first + i) for i in range(3))
    return bool(np.allclose(end - start, duration, atol=0.02))


def _with_label(table: Table, roles: list[Role]) -> list[Role]:
    """The label is the first column of text after the times, or else the only column left."""
    rest = range(len(roles), len(table.columns))
    label = next((i for i in rest if not table.is_numeric(i)), None)
    if label is None and len(rest) == 1 and "pitch" not in roles:
        label = rest[0]
    added: list[Role] = ["label" if i == label and "label" not in roles else "extra" for i in rest]
    return roles + added
