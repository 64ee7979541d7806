"""Segments in tables: Tony and Sonic Annotator notes, and anything with named columns."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.formats.cells import unguarded
from core.formats.columns import Columns, roles_by_name
from core.formats.layouts import roles_without_names
from core.formats.reading import Reading, ReadOptions, Role
from core.formats.segments import as_layer
from core.formats.table import Table
from core.formats.tiers import Tier, read_tiers
from core.layers import TYPES, Segment, SegmentKind

OF_FILES = {"recording", "file", "filename", "file name"}
MOST_OVERLAPPING = 0.3


def read_segments(table: Table, kind: SegmentKind, options: ReadOptions) -> Reading:
    roles: list[Role]
    if options.columns:
        roles = list(options.columns)
    elif table.header:
        roles = roles_by_name(table.header, typed=kind in TYPES)
    else:
        roles = roles_without_names(table, kind, options)
    roles = [roles[i] if i < len(roles) else "extra" for i in range(len(table.columns))]
    # Only notes have a pitch of their own. In other layers such a column is the user's to keep.
    unused = {"confidence", "voiced"} | (set() if kind == "notes" else {"pitch"})
    roles = ["extra" if role in unused else role for role in roles]
    if "pitch" in roles and not table.is_numeric(roles.index("pitch")):
        roles[roles.index("pitch")] = "extra"

    columns = Columns(table, roles, options)
    start, end = columns.spans()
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
    named = {name.lower(): name for name in extras}
    if not options.columns:
        _refuse_several_recordings({name: extras[named[name]] for name in named.keys() & OF_FILES})
    if "tier" in named and len(tiers := _tiers(segments, named["tier"])) > 1:
        reading = read_tiers(tiers, kind, options)
        return replace(reading, how={"columns": roles} | reading.how)
    layer, notices = as_layer(kind, segments, table.fault, options)
    if kind in ("notes", "syllables", "phonemes") and not options.columns:
        notices += _check_overlaps(layer, kind)
    return Reading(layer, {"columns": roles}, notices)


def _tiers(segments: list[Segment], column: str) -> list[Tier]:
    """Praat and ELAN can list all the tiers in one table."""
    tiers = defaultdict(list)
    for segment in segments:
        rest = dict(segment.attributes)
        tiers[rest.pop(column, "")].append(replace(segment, attributes=rest))
    return [Tier(name, own) for name, own in tiers.items()]


def _refuse_several_recordings(columns: dict[str, list[str]]) -> None:
    for name, cells in columns.items():
        if (count := len(set(filter(None, map(str.strip, cells))))) > 1:
            raise InputError(
                f"Its column {name!r} names {count} recordings. Give one file for each or, if "
                "they are one, say what its `columns` are."
            )


def _check_overlaps(layer: list[Segment], kind: SegmentKind) -> list[str]:
    """Notes may ring on, but a voice sings one syllable at a time."""
    reach = np.maximum.accumulate([one.end for one in layer])[:-1]
    inside = reach > np.array([(one.start + one.end) / 2 for one in layer[1:]])
    if inside.sum() <= MOST_OVERLAPPING * len(layer):
        return []
    doubt = (
        f"{inside.sum()} of its {len(layer)} rows lie inside others, the first at "
        f"{layer[inside.argmax() + 1].start:g} s. Give one tier of one recording"
    )
    if kind == "notes":
        return [f"{doubt}, unless they are meant to overlap."]
    raise InputError(f"{doubt} or, if they are meant to overlap, say what its `columns` are.")


def _extra_columns(table: Table, roles: list[Role]) -> dict[str, list[str]]:
    extras: dict[str, list[str]] = {}
    for index, role in enumerate(roles):
        if role == "extra":
            name = (table.header[index] if table.header else "") or f"column {index + 1}"
            extras[f"{name} {index + 1}" if name in extras else name] = table.columns[index]
    return extras
