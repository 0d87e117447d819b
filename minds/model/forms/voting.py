"""The form that asks a model to speak at a meeting, or to vote."""

from typing import Any

import numpy as np

from townsfolk.components.assemblies import ABSTAIN, whole_steps
from townsfolk.ecs import NONE, Int64
from townsfolk.minds.model.deferred import Late
from townsfolk.minds.model.forms.form import Form, GroupMenu, Sheet
from townsfolk.minds.model.forms.speaking import LINES_SHOWN, LONGEST_LINE
from townsfolk.minds.model.forms.spoken_line import SpokenLine
from townsfolk.minds.model.forms.stances import VOICED_STANCE, voiced_stance
from townsfolk.minds.model.reply_schema import REASON, Number, OneOf, Record, Shape
from townsfolk.minds.model.templates import Words
from townsfolk.minds.public_life import ABSTAINS, VOTES, Ballots, Vote
from townsfolk.minds.questions import LATER

#: A group chooses among this many numbers at most.
GROUP_CHOICES = 21


class VoteForm(Form[Vote, Ballots]):
    """The rules' answer is not shown, since a model would copy it."""

    def sheet(self, index: int, words: Words) -> Sheet:
        question, glossary = self.question, self.question.glossary
        if question.options:
            order = self.manner.arrange_all(len(question.options), question.luck[index])
            options = [*(question.options[each] for each in order), ABSTAIN]
            choice: Shape = OneOf(options)
            choices = words("among_options", text=words.joined(options))
        else:
            whole = all(float(each).is_integer() for each in (question.least, question.step))
            choice = Number(question.least, question.most, whole=whole)
            bounds = {key: f"{getattr(question, key):.15g}" for key in ("least", "most", "step")}
            choices = words("on_a_number", **bounds)
        preface = [
            words("meeting", place=glossary.place(question.place), question=question.text),
            choices,
            words(f"by_{question.decide}"),
        ]
        said = [words("line", name=name, text=text) for name, text in question.said[-LINES_SHOWN:]]
        task = [
            *(said or [words("nothing_said")]),
            words("ballot" if question.final else "address"),
        ]
        name, others = (
            glossary.name(self.agent(index)),
            frozenset(name for name, _ in question.said),
        )
        first = (
            {"reason": REASON}
            if question.final
            else {"say": SpokenLine(LONGEST_LINE, speaker=name, others=others - {name})}
        )
        fields: dict[str, Shape] = {**first, "choice": choice}
        if question.topic is not None and not question.final:
            fields["stance"] = VOICED_STANCE
            task.append(words("address_stance", text=question.topic))
        return Sheet(task, Record(fields), question.text, preface=preface)

    def write(self, index: int, reply: dict[str, Any]) -> None:
        (choices, texts, cast, stances), options = self.answer, self.question.options
        assert texts is not None
        assert stances is not None
        assert cast is not None
        cast[index] = ABSTAINS if reply["choice"] == ABSTAIN else VOTES
        if cast[index]:
            choices[index] = options.index(reply["choice"]) if options else reply["choice"]
        if "say" in reply:
            texts[index] = reply["say"]
        if voiced := voiced_stance(reply.get("stance")):
            stances[index] = voiced["stance"]

    def meanwhile(self, asked: list[int]) -> Ballots:
        return Ballots(self.answer.choice.copy(), None, np.full(len(self.question.agents), LATER))

    def late(self, index: int) -> list[Late]:
        (choices, texts, cast, stances), options = self.answer, self.question.options
        choice = options[int(choices[index])] if options else float(choices[index])
        fields = {
            "agent": self.agent(index),
            "assembly": self.question.assembly,
            "choice": choice if cast is None or cast[index] else ABSTAIN,
        }
        if self.question.final:
            return [Late("townsfolk:CastVote", fields)]
        speech = {"text": (texts or {}).get(index), "stance": (stances or {}).get(index)}
        return [Late("townsfolk:TakeFloor", fields | speech)]

    def group_menu(self, words: Words) -> GroupMenu | None:
        """The rules make a crowd's speeches."""
        question, by_rules = self.question, self.answer
        if not question.final:
            return None
        steps = whole_steps(question.least, question.most, question.step)
        count = len(question.options) or min(steps + 1, GROUP_CHOICES)
        values = question.least + np.linspace(0, steps, count).round() * question.step
        # 3 * 0.1 is just over 0.3, and an answer must be within the bounds.
        values = values.round(10).clip(question.least, question.most)
        labels = [*(question.options or (f"{value:.15g}" for value in values)), ABSTAIN]
        nearest = abs(by_rules.choice[:, None] - values).argmin(axis=1)
        usual = np.where(np.isnan(question.usual), count, nearest)

        def answer(drawn: Int64) -> Ballots:
            stays = (drawn == NONE) | (drawn == usual)
            votes = np.where(stays, usual, drawn) < count
            choice = np.where(stays | ~votes, by_rules.choice, values[drawn.clip(0, count - 1)])
            return Ballots(choice, None, votes.astype(np.int64))

        def describe(choice: int) -> str:
            return words("crowd_vote", question=question.text, choice=labels[choice])

        return GroupMenu(question.assembly, (usual,), describe, labels, answer)
