"""A run's log as flat tables. None of them runs anything."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from types import GenericAlias
from typing import Any

from townsfolk.components.geography import degrees_of
from townsfolk.components.needs import NEEDS
from townsfolk.ecs import Array, Problem, TownsfolkError
from townsfolk.events import KINDS, Move
from townsfolk.lab.formats import Record, Table
from townsfolk.lab.geojson import degree_columns
from townsfolk.records.checkpoints import unpack
from townsfolk.records.event_fields import TYPES, field_types
from townsfolk.records.log import Row
from townsfolk.runs.run import Run

WHEN = {"tick": int, "time": datetime}


def agents(run: Run) -> Table:
    """Each followed agent at each interval."""
    times = _census_times(run)
    where = {"agent": str, "x": int, "y": int, "place": str, "activity": str}
    totals = next(run.rows("totals", since=max(times))).data
    # The key in a row, its names, their type, and the value of one that a row lacks.
    tables = [
        ("holds", totals.get("things", ()), int, 0),
        ("opinions", totals.get("opinions", ()), float, None),
        ("beliefs", totals.get("believers", ()), float, None),
    ]
    columns = {f"{key}.{name}": type_ for key, names, type_, _ in tables for name in names}
    geography = run.scenario.map.geography

    def degrees(x: int, y: int) -> Record:
        found = degrees_of(geography, x, y) if geography else {}
        return {axis: float(value) for axis, value in found.items()}

    columns |= degree_columns(geography, ("",))
    return Table(
        WHEN | where | dict.fromkeys(("mood", *NEEDS), float) | columns,
        (
            {"tick": row.tick, "time": times[row.tick], "agent": row.name, **row.data}
            | degrees(row.data["x"], row.data["y"])
            | {
                f"{key}.{name}": row.data.get(key, {}).get(name, absent)
                for key, names, _, absent in tables
                for name in names
            }
            for row in run.rows("agents", until=max(times))
        ),
        geography=geography,
        points=("",),
    )


def events(run: Run) -> Table:
    """Events of every kind. A field that a kind lacks is empty.

    A field whose type clashes with an earlier one of its name gets the column "Event.field".
    """
    columns, kinds, renamed = WHEN | {"event": str}, _event_fields(run), {}
    for event, fields in kinds.items():
        for field, type_ in fields.items():
            if columns.setdefault(field, type_) != type_:
                renamed[event, field] = f"{event}.{field}"
                columns[renamed[event, field]] = type_

    def record(row: Row) -> Record:
        values = _typed(row, kinds.get(row.name, {})).items()
        return {renamed.get((row.name, key), key): v for key, v in values} | {"event": row.name}

    return Table(columns, map(record, run.rows("events")))


def one_event(run: Run, event: str) -> Table:
    """Each event of one kind, such as each line that was said."""
    fields = _event_fields(run)[event]
    return Table(WHEN | fields, (_typed(row, fields) for row in run.rows("events", name=event)))


def tendencies(run: Run) -> Table:
    """Each goal of an agent, each time that it sampled what it was doing."""
    about = {"agent": str, "goal": str, "tendency": float, "alignment": float}
    return Table(
        WHEN | about | {"activity": str, "alpha": float, "samples": int},
        (
            _timed(row)
            | {"goal": goal, "tendency": value, "alignment": row.data["alignment"].get(goal)}
            for row in run.rows("samples")
            for goal, value in row.data["tendency"].items()
        ),
    )


def columns(run: Run) -> Table:
    """Each entity at each interval, with the fields that were recorded for everyone."""
    if not run.manifest.detail.columns:
        mend = "Record some with --columns, such as --columns Needs.hunger."
        raise TownsfolkError(Problem("this run has no columns", file=str(run.path), mend=mend))
    times = _census_times(run)
    first = run.rows("columns", until=min(times))
    types = {row.name: _type_of(unpack(row.data)["values"]) for row in first}
    return Table(WHEN | {"entity": int} | types, _side_by_side(run, times))


def _side_by_side(run: Run, times: dict[int, datetime]) -> Iterator[Record]:
    for tick, rows in groupby(run.rows("columns", until=max(times)), lambda row: row.tick):
        held = defaultdict[int, Record](dict)
        for row in rows:
            arrays = unpack(row.data)
            pairs = zip(arrays["entities"].tolist(), arrays["values"].tolist(), strict=True)
            for entity, value in pairs:
                held[entity][row.name] = value
        for entity in sorted(held):
            yield {"tick": tick, "time": times[tick], "entity": entity, **held[entity]}


def moment(text: str) -> datetime:
    """As the world's own clocks show it: a data frame would shift a time with a zone to UTC."""
    return datetime.fromisoformat(text).replace(tzinfo=None)


def _census_times(run: Run) -> dict[int, datetime]:
    return {row.tick: moment(row.data["time"]) for row in run.rows("totals")}


def _timed(row: Row) -> Record:
    return {**row.data, "tick": row.tick, "time": moment(row.data["time"])}


def _event_fields(run: Run) -> dict[str, dict[str, Any]]:
    ours = {name: field_types(kind) for name, kind in KINDS.items() if kind is not Move}
    return {
        event: {field: TYPES[name] for field, name in fields.items()}
        for event, fields in (ours | run.manifest.events).items()
    }


def _typed(row: Row, fields: dict[str, Any]) -> Record:
    times = (name for name, type_ in fields.items() if type_ is datetime and row.data.get(name))
    return _timed(row) | {name: moment(row.data[name]) for name in times}


def _type_of(values: Array) -> Any:
    kind: Any = values.dtype
    for _ in values.shape[1:]:
        kind = GenericAlias(list, kind)
    return kind
