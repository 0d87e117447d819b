"""Changing the text of a TOML file only where its values change."""

import tomllib
from contextlib import suppress
from typing import Any

from tomlkit.exceptions import TOMLKitError

from townsfolk.server.toml_lines import Route, Statement, statements_of
from townsfolk.server.toml_values import changed_text, key_text, matched, plain, same, value_text


def edited(text: str, document: dict[str, Any]) -> str:
    """Valid TOML, made to hold the document. Its comments, order and line ends stay."""
    old = plain(tomllib.loads(text))
    if same(old, document):
        return text
    editor = _Editor(text)
    editor.change((), old, document)
    if not _holds(result := str(editor), document):
        # A layout that cannot be kept must never cost a value.
        editor = _Editor("")
        editor.change((), {}, document)
        return str(editor)
    return result


def _holds(text: str, document: dict[str, Any]) -> bool:
    with suppress(tomllib.TOMLDecodeError):
        return same(plain(tomllib.loads(text)), document)
    return False


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


class _Editor:
    def __init__(self, text: str) -> None:
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self.is_unended = bool(text) and not text.endswith("\n")
        self.all, self.rest = statements_of(text + self.newline * self.is_unended)
        self.added = 0

    def __str__(self) -> str:
        text = "".join(map(str, self.all)) + self.rest
        return text.removesuffix(self.newline) if self.is_unended else text

    def change(self, route: Route, old: Any, new: Any) -> None:
        if same(old, new):
            return
        if own := next((s for s in self.all if s.route == route and not s.is_header), None):
            own.value = self._value(own.value, old, new).replace("\n", self.newline)
        elif isinstance(old, dict) and isinstance(new, dict):
            self._change_table(route, old, new)
        elif _is_tables(old) and _is_tables(new):
            self._change_tables(route, old, new)
        else:
            self._remove(route)
            self._add(route, new)

    def _value(self, text: str, old: Any, new: Any) -> str:
        with suppress(TOMLKitError):
            result = changed_text(text.replace("\r\n", "\n"), old, new)
            if _holds(f"value = {result}", {"value": new}):
                return result
        return value_text(new, alone=True)

    def _change_table(self, route: Route, old: dict[str, Any], new: dict[str, Any]) -> None:
        pairs = [*matched([*old], [*new])]
        olds, news, renamed = [*old], [*new], {}
        for before, after in pairs:
            if before is None or after is None or olds[before] in new or news[after] in old:
                continue
            # Another key in the same position is the same thing with a new name.
            renamed[news[after]] = olds[before]
            for each in self._under((*route, olds[before])):
                each.rename(len(route), news[after])
        for key, value in new.items():
            if key in old or key in renamed:
                self.change((*route, key), old[renamed.get(key, key)], value)
            else:
                self._add((*route, key), value)
        for key in old.keys() - new.keys():
            if old[key] is not None:
                self._remove((*route, key))
        if route and not self._under(route):
            self._add(route, {})

    def _change_tables(self, route: Route, old: list[Any], new: list[Any]) -> None:
        pairs, last = [*matched(old, new)], None
        for before, after in pairs:
            if before is None and after is not None:
                at = self._after(last) if last else self.all.index(self._under(route)[0])
                # Items keep the positions that they were read with, so a new one needs its own.
                self.added -= 1
                last = (*route, self.added)
                self.all[at:at] = self._table(last, new[after])
            elif before is not None:
                last = (*route, before)
                if after is not None:
                    self.change(last, old[before], new[after])
        for before, after in pairs:
            if before is not None and after is None:
                self._remove((*route, before))

    def _under(self, route: Route) -> list[Statement]:
        return [each for each in self.all if each.is_under(route)]

    def _after(self, route: Route) -> int:
        """The position after all that is under the route, where a new header may go."""
        at = self.all.index(under[-1]) + 1 if (under := self._under(route)) else len(self.all)
        while at < len(self.all) and not self.all[at].is_header:
            at += 1
        return at

    def _remove(self, route: Route) -> None:
        """A comment goes with the statement right below it, unless it heads the file."""
        for each in self._under(route):
            at = self.all.index(each)
            del self.all[at]
            kept = each.lead if at == 0 else each.lead.rpartition(self.newline * 2)[0]
            kept += self.newline * bool(kept and at)
            if at < len(self.all):
                self.all[at].lead = kept + self.all[at].lead
            else:
                self.rest = kept + self.rest

    def _add(self, route: Route, value: Any) -> None:
        parent = route[:-1]
        headers = [each for each in self.all if each.is_header]
        is_headed = not parent or (
            any(each.is_under(parent) for each in headers)
            and all(each.route != parent for each in headers)
        )
        if is_headed and (isinstance(value, dict) or _is_tables(value)):
            at = self._after(parent)
            self.all[at:at] = self._tables(route, value)
            return
        holders = [each for each in headers if parent[: len(each.route)] == each.route]
        header = max(holders, key=lambda each: len(each.route), default=None)
        depth = len(header.route) if header else 0
        start = end = self.all.index(header) + 1 if header else 0
        while end < len(self.all) and not self.all[end].is_header:
            end += 1
        at = max((n + 1 for n in range(start, end) if self.all[n].is_under(parent)), default=end)
        self.all.insert(at, self._pair(route, depth, value))

    def _tables(self, route: Route, value: Any) -> list[Statement]:
        if isinstance(value, list):
            return [s for n, item in enumerate(value) for s in self._table((*route, n), item)]
        if len(route) == 1 and _is_tables([*value.values()]):
            return [s for key, item in value.items() for s in self._table((*route, key), item)]
        return self._table(route, value)

    def _table(self, route: Route, table: dict[str, Any]) -> list[Statement]:
        count, end = 1 + isinstance(route[-1], int), self.newline
        header = Statement(route, 0, end, "[" * count, key_text(*route), "]" * count, "", end)
        return [header, *(self._pair((*route, k), len(route), v) for k, v in table.items())]

    def _pair(self, route: Route, depth: int, value: Any) -> Statement:
        text = value_text(value, alone=True).replace("\n", self.newline)
        return Statement(route, depth, "", "", key_text(*route[depth:]), " = ", text, self.newline)
