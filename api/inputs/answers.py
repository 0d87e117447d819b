"""Inputs that speak, decide or plan for an agent. A mind's late answers arrive as these too."""

from datetime import datetime
from typing import Annotated, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from townsfolk.components.activities import Catalogue
from townsfolk.components.agents import Agent
from townsfolk.components.bargains import HIGHEST_PRICE
from townsfolk.components.conversation import Talker
from townsfolk.components.memory import MOST_IMPORTANT
from townsfolk.components.pending import Pending, PendingLine, PendingYesNo
from townsfolk.components.places import Atlas
from townsfolk.components.settings import Settings, Strict
from townsfolk.ecs import NONE, Problem, TownsfolkError, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.clock import MINUTE
from townsfolk.ecs.errors import unknown
from townsfolk.lookup import entity_of, rows_of
from townsfolk.minds import Blocks
from townsfolk.minds.acts import Acts, dump_acts
from townsfolk.systems.action.planning import count_as_planned, replace_plans
from townsfolk.systems.asking import MindNames
from townsfolk.systems.bargaining.haggling import may_offer_price
from townsfolk.systems.bargaining.packages import package_turn_of
from townsfolk.systems.cognition.rating import ImportanceRatings, apply_ratings
from townsfolk.systems.dialogue.moves import MoveTable
from townsfolk.systems.inputs import Input
from townsfolk.systems.speech.lines import check_acts
from townsfolk.worlds import limits
from townsfolk.worlds.schema.values import Address, Name, Text


class Say(Input):
    """Give an agent who is in a conversation its next line."""

    agent: str | int
    #: Unless given, the rules find the words.
    text: Text | None = None
    #: What the line does. Unless it is given and open, that is what the agent feels most like.
    move: Name | None = None
    #: For an offer in a bargain. It is refused if it is beyond the agent's limit.
    price: Annotated[float, Field(ge=0, le=HIGHEST_PRICE)] | None = None
    #: If given, the line is refused unless this agent is in the conversation.
    to: str | int | None = None
    #: If given, the line does just this. With none it is plain speech.
    acts: Acts | None = None
    #: For an offer in a bargain over issues: a whole package. A bare number of units is the agent's.
    terms: dict[str, JsonValue] | None = None

    @model_validator(mode="after")
    def _states_one_way(self) -> Self:
        if self.acts is not None and (not self.text or self.move or self.price is not None):
            raise ValueError("a line with `acts` needs `text`, and takes no `move` or `price`")
        if self.terms is not None and (self.acts is not None or self.price is not None):
            raise ValueError("a line with `terms` takes no `price` or `acts`")
        return self

    def check(self, world: World) -> None:
        who = [self.agent] if self.to is None else [self.agent, self.to]
        talks = world[Talker].conversation[rows_of(world, who)]
        if talks[0] == NONE or talks[0] != talks[-1]:
            partner = "anybody" if self.to is None else self.to
            raise TownsfolkError(f"{self.agent} is not talking with {partner}")
        if self.move is not None and self.move not in world[MoveTable].names:
            raise TownsfolkError(unknown("move", self.move, world[MoveTable].names, "move"))
        if self.price is not None and not may_offer_price(
            world, entity_of(world, self.agent), self.price
        ):
            raise TownsfolkError(
                Problem(f"{self.agent} is in no bargain that allows {self.price:g}", "price")
            )
        self._offer(world)
        if self.acts is not None:
            check_acts(world, *rows_of(world, who).tolist()[:2], acts=self.acts)

    def apply(self, world: World) -> None:
        [talk] = world[Talker].conversation[rows_of(world, [self.agent])].tolist()
        world[Pending].cues[entity_of(world, self.agent)] = PendingLine(
            talk,
            self.move,
            self.text,
            self._offer(world),
            None if self.acts is None else dump_acts(self.acts),
        )

    def _offer(self, world: World) -> float | None:
        """The price, or the number of the package."""
        if self.terms is None:
            return self.price
        if (turn := package_turn_of(world, entity_of(world, self.agent))) is None:
            raise TownsfolkError(Problem(f"{self.agent} is in no bargain over issues", "terms"))
        try:
            return float(turn.package(self.terms))
        except ValueError as error:
            raise TownsfolkError(Problem(str(error), "terms")) from None


class LateSay(Say):
    """A mind's late line. Acts that are no longer possible are dropped, and the words stand."""

    __stored_as__ = "townsfolk:LateSay"

    stated: list[JsonValue]

    def apply(self, world: World) -> None:
        super().apply(world)
        world[Pending].cues[entity_of(world, self.agent)].acts = self.stated


class Decide(Input):
    """Answer a `Weigh` to which the answer was "later"."""

    agent: str | int
    yes: bool
    #: As the question described it. Unless given, the oldest that is open.
    proposal: str | None = None

    def check(self, world: World) -> None:
        self._doubt(world)

    def apply(self, world: World) -> None:
        self._doubt(world).yes = self.yes

    def _doubt(self, world: World) -> PendingYesNo:
        agent = entity_of(world, self.agent)
        for doubt in world[Pending].doubts:
            meant = self.proposal in (None, doubt.proposal.strip())
            if doubt.agent == agent and doubt.yes is None and meant:
                return doubt
        raise TownsfolkError(f"{self.agent} has no such question open")


class PlannedBlock(Strict):
    begins: datetime
    ends: datetime
    activity: Name | None = None
    place: Address | None = None
    words: Text = ""
    #: Doing the activity once is enough.
    once: bool = False
    weight: float = Field(1, ge=0, le=100)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.ends.replace(tzinfo=None) < self.begins.replace(tzinfo=None):
            raise ValueError("it ends before it begins")
        return self


class SetPlan(Input):
    """Replace an agent's plan until it next wakes. Its appointments stand."""

    agent: str | int
    blocks: Annotated[list[PlannedBlock], Field(max_length=2 * limits.ROUTINE_BLOCKS)]

    def check(self, world: World) -> None:
        entity_of(world, self.agent)
        self._blocks(world)

    def apply(self, world: World) -> None:
        rows = rows_of(world, [self.agent])
        replace_plans(world, rows, self._blocks(world))
        count_as_planned(world, rows)

    def _blocks(self, world: World) -> Blocks:
        blocks, midnight = self.blocks, world.clock.at(0).replace(tzinfo=None)

        def seconds(moment: datetime) -> float:
            return (moment.replace(tzinfo=None) - midnight).total_seconds()

        return Blocks(
            np.array([0, len(blocks)]),
            np.array([seconds(block.begins) for block in blocks]),
            np.array([seconds(block.ends) for block in blocks]),
            np.array(
                [world[Catalogue].find(b.activity) if b.activity else NONE for b in blocks],
                np.int32,
            ),
            np.array([world[Atlas].find(b.place) if b.place else NONE for b in blocks], np.int32),
            np.array([block.once for block in blocks], bool),
            np.array([block.weight for block in blocks], np.float32),
            {index: block.words for index, block in enumerate(blocks) if block.words},
        )


class SetRatings(Input):
    """A late answer to `Rate`."""

    model_config = Input.model_config | {"str_strip_whitespace": False}

    mind: Name
    ratings: dict[str, Annotated[int, Field(ge=0, le=MOST_IMPORTANT)]]

    def apply(self, world: World) -> None:
        rows = where(world[Agent].mind == world[MindNames].number(self.mind))
        since = world[ImportanceRatings].until - world[Settings].rate_every_minutes * MINUTE
        apply_ratings(world, self.mind, rows, self.ratings, since)
