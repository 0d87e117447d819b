"""The libraries of the `lab` extra, imported when they are first needed."""

from importlib import import_module
from typing import Any

from townsfolk.ecs import Problem, TownsfolkError


def extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        message = f"this needs {module.partition('.')[0]}, which cannot be imported ({error})"
        raise TownsfolkError(Problem(message, mend='Install it: pip install ".[lab]"')) from None
