"""Numbers and ranges as people type them, such as "9,000" and "9,000 to 12,000 by 500"."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

#: A separator must have three digits after it. So "1,5" is never read as 15.
_NUMBER = r"[-+]?(?:[1-9]\d{0,2}(?:[, ']\d{3})+|\d+)(?:\.\d+)?"
_RANGE = re.compile(rf"({_NUMBER})\s*to\s*({_NUMBER})(?:\s+by\s+({_NUMBER}))?")
#: Some countries write nine thousand like this.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_AMOUNT = r"[^\w\s]?\s?\d[\d.,' ]*\S{0,3}"
_LIKE_A_RANGE = re.compile(rf"{_AMOUNT}\s*(?:to|[\u2013~]|\s-\s)\s*{_AMOUNT}(?:\s+by\s.*)?")
_LONGEST = 200


def as_number(given: Any) -> Any:
    """The number that a text spells. Anything else is returned as it is."""
    if isinstance(given, str) and re.fullmatch(_NUMBER, text := _plain(given)):
        return _int_or_float(_decimal(text))
    return given


def as_range(given: Any) -> Any:
    """The `min`, `max` and `step` that a text spells. Anything else is returned as it is.

    Unless it is given, the step is the last decimal place of the two ends.
    """
    found = _RANGE.fullmatch(_plain(given)) if isinstance(given, str) else None
    if not found or any(_AMBIGUOUS.fullmatch(part) for part in found.groups("")):
        return given
    low, high = _decimal(found[1]), _decimal(found[2])
    if high < low:
        return given
    last_place = min(int(end.as_tuple().exponent) for end in (low, high))
    step = _decimal(found[3]) if found[3] else Decimal(1).scaleb(last_place)
    return dict(zip(("min", "max", "step"), map(_int_or_float, (low, high, step)), strict=True))


def in_figures(number: float, separator: str = ",") -> str:
    """With up to nine decimals, and never with an exponent."""
    return format(Decimal(repr(round(float(number), 9) + 0.0)).normalize(), f"{separator}f")


def looks_like_a_range(text: str) -> bool:
    return bool(_LIKE_A_RANGE.fullmatch(_plain(text)))


def _plain(text: str) -> str:
    """Full-width digits and special spaces become ASCII. A long text is no number."""
    plain = unicodedata.normalize("NFKC", text).strip().lower()
    return plain if len(plain) <= _LONGEST else ""


def _decimal(text: str) -> Decimal:
    return Decimal(re.sub("[, ']", "", text))


def _int_or_float(number: Decimal) -> float:
    return float(number) if number.as_tuple().exponent else int(number)
