"""Warnings about a config that can be played, but probably not as its author meant."""

from collections import Counter
from collections.abc import Collection, Iterator

from townsfolk.ecs import Problem
from townsfolk.ecs.errors import suggest
from townsfolk.lab.negotiation.config import Negotiation
from townsfolk.lab.negotiation.unknown_keys import unknown_keys
from townsfolk.lab.negotiation.utilities import (
    DEFAULT_UTILITY_CLASS,
    PACKAGE_STRATEGY_KEYS,
    STRATEGY_KEYS,
    built_in,
)

#: Prices are checked in the draws of the first episodes, up to this many.
DRAWS_CHECKED = 1000


def config_warnings(
    config: Negotiation, seed: int, episodes: int, custom: Collection[str] = ()
) -> list[Problem]:
    """`custom` names the utility classes that the caller has functions for."""
    found = [
        *_utilities(config, custom),
        *_floors(config, seed, episodes),
        *_unread_keys(config),
        *_ranges(config),
    ]
    return unknown_keys(config) + [Problem(text, field, warning=True) for field, text in found]


def _utilities(config: Negotiation, custom: Collection[str]) -> Iterator[tuple[str, str]]:
    for seat, party in enumerate(config.spec.agents):
        if (name := party.utility_class) in (DEFAULT_UTILITY_CLASS, *custom):
            continue
        if not built_in(name):
            score = "its points" if config.spec.issues else "0"
            cause = f"there is no utility class {name!r}, so it scores {score}"
        elif not config.priced:
            cause = "the other side has no price, so no deal is recorded and it scores 0"
        else:
            continue
        yield f"agents[{seat}].utility_class", f"{party.name}: {cause}."


def _floors(config: Negotiation, seed: int, episodes: int) -> Iterator[tuple[str, str]]:
    count = 0 if config.spec.issues else min(episodes, DRAWS_CHECKED)
    too_high = Counter(
        seat
        for number in range(1, count + 1)
        for seat, terms in enumerate(config.draw(seed, str(number)).terms)
        if terms.floor_too_high
    )
    for seat, times in sorted(too_high.items()):
        among = f"the first {count:,}" if count < episodes else f"{count:,}"
        when = f" in {times:,} of {among} episodes" if times < count else ""
        message = (
            f"{config.agents[seat]}: its floor is at or above its asking price{when}, "
            "so even a sale at the floor has full utility."
        )
        yield f"agents[{seat}].strategy", message


def _unread_keys(config: Negotiation) -> Iterator[tuple[str, str]]:
    """A user's own class may read any key, but a built-in one reads only ours."""
    issues = config.spec.issues
    known, what = (PACKAGE_STRATEGY_KEYS, "offer") if issues else (STRATEGY_KEYS, "price")
    for seat, party in enumerate(config.spec.agents):
        name = party.utility_class
        is_ours = name == DEFAULT_UTILITY_CLASS if issues else built_in(name)
        if party.values is not None and not issues:
            yield f"agents[{seat}].values", f"{party.name}: values are unused without issues."
        for key in party.strategy if is_ours else ():
            if key.strip().lower() not in known:
                message = f"{party.name}: no {what} follows from {key!r}. {suggest(key, known)}"
                yield f"agents[{seat}].strategy", message


def _ranges(config: Negotiation) -> Iterator[tuple[str, str]]:
    for name, variable in config.spec.variables.items():
        if text := variable.unread_range:
            message = (
                f'{name}: "{text}" is used as text. Write a range like "9,000 to 12,000", '
                f'lowest first and with no units. For text, write {{"choice": ["{text}"]}}.'
            )
            yield f"variables.{name}", message
