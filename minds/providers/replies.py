"""The parts of a server's replies that are used."""

from typing import Any

from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt

from townsfolk.minds.providers.thinking import TAGGED

#: A reply may have this many tokens that are not in its text, such as an empty pair of tags.
MARKUP_TOKENS = 16
BYTES_PER_TOKEN = 3


class _Reply(BaseModel, defer_build=True):
    """Its checks are built at first use, so a world with no model starts sooner."""


class Part(_Reply):
    text: str = ""


class ReplyMessage(_Reply):
    content: str | list[Part] | None = None
    refusal: str | None = None
    #: Servers give the reasoning under one name or the other.
    reasoning: Any = None
    reasoning_content: Any = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content)
        return self.content or ""


class ReplyChoice(_Reply):
    message: ReplyMessage = ReplyMessage()
    finish_reason: str | None = None

    @property
    def declined(self) -> bool:
        return bool(self.message.refusal) or self.finish_reason == "content_filter"


class TokenDetails(_Reply):
    reasoning_tokens: NonNegativeInt | None = None


class TokenUsage(_Reply):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    completion_tokens_details: TokenDetails | None = None

    @property
    def reply_tokens(self) -> int:
        """With the reasoning, which Gemini counts only in the total."""
        rest = (self.total_tokens or 0) - self.prompt_tokens if self.prompt_tokens else 0
        return max(self.completion_tokens or 0, rest)


class Completion(_Reply):
    choices: list[ReplyChoice] = Field(min_length=1)
    usage: TokenUsage | None = None

    def thought_tokens(self, max_tokens: int) -> int:
        """About how many tokens went on reasoning, by whichever sign the server gives."""
        choice, usage = self.choices[0], self.usage or TokenUsage()
        message = choice.message
        answer = TAGGED.sub("", message.text)
        if choice.finish_reason == "length" and not answer.strip():
            return max_tokens
        shown = message.text.replace(answer, "") + str(
            message.reasoning or message.reasoning_content or ""
        )
        thought = max(
            (usage.completion_tokens_details or TokenDetails()).reasoning_tokens or 0,
            len(shown.encode()) // BYTES_PER_TOKEN,
            # No token of the answer is shorter than a byte.
            usage.reply_tokens - len(answer.encode()),
        )
        return thought if thought > MARKUP_TOKENS else 0


class Vector(_Reply):
    index: int = 0
    embedding: list[FiniteFloat] = Field(min_length=1)


class Vectors(_Reply):
    data: list[Vector]
    usage: TokenUsage | None = None
