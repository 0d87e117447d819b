"""The `Table` type, and streaming writers for CSV, JSON, JSON Lines and Parquet."""

import csv
import json
from codecs import getwriter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, BinaryIO, get_args, get_origin

from pydantic_core import to_json

from townsfolk.components.geography import Geography
from townsfolk.ecs.extras import optional
from townsfolk.records.event_fields import JSON_OBJECT

Record = dict[str, Any]

ROWS_PER_BATCH = 50_000
#: A spreadsheet treats a cell that starts with one of these as a formula.
FORMULA_STARTS = tuple("=+-@＝＋－＠")


@dataclass(frozen=True)
class Table:
    """Typed columns and an iterator of rows. The rows can be read only once."""

    #: The Python type of each column, so that an empty table has types too. Any value may be None.
    columns: dict[str, Any]
    records: Iterator[Record]
    #: If given, the JSON is an object with these fields and the rows as `events`. If not, an array.
    heading: Record | None = None
    #: Where the map lies, and for each position in a row what goes before "longitude" and "latitude".
    geography: Geography | None = None
    points: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Record]:
        return ({name: record.get(name) for name in self.columns} for record in self.records)


def write_csv(table: Table, file: BinaryIO) -> int:
    writer, count = csv.writer(getwriter("utf-8")(file)), 0
    writer.writerow(map(_cell, table.columns))
    for row in table:
        writer.writerow(map(_cell, row.values()))
        count += 1
    return count


def write_jsonl(table: Table, file: BinaryIO) -> int:
    count = 0
    for row in table:
        file.write(_json(row) + b"\n")
        count += 1
    return count


def write_json(table: Table, file: BinaryIO) -> int:
    empty: Any = [] if table.heading is None else {**table.heading, "events": []}
    return write_array(empty, table, file)


def write_array(empty: Any, rows: Iterable[Record], file: BinaryIO) -> int:
    """Write a JSON value that ends in an empty array, with some rows in that array."""
    before, bracket, after = _json(empty).rpartition(b"]")
    file.write(before)
    count = 0
    for row in rows:
        file.write((b",\n" if count else b"\n") + _json(row))
        count += 1
    file.write(b"\n" + bracket + after + b"\n")
    return count


def write_parquet(table: Table, file: BinaryIO) -> int:
    batches, count = _batches(table), 0
    with optional("pyarrow.parquet", "lab").ParquetWriter(file, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
            count += len(batch)
    return count


WRITERS = {"csv": write_csv, "jsonl": write_jsonl, "json": write_json, "parquet": write_parquet}


def to_frame(table: Table) -> Any:
    pandas, arrow = optional("pandas", "lab"), optional("pyarrow", "lab")
    # Without this, an integer column with a missing value becomes a float column.
    nullable = {arrow.int64(): pandas.Int64Dtype(), arrow.bool_(): pandas.BooleanDtype()}
    return _batches(table).read_pandas(types_mapper=nullable.get, maps_as_pydicts="strict")


def _batches(table: Table) -> Any:
    arrow, rows = optional("pyarrow", "lab"), iter(table)
    # Arrow has no type for values of mixed types, so they become JSON text.
    if mixed := [name for name, kind in table.columns.items() if kind == JSON_OBJECT]:
        rows = (row | {name: _cell(row[name]) for name in mixed} for row in rows)
    columns = table.columns | dict.fromkeys(mixed, str)
    schema = arrow.schema({name: _arrow_type(kind) for name, kind in columns.items()})
    chunks = iter(lambda: list(islice(rows, ROWS_PER_BATCH)), [])
    return arrow.RecordBatchReader.from_batches(
        schema, (arrow.RecordBatch.from_pylist(chunk, schema) for chunk in chunks)
    )


def _arrow_type(kind: Any) -> Any:
    arrow = optional("pyarrow", "lab")
    if origin := get_origin(kind):
        return (arrow.map_ if origin is dict else arrow.list_)(*map(_arrow_type, get_args(kind)))
    if isinstance(kind, type):
        aliases = {
            str: "string",
            int: "int64",
            float: "double",
            bool: "bool",
            datetime: "timestamp[us]",
        }
        return arrow.type_for_alias(aliases[kind])
    return arrow.from_numpy_dtype(kind)


def _json(value: Any) -> bytes:
    return to_json(value, inf_nan_mode="null")


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS):
        return f"'{value}"
    return value
