"""What a user gives as an agent, and the mind that it becomes for each episode."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.lab.evaluation.simple_agents import SIMPLE_AGENTS
from townsfolk.lab.sweeps.fingerprints import hash_of, mind_hash
from townsfolk.lab.sweeps.towns import model_name
from townsfolk.lab.sweeps.user_minds import is_mind, new_mind
from townsfolk.minds import Mind, Question, RuleMind
from townsfolk.minds.attribution import RULES
from townsfolk.minds.model import ModelMind
from townsfolk.minds.model.session import session_of
from townsfolk.minds.model.text_mind import TextMind, name_of, options_of
from townsfolk.minds.providers import OpenAIProvider, Provider
from townsfolk.worlds.schema.minds import ModelSpec

REFERENCE = "reference"
BUILT_IN = (*SIMPLE_AGENTS, RULES, REFERENCE)
MAX_AGENTS = 100


class _Rules:
    """A world's own rule mind, which knows the questions of its features too."""

    def answer(self, question: Question[Any]) -> Any:
        return session_of(question).rules.answer(question)


@dataclass(frozen=True)
class ModelSource:
    """A model mind without its budget and locks, so that it can be sent to a worker."""

    name: str
    options: dict[str, Any]
    #: With None, each worker finds the provider in its own environment.
    provider: Provider | None = field(default=None, repr=False)

    def __call__(self) -> ModelMind:
        return ModelMind(self.provider or self.name, **self.options)

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self.provider, OpenAIProvider):
            raise TypeError("a connection holds a key, so give ModelMind the model's name instead")
        return type(self), (self.name, self.options, self.provider)


@dataclass(frozen=True)
class Player:
    """`source` is a function of a prompt, a mind, or a class that makes either."""

    source: Any

    @classmethod
    def of(cls, given: Any, field: str = "agent") -> "Player":
        if isinstance(given, str):
            if (name := given.strip().lower()) not in (RULES, *SIMPLE_AGENTS):
                raise TownsfolkError(unknown("built-in agent", given, BUILT_IN, field))
            return cls(SIMPLE_AGENTS.get(name, _Rules))
        if type(given) is RuleMind:
            return cls(_Rules)
        if isinstance(given, ModelMind) and not isinstance(given, TextMind):
            if isinstance(model := given.model, str | None):
                return cls(ModelSource(model_name(ModelSpec(name=model)), options_of(given)))
            return cls(ModelSource(model.model, options_of(given), model))
        if not (callable(given) or is_mind(given)):
            message = f"give a function of a prompt, a mind or a class, not {given!r:.60}"
            raise TownsfolkError(Problem(message, field))
        return cls(given)

    @property
    def name(self) -> str:
        name = getattr(self.source, "name", None)
        return name if name and isinstance(name, str) else name_of(self.source)

    @property
    def models(self) -> list[str]:
        return [self.source.name] if isinstance(self.source, ModelSource) else []

    def fingerprint(self) -> str:
        if not isinstance(source := self.source, ModelSource):
            return mind_hash(source)
        return hash_of([source.name, source.options["temperature"], source.options["thinking"]])

    def mind(self, seed: int) -> Mind:
        """A new one, so that nothing passes from one episode to the next."""
        source: Any = self.source
        if isinstance(source, TextMind):
            return source
        if isinstance(source, ModelSource) or hasattr(source, "answer"):
            return new_mind(self.name, source, seed)
        function: Any = source() if inspect.isclass(source) else source
        return TextMind(function)


def named_players(given: Any) -> dict[str, Player | None]:
    """One agent, a list of them, or a dict by name. None stands for each task's reference."""
    if isinstance(given, Mapping):
        pairs = [(str(name), _player(each)) for name, each in given.items()]
    else:
        pairs = [_named(each) for each in (given if isinstance(given, list | tuple) else [given])]
    if not 1 <= len(pairs) <= MAX_AGENTS:
        raise TownsfolkError(Problem(f"give from 1 to {MAX_AGENTS}, not {len(pairs)}", "agent"))
    if len(players := dict(pairs)) < len(pairs):
        raise TownsfolkError("two agents have one name: give a dict of them, by name")
    return players


def _player(given: Any) -> Player | None:
    is_reference = isinstance(given, str) and given.strip().lower() == REFERENCE
    return None if is_reference else Player.of(given)


def _named(given: Any) -> tuple[str, Player | None]:
    player = _player(given)
    return given.strip().lower() if isinstance(given, str) or not player else player.name, player
