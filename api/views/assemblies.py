"""What an assembly has decided, and what is being said at it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from townsfolk.components.assemblies import Assemblies, Meetings
from townsfolk.components.wording import Glossary
from townsfolk.ecs import World
from townsfolk.ecs.reprs import short_repr
from townsfolk.systems.speech.turn import spelt


@dataclass(frozen=True, kw_only=True)
class BallotResult:
    time: datetime
    #: An option or a number. None if the votes gave no decision.
    decision: str | float | None
    #: The count of each choice that got a vote. The rest of those `present` abstained.
    votes: dict[str | float, int]
    present: int
    #: The id of its news, for `sim.news`.
    news: str | None


@short_repr
@dataclass(frozen=True, kw_only=True)
class AssemblyView:
    name: str
    question: str
    #: When the meeting that has been called begins, and who has said what at it.
    begins: datetime | None
    speeches: list[tuple[str, str]]
    results: list[BallotResult]

    @property
    def decision(self) -> str | float | None:
        """That of its last ballot."""
        return self.results[-1].decision if self.results else None


def assembly_of(world: World, name: str) -> AssemblyView:
    name, at = spelt("assembly", name, list(world[Assemblies])), world.clock.at
    meeting = world[Meetings].open.get(name)
    return AssemblyView(
        name=name,
        question=world[Assemblies][name].question,
        begins=at(meeting.begins) if meeting else None,
        speeches=[(world[Glossary].name(s.speaker), s.text) for s in meeting.speeches]
        if meeting
        else [],
        results=[
            BallotResult(
                time=at(r.time),
                decision=r.decision,
                votes=dict(r.votes),
                present=r.present,
                news=r.news,
            )
            for r in world[Meetings].results.get(name, ())
        ],
    )


def figures_of_assemblies(world: World) -> dict[str, Any]:
    """Of the last ballot of each. An option's `share` is of the votes, and `won` is 1 or 0."""
    figures = {}
    for name, assembly in world[Assemblies].items():
        results = world[Meetings].results.get(name, [])
        votes, decision = (dict(results[-1].votes), results[-1].decision) if results else ({}, None)
        total, options = sum(votes.values()), assembly.options
        own: dict[str, Any] = {"meetings": len(results), "votes": total, "decision": decision}
        if options:
            own["share"] = {each: votes.get(each, 0) / total if total else None for each in options}
            own["won"] = {each: int(each == decision) if results else None for each in options}
        figures[name] = own
    return figures
