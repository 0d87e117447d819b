"""Routes that inspect a run's agents. None of them changes the run."""

from datetime import datetime
from http import HTTPStatus
from typing import Annotated, Any, Self

from fastapi import APIRouter, Depends, Path, Query
from pydantic import BaseModel, ConfigDict, Field

from townsfolk.components.agents import Agent, Persona, Roster
from townsfolk.components.work import Duty
from townsfolk.server.bodies import Body
from townsfolk.server.errors import as_not_found
from townsfolk.server.state import RunDep
from townsfolk.simulation import Simulation
from townsfolk.views.agents import AgentView
from townsfolk.views.alliances import AllianceView
from townsfolk.views.explanations import Explanation
from townsfolk.views.governance import Sample
from townsfolk.views.interviews import LONGEST_QUESTION, Interview
from townsfolk.views.memories import Memory
from townsfolk.worlds.schema.attributes import Attribute
from townsfolk.worlds.schema.values import Name

router = APIRouter(prefix="/api/runs/{run}/agents", tags=["agents"])
MAX_PAGE_SIZE, DEFAULT_PAGE_SIZE, MAX_ID_DIGITS = 500, 50, 9
Offset = Annotated[int, Query(ge=0)]
Size = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)]
Search = Annotated[str, Query(max_length=LONGEST_QUESTION)]


class _Read(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    @classmethod
    def of(cls, view: Any) -> Self:
        return cls.model_validate(view)


class FeelingReply(_Read):
    """A feeling, as a number and a label."""

    value: float
    label: str


class MoodReply(FeelingReply):
    """An agent's mood."""

    emoji: str


class PlanEntry(_Read):
    """One entry of an agent's plan."""

    begins: datetime
    ends: datetime
    activity: str | None
    place: str | None
    words: str


class Brief(_Read):
    """A short description of an agent."""

    id: int
    name: str
    role: str | None
    position: tuple[int, int]
    place: str
    activity: str
    doing: str
    emoji: str
    mood: MoodReply


class AgentDetail(Brief):
    """The full description of an agent."""

    mind: str
    persona: Persona
    attributes: dict[str, Attribute | None]
    duty: Duty | None
    home: str | None
    destination: str | None
    needs: dict[str, float]
    plan: list[PlanEntry]
    relationships: dict[str, FeelingReply]
    alliances: list[AllianceView]
    talking_with: list[str]
    items: list[str]
    holds: dict[str, int]
    variables: dict[str, bool | int | float | str]
    tendency: dict[str, float]
    constraints: dict[str, float]
    alignment: dict[str, float]
    alpha: float


class AgentPage(BaseModel):
    """One page of agents. `total` counts all matches."""

    total: int
    agents: list[Brief]


class MemoryPage(BaseModel):
    """One page of memories. `total` counts all of the agent's memories."""

    total: int
    matches: int = Field(description="How many of them contain every word of `q`.")
    memories: list[Memory]


class Why(BaseModel):
    """An agent's latest decision, with its explanation."""

    decision: Explanation | None = Field(description="Null until one has been noted.")
    followed: bool = Field(description="Whether its decisions and its curve are being noted.")


class InterviewRequest(Body):
    """A question for an agent."""

    question: str = Field(min_length=1, max_length=LONGEST_QUESTION)
    mind: Name | None = Field(None, description="Who answers; the agent's own unless given.")


async def _parse_agent(
    agent: Annotated[str, Path(description="An id, as in a frame, or a name.")],
) -> Any:
    return int(agent) if agent.isdecimal() and len(agent) <= MAX_ID_DIGITS else agent


AgentDep = Annotated[str | int, Depends(_parse_agent)]


def find(sim: Simulation, who: str | int) -> AgentView:
    with as_not_found("agent"):
        return sim.agent(who)


@router.get("")
async def list_agents(
    run: RunDep, q: Search = "", offset: Offset = 0, limit: Size = DEFAULT_PAGE_SIZE
) -> AgentPage:
    """The agents whose name contains `q`."""

    def page(sim: Simulation) -> AgentPage:
        names, wanted = sim.world[Roster].names, q.strip().casefold()
        found = [e for e in sim.world[Agent].entities.tolist() if wanted in names[e].casefold()]
        agents = [Brief.of(sim.agent(entity)) for entity in found[offset : offset + limit]]
        return AgentPage(total=len(found), agents=agents)

    return await run.read(page)


@router.get("/{agent}")
async def read_agent(run: RunDep, who: AgentDep) -> AgentDetail:
    return await run.read(lambda sim: AgentDetail.of(find(sim, who)))


@router.get("/{agent}/memories")
async def read_memories(
    run: RunDep,
    who: AgentDep,
    q: Search = "",
    matching: bool = False,
    offset: Offset = 0,
    limit: Size = DEFAULT_PAGE_SIZE,
) -> MemoryPage:
    """The agent's memories, newest first. With `q`, in order of retrieval for that query.

    With `matching`, only those that contain every word of `q`.
    """
    words = q.casefold().split()

    def matches(memory: Memory) -> bool:
        return all(word in memory.text.casefold() for word in words)

    def page(sim: Simulation) -> MemoryPage:
        agent = find(sim, who)
        every = agent.memories[::-1]
        needed = len(every) if matching else min(offset + limit, len(every))
        found = agent.recall(q, needed) if words else every
        found = list(filter(matches, found)) if matching else found
        return MemoryPage(
            total=len(every),
            matches=sum(map(matches, every)),
            memories=found[offset : offset + limit],
        )

    return await (run.run_exclusive if q.strip() else run.read)(page)


@router.get("/{agent}/curve")
async def read_curve(run: RunDep, who: AgentDep) -> list[Sample]:
    """The agent's tendency over time. A fork's curve starts with its parent's."""
    return await run.read(lambda sim: run.source.history.curve(find(sim, who).name))


@router.get("/{agent}/why")
async def read_why(run: RunDep, who: AgentDep) -> Why:
    """The agent's latest decision."""

    def why(sim: Simulation) -> Why:
        agent, history = find(sim, who), run.source.history
        followed = history.followed is None or agent.id in history.followed
        return Why(decision=history.why(agent.name), followed=followed)

    return await run.read(why)


@router.post("/{agent}/follow", status_code=HTTPStatus.NO_CONTENT)
async def follow(run: RunDep, who: AgentDep) -> None:
    """In a large world, start to track the agent's decisions and curve, and stream its details."""
    await run.follow(await run.read(lambda sim: find(sim, who).id))


@router.post("/{agent}/interview")
async def interview(run: RunDep, who: AgentDep, asked: InterviewRequest) -> Interview:
    """Ask the agent a question. The run waits for the answer, and the agent does not change."""
    return await run.interview(
        lambda sim: sim.interview(find(sim, who).id, asked.question, asked.mind)
    )
