"""Output variables. The engine gives the price, deal and turns, and a model extracts the rest."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from townsfolk.components.bargains import price_in_words
from townsfolk.lab.negotiation.config import NUMBER_TYPES, Negotiation, Output, OutputType
from townsfolk.lab.negotiation.consulting import PROMPT_TOKENS, ask_model, build_prompt, words
from townsfolk.lab.negotiation.results import Episode, Message
from townsfolk.minds.model import ModelMind
from townsfolk.minds.model.reply_schema import Many, Maybe, Number, Record, Shape, Text, YesNo
from townsfolk.minds.model.session import ModelSession
from townsfolk.minds.model.templates import fitted

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
#: (required, allowed): a name matches if it has a required word, and no word outside both sets.
_PRICE = {"price"}, {"final", "sale", "agreed", "deal", "closing", "settled", "negotiated", "the"}
_DEAL = (
    {"deal", "agreement", "sale", "sold"},
    {"reached", "accepted", "closed", "made", "was", "is", "a", "final"},
)
_TURNS = {"rounds", "turns", "messages"}, {"negotiation", "num", "number", "of", "total", "n"}


@dataclass(frozen=True)
class _Date(Text):
    """A date in ISO 8601. Any other text is read as None."""

    def read(self, value: Any) -> Any:
        with suppress(ValueError):
            return date.fromisoformat(super().read(value)[:10]).isoformat()
        return None


@dataclass(frozen=True)
class _Pairs(Many):
    """A dict, sent as a list of pairs because a strict schema cannot describe a dict."""

    def read(self, value: Any) -> Any:
        return (
            value
            if isinstance(value, dict)
            else {p["key"]: p["value"] for p in super().read(value)}
        )


_SCHEMAS: dict[OutputType, tuple[Shape, str]] = {
    "string": (Text(300, required=False), "text"),
    "number": (Number(), "a number"),
    "float": (Number(), "a number"),
    "boolean": (YesNo(), "true or false"),
    "date": (_Date(25, required=False), "a date, as YYYY-MM-DD"),
    "list": (Many(Text(100, required=False), 0, 10), "a list of texts"),
    "dict": (
        _Pairs(Record({"key": Text(40), "value": Text(80, required=False)}), 0, 8),
        'a list of "key" and "value"',
    ),
}


def builtin_reader(output: Output, priced: bool) -> Callable[[Episode], Any] | None:
    """Return a function that reads the output from an episode, if its name and type match one."""
    name_words = {word.lower() for word in _WORD.findall(output.name)}
    for (required, allowed), types, read in (
        (_PRICE, NUMBER_TYPES if priced else (), lambda episode: episode.price),
        (_DEAL, ("boolean",), lambda episode: episode.deal),
        (_TURNS, NUMBER_TYPES, lambda episode: len(episode.messages)),
    ):
        if output.type in types and name_words & required and name_words <= required | allowed:
            return read
    return None


def fill_outputs(
    config: Negotiation,
    episodes: Sequence[Episode],
    mind: ModelMind | None,
    session: ModelSession,
    key: str,
) -> None:
    outputs = config.spec.output_variables
    readers = {o.name: builtin_reader(o, config.priced) for o in outputs if config.has_deals}
    recorded = {name: read for name, read in readers.items() if read}
    for episode in episodes:
        episode.outputs = {
            o.name: recorded[o.name](episode) if o.name in recorded else None for o in outputs
        }
    # Generated keys, because model servers reject some characters in a property name.
    to_extract = {
        f"v{n}": o for n, o in enumerate((o for o in outputs if o.name not in recorded), 1)
    }
    if mind is None or not to_extract:
        return
    schema = Record({name: Maybe(_SCHEMAS[output.type][0]) for name, output in to_extract.items()})
    fields = [
        words()("field", key=name, name=o.name, kind=_SCHEMAS[o.type][1], description=o.description)
        for name, o in to_extract.items()
    ]
    prompts = [
        build_prompt(
            "Extract",
            [*transcript(each, config.has_deals), words()("extract"), *fields],
            schema,
            f"{key} {each.run_id}",
        )
        for each in episodes
    ]
    for episode, call in zip(episodes, ask_model(mind, session, prompts), strict=True):
        episode.outputs |= {
            to_extract[name].name: value for name, value in (call.reply or {}).items()
        }


def transcript(episode: Episode, has_deals: bool, tokens: int = PROMPT_TOKENS) -> list[str]:
    lines = [
        words()("priced", agent=each.agent, act=each.act, price=offer, text=each.message)
        if (offer := _offer(each))
        else words()("said", agent=each.agent, text=each.message)
        for each in episode.messages
    ]
    lines = fitted(lines, tokens) if lines else []
    if episode.terms:
        lines.append(words()("deal_on", terms=_offer(episode)))
    elif has_deals:
        lines.append(
            words()("deal_at", price=_offer(episode)) if episode.deal else words()("no_deal")
        )
    return lines


def _offer(made: Message | Episode) -> str:
    if made.terms:
        return json.dumps(made.terms, ensure_ascii=False)
    return "" if made.price is None else price_in_words(made.price)
