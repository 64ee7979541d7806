"""One cell of a table: a number as people spell it, or text that must not become a formula."""

import re
import unicodedata

import numpy as np

MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "?", "--undefined--"}
NUMBER = re.compile(r"[-+−]?(?=[.,]?\d)[\d.,:]{1,40}(?<!,)(?:[eE][-+]?\d{1,3})?")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:([.,' \xa0\u202f])\d{3})+(?:(?!\1)[.,]\d+)?")
FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guarded(text: str) -> str:
    """Text for a CSV file, with an apostrophe where a spreadsheet would take it for a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_number(cell: str) -> bool:
    cell = unicodedata.normalize("NFKC", cell).strip()
    return bool((NUMBER.fullmatch(cell) and cell.count(",") < 2) or GROUPED.fullmatch(cell))


def decimal_mark(cell: str) -> str:
    """The character before a number's last digits, unless it could group thousands."""
    mark, grouped = cell.rstrip("0123456789")[-1:], GROUPED.fullmatch(cell)
    return "" if grouped and grouped[1] == mark else mark


def number_in(cell: str, decimal_marks: set[str]) -> float:
    """`decimal_marks` are those that the column is known to use, which settles 1,046."""
    cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if cell.lower() in MISSING:
        return np.nan
    grouped = GROUPED.fullmatch(cell)
    if grouped and (grouped[1] not in ".," or (decimal_marks and grouped[1] not in decimal_marks)):
        cell = cell.replace(grouped[1], "")
    *larger, seconds = cell.replace(",", ".").split(":")
    is_overfull = any(float(part) > 60 for part in [*larger, seconds][1:])
    if len(larger) > 2 or is_overfull or (larger and cell.startswith("-")):
        raise ValueError(cell)
    return float(seconds) + sum(
        int(part) * 60.0**place for place, part in enumerate(larger[::-1], 1)
    )
