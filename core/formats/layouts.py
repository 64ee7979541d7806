"""What the columns of a table of segments mean, if it has no header."""

import json

import numpy as np

from core.errors import InputError
from core.formats.columns import Columns, leading_text
from core.formats.reading import ReadOptions, Role
from core.formats.segments import check_times
from core.formats.table import Table
from core.layers import SegmentKind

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


def roles_without_names(table: Table, kind: SegmentKind, options: ReadOptions) -> list[Role]:
    if options.format in NAMED_LAYOUTS:
        layout = (NOTE_LAYOUTS | PLAIN_LAYOUTS)[NAMED_LAYOUTS[options.format]]
        return _with_label(table, [*leading_text(table), *layout])
    return _roles_by_values(table, kind, options)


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
    start, end = columns.spans()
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
