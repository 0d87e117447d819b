"""Who was near whom, and who talked with whom: one row for each pair and each unbroken spell."""

import logging
from datetime import datetime
from typing import Any, ClassVar

import numpy as np

from townsfolk.components.agents import Position
from townsfolk.components.conversation import Seats
from townsfolk.components.places import Atlas
from townsfolk.ecs import NONE, Array, World
from townsfolk.ecs.arrays import offsets, spans
from townsfolk.lab.crowd.collector import Collector, Legend, Options, area_of
from townsfolk.lab.crowd.nearness import near_pairs
from townsfolk.systems.dialogue.ending import ConversationsClosed
from townsfolk.systems.dialogue.starting import ConversationsOpened

KINDS = np.array(["near", "talk"])
NEAR, TALK = range(2)
#: `within` is the room of those who are near, or the conversation of those who talk.
_CONTACT = np.dtype(
    [(name, np.int32) for name in ("agent", "other", "within", "place", "x", "y")]
    + [("start", np.float64), ("end", np.float64), ("kind", np.uint8), ("unfinished", np.bool_)]
)


class Contacts(Collector):
    columns: ClassVar[dict[str, Any]] = {
        "kind": str,
        "agent": str,
        "other": str,
        "start": datetime,
        "end": datetime,
        "minutes": float,
        "unfinished": bool,
        "place": str,
        "x": int,
        "y": int,
    }

    def __init__(self, world: World, options: Options) -> None:
        super().__init__(world, options)
        self._now, self._has_warned = world.clock.seconds, False
        #: In the order of their pairs.
        self._near = np.empty(0, _CONTACT)
        seats = world[Seats]
        self._talks = _talks(world, seats.entities, offsets(seats.size), seats.agent[seats.slots()])
        self._talks["start"] = self._now
        #: How many of this tick's batches of new conversations have been read.
        self._read = 0
        self._tick = world.clock.tick

    def in_tick(self, world: World) -> None:
        """New conversations are noted before their members can walk away."""
        opened = world.events[ConversationsOpened]
        new = [_talks(world, *batch[:3]) for batch in opened[self._read :]]
        self._talks, self._read = np.concatenate([self._talks, *new]), len(opened)

    def between_ticks(self, world: World) -> None:
        if world.clock.tick > self._tick:
            self.in_tick(world)
            for closed in world.events[ConversationsClosed]:
                self._end_talks(closed)
        self._now, self._read = world.clock.seconds, 0
        self._look_round(world)

    def unfinished(self) -> list[Array]:
        going_on = np.concatenate([self._near, self._talks])
        going_on["end"], going_on["unfinished"] = self._now, True
        return [going_on[going_on["start"] < self._now]]

    def values(self, found: Array, legend: Legend) -> dict[str, Any]:
        return {
            "kind": KINDS[found["kind"]],
            "agent": legend.names(found["agent"]),
            "other": legend.names(found["other"]),
            "unfinished": found["unfinished"],
            "place": legend.addresses(found["place"]),
            **legend.span(found),
            **legend.position(found["x"], found["y"]),
        }

    def _end_talks(self, closed: ConversationsClosed) -> None:
        over, order = (
            np.isin(self._talks["within"], closed.conversation),
            closed.conversation.argsort(),
        )
        ended, self._talks = self._talks[over], self._talks[~over]
        ended["end"] = closed.time[order[closed.conversation[order].searchsorted(ended["within"])]]
        self.keep(ended)

    def _look_round(self, world: World) -> None:
        """How people stand as a tick begins counts for the whole of that tick."""
        position, most, before = world[Position], self.options.most_near, self._near
        rows, others, capped = near_pairs(world, self.options.near, most)
        if capped and not self._has_warned:
            message = (
                "Some had more than %d others near them, and only the nearest count: see most_near."
            )
            logging.getLogger("townsfolk").warning(message, most)
            self._has_warned = True
        now = _contacts(world, NEAR, position.entities[rows], position.entities[others], rows)
        now["within"], now["start"] = position.room[rows], self._now
        _, old, new = np.intersect1d(_pairs(before), _pairs(now), True, return_indices=True)
        same_room = before["within"][old] == now["within"][new]
        now[new[same_room]] = before[old[same_room]]
        ended = np.delete(before, old[same_room])
        ended["end"], self._near = self._now, now
        self.keep(ended)


def _pairs(contacts: Array) -> Array:
    pairs: Array = contacts["agent"].astype(np.int64) << 32 | contacts["other"]
    return pairs


def _contacts(world: World, kind: int, agents: Array, others: Array, rows: Array) -> Array:
    """Each begins where the agent in one of `rows` stands."""
    position, found = world[Position], np.zeros(len(agents), _CONTACT)
    found["kind"], found["agent"], found["other"] = kind, agents, others
    found["place"] = area_of(world[Atlas], position.place[rows])
    found["x"], found["y"] = position.x[rows], position.y[rows]
    return found


def _talks(world: World, conversations: Array, first: Array, members: Array) -> Array:
    """Every pair in some conversations, whose members are `members[first[i]:first[i + 1]]`."""
    sizes, seats = np.diff(first), np.arange(len(members))
    later = first[1:].repeat(sizes) - seats - 1
    one, other = members[seats.repeat(later)], members[spans(seats + 1, later)]
    agents, others = np.minimum(one, other), np.maximum(one, other)
    # One of the two may have been removed in the tick in which they met.
    rows, other_rows = world.find(Position, agents), world.find(Position, others)
    rows = np.where(rows == NONE, other_rows, rows)
    found = _contacts(world, TALK, agents[rows != NONE], others[rows != NONE], rows[rows != NONE])
    found["within"] = conversations.repeat(sizes).repeat(later)[rows != NONE]
    found["start"] = world.events.began
    return found
