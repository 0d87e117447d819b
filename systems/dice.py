"""The engine rolls a d20 for an attempt, and applies what comes of it."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent, Position
from townsfolk.components.attempts import DIE, AttemptKind, Chancer, Outcome
from townsfolk.components.memory import MemoryKind, Senses
from townsfolk.components.phrases import Phrases
from townsfolk.components.settings import Settings
from townsfolk.components.space import Grid
from townsfolk.components.tally import Tally
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Bool, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import NO_ROWS, where
from townsfolk.ecs.kernels import kernel
from townsfolk.systems.knowledge import learn_places
from townsfolk.systems.memory import DRAFT, draft, keep_drafts
from townsfolk.systems.needs import move_mood, move_needs
from townsfolk.systems.neighbours import Points, nearest, points
from townsfolk.systems.news import learn, news_travels, publish
from townsfolk.systems.perception import Seen, awake_among, onlookers
from townsfolk.systems.planning import add_to_plans
from townsfolk.systems.relationships import move_feelings

#: Being sent somewhere outweighs every plan, though not a critical need.
SENT_WEIGHT = 3.5
#: A change of feeling this large is remembered as wholly good or bad.
FULL_FEELING = 25.0


class Party(NamedTuple):
    """Others who have a part in some attempts: the position of the attempt, and the agent."""

    attempt: Rows
    agent: Array

    def of(self, chosen: Bool) -> "Party":
        """Those of some of the attempts, renumbered."""
        if not len(self.attempt):
            return self
        kept = chosen[self.attempt]
        return Party(where(chosen).searchsorted(self.attempt[kept]), self.agent[kept])


NOBODY = Party(NO_ROWS, NO_ROWS)


@dataclass(frozen=True)
class Rolled:
    """An event: attempts of one kind. Agents are entities; a target is NONE where there is none."""

    kind: AttemptKind
    actor: Int32
    target: Int32
    place: Int32
    helpers: Party
    witnesses: Party
    roll: Int64
    modifier: Int64
    success: Bool

    def outcome(self, index: int) -> Outcome:
        return self.kind.success if self.success[index] else self.kind.failure

    def sentence(self, words: Glossary, index: int) -> str:
        text = self.outcome(index).text
        return words.sentence(text, self.actor[index], self.target[index], self.place[index])


def roll(
    world: World,
    kind: AttemptKind,
    actors: Rows,
    targets: Rows | None = None,
    helpers: Party = NOBODY,
) -> None:
    """Each of some distinct agents makes the attempt."""
    if not len(actors):
        return
    chancer, targets = world[Chancer], np.full(len(actors), NONE) if targets is None else targets
    rolls = world.random("d20").integers(
        world[Agent].key[actors] ^ chancer.attempts_made[actors], 1, DIE
    )
    chancer.attempts_made[actors] += 1
    modifier = modifiers(world, actors, helpers)
    success = rolls + modifier >= kind.difficulty
    which, others = _in_sight(world, actors)
    involved = others == targets[which]
    if len(helpers.agent):
        involved |= np.isin(which << 32 | others, helpers.attempt << 32 | helpers.agent)
    witnesses = Party(which[~involved], others[~involved])
    place = world[Position].place[actors]
    entity = world[Agent].entities
    parties = [Party(party.attempt, entity[party.agent]) for party in (helpers, witnesses)]
    aimed_at = np.where(targets == NONE, NONE, entity[targets])
    world.events.emit(
        Rolled(
            kind, entity[actors], aimed_at, place, parties[0], parties[1], rolls, modifier, success
        )
    )
    world[Tally].count("attempts", len(actors))
    for outcome, own in ((kind.success, success), (kind.failure, ~success)):
        if (count := np.count_nonzero(own)) == len(own):
            _apply(world, outcome, actors, targets, helpers, witnesses)
        elif count:
            _apply(world, outcome, actors[own], targets[own], helpers.of(own), witnesses.of(own))


def departures(world: World) -> None:
    if np.count_nonzero(world[Chancer].leaving):
        # After the inputs, which may have removed some of them.
        world.commands.call(partial(_see_off, world))


def _see_off(world: World) -> None:
    world.commands.despawn(world[Chancer].entities[world[Chancer].leaving])


def _in_sight(world: World, actors: Rows) -> tuple[Rows, Rows]:
    """Like `onlookers`, also for an attempt that comes before anybody has looked about this tick."""
    if world.events.latest(Seen):
        return onlookers(world, actors)
    senses, here = world[Senses], points(world[Position])
    seen = nearest(
        Points._make([column[actors] for column in here]),
        senses.radius[actors],
        senses.bandwidth[actors] + 1,
        here,
        world[Grid].blocked,
        False,
    )
    which, others = awake_among(seen, np.arange(len(actors)), world[Action].asleep)
    return which[others != actors[which]], others[others != actors[which]]


def modifiers(world: World, actors: Rows, helpers: Party) -> Int64:
    modifier = world[Chancer].modifier[actors].astype(np.int64)
    if len(helpers.attempt):
        modifier += (
            np.bincount(helpers.attempt, minlength=len(actors)) * world[Settings].helper_bonus
        )
    return modifier


def _apply(
    world: World, outcome: Outcome, actors: Rows, targets: Rows, helpers: Party, witnesses: Party
) -> None:
    chancer, aimed = world[Chancer], where(targets != NONE)
    doers, hit = Party(np.arange(len(actors)), actors), targets[aimed]
    if len(helpers.agent):
        doers = Party(*map(np.concatenate, zip(doers, helpers, strict=True)))
    move_needs(world, doers.agent, outcome.needs)
    move_mood(world, doers.agent, outcome.mood)
    move_mood(world, hit, outcome.target_mood)
    move_feelings(world, hit, actors[aimed], outcome.feeling)
    if outcome.witness_feeling:
        move_feelings(world, witnesses.agent, actors[witnesses.attempt], outcome.witness_feeling)
    if outcome.loses or outcome.gains or outcome.target_loses or outcome.leaves:
        chancer.items[doers.agent] = chancer.items[doers.agent] & ~outcome.loses | outcome.gains
        chancer.items[hit] &= ~outcome.target_loses
        chancer.leaving[doers.agent] |= outcome.leaves
    if outcome.sent_to != NONE:
        sent, now = hit if len(aimed) else doers.agent, world.clock.seconds
        learn_places(world, sent, np.full(len(sent), outcome.sent_to))
        add_to_plans(
            world, sent, now, now + outcome.sent_for, weight=SENT_WEIGHT, place=outcome.sent_to
        )
    _make_known(world, outcome, actors, targets, doers, Party(aimed, hit), witnesses)


def _make_known(
    world: World,
    outcome: Outcome,
    actors: Rows,
    targets: Rows,
    doers: Party,
    aimed: Party,
    witnesses: Party,
) -> None:
    here, phrases = world[Position], world[Phrases]
    subject, place = here.entities[actors], here.place[actors]
    phrase = phrases.template(outcome.text)
    other = np.where(targets == NONE, NONE, here.entities[targets])
    # Witnesses of what makes news remember it as news.
    seeing = NOBODY if outcome.news and news_travels(world) else witnesses
    valences = (
        float(outcome.mood),
        outcome.feeling / FULL_FEELING,
        outcome.witness_feeling / FULL_FEELING,
    )
    parties = doers[:], aimed[:], seeing[:]
    keep_drafts(
        world, _accounts(parties, valences, phrase, outcome.importance, subject, other, place)
    )

    def break_news() -> None:
        news = publish(
            world,
            len(actors),
            phrase=phrase,
            gist=phrases.template(world[Glossary].wording.somebody_else),
            subject=subject,
            object=other,
            place=place,
            importance=outcome.importance,
            valence=outcome.witness_feeling / FULL_FEELING,
        )
        learn(world, witnesses.agent, news[witnesses.attempt])

    if outcome.news and len(witnesses.agent):
        world.structurally(break_news)


@kernel
def _accounts(
    parties: tuple[tuple[Rows, Rows], ...],
    valences: tuple[float, ...],
    phrase: int,
    importance: int,
    subject: Int32,
    other: Int32,
    place: Int32,
) -> Array:
    """Drafts for each party. The first did it, and the others saw it."""
    count = 0
    for attempts, _ in parties:
        count += len(attempts)
    drafts, count = np.empty(count, DRAFT), 0
    for party, (attempts, rows) in enumerate(parties):
        kind = MemoryKind.OBSERVATION if party else MemoryKind.ACTION
        for index, attempt in enumerate(attempts):
            new = draft(drafts, count, rows[index], kind.value, phrase, importance)
            new.subject, new.object, new.place = subject[attempt], other[attempt], place[attempt]
            new.valence, count = valences[party], count + 1
    return drafts
