"""What an agent knows about itself and its situation. It is computed only when a mind asks."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from townsfolk.components.agents import Persona
from townsfolk.components.memory import Memories
from townsfolk.components.work import Duty
from townsfolk.ecs import Bool, Clock, Int32, Int64
from townsfolk.ecs.reprs import short_repr
from townsfolk.minds.acts import OpenActs, OpenPosting


@short_repr
@dataclass(frozen=True)
class Outlook:
    """What one agent knows. It holds no constraint, and nothing that only others know."""

    name: str
    role: str | None
    persona: Persona
    duty: Duty | None
    mood: str
    needs: dict[str, float]
    tendency: dict[str, float]
    place: str
    #: The agents in sight, with its feeling for each; None for a stranger.
    company: dict[str, str | None]
    #: The other members of each of its alliances, by purpose.
    allies: dict[str, list[str]]
    #: The rest of its plan.
    plan: list[tuple[datetime, str]]
    #: What extensions add, by name.
    sections: dict[str, str]
    #: What the host shows it in this tick.
    external: dict[str, Any]
    #: What it is doing or walking to. Empty while it decides, and in a world without speech.
    doing: str = ""


class Likeness(NamedTuple):
    """Public facts about some agents, as numbers to group them by."""

    role: Int64
    #: The most urgent need and the strongest goal, or NONE.
    need: Int64
    goal: Int64
    #: -1 for a bad mood, 1 for a good mood, else 0.
    spirits: Int64
    roles: list[str | None]
    goals: list[str]


class Briefing(Protocol):
    """A mind's read-only view of the world."""

    @property
    def session(self) -> object:
        """The world's `ModelSession`. Model minds get it with `session_of`."""

    @property
    def clock(self) -> Clock: ...

    def outlook(self, agent: int) -> Outlook: ...

    def recall(self, agent: int, cue: str, people: Sequence[int], most: int) -> list[str]:
        """The agent's most relevant memories for a text about some people."""

    def recollect(self, agent: int, cue: str, people: Sequence[int], most: int) -> Memories:
        """Like `recall`, as copies of the records."""

    def open_acts(self, agent: int, moves: dict[str, str]) -> OpenActs:
        """For an agent whose turn it is. `moves` are those that are legal, with a line each."""

    def impossible_acts(self, agent: int, acts: list[dict[str, Any]]) -> list[str]:
        """The names of those that a line of the agent could not do."""

    def open_posting(self, agent: int, channel: str) -> OpenPosting: ...

    def promised(self, blocks: Int64) -> Bool:
        """Whether each slot of a plan, or NONE, is for a commitment."""

    def pursuits(self, agent: int) -> list[tuple[int, int]]:
        """The (activity, sector) pairs that the agent knows and could plan, at any hour."""

    def likeness(self, agents: Int32) -> Likeness: ...
