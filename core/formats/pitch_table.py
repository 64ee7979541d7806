"""Pitch tracks in tables: Tony, Sonic Annotator, and anything with named columns."""

from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.formats.columns import Columns, leading_text, roles_by_name
from core.formats.frames import on_grid
from core.formats.reading import Reading, ReadOptions, Role
from core.formats.segments import check_times
from core.formats.table import Table
from core.units import Floats, Mask

# Spreadsheets translate their truth values.
FLAGS = {
    **dict.fromkeys(
        ["true", "t", "yes", "y", "voiced", "v", "wahr", "vrai", "verdadero", "vero"], "1"
    ),
    **dict.fromkeys(
        ["false", "f", "no", "n", "unvoiced", "u", "uv", "falsch", "faux", "falso"], "0"
    ),
}


def read_pitch(table: Table, options: ReadOptions) -> Reading:
    roles = options.columns or (roles_by_name(table.header) if table.header else _roles(table))
    columns = Columns(table, roles, options)
    time = columns.seconds("start")
    check_times(time, table.fault)
    if len(time) > 1 and (np.diff(time) <= 0).all():
        raise InputError("Its times never increase. Sort its rows by time.")
    if (backwards := np.diff(time) < -0.1).any():
        raise table.fault(
            int(backwards.argmax()) + 1, "goes back in time. Give one track, in order"
        )
    order = np.argsort(time, kind="stable")
    hz = columns.hz()
    confidence = columns.numbers("confidence") if "confidence" in columns else None
    remarks = []
    if "voiced" in columns:
        voicing = _voicing(columns, hz)
        # A flag decides alone, and only a probability meets the threshold.
        is_graded = ((voicing > 0) & (voicing < 1)).any()
        doubtful = voicing < (options.least_confidence if is_graded else 1)
        hz[doubtful] = np.nan
        if is_graded:
            remarks.append(_remark("Its voicing is a probability", doubtful, options))
    # CREPE and its kind give every frame a frequency, even in silence.
    elif confidence is not None and not np.isnan(hz).any():
        doubtful = confidence < options.least_confidence
        hz[doubtful] = np.nan
        if doubtful.any():
            remarks.append(_remark("Every row has a pitch", doubtful, options))
    track, notices = on_grid(
        time[order], hz[order], None if confidence is None else confidence[order]
    )
    return Reading(track, {"columns": roles}, remarks + notices)


def _voicing(columns: Columns, hz: Floats) -> Floats:
    flags = [FLAGS.get(cell.strip().lower(), cell) for cell in columns.cells("voiced")]
    voicing = replace(columns.table, columns=[flags]).numbers(0)
    if (unclear := (voicing > 1) | (np.isnan(voicing) & ~np.isnan(hz))).any():
        raise columns.table.fault(
            int(unclear.argmax()),
            "does not say whether it is voiced. Give true or false, or a number from 0 to 1, or "
            "skip that column with `columns`",
        )
    return voicing


def _remark(cause: str, doubtful: Mask, options: ReadOptions) -> str:
    return (
        f"{cause}, so the {doubtful.sum()} rows with a confidence under "
        f"{options.least_confidence:g} were read as unvoiced. Set `least_confidence` to change "
        "that."
    )


def _roles(table: Table) -> list[Role]:
    roles: list[Role] = ["skip" for _ in leading_text(table)]
    roles += ["start", "pitch"]
    third = len(roles)
    if third < len(table.columns) and table.is_numeric(third):
        # Tony writes a label there on some rows. A confidence is on every row.
        values = (
            table.numbers(third) if all(map(str.strip, table.columns[third])) else np.array([-1])
        )
        if ((values >= 0) & (values <= 1)).all() and values.any():
            roles.append("confidence")
    return roles
