"""How a model is asked for a stance, and is shown the topics."""

from collections.abc import Mapping

from townsfolk.minds.model.reply_schema import Lenient, Number
from townsfolk.minds.model.templates import Words

#: Models do better with whole numbers than with fractions.
FULL_STANCE = 10
STANCE = Number(-FULL_STANCE, FULL_STANCE)
#: The stance that goes with some words. The words stand without it.
VOICED_STANCE = Lenient(STANCE)


def voiced_stance(given: object) -> dict[str, float]:
    """The key of an act or an input, from -1 to 1. It is left out if the model gave no stance."""
    stance = VOICED_STANCE.read(given)
    return {} if stance is None else {"stance": stance / FULL_STANCE}


def opine_line(topics: Mapping[str, str], words: Words) -> str:
    named = (words("topic_named", name=name, text=text) for name, text in topics.items())
    return words("act_opine", topics=words.joined(named))


def topic_meant(what: str, topics: Mapping[str, str]) -> str:
    """The name of the topic that a model gave by name or by statement, or of the only one."""
    for name, text in topics.items():
        if len(topics) == 1 or what.casefold() in (name.casefold(), text.casefold()):
            return name
    return what
