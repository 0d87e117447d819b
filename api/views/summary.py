"""The figures of a run so far."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from townsfolk.components.activities import Action, Catalogue, Stage
from townsfolk.components.agents import Agent
from townsfolk.components.needs import NEEDS
from townsfolk.components.tally import WAITED, WALKED, Tally
from townsfolk.components.tendency import Goals
from townsfolk.ecs import Schedule, World, digest
from townsfolk.ecs.clock import DAY, HOUR
from townsfolk.minds.embedding import Journalled, PhraseVectors
from townsfolk.minds.model.session import ModelSession
from townsfolk.systems.attribution import MindCounts, stand_in_share
from townsfolk.views.goals import goals_unjudged, goals_unserved
from townsfolk.views.news import reach
from townsfolk.views.relationships import Relationships
from townsfolk.views.work import Work
from townsfolk.worlds.spawn.agents import WorldSource


class Figures(dict[str, Callable[[World], Mapping[str, Any]]]):
    """The tables of figures that features have added, by name."""

    def of(self, world: World) -> dict[str, Any]:
        return {name: dict(function(world)) for name, function in self.items()}


def summarise(
    world: World, schedule: Schedule, agent_ticks_timed: int, *, quick: bool = False
) -> dict[str, Any]:
    """`quick` leaves the digest and the unserved goals empty."""
    tally, founding = world[Tally], world[WorldSource]
    agent_days, seconds = tally.agent_seconds / DAY, sum(schedule.seconds.values())

    def daily(total: float) -> float:
        return float(total) / agent_days if agent_days else 0.0

    names = world[Catalogue].names
    hours = zip([*names, "walk", "wait"], _seconds_spent(world) / HOUR, strict=True)
    # Looking must not call a server, and a remote embedder is first asked in the first tick.
    not_embedded = not world.clock.tick and isinstance(world[PhraseVectors].embedder, Journalled)
    return {
        "world": founding.scenario.name,
        "agents": len(world[Agent]),
        "ticks": world.clock.tick,
        "time": world.clock.now.isoformat(),
        "digest": "" if quick else digest(world),
        "agent_ticks_per_second": agent_ticks_timed / seconds if seconds else 0.0,
        "seconds_by_system": dict(schedule.seconds),
        "time_use": {
            name: daily(spent) for name, spent in sorted(hours, key=lambda pair: -pair[1]) if spent
        },
        "times_a_day": {
            name: daily(count) for name, count in zip(names, tally.begun, strict=True) if count
        },
        "per_agent_day": {
            name: daily(getattr(tally, name))
            for name in ("decisions", "memories", "reflections", "tiles_walked")
        }
        | {"conversations": daily(tally.counts.get("conversations_joined", 0))},
        "critical_share": tally.critical_agent_ticks / max(tally.agent_ticks, 1),
        "conversations": tally.counts.get("conversations", 0),
        "network_density": Relationships(world).density(),
        "news": reach(world),
        "model": _model_usage(world),
        "minds": (by_mind := world[MindCounts].by_mind()),
        "stand_in_share": stand_in_share(by_mind),
        "counts": dict(sorted(tally.counts.items())),
        "processes": Work(world).figures(),
        "goals_unserved": []
        if quick or not_embedded
        else goals_unserved(world, world[Goals].names),
        "goals_unjudged": goals_unjudged(world),
        "needs_held_steady": [
            need for bit, need in enumerate(NEEDS) if not founding.restorable >> bit & 1
        ],
    } | world[Figures].of(world)


def _model_usage(world: World) -> dict[str, Any]:
    usage, unknown = world[ModelSession].usage, Counter(unknown_mind=world[MindCounts].unknown_mind)
    return replace(usage, fallbacks=usage.fallbacks + unknown).summary()


def _seconds_spent(world: World) -> Any:
    """The tally, plus the stages that are still under way."""
    action, seconds = world[Action], world[Tally].seconds.copy()
    account = np.select(
        [action.stage == Stage.DOING, action.stage == Stage.WALKING],
        [action.activity, WALKED],
        WAITED,
    )
    np.add.at(seconds, account, world.clock.seconds - action.since)
    return seconds
