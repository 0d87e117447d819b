import ast
import subprocess
import sys
from pathlib import Path

import pytest

import townsfolk as tf

ROOT = Path(__file__).parents[1]
ORDER = [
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


def layers_imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            for alias in node.names:
                package, *inside = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(
                    "."
                )
                if package == "townsfolk":
                    yield inside[0] if inside and inside[0] in ORDER else "api"


@pytest.mark.parametrize("layer", [layer for layer in ORDER if (ROOT / layer).is_dir()])
def test_a_layer_imports_only_from_those_before_it(layer):
    used = {(p, other) for p in (ROOT / layer).rglob("*.py") for other in layers_imported(p)}
    assert used
    assert [(p, other) for p, other in used if ORDER.index(other) > ORDER.index(layer)] == []


def test_importing_loads_no_more_than_is_asked_for():
    script = """
import logging, sys
import townsfolk
assert "numpy" not in sys.modules
from townsfolk import ecs
assert {name.split(".")[1] for name in sys.modules if name.startswith("townsfolk.")} == {"ecs"}
townsfolk.Simulation
assert not sys.modules.keys() & {"pandas", "typer", "openai", "fastapi"}
assert not logging.getLogger().handlers
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_every_public_name_exists():
    assert [name for name in tf.__all__ if not hasattr(tf, name)] == []
    assert not hasattr(tf, "Simulator")
