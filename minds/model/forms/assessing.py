"""The form that asks a model for its stance on a topic, or how far it believes some news."""

from typing import Any

import numpy as np

from townsfolk.components.opinions import STANCE_EDGES
from townsfolk.ecs import NONE, Int64
from townsfolk.minds.model.deferred import Late
from townsfolk.minds.model.forms.form import Form, GroupMenu, Sheet
from townsfolk.minds.model.forms.stances import FULL_STANCE, STANCE
from townsfolk.minds.model.reply_schema import REASON, Number, Record
from townsfolk.minds.model.templates import Words
from townsfolk.minds.public_life import OPINION, Assess, Assessment

#: Models do better with whole numbers than with fractions.
FULL_CREDENCE = 100
BANDS = len(STANCE_EDGES) + 1


class AssessForm(Form[Assess, Assessment]):
    """The rules' answer is not shown, since a model would copy it."""

    def sheet(self, index: int, words: Words) -> Sheet:
        text, matter = self.question.describe(index), self.question.matter
        fields = {"stance": STANCE} if matter == OPINION else {"percent": Number(0, FULL_CREDENCE)}
        task = [words(f"assess_{matter}", text=text)]
        if matter != OPINION:
            name, channel = self.question.source(index)
            source = "source_channel" if channel else "source_teller" if name else "source_own"
            task.append(words(source, name=name, channel=channel))
        return Sheet(task, Record({"reason": REASON, **fields}), text)

    def write(self, index: int, reply: dict[str, Any]) -> None:
        self.answer.value[index] = (
            reply["stance"] / FULL_STANCE if "stance" in reply else reply["percent"] / FULL_CREDENCE
        )

    def meanwhile(self, asked: list[int]) -> Assessment:
        return Assessment(self.question.held.copy())

    def late(self, index: int) -> list[Late]:
        name, value = self.question.names[int(self.question.about[index])], self.answer.value[index]
        if self.question.matter == OPINION:
            kind, fields = "townsfolk:SetOpinion", {"topic": name, "stance": float(value)}
        else:
            kind, fields = "townsfolk:SetBelief", {"news": name, "credence": float(value)}
        return [Late(kind, {"agents": self.agent(index), **fields})]

    def group_menu(self, words: Words) -> GroupMenu:
        """Agents are alike if the rules put them in the same band. One who stays in it is not rounded."""
        question, width = self.question, (1 - self.question.least) / BANDS
        band = ((question.usual - question.least) // width).clip(0, BANDS - 1).astype(np.int64)
        labels: list[str] = (
            list(question.glossary.wording.public.stances)
            if question.matter == OPINION
            else [words(f"likelihood_{each}") for each in range(BANDS)]
        )

        def describe(about: int, band: int) -> str:
            return words(
                f"crowd_{question.matter}", text=question.texts[about], stance=labels[band]
            )

        def answer(drawn: Int64) -> Assessment:
            stays = (drawn == NONE) | (drawn == band)
            return Assessment(
                np.where(stays, question.usual, question.least + (drawn + 0.5) * width)
            )

        return GroupMenu(question.matter, (question.about, band), describe, labels, answer)
