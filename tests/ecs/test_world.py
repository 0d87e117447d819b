from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from townsfolk import ecs


class Mass(ecs.Component):
    kilos: ecs.Int32 = ecs.column(7)


class Speed(ecs.Component):
    vector: ecs.Float32 = ecs.column(width=2)


class Cargo(ecs.Pool):
    item: ecs.Int32


@dataclass
class Label:
    text: str


@dataclass
class Weather(ecs.State):
    rain: float
    gauges: ecs.Int32


def empty_world():
    world = ecs.World()
    for kind in (Mass, Speed, Cargo, Label):
        world.register(kind)
    return world


def contents(world):
    found = {entity: {} for entity in world.query().entities.tolist()}
    for row, entity in enumerate(world[Mass].entities):
        found[entity][Mass] = world[Mass].kilos[row]
    for row, entity in enumerate(world[Cargo].entities):
        found[entity][Cargo] = world[Cargo].item[world[Cargo].span(row)].tolist()
    for entity, label in world.objects.query(Label):
        found[entity][Label] = label.text
    return found


def toggle(world, model, chosen, kind, number):
    holders = [entity for entity in chosen if kind in model[entity]]
    world.remove(holders, kind)
    for entity in holders:
        del model[entity][kind]
    others = [entity for entity in chosen if entity not in holders]
    if kind is Mass:
        world.add(others, Mass.of(kilos=np.array(others) + number))
    elif kind is Cargo:
        world.add(others, Cargo.of(capacity=number))
    for entity in others:
        if kind is Label:
            world.add(entity, Label(str(number)))
        model[entity][kind] = {Mass: entity + number, Cargo: [], Label: str(number)}[kind]


def fill(world, model, chosen, how, number):
    holders = [entity for entity in chosen if Cargo in model[entity]]
    items = [[100 * entity + n for n in range(number)] for entity in holders]
    with world.editing():
        rows, sizes = world.rows(Cargo, holders), np.full(len(holders), number)
        getattr(world.pool(Cargo), how)(rows, sizes, item=np.ravel(items))
    for entity, own in zip(holders, items, strict=True):
        model[entity][Cargo] = (model[entity][Cargo] if how == "append" else []) + own


CHANGES = st.tuples(
    st.sampled_from(["spawn", "despawn", "append", "assign", "reload", Mass, Cargo, Label]),
    st.lists(st.integers(0, 30), max_size=5),
    st.integers(0, 5),
)


@settings(max_examples=40)
@given(st.lists(CHANGES, min_size=10, max_size=30))
def test_any_history_leaves_what_a_dictionary_would_hold(changes):
    world, model, ever = empty_world(), {}, set()
    for change, picks, number in [("spawn", [], 5), *changes]:
        chosen = list(dict.fromkeys(list(model)[pick % len(model)] for pick in picks if model))
        if change == "spawn":
            new = world.spawn(Mass, Cargo.of(capacity=1), count=number).tolist()
            assert ever.isdisjoint(new)
            ever.update(new)
            model |= {entity: {Mass: 7, Cargo: []} for entity in new}
        elif change == "despawn":
            world.despawn(chosen)
            model = {entity: parts for entity, parts in model.items() if entity not in chosen}
        elif change == "reload":
            before, world = world, empty_world()
            ecs.restore(world, ecs.snapshot(before))
            assert ecs.digest(world) == ecs.digest(before)
        elif isinstance(change, str):
            fill(world, model, chosen, change, number)
        else:
            toggle(world, model, chosen, change, number)
        assert contents(world) == model
        query = world.query(Mass, without=[Cargo])
        wanted = [e for e, parts in model.items() if Mass in parts and Cargo not in parts]
        assert query.entities.tolist() == wanted
        assert world[Mass].kilos[query[Mass]].tolist() == [model[e][Mass] for e in wanted]


def test_columns_are_read_only_outside_a_system():
    world = empty_world()
    world.spawn(Mass, Cargo)
    with pytest.raises(ValueError, match="read-only"):
        world[Mass].kilos[0] = 1
    with pytest.raises(ValueError, match="read-only"):
        world[Mass].kilos = 1
    with pytest.raises(ecs.TownsfolkError, match="only in a system"):
        world.pool(Cargo)
    column = world[Mass].kilos
    with world.editing():
        world[Mass].kilos += 1
    assert column.tolist() == [8]


@pytest.mark.parametrize(
    "use",
    [
        lambda world, entity: world.rows(Mass, entity),
        lambda world, entity: world.add(entity, Speed),
        lambda world, entity: world.remove(entity, Mass),
        lambda world, entity: world.despawn(entity),
    ],
)
def test_a_stale_handle_is_an_error(use):
    world = empty_world()
    gone = world.spawn(Mass, count=3)[1]
    world.despawn(gone)
    world.spawn(Mass)
    with pytest.raises(ecs.StaleEntityError, match="entity 1 does not exist"):
        use(world, gone)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda world: Mass.of(kilo=1), "Did you mean 'kilos'"),
        (lambda world: world.add([0], Speed, Mass), "already have Mass"),
        (lambda world: world.add([0, 0], Speed), "listed twice"),
        (lambda world: world.add([0, 1], Speed.of(vector=[1, 2, 3])), "Speed.vector"),
        (lambda world: world.add([0, 1], Label("both")), "one entity at a time"),
        (lambda world: world.add([0], Label), "pass an instance"),
        (lambda world: world[Weather], "no Weather"),
        (lambda world: world.register(type("Mass", (), {})), "Mass is taken"),
        (lambda world: world.spawn(count=-1), "cannot create"),
        (lambda world: world.spawn(Mass.of(kilos=[1, 2, 3]), count=2), "Mass.kilos"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(mistake, message):
    world = empty_world()
    world.spawn(Mass, count=2)
    before = ecs.digest(world)
    with pytest.raises(ecs.TownsfolkError, match=message):
        mistake(world)
    assert ecs.digest(world) == before


def test_a_field_must_be_numeric():
    with pytest.raises(ecs.TownsfolkError, match="object component"):

        class Named(ecs.Component):
            name: str


def test_an_attached_component_comes_and_goes_with_its_host():
    world, leaving = empty_world(), []
    first = world.spawn(Mass)
    world.attach(Speed.of(vector=(1, 2)), to=Mass)
    world.on_remove(Speed, lambda world, rows: leaving.extend(world[Speed].entities[rows]))
    world.spawn(Mass, count=2)
    world.remove(first, Mass)
    assert world[Speed].entities.tolist() == [1, 2]
    assert world[Speed].vector.tolist() == [[1, 2], [1, 2]]
    assert leaving == [0]


def test_a_pool_pads_nobody_and_shrinks_with_the_living():
    world = empty_world()
    large = world.spawn(Cargo.of(capacity=2000), count=2)
    world.spawn(Cargo.of(capacity=4), count=100)
    assert len(world[Cargo].item) == 4400
    world.despawn(large)
    assert len(world[Cargo].item) == 400


def furnished():
    world = empty_world()
    world.provide(Weather(float("inf"), np.arange(3, dtype=np.int32)))
    world.spawn(Mass, Cargo.of(capacity=2), Label("crate"))
    return world


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world[Mass].kilos.fill(1),
        lambda world: world.pool(Cargo).append(np.array([0]), np.array([1]), item=3),
        lambda world: setattr(world.objects.get(0, Label), "text", "box"),
        lambda world: setattr(world[Weather], "rain", 1.0),
        lambda world: world[Weather].gauges.fill(9),
        lambda world: world.despawn(world.spawn()),
        lambda world: world.clock.advance(),
    ],
)
def test_every_kind_of_state_is_digested_and_restored(change, tmp_path):
    world = furnished()
    before = ecs.digest(world)
    np.savez(tmp_path / "saved.npz", **ecs.snapshot(world))
    with world.editing():
        change(world)
    assert ecs.digest(world) != before
    with np.load(tmp_path / "saved.npz", allow_pickle=False) as saved:
        ecs.restore(world, dict(saved))
    assert ecs.digest(world) == before


def test_a_snapshot_of_another_kind_of_world_is_refused():
    with pytest.raises(ecs.TownsfolkError, match="holds Weather"):
        ecs.restore(empty_world(), ecs.snapshot(furnished()))
    with pytest.raises(ecs.TownsfolkError, match="lacks Weather"):
        ecs.restore(furnished(), ecs.snapshot(empty_world()))
    with pytest.raises(ecs.TownsfolkError, match="format"):
        ecs.restore(empty_world(), {})
