"""A TOML file as its headers and `key = value` statements, each with its exact text.

tomlkit gathers the `[[tables]]` of one name when it reads a whole file, which moves them. So the
file is cut up here, and tomlkit gets one value at a time.
"""

import re
import tomllib
from dataclasses import dataclass
from typing import Any

from townsfolk.server.toml_values import key_text

#: The keys, and positions in lists of tables, that lead to a value.
Route = tuple[str | int, ...]

_STRING = r""""(?:\\.|[^"\\\n])*"|'[^'\n]*\'"""
_LONG_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}'''
_KEY = rf"(?:{_STRING}|[^\]=\"'])+?"
_LEAD = r"(?P<lead>(?:[ \t]*(?:#[^\n]*)?\r?\n)*)"
_START = re.compile(
    rf"{_LEAD}(?P<indent>[ \t]*(?:\[\[?[ \t]*)?)(?![\s#])(?P<key>{_KEY})"
    r"(?P<sign>[ \t]*(?:=[ \t]*|\]\]?))"
)
_TOKEN = re.compile(rf"{_LONG_STRING}|{_STRING}|#[^\n]*|[\[\]{{}}\n]", re.DOTALL)


@dataclass(eq=False)
class Statement:
    """Its parts, joined, are its text."""

    route: Route
    #: How many steps of the route its header gives. It is 0 for a header.
    depth: int
    #: The blank lines and comments above it.
    lead: str
    indent: str
    key: str
    sign: str
    value: str
    #: Its comment and line end.
    tail: str

    @property
    def is_header(self) -> bool:
        return "]" in self.sign

    def is_under(self, route: Route) -> bool:
        return self.route[: len(route)] == route

    def rename(self, step: int, name: str) -> None:
        self.route = (*self.route[:step], name, *self.route[step + 1 :])
        if step >= self.depth:
            self.key = key_text(*self.route[self.depth :])

    def __str__(self) -> str:
        return self.lead + self.indent + self.key + self.sign + self.value + self.tail


def statements_of(text: str) -> tuple[list[Statement], str]:
    """The statements of valid TOML that ends in a line end, and the comments after the last."""
    statements, at = [], 0
    table: Route = ()
    counts: dict[Route, int] = {}
    while start := _START.match(text, at):
        lead, indent, key, sign = start.group("lead", "indent", "key", "sign")
        end, at = _end_of_value(text, start.end())
        value = text[start.end() : end].rstrip()
        if "]" in sign:
            route = table = _route_of_header(_keys_of(key), "]]" in sign, counts)
        else:
            route = (*table, *_keys_of(key))
        depth, tail = 0 if "]" in sign else len(table), text[start.end() + len(value) : at]
        statements.append(Statement(route, depth, lead, indent, key, sign, value, tail))
    return statements, text[at:]


def _end_of_value(text: str, start: int) -> tuple[int, int]:
    """Where the value ends, and where its last line does."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if not depth and token[0][0] in "#\n":
            return token.start(), text.index("\n", token.start()) + 1
    raise ValueError("a value does not end")


def _keys_of(key: str) -> list[str]:
    keys: list[str] = []
    table: Any = tomllib.loads(f"{key} = 0")
    while table:
        [(name, table)] = table.items()
        keys.append(name)
    return keys


def _route_of_header(keys: list[str], is_item: bool, counts: dict[Route, int]) -> Route:
    route: Route = ()
    for step, key in enumerate(keys, 1):
        route = (*route, key)
        if is_item and step == len(keys):
            counts[route] = counts.get(route, -1) + 1
        if route in counts:
            route = (*route, counts[route])
    return route
