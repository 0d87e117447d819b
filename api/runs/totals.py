"""What is recorded of a world at an interval: totals for all, and a line for each who is followed."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from townsfolk.components.activities import Action, Catalogue, Stage
from townsfolk.components.agents import Position
from townsfolk.components.needs import NEEDS, Mood, Needs
from townsfolk.components.places import Atlas
from townsfolk.components.tally import Tally
from townsfolk.ecs import NONE, Array, Problem, Snapshot, TownsfolkError, World
from townsfolk.ecs.component import POOL_INDEX, Pool
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.ids import Namespace, is_built_in, stored_id
from townsfolk.ecs.storage import Table
from townsfolk.views.agents import AgentView
from townsfolk.views.news import reach
from townsfolk.views.summary import Figures
from townsfolk.views.work import Work
from townsfolk.worlds.compile.households import sector_of

BUSIEST_PLACES = 40


def world_totals(world: World) -> dict[str, Any]:
    action, count, atlas = world[Action], len(world[Action]), world[Atlas]
    names = [*world[Catalogue].names, "walk", "wait"]
    doing = np.select(
        [action.stage == Stage.WALKING, action.stage == Stage.WAITING],
        [len(names) - 2, len(names) - 1],
        action.activity,
    )
    at = world[Position].place
    sectors, people = np.unique(sector_of(atlas.places, at[at != NONE]), return_counts=True)
    busiest = (-people).argsort(kind="stable")[:BUSIEST_PLACES]
    return {
        "time": world.clock.now,
        "agents": count,
        "needs": {
            need: _mean(level) for need, level in zip(NEEDS, world[Needs].levels, strict=True)
        },
        "mood": _mean(world[Mood].value),
        "doing": {
            name: n
            for name, n in zip(
                names, np.bincount(doing, minlength=len(names)).tolist(), strict=True
            )
            if n
        },
        "places": {
            atlas.names[sector]: int(n)
            for sector, n in zip(sectors[busiest], people[busiest], strict=True)
        },
        "in_the_street": int(np.count_nonzero(at == NONE)),
        "news": reach(world),
        "counts": world[Tally].counts,
        "processes": Work(world).figures(),
    } | world[Figures].of(world)


def agent_row(agent: AgentView) -> dict[str, Any]:
    (x, y), needs = agent.position, {need: round(level, 1) for need, level in agent.needs.items()}
    return {
        "x": x,
        "y": y,
        "place": agent.place,
        "activity": agent.activity,
        "mood": round(agent.mood.value, 3),
        **needs,
    } | {
        name: table for name in ("holds", "opinions", "beliefs") if (table := getattr(agent, name))
    }


def recorded_columns(world: World, names: list[str]) -> Iterator[tuple[str, Snapshot]]:
    """Each of some fields, named "Kind.field", with the entities that its values belong to."""
    tables = Namespace[Table]()
    for kind, table in world.tables.items():
        for field in table.kind.columns:
            tables.add(f"{stored_id(kind)}.{field}", table, built_in=is_built_in(kind))
    for name in names:
        if name not in tables:
            raise TownsfolkError(unknown("column", name, tables, "columns"))
        field, held = name.partition(".")[2], tables[name].readable
        if isinstance(held, Pool) and field in held._fields[POOL_INDEX:]:
            raise TownsfolkError(Problem(f"{name} has several records for each entity", "columns"))
        yield name, {"entities": held.entities, "values": getattr(held, field)}


def _mean(values: Array) -> float | None:
    return round(float(values.mean(dtype=float)), 3) if len(values) else None
