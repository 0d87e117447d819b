"""Making a world from prepared tables."""

import numpy as np

from townsfolk.components import (
    activities,
    agents,
    alliances,
    attempts,
    bargains,
    conversation,
    memory,
    needs,
    news,
    relationships,
    tendency,
    work,
)
from townsfolk.components.activities import Catalogue
from townsfolk.components.places import Atlas
from townsfolk.components.tally import Tally
from townsfolk.components.wording import Glossary
from townsfolk.ecs import World
from townsfolk.systems.asking import MindNames
from townsfolk.worlds.layout import role_numbers
from townsfolk.worlds.names import Names
from townsfolk.worlds.plot import orders_of, story_of
from townsfolk.worlds.populate import Founding, admit
from townsfolk.worlds.prepare import Prepared
from townsfolk.worlds.report import Report
from townsfolk.worlds.ties import tie

COMPONENTS = (
    agents.Agent, agents.Position, agents.Walk, agents.Route, agents.KnownPlaces, agents.Persona,
    needs.Needs, needs.Drives, needs.Mood,
    activities.Action, activities.Routine, activities.Plan, activities.Agenda, activities.Likes,
    memory.Memories, memory.Cognition, memory.Senses, memory.Noticed, memory.Happening,
    tendency.Tendency, tendency.Samples, tendency.SampleTimes, tendency.Learning,
    relationships.Ties,
    conversation.Talker, conversation.Cooldowns, conversation.Conversation,
    conversation.Seats, conversation.Said,
    bargains.Bargain, bargains.Stances,
    news.Heard, news.News, news.Spread, news.Guests,
    attempts.Chancer, alliances.Allied, alliances.Alliance, alliances.Members,
    work.Duty, work.WorkItem,
)  # fmt: skip


def found(world: World, prepared: Prepared) -> None:
    """Give an empty world its map, its tables, its agents and what is in store for them."""
    scenario, catalogue, atlas, roster = (
        prepared.scenario,
        prepared.catalogue,
        prepared.atlas,
        agents.Roster(),
    )
    resources = (
        scenario.settings,
        prepared.grid,
        atlas,
        catalogue,
        prepared.phrases,
        roster,
        *prepared.tables,
        tendency.Goals(),
        MindNames(),
        Glossary(prepared.wording, prepared.phrases, roster, atlas, catalogue),
        activities.Occupancy(np.zeros(len(atlas.names), np.int32)),
        Tally(np.zeros(len(catalogue.names) + 2), np.zeros(len(catalogue.names), np.int64)),
        Founding(scenario, prepared.restorable),
    )
    for resource in resources:
        world.provide(resource)
    for kind in COMPONENTS:
        world.register(kind)
    world.provide(work.Ledger([work.Account() for _ in world[work.Processes].names]))
    with world.editing():
        admit(world, prepared.cohorts)
        tie(world, scenario)
    world.provide(tendency.Governance(orders_of(scenario, prepared.names, roster.entity)))
    if "news" not in scenario.without:
        world.provide(news.Story(story_of(scenario, prepared.names, roster.entity)))


def names_in(world: World, report: Report) -> Names:
    """For resolving an input against a running world."""
    roles = role_numbers(world[Founding].scenario)
    return Names(world[Atlas], world[Catalogue], roles, world[agents.Roster].entities, report)
