"""A package as people say it."""

from functools import lru_cache

from townsfolk.components.issues import Domain
from townsfolk.components.numerals import in_figures
from townsfolk.components.wording import PackageWords


@lru_cache(maxsize=1024)
def package_in_words(
    words: PackageWords, domain: Domain, package: int, seat: int, to_other: bool = True
) -> str:
    """As the party in a seat would put it, to the other party or to itself."""
    shares, settled = (list[str](), list[str]()), []
    for issue, level in zip(domain.issues, domain.levels(package), strict=True):
        if issue.kind == "units":
            for share, owner in zip(shares, (seat, 1 - seat), strict=True):
                if units := issue.setting(level, owner):
                    share.append(
                        words.units.format(count=in_figures(float(units)), issue=issue.name)
                    )
        else:
            setting = issue.setting(level, seat)
            choice = setting if isinstance(setting, str) else in_figures(setting)
            settled.append(words.settled.format(issue=issue.name, choice=choice))
    clauses = [
        template.format(things=_joined(share, words.things, words.last_thing), name=name)
        for template, share, name in zip(
            (words.mine, words.yours if to_other else words.theirs),
            shares,
            (domain.parties[seat], domain.parties[1 - seat]),
            strict=True,
        )
        if share
    ]
    return _joined(clauses + settled, words.clauses, words.last_clause)


def _joined(texts: list[str], template: str, last: str) -> str:
    *firsts, text = texts
    for count, first in enumerate(reversed(firsts)):
        text = (template if count else last).format(first=first, rest=text)
    return text
