"""The effects `move`, `make`, `use`, `set` and `add`."""

import ast
from collections.abc import Callable
from functools import partial

import numpy as np
from pydantic import Field

from townsfolk.components.needs import NEEDS, Mood, Needs
from townsfolk.components.programs import AGENT, AMOUNT, PLACE, Type
from townsfolk.components.things import SharedValues, label_key
from townsfolk.ecs import NONE, Float64, Rows, World
from townsfolk.ecs.arrays import in_rounds, where
from townsfolk.systems.action.needs import move_mood, move_needs
from townsfolk.systems.effects.keys import EffectKind, Expression, KeyCompiler, Keys, Step
from townsfolk.systems.effects.occurrences import Awaited, Cue, occur
from townsfolk.systems.expressions.batch import Batch, Node
from townsfolk.systems.expressions.compiler import parse, split, values
from townsfolk.systems.expressions.fields import (
    OPINIONS,
    Holder,
    fault,
    known,
    meaning_of,
    topic_number,
)
from townsfolk.systems.expressions.labels import label_texts
from townsfolk.systems.opinions.stances import set_stances, stances_of
from townsfolk.systems.things.stocks import Leg, count_invalid, transfer
from townsfolk.systems.things.values import Holders, keepers_of
from townsfolk.systems.things.variables import write_variable


class MoveKeys(Keys):
    move: str
    amount: Expression = 1
    source: str | None = Field(None, alias="from")
    to: str


class MakeKeys(Keys):
    make: str
    amount: Expression = 1
    to: str | None = None


class UseKeys(Keys):
    use: str
    amount: Expression = 1
    source: str | None = Field(None, alias="from")


class SetKeys(Keys):
    set: str
    value: Expression


class AddKeys(Keys):
    add: str
    value: Expression = 1


def compile_leg(
    keys: MoveKeys | MakeKeys | UseKeys, compiler: KeyCompiler
) -> Callable[[Batch], Leg]:
    verb = next(name for name in ("move", "make", "use") if hasattr(keys, name))
    with compiler.reading(verb):
        thing = known("thing", getattr(keys, verb), compiler.vocabulary.quantities.things)
    source = None if isinstance(keys, MakeKeys) else compiler.holder("from", keys.source)
    sink = None if isinstance(keys, UseKeys) else compiler.holder("to", keys.to)
    amount = compiler.expression(AMOUNT, keys.amount)
    return lambda batch: Leg(
        thing, source and source.of(batch), sink and sink.of(batch), values(amount, batch)
    )


def announce_transfer(batch: Batch, leg: Leg) -> None:
    """Tell the triggers. The leg holds what was really moved."""
    cue = Cue("made" if leg.source is None else "used" if leg.sink is None else "moved", leg.thing)
    if cue in batch.world[Awaited]:
        own = batch._at(some := where(leg.amount > 0))
        own.values = {AMOUNT: leg.amount[some]}
        occur(cue, own)


def _transfer(keys: MoveKeys | MakeKeys | UseKeys, compiler: KeyCompiler) -> Step:
    leg_for = compile_leg(keys, compiler)

    def step(batch: Batch) -> None:
        leg = leg_for(batch)
        moved = transfer(batch.world, leg, partial(batch._luck, compiler.field))
        announce_transfer(batch, leg._replace(amount=moved))
        if isinstance(keys, MoveKeys):
            batch.values[AMOUNT] = moved

    return step


def _write(keys: SetKeys | AddKeys, compiler: KeyCompiler) -> Step:
    add = isinstance(keys, AddKeys)
    verb = "add" if add else "set"
    with compiler.reading(verb) as expressions:
        owner, name = split(parse(getattr(keys, verb)))
        if isinstance(owner, ast.Attribute) and owner.attr.casefold() == OPINIONS:
            who, topic = expressions.holder(owner.value), topic_number(compiler.vocabulary, name)
            if who.kind != AGENT:
                raise fault(f"the {who.kind} has no opinions")
            return partial(
                _write_stances, who, topic, expressions.expression(keys.value, Type.NUMBER), add
            )
        holder = expressions.holder(owner)
        what, name = meaning_of(compiler.vocabulary, holder.kind, name)
        variable = compiler.vocabulary.quantities.variables[name] if what == "variable" else None
        if what == "thing":
            raise fault(
                f"{name} is a thing, so every unit must be accounted for", "Use make, use or move."
            )
        if not (variable or what == "need" or (what, name) == ("built-in", "mood")):
            raise fault(f"{name} cannot be changed", "A variable, a need, mood and an opinion can.")
        type_ = variable.type if variable else Type.NUMBER
        if add and type_ is not Type.NUMBER:
            raise fault(f"{name} is {type_}, so nothing can be added to it", "Use set.")
    value = compiler.expression("value", keys.value, type_)
    listed = variable.labels if variable else ()
    with compiler.reading("value"):
        for label in value.labels or () if listed and value.literal else ():
            known("such label as", label, listed)
    allowed = [*map(label_key, listed)]
    if variable is None and isinstance(change := value.constant, float):
        # Every attempt's outcome has a few of these.
        return lambda batch: _change_agents(batch.world, name, _present(holder, batch), change, add)

    def step(batch: Batch) -> None:
        world, holders, given = batch.world, holder.of(batch), values(value, batch)
        valid, there = (
            np.isin(given, allowed) if allowed else np.isfinite(given),
            holders.number != NONE,
        )
        if not (kept := valid & there).all():
            count_invalid(world, there & ~valid)
            batch, holders, given = batch._at(where(kept)), holders.take(kept), given[kept]
        if variable is None:
            _change_agents(world, name, holders.number, given, add)
            return
        if type_ is Type.LABEL:
            seen = world[SharedValues].labels
            seen += sorted(set(label_texts(world, given).values()).difference(seen))
        changed = write_variable(world, name, holders, given.astype(float), add)
        _announce_change(batch, name, holders, changed)

    return step


def _write_stances(who: Holder, topic: int, value: Node, add: bool, batch: Batch) -> None:
    world, rows, given = batch.world, who.of(batch).number, values(value, batch)
    count_invalid(world, (rows != NONE) & ~np.isfinite(given))
    kept = where((rows != NONE) & np.isfinite(given))
    for own in map(kept.take, in_rounds(rows[kept])):
        before = stances_of(world, rows[own], topic) if add else 0
        set_stances(world, rows[own], topic, before + given[own])


def _announce_change(batch: Batch, name: str, holders: Holders, changed: Rows) -> None:
    """Tell the triggers. The agent or the place is the one whose variable it is."""
    if (cue := Cue("changed", name)) not in batch.world[Awaited]:
        return
    own, keepers = batch._at(changed), keepers_of(batch.world, name, holders.take(changed))
    own.values = {}
    if keepers.kind == PLACE:
        own.place = keepers.number
    elif keepers.kind == AGENT:
        own.target = np.where(own.agent == keepers.number, own.target, own.agent)
        own.agent = keepers.number
    occur(cue, own)


def _present(holder: Holder, batch: Batch) -> Rows:
    rows = holder.of(batch).number
    present: Rows = rows[rows != NONE]
    return present


def _change_agents(world: World, name: str, rows: Rows, given: Float64 | float, add: bool) -> None:
    if not add:
        count, (rows, last) = len(rows), np.unique(rows[::-1], return_index=True)
        now = world[Mood].value if name == "mood" else getattr(world[Needs], name)
        given = np.full(count, given)[::-1][last] - now[rows]
    # So that it fits a 32-bit float.
    change = np.minimum(np.maximum(given, -1e6), 1e6)
    if name == "mood":
        move_mood(world, rows, change)
    else:
        changes = np.zeros((len(rows), len(NEEDS)), np.float32)
        changes[:, NEEDS.index(name)] = change
        move_needs(world, rows, changes)


ON_THINGS = {
    "move": EffectKind(MoveKeys, _transfer),
    "make": EffectKind(MakeKeys, _transfer),
    "use": EffectKind(UseKeys, _transfer),
    "set": EffectKind(SetKeys, _write),
    "add": EffectKind(AddKeys, _write),
}
