"""Starting a bargain from outside."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from townsfolk.components.bargains import Side
from townsfolk.components.issues import PackageBargain
from townsfolk.components.phrases import Phrases
from townsfolk.components.settings import Strict
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Problem, TownsfolkError, World
from townsfolk.inputs.conversations import StartConversation
from townsfolk.lookup import entity_of, rows_of
from townsfolk.systems.bargaining.haggling import open_bargains
from townsfolk.systems.bargaining.stalls import BUYERS_OPENING
from townsfolk.systems.dialogue.moves import Bargaining
from townsfolk.systems.inputs import Input
from townsfolk.worlds.schema.issues import Issues, domain_of, preferences_of
from townsfolk.worlds.schema.stalls import Price
from townsfolk.worlds.schema.values import Name

_FOR_A_PRICE, _FOR_ISSUES = ("side", "limit", "opening"), ("values", "reserve", "infer")


class BargainParty(Strict):
    agent: str | int
    side: Literal["buyer", "seller"] | None = None
    #: The engine refuses any offer or acceptance of its own beyond this.
    limit: Price | None = None
    #: For the rules: where they begin, and how stubborn they are. Above 1, they concede late.
    opening: Price | None = None
    curve: float = Field(1, ge=0.01, le=100)
    #: Over issues: its points for each, and for no deal. It never offers or accepts less than that.
    values: dict[str, JsonValue] | None = None
    reserve: JsonValue = None
    #: Whether the rules learn from the other's offers.
    infer: bool | None = None

    @property
    def first_price(self) -> float:
        usual = BUYERS_OPENING if self.side == "buyer" else 1 / BUYERS_OPENING
        return self.opening or usual * (self.limit or 0)


class StartBargain(Input):
    """The parties take turns in the order given, however far apart they are."""

    good: Name
    parties: Annotated[list[BargainParty], Field(min_length=2)]
    max_messages: int = Field(10, ge=2, le=1000)
    #: With these, an offer is a package that settles them all.
    issues: Issues = {}

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.issues and len(self.parties) > 2:
            raise ValueError("a bargain over issues takes exactly two parties")
        needed, unused = (
            (["values"], _FOR_A_PRICE) if self.issues else (["side", "limit"], _FOR_ISSUES)
        )
        kind = "with issues" if self.issues else "without issues"
        for seat, party in enumerate(self.parties):
            if keys := [key for key in unused if getattr(party, key) is not None]:
                raise ValueError(f"{kind}, parties[{seat}] takes no `{keys[0]}`")
            if keys := [key for key in needed if getattr(party, key) is None]:
                raise ValueError(f"{kind}, parties[{seat}] needs `{keys[0]}`")
        return self

    def check(self, world: World) -> None:
        agents = [party.agent for party in self.parties]
        StartConversation(agents=agents).check(world)
        if Bargaining not in world:
            raise TownsfolkError("this world is without bargaining")
        has_sides = self.issues or len({party.side for party in self.parties}) > 1
        if len(rows_of(world, agents)) < len(agents) or not has_sides:
            needed = "two agents" if self.issues else "a buyer and a seller"
            raise TownsfolkError(Problem(f"it takes {needed}, each named once", "parties"))
        self._packages(world)

    def apply(self, world: World) -> None:
        parties = self.parties
        open_bargains(
            world,
            np.array([len(parties)]),
            rows_of(world, [party.agent for party in parties]),
            world[Phrases].text(self.good),
            self.max_messages,
            packages=self._packages(world),
            side=[Side[(party.side or "neither").upper()] for party in parties],
            limit=[party.limit or 0 for party in parties],
            binding=True,
            opening=[party.first_price for party in parties],
            curve=[party.curve for party in parties],
        )

    def _packages(self, world: World) -> list[PackageBargain]:
        if not self.issues:
            return []
        names = [world[Glossary].name(entity_of(world, party.agent)) for party in self.parties]
        domain = domain_of(self.issues, names)
        preferences = tuple(
            preferences_of(domain, seat, party.values, party.reserve or 0, {}, f"parties[{seat}]")
            for seat, party in enumerate(self.parties)
        )
        return [PackageBargain(preferences, tuple(p.infer is not False for p in self.parties))]
