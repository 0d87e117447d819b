"""Commitments as sentences."""

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.commitments import (
    Commitment,
    CommitmentOrigin,
    CommitmentStatus,
    JustPromised,
    Terms,
)
from townsfolk.components.phrases import as_template
from townsfolk.components.things import Quantities
from townsfolk.components.wording import Glossary, fill, nest
from townsfolk.ecs import NONE, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.systems.news.known import news_in_words
from townsfolk.systems.things.values import counted

MOST_IN_A_PROMPT = 5


def commitments_of(world: World, entity: int) -> Rows:
    """Those that an agent owes or is owed, by the time at which they are due."""
    table = world[Commitment]
    rows = where((table.debtor == entity) | (table.creditor == entity))
    return rows[table.due[rows].argsort(kind="stable")]


def duty_template(world: World, row: int) -> str:
    """What is owed, without its time. The place is left open, so that a crowd shares one phrase."""
    table, words = world[Commitment], world[Glossary]
    wording = words.wording.promises
    if table.thing[row] != NONE:
        return fill(wording.hand_over, topic=things_owed(world, row, table.amount[row]))
    if table.secret_text[row] != NONE:
        return nest(wording.keep_secret, topic=words.phrases[table.secret_text[row]])
    if table.activity[row] == NONE:
        return wording.be_at
    label = words.catalogue.labels[table.activity[row]]
    if table.place[row] == NONE:
        return fill(wording.be_doing, activity=label)
    return nest(wording.be_doing, activity=fill(words.wording.activity_at_place, activity=label))


def thing_of(world: World, row: int) -> str:
    return world[Glossary].sentence(world[Glossary].phrases[world[Commitment].thing[row]])


def things_owed(world: World, row: int, amount: float) -> str:
    name = thing_of(world, row)
    return counted(world, name, int(amount)) if name in world[Quantities].things else name


def sentence_of(world: World, row: int, status: int | None = None, teller: int = NONE) -> str:
    table, words = world[Commitment], world[Glossary]
    wording, duty = words.wording.promises, duty_template(world, row)
    if table.secret_text[row] == NONE:
        is_thing = table.thing[row] != NONE
        time = words.moment(world.clock.at(table.due[row] if is_thing else table.begins[row]))
        duty = nest(
            wording.by_time if is_thing else wording.at_time, topic=duty, time=as_template(time)
        )
    frame = frame_of(world, row, int(table.status[row]) if status is None else status)
    about = table.debtor[row], table.creditor[row], table.place[row]
    template = nest(frame, topic=duty)
    return words.sentence(
        template if teller == NONE else words.as_told(template, teller, *about[:2]), *about
    )


def frame_of(world: World, row: int, status: int) -> str:
    table, wording = world[Commitment], world[Glossary].wording.promises
    if table.creditor[row] == NONE or table.origin[row] == CommitmentOrigin.SUMMONS:
        return (wording.expected, wording.done, wording.missed)[status]
    return (wording.made, wording.kept, wording.broken)[status]


def terms_in_words(world: World, terms: Terms) -> str:
    words, wording = world[Glossary], world[Glossary].wording.promises
    time = words.moment(world.clock.at(terms.due))
    if terms.secret != NONE:
        return wording.keep_secret.format(topic=news_in_words(world, terms.secret))
    if terms.thing:
        duty = wording.hand_over.format(topic=counted(world, terms.thing, terms.amount))
        return wording.by_time.format(topic=duty, time=time)
    place = words.atlas.find(terms.place) if terms.place else NONE
    duty = (
        wording.be_doing.format(activity=words.doing(words.catalogue.find(terms.activity), place))
        if terms.activity
        else wording.be_at.format(place=words.place(place))
    )
    return wording.at_time.format(topic=duty, time=time)


def known_commitments(world: World, row: int) -> list[str]:
    """What is open, then what was lately broken. A creditor knows only of what it could have seen."""
    table, entity = world[Commitment], world[Agent].entities[row]
    own = commitments_of(world, entity)
    known = (table.debtor[own] == entity) | table.watched[own]
    status = np.where(known, table.status[own], CommitmentStatus.OPEN)
    # One that it cannot know the end of is open, for all it knows, until it is due.
    is_open = (status == CommitmentStatus.OPEN) & (known | (table.due[own] >= world.clock.seconds))
    listed = [(each, CommitmentStatus.OPEN) for each in own[is_open]]
    listed += [
        (each, CommitmentStatus.BROKEN) for each in own[status == CommitmentStatus.BROKEN][::-1]
    ]
    words = world[Glossary]
    sentences = []
    for *pair, terms in world[JustPromised]:
        if entity in pair:
            made = fill(words.wording.promises.made, topic=terms_in_words(world, terms))
            sentences.append(words.sentence(words.as_told(made, entity, *pair), *pair))
    for each, shown in listed[:MOST_IN_A_PROMPT]:
        sentences.append(sentence_of(world, each, shown, teller=entity))
        if shown == CommitmentStatus.BROKEN and table.creditor[each] == entity:
            sentences.append(words.sentence(words.wording.cooled, table.debtor[each]))
    return sentences


def commitments_in_words(world: World, row: int) -> str:
    """A prompt section."""
    return " ".join(known_commitments(world, row))
