"""Routes for things, opinions, beliefs, channels and assemblies. None of them changes the run."""

from datetime import datetime
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from townsfolk.components.assemblies import Assemblies
from townsfolk.components.channels import Channels, Posts
from townsfolk.components.opinions import Topics
from townsfolk.components.places import Atlas
from townsfolk.components.things import Quantities
from townsfolk.events import AssemblySpeech, Posted, Voted
from townsfolk.server.chronicle import chronicle_of
from townsfolk.server.errors import as_not_found
from townsfolk.server.state import RunDep
from townsfolk.simulation import Simulation
from townsfolk.systems.channels.own_posts import channel_named
from townsfolk.systems.channels.timelines import kept_posts, slots_of
from townsfolk.systems.opinions.stances import stances_of
from townsfolk.views.channels import PostView, posts_in_words
from townsfolk.views.news import reach

router = APIRouter(prefix="/api/runs/{run}", tags=["public life"])
MAX_POSTS, DEFAULT_POSTS, STANCE_BANDS = 500, 40, 10


class Features(BaseModel):
    """What a world has, by name."""

    things: dict[str, str] = Field(description="The emoji of each.")
    variables: list[str]
    topics: dict[str, str] = Field(description="The statement of each.")
    channels: dict[str, str] = Field(description="The kind of each.")
    assemblies: list[str]
    stories: int


class ShownPost(BaseModel):
    """A post, and who really gave it if that is known."""

    post: PostView
    mind: str | None
    stood_in_for: str | None


class PostPage(BaseModel):
    """The newest posts first. `total` counts all that were ever made."""

    total: int
    posts: list[ShownPost]


class CountedBallot(BaseModel):
    """`decision` is null if the votes gave none. The rest of those `present` abstained."""

    time: datetime
    decision: str | int | float | None
    votes: dict[str | int | float, int]
    present: int


class AssemblyRecord(BaseModel):
    """An assembly, with what has been said and decided at it."""

    name: str
    question: str
    place: str
    at_seconds: int = Field(description="When it meets, after midnight.")
    options: list[str] = Field(description="With none, a vote is a number from `least` to `most`.")
    least: float
    most: float
    begins: datetime | None = Field(description="Of the meeting that has been called.")
    results: list[CountedBallot]
    speeches: list[AssemblySpeech]
    votes: list[Voted]


@router.get("/features")
async def read_features(run: RunDep) -> Features:
    def features(sim: Simulation) -> Features:
        world = sim.world
        return Features(
            things={name: thing.emoji for name, thing in world[Quantities].things.items()},
            variables=list(world[Quantities].variables),
            topics=world[Topics].texts,
            channels={channel.name: channel.kind for channel in world[Channels]},
            assemblies=list(world[Assemblies]),
            stories=len(reach(world)),
        )

    return await run.read(features)


@router.get("/stances")
async def count_stances(run: RunDep) -> dict[str, list[int]]:
    """By topic: how many agents are in each tenth of the range from -1 to 1."""

    def counts(sim: Simulation) -> dict[str, list[int]]:
        everybody, stances = np.arange(len(sim.agents)), {}
        for number, name in enumerate(sim.world[Topics].names):
            own = stances_of(sim.world, everybody, number)
            stances[name] = np.histogram(own, STANCE_BANDS, (-1, 1))[0].tolist()
        return stances

    return await run.read(counts)


@router.get("/channels/{channel:path}")
async def read_channel(
    run: RunDep, channel: str, limit: Annotated[int, Query(ge=1, le=MAX_POSTS)] = DEFAULT_POSTS
) -> PostPage:
    def page(sim: Simulation) -> PostPage:
        with as_not_found("channel"):
            own = channel_named(sim.world, channel)
        kept, events = kept_posts(sim.world, own), chronicle_of(run.source).events(Posted)
        given = {e.id: (e.mind, e.stood_in_for) for e in events if e.channel == own.name}
        ids = np.arange(max(kept.start, kept.stop - limit), kept.stop)[::-1]
        rows, posts = sim.world[Posts].take(slots_of(sim.world, own, ids)), []
        for post in posts_in_words(sim.world, rows, ids):
            mind, stood_in_for = given.get(post.id, (None, None))
            posts.append(ShownPost(post=post, mind=mind, stood_in_for=stood_in_for))
        return PostPage(total=kept.stop, posts=posts)

    return await run.read(page)


@router.get("/assemblies")
async def list_assemblies(run: RunDep) -> list[AssemblyRecord]:
    def records(sim: Simulation) -> list[AssemblyRecord]:
        chronicle = chronicle_of(run.source)
        speeches, votes = list(chronicle.events(AssemblySpeech)), list(chronicle.events(Voted))
        return [
            AssemblyRecord(
                name=name,
                question=assembly.question,
                place=sim.world[Atlas].address(assembly.place),
                at_seconds=assembly.at,
                options=list(assembly.options),
                least=assembly.least,
                most=assembly.most,
                begins=(view := sim.assembly(name)).begins,
                results=[CountedBallot(**vars(each)) for each in view.results],
                speeches=[each for each in speeches if each.assembly == name],
                votes=[each for each in votes if each.assembly == name],
            )
            for name, assembly in sim.world[Assemblies].items()
        ]

    return await run.read(records)
