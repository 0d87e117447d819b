"""Text, kept once and referred to by number."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from townsfolk.ecs import NONE, Array, State


def as_template(text: str) -> str:
    """Free text as a template with no arguments, so that braces in it stay braces."""
    return text.replace("{", "{{").replace("}", "}}")


@dataclass
class Phrases(State):
    """Templates over {subject}, {object} and {place}. A freed number is used again."""

    templates: list[str | None] = field(default_factory=list)
    #: The phrases that the world was built with come first, and are never collected.
    pinned: int = 0
    kept_last_time: int = 0

    def __post_init__(self) -> None:
        self.clear_cache()

    def clear_cache(self) -> None:
        self._numbers = {text: n for n, text in enumerate(self.templates) if text is not None}
        self._free = [n for n, text in enumerate(self.templates) if text is None][::-1]
        #: Phrases whose text is new since whoever embeds them last looked.
        self.unembedded = set(self._numbers.values())

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, phrase: int) -> str:
        return self.templates[phrase] or ""

    def template(self, template: str) -> int:
        if (phrase := self._numbers.get(template)) is None:
            phrase = self._free.pop() if self._free else len(self.templates)
            self.templates[phrase : phrase + 1] = [template]
            self._numbers[template] = phrase
            self.unembedded.add(phrase)
        return phrase

    def text(self, text: str) -> int:
        return self.template(as_template(text))

    def pin(self) -> None:
        self.pinned = self.kept_last_time = len(self.templates)

    def keep_only(self, references: Iterable[Array]) -> None:
        used = np.arange(len(self.templates)) < self.pinned
        for phrases in references:
            used[phrases[phrases != NONE]] = True
        for phrase in np.flatnonzero(~used).tolist():
            if (template := self.templates[phrase]) is not None:
                del self._numbers[template]
                self.templates[phrase] = None
                self.unembedded.discard(phrase)
        self._free = np.flatnonzero(~used)[::-1].tolist()
        self.kept_last_time = len(self)
