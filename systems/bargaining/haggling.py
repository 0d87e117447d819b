"""Offers go back and forth until one is accepted, somebody walks away, or the turns run out.

An offer is a price or a package. The engine records it and the deal. Words change neither.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.bargains import (
    ACCEPT_MOVE,
    HIGHEST_PRICE,
    OFFER_MOVE,
    Bargain,
    Side,
    Stances,
)
from townsfolk.components.conversation import (
    Conversation,
    ConversationPhase,
    EndReason,
    Genre,
    Seats,
    Talker,
    Transcript,
)
from townsfolk.components.issues import PackageBargain
from townsfolk.components.phrases import Phrases
from townsfolk.components.things import Quantities
from townsfolk.ecs import NONE, Array, Float64, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.minds.packages import PackageTurn
from townsfolk.minds.social import Haggle
from townsfolk.systems.bargaining.packages import (
    PackageChoice,
    agreed_package,
    choose_package,
    package_bargains,
    package_phrase,
)
from townsfolk.systems.dialogue.ending import ConversationsClosed, close_conversations, note_gist
from townsfolk.systems.dialogue.moves import BuiltInMove, Floor, Made, Offer, open_if
from townsfolk.systems.dialogue.starting import open_conversations

#: The share of the other's last concession that the rules give back, on top of their curve.
RECIPROCITY = 0.5
#: The rules do not go another round, or move their offer, for less than this share of the price.
SMALLEST_STEP = 0.01
#: From these prices up, the rules name tenths and whole numbers.
TENTHS_FROM, WHOLE_FROM = 5, 50
#: These urges are so far apart that the rules always pick the highest.
ACCEPT, GIVE_UP, OFFER, REMARK, NEVER = 20.0, 10.0, 0.0, -10.0, -20.0
GIST_IMPORTANCE = 6
_STAGES = ("first", "again", "firm", "last")
_OFFER_VOICES = tuple(f"{side}_{stage}" for side in ("buy", "sell") for stage in _STAGES)
_ACCEPT_VOICES, _LEAVE_VOICES = ("buy", "sell"), ("buy", "plain", "sell")
#: By move. They follow its own voices.
PACKAGE_VOICES = {
    OFFER_MOVE: [f"package_{stage}" for stage in _STAGES],
    ACCEPT_MOVE: ["package"],
    "walk_away": ["package"],
}


class Bargained(NamedTuple):
    """An event: bargains ended. Without a deal the price is NaN, and the two are the first of each side."""

    conversation: Int32
    good: Int32
    buyer: Int32
    seller: Int32
    price: Float64
    lines: Int32
    time: Float64


class PackageBargained(NamedTuple):
    """An event: one bargain over issues ended."""

    conversation: int
    good: int
    #: By seat.
    agents: Int32
    bargain: PackageBargain
    #: None without a deal.
    package: int | None
    lines: int
    time: float


def open_bargains(
    world: World,
    sizes: Array,
    members: Rows,
    good: Array | int,
    most_lines: Array | int,
    stop_words: int = NONE,
    packages: Sequence[PackageBargain] = (),
    **stances: Any,
) -> Int32:
    """Like `open_conversations`, with a field of `Stances` for each member.

    With `packages`, one for each bargain, they are over issues and nobody has a side.
    """
    opened = open_conversations(world, sizes, members)
    free = opened != NONE
    entities, talks = opened[free], world.rows(Conversation, opened[free])
    conversations, goods = world[Conversation], np.full(len(sizes), good)[free]
    conversations.genre[talks], conversations.phase[talks] = Genre.BARGAIN, ConversationPhase.FREE
    conversations.most_lines[talks] = np.full(len(sizes), most_lines)[free]
    note_gist(world, talks, goods, GIST_IMPORTANCE)
    world.add(
        entities, Bargain.of(good=goods, stop_words=stop_words), Stances.of(capacity=sizes[free])
    )
    own = {
        name: np.full(len(members), values)[free.repeat(sizes)] for name, values in stances.items()
    }
    world.pool(Stances).assign(world.rows(Stances, entities), sizes[free], **own)
    for entity, bargain in zip(opened.tolist(), packages, strict=False):
        if entity != NONE:
            world.add(entity, bargain)
    return opened


def report_bargains(world: World) -> None:
    """Emit `Bargained` or `PackageBargained` for the bargains that ended in this tick."""
    for closed in world.events[ConversationsClosed] if len(world[Bargain]) else ():
        report_ended(world, closed.conversation, closed.time)


def report_ended(world: World, ended: Int32, time: Float64) -> None:
    """Emit the event of each bargain among some conversations that have ended."""
    bargains, stances, seats = world[Bargain], world[Stances], world[Seats]
    rows = world.find(Bargain, ended)
    if not len(own := _report_packages(world, ended, time, where(rows != NONE))):
        return
    rows, talks = rows[own], world.rows(Conversation, ended[own])
    side, agent = stances.side[stances.slots(rows)], seats.agent[seats.slots(talks)]
    parties = []
    for wanted, dealer in ((Side.BUYER, bargains.buyer), (Side.SELLER, bargains.seller)):
        first = np.full(len(rows), NONE, np.int32)
        # Written in reverse, so that the first of each side is the one that stays.
        first[stances.owners(rows)[side == wanted][::-1]] = agent[side == wanted][::-1]
        parties.append(np.where(dealer[rows] == NONE, first, dealer[rows]))
    world.events.emit(
        Bargained(
            ended[own],
            bargains.good[rows],
            parties[0],
            parties[1],
            bargains.price[rows],
            world[Transcript].size[talks],
            time[own],
        )
    )


def _report_packages(world: World, ended: Int32, time: Float64, own: Rows) -> Rows:
    """Takes the positions of the bargains in `ended`, and returns those over a price."""
    if not len(own):
        return own
    talks, reported = world.rows(Conversation, ended[own]), []
    for position, bargain in package_bargains(world, talks):
        talk, entity = int(talks[position]), int(ended[own[position]])
        world.events.emit(
            PackageBargained(
                entity,
                int(world[Bargain].good[world.rows(Bargain, entity)]),
                world[Seats].agent[world[Seats].span(talk)].copy(),
                bargain,
                agreed_package(world, talk),
                int(world[Transcript].size[talk]),
                float(time[own[position]]),
            )
        )
        reported.append(position)
    return np.delete(own, reported)


def bargain_state(world: World, floor: Floor) -> tuple[Haggle | None, dict[int, PackageTurn]]:
    """The state of each speaker's bargain, or None if none is in one; and `Speak.packages`."""
    if not len(own := where(world[Conversation].genre[floor.conversation] == Genre.BARGAIN)):
        return None, {}
    state, choices = _bargain_state(world, floor.take(own))
    fields: list[Array] = list(state)
    columns = [np.zeros(len(floor.speaker), field.dtype) for field in fields]
    for column, values in zip(columns, fields, strict=True):
        column[own] = values
    return Haggle._make(columns), {int(own[i]): choice.turn for i, choice in choices.items()}


def may_offer_price(world: World, agent: int, price: float) -> bool:
    """Whether an agent is a buyer or a seller in a bargain, and its limit allows a price."""
    talk = world[Talker].conversation[world.rows(Agent, agent)]
    if (row := int(world.find(Bargain, talk))) == NONE:
        return False
    stances, seats = world[Stances], world[Seats]
    [seat] = where(seats.agent[seats.span(int(world.rows(Seats, talk)))] == agent)
    own = stances.take(stances.start[[row]] + seat)
    return bool(own.side[0] and not (own.binding[0] and own.side[0] * (price - own.limit[0]) < 0))


def rounded(prices: Float64) -> Float64:
    """Prices rounded as people say them: the higher, the fewer decimals."""
    size = np.abs(prices)
    coarse = np.where(size < WHOLE_FROM, prices.round(1), prices.round())
    return np.where(size < TENTHS_FROM, prices.round(2), coarse)


def _stance_slots(world: World, floor: Floor) -> tuple[Rows, Int64]:
    """The row of each speaker's bargain, and the slot of its stance."""
    conversations = world[Conversation]
    rows = world.rows(Bargain, conversations.entities[floor.conversation])
    return rows, world[Stances].start[rows] + conversations.speaker[floor.conversation]


def _best_offer(world: World, rows: Rows, own: Int64) -> Int64:
    """The slot of the stance whose offer suits each speaker best, or NONE."""
    stances, best = world[Stances], np.full(len(rows), NONE)
    slots, which = stances.slots(rows), stances.owners(rows)
    side = stances.side[own][which]
    opposing = where((stances.side[slots] * side < 0) & ~np.isnan(stances.offer[slots]))
    worst_first = opposing[np.argsort((side * stances.offer[slots])[opposing], kind="stable")]
    best[which[worst_first]] = slots[worst_first]
    return best


def _bargain_state(world: World, floor: Floor) -> tuple[Haggle, dict[int, PackageChoice]]:
    """`bargain_state`, for speakers who are all in a bargain."""
    stances, (rows, own) = world[Stances], _stance_slots(world, floor)
    side, limit, binding = stances.side[own], stances.limit[own], stances.binding[own]
    best = _best_offer(world, rows, own)
    left = world[Conversation].most_lines[floor.conversation] - floor.lines_said - 1
    turns_had, turns_left = floor.lines_said // stances.size[rows], left // stances.size[rows]
    progress = np.where(turns_left > 0, turns_had / np.maximum(turns_had + turns_left, 1), 1.0)
    ask = _next_offer(stances, own, best, progress)
    if world[Quantities].currency:
        # Money is counted in whole units. Each side rounds in its own favour.
        ask = np.where(side == Side.SELLER, np.ceil(ask), np.floor(ask))
    standing, choices = np.where(best == NONE, np.nan, stances.offer[best]), {}
    for turn, bargain in () if side.all() else package_bargains(world, floor.conversation):
        slot, talk = int(own[turn]), int(floor.conversation[turn])
        conceded = float(progress[turn] ** stances.curve[slot])
        choice = choices[turn] = choose_package(world, bargain, talk, slot, conceded)
        ask[turn] = choice.ask
        standing[turn] = np.nan if choice.turn.standing is None else choice.turn.standing
    state = Haggle(
        bargaining=np.ones(len(rows), bool),
        side=side,
        limit=limit,
        lowest=np.where(binding & (side == Side.SELLER), limit, 0.0),
        highest=np.where(binding & (side == Side.BUYER), limit, HIGHEST_PRICE),
        ask=ask,
        standing=standing,
        lines_left=left,
    )
    return state, choices


def _next_offer(stances: Stances, own: Int64, best: Int64, progress: Float64) -> Float64:
    """The rules' price: on a curve from the opening to the limit, as `progress` goes from 0 to 1."""
    side, limit, curve = stances.side[own], stances.limit[own], stances.curve[own]
    on_curve = stances.opening[own] + (limit - stances.opening[own]) * progress**curve
    # A value is a price times the side, so that more is better for buyer and seller alike.
    last_value = side * stances.offer[own]
    conceded = np.where(best == NONE, 0, side * (stances.offer[best] - stances.earlier_offer[best]))
    given_back = RECIPROCITY * np.maximum(np.nan_to_num(conceded), 0) / curve
    # It asks for no more than in its last offer, and for no less than its limit.
    value = np.fmin(side * on_curve, last_value - given_back)
    too_small = last_value - value < SMALLEST_STEP * np.abs(value)
    value = np.where(too_small, last_value, rounded(value))
    price: Float64 = np.abs(np.maximum(np.where(progress < 1, value, -np.inf), side * limit))
    return price


def _good(world: World, floor: Floor) -> Int32:
    good: Int32 = world[Bargain].good[_stance_slots(world, floor)[0]]
    return good


def _offer(world: World, floor: Floor) -> Offer:
    state, choices = _bargain_state(world, floor)
    last = world[Stances].offer[_stance_slots(world, floor)[1]]
    stage = np.select([np.isnan(last), state.ask == last, state.ask == state.limit], [0, 2, 3], 1)
    voice = stage + (state.side == Side.SELLER) * (len(_OFFER_VOICES) // 2)
    urge, topic = open_if(state.side != Side.NEITHER, OFFER), _good(world, floor)
    for i, (turn, ask, _, has_hope) in choices.items():
        urge[i] = OFFER if has_hope else -np.inf if turn.binding else NEVER
        is_last = state.lines_left[i] < len(turn.domain.parties)
        said = 0 if np.isnan(last[i]) else 2 if ask == last[i] else 3 if is_last else 1
        voice[i] = len(_OFFER_VOICES) + said
        topic[i] = package_phrase(world, turn.domain, ask, turn.own.seat)
    return Offer(urge, voice, topic)


def _accept(world: World, floor: Floor) -> Offer:
    state, choices = _bargain_state(world, floor)
    allowed = (state.lowest <= state.standing) & (state.standing <= state.highest)
    good_enough = (state.side * (state.standing - state.ask) >= -SMALLEST_STEP * state.ask) & (
        state.side * (state.standing - state.limit) >= 0
    )
    urge = open_if(allowed, np.where(good_enough, ACCEPT, NEVER))
    voice, topic = (state.side == Side.SELLER).astype(np.int32), _good(world, floor)
    for i, (turn, _, accepts, _) in choices.items():
        urge[i], voice[i] = -np.inf, len(_ACCEPT_VOICES)
        if turn.standing is not None and turn.allows(turn.standing):
            urge[i] = ACCEPT if accepts else NEVER
            topic[i] = package_phrase(world, turn.domain, turn.standing, turn.own.seat)
    return Offer(urge, voice, topic)


def _walk_away(world: World, floor: Floor) -> Offer:
    state, choices = _bargain_state(world, floor)
    gives_up, voice = state.lines_left == 0, state.side + 1
    for i, choice in choices.items():
        gives_up[i], voice[i] = gives_up[i] or not choice.has_hope, len(_LEAVE_VOICES)
    urge = open_if(floor.lines_said > 0, np.where(gives_up, GIVE_UP, NEVER))
    return Offer(urge, voice, _good(world, floor))


def _remark(world: World, floor: Floor) -> Offer:
    return Offer(REMARK, topic=_good(world, floor))


def _record_offer(world: World, made: Made) -> None:
    stances, (_, own) = world[Stances], _stance_slots(world, made.floor)
    stances.earlier_offer[own], stances.offer[own] = stances.offer[own], made.said.price
    _end_on_stop_words(world, made)


def _record_deal(world: World, made: Made) -> None:
    bargains, stances, seats = world[Bargain], world[Stances], world[Seats]
    # The deal on a package is the last line of its bargain, and has no price.
    priced = stances.side[_stance_slots(world, made.floor)[1]] != Side.NEITHER
    floor = made.floor.take(priced)
    rows, own = _stance_slots(world, floor)
    seat = _best_offer(world, rows, own) - stances.start[rows]
    other = seats.agent[seats.start[floor.conversation] + seat]
    speaker, buying = world[Agent].entities[floor.speaker], stances.side[own] == Side.BUYER
    bargains.price[rows] = made.said.price[priced]
    bargains.buyer[rows] = np.where(buying, speaker, other)
    bargains.seller[rows] = np.where(buying, other, speaker)


def _end_on_stop_words(world: World, made: Made) -> None:
    phrases, words = world[Phrases], made.said.own_words
    stop = world[Bargain].stop_words[_stance_slots(world, made.floor)[0]]
    for turn in where((stop != NONE) & (words != NONE)):
        if phrases[stop[turn]].casefold() in phrases[words[turn]].casefold():
            close_conversations(world, made.floor.conversation[[turn]], EndReason.DONE)


BARGAIN = Genre.BARGAIN
BARGAIN_MOVES = (
    BuiltInMove(OFFER_MOVE, "offer", _offer, _record_offer, _OFFER_VOICES, genre=BARGAIN),
    BuiltInMove(
        ACCEPT_MOVE,
        "accept",
        _accept,
        _record_deal,
        _ACCEPT_VOICES,
        closes=True,
        feeling=2,
        genre=BARGAIN,
    ),
    BuiltInMove("walk_away", "leave", _walk_away, voices=_LEAVE_VOICES, closes=True, genre=BARGAIN),
    BuiltInMove("remark", "tell", _remark, _end_on_stop_words, ("plain",), genre=BARGAIN),
)
