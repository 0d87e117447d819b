"""Telling a memory: a good or bad place, a thought about somebody, something seen."""

from townsfolk.components.conversation import Conversation
from townsfolk.components.memory import Memories
from townsfolk.components.phrases import Phrases
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, World
from townsfolk.systems.cognition.memory import store_drafts
from townsfolk.systems.dialogue.kernels.gossip import (
    VOICES,
    GossipParams,
    draft_hearsay,
    offer_gossip,
)
from townsfolk.systems.dialogue.kernels.offers import Offers
from townsfolk.systems.dialogue.moves import BuiltInMove, Floor, JointOffer, Made, MoveTable
from townsfolk.systems.relationships.feelings import move_feelings_if_known
from townsfolk.systems.space.known_places import learn_places


@JointOffer
def _offer(world: World, floor: Floor, offers: Offers, first: int) -> None:
    offer_gossip(
        world.threads.over(len(floor.speaker), grain=16),
        world[GossipParams],
        offers,
        first,
        floor,
        world[MoveTable].number("bring_up") != NONE,
        world.clock.seconds,
    )


def share_memory(world: World, made: Made) -> None:
    """Hearers get a weaker copy of the memory, learn a good place, and judge its subject."""
    wording, phrases = world[Glossary].wording, world[Phrases]
    words = map(phrases.template, (wording.recommended, wording.warned, wording.somebody_else))
    drafts, good_place, hearer, subject, change = draft_hearsay(
        made.floor,
        made.said,
        made.heard_in,
        made.hearer,
        world[Memories],
        world[Conversation],
        int(world.clock.seconds),
        *words,
    )
    store_drafts(world, drafts)
    learn_places(world, made.hearer, good_place)
    move_feelings_if_known(world, hearer, subject, change)


GOSSIP_MOVES = (
    BuiltInMove("tell_memory", "tell", _offer, share_memory, VOICES),
    BuiltInMove("respond_to_memory", "tell", _offer, voices=VOICES, replies_to=["tell_memory"]),
)
