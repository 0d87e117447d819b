"""One speaker states its stance on a topic, and the listener answers with its own."""

import numpy as np

from townsfolk.components.opinions import Topics
from townsfolk.ecs import World
from townsfolk.systems.dialogue.ending import note_gist
from townsfolk.systems.dialogue.moves import BuiltInMove, Floor, Made, Offer
from townsfolk.systems.opinions.stances import hear_stances, is_near, stances_in_words, stances_of

ANSWER_URGE, GIST_IMPORTANCE = 2.0, 4


def _offer_opinion(world: World, floor: Floor) -> Offer:
    """The topic is drawn by lot, and the urge is not by stance: that would favour the extremes."""
    topic = floor.luck % len(world[Topics])
    stances, luck = stances_of(world, floor.speaker, topic), floor.luck // len(world[Topics])
    urge = world[Topics].interest[topic]
    return Offer(urge, topic=stances_in_words(world, topic, stances, luck), matter=topic)


def _offer_answer(world: World, floor: Floor) -> Offer:
    topic = floor.last_matter
    far = ~is_near(world, floor.speaker, topic, stances_of(world, floor.listener, topic))
    words = stances_in_words(world, topic, stances_of(world, floor.speaker, topic), floor.luck)
    return Offer(ANSWER_URGE, far.astype(np.int32), words, matter=topic)


def _hear_opinion(world: World, made: Made) -> None:
    topic = made.said.matter
    stances = stances_of(world, made.floor.speaker, topic)
    hear_stances(world, made.hearer, topic[made.heard_in], stances[made.heard_in])
    note_gist(world, made.floor.conversation, world[Topics].gist[topic], GIST_IMPORTANCE)


OPINION_MOVES = (
    BuiltInMove("opine", "tell", _offer_opinion, _hear_opinion, ("plain",), needs_reply=True),
    BuiltInMove(
        "answer_opinion",
        "tell",
        _offer_answer,
        _hear_opinion,
        ("near", "far"),
        replies_to=["opine"],
    ),
)
