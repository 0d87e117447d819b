"""`townsfolk compile`, and the rehearsals behind it. Each runs in a process of its own."""

import json
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

COMMAND = "from townsfolk.cli import main; main()"
#: Python runs this in every process that has its folder on the path, Dask's workers too.
WATCHER = """
from numba.core import event

class Watcher(event.Listener):
    def on_start(self, compiling):
        open("compiled", "a").write(compiling.data["dispatcher"].py_func.__name__ + " ")

    def on_end(self, _):
        pass

event.register("numba:compile", Watcher())
open("watched", "a").write("x")
"""
REHEARSAL = """
import townsfolk as tf
from townsfolk.runtime.warm_up import rehearse_day
from townsfolk.worlds.loading import bundled_names

for name in bundled_names():
    sim = tf.Simulation(tf.load(name, agents=30 if name == "town" else None), threads=1)
    rehearse_day(sim)
    print(name, sim.summary()["counts"]["conversations"])
"""


@pytest.fixture
def python(tmp_path):
    def run(script, *arguments, status=0, **variables):
        result = subprocess.run(
            [sys.executable, "-c", script, *arguments],
            cwd=tmp_path,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        assert result.returncode == status, result.stderr
        return result

    return run


def test_after_it_neither_a_run_nor_a_sweeps_workers_compile(python, tmp_path):
    assert "compiled" in json.loads(python(COMMAND, "compile", "village", "--json").stdout)
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    experiment = {"world": "village", "seeds": 2, "hours": 3, "metrics": ["time_use"]}
    (tmp_path / "experiment.json").write_text(json.dumps(experiment))
    for arguments in ("run village --out day", "sweep experiment.json --workers 2 --out sweep"):
        python(COMMAND, *arguments.split(), PYTHONPATH=str(tmp_path))
    assert len((tmp_path / "watched").read_text()) >= 4
    assert [path.read_text() for path in tmp_path.glob("compiled")] == []


def test_it_fails_if_it_has_nowhere_to_write(python, tmp_path):
    (file := tmp_path / "file").touch()
    variables = {"NUMBA_CACHE_DIR": str(file), "TOWNSFOLK_CACHE": str(file)}
    assert "NUMBA_CACHE_DIR" in python(COMMAND, "compile", status=1, **variables).stderr


def test_a_day_of_every_bundled_world_runs_as_plain_python(python):
    """A kernel that fails there would end a rehearsal, and the rest would compile on one core."""
    days = dict(map(str.split, python(REHEARSAL, NUMBA_DISABLE_JIT="1").stdout.splitlines()))
    assert int(days["village"]) > 0
