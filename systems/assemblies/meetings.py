"""Members are called, debate, and vote. The decision has its effects, and becomes news."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.assemblies import Assemblies, Assembly, Meeting, MeetingResult, Meetings
from townsfolk.components.memory import MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.programs import DECISION
from townsfolk.components.things import label_key
from townsfolk.components.wording import Glossary
from townsfolk.components.work import is_staff
from townsfolk.ecs import Asking, Int32, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.clock import DAY, HAIR, HOUR, MINUTE
from townsfolk.minds.attribution import BY_RULES, Attribution
from townsfolk.systems.action.commitments import commit
from townsfolk.systems.action.planning import weekday_of
from townsfolk.systems.asking import deadline
from townsfolk.systems.assemblies.counting import decision_of
from townsfolk.systems.assemblies.debate import debate
from townsfolk.systems.assemblies.voting import Ballot, ask_members, audience, members_present
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.effects.programs import run
from townsfolk.systems.expressions.batch import batch_of
from townsfolk.systems.expressions.compiler import evaluate
from townsfolk.systems.news.known import ids_by_entity
from townsfolk.systems.news.spreading import news_travels, stale_time
from townsfolk.systems.news.story import start_news_from
from townsfolk.systems.space.known_places import learn_places
from townsfolk.systems.things.values import in_words

#: Members are called this long before a meeting, and set out this long before it.
NOTICE, LEEWAY = 2 * HOUR, 15 * MINUTE
#: The weight of the appointment: above a meal, and below a promise.
ATTENDANCE_WEIGHT = 2.0
VOTE_IMPORTANCE, RESULT_IMPORTANCE = 4, 7


class Counted(NamedTuple):
    """An event: a ballot was counted."""

    assembly: str
    ballots: list[Ballot]
    result: MeetingResult
    text: str


def meetings(world: World) -> Asking:
    for assembly in world[Assemblies].values():
        if meeting := world[Meetings].open.get(assembly.name) or _call(world, assembly):
            yield from debate(world, assembly, meeting)
            if meeting.begins + assembly.seconds < world.clock.tick_end:
                yield from _hold_ballot(world, assembly, meeting)


def cast(meeting: Meeting, ballot: Ballot) -> None:
    meeting.ballots[ballot.agent] = ballot.choice
    if ballot.given_by != BY_RULES:
        meeting.given_by[ballot.agent] = ballot.given_by[:]


def meetings_in_words(world: World, row: int) -> str:
    """A line for prompts: the meetings to which an agent has been called."""
    words, lines = world[Glossary], []
    for name, meeting in world[Meetings].open.items():
        assembly, time = world[Assemblies][name], f"{world.clock.at(meeting.begins):%H:%M}"
        if (
            meeting.begins > world.clock.seconds
            and is_staff(world, assembly.members, np.array([row]))[0]
        ):
            about = {"place": words.place(assembly.place), "question": assembly.question}
            lines.append(words.wording.public.meeting_due.format(time=time, **about))
    return " ".join(lines)


def _call(world: World, assembly: Assembly) -> Meeting | None:
    """If a meeting is near, those who mean to come get an appointment."""
    clock, now = world.clock, world.clock.seconds - HAIR * DAY
    begins = round(now + (assembly.at - now) % DAY, 3)
    if begins - NOTICE >= clock.tick_end or assembly.day not in (None, begins // DAY + 1):
        return None
    if not assembly.weekdays >> int(weekday_of(world, begins)) & 1:
        return None
    rows = where(is_staff(world, assembly.members, np.arange(len(world[Agent]))))
    places = np.full(len(rows), assembly.place)
    learn_places(world, rows, places)
    rows = rows[evaluate(assembly.attends, batch_of(world, rows, place=places))]
    ends = begins + assembly.seconds + max(2 * clock.seconds_per_tick, MINUTE)
    commit(world, rows, begins - LEEWAY, ends, weight=ATTENDANCE_WEIGHT, place=assembly.place)
    return world[Meetings].open.setdefault(assembly.name, Meeting(begins))


def _hold_ballot(world: World, assembly: Assembly, meeting: Meeting) -> Asking:
    """It is counted when all who were there have answered, or the time for late answers is over."""
    if meeting.voters is None:
        rows = members_present(world, assembly)
        meeting.voters, meeting.deadline = world[Agent].entities[rows].tolist(), deadline(world)
        rows = rows[~np.isin(meeting.voters, list(meeting.ballots))]
        for ballot in (yield from ask_members(world, assembly, meeting, rows, final=True)):
            cast(meeting, ballot)
    voters = np.array(meeting.voters, np.int32)
    meeting.voters = voters[world.has(Agent, voters)].tolist()
    if meeting.ballots.keys() >= set(meeting.voters) or world.clock.seconds >= meeting.deadline:
        del world[Meetings].open[assembly.name]
        _count(world, assembly, meeting, meeting.voters)


def _count(world: World, assembly: Assembly, meeting: Meeting, voters: list[int]) -> None:
    """One who has not answered abstains."""
    ballots = [
        Ballot(
            each,
            meeting.ballots.get(each),
            None,
            Attribution(*meeting.given_by.get(each, BY_RULES)),
        )
        for each in voters
    ]
    numbers = [assembly.number(ballot.choice) for ballot in ballots]
    votes = np.array([number for number in numbers if number is not None], float)
    decided = decision_of(votes, assembly.decide, assembly.quorum)
    tally = [
        (assembly.choice(each), count) for each, count in sorted(Counter(votes.tolist()).items())
    ]
    decision = None if decided is None else assembly.choice(decided)
    result = MeetingResult(world.clock.seconds, decision, tally, len(voters), None)
    world[Meetings].results.setdefault(assembly.name, []).append(result)
    _remember_votes(world, assembly, ballots)
    if decided is not None:
        value = label_key(decision) if isinstance(decision, str) else decided
        batch = batch_of(world, place=np.array([assembly.place]))
        batch.values[DECISION] = np.array([value])
        run(assembly.effects, batch)
    text = _result_in_words(world, assembly, result)
    if news_travels(world) and len(there := audience(world, assembly)):
        world.commands.call(
            partial(_announce, world, assembly, result, text, world[Agent].entities[there])
        )
    world.events.emit(Counted(assembly.name, ballots, result, text))


def _remember_votes(world: World, assembly: Assembly, ballots: list[Ballot]) -> None:
    words, phrases = world[Glossary].wording.public, {}
    for choice in dict.fromkeys(ballot.choice for ballot in ballots):
        template = words.abstained if choice is None else words.voted
        text = template.format(question=assembly.question, choice=in_words(choice or 0))
        phrases[choice] = world[Phrases].text(text)
    rows = world.rows(Agent, np.array([ballot.agent for ballot in ballots], np.int32))
    own = np.array([phrases[ballot.choice] for ballot in ballots])
    remember(world, rows, MemoryKind.ACTION, own, place=assembly.place, importance=VOTE_IMPORTANCE)


def _result_in_words(world: World, assembly: Assembly, result: MeetingResult) -> str:
    words, votes = world[Glossary].wording.public, dict(result.votes)
    template = words.decided_by_median if assembly.decide == "median" else words.decided
    return (words.not_decided if result.decision is None else template).format(
        place=world[Glossary].place(assembly.place),
        question=assembly.question,
        choice=in_words(result.decision or 0),
        count=votes.get(result.decision or 0, 0),
        total=sum(votes.values()),
    )


def _announce(
    world: World, assembly: Assembly, result: MeetingResult, text: str, agents: Int32
) -> None:
    """The news of a daily meeting is stale by the next."""
    daily = assembly.day is None and assembly.weekdays.bit_count() > 1
    stale_at = min(stale_time(world), world.clock.seconds + DAY) if daily else stale_time(world)
    about = {"place": assembly.place, "importance": RESULT_IMPORTANCE, "stale_at": stale_at}
    news = start_news_from(world, agents, assembly.name, text, "decision", **about)
    result.news = ids_by_entity(world)[news]
