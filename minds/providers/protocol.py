"""What a language model must offer. Retries, budgets and parsing are done for it."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from townsfolk.ecs import Problem, TownsfolkError


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    #: The JSON Schema of the reply. Its objects are closed, and all their properties required.
    schema: dict[str, Any]
    #: The most tokens that the reply may take, hidden reasoning included.
    max_tokens: int
    seed: int = 0
    #: None leaves it to the model.
    temperature: float | None = None
    timeout_seconds: float = 60.0


@dataclass(frozen=True)
class Reply:
    text: str
    #: As the server counted them. Left at 0, they are estimated.
    prompt_tokens: int = 0
    reply_tokens: int = 0
    #: It ran into `max_tokens`.
    cut_off: bool = False


class Provider(Protocol):
    """`complete` is called from several threads at once."""

    @property
    def model(self) -> str:
        """The name under which its replies are journalled."""

    def complete(self, request: Request) -> Reply:
        """Make one call, with no retry. Raise `ProviderError` if it fails."""


class ProviderError(TownsfolkError):
    """A call failed. `cause` is what fallbacks are counted under, such as "timeout".

    `retry_after` is the least wait in seconds, or None if another try would fail too.
    `fatal` says that no call can succeed until the user mends something, such as the key.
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
