"""The provider protocol. The engine handles retries, budgets and parsing."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import short_repr

#: Some servers store a seed in 32 bits, and treat a negative one as random.
SEED_RANGE = 2**31
#: The cause of an error after which the provider leaves out a feature that its server refused.
UNSUPPORTED = "unsupported"
TOKEN_EXPIRED, RATE_LIMITED, TIMEOUT = "token_expired", "rate_limited", "timeout"
#: After these the provider has changed what it sends, so the next try is not a retry.
ADAPTED = (UNSUPPORTED, TOKEN_EXPIRED)

Thinking = Literal["off", "minimal", "low", "medium", "high"]


class Message(NamedTuple):
    """One chat message."""

    role: Literal["system", "user", "assistant"]
    text: str


@short_repr
@dataclass(frozen=True)
class Request:
    """What is sent to a model in one call."""

    messages: tuple[Message, ...]
    #: The JSON Schema of the reply. Its objects are closed, and all their properties required.
    schema: dict[str, Any]
    #: The token limit of the reply, including hidden reasoning.
    max_tokens: int
    seed: int = 0
    #: None uses the model's default.
    temperature: float | None = None
    timeout_seconds: float = 60.0
    #: How much the model should reason first. None uses the model's default.
    thinking: Thinking | None = None
    #: Whose question it is, and the name of its class. No server is sent these.
    agent: str | None = None
    question: str = ""


@dataclass(frozen=True)
class Reply:
    """A model's text, with its token counts."""

    text: str
    #: As counted by the server. If 0, they are estimated.
    prompt_tokens: int = 0
    reply_tokens: int = 0
    #: Whether it reached `max_tokens`.
    cut_off: bool = False


class Provider(Protocol):
    """A connection to a language model. `complete` is called from several threads at once."""

    @property
    def model(self) -> str:
        """The name under which its replies are journalled."""

    def complete(self, request: Request) -> Reply:
        """Make one call, with no retry. Raise `ProviderError` if it fails."""


class ProviderError(TownsfolkError):
    """A call failed. Fallbacks are counted by `cause`, such as "timeout".

    `retry_after` is the minimum wait in seconds, or None if a retry would fail too. `fatal` means
    that no call can succeed until the user fixes something, such as the key.
    """

    def __init__(
        self,
        problem: Problem | str,
        cause: str = "provider_error",
        retry_after: float | None = None,
        fatal: bool = False,
    ) -> None:
        super().__init__(problem)
        self.cause, self.retry_after, self.fatal = cause, retry_after, fatal
