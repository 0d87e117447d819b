"""Reading Monday's hours from the common forms of `opening_hours`."""

import re
from datetime import time

from townsfolk.ecs.clock import DAY, MINUTE
from townsfolk.worlds.schema.times import seconds_between

#: Equal times stand for the whole day.
Hours = tuple[time, time]
ALWAYS: Hours = (time(0), time(0))
_DAYS = ("mo", "tu", "we", "th", "fr", "sa", "su")
_DAY = f"(?:{'|'.join(_DAYS)}|ph|sh)"
_DAY_RANGE = rf"{_DAY}(?:-{_DAY})?"
_SPAN = r"(\d\d?)(?:[:.]([0-5]\d))?-(\d\d?)(?:[:.]([0-5]\d))?\+?"
_RULE = re.compile(
    rf"(?P<days>{_DAY_RANGE}(?:,{_DAY_RANGE})*)?:?(?P<times>off|closed|24/7|{_SPAN}(?:,{_SPAN})*)?"
)
#: A comma after a time and before a day begins a rule that adds to the others.
_BETWEEN_RULES = re.compile(rf"(;|(?:(?<=[\d+])|(?<=off)),(?={_DAY}))")


def monday_hours(text: str) -> Hours | None:
    """From the first opening to the last closing, or None if it stays shut.

    Rules for dates and seasons are skipped. Raises ValueError if no rule is of a common form.
    """
    text = re.sub(r'"[^"]*"|\s', "", text.lower().replace("–", "-")).partition("||")[0]
    parts, spans, understood = _BETWEEN_RULES.split(text), list[tuple[int, int]](), False
    for separator, part in zip([";", *parts[1::2]], parts[::2], strict=True):
        if not part or not (rule := _RULE.fullmatch(part)):
            continue
        times = rule["times"] or "24/7"
        understood |= times not in ("off", "closed") or _has_monday(rule["days"])
        if _has_monday(rule["days"]):
            spans = (spans if separator == "," else []) + _minutes(times)
    if not understood:
        raise ValueError(text)
    if not spans:
        return None
    opens, closes = min(start for start, _ in spans), max(end for _, end in spans)
    return ALWAYS if (closes - opens) * MINUTE >= DAY else (_time(opens), _time(closes))


def covers(hours: Hours, wanted: Hours) -> bool:
    wait = seconds_between(hours[0], wanted[0]) % DAY
    return hours[0] == hours[1] or wait + seconds_between(*wanted) <= seconds_between(*hours)


def _has_monday(days: str | None) -> bool:
    for first, _, last in (each.partition("-") for each in (days or "mo").split(",")):
        wraps = first in _DAYS and last in _DAYS and _DAYS.index(last) < _DAYS.index(first)
        if first == "mo" or wraps:
            return True
    return False


def _minutes(times: str) -> list[tuple[int, int]]:
    spans = []
    for found in re.findall(_SPAN, times.replace("24/7", "0-24")):
        start, end = (int(found[i]) * 60 + int(found[i + 1] or 0) for i in (0, 2))
        spans.append((start, end if end > start else end + 24 * 60))
    return spans


def _time(minutes: int) -> time:
    return time(minutes // 60 % 24, minutes % 60)
