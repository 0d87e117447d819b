"""Stances on topics. The rules are in `systems/opinions`."""

from functools import partial

from townsfolk.components.opinions import TOPIC, Opinions, Topics
from townsfolk.ecs.ids import OURS
from townsfolk.inputs.public_life import SetOpinion
from townsfolk.minds.model.forms.assessing import AssessForm
from townsfolk.minds.public_life import Assess
from townsfolk.runtime.setup import Setup
from townsfolk.systems.dialogue.moves import add_if_room
from townsfolk.systems.opinions.assessing import assess_opinions
from townsfolk.systems.opinions.moves import OPINION_MOVES
from townsfolk.systems.opinions.stances import opinions_in_words
from townsfolk.views.opinions import figures_of_opinions
from townsfolk.worlds.spawn.opinions import give_first_opinions, restore_opinions


def with_opinions(setup: Setup) -> None:
    setup.input(SetOpinion)
    topics = setup.world[Topics]
    if topics or setup.scenario.channels:
        setup.names(TOPIC, topics.names.copy)
    if not topics:
        return
    setup.component(Opinions.of(capacity=len(topics)))
    # Last, because a first stance may be an expression that calls a user's function.
    setup.on_ready(lambda _: setup.on_spawn(give_first_opinions))
    setup.on_restore(restore_opinions)
    setup.system("reflection", assess_opinions, OURS + "opinions")
    setup.form(Assess, AssessForm)
    setup.section(OURS + "opinions", opinions_in_words)
    setup.figures("opinions", figures_of_opinions)
    setup.on_ready(partial(add_if_room, feature="opinions", moves=OPINION_MOVES))
