"""Sweeps on Dask. Everything listens on loopback only."""

import importlib
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from minded import KEY, serving, wait_for
from recorded import lane

import townsfolk as tf
from townsfolk import lab

pytestmark = pytest.mark.slow

ROOT, LOOPBACK = Path(__file__).parents[3], "127.0.0.1"
#: The first worker to reach seed 2 says who it is, and waits to be killed.
OWN_CODE = """
import os, pathlib, time

def coins(sim):
    if (trap := os.environ.get("TRAP")) and sim.seed == 2 and not os.path.exists(trap):
        pathlib.Path(trap).write_text(str(os.getpid()))
        time.sleep(60)
    if sim.seed == 4:
        raise ValueError("a bad seed")
    return sim.world[Purse].coins.mean()

class Rota:
    turns = 0

    def answer(self, question):
        if isinstance(question, tf.Choose):
            self.turns += 1
            first = question.options.first
            return tf.Choice(self.turns % (first[1:] - first[:-1]))
"""


@contextmanager
def cluster(folder, **environment):
    """A scheduler and two workers, in a folder where they cannot import the user's files."""
    folder.mkdir()
    started, found = [], folder / "scheduler.json"

    def start(part, *arguments):
        bound = ["--host", LOOPBACK, "--dashboard-address", f"{LOOPBACK}:0", "--no-dashboard"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{part}", *arguments, *bound]
        with (folder / "log").open("a") as log:
            env = os.environ | environment
            started.append(subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", str(found))
        wait_for(lambda: found.exists() and found.read_text().rstrip().endswith("}"))
        address = json.loads(found.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        wait_for(lambda: (folder / "log").read_text().count("Registered to") == 2)
        yield address, {process.pid: process for process in started[1:]}
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_the_table_is_the_same_here_on_a_local_cluster_and_with_a_worker_killed(
    tmp_path, monkeypatch
):
    money = (
        (ROOT / "examples/money.py")
        .read_text()
        .replace('"work"', '"stroll"')
        .replace('"drink"', '"eat"')
    )
    (tmp_path / "own_code.py").write_text(money + OWN_CODE)
    monkeypatch.syspath_prepend(tmp_path)
    own, trap = importlib.import_module("own_code"), tmp_path / "trap"
    lane().save(tmp_path / "lane.json")
    experiment = {
        "world": tmp_path / "lane.json",
        "seeds": 6,
        "warm_up": {"hours": 1},
        "hours": 2,
        "grid": {"settings.decay_rate": [1, 3]},
        "later": {"after": {"hours": 1}, "inputs": {"input": "SetMind", "mind": "rota"}},
        "every": {"hours": 1},
        "metrics": ["time_use", {"sum": "Purse.coins"}],
    }
    plan = lab.plan_sweep(
        experiment, metrics=[own.coins], extensions=[own.money], minds={"rota": own.Rota()}
    )
    (tmp_path / "lane.json").unlink()
    serial = lab.sweep(plan, tmp_path / "serial")
    assert {(each.seed, each.error) for each in serial.failures} == {(4, "ValueError: a bad seed")}
    lab.sweep(plan, tmp_path / "local", workers=2)
    with cluster(tmp_path / "far", TRAP=str(trap)) as (address, workers):

        def kill():
            wait_for(lambda: trap.exists() and trap.read_text(), 60)
            workers[int(trap.read_text())].kill()

        threading.Thread(target=kill, daemon=True).start()
        remote = lab.sweep(plan, tmp_path / "remote", scheduler=address)
        assert sum(worker.poll() is not None for worker in workers.values()) == 1
    assert remote.failures == serial.failures
    for table in ("results.csv", "samples.csv"):
        assert (
            len({(tmp_path / how / table).read_text() for how in ("serial", "local", "remote")})
            == 1
        )


def test_one_budget_and_one_limit_hold_though_a_worker_dies_in_a_call(tmp_path):
    experiment = {
        "world": lane(),
        "seeds": 8,
        "ticks": 4,
        "model": "small",
        "metrics": "model.calls",
    }
    with serving() as server:
        where = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": KEY}
        with cluster(tmp_path / "far", **where) as (address, workers):
            server.latency = 0.02
            free = lab.sweep(experiment, scheduler=address, concurrency=2)
            assert (free.failures, server.peak_concurrency) == ([], 2)
            assert free.spent.calls == len(server.requests) == free.accounts[0].calls

            def kill_one(call):
                # While the only call slot is busy, both workers reserve calls and wait for it.
                if len(server.requests) == 1:
                    time.sleep(1)
                    next(iter(workers.values())).kill()

            server.requests.clear()
            server.reply, budget = kill_one, tf.Budget(calls=free.spent.calls // 2)
            cut = lab.sweep(experiment, scheduler=address, concurrency=1, budget=budget)
        # Any calls that the dead worker had reserved were never sent, but they count as spent.
        assert len(server.requests) <= budget.spent.calls == budget.calls
    [account] = cut.accounts
    assert account.done
    assert (account.stopped, account.fallbacks) == (8 - account.done, 0)
    assert all(
        a == b for a, b in zip(cut.rows(), free.rows(), strict=True) if a["status"] == "done"
    )
    assert KEY not in (tmp_path / "far/log").read_text()
