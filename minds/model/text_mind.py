"""A plain function as a mind. It is asked as a model is: with text, and a schema for its reply."""

import asyncio
import inspect
import json
import threading
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, fields
from functools import cache, partial
from typing import Any, Self

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import short_repr
from townsfolk.minds.model.mind import ModelMind
from townsfolk.minds.providers.protocol import Message, ProviderError, Reply, Request

#: The cause of a fallback when the function returns None.
DECLINED = "declined"
#: The event loop that is free while it waits for a mind, as in `Simulation.astep`.
WAITING_LOOP = ContextVar[asyncio.AbstractEventLoop | None]("waiting_loop", default=None)


@short_repr
@dataclass(frozen=True, kw_only=True)
class TextPrompt:
    """One question for one agent."""

    #: Each has a `role` and a `content`, as chat services take them. A repair adds two.
    messages: list[dict[str, str]]
    #: The JSON Schema of the reply.
    schema: dict[str, Any]
    #: None if it is asked for the whole world.
    agent: str | None
    #: The name of the question's class, such as "Choose".
    question: str
    #: It depends on the run's seed, the tick and the agent. Draw from it, and runs repeat.
    seed: int

    @property
    def text(self) -> str:
        """All the messages as one text."""
        return "\n\n".join(message["content"] for message in self.messages)

    @classmethod
    def _of(cls, request: Request) -> Self:
        return cls(
            messages=[_as_dict(message) for message in request.messages],
            # A copy, since the journal's key and the repair use the same schema.
            schema=json.loads(json.dumps(request.schema)),
            agent=request.agent,
            question=request.question,
            seed=request.seed,
        )


#: It returns a dict, JSON text or None, or an awaitable of one of those.
TextFunction = Callable[[TextPrompt], Any]


@short_repr
@dataclass(frozen=True)
class FunctionProvider:
    function: TextFunction
    model: str

    def complete(self, request: Request) -> Reply:
        reply = self.function(TextPrompt._of(request))
        if inspect.isawaitable(reply):
            loop = WAITING_LOOP.get() or _own_loop()
            reply = asyncio.run_coroutine_threadsafe(_awaited(reply), loop).result()
        if reply is None:
            raise ProviderError("the function returned None", DECLINED)
        return Reply(as_text(reply))


class TextMind(ModelMind):
    """A mind that calls a function, sync or async, with a `TextPrompt`.

    `name` is what journals and results call it. The other keywords are those of `ModelMind`.
    """

    def __init__(self, function: TextFunction, *, name: str = "", **options: Any) -> None:
        if not callable(function) or inspect.isclass(function):
            message = f"give a function of one prompt, not {function!r:.60}"
            raise TownsfolkError(Problem(message, "function"))
        self.function, self.name = function, name or name_of(function)
        # A sync function need not be safe in threads. None may leave most questions to the rules.
        defaults: dict[str, Any] = {"tolerated_fallbacks": 1}
        defaults |= {} if _is_async(function) else {"concurrency": 1}
        super().__init__(FunctionProvider(function, self.name), **defaults | options)

    def preflight(self) -> None:
        """There is no server to reach."""

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """A deep copy, or one for a worker, has the same options and a budget of its own."""
        return partial(type(self), name=self.name, **options_of(self)), (self.function,)


def options_of(mind: ModelMind) -> dict[str, Any]:
    """The keywords that a mind was made with, but for its model and its budget."""
    names = (each.name for each in fields(ModelMind))
    return {name: getattr(mind, name) for name in names if name not in ("model", "budget")}


def as_text(reply: object) -> str:
    if isinstance(reply, str):
        return reply
    return json.dumps(reply, ensure_ascii=False, skipkeys=True, default=_plain)


def name_of(function: object) -> str:
    function = function.func if isinstance(function, partial) else function
    return getattr(function, "__name__", type(function).__name__).strip("<>")


def _plain(value: Any) -> Any:
    """For numpy's numbers and arrays, and for pydantic's models."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _as_dict(message: Message) -> dict[str, str]:
    return {"role": message.role, "content": message.text}


def _is_async(function: TextFunction) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


async def _awaited(reply: Awaitable[Any]) -> Any:
    return await reply


_LOOP_LOCK = threading.Lock()


def _own_loop() -> asyncio.AbstractEventLoop:
    """One loop for all calls, since a connection works only in the loop that opened it."""
    with _LOOP_LOCK:
        return _start_loop()


@cache
def _start_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="townsfolk-async", daemon=True).start()
    return loop
