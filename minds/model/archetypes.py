"""A mind for crowds: a model says how each group behaves, and agents sample from that."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from townsfolk.components.needs import NEEDS
from townsfolk.components.relationships import feeling_band
from townsfolk.ecs import NONE, Array, Float32, Float64, Int64
from townsfolk.ecs.arrays import where
from townsfolk.ecs.clock import DAY, HOUR
from townsfolk.ecs.reprs import short_repr
from townsfolk.minds.alignment import Align
from townsfolk.minds.attribution import sources_of
from townsfolk.minds.briefing import Likeness
from townsfolk.minds.model.call import Call
from townsfolk.minds.model.deferred import Submit
from townsfolk.minds.model.forms.choosing import needs_model
from townsfolk.minds.model.forms.form import Form, Sheet
from townsfolk.minds.model.mind import ModelMind
from townsfolk.minds.model.prompt_builder import build_shared_prompt
from townsfolk.minds.model.reply_schema import REASON, Many, Number, Record, numbered
from townsfolk.minds.model.session import ModelSession, session_of
from townsfolk.minds.model.templates import Words, numbered_lines
from townsfolk.minds.questions import Choice, Choose, Mind, Question
from townsfolk.minds.rules.choosing import softmax_draw
from townsfolk.minds.social import Speak, Utterance

HOURS_IN_A_PERIOD = 4
MAX_SHARES, MAX_LISTED = 8, 60
MOOD_TEMPLATES = {-1: "low_spirits", 1: "high_spirits"}
#: The kind of question, what it is about, and the numbers that make a group.
Group: TypeAlias = tuple[Any, ...]


@short_repr
class ArchetypeMind:
    """A mind that asks a model once per group of similar agents, and caches the answer.

    For choices, agents are grouped by role, strongest goal, most urgent need and time of day. For
    speech, they are grouped by role, mood and feeling for the listener. For opinions, beliefs,
    posts and votes, they are grouped by role and by what the rules would answer. The rules make
    plans and thoughts.
    """

    reuses_replies = True

    def __init__(self, mind: ModelMind | None = None) -> None:
        self.mind = mind or ModelMind()
        self._calls: WeakKeyDictionary[ModelSession, dict[Group, Call]] = WeakKeyDictionary()

    def answer(self, question: Question[Any]) -> Any:
        if isinstance(question, Align):
            return self.mind.answer(question)
        if isinstance(question, Choose):
            return self._choose(question)
        return self._speak(question) if isinstance(question, Speak) else self._pick(question)

    def _pick(self, question: Question[Any]) -> Any:
        """For any other question whose form has a menu for groups."""
        session, words = session_of(question), _words(question)
        form = session.forms.get(type(question), Form)
        if form.group_menu is Form.group_menu:
            return None
        asked, by_rules = np.arange(len(question.agents)), session.rules.answer(question)
        if (menu := form(question, by_rules, self.mind.manner).group_menu(words)) is None:
            _note_sources(question, asked[:0], asked[:0])
            return None
        likeness = question.briefing.likeness(question.agents)

        def describe(role: int, *values: int) -> list[str]:
            return [
                *_role_lines(likeness, role, words),
                menu.describe(*values),
                words("crowd_shares"),
            ]

        columns = likeness.role, *menu.columns
        shares = self._shares(question, columns, describe, menu.labels, words, menu.name)
        _note_sources(question, asked, drawn := _draw(shares * menu.legal, question.luck))
        return menu.answer(drawn)

    def _choose(self, question: Choose) -> Choice | None:
        options, briefing = question.options, question.briefing
        by_rules: Choice = session_of(question).rules.answer(question)
        if not len(asked := where(needs_model(question, by_rules))):
            _note_sources(question, asked, asked)
            return None
        likeness, words = briefing.likeness(question.agents[asked]), _words(question)
        period = int(briefing.clock.seconds % DAY // (HOURS_IN_A_PERIOD * HOUR))
        begins, labels = period * HOURS_IN_A_PERIOD, question.glossary.catalogue.labels

        def describe(role: int, goal: int, need: int, _: int) -> list[str]:
            lines = _role_lines(likeness, role, words)
            if goal != NONE:
                lines.append(words("crowd_goal", text=likeness.goals[goal]))
            if need != NONE:
                lines.append(words("crowd_need", text=words(NEEDS[need])))
            times = {"start": f"{begins:02}:00", "end": f"{begins + HOURS_IN_A_PERIOD:02}:00"}
            return [*lines, words("crowd_choose", **times)]

        columns = likeness.role, likeness.goal, likeness.need, np.full(len(asked), period)
        shares = np.zeros((len(question.agents), len(labels)))
        shares[asked] = self._shares(question, columns, describe, labels, words)
        # An activity is legal if it is among the options. It gets its best-scoring place.
        owner = np.arange(len(question.agents)).repeat(np.diff(options.first))
        ranked = np.argsort(question.scores(), kind="stable")
        best = np.full(shares.shape, NONE)
        best[owner[ranked], options.activity[ranked]] = ranked - options.first[owner[ranked]]
        drawn = _draw(shares * (best != NONE), question.luck)
        _note_sources(question, asked, drawn)
        return Choice(np.where(drawn == NONE, by_rules.option, best[np.arange(len(best)), drawn]))

    def _speak(self, question: Speak) -> Utterance | None:
        legal = question.urge > -np.inf
        if not len(asked := where(legal.sum(axis=1) > 1)):
            _note_sources(question, asked, asked)
            return None
        likeness, words = question.briefing.likeness(question.agents[asked]), _words(question)
        acts, feelings = list(dict.fromkeys(question.acts)), question.glossary.wording.feelings

        def describe(role: int, spirits: int, band: int) -> list[str]:
            mood = [words(MOOD_TEMPLATES[spirits])] if spirits else []
            return [
                *_role_lines(likeness, role, words),
                *mood,
                words("crowd_speak", feeling=feelings[band]),
            ]

        columns = likeness.role, likeness.spirits, feeling_band(question.feeling[asked])
        shares = np.zeros((len(legal), len(acts)))
        shares[asked] = self._shares(question, columns, describe, acts, words)
        # An act's share goes to the move of that act with the highest urge.
        act_of = np.array([acts.index(act) for act in question.acts])
        urges = np.where(act_of == np.arange(len(acts))[:, None, None], question.urge, -np.inf)
        drawn = _draw(shares * (urges.max(axis=2) > -np.inf).T, question.luck)
        by_rules: Utterance = session_of(question).rules.answer(question)
        move = np.where(
            drawn == NONE, by_rules.move, urges.argmax(axis=2)[drawn, np.arange(len(drawn))]
        )
        _note_sources(question, asked, drawn)
        return Utterance(move, question.some_line(move))

    def _shares(
        self,
        question: Question[Any],
        columns: Sequence[Array],
        describe: Callable[..., list[str]],
        labels: Sequence[str],
        words: Words,
        name: str = "",
    ) -> Float64:
        """[agent, label]: the model's shares for each agent's group; all 0 without a reply."""
        mind, session, tick = self.mind, session_of(question), question.briefing.clock.tick
        kind, calls = type(question).__name__, self._calls.setdefault(session, {})
        distinct, which = np.unique(np.column_stack(columns), axis=0, return_inverse=True)
        groups = [(kind, name, *numbers) for numbers in distinct.tolist()]
        listed = labels[:MAX_LISTED]
        entry = Record({"option": numbered(len(listed)), "percent": Number(1, 100, whole=True)})
        schema = Record({"reason": REASON, "shares": Many(entry, min(3, len(listed)), MAX_SHARES)})
        if new := [group for group in groups if group not in calls]:
            sheets = [Sheet([*describe(*g[2:]), *numbered_lines(listed)], schema) for g in new]
            prompts = [
                build_shared_prompt(kind, sheet, words, mind.prompt_tokens) for sheet in sheets
            ]
            new_calls = mind.calls_for(prompts, session, tick)
            # After a resume, a call from an earlier tick is in the journal and already counted.
            uncounted = [
                call for call in new_calls if not (call.done and call.exchange.tick < tick)
            ]
            if mind.deferred:
                mind.send_off(uncounted)
                session.pending_replies += [
                    partial(self._collect, session, call) for call in uncounted
                ]
            else:
                mind.see_through(uncounted, session)
            calls |= zip(new, new_calls, strict=True)
        shares = np.zeros((len(groups), len(labels)))
        for row, group in zip(shares, groups, strict=True):
            for share in (calls[group].reply or {}).get("shares", ()):
                row[share["option"] - 1] += share["percent"]
        return shares[which.ravel()]

    def _collect(self, session: ModelSession, call: Call, now: float, submit: Submit) -> bool:
        if call.done:
            self.mind.conclude([call], session)
        return call.done


def _note_sources(question: Question[Any], asked: Int64, drawn: Int64) -> None:
    """The rules stood in where nothing was drawn: no reply, or none of its shares was legal."""
    sources = sources_of(len(question.agents), asked, drawn[asked] != NONE)
    session_of(question).note_sources(question, sources)


def _words(question: Question[Any]) -> Words:
    return session_of(question).prompts.for_text(question.glossary.atlas.world)


def _role_lines(likeness: Likeness, role: int, words: Words) -> list[str]:
    return [words("crowd_role", text=name)] if (name := likeness.roles[role]) else []


def _draw(shares: Float64, luck: Int64) -> Int64:
    """Draw a column for each row, weighted by its shares; NONE for a row of zeros."""
    logarithms: Float32 = np.log(np.maximum(shares, np.finfo(np.float32).tiny)).astype(np.float32)
    first = np.arange(len(shares) + 1) * shares.shape[1]
    return np.where(shares.any(axis=1), softmax_draw(logarithms.ravel(), first, luck, 1.0), NONE)


def with_model_mind(mind: Mind, change: Callable[[ModelMind], ModelMind]) -> Mind:
    """Apply `change` to a model mind, or to the one behind archetypes. Leave any other as it is."""
    if isinstance(mind, ArchetypeMind):
        mind = copy(mind)
        mind.mind = change(mind.mind)
    return change(mind) if isinstance(mind, ModelMind) else mind
