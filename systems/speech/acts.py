"""Each act is checked against the world, and becomes a move or a deed of its own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.alliances import Alliance, Causes
from townsfolk.components.commitments import Requests
from townsfolk.components.conversation import Conversation, Seats
from townsfolk.components.memory import MemoryKind
from townsfolk.components.news import KnownNews, News
from townsfolk.components.phrases import Phrases
from townsfolk.components.programs import AGENT
from townsfolk.components.wording import Glossary, fill
from townsfolk.ecs import NONE, Rows, TownsfolkError, World
from townsfolk.ecs.errors import unknown
from townsfolk.minds.acts import ACTS, KINDNESS, Act, as_infinitive
from townsfolk.systems.alliances.membership import alliance_of, can_join, is_live, purpose_of
from townsfolk.systems.attempts.dice import roll
from townsfolk.systems.attempts.proposals import offered_attempts, own_attempt
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.commitments.gifts import give
from townsfolk.systems.commitments.promises import obstacle, tell_secret
from townsfolk.systems.commitments.requests import request_to
from townsfolk.systems.dialogue.moves import BuiltInMove, FreeSpeech, Move, MoveTable
from townsfolk.systems.news.gatherings import answer_invitation
from townsfolk.systems.news.known import known_news_slots, news_in_words
from townsfolk.systems.news.spreading import deny_news
from townsfolk.systems.opinions.stances import set_stances
from townsfolk.systems.speech.claims import require_claims, tell_claim
from townsfolk.systems.speech.promising import make_promise, make_request
from townsfolk.systems.speech.turn import (
    CheckedAct,
    SpeakingTurn,
    news_named,
    refuse,
    thing_named,
    topic_named,
)
from townsfolk.systems.things.values import Holders, values_of

#: The acts that built-in moves stand for. Small talk stands for none.
ACT_OF_MOVE = {
    **dict.fromkeys(("raise_agenda", "ask_after", "ask_what"), "ask"),
    **dict.fromkeys(("accept_invitation", "accept_alliance", "agree"), "accept"),
    **dict.fromkeys(("decline_invitation", "refuse_alliance", "decline"), "refuse"),
    **dict.fromkeys(("opine", "answer_opinion"), "opine"),
    **{"deny_news": "deny", "tell_news": "tell", "retort": "insult", "storm_off": "leave"},
    **{
        name: name
        for name in ("request", "praise", "insult", "invite", "propose_alliance", "leave")
    },
}
#: For each move that asks for a yes or a no, the moves that give them.
ANSWERS = {
    "request": ("agree", "decline"),
    "invite": ("accept_invitation", "decline_invitation"),
    "propose_alliance": ("accept_alliance", "refuse_alliance"),
}
DENIAL_IMPORTANCE = 6


def acts_of(move: Move) -> list[str]:
    if not isinstance(move, BuiltInMove):
        return ["attempt" if move.act == "attempt" else move.name]
    return [ACT_OF_MOVE[move.name]] if move.name in ACT_OF_MOVE else []


def question_put_by(table: MoveTable, move: int) -> str | None:
    """The key of `ANSWERS` that a move is, if it asks for a yes or a no."""
    return next((name for name in ANSWERS if table.number(name) == move != NONE), None)


def own_moves(world: World) -> dict[str, int]:
    """The moves of extensions and attempts. Each is an act of its own name."""
    moves = enumerate(world[MoveTable].moves)
    return {move.name: number for number, move in moves if not isinstance(move, BuiltInMove)}


def deed_of(turn: SpeakingTurn, act: Act, to: int) -> CheckedAct:
    """Raise `TownsfolkError` if the speaker could not do it."""
    own, name = own_moves(turn.world), act.act.casefold()
    if (number := own.get(act.act)) is not None and (
        name not in ACTS or number in (turn.legal or ())
    ):
        return _legal(turn, number, to)
    if name not in ACTS:
        raise TownsfolkError(unknown("act", act.act, [*ACTS, *own], "act"))
    return _DEEDS[name](turn, act, to)


def _legal(turn: SpeakingTurn, move: int, to: int) -> CheckedAct:
    if turn.legal is None:
        return CheckedAct(move)
    if move not in turn.legal or to != turn.others[0]:
        refuse("it is not open now")
    return CheckedAct(move, turn.legal[move])


def _once(name: str, turn: SpeakingTurn, act: Act, to: int) -> CheckedAct:
    """Praise and insults count once in a conversation."""
    move, seats = turn.move(name), turn.world[Seats]
    if turn.talk != NONE:
        seat = seats.start[turn.talk] + turn.world[Conversation].speaker[turn.talk]
        if seats.moves_made[seat] >> move & 1 or turn.spent[name]:
            refuse("it counts once in a conversation")
    turn.spent[name] += 1
    return CheckedAct(move)


def _tell(turn: SpeakingTurn, act: Act, to: int) -> CheckedAct:
    if act.text is not None and act.news is None and act.act.casefold() == "tell":
        return _claim(turn, act.text)
    world, entity = turn.world, news_named(turn, act.news)
    news, item = world[News], int(world.find(News, entity))
    is_gathering = news.ends[item] > world.clock.seconds
    if (inviting := act.act.casefold() == "invite") and not is_gathering:
        refuse("that news is of no gathering to come; to meet somebody, use `request`", "news")
    if turn.spent[f"deny {entity}"]:
        refuse("the line denies it")
    about = news.phrase[item], news.subject[item], news.object[item], news.place[item], entity
    # Whether it was a secret from the hearers must be judged before they learn it.
    breach = tell_secret(world, turn.entity(turn.speaker), entity, turn.others)
    return CheckedAct(turn.move("invite" if inviting else "tell_news"), about, breach)


def _claim(turn: SpeakingTurn, text: str) -> CheckedAct:
    world = turn.world
    require_claims(world, text)
    hearers = world[Agent].entities[turn.others]
    told = partial(tell_claim, world, turn.entity(turn.speaker), text, hearers)
    return CheckedAct(then=partial(world.structurally, told))


def _opine(turn: SpeakingTurn, act: Act, to: int) -> CheckedAct:
    world, rows, topic = turn.world, np.array([turn.speaker]), np.array([topic_named(turn, act)])
    if turn.spent["opine"]:
        refuse("a line holds one opinion")
    turn.spent["opine"] += 1
    # The move's effect reads the stance, and runs before `then` would. A mere check has no `legal`.
    if act.stance is not None and turn.legal is not None:
        set_stances(world, rows, topic, act.stance)
    answers = turn.last_move == turn.move("opine") and turn.last_matter == topic[0]
    move = turn.move("answer_opinion" if answers else "opine")
    return CheckedAct(move, (NONE, NONE, NONE, NONE, int(topic[0])))


def _deny(turn: SpeakingTurn, act: Act, to: int) -> CheckedAct:
    """The hearers remember the denial. It counts against the news with those who know that."""
    world, entity, speaker = turn.world, news_named(turn, act.news), turn.entity(turn.speaker)
    turn.spent[f"deny {entity}"] += 1
    rows = np.append(turn.speaker, turn.others)
    own, *theirs = known_news_slots(world, rows, np.full(len(rows), entity)).tolist()
    # To deny a secret must not spell it out to those who have not heard it.
    hearers = turn.others[np.array(theirs) != NONE] if world[KnownNews].hushed[own] else turn.others
    text = fill(world[Glossary].wording.denied, topic=news_in_words(world, entity))

    def then() -> None:
        kind, phrase = MemoryKind.CONVERSATION, world[Phrases].template(text)
        remember(
            world,
            hearers,
            kind,
            phrase,
            subject=speaker,
            source=speaker,
            importance=DENIAL_IMPORTANCE,
        )
        deny_news(world, hearers, np.full(len(hearers), entity), np.full(len(hearers), speaker))

    return CheckedAct(then=then)


def _answer(yes: bool, turn: SpeakingTurn, act: Act, to: int) -> CheckedAct:
    if turn.legal is None:
        return CheckedAct()
    world, table = turn.world, turn.world[MoveTable]
    if turn.spent["answer"]:
        refuse("the line has answered already")
    turn.spent["answer"] += 1
    asked = question_put_by(table, turn.last_move)
    talk, speaker = int(world[Conversation].entities[turn.talk]), turn.entity(turn.speaker)
    if asked == "invite":
        keys = turn.speaker, turn.last_matter, turn.entity(turn.others[0]), yes
        return CheckedAct(
            turn.move(ANSWERS[asked][not yes]), then=partial(answer_invitation, world, *keys)
        )
    if (
        asked != "propose_alliance"
        and Requests in world
        and (request := request_to(world, talk, speaker))
    ):
        for each in request.terms if yes else ():
            if why := obstacle(world, turn.speaker, each):
                refuse(why)
        return CheckedAct(turn.move(ANSWERS["request"][not yes]))
    if asked is None:
        refuse("nothing was asked")
    return _legal(turn, turn.move(ANSWERS[asked][not yes]), turn.others[0])


def _give(turn: SpeakingTurn, act: Act, to: int) -> CheckedAct:
    world, rows = turn.world, np.array([turn.speaker])
    if act.thing is None:
        refuse("say what is given", "thing")
    thing = thing_named(world, act.thing)
    held = int(values_of(world, thing, Holders(AGENT, rows))[0]) - turn.spent[f"give {thing}"]
    if held < act.amount:
        refuse(f"{turn.name(turn.speaker)} has only {held:,} of {thing!r}", "amount")
    turn.spent[f"give {thing}"] += act.amount
    return CheckedAct(then=partial(give, world, rows, np.array([to]), thing, act.amount))


def _attempt(turn: SpeakingTurn, act: Act, to: int) -> CheckedAct:
    world, like = turn.world, None
    if not world[FreeSpeech].attempts:
        refuse("this world is without attempts")
    if act.description is None:
        refuse("say what is tried", "description")
    if turn.spent["attempt"]:
        refuse("a line holds one attempt")
    if act.like is not None:
        if act.like not in (offered := offered_attempts(world, turn.speaker, to)):
            raise TownsfolkError(unknown("offered attempt", act.like, offered, "like"))
        like = offered[act.like]
    turn.spent["attempt"] += 1
    kind = own_attempt(
        world, as_infinitive(act.description), "🎲", act.difficulty, KINDNESS[act.intent], like
    )
    kind = replace(kind, narrated=False)
    aimed = kind.target_roles if like else act.to is not None or act.intent != "neither"
    return CheckedAct(
        then=partial(roll, world, kind, np.array([turn.speaker]), np.array([to]) if aimed else None)
    )


def _propose_alliance(turn: SpeakingTurn, act: Act, to: int) -> CheckedAct:
    world, move = turn.world, turn.move("propose_alliance")
    if act.purpose is None:
        refuse("say what the alliance is for", "purpose")
    purpose, pair = as_infinitive(act.purpose), (np.array([turn.speaker]), np.array([to]))
    number = _cause_for(world, purpose, act.secret, *pair)
    if number == NONE or not can_join(world, *pair, number)[0]:
        refuse(f"{turn.name(turn.speaker)} and {turn.name(to)} cannot ally for that")
    topic = world[Phrases].text(world[Causes][number].purpose or purpose) if turn.legal else NONE
    return CheckedAct(move, (topic, NONE, NONE, NONE, number))


def _cause_for(world: World, purpose: str, secret: bool, host: Rows, guest: Rows) -> int:
    """The world's cause with that purpose, the host's own alliance for it, or else a free one."""
    free, roles = NONE, world[Agent].role[[*host, *guest]].tolist()
    for number, cause in enumerate(world[Causes]):
        if not cause.is_own:
            if purpose.casefold() in (cause.purpose.casefold(), cause.name.casefold()):
                allowed = all(cause.roles >> role & 1 for role in roles) and is_live(world, cause)
                return number if allowed else NONE
        elif (row := int(world.find(Alliance, alliance_of(world, host, number)[0]))) != NONE:
            if purpose_of(world, row).casefold() == purpose.casefold():
                return number
        elif free == NONE and secret == (cause.kind == "secret"):
            free = number if alliance_of(world, guest, number)[0] == NONE else NONE
    return free


_DEEDS: dict[str, Callable[[SpeakingTurn, Act, int], CheckedAct]] = {
    "ask": lambda *_: CheckedAct(),
    "tell": _tell,
    "deny": _deny,
    "promise": make_promise,
    "request": make_request,
    "accept": partial(_answer, True),
    "refuse": partial(_answer, False),
    "give": _give,
    "attempt": _attempt,
    "praise": partial(_once, "praise"),
    "insult": partial(_once, "insult"),
    "invite": _tell,
    "propose_alliance": _propose_alliance,
    "opine": _opine,
    "leave": lambda turn, *_: CheckedAct(turn.move("leave")),
}
