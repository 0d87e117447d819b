"""Compiling beforehand, and caches that are shared or cannot be written."""

import json
import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

COUNT = 8
LOOPS = "from townsfolk.ecs.native.compiler import kernel\n" + "".join(
    f"@kernel\ndef add{n}(x):\n    return x + {n}\n" for n in range(COUNT)
)
START = f"""
import json, logging, os, sys
logging.basicConfig(stream=sys.stdout, format="%(message)s")
import loops
from townsfolk.ecs.native import ahead
kernels = [getattr(loops, f"add{{n}}") for n in range({COUNT})]

def call_all():
    assert [each(1) for each in kernels] == list(range(1, {COUNT} + 1))

def compiled_here():
    return sum(len(each.stats.cache_misses) for each in kernels)
"""
USE = "call_all(); print(compiled_here())"
#: Root may write anywhere, so it first becomes another user. That user cannot import from root's folders.
AS_ANOTHER_USER = """
from townsfolk.ecs.native.compiler import kernel
exec("kernel(lambda x: x + 1)(1)")
import numba.core.serialize
os.chdir(os.environ["FOLDER"])
if os.getuid() == 0:
    os.setuid(65534)
"""


@pytest.fixture(autouse=True)
def _loops(tmp_path):
    (tmp_path / "loops.py").write_text(LOOPS)


@pytest.fixture
def read_only(tmp_path):
    """The variables that make the cache, and the user's own folder, read-only."""
    (cache := tmp_path / "cache/townsfolk").mkdir(parents=True)
    tmp_path.chmod(0o755)

    def close():
        for folder in (cache, cache.parent):
            folder.chmod(0o555)
        return {"FOLDER": str(tmp_path), "NUMBA_CACHE_DIR": "cache", "TOWNSFOLK_CACHE": "cache/own"}

    yield close
    for folder in (cache.parent, cache):
        folder.chmod(0o755)


def test_the_processes_share_the_kernels_and_each_is_compiled_once(python, tmp_path):
    script = """
import time
ahead.cores, shares = lambda: 2, []

def rehearse():
    call_all()
    give_up = time.monotonic() + 60
    while time.monotonic() < give_up and not any(n.endswith(".kernel") for n in stored()):
        time.sleep(0.05)

def stored():
    return os.listdir("cache/townsfolk") if os.path.isdir("cache/townsfolk") else []

found = ahead.compile_ahead(rehearse, lambda share, _: shares.append(share))
print(json.dumps([found, compiled_here(), shares]))
"""
    found, here, shares = json.loads(python(START + script))
    assert here < found == COUNT == len(list(tmp_path.rglob("*.kernel")))
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert python(START + USE) == "0"


def test_a_first_use_is_rehearsed_until_a_rehearsal_ends_well(python):
    script = """
for fails in (True, False, False):
    ahead.compile_at_first_use(lambda: (print("rehearsed"), call_all(), 1 / (not fails)))
"""
    assert python(START + script).split() == ["rehearsed"] * 2


def test_another_user_reads_a_cache_that_it_cannot_write(python, read_only):
    assert python(START + USE) == str(COUNT)
    assert python(START + AS_ANOTHER_USER + USE, **read_only()) == "0"


def test_with_nowhere_to_write_it_runs_and_warns_once(python, read_only):
    warning, count = python(START + AS_ANOTHER_USER + USE, **read_only()).splitlines()
    assert "cannot be stored" in warning
    assert "NUMBA_CACHE_DIR" in warning
    assert count == str(COUNT)


def test_what_a_read_only_cache_lacks_goes_to_the_users_own(python, read_only, tmp_path):
    (own := tmp_path / "own").mkdir()
    own.chmod(0o777)
    variables = read_only() | {"TOWNSFOLK_CACHE": "own"}
    counts = [python(START + AS_ANOTHER_USER + USE, **variables) for _ in range(2)]
    assert counts == [str(COUNT), "0"]


def test_processes_that_start_together_leave_a_whole_cache(python, tmp_path):
    (tmp_path / "racer.py").write_text(START + "call_all()")
    variables = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}
    variables["NUMBA_CACHE_DIR"] = str(tmp_path / "cache")
    racers = [
        subprocess.Popen([sys.executable, "racer.py"], cwd=tmp_path, env=variables)
        for _ in range(3)
    ]
    assert [racer.wait() for racer in racers] == [0] * 3
    assert len(list((tmp_path / "cache/townsfolk").iterdir())) == COUNT
    assert python(START + USE) == "0"
