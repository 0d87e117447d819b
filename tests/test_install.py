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
    # Users get the kernels fully optimised.
    own = ("PYTHONPATH", "NUMBA_OPT")
    environment = {key: value for key, value in os.environ.items() if key not in own}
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


def install(package, folder):
    """Return the folder of the new environment's programs."""
    uv("venv", "--python", sys.executable, "env", cwd=folder)
    locked = ("--constraint", ROOT / "requirements.lock")
    uv("pip", "install", "--python", "env", *locked, package, cwd=folder)
    return folder / "env/bin"


def test_an_installed_copy_runs_the_village(wheel, tmp_path):
    command = (install(wheel, tmp_path) / "townsfolk", "run", "village", "--ticks", "60", "--json")
    summary = json.loads(run(*command, cwd=tmp_path))
    assert (summary["agents"], summary["ticks"]) == (25, 60)


def test_a_copy_from_git_has_the_files_of_the_wheel(wheel, repository, tmp_path):
    install(f"git+{repository.as_uri()}", tmp_path)
    [site] = tmp_path.glob("env/lib/*/site-packages")
    with zipfile.ZipFile(wheel) as archive:
        for name in [name for name in archive.namelist() if ".dist-info/" not in name]:
            assert (site / name).read_bytes() == archive.read(name)
