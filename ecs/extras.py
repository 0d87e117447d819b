"""Optional libraries, imported when they are first needed."""

from importlib import import_module
from typing import Any

from townsfolk.ecs.errors import Problem, TownsfolkError


def optional(module: str, extra: str) -> Any:
    """A module that one of the package's extras brings."""
    try:
        return import_module(module)
    except ImportError as error:
        message = f"this needs {module.partition('.')[0]}, which cannot be imported ({error})"
        mend = f'Install it: pip install ".[{extra}]"'
        raise TownsfolkError(Problem(message, mend=mend)) from None
