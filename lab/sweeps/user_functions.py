"""The user's code in a sweep, and pickling it for workers."""

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from townsfolk.ecs import TownsfolkError
from townsfolk.ecs.extras import optional
from townsfolk.lab.sweeps.fingerprints import function_hash, mind_hash, user_modules
from townsfolk.lab.sweeps.user_minds import MindSource, checked_sources, new_mind
from townsfolk.minds import Mind

Function = Callable[..., Any]
Functions = Mapping[str, Function] | Iterable[Function]
F = TypeVar("F", bound=Function)

_METRIC_FLAG = "is_townsfolk_metric"


def metric(function: F) -> F:
    """Mark a function, so that `townsfolk sweep --with` takes it as a metric."""
    setattr(function, _METRIC_FLAG, True)
    return function


def is_metric(function: Function) -> bool:
    return hasattr(function, _METRIC_FLAG)


@dataclass(frozen=True)
class UserFunctions:
    """The metrics, extensions, utilities and minds that the user gave to a sweep."""

    metrics: dict[str, Function]
    extensions: list[Function]
    utilities: dict[str, Function]
    minds: dict[str, MindSource] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        metrics: Functions,
        extensions: Iterable[Function],
        utilities: Functions,
        minds: Mapping[str, MindSource],
    ) -> Self:
        return cls(_by_name(metrics), list(extensions), _by_name(utilities), checked_sources(minds))

    def mind(self, name: str, seed: int) -> Mind:
        """A new one, for one cell."""
        return new_mind(name, self.minds[name], seed)

    def mind_fingerprints(self) -> dict[str, str]:
        return {name: mind_hash(source) for name, source in self.minds.items()}

    def fingerprints(self) -> dict[str, list[tuple[str, str]]]:
        named = {
            "metrics": self.metrics.items(),
            "extensions": [(_name_of(each), each) for each in self.extensions],
            "utilities": self.utilities.items(),
        }
        return {
            kind: [(name, function_hash(function)) for name, function in pairs]
            for kind, pairs in named.items()
        }

    def pickled(self) -> bytes:
        """Pickle for workers that do not have the user's files. This is sent, and never stored."""
        pickle = optional("cloudpickle", "lab")
        functions = [*self.metrics.values(), *self.extensions, *self.utilities.values()]
        modules = user_modules([*functions, *self.minds.values()]) - {
            sys.modules.get(name) for name in pickle.list_registry_pickle_by_value()
        }
        for module in modules:
            pickle.register_pickle_by_value(module)
        try:
            return bytes(pickle.dumps(self))
        except Exception as error:
            raise TownsfolkError(f"your functions cannot be sent to workers: {error}") from None
        finally:
            for module in modules:
                pickle.unregister_pickle_by_value(module)


def _name_of(function: Function) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _by_name(functions: Functions) -> dict[str, Function]:
    if isinstance(functions, Mapping):
        return dict(functions)
    listed = list(functions)
    if len(named := {_name_of(each): each for each in listed}) < len(listed):
        raise TownsfolkError("two functions have one name: give a dict of them, by name")
    return named
