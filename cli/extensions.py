"""Code that the user names on the command line. No file ever names code."""

import inspect
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.minds import LexicalEmbedder
from townsfolk.minds.embedders import embedder_named
from townsfolk.minds.model import ModelMind
from townsfolk.runtime.setup import Extension
from townsfolk.runtime.user_code import UserCode
from townsfolk.systems.asking import MODEL


def parts_from(
    references: list[str] | None, embedder: str | None = None, mind: ModelMind | None = None
) -> UserCode:
    named = None if embedder is None else embedder_named(embedder)
    return UserCode(
        extensions=load_extensions(references),
        embedder=None if isinstance(named, LexicalEmbedder) else named,
        minds={} if mind is None else {MODEL: mind},
    )


def load_extensions(references: list[str] | None) -> list[Extension]:
    extensions = load_functions(references)
    for reference, extension in zip(dict.fromkeys(references or ()), extensions, strict=True):
        try:
            inspect.signature(extension).bind("setup")
        except TypeError:
            name = reference.partition(":")[2]
            message = (
                f"{name} is not an extension, which is a function of one argument: a `tf.Setup`"
            )
            raise TownsfolkError(Problem(message, "--with")) from None
    return extensions


def load_functions(references: list[str] | None) -> list[Callable[..., Any]]:
    """Functions with any arguments, such as a negotiation's utilities."""
    return [_load(reference) for reference in dict.fromkeys(references or ())]


def load_minds(references: list[str] | None) -> dict[str, Any]:
    """Each is `name=module:object`: a mind, or a class or function that makes one."""
    minds = {}
    for reference in dict.fromkeys(references or ()):
        name, _, where = (part.strip() for part in reference.rpartition("="))
        if not name:
            mend = "An arm then takes it by that name, as its mind."
            raise TownsfolkError(
                Problem(f"{reference!r} is not NAME=MODULE:OBJECT", "--mind", mend=mend)
            )
        if name in minds:
            raise TownsfolkError(Problem(f"two are called {name!r}", "--mind"))
        minds[name] = load_mind(where, "--mind")
    return minds


def load_mind(reference: str, option: str) -> Any:
    return _load(reference, option, lambda found: callable(found) or hasattr(found, "answer"))


def _load(reference: str, option: str = "--with", fits: Callable[[Any], bool] = callable) -> Any:
    """Import `module:function`, from the working directory too."""
    module_name, _, name = reference.partition(":")
    if not (name and all(part.isidentifier() for part in module_name.split("."))):
        raise TownsfolkError(Problem(f"{reference!r} is not module:function", option))
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        raise TownsfolkError(Problem(str(error), option)) from None
    function = getattr(module, name, None)
    if not fits(function):
        raise TownsfolkError(
            unknown(f"function in {module_name} called", name, vars(module), option)
        )
    return function
