"""A small task of one's own, and players for it."""

import runpy
import tomllib
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "examples/errand"
ERRAND = FOLDER / "errand.toml"
runner = runpy.run_path(str(FOLDER / "runner.py"))["play"]


def errand(**changes):
    document = {"name": "errand"} | tomllib.loads(ERRAND.read_text()) | changes
    return {key: value for key, value in document.items() if value is not None}


def always(amount):
    """It fishes at once, without asking."""

    def play(prompt):
        lines = prompt.text.splitlines()
        return {
            "option": next((x[0] for x in lines if x.endswith(". fishing")), 1),
            "amount": amount,
        }

    return play
