"""The user's own minds in a sweep. Each cell gets new ones, so that no state passes between cells."""

import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, TypeGuard

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.minds import Mind
from townsfolk.systems.asking import ARCHETYPE, MODEL, RULES

#: A mind to copy, or a class or function that makes one.
MindSource = Mind | Callable[..., Mind]
SEED = "seed"


def checked_sources(minds: Mapping[str, MindSource]) -> dict[str, MindSource]:
    """Minds are copied now, so that a later change to one does not reach a plan."""
    if not isinstance(minds, Mapping):
        raise TownsfolkError(Problem("give a dict of them, by name", "minds"))
    sources = dict[str, MindSource]()
    for name, source in minds.items():
        if not (isinstance(name, str) and name.strip()) or name in (RULES, MODEL, ARCHETYPE):
            raise TownsfolkError(Problem(f"one of yours cannot be called {name!r}", "minds"))
        if is_mind(source):
            sources[name] = _copy(name, source)
        else:
            _takes_seed(name, source)
            sources[name] = source
    return sources


def new_mind(name: str, source: Any, seed: int) -> Mind:
    if is_mind(source):
        return _copy(name, source)
    mind = source(seed=seed) if _takes_seed(name, source) else source()
    if not is_mind(mind):
        message = f"it gave a {type(mind).__name__}, which has no `answer` method"
        raise TownsfolkError(Problem(message, f"minds.{name}"))
    return mind


def is_mind(thing: object) -> TypeGuard[Mind]:
    return hasattr(thing, "answer") and not inspect.isclass(thing)


def _copy(name: str, mind: Mind) -> Mind:
    try:
        return deepcopy(mind)
    except Exception as error:
        message, mend = f"it cannot be copied ({error})", "Give a function that makes it."
        raise TownsfolkError(Problem(message, f"minds.{name}", mend=mend)) from None


def _takes_seed(name: str, factory: Any) -> bool:
    """Whether it needs the seed. One that needs anything else is refused."""
    for arguments in ({}, {SEED: 0}):
        try:
            inspect.signature(factory).bind(**arguments)
        except (TypeError, ValueError):
            continue
        return bool(arguments)
    message = f"give a mind, or a class or function that makes one from nothing or from `{SEED}`"
    raise TownsfolkError(Problem(message, f"minds.{name}"))
