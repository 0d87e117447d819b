"""A spoken line. Models often write it as a script, with names and the other person's answer."""

import re
from dataclasses import dataclass
from typing import Any

from townsfolk.minds.model.reply_schema import InvalidReplyError, Text

#: A name is a label only where a sentence may begin. "Listen, Bo: it is late" has none.
_START = r"(?:\A|(?<=[\n.!?…。！？\"”」)）]))"
#: As in "Bo:", "**Bo (smiling):**" and "Bo says:".
_LABEL = (
    r"[ \t]{{0,4}}[*_\[]{{0,2}}({names})[*_\]]{{0,2}} ?(?:[(（][^()（）]{{0,40}}[)）])?"
    r"(?: ?(?:says|said|replies|replied|answers|asks|说道?|回答))?[*_]{{0,2}} ?[:：](?:\*\*|__)?"
)
_QUOTED = re.compile(r'["“「]([^"“”「」]*)["”」]')


@dataclass(frozen=True, kw_only=True)
class SpokenLine(Text):
    """Keeps the speaker's first turn, without its label."""

    speaker: str
    others: frozenset[str]

    def read(self, value: Any) -> str:
        # Every label has a colon. The pattern below takes milliseconds to compile.
        if not (isinstance(value, str) and set(value) & set(":：")):
            return super().read(value)
        own = _forms_of(self.speaker)
        theirs = {form for name in self.others for form in _forms_of(name)}
        names = "|".join(map(re.escape, sorted(own | theirs)))
        first, *rest = re.split(_START + _LABEL.format(names=names), value.strip(), flags=re.I)
        if rest and not first.strip():
            turns = zip(rest[::2], rest[1::2], strict=True)
            first = next((text for name, text in turns if name.lower() in own), "").strip()
            if not first:
                raise InvalidReplyError(f"it must be only the words that {self.speaker} says")
            if quoted := _QUOTED.fullmatch(first):
                first = quoted[1]
        return super().read(first)


def _forms_of(name: str) -> set[str]:
    """The whole name, and the first name."""
    return {name.lower(), *name.lower().split()[:1]}
