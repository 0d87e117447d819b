"""What a question in plain words asks about: its cue words, and the people and places that it names."""

import re
import unicodedata
from functools import cached_property

from townsfolk.components.agents import Agent, KnownPlaces, Roster
from townsfolk.components.memory import Memories
from townsfolk.components.relationships import Ties
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, World
from townsfolk.minds.embedding import UNSPACED

#: In a larger world, it finds only the names of those whom it knows or remembers.
MOST_NAMES_SEARCHED = 2000
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")


class PlainQuestion:
    """A text that is put to the agent in a row. `asker` is a row too, or NONE in an interview."""

    def __init__(self, world: World, row: int, text: str, asker: int = NONE) -> None:
        self.world, self.row, self.asker, self._words = world, row, asker, world[Glossary]
        self.entity, self._text = int(world[Agent].entities[row]), _folded(text)

    def has(self, cue: str) -> bool:
        return any(self._contains(word) for word in self._words.wording.cues[cue])

    def _contains(self, phrase: str) -> bool:
        # Thousands of names are tried, and a pattern is slow to compile.
        if (phrase := _folded(phrase)) not in self._text:
            return False
        pattern = f"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])"
        return not phrase[:1].isalnum() or bool(re.search(pattern, self._text))

    def people_named(self) -> list[int]:
        names = self.world[Roster].names
        if len(names) > MOST_NAMES_SEARCHED:
            memories, ties = self.world[Memories], self.world[Ties]
            known = [*memories.subject[memories.span(self.row)], *ties.other[ties.span(self.row)]]
            names = {int(each): names[each] for each in known if each in names}
        asker = NONE if self.asker == NONE else self.world[Agent].entities[self.asker]
        others = [each for each in names if each not in (self.entity, asker)]
        whole = [each for each in others if self._contains(names[each])]
        return whole or [each for each in others if self._contains(self._words.familiar(each))]

    def places_named(self) -> list[int]:
        atlas, known = self._words.atlas, self.world[KnownPlaces]
        sectors = [] if len(atlas.names) > MOST_NAMES_SEARCHED else list(atlas.children(NONE))
        places = dict.fromkeys([*known.place[known.span(self.row)].tolist(), *sectors])
        if whole := [place for place in places if self._contains(atlas.names[place])]:
            return whole
        # "The bakery" is Penn's Bakery.
        return [
            place for place in places if self.terms(atlas.names[place].split()[-1]) & self.keywords
        ]

    def terms(self, text: str) -> set[str]:
        """Words, without the ends that vary; in a script without spaces, pairs of characters."""
        text, common = _folded(text), set(self._words.wording.cues["common"])
        pairs = {run[i : i + 2] for run in _UNSPACED_RUN.findall(text) for i in range(len(run) - 1)}
        words = set(re.findall(r"[^\W_]+", _UNSPACED_RUN.sub(" ", text))) - common
        return {word.removesuffix("s")[:6] for word in words} | pairs - common

    @cached_property
    def keywords(self) -> set[str]:
        own = [self._words.name(self.entity), *self._words.wording.cues["news"]]
        return self.terms(self._text) - self.terms(" ".join(own))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").casefold().split())
