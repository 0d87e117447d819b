"""Speaking against news, and asking minds other than the rules what they believe."""

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.news import EVEN_ODDS, KnownNews, News, Spread
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Asking, Int32, Rows, World
from townsfolk.ecs.arrays import firsts, where
from townsfolk.minds.public_life import BELIEF
from townsfolk.systems.asking import not_on_rules, time_to_think
from townsfolk.systems.dialogue.moves import BuiltInMove, Floor, Made, Offer, open_if
from townsfolk.systems.news.beliefs import DISBELIEF, believed_rival, credence_in, set_credence
from townsfolk.systems.news.known import ids_by_entity, known_news_slots, news_in_words
from townsfolk.systems.news.spreading import change_minds, deny_news, learn_news
from townsfolk.systems.opinions.assessing import ask_to_assess

QUESTION_URGE, DENIAL_URGE = 1.1, 2.0
MOST_IN_A_PROMPT = 3


def assess_beliefs(world: World) -> Asking:
    """Each agent is asked about one story event at a time: the latest that it has not assessed."""
    if not (len(rows := not_on_rules(world)) and time_to_think(world)):
        return
    known, news = world[KnownNews], world[News]
    slots, rows = known.slots(rows)[::-1], rows[known.owners(rows)][::-1]
    items = world.find(News, known.news[slots])
    # A gathering is put to a mind as an invitation.
    due = where(known.unassessed[slots] & news.traced[items] & np.isinf(news.begins[items]))
    if not len(due := due[firsts(rows[due])][::-1]):
        return
    rows, about, held = rows[due], known.news[slots[due]], known.credence[slots[due]]
    ids = ids_by_entity(world)
    texts = {each: (ids[each], news_in_words(world, each)) for each in set(about.tolist())}
    source = known.teller[slots[due]], _channels_read_on(world, rows, about)
    credence = yield from ask_to_assess(world, rows, BELIEF, about, texts, held, held, *source)
    change_minds(world, set_credence(world, rows, about, credence))


def _channels_read_on(world: World, rows: Rows, news: Int32) -> Int32:
    """The phrase that names where each agent first read some traced news, or NONE."""
    spread, channels = world[Spread], np.full(len(rows), NONE, np.int32)
    for entity in np.unique(news).tolist():
        own, told = where(news == entity), spread.span(int(world.find(News, entity)))
        agents = world[Agent].entities[rows[own]]
        _, asked, found = np.intersect1d(agents, spread.agent[told], return_indices=True)
        channels[own[asked]] = spread.channel[told][found]
    return channels


def doubts_in_words(world: World, row: int) -> str:
    """A line for prompts: the latest fresh news that it does not believe."""
    known, template = world[KnownNews], world[Glossary].wording.public.doubts
    own = known.span(row)
    doubted = known.news[own][known.credence[own] <= EVEN_ODDS]
    doubted = doubted[world[News].stale_at[world.find(News, doubted)] > world.clock.seconds]
    texts = (news_in_words(world, each) for each in doubted[-MOST_IN_A_PROMPT:])
    return " ".join(template.format(topic=text) for text in texts)


def _offer_question(world: World, floor: Floor) -> Offer:
    credence = credence_in(world, floor.speaker, floor.last_matter)
    return Offer(open_if((credence >= DISBELIEF) & (credence <= EVEN_ODDS), QUESTION_URGE))


def _offer_denial(world: World, floor: Floor) -> Offer:
    """Its matter is the news that it tells in return, or else that which it denies."""
    told, news, known = floor.last_matter, world[News], world[KnownNews]
    slots = known_news_slots(world, floor.speaker, told)
    if not (doubts := (slots != NONE) & (known.credence[slots] <= EVEN_ODDS)).any():
        return Offer(-np.inf)
    rival = believed_rival(world, floor.speaker, told)
    items, about = world.find(News, rival), (news.phrase, news.subject, news.object, news.place)
    topic, subject, other, place = (np.where(rival == NONE, NONE, each[items]) for each in about)
    urge = open_if(doubts & ((known.credence[slots] < DISBELIEF) | (rival != NONE)), DENIAL_URGE)
    matter = np.where(rival == NONE, told, rival)
    return Offer(urge, (rival != NONE).astype(np.int32), topic, subject, other, place, matter)


def _speak_against(world: World, made: Made) -> None:
    said = made.said.take(made.heard_in)
    corrects = said.topic != NONE
    learn_news(world, made.hearer[corrects], said.matter[corrects], said.speaker[corrects])
    deny_news(world, made.hearer[~corrects], said.matter[~corrects], said.speaker[~corrects])


DOUBT_MOVES = (
    BuiltInMove(
        "question_news", "ask", _offer_question, voices=["plain"], replies_to=["tell_news"]
    ),
    BuiltInMove(
        "deny_news",
        "tell",
        _offer_denial,
        _speak_against,
        ("plain", "correction"),
        replies_to=["tell_news"],
    ),
)
