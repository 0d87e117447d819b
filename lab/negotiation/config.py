"""Negotiation configs, flat or wrapped. Unknown keys are kept, and get a warning."""

import random
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from townsfolk.components.bargains import Side
from townsfolk.components.issues import PackageBargain
from townsfolk.components.validation import validate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import first_few, short_repr
from townsfolk.lab.negotiation.efficiency import exact_frontier
from townsfolk.lab.negotiation.utilities import Terms, built_in, package_terms, terms_of
from townsfolk.lab.negotiation.variables import Variable, Variables
from townsfolk.worlds.files import read_document
from townsfolk.worlds.readers.foreign import Foreign
from townsfolk.worlds.schema.issues import Issues, domain_of, preferences_of
from townsfolk.worlds.schema.values import Name, Text

MAX_AGENTS, MAX_OUTPUTS, MAX_VARIABLES, MAX_EPISODES = 32, 64, 256, 1_000_000
DEFAULT_EPISODES = 5
#: These keys may be at either level of a wrapped config.
OUTER_KEYS = ("num_runs", "model", "variables", "optimization_prompt")
OutputType = Literal["string", "number", "float", "boolean", "date", "list", "dict"]
NUMBER_TYPES = ("number", "float")


def _lowercase(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


class Party(Foreign):
    """One agent of a config."""

    name: Name
    description: Text = ""
    prompt: Text = ""
    utility_class: Name = "UtilityAgent"
    strategy: dict[str, Any] = {}
    self_improve: bool = False
    #: With issues: its points for each, and for no deal. They are read when variables are drawn.
    values: Any = None
    reserve: Any = 0


class Output(Foreign):
    """One output variable of a config."""

    name: Name
    type: Annotated[OutputType, BeforeValidator(_lowercase)] = "string"
    description: Text = ""


class Spec(Foreign):
    """The keys of a config that Townsfolk reads."""

    name: Name = "Negotiation"
    agents: Annotated[list[Party], Field(min_length=2, max_length=MAX_AGENTS)]
    termination_condition: Text = ""
    output_variables: Annotated[list[Output], Field(max_length=MAX_OUTPUTS)] = []
    max_messages: int = Field(25, ge=1, le=1000)
    min_messages: int = Field(2, ge=0, le=1000)
    num_runs: int = Field(DEFAULT_EPISODES, ge=1, le=MAX_EPISODES)
    model: Name | None = None
    variables: Annotated[dict[str, Variable], Field(max_length=MAX_VARIABLES)] = {}
    optimization_prompt: Text = ""
    # NegotiationGym does not have these keys.
    good: Name = "it"
    hard_limits: bool = True
    issues: Issues = {}

    @model_validator(mode="after")
    def _check_unique_names(self) -> Self:
        for field in ("agents", "output_variables"):
            names = Counter(each.name for each in getattr(self, field))
            if duplicates := [name for name, count in names.items() if count > 1]:
                raise ValueError(f"two of the {field} are called {duplicates[0]!r}")
        return self

    @model_validator(mode="after")
    def _check_parties_to_issues(self) -> Self:
        if self.issues and len(self.agents) != 2:
            raise ValueError(f"with issues there must be two agents, not {len(self.agents)}")
        for party in self.agents if self.issues else ():
            if built_in(party.utility_class):
                raise ValueError(
                    f"{party.name} is a {party.utility_class}, which scores one price. "
                    "With issues, leave out utility_class and make the price an issue"
                )
        return self


@dataclass(frozen=True)
class Draw:
    """The random variables of one episode, and each party's terms under them."""

    #: The episode's randomness depends only on this and the seed, not on the other episodes.
    key: str
    variables: dict[str, Any]
    terms: list[Terms]
    #: None without issues.
    packages: PackageBargain | None = None


@short_repr
class Negotiation:
    """A validated config. `document` is the JSON as it was given."""

    #: Whether the order of keys changes draws and prompts.
    _order_counts = False

    def __init__(self, document: dict[str, Any], file: str = "") -> None:
        self.document, self.file = deepcopy(document), file
        inner = _given(self._inner(self.document))
        outer = {key: value for key, value in _given(self.document).items() if key in OUTER_KEYS}
        if isinstance(inner.get("variables"), dict) and isinstance(outer.get("variables"), dict):
            outer["variables"] = outer["variables"] | inner["variables"]
        self.spec = validate(Spec, inner | outer, file)
        self._variables = Variables(self.spec.variables, file, self._order_counts)
        self._order_keys()
        self._domain = domain_of(self.spec.issues, self.agents)
        sides = {terms.side for terms in self.draw(0, "0").terms}
        #: Whether it has a buyer and a seller with prices.
        self.priced = {Side.BUYER, Side.SELLER} <= sides

    def _summary(self) -> str:
        return f"between {first_few(self.agents)}"

    @property
    def has_deals(self) -> bool:
        """Whether the engine records offers and deals. The rules can play only such configs."""
        return self.priced or bool(self.spec.issues)

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def agents(self) -> list[str]:
        return [party.name for party in self.spec.agents]

    def draw(self, seed: int, key: str) -> Draw:
        values = self._variables.draw(random.Random(f"{seed} {key}"))
        terms = []
        for index, party in enumerate(self.spec.agents):
            try:
                terms.append(
                    package_terms(party.strategy, values)
                    if self.spec.issues
                    else terms_of(party.utility_class, party.strategy, values)
                )
            except ValueError as error:
                raise TownsfolkError(
                    Problem(str(error), f"agents[{index}].strategy", self.file)
                ) from None
        return Draw(key, values, terms, self._packages(values, terms) if self.spec.issues else None)

    def with_agents(self, changes: dict[str, dict[str, Any]]) -> dict[str, Any]:
        """The document, with some keys of some agents replaced."""
        document = deepcopy(self.document)
        for name, agent in zip(self.agents, _given(self._inner(document))["agents"], strict=True):
            as_written = {key.strip().lower(): key for key in agent}
            agent |= {as_written.get(key, key): new for key, new in changes.get(name, {}).items()}
        return document

    def _packages(self, variables: dict[str, Any], terms: list[Terms]) -> PackageBargain:
        preferences = tuple(
            preferences_of(
                self._domain,
                seat,
                party.values,
                party.reserve,
                variables,
                f"agents[{seat}]",
                self.file,
            )
            for seat, party in enumerate(self.spec.agents)
        )
        try:
            # So that an episode that could not be scored is refused before it is paid for.
            exact_frontier(preferences)
        except ValueError as error:
            raise TownsfolkError(Problem(str(error), "issues", self.file)) from None
        return PackageBargain(preferences, tuple(each.infers for each in terms))

    def _order_keys(self) -> None:
        """Prompts and tables list these keys, and must not change when a file's keys are sorted."""
        self.spec.variables = {name: self.spec.variables[name] for name in self._variables.order}
        if not self._order_counts:
            for party in self.spec.agents:
                party.strategy = sorted_keys(party.strategy)

    def _inner(self, document: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(inner := _given(document).get("config", document), dict):
            raise TownsfolkError(
                Problem("it must be a table of keys and values", "config", self.file)
            )
        return inner


class InWrittenOrder(Negotiation):
    """A config as 0.1.0 read it, so that the replies that 0.1.0 paid for are found again."""

    _order_counts = True


def _given(table: dict[str, Any]) -> dict[str, Any]:
    """The keys as `Foreign` reads them."""
    return {key.strip().lower(): value for key, value in table.items() if value is not None}


def sorted_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: sorted_keys(value[key]) for key in sorted(value, key=str)}
    return list(map(sorted_keys, value)) if isinstance(value, list) else value


def load_negotiation(source: "str | Path | dict[str, Any] | Negotiation") -> Negotiation:
    """Load a config from a file or a dict."""
    if isinstance(source, Negotiation):
        return source
    if isinstance(source, dict):
        return Negotiation(source)
    return Negotiation(read_document(Path(source)), str(source))
