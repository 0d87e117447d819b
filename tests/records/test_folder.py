"""A run folder in trouble loses nothing."""

import json
import random
import shutil

import pytest
from recorded import HOURLY, checkpoints, files_in, finish, lane, log_of, record
from scenes import refusal

import townsfolk as tf
from townsfolk.records.checkpoints import NEWEST_KEPT, Checkpoints, pack, unpack


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return record(
        path := tmp_path_factory.mktemp("folder") / "run", 7, options=HOURLY
    ).digest(), path


@pytest.fixture
def path(whole, tmp_path):
    return shutil.copytree(whole[1], tmp_path / "run")


def test_a_run_can_be_moved_and_needs_no_file_of_its_world(tmp_path):
    (drawing := tmp_path / "lane.map").write_text(
        "type octile\nheight 3\nwidth 5\nmap\n.....\n.@@@.\n.....\n"
    )
    builder = tf.WorldBuilder(minutes_per_tick=10).map(file=str(drawing)).agent("Ada", at=(0, 0))
    sim = tf.Simulation(builder.build())
    with sim.record(tmp_path / "run", ticks=6):
        sim.step(3)
    sim.step(3)
    drawing.unlink()
    moved = (tmp_path / "run").rename(tmp_path / "other name ?#%20 好")
    assert finish(tf.Run(moved)) == sim.digest()


@pytest.mark.slow
def test_a_run_is_read_and_forked_while_it_is_written(tmp_path):
    sim = tf.Simulation(lane(), 3)
    with sim.record(tmp_path / "run", checkpoint_hours=1):
        run = tf.Run(tmp_path / "run")
        sim.step(6)
        assert (run.ticks, run.at().digest()) == (6, sim.digest())
        rows = run.rows("ticks")
        first = next(rows)
        sim.step(6)
        assert [row.tick for row in (first, *rows)] == list(range(6))
        assert run.replay().sim.tick == 12
        assert finish(run.fork(tmp_path / "fork", 11)) == sim.digest()


def test_a_second_writer_is_turned_away(path):
    with tf.Run(path).resume() as recording:
        assert "being written already" in refusal(tf.Run(path).resume)
        recording.sim.step()
    with tf.Run(path).resume() as recording:
        assert recording.sim.tick == 8


def test_nothing_is_recorded_over(path, tmp_path):
    before, sim = files_in(path), tf.Simulation(lane())
    for taken in (path, path / "run.json", tmp_path):
        assert "already there" in refusal(lambda taken=taken: sim.record(taken))
    assert files_in(path) == before


def test_an_empty_folder_is_taken_even_through_a_link(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "empty")
    record(tmp_path / "link", 1)
    assert tf.Run(tmp_path / "empty").ticks == 1


def test_a_newer_format_is_refused_and_left_alone(path):
    manifest = json.loads((path / "run.json").read_text())
    (path / "run.json").write_text(json.dumps(manifest | {"format": manifest["format"] + 1}))
    before = files_in(path)
    assert "Upgrade Townsfolk" in refusal(lambda: tf.Run(path))
    assert files_in(path) == before


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-100], lambda data: data[:500] + bytes(999) + data[1499:]],
    ids=["empty", "cut short", "overwritten"],
)
@pytest.mark.slow
def test_an_older_checkpoint_stands_in_for_a_damaged_one(whole, path, damage, caplog):
    newest = checkpoints(path)[-1]
    newest.write_bytes(damage(newest.read_bytes()))
    assert finish(tf.Run(path)) == whole[0]
    assert f"{newest.name}: the snapshot is damaged" in caplog.text
    assert log_of(path) == log_of(whole[1])
    assert newest.read_bytes() == checkpoints(whole[1])[-1].read_bytes()


@pytest.mark.slow
def test_no_damaged_byte_goes_unnoticed_or_gives_another_error():
    arrays = dict(list(tf.Simulation(lane()).snapshot().items())[:3])
    data, dice = pack(arrays), random.Random(0)
    for position in range(len(data)):
        for bits in (dice.randrange(1, 256), 8):
            damaged = bytearray(data)
            damaged[position] ^= bits
            try:
                found = unpack(bytes(damaged))
            except tf.TownsfolkError:
                continue
            assert pack(found) == data


def test_with_no_checkpoint_the_log_can_still_be_read(path):
    shutil.rmtree(path / "checkpoints")
    assert "no checkpoint" in refusal(tf.Run(path).resume)
    assert tf.Run(path).why("Ada").agent == "Ada"


def test_a_damaged_log_and_a_folder_that_is_no_run_are_named(path, tmp_path):
    (path / "log.sqlite").write_bytes(b"not a database" * 100)
    assert "the log cannot be read" in refusal(tf.Run(path).resume)
    assert "not a run" in refusal(lambda: tf.Run(tmp_path))


def test_a_checkpoint_ahead_of_the_log_is_not_trusted(tmp_path):
    """As after a power cut, which may cost the log its last commits."""
    record(tmp_path / "run", 3)
    record(tmp_path / "further", 4)
    shutil.copy(checkpoints(tmp_path / "further")[-1], tmp_path / "run/checkpoints")
    with (run := tf.Run(tmp_path / "run")).resume() as recording:
        recording.sim.submit(tf.RemoveAgent(agent="Bo"))
        recording.sim.step(2)
    assert len(run.at(4).agents) == 2


def test_a_failed_checkpoint_loses_no_tick_and_no_waiting_input(tmp_path):
    sim = tf.Simulation(lane(), 3)
    with sim.record(tmp_path / "run", ticks=4) as recording:
        sim.step(2)
        sim.submit(tf.RemoveAgent(agent="Bo"))
        (obstacle := tmp_path / "run/checkpoints/unfinished").mkdir()
        with pytest.raises(tf.StorageError, match="could not write"):
            recording.checkpoint()
        obstacle.rmdir()
    sim.step(2)
    assert finish(tf.Run(tmp_path / "run")) == sim.digest()
    assert len(sim.agents) == 2


def test_checkpoints_thin_out_with_age(tmp_path):
    folder = Checkpoints(tmp_path)
    for tick in range(500):
        folder.path(tick).touch()
        folder.thin()
    ticks = folder.ticks()
    assert [ticks[0], *ticks[-NEWEST_KEPT:]] == [0, *range(500 - NEWEST_KEPT, 500)]
    assert len(ticks) < 25
    assert all(tick - max(k for k in ticks if k <= tick) <= 500 - tick for tick in range(500))


@pytest.mark.slow
def test_a_thinned_run_still_reaches_every_tick(tmp_path):
    record(tmp_path / "run", 8, options={"checkpoint_hours": 1 / 6})
    gone = set(range(9)) - {int(file.stem) for file in checkpoints(tmp_path / "run")}
    run, tick = tf.Run(tmp_path / "run"), min(gone)
    assert run.at(tick).digest() == next(run.rows("digests", tick, tick)).name
