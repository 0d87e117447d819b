"""The acts that a model is offered with its line: their schema, their legend, and reading them.

Every act has the same few keys, since a schema for each would cost more than the rest of the
prompt. A reply may also use the keys of `Act` itself.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from townsfolk.components.attempts import DIE
from townsfolk.minds.acts import MOST_ACTS, KnownItem, OpenActs
from townsfolk.minds.model.forms.stances import (
    VOICED_STANCE,
    opine_line,
    topic_meant,
    voiced_stance,
)
from townsfolk.minds.model.reply_schema import Many, Number, OneOf, Record, Shape, Text, one_line
from townsfolk.minds.model.templates import Words, numbered_lines

_TIME = re.compile(r"\d[\d:.：]*(?: ?[ap]\.?m)?")
#: It must have room for a claim.
LONGEST_WHAT = 120
BINDING, OF_NEWS = ("promise", "request"), ("tell", "deny", "invite")
#: A name for an act with one of its keys set.
VARIANTS: dict[str, dict[str, Any]] = {
    "attempt_for": {"act": "attempt", "intent": "kind"},
    "attempt_against": {"act": "attempt", "intent": "unkind"},
    "propose_secret_alliance": {"act": "propose_alliance", "secret": True},
}
#: The keys that each act reads, besides "act" and "to". A model fills the others with anything.
KEYS = {
    **dict.fromkeys(BINDING, ("place", "activity", "at", "by", "day", "thing", "amount", "news")),
    **dict.fromkeys(OF_NEWS, ("news",)),
    "tell": ("news", "text"),
    "opine": ("topic", "stance"),
    "give": ("thing", "amount"),
    "attempt": ("description", "difficulty", "intent", "like"),
    "propose_alliance": ("purpose", "secret"),
}


def news_lines(news: list[KnownItem], words: Words, first: int = 1) -> list[str]:
    texts = (words("doubtful", text=item.text) if item.doubted else item.text for item in news)
    return numbered_lines(
        (
            words("secret", text=text) if item.secret else text
            for item, text in zip(news, texts, strict=True)
        ),
        first,
    )


def news_keys(
    what: str, act: str, news: list[KnownItem], claims: bool, first: int = 1
) -> dict[str, str]:
    """What a model gave for some news: its number, its sentence, or the sentence of a new claim."""
    numbered = {str(number): item.text for number, item in enumerate(news, first)}
    text = numbered.get(what.rstrip("."), what)
    # One word is more likely an id, or a number that is not on the list.
    is_new = text not in numbered.values() and (" " in text or not text.isascii())
    return {"text" if act == "tell" and claims and is_new else "news": text}


@dataclass(frozen=True)
class StatedActs:
    """A reply's acts. The engine judges each, and a wrong one is not worth another call."""

    can: OpenActs
    words: Words
    #: Today. Monday is 0.
    weekday: int

    @property
    def most_tokens(self) -> int:
        return self._shape().most_tokens

    def schema(self) -> dict[str, Any]:
        return self._shape().schema()

    def read(self, value: Any) -> list[dict[str, Any]]:
        acts = value if isinstance(value, list) else [value] if value else []
        return [
            self._read_act(act if isinstance(act, dict) else {"act": act})
            for act in acts[:MOST_ACTS]
        ]

    def legend(self) -> Iterator[str]:
        can, words = self.can, self.words

        def among(*names: str) -> str:
            return ", ".join(name for name in names if name in can.acts)

        if can.asked:
            yield words("act_answer", acts=among("accept", "refuse"), text=can.asked)
        yield words("act_plain", acts=among("ask", "praise", "insult", "leave"))
        yield from (words("act_own", act=name, text=line) for name, line in can.moves.items())
        if among(*BINDING) and (can.places or can.activities):
            places, activities = words.joined(can.places), words.joined(can.activities)
            yield words("act_meet", places=places, activities=activities)
        if can.things and (acts := among("give", *BINDING)):
            yield words("act_thing", acts=acts, things=words.joined(can.things))
        if "attempt" in can.acts:
            yield words("act_attempt")
            yield words("act_attempts", text=words.joined(can.attempts.values())) * bool(
                can.attempts
            )
        if "propose_alliance" in can.acts:
            yield words("act_alliance")
            yield words("act_purposes", text=words.joined(can.purposes)) * bool(can.purposes)
        if "opine" in can.acts:
            yield opine_line(can.topics, words)
        yield words("act_claim") * can.claims
        if can.news:
            yield words("act_news", acts=among(*OF_NEWS))
            yield words("act_secret") * bool(among(*BINDING))
            yield from news_lines(can.news, words)

    def _shape(self) -> Many:
        can = self.can
        variants = [name for name, keys in VARIANTS.items() if keys["act"] in can.acts]
        fields: dict[str, Shape] = {"act": OneOf([*can.acts, *variants])}
        if can.members[1:]:
            fields["to"] = OneOf(can.members)
        fields |= {
            "what": Text(LONGEST_WHAT),
            "place": Text(60),
            "at": Text(20),
            "amount": Number(whole=True),
        }
        if "opine" in can.acts:
            fields["stance"] = VOICED_STANCE
        return Many(Record(fields), 0, MOST_ACTS)

    def _read_act(self, given: dict[str, Any]) -> dict[str, Any]:
        act: dict[str, Any] = {
            key: one_line(value) if isinstance(value, str) else value
            for key, value in given.items()
            if value and isinstance(value, str | int | float) and value == value
        }
        name = str(act.get("act", ""))
        act |= (
            {"act": name}
            if name in self.can.moves
            else VARIANTS.get(name.lower(), {"act": name.lower()})
        )
        if "what" in act:
            act = self._meaning_of(str(act["what"]), act) | act
        if "news" in act:
            act |= news_keys(str(act.pop("news")), act["act"], self.can.news, self.can.claims)
        if act["act"] == "opine":
            act.pop("stance", None)
            act |= voiced_stance(given.get("stance"))
            act["topic"] = topic_meant(str(act.get("topic", "")), self.can.topics) or None
        if "at" in act:
            act |= self._day_and_time(str(act["at"]).casefold())
        return {key: act[key] for key in ("act", "to", *KEYS.get(act["act"], ())) if key in act}

    def _day_and_time(self, at: str) -> dict[str, Any]:
        """From such as "Tuesday 19:00". A weekday is the next one, or today."""
        names = self.words("weekdays").casefold().split()
        days = {name: (number - self.weekday) % len(names) for number, name in enumerate(names)}
        days |= {self.words("today", time="").casefold(): 0, self.words("tomorrow").casefold(): 1}
        for name, day in days.items():
            if name and name in at:
                return {"day": day, "at": time[0] if (time := _TIME.search(at)) else at}
        return {}

    def _meaning_of(self, what: str, act: dict[str, Any]) -> dict[str, Any]:
        """The keys of `Act` that "what" stands for. In a promise, words that name nothing are left out."""
        can, name = self.can, act["act"]
        if name == "attempt":
            like = {text.casefold(): each for each, text in can.attempts.items()}
            amount = act.get("amount")
            difficulty = {"difficulty": amount} if amount in range(1, DIE + 1) else {}
            return {"description": what, "like": like.get(what.casefold()), **difficulty}
        if name not in BINDING:
            return dict.fromkeys(("news", "thing", "purpose", "topic"), what)
        named = {
            "place": can.places,
            "activity": can.activities,
            "thing": list(can.spellings),
            "news": [str(number + 1) for number in range(len(can.news))],
        }
        return {
            key: what for key, names in named.items() if what.casefold() in map(str.casefold, names)
        }
