"""The form that gives a model a menu of moves for its turn in a chat or a bargain."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from townsfolk.components.bargains import HIGHEST_PRICE, Side, price_in_words
from townsfolk.ecs.arrays import where
from townsfolk.minds.model.deferred import Late
from townsfolk.minds.model.forms.form import Form, OptionDisplay, Sheet
from townsfolk.minds.model.forms.packages import PackagePrompt
from townsfolk.minds.model.forms.spoken_line import SpokenLine
from townsfolk.minds.model.reply_schema import InvalidReplyError, Number, Record, Shape, numbered
from townsfolk.minds.model.session import session_of
from townsfolk.minds.model.templates import Words, numbered_lines
from townsfolk.minds.questions import LATER
from townsfolk.minds.social import ARGUMENTS, OFFER, Haggle, Speak, Utterance

MAX_MOVES, LINES_SHOWN = 6, 40
LONGEST_LINE, LONGEST_ARGUMENT = 300, 500


@dataclass(frozen=True)
class _Price:
    """A price field. Its bounds are in the schema, but are checked only for an offer."""

    allowed: Number
    most_tokens = Number.most_tokens

    def schema(self) -> dict[str, Any]:
        high = self.allowed.high
        return Number(self.allowed.low, math.inf if high == HIGHEST_PRICE else high).schema()

    def read(self, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class _BargainReply(Record):
    """The schema of a turn in a bargain. An offer's price must be within the speaker's limit."""

    offer: int
    allowed: Number

    def read(self, value: Any) -> dict[str, Any]:
        values = super().read(value)
        if values.get("move", 1) != self.offer:
            return values | {"price": None}
        try:
            price = Number().read(values["price"])
        except InvalidReplyError as error:
            raise InvalidReplyError(f"price: {error}") from None
        if not self.allowed.low <= price <= self.allowed.high:
            raise InvalidReplyError(f"price: {price:g} is beyond your limit", "beyond_limit")
        return values | {"price": min(max(round(price, 2), self.allowed.low), self.allowed.high)}


class SpeakForm(Form[Speak, Utterance]):
    """Asks for a move and a line. The move sets the effect, such as passing on news."""

    def __init__(self, question: Speak, by_rules: Utterance, manner: OptionDisplay) -> None:
        super().__init__(question, by_rules, manner)
        self._texts: dict[int, str] = {}
        self._prices = np.full(len(question.agents), np.nan)
        self._shown: dict[int, list[int]] = {}

    def sheet(self, index: int, words: Words) -> Sheet:
        question, glossary = self.question, self.question.glossary
        legal = where(question.urge[index] > -np.inf)
        best = legal[np.argsort(-question.urge[index, legal], kind="stable")][:MAX_MOVES]
        haggle = question.haggle if question.haggle and question.haggle.bargaining[index] else None
        # Show every move of a bargain, since hiding one could decide the result.
        display = replace(self.manner, most_options=MAX_MOVES) if haggle else self.manner
        self._shown[index] = display.arrange(best.tolist(), question.luck[index])
        if index in question.packages:
            return self._package_sheet(index, words)
        said, listener = self._said(index, words), int(question.listener[index])
        feeling = glossary.feeling(question.feeling[index])
        if haggle:
            task, schema = self._bargain(index, haggle, words)
            task = task if said else [words("nothing_said"), *task]
        else:
            task, schema = self._chat(index, words)
            if session_of(question).free_speech and (topic := question.open_acts(index).topic):
                said = [words("topic", text=topic), *said]
        task = [words("talking", name=glossary.name(listener), feeling=feeling), *said, *task]
        return Sheet(task, schema, said[-1] if said else glossary.name(listener), [listener])

    def write(self, index: int, reply: dict[str, Any]) -> None:
        self.answer.move[index] = self._shown[index][reply.get("move", 1) - 1]
        self.answer.line[index], self._texts[index] = 0, reply["say"]
        if reply.get("price") is not None:
            self._prices[index] = reply["price"]
        elif reply.get("package") is not None:
            self._prices[index] = reply["package"]

    def result(self) -> Utterance:
        return self.answer._replace(
            texts=self._texts, price=self._prices if self.question.haggle else None
        )

    def meanwhile(self, asked: list[int]) -> Utterance:
        move = self.answer.move.copy()
        move[asked] = LATER
        return self.answer._replace(move=move)

    def late(self, index: int) -> list[Late]:
        fields: dict[str, Any] = {
            "agent": self.agent(index),
            "to": int(self.question.listener[index]),
            "move": self.question.moves[self.answer.move[index]],
            "text": self._texts.get(index),
            "price": None if np.isnan(self._prices[index]) else float(self._prices[index]),
        }
        if (turn := self.question.packages.get(index)) and fields["price"] is not None:
            fields |= {"price": None, "terms": turn.domain.terms(int(fields["price"]))}
        return [Late("townsfolk:Say", fields)]

    def _said(self, index: int, words: Words) -> list[str]:
        slots = range(*self.question.first_said[index : index + 2])[-LINES_SHOWN:]
        return [self._line(slot, words) for slot in slots]

    def _line(self, slot: int, words: Words) -> str:
        said, glossary = self.question.transcript, self.question.glossary
        name, text = glossary.name(said.speaker[slot]), glossary.line(said, slot)
        if np.isnan(said.price[slot]):
            return words("line", name=name, text=text)
        return words("priced_line", name=name, text=text, price=price_in_words(said.price[slot]))

    def _say(self, index: int, longest: int) -> SpokenLine:
        question, name = self.question, self.question.glossary.name
        spoke = question.transcript.speaker[slice(*question.first_said[index : index + 2])]
        others = {int(question.listener[index]), *spoke[-LINES_SHOWN:].tolist()} - {
            self.agent(index)
        }
        return SpokenLine(
            longest, speaker=name(self.agent(index)), others=frozenset(map(name, others))
        )

    def _chat(self, index: int, words: Words) -> tuple[list[str], Record]:
        question, examples = self.question, self.question.describe(index)
        moves = [
            words("move", act=question.acts[move], text=examples[question.moves[move]])
            for move in self._shown[index]
        ]
        say = self._say(index, LONGEST_LINE)
        if len(moves) == 1:
            return [words("speak_only", move=moves[0])], Record({"say": say})
        return [words("speak"), *numbered_lines(moves)], Record(
            {"move": numbered(len(moves)), "say": say}
        )

    def _package_sheet(self, index: int, words: Words) -> Sheet:
        question, glossary, said = self.question, self.question.glossary, self.question.transcript
        assert question.haggle is not None
        prompt, listener = PackagePrompt(question.packages[index], words), question.listener[index]
        acts = [question.acts[move] for move in self._shown[index]]
        lines = [
            prompt.line(
                glossary.name(said.speaker[slot]), glossary.line(said, slot), said.price[slot]
            )
            for slot in range(*question.first_said[index : index + 2])[-LINES_SHOWN:]
        ]
        feeling = glossary.feeling(question.feeling[index])
        task = [
            words("talking", name=glossary.name(listener), feeling=feeling),
            *(lines or [words("nothing_said")]),
            words("lines_left", count=question.haggle.lines_left[index]),
            *prompt.task(acts),
        ]
        reply = prompt.reply(acts, self._say(index, LONGEST_ARGUMENT))
        return Sheet(
            task, reply, glossary.name(listener), [int(listener)], preface=prompt.preface()
        )

    def _bargain(self, index: int, haggle: Haggle, words: Words) -> tuple[list[str], Record]:
        """No example lines are shown, since they would reveal what the rules would offer."""
        question, side = self.question, haggle.side[index]
        acts = [question.acts[move] for move in self._shown[index]]
        best_offer = price_in_words(haggle.standing[index])
        task = [words("lines_left", count=haggle.lines_left[index])]
        fields: dict[str, Shape] = {
            "move": numbered(len(acts)),
            "say": self._say(index, LONGEST_ARGUMENT),
        }
        moves = numbered_lines(words(f"bargain_{act}", price=best_offer) for act in acts)
        if side == Side.NEITHER:
            return [*task, words("discuss"), *moves], Record(fields)
        topic = question.arguments[ARGUMENTS.index("topic"), index, self._shown[index][0]]
        good = question.glossary.sentence(question.glossary.phrases[topic])
        task.append(words("buying" if side == Side.BUYER else "selling", good=good))
        allowed = Number(float(haggle.lowest[index]), float(haggle.highest[index]))
        if haggle.limit[index] in (allowed.low, allowed.high):
            limit = price_in_words(haggle.limit[index])
            task.append(words("at_most" if side == Side.BUYER else "at_least", price=limit))
        fields = {"move": fields["move"], "price": _Price(allowed), "say": fields["say"]}
        return [*task, words("bargain"), *moves], _BargainReply(
            fields, acts.index(OFFER) + 1, allowed
        )
