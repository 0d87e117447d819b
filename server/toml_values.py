"""Single TOML values: writing a new one, and changing one so that its layout stays."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

import tomlkit
from pydantic_core import to_jsonable_python
from tomlkit.items import Array, InlineTable, Item

#: A list whose line would be longer gets a line for each item.
WIDTH = 88


def plain(value: Any) -> Any:
    """The value as a client gets it: dates are text."""
    return to_jsonable_python(value, inf_nan_mode="null")


def same(old: Any, new: Any) -> bool:
    return _fingerprint(old) == _fingerprint(new)


def _fingerprint(value: Any) -> str:
    # A browser sends 1.0 back as 1, and Python would take true for 1.
    def number(text: str) -> float | int:
        return int(float(text)) if float(text).is_integer() else float(text)

    def table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return {key: each for key, each in pairs if each is not None}

    read = json.loads(json.dumps(value), parse_float=number, object_pairs_hook=table)
    return json.dumps(read, sort_keys=True)


def matched(old: list[Any], new: list[Any]) -> Iterator[tuple[int | None, int | None]]:
    """Pairs of positions in the two lists. None stands for an item that was added or removed."""
    matcher = SequenceMatcher(None, [*map(_fingerprint, old)], [*map(_fingerprint, new)])
    for _, first, last, new_first, new_last in matcher.get_opcodes():
        olds, news = range(first, last), range(new_first, new_last)
        # Where items were both changed and removed, those with one name belong together.
        if len(olds) > len(news):
            names = [_first_value(new[at]) for at in news]
            kept = [at for at in olds if _first_value(old[at]) in names]
            if len(kept) == len(news):
                places = dict(zip(kept, news, strict=True))
                yield from ((at, places.get(at)) for at in olds)
                continue
        yield from zip_longest(olds, news)


def _first_value(item: Any) -> Any:
    return next(iter(item.values()), None) if isinstance(item, dict) else item


def key_text(*keys: str | int) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in keys if isinstance(key, str))


def value_text(value: Any, *, alone: bool = False) -> str:
    """A value that is `alone` after its key may take several lines."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{key_text(key)} = {value_text(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        items = [value_text(each) for each in value]
        if alone and len(", ".join(items)) > WIDTH:
            return "[\n" + "".join(f"  {each},\n" for each in items) + "]"
        return f"[{', '.join(items)}]"
    if not isinstance(value, str):
        return str(tomlkit.item(value).as_string())
    if alone and "\n" in value and "'''" not in value and value.replace("\n", "").isprintable():
        return f"'''\n{value}'''"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def changed_text(text: str, old: Any, new: Any) -> str:
    """The text of the value `old`, made to say `new`."""
    if isinstance(new, str) and text.startswith('"""\n') and not {"\\", '"'} & set(new):
        return value_text(new, alone=True).replace("'''", '"""')
    item = tomlkit.value(text)
    return item.as_string() if _change(item, old, new) else value_text(new, alone=True)


def _change(item: Item, old: Any, new: Any) -> bool:
    """Change a list or a table in place. False means that it must be written anew."""
    if isinstance(item, InlineTable) and isinstance(new, dict) and old.keys() == new.keys():
        for key in new:
            if not same(old[key], new[key]) and not _change(item[key], old[key], new[key]):
                item[key] = tomlkit.value(value_text(new[key]))
        return True
    if not (isinstance(item, Array) and isinstance(new, list) and old and new):
        return False
    if len(old) != len(new) and "\n" not in item.as_string():
        return False
    at = 0
    for before, after in matched(old, new):
        if after is None:
            del item[at]
            continue
        if before is None:
            item.insert(at, tomlkit.value(value_text(new[after])))
        elif not same(old[before], new[after]) and not _change(item[at], old[before], new[after]):
            item[at] = tomlkit.value(value_text(new[after]))
        at += 1
    return True
