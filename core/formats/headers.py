"""Headers that are not one cell above each column."""

from dataclasses import replace

from core.errors import InputError
from core.formats.cells import is_number
from core.formats.columns import PITCH_UNITS, is_unit, roles_by_name
from core.formats.table import Table


def with_units(table: Table) -> Table:
    """A row of units under the header belongs to it."""
    first = [cells[0].strip() for cells in table.columns]
    if not table.header or any(map(is_number, first)):
        return table
    units = [cell if is_unit(cell) and table.is_numeric(i) else "" for i, cell in enumerate(first)]
    if not any(units):
        return table
    header = [f"{name} {unit}".strip() for name, unit in zip(table.header, units, strict=True)]
    return Table(header, [cells[1:] for cells in table.columns], table.lines[1:])


def with_whole_names(table: Table) -> Table:
    """Where spaces part the columns, they also part `Start time (s)`."""
    if not table.header:
        return table
    width = sum(map(any, table.columns))
    words = list(filter(None, table.header))
    is_long, names = len(words) > width, words[:1]
    for word in words[1:]:
        goes_on = names[-1].count("(") > names[-1].count(")")
        if goes_on or word[0] in "([-" or (is_long and _qualifies(word, names[-1])):
            names[-1] += f" {word}"
        else:
            names.append(word)
    if len(names) > width and roles_by_name(names)[width:] != ["label"]:
        raise InputError(
            f"Its header has {len(words)} words, and its rows have {width} cells. Separate the "
            "columns by tabs or commas, or say what each is with `columns`."
        )
    return replace(table, header=(names + [""] * width)[:width], columns=table.columns[:width])


def _qualifies(word: str, name: str) -> bool:
    """`Pitch Hz` is one name, but `end hz` is two."""
    is_of_pitch = word.lower() in (*PITCH_UNITS, "note")
    return is_unit(word) and (not is_of_pitch or roles_by_name([name]) == ["pitch"])
