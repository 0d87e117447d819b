"""Members speak in turn. All who are there hear them."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.assemblies import Assembly, FloorSpeech, Meeting
from townsfolk.components.memory import MemoryKind
from townsfolk.components.news import KnownNews, Story
from townsfolk.components.opinions import Topics
from townsfolk.components.phrases import Phrases
from townsfolk.components.wording import Glossary, fill
from townsfolk.ecs import NONE, Asking, World
from townsfolk.systems.assemblies.voting import Ballot, ask_members, audience, members_present
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.news.known import claims_by_id, news_in_words
from townsfolk.systems.news.spreading import learn_news
from townsfolk.systems.opinions.stances import (
    hear_stances,
    set_stances,
    stances_in_words,
    stances_of,
)
from townsfolk.systems.speech.turn import tellable_news
from townsfolk.systems.things.values import in_words

#: Of a speech by the rules, and of one in a mind's own words.
SPEECH_IMPORTANCE, OWN_SPEECH_IMPORTANCE = 3, 5


class Addressed(NamedTuple):
    """An event: a member spoke."""

    assembly: str
    speech: Ballot


def debate(world: World, assembly: Assembly, meeting: Meeting) -> Asking:
    """The turns are spread evenly over the meeting. Each goes by lot to one who has not spoken."""
    turns = assembly.rounds * assembly.speakers
    elapsed = (world.clock.tick_end - meeting.begins) / assembly.seconds
    while meeting.turns < turns and (meeting.turns + 1) / (turns + 1) < elapsed:
        if meeting.turns % assembly.speakers == 0:
            meeting.spoken = []
        meeting.turns += 1
        rows, agents = members_present(world, assembly), world[Agent]
        if len(rows := rows[~np.isin(agents.entities[rows], meeting.spoken)]):
            lot = world.random(f"floor of {assembly.name}").bits(agents.key[rows] ^ meeting.turns)
            rows = rows[[lot.argmin()]]
            meeting.spoken.append(int(agents.entities[rows[0]]))
            for speech in (yield from ask_members(world, assembly, meeting, rows, final=False)):
                speak(world, assembly, meeting, speech)


def speak(world: World, assembly: Assembly, meeting: Meeting, speech: Ballot) -> None:
    """With a topic, the hearers hear the stance that the speech voices."""
    rows, hearers = world.rows(Agent, np.array([speech.agent])), audience(world, assembly)
    others, news = hearers[hearers != rows[0]], NONE
    side, stance = _side_of(assembly, speech), None
    if assembly.topic != NONE:
        if speech.stance is not None:
            set_stances(world, rows, assembly.topic, speech.stance)
        held = float(stances_of(world, rows, assembly.topic)[0])
        # One who votes against its own stance, as for a rumour, keeps that stance to itself.
        if speech.stance is not None or held * side >= 0:
            stance, side = held, held
            topic = np.full(len(others), assembly.topic)
            hear_stances(world, others, topic, np.full(len(others), stance, np.float32))
    if (text := speech.text) is None:
        news = _news_on_topic(world, assembly, int(rows[0]), side)
        text = _in_words(world, assembly, speech, news, stance)
    if news != NONE:
        learn_news(world, others, np.full(len(others), news), speech.agent)
    remember(
        world,
        hearers,
        np.where(hearers == rows[0], MemoryKind.ACTION, MemoryKind.CONVERSATION),
        world[Phrases].template(fill(world[Glossary].wording.public.spoke, topic=text)),
        subject=speech.agent,
        place=assembly.place,
        source=np.where(hearers == rows[0], NONE, speech.agent),
        importance=SPEECH_IMPORTANCE if speech.text is None else OWN_SPEECH_IMPORTANCE,
    )
    meeting.speeches.append(FloorSpeech(speech.agent, text))
    world.events.emit(Addressed(assembly.name, speech._replace(text=text)))


def _side_of(assembly: Assembly, speech: Ballot) -> float:
    """Above 0 if the choice is for the topic, and below if it is against."""
    number = assembly.number(speech.choice)
    # A number that an expression gives may lie anywhere in the range, so it shows no side.
    if number is None or (assembly.usual is not None and not assembly.options):
        return 0
    above_middle = number - (assembly.least + assembly.most) / 2
    return -above_middle if assembly.options else above_middle


def _news_on_topic(world: World, assembly: Assembly, row: int, side: float) -> int:
    """The most important that a speaker would tell and that is on one side, or NONE."""
    if assembly.topic == NONE or Story not in world:
        return NONE
    topic, fired = world[Topics][assembly.topic].name, world[Story].fired
    claims = claims_by_id(world).items()
    bearing = {
        fired.get(id_) for id_, own in claims if own.topic == topic and own.stance * side >= 0
    }
    known = world[KnownNews].news[tellable_news(world, row)].tolist()
    return next((news for news in known if news in bearing), NONE)


def _in_words(
    world: World, assembly: Assembly, speech: Ballot, news: int, stance: float | None
) -> str:
    words, rows = world[Glossary], world.rows(Agent, np.array([speech.agent]))
    luck, public = world.random("speech").bits(world[Agent].key[rows]), words.wording.public
    lines = public.undecided if speech.choice is None else public.argued
    text = lines[int(luck[0]) % len(lines)].format(topic=in_words(speech.choice or 0))
    if news != NONE:
        return public.sentences.format(first=news_in_words(world, news), rest=text)
    if stance is not None:
        topic = np.array([assembly.topic])
        [phrase] = stances_in_words(world, topic, np.array([stance]), luck >> 8)
        return public.sentences.format(first=words.sentence(words.phrases[phrase]), rest=text)
    return text
