"""What a speaker knows on its turn in a bargain over issues."""

from dataclasses import dataclass
from typing import Any

from townsfolk.components.issues import POINT, Domain, Preferences
from townsfolk.components.numerals import in_figures


@dataclass(frozen=True)
class PackageTurn:
    """It has the speaker's own values, and of the other party only its latest offer."""

    own: Preferences
    #: Whether the engine refuses an offer or a deal that is worth less than the reserve.
    binding: bool
    #: The number of the package that it may accept, if any.
    standing: int | None

    @property
    def domain(self) -> Domain:
        return self.own.domain

    def package(self, terms: Any) -> int:
        """The number of a package that the speaker may offer. Raises `ValueError`."""
        self.check(package := self.domain.package(terms, self.own.seat))
        return package

    def allows(self, package: int) -> bool:
        return not self.binding or self.own.worth(package) >= self.own.reserve

    def check(self, package: float) -> None:
        if not (0 <= package < self.domain.size and package == int(package)):
            raise ValueError(f"{package:g} is not the number of a package")
        if not self.allows(int(package)):
            points, reserve = self.own.points(int(package)), self.own.reserve / POINT
            raise BelowReserveError(
                f"it is worth {in_figures(points)} to you, "
                f"which is below your reserve of {in_figures(reserve)}"
            )


class BelowReserveError(ValueError):
    """A package is whole, but worth less to the speaker than no deal."""
