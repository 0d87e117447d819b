"""Memories and ties take room as they are made, and that changes nothing else."""

import numpy as np
import pytest

import townsfolk as tf
from townsfolk.components.memory import Memories
from townsfolk.components.relationships import Ties
from townsfolk.records import checkpoints


def village(monkeypatch, first_room):
    for kind in (Memories, Ties):
        monkeypatch.setattr(kind, "__first_room__", first_room)
    return tf.Simulation(tf.load("village"), seed=3)


def test_a_run_is_the_same_whatever_room_its_agents_begin_with(monkeypatch):
    digests = set()
    for first_room in (1, 100_000):
        sim = village(monkeypatch, first_room)
        sim.step(200)
        sim.submit(tf.Tell(agents=[agent.name for agent in sim.agents], text="The well is dry."))
        sim.submit(tf.RemoveAgent(agent=sim.agents[3].name))
        sim.submit(tf.AddAgent(name="Newcomer", at=sim.agents[0].position))
        (sim := sim.fork()).step(200)
        assert all(sim.world.tables[kind].is_sound() for kind in (Memories, Ties))
        digests.add(sim.digest())
    assert len(digests) == 1


def test_room_follows_what_is_remembered_and_not_the_limit():
    sim = tf.Simulation(tf.load("village"))
    for _ in range(4):
        sim.step(180)
        memories = sim.world[Memories]
        needed = np.maximum(memories.size, Memories.__first_room__).sum()
        assert len(memories.kind) < 1.6 * needed < memories.capacity.sum()


@pytest.fixture
def recorded(tmp_path, monkeypatch):
    """Its checkpoints' arrays count as large, so they are read from the file only when needed."""
    monkeypatch.setattr(checkpoints, "SMALL_BYTES", 200)
    monkeypatch.setattr(checkpoints, "LARGE_BYTES", 1000)
    sim = tf.Simulation(tf.load("village"))
    with sim.record(tmp_path / "run"):
        sim.step(30)
    return sim, max((tmp_path / "run").rglob("*.npz"), key=lambda path: path.stat().st_mtime_ns)


def test_a_streamed_checkpoint_gives_the_same_run(recorded, tmp_path):
    sim, newest = recorded
    stored = checkpoints.StoredSnapshot(newest)
    assert any(isinstance(array, np.memmap) for array in stored.values())
    resumed = tf.Run(tmp_path / "run").at()
    newest.write_bytes(b"")
    for each in (sim, resumed):
        each.step(30)
    assert resumed.digest() == sim.digest()


def test_a_changed_byte_in_a_streamed_array_is_found(recorded):
    sim, newest = recorded
    content = bytearray(newest.read_bytes())
    content[content.index(sim.snapshot()["Memories.phrase"].tobytes()) + 100] ^= 1
    newest.write_bytes(content)
    with pytest.raises(tf.TownsfolkError, match="damaged"):
        checkpoints.StoredSnapshot(newest)
