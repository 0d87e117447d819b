"""Why an agent is doing what it is doing."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import numpy as np

from townsfolk.components.activities import Plan
from townsfolk.components.agents import Agent
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Int32, World
from townsfolk.ecs.arrays import positions, where
from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.events import Answer
from townsfolk.inputs.agents import Direct
from townsfolk.minds import LATER, Choice, Choose, OwnChoice, Question
from townsfolk.minds.attribution import BY_INPUT, BY_RULES
from townsfolk.minds.model import Exchange
from townsfolk.systems.action.start_activity import Decided
from townsfolk.systems.attribution import late_attributions, sourced
from townsfolk.views.agents import AgentView
from townsfolk.views.briefing import sections_of
from townsfolk.watchers import Watcher

PLACES = 3


@dataclass(frozen=True)
class Option:
    activity: str
    place: str | None
    text: str
    score: float
    #: How likely the rule mind was to draw it.
    chance: float
    #: The terms that are not 0.
    terms: dict[str, float]


@short_repr
@dataclass(frozen=True)
class Explanation:
    """One decision, and the agent as that tick left it."""

    agent: str
    tick: int
    time: datetime
    #: Who really chose: "rules", another mind, "input" or "host".
    mind: str
    #: None if the answer was "later".
    chosen: Option | None
    #: Best first.
    options: list[Option]
    recalled: list[str]
    role: str | None
    needs: dict[str, float]
    mood: float
    tendency: dict[str, float]
    alignment: dict[str, float]
    #: The importance of what it has not yet reflected on.
    poignancy: float
    talking_with: list[str]
    #: The part of its plan that the choice fulfils, if its mind put that in words.
    plan: str = ""
    #: What passed with a model over this choice. None if none was asked.
    exchange: Exchange | None = None
    #: What extensions say of it in its prompts, by name.
    sections: dict[str, str] = field(default_factory=dict)
    #: Its latest answer to each question that an extension brought, if it was followed.
    answers: list[Answer] = field(default_factory=list)
    #: The mind that should have chosen, if the rules did so instead.
    stood_in_for: str | None = None
    holds: dict[str, int] = field(default_factory=dict)
    #: What was expected of it. None in a log of 0.1.0.
    constraints: dict[str, float] | None = None

    def _summary(self) -> str:
        options = counted(len(self.options), "option")
        return (
            f"{self.agent!r} at {self.time:%a %H:%M}, by {self.mind!r}, of {options}: {self.chosen}"
        )


def choice_among(exchanges: Iterable[Exchange]) -> Exchange | None:
    return next((each for each in list(exchanges) if each.question == Choose.__name__), None)


class Explainer(Watcher):
    """After each tick, `latest` holds the decisions in it of some agents, or of all."""

    def __init__(self, world: World, only: Int32 | None) -> None:
        self._world, self.only = world, only
        self._choices: dict[int, dict[str, Any]] = {}
        self.latest: list[Explanation] = []

    def answered(self, question: Question[Any], answer: Any, by_rules: bool) -> None:
        if isinstance(question, Choose):
            given_by = each.attributions() if (each := sourced(self._world, question)) else None
            for index in self._wanted(question.agents):
                self._choices[int(question.agents[index])] = {
                    **_choice(question, answer, index),
                    **(given_by[index] if given_by else BY_RULES)._asdict(),
                    "plan": self._planned(question, answer, index),
                }

    def after_tick(self) -> None:
        world = self._world
        late = late_attributions(world, Direct.__name__, Choose)
        for decided in world.events[Decided]:
            entities = world[Agent].entities[decided.agent]
            for index in self._wanted(entities):
                if int(entities[index]) not in self._choices:
                    told = _option(
                        world[Glossary], decided.activity[index], decided.place[index], {}, 1.0
                    )
                    self._choices[int(entities[index])] = {
                        **late.get(int(entities[index]), BY_INPUT)._asdict(),
                        "chosen": told,
                        "options": [told],
                        "recalled": [],
                    }
        choices, self._choices = self._choices, {}
        self.latest = [
            _explanation(AgentView(world, e), choice)
            for e, choice in choices.items()
            if world.has(Agent, e)
        ]

    def _planned(self, question: Choose, answer: Choice, index: int) -> str:
        options, words = question.options, question.glossary
        block = options.block[options.first[index] + answer.option[index]]
        # An invitation in the talk since then may have moved the plan's slots.
        plan, own = self._world[Plan], self._world[Plan].span(options.rows[index])
        if (
            answer.option[index] == LATER
            or not own.start <= block < own.stop
            or plan.words[block] == NONE
        ):
            return ""
        return words.sentence(words.phrases[plan.words[block]])

    def _wanted(self, entities: Int32) -> list[int]:
        return list(
            range(len(entities))
            if self.only is None
            else where(positions(self.only, entities) != NONE)
        )


def _option(
    words: Glossary, activity: int, place: int, terms: dict[str, float], chance: float
) -> Option:
    address = None if place == NONE else words.atlas.address(place)
    kept = {name: round(value, PLACES) for name, value in terms.items() if round(value, PLACES)}
    return Option(
        words.catalogue.names[activity],
        address,
        words.doing(activity, place),
        round(sum(terms.values()), PLACES),
        round(chance, PLACES),
        kept,
    )


def _choice(question: Choose, answer: Choice | OwnChoice, index: int) -> dict[str, Any]:
    words, own = question.glossary, slice(*question.options.first[index : index + 2])
    activities, places = (
        question.options.activity[own].tolist(),
        question.options.place[own].tolist(),
    )
    table = np.array([term[own] for term in question.terms.values()], float).reshape(
        len(question.terms), len(places)
    )
    odds = np.exp((table.sum(axis=0) - table.sum(axis=0).max()) / question.temperature)
    options = [
        _option(words, activity, place, dict(zip(question.terms, terms, strict=True)), chance)
        for activity, place, terms, chance in zip(
            activities, places, table.T.tolist(), (odds / odds.sum()).tolist(), strict=True
        )
    ]
    if isinstance(answer, OwnChoice) and answer.texts.get(index) and answer.option[index] != LATER:
        options[answer.option[index]] = replace(
            options[answer.option[index]], text=answer.texts[index]
        )
    return {
        "chosen": None if answer.option[index] == LATER else options[answer.option[index]],
        "options": sorted(options, key=lambda option: -option.score),
        "recalled": [
            words.memory(question.recalled, slot)
            for slot in range(*question.first_recalled[index : index + 2])
        ],
    }


def _explanation(agent: AgentView, choice: dict[str, Any]) -> Explanation:
    clock = agent.world.clock
    return Explanation(
        agent=agent.name,
        tick=clock.tick - 1,
        time=clock.at(clock.seconds - clock.seconds_per_tick),
        **choice,
        role=agent.role,
        needs={need: round(level, 1) for need, level in agent.needs.items()},
        mood=round(agent.mood.value, PLACES),
        tendency=agent.tendency,
        alignment=agent.alignment,
        constraints=agent.constraints,
        poignancy=agent.poignancy,
        talking_with=agent.talking_with,
        sections=sections_of(agent.world, agent.row),
        holds=dict(agent.holds),
    )
