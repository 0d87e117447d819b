"""Conversations with offers of a price or a package. The rules are in `systems/bargaining`."""

from collections.abc import Iterator

from townsfolk import events
from townsfolk.components.bargains import Bargain, Stalls, Stances, price_or_none
from townsfolk.components.issues import PackageBargain
from townsfolk.components.wording import Glossary
from townsfolk.ecs import World
from townsfolk.inputs.bargains import StartBargain
from townsfolk.runtime.setup import Setup
from townsfolk.systems.bargaining.deals import settle_deals
from townsfolk.systems.bargaining.haggling import (
    BARGAIN_MOVES,
    PACKAGE_VOICES,
    Bargained,
    PackageBargained,
    bargain_state,
    report_bargains,
)
from townsfolk.systems.bargaining.packages import word_packages
from townsfolk.systems.bargaining.stalls import remember_bargains, stalls
from townsfolk.systems.dialogue.moves import Bargaining, MoveTable
from townsfolk.views.event_readers import EventContext


def with_bargaining(setup: Setup) -> None:
    setup.world.register(Bargain)
    setup.world.register(Stances)
    setup.world.register(PackageBargain)
    setup.input(StartBargain)
    setup.event(events.BargainEnded, batch=Bargained, read=_outcomes)
    setup.event(events.BargainEnded, batch=PackageBargained, read=_package_outcome)
    if {"bargaining", "conversation"} & {*setup.scenario.without}:
        return
    if setup.world[Stalls]:
        setup.system("meeting", stalls)
    if setup.scenario.currency:
        setup.system("talk", settle_deals)
    setup.system("talk", report_bargains, "outcomes")
    setup.system("talk", remember_bargains, "keepsakes")
    for move in BARGAIN_MOVES:
        setup.move(move)
    setup.world.provide(Bargaining(bargain_state, word_packages))
    setup.on_ready(_add_package_voices)


def _add_package_voices(world: World) -> None:
    world[MoveTable].add_voices(PACKAGE_VOICES, world[Glossary])


def _outcomes(context: EventContext, batch: Bargained) -> Iterator[events.BargainEnded]:
    words = context.world[Glossary]
    for i in context.involving(batch.buyer, batch.seller):
        yield events.BargainEnded(
            context.world.clock.at(batch.time[i]),
            int(batch.conversation[i]),
            words.sentence(words.phrases[batch.good[i]]),
            context.name_or_none(batch.buyer[i]),
            context.name_or_none(batch.seller[i]),
            price_or_none(batch.price[i]),
            int(batch.lines[i]),
        )


def _package_outcome(
    context: EventContext, ended: PackageBargained
) -> Iterator[events.BargainEnded]:
    words, domain = context.world[Glossary], ended.bargain.domain
    if context.wanted(ended.agents).any():
        yield events.BargainEnded(
            context.world.clock.at(ended.time),
            ended.conversation,
            words.sentence(words.phrases[ended.good]),
            buyer=None,
            seller=None,
            price=None,
            turns=ended.lines,
            terms=None if ended.package is None else domain.terms(ended.package),
            points={
                domain.parties[own.seat]: own.points(ended.package)
                for own in ended.bargain.preferences
            },
        )
