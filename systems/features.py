"""What a world can leave out. Each is an extension, like a user's own."""

from functools import partial

from townsfolk.components.activities import Catalogue
from townsfolk.components.agents import Agent
from townsfolk.components.alliances import Alliance, Causes
from townsfolk.components.attempts import Attempts
from townsfolk.components.bargains import Stalls
from townsfolk.components.settings import Settings
from townsfolk.components.work import Processes
from townsfolk.ecs import NONE
from townsfolk.systems import (
    bargaining,
    claiming,
    gatherings,
    gossip,
    news,
    recruiting,
    small_talk,
    work,
)
from townsfolk.systems.alliances import alliances, let_news_go_stale, lose_the_departed
from townsfolk.systems.attempts import at_the_end, attempts, in_conversation
from townsfolk.systems.betrayal import betrayal
from townsfolk.systems.conversation import conversation
from townsfolk.systems.dice import departures
from townsfolk.systems.handovers import handovers
from townsfolk.systems.meeting import meeting
from townsfolk.systems.movement import host_movement
from townsfolk.systems.moves import Repertoire
from townsfolk.systems.parting import part_from_the_departed
from townsfolk.systems.relationships import feelings, forget_the_departed
from townsfolk.systems.setup import Extension, Setup
from townsfolk.systems.stalls import keepsakes, stalls
from townsfolk.systems.story import story
from townsfolk.systems.ventures import narration, note_the_untold, ventures


def with_conversation(setup: Setup) -> None:
    setup.system("meeting", meeting)
    setup.system("talk", conversation)
    for move in (*small_talk.MOVES, *gossip.MOVES):
        setup.move(move)
    setup.world.on_remove(Agent, part_from_the_departed)


def with_bargaining(setup: Setup) -> None:
    if not setup.world[Repertoire].grammar.opens:
        return
    if setup.world[Stalls]:
        setup.system("meeting", stalls)
    setup.system("talk", bargaining.outcomes)
    setup.system("talk", keepsakes)
    for move in bargaining.MOVES:
        setup.move(move)
    setup.world[Repertoire].haggle = bargaining.haggle_of


def with_relationships(setup: Setup) -> None:
    setup.term("feelings", feelings, setup.world[Settings].weights.feelings)
    setup.world.on_remove(Agent, forget_the_departed)


def with_news(setup: Setup) -> None:
    setup.system("story", story)
    setup.system("consequence", gatherings.invitations)
    setup.system("consequence", gatherings.attendance)
    setup.system("publish", news.stale_news)
    for move in (*news.MOVES, *gatherings.MOVES):
        setup.move(move)


def with_attempts(setup: Setup) -> None:
    setup.system("inputs", departures)
    setup.system("interaction", attempts)
    setup.system("interaction", ventures)
    setup.system("decision", narration)
    setup.system("consequence", note_the_untold)
    for kind in setup.world[Attempts].kinds:
        if kind.lines:
            setup.move(in_conversation(kind))
        if kind.activity != NONE:
            setup.effect(setup.world[Catalogue].names[kind.activity], at_the_end(kind))


def with_alliances(setup: Setup) -> None:
    setup.system("consequence", alliances)
    setup.system("consequence", betrayal)
    for move in recruiting.MOVES if setup.world[Causes] else ():
        setup.move(move)
    setup.world.on_remove(Agent, lose_the_departed)
    setup.world.on_remove(Alliance, let_news_go_stale)


def with_work(setup: Setup) -> None:
    steps = setup.world[Processes].steps
    if not steps:
        return
    setup.system("story", work.intake)
    setup.system("planning", work.progress)
    setup.system("interaction", claiming.claims)
    setup.system("interaction", handovers)
    setup.term("duty", claiming.duty)
    for number, step in enumerate(steps):
        for activity in {step.activity, step.shortcut} - {NONE}:
            name = setup.world[Catalogue].names[activity]
            setup.condition(name, partial(claiming.has_work, number))
            setup.effect(name, work.note_effort)
    setup.world.on_remove(Agent, work.return_what_the_departed_held)


def without_movement(setup: Setup) -> None:
    """For a host that has its own physics."""
    setup.schedule.remove("pathfinding")
    setup.schedule.replace("movement", host_movement)


FEATURES: dict[str, Extension] = {
    "conversation": with_conversation,
    "bargaining": with_bargaining,
    "relationships": with_relationships,
    "attempts": with_attempts,
    "alliances": with_alliances,
    "news": with_news,
    "work": with_work,
}
