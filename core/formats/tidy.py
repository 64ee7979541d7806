"""Tidy tables as CSV, xlsx and Parquet, a batch of rows at a time."""

import csv
import io
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import IO, Any, Literal, NamedTuple

from core.formats.cells import guarded

TableFormat = Literal["csv", "xlsx", "parquet"]
Columns = Mapping[str, type]
"""Each holds str, float, int or bool, or None."""
Batches = Iterable[list[list[Any]]]

SHEET_ROWS = (1 << 20) - 1
GROUP_CELLS = 400_000


def write_csv(columns: Columns, batches: Batches) -> Iterator[bytes]:
    """With a byte-order mark, without which Excel garbles Chinese."""
    texts = [index for index, kind in enumerate(columns.values()) if kind is str]
    flags = [index for index, kind in enumerate(columns.values()) if kind is bool]
    yield "\ufeff".encode() + _lines([list(map(guarded, columns))])
    for rows in batches:
        safe = {text: guarded(text) for text in {row[i] for row in rows for i in texts} if text}
        for row in rows:
            for index in texts:
                row[index] = safe.get(row[index])
            for index in flags:
                # The one spelling that R, pandas and Excel all read.
                row[index] = {True: "TRUE", False: "FALSE", None: None}[row[index]]
        yield _lines(rows)


def _lines(rows: list[list[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def write_xlsx(columns: Columns, batches: Batches) -> Iterator[bytes]:
    import xlsxwriter

    with tempfile.TemporaryFile() as file, tempfile.TemporaryDirectory() as folder:
        with xlsxwriter.Workbook(
            file, {"constant_memory": True, "use_zip64": True, "tmpdir": folder}
        ) as book:
            sheet, line = _new_sheet(book, columns), 0
            for row in chain.from_iterable(batches):
                if line == SHEET_ROWS:
                    sheet, line = _new_sheet(book, columns), 0
                line += 1
                for index, value in enumerate(row):
                    if isinstance(value, str):
                        sheet.write_string(line, index, value)
                    elif value is not None:
                        sheet.write(line, index, value)
        yield from _blocks(file)


def _new_sheet(book: Any, columns: Columns) -> Any:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    for index, name in enumerate(columns):
        sheet.write_string(0, index, name)
    return sheet


def write_parquet(columns: Columns, batches: Batches) -> Iterator[bytes]:
    import pyarrow as pa
    from pyarrow import parquet

    types = {str: pa.string(), float: pa.float64(), int: pa.int64(), bool: pa.bool_()}
    schema = pa.schema([(name, types[kind]) for name, kind in columns.items()])
    with tempfile.TemporaryFile() as file:
        with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
            for rows in _regrouped(batches, GROUP_CELLS // len(columns)):
                writer.write_table(pa.table(list(zip(*rows, strict=True)), schema=schema))
        yield from _blocks(file)


def _regrouped(batches: Batches, size: int) -> Iterator[list[list[Any]]]:
    waiting: list[list[Any]] = []
    for rows in batches:
        waiting += rows
        if len(waiting) >= size:
            yield waiting
            waiting = []
    if waiting:
        yield waiting


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while block := file.read(1 << 20):
        yield block


class TableWriter(NamedTuple):
    write: Callable[[Columns, Batches], Iterator[bytes]]
    media_type: str


TABLE_WRITERS: dict[TableFormat, TableWriter] = {
    "csv": TableWriter(write_csv, "text/csv"),
    "xlsx": TableWriter(
        write_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    ),
    "parquet": TableWriter(write_parquet, "application/vnd.apache.parquet"),
}


def records_as_table(records: list[dict[str, Any]]) -> tuple[Columns, Batches]:
    columns: dict[str, type] = {}
    for name in dict.fromkeys(name for record in records for name in record):
        kinds = {type(record[name]) for record in records if record.get(name) is not None}
        columns[name] = kinds.pop() if len(kinds) == 1 else float if kinds <= {int, float} else str
    return columns, [[[record.get(name) for name in columns] for record in records]]
