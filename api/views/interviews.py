"""Putting a question of your own to agents. They do not notice, and the run does not change."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Problem, Rows, TownsfolkError, World
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.reprs import counted, first_few, short_repr
from townsfolk.lookup import rows_of
from townsfolk.minds import Question
from townsfolk.minds.model import REASON, ArchetypeMind, Form, ModelError, ModelMind, Sheet
from townsfolk.minds.model.call import Call
from townsfolk.minds.model.prompt_builder import build_prompt
from townsfolk.minds.model.reply_schema import Record, Text, in_words, shape_of
from townsfolk.minds.model.session import ModelSession
from townsfolk.minds.model.templates import Words
from townsfolk.systems.asking import MODEL, RULES, Minds
from townsfolk.systems.speech.answers import RuleAnswer
from townsfolk.systems.speech.plain_questions import PlainQuestion
from townsfolk.views.agents import AgentView
from townsfolk.views.briefing import WorldBriefing
from townsfolk.views.memories import people_named

MEMORIES_DRAWN_ON, LONGEST_ANSWER, LONGEST_QUESTION = 8, 800, 2_000
ASKED_AT_ONCE = 256


@short_repr
@dataclass(frozen=True)
class Interview:
    agent: str
    question: str
    answer: str
    memories: list[str]
    #: The model's name, or "rules".
    answered_by: str


@dataclass(frozen=True)
class Response:
    agent: str
    role: str | None
    #: None if the model gave no usable answer. `fallback` then says why.
    answer: Any
    reason: str
    fallback: str


@short_repr
class Survey(list[Response]):
    """A row for each agent. `pandas.DataFrame(survey)` makes a frame of it."""

    def _summary(self) -> str:
        answers = [f"{answer}: {count:,}" for answer, count in self.counts().items()]
        return f"{counted(len(self), 'answer')}, {first_few(answers)}"

    def counts(self) -> dict[Any, int]:
        return dict(Counter(response.answer for response in self).most_common())


@dataclass(frozen=True)
class _Inquiry(Question[None]):
    text: str
    #: The name of the prompt, and the shape of the answer.
    prompt: str
    shape: Record
    #: For each agent, those whom the text names.
    people: list[list[int]]


class _InquiryForm(Form[_Inquiry, None]):
    def sheet(self, index: int, words: Words) -> Sheet:
        question, form = self.question, in_words(self.question.shape.fields["answer"])
        task = words(question.prompt, question=question.text, form=form)
        return Sheet(task.splitlines(), question.shape, question.text, question.people[index])


def interview(world: World, who: str | int, text: str, mind: ModelMind | str | None) -> Interview:
    rows = rows_of(world, [who])
    agent, text = AgentView(world, int(world[Agent].entities[rows[0]])), _checked(text)
    if mind is None:
        own = world[Minds].others.get(agent.mind)
        mind = agent.mind if isinstance(own, ModelMind | ArchetypeMind) else RULES
    if mind == RULES:
        recalled = agent.recall(text, 2 * MEMORIES_DRAWN_ON)
        memories = list(dict.fromkeys(memory.text for memory in recalled))[:MEMORIES_DRAWN_ON]
        answer = RuleAnswer(PlainQuestion(world, agent.row, text)).text()
        return Interview(agent.name, text, answer, memories, RULES)
    shape = Record({"answer": Text(LONGEST_ANSWER)})
    [(call, memories)] = _put(world, rows, text, "interview", shape, _model(world, mind))
    if call.reply is None:
        raise ModelError(f"{call.exchange.model!r} gave no usable answer: {call.cause}")
    return Interview(agent.name, text, call.reply["answer"], memories, call.exchange.model)


def survey(
    world: World, text: str, answer: Any, agents: Iterable[str | int] | None, mind: ModelMind | str
) -> Survey:
    rows = np.arange(len(world[Agent])) if agents is None else rows_of(world, agents)
    shape = Record({"reason": REASON, "answer": shape_of(answer)})
    asked = _put(world, rows, _checked(text), "survey", shape, _model(world, mind))
    views = (AgentView(world, entity) for entity in world[Agent].entities[rows].tolist())
    return Survey(
        Response(
            view.name, view.role, (call.reply or {}).get("answer"), call.exchange.reason, call.cause
        )
        for view, (call, _) in zip(views, asked, strict=True)
    )


def _checked(text: str) -> str:
    if not isinstance(text, str) or not 0 < len(text.strip()) <= LONGEST_QUESTION:
        raise TownsfolkError(Problem(f"give from 1 to {LONGEST_QUESTION:,} characters", "question"))
    return text.strip()


def _model(world: World, mind: ModelMind | str) -> ModelMind:
    models = {
        name: each.mind if isinstance(each, ArchetypeMind) else each
        for name, each in world[Minds].others.items()
        if isinstance(each, ModelMind | ArchetypeMind)
    }
    if isinstance(mind, str) and mind not in models:
        raise TownsfolkError(unknown("model mind", mind, models, "mind"))
    return models[mind] if isinstance(mind, str) else mind


def _put(
    world: World, rows: Rows, text: str, prompt: str, shape: Record, mind: ModelMind
) -> Iterator[tuple[Call, list[str]]]:
    """Each agent's call, and the memories that it was shown."""
    # A session of its own keeps this out of the run's journal and figures.
    session, agents = (
        ModelSession(world[ModelSession].rules, world[ModelSession].prompts, {}),
        world[Agent],
    )
    session.own_words = world[ModelSession].own_words
    for start in range(0, len(rows), ASKED_AT_ONCE):
        batch = rows[start : start + ASKED_AT_ONCE]
        question = _Inquiry(
            MODEL,
            agents.entities[batch],
            world.random("inquiry").bits(agents.key[batch]),
            world[Glossary],
            WorldBriefing(world, session),
            text,
            prompt,
            shape,
            [people_named(world, row, text) for row in batch],
        )
        form = _InquiryForm(question, None, mind.manner)
        drawn = max(mind.memories, MEMORIES_DRAWN_ON)
        prompts = [build_prompt(form, i, mind.prompt_tokens, drawn) for i in range(len(batch))]
        calls = mind.calls_for([prompt for prompt, _ in prompts], session, world.clock.tick)
        mind.see_through(calls, session)
        yield from zip(calls, (memories for _, memories in prompts), strict=True)
