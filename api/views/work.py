"""The state of a world's processes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from townsfolk.components.wording import Glossary
from townsfolk.components.work import CloseReason, Processes, WorkItem, WorkTotals
from townsfolk.ecs import NONE, World
from townsfolk.ecs.clock import DAY, HOUR
from townsfolk.ecs.reprs import counted, short_repr


@dataclass(frozen=True)
class Item:
    process: str
    number: int
    step: str
    holder: str | None
    arrived: datetime
    due: datetime


@dataclass(frozen=True)
class Breach:
    time: datetime
    agent: str
    process: str
    number: int
    step: str
    rule: str


@short_repr
@dataclass(frozen=True)
class Work:
    world: World

    def _summary(self) -> str:
        return counted(len(self.world[WorkItem]) if WorkItem in self.world else 0, "open item")

    def items(self) -> list[Item]:
        """Those that are open, oldest first."""
        items, processes, at = self.world[WorkItem], self.world[Processes], self.world.clock.at
        return [
            Item(
                processes.names[(step := processes.steps[items.step[row]]).process],
                int(items.serial[row]),
                step.name,
                None if items.holder[row] == NONE else self.world[Glossary].name(items.holder[row]),
                at(items.arrived[row]),
                at(items.due[row]),
            )
            for row in range(len(items))
        ]

    def breaches(self) -> list[Breach]:
        processes, name = self.world[Processes], self.world[Glossary].name
        return [
            Breach(
                self.world.clock.at(time),
                name(agent),
                processes.names[(step := processes.steps[number]).process],
                serial,
                step.name,
                step.rule,
            )
            for time, agent, number, serial in self.world[WorkTotals].breaches
        ]

    def figures(self) -> dict[str, dict[str, Any]]:
        """By process. A rate or a mean is None until there is something to take it over."""
        processes, days = self.world[Processes], self.world.clock.elapsed / DAY
        process_of = np.array([step.process for step in processes.steps], int)
        backlog = np.bincount(process_of[self.world[WorkItem].step], minlength=len(processes.names))
        figures = {}
        for name, account, waiting in zip(
            processes.names, self.world[WorkTotals].accounts, backlog.tolist(), strict=True
        ):
            completed, closed = account.closed[CloseReason.COMPLETED], sum(account.closed)
            figures[name] = {
                "arrived": account.arrived,
                **{outcome.name.lower(): account.closed[outcome] for outcome in CloseReason},
                "backlog": waiting,
                "throughput_per_day": completed / days if days else None,
                "cycle_hours": account.cycle_seconds / HOUR / completed if completed else None,
                "breach_rate": account.breached / closed if closed else None,
                "late_rate": account.late / closed if closed else None,
            }
        return figures
