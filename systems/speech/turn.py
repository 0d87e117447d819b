"""A line whose acts are being checked, and finding what their keys name."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

import numpy as np

from townsfolk.components.agents import Agent, full_name
from townsfolk.components.news import EVEN_ODDS, KnownNews, News, Story
from townsfolk.components.opinions import Topics
from townsfolk.components.things import Quantities
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Problem, Rows, TownsfolkError, World
from townsfolk.ecs.errors import unknown
from townsfolk.minds.acts import Act
from townsfolk.systems.dialogue.moves import MoveTable
from townsfolk.systems.news.known import news_in_words


class CheckedAct(NamedTuple):
    """What an act comes to: a move with the arguments of its line, something else to do, or both."""

    move: int = NONE
    about: tuple[int, ...] = (NONE,) * 5
    then: Callable[[], object] | None = None


@dataclass
class SpeakingTurn:
    """A line whose acts are being checked. Agents are rows."""

    world: World
    speaker: int
    #: The others in the conversation, with the listener first.
    others: Rows
    #: The conversation's row, the last line, and the legal moves with their arguments. A line that
    #: is checked before its turn has none of them.
    talk: int = NONE
    last_move: int = NONE
    last_matter: int = NONE
    legal: dict[int, tuple[int, ...]] | None = None
    #: What the line's earlier acts have used up.
    spent: Counter[str] = field(default_factory=Counter)

    def entity(self, row: int) -> int:
        return int(self.world[Agent].entities[row])

    def name(self, row: int) -> str:
        return self.world[Glossary].name(self.entity(row))

    def addressee(self, to: str | int | None) -> int:
        if to is None:
            return int(self.others[0])
        names = {self.name(row): int(row) for row in self.others}
        name = full_name(to, names) if isinstance(to, str) else self.world[Glossary].name(to)
        if name == self.name(self.speaker) or to == self.name(self.speaker):
            refuse("an act is to somebody else", "to")
        if name not in names:
            refuse(f"{name} is not in the conversation", "to")
        return names[name]

    def move(self, built_in: str) -> int:
        if (number := self.world[MoveTable].number(built_in)) == NONE:
            refuse("this world leaves out the feature that it needs")
        return number


def known_news(world: World, row: int) -> Rows:
    """The slots in `KnownNews` of what is still fresh, the most important first."""
    known, news = world[KnownNews], world[News]
    slots = known.slots(np.array([row]))
    items = world.find(News, known.news[slots])
    fresh = news.stale_at[items] > world.clock.seconds
    order = np.lexsort((-known.time[slots[fresh]], -news.importance[items[fresh]].astype(int)))
    return slots[fresh][order]


def tellable_news(world: World, row: int) -> Rows:
    """Those of `known_news` that the rules would tell: believed, no secret, and not to its shame."""
    known, news, slots = world[KnownNews], world[News], known_news(world, row)
    items = world.find(News, known.news[slots])
    shameful = (news.subject[items] == known.entities[row]) & (news.valence[items] < 0)
    tellable: Rows = slots[~known.hushed[slots] & (known.credence[slots] > EVEN_ODDS) & ~shameful]
    return tellable


def refuse(message: str, key: str = "") -> NoReturn:
    raise TownsfolkError(Problem(message, key))


def news_named(turn: SpeakingTurn, name: str | None) -> int:
    """The entity of news that the speaker knows."""
    world = turn.world
    if name is None:
        refuse("say which news, by the id of its story or by its sentence", "news")
    known = world[KnownNews].news[known_news(world, turn.speaker)].tolist()
    names = {news_in_words(world, entity).casefold(): entity for entity in reversed(known)}
    if Story in world:
        names |= {id_.casefold(): each for id_, each in world[Story].fired.items() if each in known}
    if name.casefold() not in names:
        message = f"{turn.name(turn.speaker)} knows no such news: {name!r}"
        raise TownsfolkError(Problem(message, "news", mend="To `tell` a new claim, give `text`."))
    return int(names[name.casefold()])


def topic_named(turn: SpeakingTurn, act: Act) -> int:
    """A world's only topic need not be named."""
    names = turn.world[Topics].names
    if act.topic is None and len(names) != 1:
        refuse("say on which topic" if names else "this world has no topics", "topic")
    return 0 if act.topic is None else names.index(spelt("topic", act.topic, names))


def spelt(kind: str, given: str, names: list[str]) -> str:
    if found := [name for name in names if name.casefold() == given.casefold()]:
        return given if given in names else found[0]
    raise TownsfolkError(unknown(kind, given, names, kind))


def spellings(world: World) -> dict[str, str]:
    """For each way to name a thing, in lower case, its name: "loaves", "a loaf" and "loaf" are bread."""
    things = world[Quantities].things
    forms = {
        form.casefold(): name
        for name, thing in things.items()
        for form in (thing.one.partition(" ")[2], thing.one, thing.many)
        if form
    }
    return forms | {name.casefold(): name for name in things}


def thing_named(world: World, given: str) -> str:
    if given in (things := world[Quantities].things):
        return given
    return spellings(world).get(given.casefold()) or spelt("thing", given, list(things))
