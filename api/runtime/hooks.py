"""Functions of a host's that are called each tick. What they feed in is logged as inputs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import wraps
from typing import Any

from pydantic import ConfigDict, Field

from townsfolk.components.agents import Agent
from townsfolk.components.settings import Strict
from townsfolk.components.validation import validate
from townsfolk.components.wording import Glossary
from townsfolk.ecs.reprs import short_repr
from townsfolk.inputs.conversations import StartConversation
from townsfolk.inputs.external_state import Inform
from townsfolk.runtime.interface import SimulationLike
from townsfolk.runtime.mavis_listeners import agent_state, is_mavis_on_agent
from townsfolk.systems.inputs import Input, queue
from townsfolk.watchers import Watcher

Listener = Callable[[dict[str, Any]], object]


@short_repr
@dataclass(frozen=True, kw_only=True)
class Hooks:
    """The first two are called before each tick. The others are subscribers to one type of message."""

    #: `(name, step, time, sim)`: what that agent's mind sees in this tick, and does not remember.
    external_state: Callable[[str, int, datetime, Any], Mapping[str, Any] | None] | None = None
    #: `(step, time, sim)`: conversations to start, each as {"from", "to", "focus"}.
    interaction_request: (
        Callable[[int, datetime, Any], Iterable[Mapping[str, Any]] | None] | None
    ) = None
    #: It takes the message, or else `(name, state, step, time)` as in MAVIS.
    on_agent: Callable[..., object] | None = None
    on_step: Listener | None = None
    on_story: Listener | None = None


class _Request(Strict):
    model_config = ConfigDict(extra="ignore")

    speaker: str | int = Field(alias="from")
    to: str | int | list[str | int]
    focus: str | None = None


class HookCaller(Watcher):
    def __init__(self, sim: SimulationLike, hooks: Hooks) -> None:
        self._sim, self._hooks = sim, hooks

    def before_tick(self) -> None:
        """If a hook raises, nothing has been fed in and the tick has not begun."""
        # They are checked when applied, so that a request which cannot be met is logged with why.
        for change in [*self._states(), *self._requests()]:
            queue(self._sim.world, change)

    def _states(self) -> list[Input]:
        if (hook := self._hooks.external_state) is None:
            return []
        sim, tick, now = self._sim, self._sim.tick, self._sim.now
        names = map(sim.world[Glossary].name, sim.world[Agent].entities.tolist())
        states = {name: state for name in names if (state := hook(name, tick, now, sim))}
        return [Inform(states=states)] if states else []

    def _requests(self) -> list[Input]:
        hook, sim, changes = self._hooks.interaction_request, self._sim, list[Input]()
        for given in (hook and hook(sim.tick, sim.now, sim)) or ():
            request = validate(_Request, given, field="interaction_request")
            others = request.to if isinstance(request.to, list) else [request.to]
            changes.append(
                StartConversation(agents=[request.speaker, *others], topic=request.focus or "")
            )
        return changes


def hook_into(sim: SimulationLike, hooks: Hooks) -> None:
    if hooks.external_state or hooks.interaction_request:
        # First, since a recording notes what is due as the tick begins.
        sim.watchers.insert(0, HookCaller(sim, hooks))
    if (on_agent := hooks.on_agent) and is_mavis_on_agent(on_agent):

        @wraps(on_agent)
        def as_in_mavis(message: dict[str, Any]) -> None:
            on_agent(message["name"], agent_state(sim.world, message), sim.tick, message["time"])

        sim.subscribe(as_in_mavis, "agent", dialect="mavis")
    elif on_agent:
        sim.subscribe(on_agent, "agent")
    for listener, kind in ((hooks.on_step, "time"), (hooks.on_story, "story")):
        if listener:
            sim.subscribe(listener, kind)
