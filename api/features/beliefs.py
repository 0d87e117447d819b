"""News can be doubted, denied and made up. The rules are in `systems/news/beliefs.py`."""

from collections.abc import Iterator
from functools import partial

from townsfolk import events
from townsfolk.components.news import EVEN_ODDS, Claims
from townsfolk.ecs.ids import OURS
from townsfolk.inputs.public_life import SetBelief
from townsfolk.minds.model.forms.assessing import AssessForm
from townsfolk.minds.public_life import Assess
from townsfolk.runtime.setup import Setup
from townsfolk.systems.dialogue.moves import add_if_room
from townsfolk.systems.news.doubting import DOUBT_MOVES, assess_beliefs, doubts_in_words
from townsfolk.systems.news.known import ids_by_entity, news_in_words
from townsfolk.systems.news.spreading import BeliefsChanged
from townsfolk.views.event_readers import EventContext
from townsfolk.views.news import believers, rounded


def with_beliefs(setup: Setup) -> None:
    setup.input(SetBelief)
    if {"beliefs", "news"} & set(setup.scenario.without):
        return
    setup.world.provide(Claims())
    setup.system("reflection", assess_beliefs, OURS + "beliefs")
    setup.form(Assess, AssessForm)
    setup.section(OURS + "doubts", doubts_in_words)
    setup.event(events.BeliefChanged, batch=BeliefsChanged, read=_changes)
    setup.export("beliefs", events.BeliefChanged)
    setup.figures("believers", believers)
    setup.on_ready(partial(add_if_room, feature="beliefs", moves=DOUBT_MOVES))


def _changes(context: EventContext, batch: BeliefsChanged) -> Iterator[events.BeliefChanged]:
    stories = ids_by_entity(context.world)
    for i in context.involving(batch.agent):
        yield events.BeliefChanged(
            context.time,
            agent=context.name(batch.agent[i]),
            story=stories.get(int(batch.news[i])),
            text=news_in_words(context.world, batch.news[i]),
            believes=bool(batch.credence[i] > EVEN_ODDS),
            credence=rounded(batch.credence[i]),
        )
