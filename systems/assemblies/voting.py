"""Who is at a meeting, and what each of them is for."""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.assemblies import Assembly, Meeting
from townsfolk.components.opinions import Topics
from townsfolk.components.things import label_key
from townsfolk.components.wording import Glossary
from townsfolk.components.work import is_staff
from townsfolk.ecs import NONE, Float64, Rows, World
from townsfolk.minds import LATER
from townsfolk.minds.attribution import BY_RULES, Attribution
from townsfolk.minds.public_life import ABSTAINS, Ballots, Vote
from townsfolk.systems.asking import by_mind
from townsfolk.systems.assemblies.counting import nearest_choices
from townsfolk.systems.attribution import sourced
from townsfolk.systems.cognition.witnesses import occupants
from townsfolk.systems.expressions.batch import batch_of
from townsfolk.systems.expressions.compiler import evaluate
from townsfolk.systems.opinions.stances import stances_of


class Ballot(NamedTuple):
    """One member's answer. A choice of None abstains."""

    agent: int
    choice: str | float | None
    text: str | None
    given_by: Attribution
    #: In a speech, the stance that the speaker states.
    stance: float | None = None


def audience(world: World, assembly: Assembly) -> Rows:
    """Whoever is awake in its place."""
    rows = occupants(world, np.array([assembly.place]))[1]
    awake: Rows = rows[~world[Action].asleep[rows]]
    return awake


def members_present(world: World, assembly: Assembly) -> Rows:
    rows = audience(world, assembly)
    members: Rows = rows[is_staff(world, assembly.members, rows)]
    return members


def ask_members(
    world: World, assembly: Assembly, meeting: Meeting, rows: Rows, final: bool
) -> Generator[Any, Any, list[Ballot]]:
    """Use with `yield from`. Those who will answer later are left out."""
    said = [(world[Glossary].name(each.speaker), each.text) for each in meeting.speeches]
    usual, ballots = _usual_choices(world, assembly, rows), []
    for header, own in by_mind(world, rows, f"vote of {assembly.name}", 2 * meeting.turns + final):
        question = Vote(
            *header,
            assembly=assembly.name,
            text=assembly.question,
            place=assembly.place,
            final=final,
            options=assembly.options,
            least=assembly.least,
            most=assembly.most,
            step=assembly.step,
            decide=assembly.decide,
            topic=None if assembly.topic == NONE else world[Topics][assembly.topic].text,
            said=said,
            usual=usual[own],
        )
        answer: Ballots = yield question
        sources, texts = sourced(world, question), answer.texts or {}
        given_by = sources.attributions() if sources else [BY_RULES] * len(own)
        cast = [1] * len(own) if answer.cast is None else answer.cast.tolist()
        choices = nearest_choices(assembly, answer.choice).tolist()
        ballots += [
            Ballot(
                agent,
                None if cast[i] == ABSTAINS else assembly.choice(choices[i]),
                texts.get(i),
                given_by[i],
                (answer.stances or {}).get(i),
            )
            for i, agent in enumerate(header.agents.tolist())
            if cast[i] != LATER
        ]
    return ballots


def _usual_choices(world: World, assembly: Assembly, rows: Rows) -> Float64:
    """By the assembly's expression, or else by stance: the first option and the highest number are for."""
    if assembly.usual is None:
        assert assembly.topic != NONE
        support = (stances_of(world, rows, assembly.topic).astype(float) + 1) / 2
        share = 1 - support if assembly.options else support
        return nearest_choices(assembly, assembly.least + share * (assembly.most - assembly.least))
    given = evaluate(
        assembly.usual, batch_of(world, rows, place=np.full(len(rows), assembly.place))
    )
    if not assembly.options:
        return nearest_choices(assembly, given)
    matches = given[:, None] == [*map(label_key, assembly.options)]
    return np.where(matches.any(axis=1), matches.argmax(axis=1), np.nan)
