"""The colours and fonts of all plots, and text that is safe to draw."""

import re
from functools import cache

from townsfolk.ecs.extras import optional

DARK, LIGHT_GREY, GRID = "#22303c", "#b9c0c7", "#eceef0"
BLUE, RED, GREEN, AMBER = "#3b75af", "#d1495b", "#3f9b72", "#e8a03c"
PALETTE = (
    *(BLUE, AMBER, GREEN, RED, "#8d6cb8", "#4fb6c2", "#9c6b4e"),
    *("#e58fb8", "#a5b842", "#9dc3e6", "#f2d377", "#96d1b0", "#c7b3e0"),
)
_FONTS = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")
_CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC")
#: What XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


@cache
def fonts() -> list[str]:
    """Only installed fonts are named, because matplotlib logs each one that it cannot find."""
    installed = set(optional("matplotlib.font_manager", "lab").get_font_names())
    return [*(name for name in (*_FONTS, *_CJK_FONTS) if name in installed), "sans-serif"]


def as_text() -> dict[str, object]:
    """Properties for a text of the user's: it is never read as a formula."""
    return {"parse_math": False, "usetex": False, "fontfamily": fonts()}
