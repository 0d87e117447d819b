"""People haggle at stalls. Feeling and mood set how soon they concede. Both remember the result."""

from functools import partial

import numpy as np

from townsfolk.components.activities import Action, Stage
from townsfolk.components.agents import Agent, Position
from townsfolk.components.bargains import Side, Stall, Stalls, price_in_words
from townsfolk.components.conversation import Cooldowns
from townsfolk.components.memory import MemoryKind
from townsfolk.components.needs import Mood
from townsfolk.components.phrases import Phrases, as_template
from townsfolk.components.places import Atlas
from townsfolk.components.relationships import STRONGEST
from townsfolk.components.tally import Tally
from townsfolk.components.things import Quantities
from townsfolk.components.wording import Glossary, nest
from townsfolk.components.work import is_staff
from townsfolk.ecs import NONE, Float64, Int32, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.systems.action.needs import move_mood
from townsfolk.systems.bargaining.deals import in_stock, money_of, traded_thing
from townsfolk.systems.bargaining.haggling import (
    Bargained,
    PackageBargained,
    open_bargains,
    rounded,
)
from townsfolk.systems.bargaining.package_words import package_in_words
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.dialogue.kernels.starting import pairs_on_cooldown
from townsfolk.systems.dialogue.starting import free_to_talk
from townsfolk.systems.relationships.feelings import feelings_of

#: As shares of the list price: the range of a buyer's limit and of a seller's.
BUYERS_LIMIT, SELLERS_LIMIT = (0.6, 1.1), (0.6, 0.85)
#: As a share of its limit.
BUYERS_OPENING = 0.65
#: The highest feeling, and the best mood, each divide the curve by two to this power.
FEELING_WEIGHT, MOOD_WEIGHT = 1.5, 0.5
#: Sellers are there all day, so they buy at another stall at only this share of the rate.
BETWEEN_TRADERS = 0.03
MOOD_FROM_A_DEAL, MOOD_FROM_NO_DEAL, IMPORTANCE = 0.15, -0.1, 4


def stalls(world: World) -> None:
    """At each stall, visitors now and then start a bargain with a free seller."""
    place, stage = world[Position].place, world[Action].stage
    for number, stall in enumerate(world[Stalls]):
        there = where(world[Atlas].within(stall.place, place) & (stage == Stage.DOING))
        if len(there) < 2:
            continue
        pairs = _pair_up(world, number, there[free_to_talk(world)[there]])
        waiting = pairs_on_cooldown(world.read(Cooldowns), pairs, world.clock.seconds)
        if len(pairs := pairs[~waiting]):
            world.commands.call(partial(_start_bargains, world, stall, pairs))


def _pair_up(world: World, number: int, rows: Rows) -> Rows:
    """[pair, 2]: the visitors who are drawn to buy at a stall, each with a seller while any is left."""
    stall = world[Stalls][number]
    selling = is_staff(world, stall.sellers, rows)
    luck = world.random("browsing").uniform(world[Agent].key[rows] ^ number)
    has_stall = np.any([is_staff(world, each.sellers, rows) for each in world[Stalls]], axis=0)
    per_hour = stall.per_hour * np.where(has_stall, BETWEEN_TRADERS, 1)
    buyers = rows[~selling & (luck < per_hour * world.clock.hours_per_tick)]
    sellers = rows[selling][luck[selling].argsort()]
    return np.column_stack((buyers[: len(sellers)], sellers[: len(buyers)]))


def remember_bargains(world: World) -> None:
    """Both sides of a bargain remember how it went."""
    wording, phrases = world[Glossary].wording, world[Phrases]
    for ended in world.events[Bargained]:
        world[Tally].count("bargains", len(ended.price))
        world[Tally].count("deals", int(np.isfinite(ended.price).sum()))
        own = where((ended.buyer != NONE) & (ended.seller != NONE))
        dealt = np.isfinite(ended.price[own])
        mood = np.where(dealt, MOOD_FROM_A_DEAL, MOOD_FROM_NO_DEAL)
        for one, other, deal in (
            (ended.buyer, ended.seller, wording.bought),
            (ended.seller, ended.buyer, wording.sold),
        ):
            texts = [
                nest(deal, topic=phrases[good], price=price_in_words(price))
                if np.isfinite(price)
                else nest(wording.no_deal, topic=phrases[good])
                for good, price in zip(ended.good[own], ended.price[own], strict=True)
            ]
            _remember(world, one[own], other[own], texts, mood)
    for each in world.events[PackageBargained]:
        _remember_package(world, each)


def _remember_package(world: World, ended: PackageBargained) -> None:
    glossary, dealt = world[Glossary], ended.package is not None
    world[Tally].count("bargains", 1)
    world[Tally].count("deals", int(dealt))
    words, topic, texts = glossary.wording.packages, glossary.phrases[ended.good], []
    for seat in range(len(ended.agents)):
        if ended.package is None:
            texts.append(nest(words.not_agreed, topic=topic))
        else:
            terms = package_in_words(words, ended.bargain.domain, ended.package, seat, False)
            texts.append(nest(words.agreed, topic=topic, terms=as_template(terms)))
    mood = np.full(len(texts), MOOD_FROM_A_DEAL if dealt else MOOD_FROM_NO_DEAL)
    _remember(world, ended.agents, ended.agents[::-1], texts, mood)


def _remember(world: World, agents: Int32, others: Int32, texts: list[str], mood: Float64) -> None:
    rows = world.rows(Agent, agents)
    move_mood(world, rows, mood)
    remember(
        world,
        rows,
        MemoryKind.ACTION,
        np.array([world[Phrases].template(text) for text in texts], np.int32),
        subject=others,
        place=world[Position].place[rows],
        importance=IMPORTANCE,
        valence=mood,
    )


def _most_to_spend(world: World, stall: Stall, pairs: Rows, good: Rows) -> Float64:
    """For a good that is a thing: the buyer's money, or 0 if it is sold out. Otherwise no limit."""
    purse = np.full(len(pairs), np.inf)
    for number in np.unique(good):
        if thing := traded_thing(world, stall.goods[number]):
            buyers, sellers = pairs[good == number].T
            purse[good == number] = money_of(world, buyers) * in_stock(world, thing, sellers)
    return purse


def _start_bargains(world: World, stall: Stall, pairs: Rows) -> None:
    """Draw the good and each side's limit. The buyer speaks first."""
    keys = world[Agent].key
    good = world.random("fancy").integers(keys[pairs[:, 0]], 0, len(stall.goods) - 1)
    purse = _most_to_spend(world, stall, pairs, good)
    pairs, good, purse = pairs[purse > 0], good[purse > 0], purse[purse > 0]
    if not len(pairs):
        return
    members, others = pairs.ravel(), pairs[:, ::-1].ravel()
    side = np.tile((Side.BUYER, Side.SELLER), len(pairs))
    buying = side == Side.BUYER
    listed = stall.prices[good].repeat(2)
    low, high = np.where(buying[:, None], BUYERS_LIMIT, SELLERS_LIMIT).T
    limit = rounded(listed * (low + (high - low) * world.random("worth").uniform(keys[members])))
    if world[Quantities].currency:
        limit = np.maximum(limit.round(), 1)
        limit[buying] = np.minimum(limit[buying], purse)
    willingness = (
        FEELING_WEIGHT * feelings_of(world, members, others)[0] / STRONGEST
        + MOOD_WEIGHT * world[Mood].value[members]
    )
    open_bargains(
        world,
        np.full(len(pairs), 2),
        members,
        np.array([world[Phrases].text(stall.goods[each]) for each in good]),
        stall.most_lines,
        side=side,
        limit=limit,
        binding=True,
        opening=np.where(buying, BUYERS_OPENING * limit, listed),
        curve=2.0**-willingness,
    )
