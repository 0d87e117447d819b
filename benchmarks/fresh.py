"""Measuring in a process of its own, which figures of memory need."""

import json
import resource
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any


def million(agents: int) -> dict[str, Any]:
    """A town beside one of a tenth its size, and its checkpoint resumed by another process."""
    # Compiling would count towards a peak, so it is done first.
    in_child("million", "live", 25, "")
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


if __name__ == "__main__":
    module, function, arguments = sys.argv[1:]
    print(
        json.dumps(getattr(import_module(f"benchmarks.{module}"), function)(*json.loads(arguments)))
    )
