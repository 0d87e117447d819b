"""Asking a model for its turn in a conversation."""

from typing import Any

import numpy as np

from townsfolk.ecs.arrays import where
from townsfolk.minds.model.desk import Late
from townsfolk.minds.model.form import Form, Manner, Sheet
from townsfolk.minds.model.prompting import Words, numbered_lines
from townsfolk.minds.model.shapes import Record, Shape, Text, numbered
from townsfolk.minds.questions import LATER
from townsfolk.minds.social import Speak, Utterance

MOST_MOVES, LINES_SHOWN, LONGEST_LINE = 6, 8, 300


class SpeakForm(Form[Speak, Utterance]):
    """The move says what a turn does, such as passing on news. The words are the model's own."""

    def __init__(self, question: Speak, by_rules: Utterance, manner: Manner) -> None:
        self._texts: dict[int, str] = {}
        super().__init__(question, by_rules, manner)
        self._shown: dict[int, list[int]] = {}

    def sheet(self, index: int, words: Words) -> Sheet:
        question, glossary = self.question, self.question.glossary
        listener, examples = int(question.listener[index]), question.describe(index)
        legal = where(question.urge[index] > -np.inf)
        best = legal[np.argsort(-question.urge[index, legal], kind="stable")][:MOST_MOVES]
        self._shown[index] = shown = self.manner.arrange(best.tolist(), question.luck[index])
        said = [
            words(
                "line",
                name=glossary.name(question.transcript.speaker[slot]),
                text=glossary.line(question.transcript, slot),
            )
            for slot in range(*question.first_said[index : index + 2])[-LINES_SHOWN:]
        ]
        feeling = glossary.feeling(question.feeling[index])
        task = [words("talking", name=glossary.name(listener), feeling=feeling), *said]
        moves = [
            words("move", act=question.acts[move], text=examples[question.moves[move]])
            for move in shown
        ]
        fields: dict[str, Shape] = {"say": Text(LONGEST_LINE)}
        if len(shown) > 1:
            task += [words("speak"), *numbered_lines(moves)]
            fields = {"move": numbered(len(shown)), **fields}
        else:
            task.append(words("speak_only", move=moves[0]))
        cue = said[-1] if said else glossary.name(listener)
        return Sheet(task, Record(fields), cue, [listener])

    def write(self, index: int, reply: dict[str, Any]) -> None:
        self.answer.move[index] = self._shown[index][reply.get("move", 1) - 1]
        self.answer.line[index], self._texts[index] = 0, reply["say"]

    def result(self) -> Utterance:
        return self.answer._replace(texts=self._texts)

    def meanwhile(self, asked: list[int]) -> Utterance:
        move = self.answer.move.copy()
        move[asked] = LATER
        return self.answer._replace(move=move)

    def late(self, index: int) -> list[Late]:
        fields = {
            "agent": self.agent(index),
            "to": int(self.question.listener[index]),
            "move": self.question.moves[self.answer.move[index]],
            "text": self._texts.get(index),
        }
        return [Late("Say", fields)]
