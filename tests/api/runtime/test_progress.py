"""Progress outside a notebook. `tests/test_notebooks.py` has the rest."""

import asyncio

import pytest

import townsfolk as tf


@pytest.mark.parametrize("progress", [None, False])
def test_a_script_shows_nothing_unless_it_asks(progress, capsys):
    tf.Simulation(tf.load("village")).step(8, progress=progress)
    assert capsys.readouterr() == ("", "")


def test_progress_goes_to_stderr_and_changes_nothing(capsys):
    sim = tf.Simulation(tf.load("village"))
    twin = sim.fork()
    sim.step(8, progress=True)
    asyncio.run(sim.astep(4, progress=True))
    out, err = capsys.readouterr()
    assert out == ""
    assert err.splitlines()[3::4] == ["Mon 08:08  8 of 8 ticks", "Mon 08:12  4 of 4 ticks"]
    twin.step(12)
    assert sim.digest() == twin.digest()


def test_a_bar_in_a_terminal_leaves_a_scripts_stdout_alone(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    sim = tf.Simulation(tf.load("village"))
    sim.subscribe(lambda message: print("tick"), "time")
    sim.step(3, progress=True)
    out, err = capsys.readouterr()
    assert out == "tick\n" * 3
    assert "100%" in err
