"""A member with little loyalty and something to gain may betray the others."""

from functools import partial

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent, Position, has_role
from townsfolk.components.alliances import Alliance, Cause, Causes, Members
from townsfolk.components.memory import MemoryKind
from townsfolk.components.news import KnownNews
from townsfolk.components.phrases import Phrases
from townsfolk.components.relationships import STRONGEST
from townsfolk.components.rolls import Participants
from townsfolk.components.settings import Settings
from townsfolk.components.tally import Tally
from townsfolk.components.wording import Glossary, fill
from townsfolk.ecs import NONE, Array, Asking, Int32, Rows, World
from townsfolk.ecs.arrays import firsts, where
from townsfolk.systems.action.needs import gain_from, move_mood, move_needs
from townsfolk.systems.alliances.membership import (
    MembershipChange,
    MembershipChanged,
    dissolve,
    leave,
    members_of,
)
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.cognition.perception import onlookers
from townsfolk.systems.news.known import known_news_slots
from townsfolk.systems.news.spreading import create_news, learn_news, news_travels
from townsfolk.systems.relationships.feelings import feelings_of, move_feelings
from townsfolk.systems.yes_no import ask_yes_no, late_answers

RELUCTANCE, DISLOYALTY, AFFECTION = -0.45, 0.8, -0.5
FEELING_OF_THE_BETRAYED, MOOD_OF_THE_BETRAYED, FEELING_OF_LISTENERS = -70.0, -0.5, 10.0
IMPORTANCE, VALENCE = 9, -0.9


def betrayal(world: World) -> Asking:
    """Now and then a member with low loyalty is asked whether to betray, if the cause rewards it."""
    members, betray_below = world[Members], world[Settings].betray_below
    if not len(members):
        return
    slots = members.slots()
    if not len(disloyal := where(members.loyalty[slots] < betray_below)):
        return
    slots, groups = slots[disloyal], members.owners(np.arange(len(members)))[disloyal]
    rows = world.rows(Agent, members.agent[slots])
    if not len(tempted := _tempted(world, rows, groups)):
        return
    # One from each alliance at a time.
    tempted = tempted[firsts(groups[tempted])]
    causes = world[Alliance].cause[groups[tempted]]
    for number in np.unique(causes):
        if (cause := world[Causes][number]).reward.any():
            asked = tempted[causes == number]
            disloyalty = 1 - members.loyalty[slots[asked]] / betray_below
            yield from _ask_whether_to_betray(world, cause, rows[asked], groups[asked], disloyalty)


def _tempted(world: World, rows: Rows, groups: Rows) -> Rows:
    """The positions of the members who are awake, and are drawn or have a late answer.

    Here and below, `groups` has the row of each member's alliance.
    """
    luck = world.random("temptation").uniform(world[Agent].key[rows])
    late, about = late_answers(world, "betrayal")
    drawn = luck < world[Settings].temptations_per_hour * world.clock.hours_per_tick
    if len(late):
        answered = np.isin(rows << 32 | world[Alliance].entities[groups], late << 32 | about)
        # Only one of an alliance is asked at a time, and an answer must not be lost to another.
        drawn = answered | (drawn & ~np.isin(groups, groups[answered]))
    return where(drawn & ~world[Action].asleep[rows])


def _ask_whether_to_betray(
    world: World, cause: Cause, rows: Rows, groups: Rows, disloyalty: Array
) -> Asking:
    which, others = onlookers(world, rows)
    listens = has_role(world[Agent], others, cause.betray_to or -1)
    listeners = Participants(which[listens], others[listens])
    if cause.betray_to:
        # A traitor needs somebody in sight to tell.
        able = np.bincount(listeners.attempt, minlength=len(rows)) > 0
        rows, groups, disloyalty = rows[able], groups[able], disloyalty[able]
        listeners = listeners.of(able)
    which, allies = members_of(world, groups)
    feeling = feelings_of(world, rows[which], allies)[0] * (allies != rows[which])
    total_feeling = np.bincount(which, feeling, len(rows))
    ally_count = world[Members].size[groups] - 1
    terms: dict[str, Array | float] = {
        "scruple": RELUCTANCE,
        "disloyalty": DISLOYALTY * disloyalty,
        "gain": gain_from(world, rows, cause.reward),
        "feeling": AFFECTION * total_feeling / ally_count / STRONGEST,
    }
    proposal = world[Phrases].template(fill(world[Glossary].wording.betrayal, topic=cause.purpose))
    alliance, subject = world[Alliance].entities[groups], world[Agent].entities[rows]
    yes, _ = yield from ask_yes_no(
        world, rows, "betrayal", terms, proposal, about=alliance, subject=subject
    )
    if yes.any():
        _betray(world, cause, rows[yes], groups[yes], listeners.of(yes))


def _betray(
    world: World, cause: Cause, traitors: Rows, groups: Rows, listeners: Participants
) -> None:
    """Reward the traitors, turn their allies against them, and reveal the alliance."""
    entities, alliance = world[Agent].entities, world[Alliance]
    which, allies = members_of(world, groups)
    betrayed = Participants(which[allies != traitors[which]], allies[allies != traitors[which]])
    move_needs(world, traitors, cause.reward)
    move_feelings(world, betrayed.agent, traitors[betrayed.attempt], FEELING_OF_THE_BETRAYED)
    move_mood(world, betrayed.agent, MOOD_OF_THE_BETRAYED)
    if cause.betray_to:
        move_feelings(world, listeners.agent, traitors[listeners.attempt], FEELING_OF_LISTENERS)
    secret = alliance.news[groups]
    learn_news(
        world, listeners.agent, secret[listeners.attempt], entities[traitors[listeners.attempt]]
    )
    known = known_news_slots(world, allies, secret[which])
    world[KnownNews].hushed[known[known != NONE]] = False

    phrase = world[Phrases].template(fill(world[Glossary].wording.betrayed, topic=cause.purpose))
    world.commands.call(partial(_inform_the_betrayed, world, phrase, traitors, betrayed))
    world[Tally].count("betrayals", len(traitors))
    world.events.emit(
        MembershipChanged(
            MembershipChange.BETRAYED,
            alliance.entities[groups],
            alliance.cause[groups],
            entities[traitors],
        )
    )
    if cause.kind == "secret":
        dissolve(world, groups, MembershipChange.EXPOSED)
    else:
        leave(world, traitors, alliance.entities[groups])


def _inform_the_betrayed(world: World, phrase: int, traitors: Rows, betrayed: Participants) -> None:
    """They learn it as news or, in a world without news, only remember it."""
    subject: Int32 = world[Agent].entities[traitors]
    if news_travels(world):
        gist = world[Phrases].template(world[Glossary].wording.somebody_else)
        place = world[Position].place[traitors]
        news = create_news(
            world,
            len(traitors),
            phrase=phrase,
            gist=gist,
            subject=subject,
            place=place,
            importance=IMPORTANCE,
            valence=VALENCE,
        )
        learn_news(world, betrayed.agent, news[betrayed.attempt])
    else:
        remember(
            world,
            betrayed.agent,
            MemoryKind.RELATIONSHIP,
            phrase,
            subject=subject[betrayed.attempt],
            importance=IMPORTANCE,
            valence=VALENCE,
        )
