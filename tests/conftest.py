import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded and quick. There is no deadline, since a first call may compile a kernel.
settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpus():
    if not (folder := os.environ.get("TOWNSFOLK_CORPUS")):
        pytest.skip("TOWNSFOLK_CORPUS is not set")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOWNSFOLK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def pytest_collection_modifyitems(items):
    # These take longest, so one worker must not be left with them at the end.
    items.sort(key=lambda item: item.get_closest_marker("install") is None)


def pytest_sessionstart():
    # A job that a shell puts in the background ignores Ctrl-C, and so would its children.
    signal.signal(signal.SIGINT, signal.default_int_handler)
