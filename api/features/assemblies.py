"""Meetings that end in a ballot. The rules are in `systems/assemblies`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from townsfolk import events
from townsfolk.components.assemblies import ABSTAIN, Assemblies, Meetings
from townsfolk.ecs import World
from townsfolk.ecs.ids import OURS
from townsfolk.ecs.renumbering import Restored
from townsfolk.inputs.public_life import CastVote, TakeFloor
from townsfolk.minds.model.forms.voting import VoteForm
from townsfolk.minds.public_life import Vote
from townsfolk.runtime.setup import Setup
from townsfolk.systems.assemblies.debate import Addressed
from townsfolk.systems.assemblies.meetings import Counted, meetings, meetings_in_words
from townsfolk.systems.assemblies.voting import Ballot
from townsfolk.views.assemblies import figures_of_assemblies
from townsfolk.views.event_readers import EventContext


def with_assemblies(setup: Setup) -> None:
    setup.input(CastVote)
    setup.input(TakeFloor)
    if not setup.world[Assemblies]:
        return
    setup.world.provide(Meetings())
    setup.system("consequence", meetings, OURS + "assemblies", before="tendency")
    setup.form(Vote, VoteForm)
    setup.section(OURS + "assemblies", meetings_in_words)
    setup.event(events.AssemblySpeech, batch=Addressed, read=_speeches)
    setup.event(events.Voted, batch=Counted, read=_votes)
    setup.event(events.AssemblyDecided, batch=Counted, read=_decisions)
    setup.export("speeches", events.AssemblySpeech)
    setup.export("votes", events.Voted)
    setup.export("ballots", events.AssemblyDecided)
    setup.figures("assemblies", figures_of_assemblies)
    setup.on_restore(_drop_what_is_gone)


def _drop_what_is_gone(world: World, restored: Restored) -> None:
    state = world[Meetings]
    for name in sorted({*state.open, *state.results} - world[Assemblies].keys()):
        restored.lost.append(f"the assembly {name!r} is gone")
        state.open.pop(name, None)
        state.results.pop(name, None)


def _speeches(context: EventContext, batch: Addressed) -> Iterator[events.AssemblySpeech]:
    """They are few, so they are told whoever is followed."""
    fields = _fields(context, batch.assembly, batch.speech)
    yield events.AssemblySpeech(context.time, text=batch.speech.text or "", **fields)


def _votes(context: EventContext, batch: Counted) -> Iterator[events.Voted]:
    for i in context.involving(np.array([ballot.agent for ballot in batch.ballots], np.int32)):
        yield events.Voted(context.time, **_fields(context, batch.assembly, batch.ballots[i]))


def _decisions(context: EventContext, batch: Counted) -> Iterator[events.AssemblyDecided]:
    result = batch.result
    yield events.AssemblyDecided(
        context.time,
        assembly=batch.assembly,
        decision=None if result.decision is None else str(result.decision),
        present=result.present,
        votes=sum(count for _, count in result.votes),
        text=batch.text,
    )


def _fields(context: EventContext, assembly: str, ballot: Ballot) -> dict[str, Any]:
    choice = ABSTAIN if ballot.choice is None else str(ballot.choice)
    own = {"assembly": assembly, "agent": context.name(ballot.agent), "choice": choice}
    return own | ballot.given_by._asdict()
