"""One agent hands things to another. What it owed the other counts as paid."""

from functools import partial

import numpy as np

from townsfolk.components.agents import Agent, Position
from townsfolk.components.commitments import Commitment, CommitmentStatus, JustPromised, Unsettled
from townsfolk.components.conversation import Cooldowns
from townsfolk.components.memory import MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.programs import AGENT
from townsfolk.components.settings import Settings
from townsfolk.components.things import Quantities
from townsfolk.components.wording import Glossary, fill
from townsfolk.ecs import NONE, Bool, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.commitments.settling import settle
from townsfolk.systems.commitments.words import thing_of
from townsfolk.systems.dialogue.kernels.starting import pairs_on_cooldown
from townsfolk.systems.dialogue.moves import MoveTable
from townsfolk.systems.dialogue.starting import free_to_talk, open_conversations
from townsfolk.systems.effects.on_things import announce_transfer
from townsfolk.systems.expressions.batch import batch_of
from townsfolk.systems.relationships.feelings import move_feelings
from townsfolk.systems.things.stocks import Leg, transfer_whole
from townsfolk.systems.things.values import Holders, counted, values_of

FEELING_FROM_A_GIFT, GIFT_IMPORTANCE, GIFT_VALENCE = 8.0, 5, 0.4


def give(world: World, givers: Rows, receivers: Rows, thing: str, amount: int) -> Bool:
    """Each of some distinct givers hands over the whole amount, if it can. Returns who could."""
    ends, amounts = (
        (Holders(AGENT, givers), Holders(AGENT, receivers)),
        np.full(len(givers), amount, float),
    )
    done = transfer_whole(
        world, [Leg(thing, *ends, amounts)], lambda: np.zeros(len(givers), np.int64)
    )
    announce_transfer(batch_of(world, givers, receivers), Leg(thing, *ends, amounts * done))
    givers, receivers, entities = givers[done], receivers[done], world[Agent].entities
    move_feelings(world, receivers, givers, FEELING_FROM_A_GIFT)
    text = fill(world[Glossary].wording.gave, topic=counted(world, thing, amount))
    remember(
        world,
        np.concatenate([givers, receivers]),
        MemoryKind.ACTION,
        world[Phrases].template(text),
        subject=np.tile(entities[givers], 2),
        other=np.tile(entities[receivers], 2),
        importance=GIFT_IMPORTANCE,
        valence=GIFT_VALENCE,
    )
    if Commitment in world:
        pay = partial(
            _pay_debts,
            world,
            entities[givers].tolist(),
            entities[receivers].tolist(),
            thing,
            amount,
        )
        # A debt that was just promised does not exist until the phase ends.
        if world[JustPromised]:
            world.structurally(pay)
        else:
            pay()
    return done


def debts(world: World) -> None:
    """A debtor who meets its creditor speaks to it if it can pay. If it cannot, it may be reminded."""
    table, here = world[Commitment], world[Position]
    if not len(rows := where((table.thing != NONE) & (table.status == int(CommitmentStatus.OPEN)))):
        return
    debtor, creditor = (world.find(Agent, each[rows]) for each in (table.debtor, table.creditor))
    apart = np.maximum(
        abs(here.x[debtor] - here.x[creditor]), abs(here.y[debtor] - here.y[creditor])
    )
    near = (apart <= world[Settings].talk_range) & (here.room[debtor] == here.room[creditor])
    near &= table.begins[rows] <= world.clock.seconds
    if not near.any():
        return
    free, meeting = free_to_talk(world), list[int]()
    for row, pair in zip(rows[near], np.column_stack((debtor, creditor))[near], strict=True):
        able = can_pay(world, row)
        world[Unsettled].commitment[pair[0 if able else 1]] = table.entities[row]
        waiting = pairs_on_cooldown(world.read(Cooldowns), pair[None], world.clock.seconds)[0]
        if able and free[pair].all() and not waiting:
            free[pair] = False
            meeting += pair.tolist()
    if meeting and world[MoveTable].grammar.opens:
        sizes = np.full(len(meeting) // 2, 2)
        world.commands.call(lambda: open_conversations(world, sizes, np.array(meeting)))


def can_pay(world: World, row: int) -> bool:
    table, thing = world[Commitment], thing_of(world, row)
    debtor = Holders(AGENT, world.find(Agent, table.debtor[[row]]))
    left = table.amount[row] - table.given[row]
    return thing in world[Quantities].things and bool(values_of(world, thing, debtor)[0] >= left)


def _pay_debts(
    world: World, givers: list[int], receivers: list[int], thing: str, amount: float
) -> None:
    table, left = world[Commitment], dict.fromkeys(zip(givers, receivers, strict=True), amount)
    owed = where((table.thing != NONE) & (table.status == int(CommitmentStatus.OPEN)))
    for row in owed[np.isin(table.debtor[owed], givers)]:
        if (pair := (table.debtor[row], table.creditor[row])) in left and thing_of(
            world, row
        ) == thing:
            paid = min(left[pair], table.amount[row] - table.given[row])
            table.given[row] += paid
            left[pair] -= paid
    settle(world, owed[table.given[owed] >= table.amount[owed]], CommitmentStatus.KEPT)
