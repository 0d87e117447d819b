"""Routes for the social graph, alliances, conversations, news and who believes it."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from townsfolk.components.agents import Agent, Roster
from townsfolk.components.news import EVEN_ODDS, Story
from townsfolk.components.opinions import Topics
from townsfolk.components.things import Quantities
from townsfolk.server.errors import as_not_found
from townsfolk.server.routes.agents import AgentDep, Brief, find
from townsfolk.server.state import RunDep
from townsfolk.simulation import Simulation
from townsfolk.systems.news.known import news_in_words
from townsfolk.systems.things.values import counted
from townsfolk.systems.things.variables import visible_in_words
from townsfolk.views.alliances import AllianceView
from townsfolk.views.commitments import CommitmentView
from townsfolk.views.conversations import ConversationView
from townsfolk.views.news import NewsView, reach

router = APIRouter(prefix="/api/runs/{run}", tags=["society"])
MAX_NODES, DEFAULT_NODES = 500, 200


class Graph(BaseModel):
    """Some agents and the ties between them."""

    total: int = Field(description="How many agents there are, shown or not.")
    nodes: list[Brief]
    edges: list[tuple[int, int, float]] = Field(
        description="The id of who feels, the id of for whom, and the feeling from -100 to 100."
    )


class Headline(BaseModel):
    """A story event, and how many agents know of it."""

    id: str
    text: str
    known_by: int
    believed_by: int
    true: bool | None = Field(description="As the scenario says. Null for a claim of a mind's.")


class Believers(BaseModel):
    """The ids of those who have heard some news and are still here."""

    believe: list[int]
    doubt: list[int]


class Standing(BaseModel):
    """What an agent has, sees, owes and thinks. `beliefs` and `opinions` are by id and topic."""

    holds: list[tuple[str, str]] = Field(
        description="The emoji of each thing, and its count in words."
    )
    variables: dict[str, bool | int | float | str]
    sees: str = Field(description="The visible state of the world round it.")
    commitments: list[CommitmentView]
    beliefs: dict[str, tuple[str, float]] = Field(
        description="The news, and a credence from 0 to 1."
    )
    opinions: dict[str, tuple[str, float]] = Field(
        description="The statement, and a stance from -1 to 1."
    )


@router.get("/graph")
async def read_graph(
    run: RunDep,
    around: Annotated[int | None, Query(ge=0, description="An agent's id.")] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_NODES)] = DEFAULT_NODES,
) -> Graph:
    """The first agents, or those fewest ties away from `around`, and the ties between them."""
    from scipy.sparse import csgraph

    def graph(sim: Simulation) -> Graph:
        ties, entities = sim.relationships.to_sparse(), sim.world[Agent].entities
        rows = np.arange(len(entities), dtype=np.int32)[:limit]
        if around is not None:
            rows = csgraph.breadth_first_order(ties, find(sim, around).row)[0][:limit]
        subgraph, ids = ties[rows][:, rows].tocoo(), entities[rows]
        feelings = subgraph.data.astype(float).round(1).tolist()
        return Graph(
            total=len(entities),
            nodes=[Brief.of(sim.agent(entity)) for entity in ids.tolist()],
            edges=list(
                zip(ids[subgraph.row].tolist(), ids[subgraph.col].tolist(), feelings, strict=True)
            ),
        )

    return await run.read(graph)


@router.get("/alliances")
async def list_alliances(run: RunDep) -> list[AllianceView]:
    return await run.read(lambda sim: sim.alliances)


@router.get("/conversations")
async def list_conversations(run: RunDep) -> list[ConversationView]:
    """The active conversations."""
    return await run.read(lambda sim: sim.conversations.active())


@router.get("/news")
async def list_news(run: RunDep) -> list[Headline]:
    """All story events, including future ones."""

    def headlines(sim: Simulation) -> list[Headline]:
        stories = map(sim.news, reach(sim.world))
        return [
            Headline(
                id=story.id,
                text=story.text,
                known_by=len(story.tellings),
                believed_by=len(story.believed_by),
                true=story.true,
            )
            for story in stories
        ]

    return await run.read(headlines)


@router.get("/news/{story:path}")
async def trace_news(run: RunDep, story: str) -> NewsView:
    """Who told whom, when and where."""

    def trace(sim: Simulation) -> NewsView:
        with as_not_found("story"):
            return sim.news(story)

    return await run.read(trace)


@router.get("/believers/{story:path}")
async def list_believers(run: RunDep, story: str) -> Believers:
    def sides(sim: Simulation) -> Believers:
        with as_not_found("story"):
            credence = sim.news(story).credence
        entity = sim.world[Roster].entity
        return Believers(
            believe=[entity(name) for name, own in credence.items() if own > EVEN_ODDS],
            doubt=[entity(name) for name, own in credence.items() if own <= EVEN_ODDS],
        )

    return await run.read(sides)


@router.get("/agents/{agent}/standing", tags=["agents"])
async def read_standing(run: RunDep, who: AgentDep) -> Standing:
    def standing(sim: Simulation) -> Standing:
        agent, world = find(sim, who), sim.world
        things, topics = world[Quantities].things, world[Topics].texts
        return Standing(
            holds=[(things[n].emoji, counted(world, n, count)) for n, count in agent.holds.items()],
            variables=agent.variables,
            sees=visible_in_words(world, agent.row) if world[Quantities] else "",
            commitments=agent.commitments,
            beliefs={
                id_: (news_in_words(world, world[Story].fired[id_]), credence)
                for id_, credence in agent.beliefs.items()
            },
            opinions={name: (topics[name], stance) for name, stance in agent.opinions.items()},
        )

    return await run.read(standing)
