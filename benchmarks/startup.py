"""How soon the `townsfolk` command is done, beside that of the first release."""

import compileall
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any

RELEASE, RELEASE_COMMIT = "0.1.0", "22d41b6"
ROOT = Path(__file__).parents[1]
LAYERS = ("ecs", "components", "minds", "systems", "worlds", "records", "lab", "server", "cli")
COLD, WARM = ("run", "village", "--days", "1"), ("run", "village", "--ticks", "1")
COLD_STARTS, WARM_STARTS = 2, 7


def measure() -> dict[str, dict[str, float]]:
    """The versions take turns, and the best time counts."""
    with tempfile.TemporaryDirectory() as holder:
        _install(_checked_out(RELEASE_COMMIT, Path(holder, "source")), Path(holder, "release"))
        _install(ROOT, Path(holder, "ours"))
        installs = {RELEASE: Path(holder, "release"), "ours": Path(holder, "ours")}
        seconds: dict[str, Any] = {}
        for name, arguments, starts in (("cold", COLD, COLD_STARTS), ("warm", WARM, WARM_STARTS)):
            turns = [
                [_seconds(folder, arguments) for folder in installs.values()] for _ in range(starts)
            ]
            seconds[name] = dict(zip(installs, map(min, zip(*turns, strict=True)), strict=True))
    return seconds


def _checked_out(commit: str, folder: Path) -> Path:
    archive = subprocess.run(
        ["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def _install(source: Path, folder: Path) -> None:
    """Lay the package out as pip would, with its bytecode and with no kernels."""
    for name, part in (("api", ""), *zip(LAYERS, LAYERS, strict=True)):
        target = folder / "townsfolk" / part
        shutil.copytree(source / name, target, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(folder, quiet=1)


def _seconds(folder: Path, arguments: tuple[str, ...]) -> float:
    if arguments == COLD:
        shutil.rmtree(folder / "kernels", ignore_errors=True)
    command = [sys.executable, "-c", "from townsfolk.cli import main; main()", *arguments]
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)
    return time.perf_counter() - started
