"""Promises: what an agent is able to promise, and what follows when it does."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from townsfolk.components.activities import Catalogue, Plan, Routine
from townsfolk.components.agents import Agent, KnownPlaces, Position
from townsfolk.components.commitments import (
    Commitment,
    CommitmentOrigin,
    CommitmentStatus,
    JustPromised,
    Terms,
)
from townsfolk.components.news import KnownNews
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas
from townsfolk.components.space import Grid
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Int32, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.clock import MINUTE
from townsfolk.systems.action.commitments import add_to_plans, record
from townsfolk.systems.commitments.kernels.moves import may_visit
from townsfolk.systems.commitments.settling import settle
from townsfolk.systems.news.known import known_news_slots, news_in_words
from townsfolk.systems.routing.travel import Travel
from townsfolk.systems.space.kernels.known_places import usable_offers
from townsfolk.systems.space.known_places import learn_places
from townsfolk.systems.space.standing_tiles import standing_tiles

#: The pull of a promise: above work and a meal, and below a summons and a critical need.
PROMISE_WEIGHT = 2.2
#: Who is later than the first has broken its promise. Those who meet stay for the second.
GRACE, MEETING = 30 * MINUTE, 45 * MINUTE
#: Two promises of one thing whose times are no further apart are one promise.
SAME_DEADLINE = 60 * MINUTE


def grace(world: World) -> float:
    """An agent may need one tick to set out, and another to be seen there."""
    return max(GRACE, 2 * world.clock.seconds_per_tick)


def meeting_length(world: World) -> float:
    return max(MEETING, grace(world))


def knows_news(world: World, row: int, news: int) -> bool:
    return bool(known_news_slots(world, np.array([row]), np.array([news]))[0] != NONE)


def obstacle(world: World, row: int, terms: Terms) -> str:
    """Why an agent could not do as some terms say, or "" if it could. Things can still be earned."""
    agents, words = world[Agent], world[Glossary]
    name, atlas = words.name(agents.entities[row]), words.atlas
    if terms.secret != NONE:
        return "" if knows_news(world, row, terms.secret) else f"{name} does not know that news"
    if terms.activity and not _can_do(world, row, *_numbers(world, terms)):
        return f"{name} has no way to {terms.activity}" + " there" * bool(terms.place)
    if terms.place is None:
        return ""
    place, here, regions = atlas.find(terms.place), world[Position], world[Grid].regions
    region = regions[here.y[[row]], here.x[[row]]]
    goal = standing_tiles(
        atlas.places, np.array([place], np.int32), regions, region, agents.key[[row]]
    )
    who = int(agents.key[row]), int(agents.role[row]), int(agents.home[row])
    if not _can_reach(world, row, goal) or not may_visit(atlas.places, place, *who, terms.due):
        return f"{name} cannot be at {words.place(place)} at {world.clock.at(terms.due):%H:%M}"
    return ""


def _can_reach(world: World, row: int, goal: Int32) -> bool:
    if goal[0, 0] == NONE or world[Travel].is_plain(world):
        return bool(goal[0, 0] != NONE)
    return bool(np.isfinite(world[Travel].seconds_to(world, np.array([row]), goal)[0]))


def promise(world: World, debtor: int, creditor: int, terms: Terms) -> None:
    """Both are rows. The creditor of a meeting plans to be there too."""
    rows, phrases, now = np.array([debtor]), world[Phrases], world.clock.seconds
    parties = world[Agent].entities[[debtor, creditor]].tolist()
    if _is_promised(world, *parties, terms=terms):
        return
    world[JustPromised].append((parties[0], parties[1], terms))
    world.structurally(world[JustPromised].clear)
    fields = {"creditor": parties[1], "origin": CommitmentOrigin.PROMISE, "due": terms.due}
    if terms.secret != NONE:
        world[KnownNews].hushed[known_news_slots(world, rows, np.array([terms.secret]))] = True
        text = phrases.text(news_in_words(world, terms.secret))
        record(world, rows, begins=now, secret=terms.secret, secret_text=text, **fields)
    elif terms.thing:
        thing = phrases.text(terms.thing)
        record(world, rows, begins=now, thing=thing, amount=terms.amount, watched=True, **fields)
    else:
        place, activity = _numbers(world, terms)
        both = np.array([debtor, creditor] if is_meeting(terms) else [debtor])
        learn_places(world, both, np.full(len(both), place))
        goes = [
            row
            for row in both
            if not (blocks_for(world, row, terms).size or obstacle(world, row, terms))
        ]
        if goes:
            times = terms.due, terms.due + meeting_length(world)
            once = activity != NONE
            add_to_plans(
                world,
                np.array(goes),
                *times,
                weight=PROMISE_WEIGHT,
                activity=activity,
                place=place,
                once=once,
            )
        fields |= {"due": terms.due + grace(world), "watched": not is_meeting(terms)}
        record(world, rows, begins=terms.due, place=place, activity=activity, **fields)


def meet(
    world: World, one: Rows, other: Rows, when: Array, place: Array, activity: Array, weight: Array
) -> None:
    """Each pair promises to meet. `weight` is for all of `one`, and then for all of `other`.

    To be there is enough, but the plan holds the activity that they mean to share.
    """
    rows, creditors = np.concatenate([one, other]), np.concatenate([other, one])
    when, place, activity = (np.concatenate([each, each]) for each in (when, place, activity))
    learn_places(world, rows, place)
    add_to_plans(
        world,
        rows,
        when,
        when + meeting_length(world),
        weight=weight,
        activity=activity,
        place=place,
        once=activity != NONE,
    )
    creditor = world[Agent].entities[creditors]
    record(
        world,
        rows,
        origin=CommitmentOrigin.PROMISE,
        creditor=creditor,
        begins=when,
        due=when + grace(world),
        place=place,
    )


def is_meeting(terms: Terms) -> bool:
    return terms.place is not None and terms.activity is None


def tell_secret(world: World, teller: int, news: int, hearers: Rows) -> Callable[[], None] | None:
    """If some hearers lack the news, a function that breaks the promises to keep it secret."""
    if (
        Commitment not in world
        or (known_news_slots(world, hearers, np.full(len(hearers), news)) != NONE).all()
    ):
        return None

    def breach() -> None:
        table = world[Commitment]
        own = where(
            (table.debtor == teller)
            & (table.secret == news)
            & (table.status == int(CommitmentStatus.OPEN))
        )
        table.watched[own] = np.isin(table.creditor[own], world[Agent].entities[hearers])
        settle(world, own, CommitmentStatus.BROKEN)

    return breach


def _can_do(world: World, row: int, place: int, activity: int) -> bool:
    """What is done only by plan must be in its routine. The rest must be on offer."""
    activities, places, routine = world[Catalogue].activities, world[Atlas].places, world[Routine]
    if activities.planned_only[activity] and activity not in routine.activity[routine.span(row)]:
        return False
    if place == NONE:
        offers = usable_offers(world.read(KnownPlaces), row, world.read(Agent), places)
    else:
        offers = np.arange(places.first_offer[place], places.first_offer[places.end[place]])
    return bool(activities.anywhere[activity] or activity in places.offer_activity[offers])


def _numbers(world: World, terms: Terms) -> tuple[int, int]:
    place = world[Atlas].find(terms.place) if terms.place else NONE
    return place, world[Catalogue].find(terms.activity) if terms.activity else NONE


def blocks_for(world: World, row: int, terms: Terms) -> Rows:
    plan, (place, activity) = world[Plan], _numbers(world, terms)
    slots = plan.slots(np.array([row]))
    same = (plan.begins[slots] == terms.due) & (plan.place[slots] == place)
    same &= (plan.activity[slots] == activity) & (plan.weight[slots] > 0)
    return slots[where(same & plan.appointment[slots])]


def _is_promised(world: World, debtor: int, creditor: int, *, terms: Terms) -> bool:
    """People repeat themselves: "At six, then"."""
    table, (place, activity) = world[Commitment], _numbers(world, terms)
    same = (table.debtor == debtor) & (table.creditor == creditor)
    same &= (table.status == int(CommitmentStatus.OPEN)) & (table.amount == terms.amount)
    same &= (table.place == place) & (table.activity == activity) & (table.secret == terms.secret)
    same &= table.thing == (world[Phrases].text(terms.thing) if terms.thing else NONE)
    slack = np.inf if terms.secret != NONE else SAME_DEADLINE if terms.thing else 0
    same &= abs((table.due if slack else table.begins) - terms.due) <= slack
    return bool(same.any()) or any(
        (debtor, creditor, terms) == (*parties, replace(each, due=terms.due))
        and abs(each.due - terms.due) <= slack
        for *parties, each in world[JustPromised]
    )
