"""Snapshots of format 1, which 0.1.0 wrote. They hold numbers, and no name tables."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from townsfolk.components.activities import Catalogue
from townsfolk.components.agents import Agent
from townsfolk.components.attempts import Attempts
from townsfolk.components.name_tables import ACTIVITY, LINE, MOVE
from townsfolk.components.phrases import Phrases, as_template
from townsfolk.components.places import Atlas
from townsfolk.ecs import NONE, Array, Snapshot, World
from townsfolk.ecs.ids import OURS
from townsfolk.ecs.snapshots import NAMES, decode, encode
from townsfolk.systems.dialogue.moves import MoveTable
from townsfolk.worlds.schema.scenario import BlockSpec, Scenario
from townsfolk.worlds.spawn.agents import WorldSource

#: The moves of a scenario's attempts came right before this one. Users' moves came last.
AFTER_ATTEMPTS = "propose_alliance"


def with_default_routine(stored: Scenario) -> Scenario:
    """0.1.0 left the everyday routine out of a run's scenario, although newcomers lived by it.

    Such a scenario is known by the everyday attempts, which it spelt out.
    """
    if stored.routine is not None or _released()["everyday_attempts"].keys() - stored.attempts:
        return stored
    routine = [BlockSpec(**block) for block in _released()["everyday_routine"]]
    return stored.model_copy(update={"routine": routine})


def add_name_tables(saved: Snapshot, world: World) -> Snapshot:
    """Name its moves and lines. Its other numbers follow from the scenario, and are kept."""
    table, scenario = world[MoveTable], world[WorldSource].scenario
    ours = {OURS + name: voices for name, voices in _released()["moves"].items()}
    everyday = _released()["everyday_attempts"] if scenario.everyday else {}
    lines_of_attempts = everyday | {name: spec.lines for name, spec in scenario.attempts.items()}
    attempts = {name: {"plain": lines} for name, lines in lines_of_attempts.items() if lines}
    all_attempts = {kind.name for kind in world[Attempts].kinds}
    users = {
        id_: {voice: move.lines.get(voice, ()) for voice in move.voices}
        for id_, move in zip(table.ids, table.moves, strict=True)
        if not id_.startswith(OURS) and id_ not in all_attempts
    }
    split = list(ours).index(OURS + AFTER_ATTEMPTS)
    in_order = dict(list(ours.items())[:split]) | attempts | ours | users
    moves, lines = [id_ for id_ in in_order if id_ in table.ids], list[str]()
    for id_ in moves:
        reworded = scenario.wording.get("lines", {}).get(id_.removeprefix(OURS), {})
        for voice, usual in in_order[id_].items():
            lines += reworded.get(voice, usual)
    tables = {MOVE: moves, LINE: lines, **_activities(saved, world)}
    return dict(saved) | {
        NAMES + table: encode(list[str], names) for table, names in tables.items()
    }


def _activities(saved: Snapshot, world: World) -> dict[str, list[str]]:
    """If activities were added since, the save's are known by their labels: its first phrases."""
    catalogue, count = world[Catalogue], len(saved.get("Tally.begun", ()))
    if not 0 < count < len(catalogue.names) == len(set(catalogue.labels)):
        return {}
    by_label = dict(zip(map(as_template, catalogue.labels), catalogue.names, strict=True))
    labels = decode(list[str | None], saved["Phrases.templates"])[:count]
    return {ACTIVITY: [by_label[each] for each in labels]} if by_label.keys() >= set(labels) else {}


def signs_of_edits(saved: Snapshot, world: World) -> list[str]:
    """What shows that the scenario numbers things differently than it did for the save."""
    agents, at, phrases = world[Agent], world[Atlas].places.at, world[Phrases]
    _, here, there = np.intersect1d(agents.key, saved["Agent.key"], return_indices=True)
    x, y = saved["Position.x"], saved["Position.y"]
    inside = (x >= 0) & (x < at.shape[1]) & (y >= 0) & (y < at.shape[0])
    pinned = phrases.templates[: phrases.pinned]
    was_pinned = decode(list[str | None], saved["Phrases.templates"])[: phrases.pinned]
    signs = {
        "roles": _renumbered(agents.role[here], saved["Agent.role"][there]),
        "places": _renumbered(agents.home[here], saved["Agent.home"][there])
        or _renumbered(at[y[inside], x[inside]], saved["Position.place"][inside]),
        "activities": was_pinned != pinned and set(was_pinned) == set(pinned),
    }
    return [
        f"this save of 0.1.0 has no names, and the scenario's {what} seem to be in another order"
        for what, found in signs.items()
        if found
    ]


def _renumbered(own: Array, saved: Array) -> bool:
    """Whether all who have some number here have one and the same other number in the save."""
    known = (own != NONE) & (saved != NONE)
    pairs = np.unique(np.stack([own[known], saved[known]]), axis=1)
    _, first, counts = np.unique(pairs[0], return_index=True, return_counts=True)
    here, there = pairs[:, first[counts == 1]]
    return bool((here != there).any())


@cache
def _released() -> Any:
    """The moves and their lines, in the order that 0.1.0 had. Never edit the file."""
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())
