import ast
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

import networkx as nx

import townsfolk as tf

ROOT = Path(__file__).parents[1]
LAYERS = [
    "ecs",
    "components",
    "minds",
    "systems",
    "worlds",
    "records",
    "api",
    "lab",
    "server",
    "cli",
]
FOLDERS_OF_SYSTEMS = [
    "space",
    "routing",
    "cognition",
    "action",
    "relationships",
    "dialogue",
    "opinions",
    "news",
    "things",
    "expressions",
    "reacting",
    "effects",
    "alliances",
    "attempts",
    "bargaining",
    "institutions",
    "commitments",
    "speech",
    "channels",
    "assemblies",
]


def module_at(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(["townsfolk", *(part for part in parts if part not in ("api", "__init__"))])


FILES = {module_at(path): path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}


def names_imported(path):
    """Also those inside functions, and those for type checking alone."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                yield whole if whole in FILES else node.module


@cache
def imports():
    return [(module, used) for module, path in FILES.items() for used in names_imported(path)]


def against(order, place_of):
    """The imports that go from an earlier place to a later one."""
    pairs = [(a, b) for a, b in imports() if b in FILES and {place_of(a), place_of(b)} <= {*order}]
    assert pairs
    return [(a, b) for a, b in pairs if order.index(place_of(b)) > order.index(place_of(a))]


def test_a_layer_imports_only_from_those_before_it():
    assert against(LAYERS, lambda module: FILES[module].relative_to(ROOT).parts[0]) == []


def test_a_folder_of_systems_imports_only_from_those_before_it():
    def folder_of(module):
        return module.removeprefix("townsfolk.systems.").partition(".")[0]

    assert against(FOLDERS_OF_SYSTEMS, folder_of) == []


def test_no_modules_import_each_other_in_a_circle():
    graph = nx.DiGraph((a, b) for a, b in imports() if b in FILES and a != "townsfolk")
    assert [sorted(c) for c in nx.strongly_connected_components(graph) if len(c) > 1] == []


def test_only_the_native_folder_touches_the_compiler():
    users = {a for a, b in imports() if b.partition(".")[0] in ("numba", "llvmlite", "ctypes")}
    assert users
    assert [module for module in users if not module.startswith("townsfolk.ecs.native")] == []


def test_every_package_is_installed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    folders = {module_at(path.with_name("__init__.py")) for path in FILES.values()}
    assert set(project["tool"]["setuptools"]["packages"]) == folders


def test_importing_loads_no_more_than_is_asked_for():
    script = """
import logging, sys
import townsfolk
assert "numpy" not in sys.modules
from townsfolk import ecs
assert {name.split(".")[1] for name in sys.modules if name.startswith("townsfolk.")} == {"ecs"}
townsfolk.Simulation(townsfolk.load("village")).step(2)
assert not sys.modules.keys() & {"pandas", "typer", "openai", "fastapi"}
assert not sys.modules.keys() & {"matplotlib", "rich", "IPython"}
assert not logging.getLogger().handlers
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_every_public_name_exists():
    assert [name for name in tf.__all__ if not hasattr(tf, name)] == []
    assert not hasattr(tf, "Simulator")
