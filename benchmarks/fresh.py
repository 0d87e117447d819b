"""What has to be measured in a process of its own: peak memory, and starting up."""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

STARTS, STARTING_AGENTS = 3, 25


def crowd(agents: int) -> dict[str, Any]:
    """Speed and peak memory. Compiling would count towards the peak, so it is done first."""
    _in_child("crowd", STARTING_AGENTS)
    return _in_child("crowd", agents)


def startup() -> dict[str, float]:
    """The best of a few, of which the first may have had to fill the kernel cache."""
    runs = [_in_child("startup", STARTING_AGENTS) for _ in range(STARTS)]
    return {name: min(run[name] for run in runs) for name in runs[0]}


def _in_child(job: str, agents: int) -> dict[str, Any]:
    command = [sys.executable, "-m", "benchmarks.fresh", job, str(agents)]
    root = Path(__file__).parents[1]
    return json.loads(subprocess.run(command, cwd=root, stdout=subprocess.PIPE, check=True).stdout)


def _crowd(agents: int) -> dict[str, Any]:
    from benchmarks import speed

    return speed.measure(agents, {}) | {"peak_bytes": _peak_bytes()}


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


def _peak_bytes() -> int:
    if sys.platform == "linux":  # Here getrusage would report the parent's peak, if it is higher.
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    print(json.dumps({"crowd": _crowd, "startup": _startup}[sys.argv[1]](int(sys.argv[2]))))
