"""Measuring in a process of its own, which memory and starting up need."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from typing import Any

STARTS, STARTING_AGENTS = 3, 25


def crowd(agents: int) -> dict[str, Any]:
    """Speed and peak memory. Compiling would count towards the peak, so it is done first."""
    in_child("fresh", "_crowd", STARTING_AGENTS)
    return in_child("fresh", "_crowd", agents)


def million(agents: int) -> dict[str, Any]:
    """A town beside one of a tenth its size, and its checkpoint resumed by another process."""
    smaller = in_child("million", "live", max(agents // 10, 1), "")
    with tempfile.TemporaryDirectory() as holder:
        folder = str(Path(holder) / "run")
        larger, resumed = (
            in_child("million", "live", agents, folder),
            in_child("million", "resume", folder),
        )
    resumed["same_digest"] = resumed.pop("digest") == larger.pop("digest")
    return {"smaller": smaller, "larger": larger | resumed}


def month(agents: int, days: int) -> dict[str, Any]:
    return {
        name: in_child("month", "measure", agents, days, chatter)
        for name, chatter in (("rules", False), ("chatterbox", True))
    }


def startup() -> dict[str, float]:
    """The best of a few, of which the first may have had to fill the kernel cache."""
    runs = [in_child("fresh", "_startup", STARTING_AGENTS) for _ in range(STARTS)]
    return {name: min(run[name] for run in runs) for name in runs[0]}


def in_child(module: str, function: str, *arguments: Any) -> Any:
    command = [sys.executable, "-m", "benchmarks.fresh", module, function, json.dumps(arguments)]
    root = Path(__file__).parents[1]
    return json.loads(subprocess.run(command, cwd=root, stdout=subprocess.PIPE, check=True).stdout)


def peak_bytes() -> int:
    if sys.platform == "linux":  # Here getrusage would report the parent's peak, if it is higher.
        return _status("VmHWM")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def resident_bytes() -> int:
    return _status("VmRSS") if sys.platform == "linux" else peak_bytes()


def _status(key: str) -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{key}:")[1].split()[0])


def _crowd(agents: int) -> dict[str, Any]:
    from benchmarks import speed

    return speed.measure(agents, {}) | {"peak_bytes": peak_bytes()}


def _startup(agents: int) -> dict[str, float]:
    started = time.perf_counter()
    import townsfolk as tf

    imported = time.perf_counter()
    load, simulation = tf.load, tf.Simulation
    loaded = time.perf_counter()
    simulation(load("town", agents=agents), seed=1).step()
    return {
        "import": imported - started,
        "engine_loaded": loaded - started,
        "first_tick": time.perf_counter() - started,
    }


if __name__ == "__main__":
    module, function, arguments = sys.argv[1:]
    print(
        json.dumps(getattr(import_module(f"benchmarks.{module}"), function)(*json.loads(arguments)))
    )
