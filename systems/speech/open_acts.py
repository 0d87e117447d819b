"""What a speaker could do with its own words. It holds only what the speaker knows."""

import numpy as np

from townsfolk.components.activities import EXPLORE, Catalogue, Routine
from townsfolk.components.agents import Agent, KnownPlaces, Position
from townsfolk.components.alliances import Causes
from townsfolk.components.commitments import Requests
from townsfolk.components.conversation import Conversation, Seats, Talker, Transcript
from townsfolk.components.news import EVEN_ODDS, KnownNews, News
from townsfolk.components.opinions import Topics
from townsfolk.components.programs import AGENT
from townsfolk.components.things import Quantities
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Rows, TownsfolkError, World
from townsfolk.ecs.clock import MINUTE
from townsfolk.minds.acts import ACTS, KnownItem, OpenActs
from townsfolk.systems.alliances.membership import is_live
from townsfolk.systems.attempts.proposals import offered_attempts
from townsfolk.systems.commitments.promises import obstacle
from townsfolk.systems.commitments.requests import request_to
from townsfolk.systems.commitments.words import terms_in_words
from townsfolk.systems.dialogue.moves import EngineMove, FreeSpeech, MoveTable
from townsfolk.systems.news.beliefs import news_is_doubted
from townsfolk.systems.news.known import news_in_words
from townsfolk.systems.relationships.feelings import feelings_of, trust_of
from townsfolk.systems.space.kernels.known_places import usable_offers
from townsfolk.systems.speech.acts import ANSWERS, own_moves, question_put_by
from townsfolk.systems.speech.lines import members_beside
from townsfolk.systems.speech.turn import known_news, spellings
from townsfolk.systems.things.values import held_by

MOST_NEWS, MOST_PLACES, MOST_ACTIVITIES, MOST_THINGS = 5, 8, 5, 6


def open_acts(world: World, row: int, moves: dict[str, str]) -> OpenActs:
    if FreeSpeech not in world:
        raise TownsfolkError("this world is without speech, so a line has no acts")
    words, table, conversations = world[Glossary], world[MoveTable], world[Conversation]
    talk, others = (
        int(world.find(Conversation, world[Talker].conversation[row])),
        members_beside(world, row),
    )
    made = int(world[Seats].moves_made[world[Seats].start[talk] + conversations.speaker[talk]])
    news, holds, rows = news_to_speak_of(world, row), held_by(world, AGENT, row), np.array([row])
    asked, can_accept = _asked(world, row, talk, moves)
    promising = table.number("request") != NONE
    is_open = {
        "tell": bool(news) or news_is_doubted(world),
        "opine": table.number("opine") != NONE,
        "deny": bool(news),
        "invite": any(item.gathering for item in news),
        "promise": promising,
        "request": promising,
        "accept": can_accept,
        "refuse": bool(asked),
        "give": bool(holds),
        "attempt": world[FreeSpeech].attempts,
        "praise": not made >> table.number("praise") & 1,
        "insult": not made >> table.number("insult") & 1,
        "propose_alliance": table.number("propose_alliance") != NONE,
    }
    own = {
        name: moves[name]
        for name, n in own_moves(world).items()
        if name in moves and not _is_reaction(table, n)
    }
    agenda, role = conversations.agenda[talk], int(world[Agent].role[row])
    currency = [name for name in (world[Quantities].currency,) if name]
    homes = [words.atlas.dwelling_of(world[Agent].home[each]) for each in (row, others[0])]
    text, spelt = _text_of(world, talk), spellings(world)
    named = [name for form, name in spelt.items() if form in text]
    acquainted = bool(feelings_of(world, rows, others[:1])[1][0])
    return OpenActs(
        acts=list(dict.fromkeys([*(name for name in ACTS if is_open.get(name, True)), *own])),
        members=[words.name(entity) for entity in world[Agent].entities[others]],
        topic=None if agenda == NONE else words.sentence(words.phrases[agenda]),
        lines_left=int(conversations.most_lines[talk] - world[Transcript].size[talk] - 1),
        asked=asked,
        news=news,
        places=_places(world, row, others, text),
        activities=_activities(world, row),
        things=list(dict.fromkeys([*named, *currency, *holds, *world[Quantities].things]))[
            :MOST_THINGS
        ],
        holds=holds,
        spellings=spelt,
        attempts={
            name: kind.description for name, kind in offered_attempts(world, row, others[0]).items()
        },
        moves=own,
        purposes=[c.purpose for c in world[Causes] if c.roles >> role & 1 and is_live(world, c)],
        acquainted=acquainted,
        housemate=homes[0] == homes[1] != NONE,
        home=words.sector(homes[1]) if homes[1] != NONE and acquainted else None,
        trust=float(trust_of(world, rows, others[:1])[0]),
        topics=world[Topics].texts,
        claims=news_is_doubted(world),
    )


def _is_reaction(table: MoveTable, number: int) -> bool:
    """The reply to an attempt is only words."""
    move = table.moves[number]
    return isinstance(move, EngineMove) and move.effect is None


def news_to_speak_of(world: World, row: int) -> list[KnownItem]:
    known, ends, slots = world[KnownNews], world[News].ends, known_news(world, row)
    # What it has just been told comes first, so that it can speak against that.
    slots = slots[(known.time[slots] < world.clock.seconds - 15 * MINUTE).argsort(kind="stable")]
    return [
        KnownItem(
            news_in_words(world, known.news[slot]),
            bool(known.hushed[slot]),
            bool(ends[world.find(News, known.news[slot])] > world.clock.seconds),
            bool(known.credence[slot] <= EVEN_ODDS),
        )
        for slot in slots[:MOST_NEWS]
    ]


def _asked(world: World, row: int, talk: int, moves: dict[str, str]) -> tuple[str, bool]:
    """What waits for the speaker's answer, and whether it could say yes."""
    table, said, words = world[MoveTable], world[Transcript], world[Glossary]
    last = said.span(talk).stop - 1
    move = said.move[last] if said.size[talk] else NONE
    asked = question_put_by(table, move)
    if asked == "invite":
        return news_in_words(world, said.matter[last]), True
    entities = world[Conversation].entities[talk], world[Agent].entities[row]
    if (
        asked != "propose_alliance"
        and Requests in world
        and (request := request_to(world, *entities))
    ):
        able = not any(obstacle(world, row, terms) for terms in request.terms)
        text, *rest = (
            words.listed([terms_in_words(world, terms) for terms in each])
            for each in (request.terms, request.in_return)
            if each
        )
        return words.wording.promises.in_return.format(
            first=text, rest=rest[0]
        ) if rest else text, able
    if asked is None or table.names[table.number(ANSWERS[asked][1])] not in moves:
        return "", False
    is_request = asked == "request"
    text = words.line(said, last) if is_request else words.sentence(words.phrases[said.topic[last]])
    return text, table.names[table.number(ANSWERS[asked][0])] in moves


def _text_of(world: World, talk: int) -> str:
    """All that has been said, in lower case."""
    said = world[Transcript]
    return " ".join(
        world[Glossary].line(said, slot) for slot in said.slots(np.array([talk]))
    ).casefold()


def _places(world: World, row: int, others: Rows, text: str) -> list[str]:
    """Public places: those that were named in the talk, where it stands, and those that it knows."""
    atlas, known = world[Glossary].atlas, world[KnownPlaces]
    theirs = known.place[known.slots(np.array([row, *others]))].tolist()
    named = [place for place in theirs if atlas.names[place].casefold() in text]
    here = atlas.lineage(world[Position].place[row])[:1]
    places = dict.fromkeys([*named, *here, *known.place[known.span(row)].tolist()])
    return [atlas.paths[p] for p in places if atlas.places.household[p] == NONE][:MOST_PLACES]


def _activities(world: World, row: int) -> list[str]:
    """Those of its routine first. What is done only for a need, and not talked of, is left out."""
    catalogue, places, routine = world[Catalogue], world[Glossary].atlas.places, world[Routine]
    table = catalogue.activities
    offered = places.offer_activity[
        usable_offers(world.read(KnownPlaces), row, world.read(Agent), places)
    ]
    usual = [each for each in routine.activity[routine.span(row)].tolist() if each > EXPLORE]
    fit = (table.to_do != NONE) | (np.isinf(table.below).all(axis=1) & ~table.sleep)
    found = dict.fromkeys([*usual, *offered[~table.planned_only[offered]].tolist()])
    return [catalogue.names[each] for each in found if fit[each]][:MOST_ACTIVITIES]
