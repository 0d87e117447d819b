"""The package as users get it: from a wheel, and from a git URL."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]
NOT_SOURCE = {"tests", "benchmarks", "studies", "examples", "docs", ".ci"}


def run(*command, cwd):
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    return subprocess.check_output(command, cwd=cwd, env=environment, text=True)


def uv(*arguments, cwd):
    return run(sys.executable, "-m", "uv", "--quiet", *arguments, cwd=cwd)


@pytest.fixture(scope="module")
def files():
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return [Path(name) for name in listed.splitlines() if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def repository(files, tmp_path_factory):
    """The working tree as a repository of its own, so that no earlier build can help."""
    copy = tmp_path_factory.mktemp("repository")
    for file in files:
        (copy / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, copy / file)
    run("git", "init", "--quiet", cwd=copy)
    run("git", "add", ".", cwd=copy)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    run("git", *author, "commit", "--quiet", "--message", "All", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository):
    uv("build", "--python", sys.executable, cwd=repository)
    return next(repository.glob("dist/*.whl"))


def test_the_wheel_holds_every_source_and_data_file(files, wheel):
    source = [file for file in files if len(file.parts) > 1 and file.parts[0] not in NOT_SOURCE]
    wanted = {f"townsfolk/{file.as_posix().removeprefix('api/')}" for file in source}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_village(source, wheel, repository, tmp_path):
    uv("venv", "--python", sys.executable, "env", cwd=tmp_path)
    package = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    locked = ("--constraint", ROOT / "requirements.lock")
    uv("pip", "install", "--python", "env", *locked, package, cwd=tmp_path)
    command = (tmp_path / "env/bin/townsfolk", "run", "village", "--ticks", "60", "--json")
    summary = json.loads(run(*command, cwd=tmp_path))
    assert (summary["agents"], summary["ticks"]) == (25, 60)
