"""What a scenario is. A file, `WorldBuilder` and every reader all give this one object."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from townsfolk.components.agents import full_name
from townsfolk.components.geography import Geography
from townsfolk.components.needs import NeedName
from townsfolk.components.settings import Level, NotNegative, PerNeed, Personal, Settings, Strict
from townsfolk.ecs import TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.systems.asking import ARCHETYPE, MODEL, RULES
from townsfolk.worlds import limits
from townsfolk.worlds.files import write_document, write_whole
from townsfolk.worlds.schema.attributes import Attribute, placeholders, spelt_as_in
from townsfolk.worlds.schema.minds import Language, ModelSpec, Templates
from townsfolk.worlds.schema.origin import Origin
from townsfolk.worlds.schema.public_life import AssemblySpec, ChannelSpec, TopicSpec
from townsfolk.worlds.schema.society import (
    AttemptSpec,
    AttitudeSpec,
    CauseSpec,
    ConditionSpec,
    NetworkSpec,
    RelationshipSpec,
    StorySpec,
)
from townsfolk.worlds.schema.stalls import StallSpec
from townsfolk.worlds.schema.terrain import GateSpec, LinkSpec
from townsfolk.worlds.schema.things import (
    AmountSpec,
    Costs,
    Count,
    Effects,
    Expression,
    ThingSpec,
    TriggerSpec,
    Value,
    VariableSpec,
)
from townsfolk.worlds.schema.times import Moment, TimeOfDay, Weekday, within_calendar
from townsfolk.worlds.schema.values import (
    Address,
    Coordinate,
    Difficulty,
    GoalWeights,
    Length,
    Name,
    Signed,
    Speed,
    Text,
    Tile,
    Traits,
)
from townsfolk.worlds.schema.work import Classified, DutySpec, InterventionSpec, ProcessSpec

FORMAT = 1
FeatureName = Literal[
    "conversation",
    "bargaining",
    "relationships",
    "attempts",
    "alliances",
    "news",
    "work",
    "movement",
    "meaning",
    "commitments",
    "speech",
    "small_talk",
    "beliefs",
]


def _lines(rows: Any) -> Any:
    return rows.strip("\r\n").splitlines() if isinstance(rows, str) else rows


def _readable(version: int) -> int:
    if version != FORMAT:
        raise ValueError(f"this version of Townsfolk reads format {FORMAT}, not {version}")
    return version


class Drawing(Strict):
    """Tiles drawn as text, one character each."""

    model_config = Strict.model_config | {"str_strip_whitespace": False}

    rows: Annotated[list[str], BeforeValidator(_lines), Field(max_length=limits.MAP_SIDE)] = []
    walls: str = "#"
    ground: str = ". "
    #: The object that a character stands for. It belongs to the innermost place round it.
    legend: dict[Annotated[str, Field(min_length=1, max_length=1)], Name] = {}
    #: Characters for ground on which one walks faster or slower, with the factor of each.
    speeds: dict[Annotated[str, Field(min_length=1, max_length=1)], Speed] = {}


class TileNames(Strict):
    """Places painted in a Tiled map: the layer for each level, and the name of each tile id."""

    sectors: str
    arenas: str = ""
    objects: str = ""
    names: dict[int, Name]


class MapSpec(Drawing):
    """A drawing, open ground of some size, or a Tiled or Moving AI file."""

    size: tuple[Length, Length] | None = None
    file: str = ""
    #: In a Tiled map, the layer or the tile property of the walls. False is open ground.
    wall_layer: str | Literal[False] = ""
    painted: TileNames | None = None
    geography: Geography | None = None
    #: The share by which a route may be slower than the quickest. A little makes searches much faster.
    detour: float | None = Field(None, ge=0, le=1)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.rows) + bool(self.size) + bool(self.file) != 1:
            raise ValueError("give exactly one of rows, size and file")
        return self


class PlaceRules(Strict):
    """Hours, access, appeal and surroundings also hold for everything inside a place."""

    #: Unless given, an object offers the activities whose `words` its name has.
    activities: list[Name] | None = None
    capacity: Annotated[int, Field(ge=1, le=limits.AGENTS)] | None = None
    hours: tuple[TimeOfDay, TimeOfDay] | None = None
    owner: Name | None = None
    roles: list[Name] | None = None
    #: Unless this says otherwise, a sector where somebody lives is for its residents alone.
    private: bool | None = None
    #: It is a home of its own inside its sector, such as a flat. Those inside it do not inherit this.
    dwelling: bool | None = None
    outdoors: bool | None = None
    #: How fast one walks on its tiles, against open ground.
    speed: Speed | None = None
    appeal: Signed | None = None
    surroundings: PerNeed | None = None
    #: What it begins with. The places inside it share these, unless they have their own.
    holds: dict[Name, Count] | None = None
    variables: dict[Name, Value] | None = None


class PlaceSpec(PlaceRules):
    """With neither `area` nor `tiles`, it sets the rules of a place that is drawn or implied."""

    address: Address
    area: tuple[Coordinate, Coordinate, Length, Length] | None = None
    tiles: list[Tile] = []
    #: Unless given, a place at the third level or below is an object if it holds no others.
    object: bool | None = None


class BuildingSpec(Drawing, PlaceRules):
    """One drawing, stamped on the map as a sector for each name. Its places are relative to it."""

    model_config = Drawing.model_config

    #: The top left tile of each copy, by name.
    at: Annotated[dict[Name, Tile], Field(min_length=1)]
    places: list[PlaceSpec] = []


class ActivitySpec(Classified):
    label: Text = ""
    #: As it is said aloud: "I *baked a batch*", "I mean to *bake a batch*".
    did: Text = ""
    to_do: Text = ""
    emoji: Annotated[str, Field(max_length=16)] = ""
    minutes: float = Field(30, ge=0.01, le=1440)
    restores: PerNeed = {}
    below: dict[NeedName, Level] = {}
    goals: dict[Name, Signed] = {}
    mood: Signed = 0
    importance: int = Field(2, ge=1, le=10)
    words: list[Name] = []
    #: Like `words`, but in a public building that has other such objects, these are not for guests.
    staff_words: list[Name] = []
    sleep: bool = False
    anywhere: bool = False
    planned_only: bool = False
    #: If given, a d20 says at the end how well it went.
    difficulty: Difficulty | None = None
    when: Expression | None = None
    score: Expression | None = None
    amount: AmountSpec | None = None
    costs: Costs | None = None
    effects: Effects | None = None


class BlockSpec(Strict):
    """Part of a routine: `at` a time, once; or throughout, `until` another."""

    at: TimeOfDay
    until: TimeOfDay | None = None
    activity: Name | None = None
    #: An address, "home", or one of the agent's own `places`.
    place: Address | None = None
    days: list[Weekday] = []
    chance: float = Field(1, ge=0, le=1)
    weight: Annotated[float, Field(ge=0, le=100)] | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.activity is None and self.place is None:
            raise ValueError("give an activity, a place or both")
        if self.at == self.until:
            raise ValueError("it ends when it begins: leave out `until` for something done once")
        return self


class RoleSpec(Strict):
    """What the holders of a role have in common. An agent or a population can override each."""

    role_type: Literal["user", "ai_tool"] = "user"
    no_sleep: bool = False
    routine: Annotated[list[BlockSpec], Field(max_length=limits.ROUTINE_BLOCKS)] | None = None
    knows: list[Address] = []
    likes: dict[Name, Signed] = {}
    constraints: GoalWeights = {}
    duty: DutySpec | None = None
    mind: Name | None = None
    settings: Personal = Field(default_factory=Personal)
    #: What each begins with. An agent's own are laid over those of its role.
    holds: dict[Name, Count] = {}
    variables: dict[Name, Value] = {}
    opinions: dict[Name, Signed] = {}


class PersonaSpec(Strict):
    age: Annotated[
        Text, BeforeValidator(lambda age: f"{age:g}" if isinstance(age, int | float) else age)
    ] = ""
    traits: Text = ""
    background: Text = ""
    lifestyle: Text = ""
    daily_plan: Text = ""
    #: Also the agent's first memory.
    currently: Text = ""
    directive: Text = ""
    idle_text: Text = ""


class MemorySpec(Strict):
    text: Annotated[Text, Field(min_length=1)]
    about: Name | None = None
    place: Address | None = None
    importance: int = Field(5, ge=1, le=10)
    valence: Signed = 0
    #: The rule mind never tells it.
    secret: bool = False


class AgentSpec(RoleSpec):
    name: Name
    role: Name | None = None
    home: Address | None = None
    at: Tile | None = None
    places: dict[Name, Address] = {}
    #: The persona's weight on each goal. They are scaled to sum to 1.
    goals: GoalWeights = {}
    #: How fast each need falls, against the usual rate.
    traits: Traits = {}
    needs: dict[NeedName, Level] = {}
    mood: Signed = 0
    persona: PersonaSpec = Field(default_factory=PersonaSpec)
    memories: list[MemorySpec] = []
    #: What it likes to tell people, in the first person.
    talks_of: list[Annotated[Text, Field(min_length=1)]] = []


class PopulationSpec(RoleSpec):
    """Many agents as columns. Each list has one entry for each name."""

    names: Annotated[list[Name], Field(max_length=limits.AGENTS)]
    role: Name | None = None
    home: list[Address] = []
    at: list[Tile] = []
    places: dict[Name, list[Address]] = {}
    goals: Annotated[dict[Name, list[NotNegative]], Field(max_length=limits.GOALS)] = {}
    traits: dict[NeedName, list[Annotated[float, Field(ge=0, le=100)]]] = {}
    needs: dict[NeedName, list[Level]] = {}
    mood: list[Signed] = []
    #: How many hours later than the routine says each one lives.
    shift: list[Annotated[float, Field(ge=-24, le=24)]] = []
    #: Columns of the user's own, which expressions can read. "" is a value that is missing.
    attributes: dict[Name, list[Attribute]] = {}
    holds: dict[Name, Count | list[Count]] = {}  # type: ignore[assignment]
    variables: dict[Name, Value | list[Value]] = {}  # type: ignore[assignment]
    opinions: dict[Name, Signed | list[Signed]] = {}  # type: ignore[assignment]
    #: Each text may name attributes in braces.
    persona: PersonaSpec | None = None

    @model_validator(mode="after")
    def _share_addresses(self) -> Self:
        """A file repeats a few addresses a million times. Here each is one object."""
        for column in (self.home, *self.places.values()):
            column[:] = map(dict[str, str]().setdefault, column, column)
        return self

    def columns(self) -> dict[str, list[Any]]:
        """The columns that were given, by field."""
        plain = {name: getattr(self, name) for name in ("home", "at", "mood", "shift")}
        groups = (
            "places",
            "goals",
            "traits",
            "needs",
            "attributes",
            "holds",
            "variables",
            "opinions",
        )
        grouped = {f"{g}.{key}": values for g in groups for key, values in getattr(self, g).items()}
        grouped = {name: values for name, values in grouped.items() if isinstance(values, list)}
        return {name: values for name, values in plain.items() if values} | grouped

    @model_validator(mode="after")
    def _same_length(self) -> Self:
        if wrong := [
            f"{k} has {len(v)}" for k, v in self.columns().items() if len(v) != len(self.names)
        ]:
            raise ValueError(f"there are {len(self.names)} names, but {', '.join(wrong)}")
        return self

    @model_validator(mode="after")
    def _persona_fits(self) -> Self:
        for part, template in self.persona or ():
            for name in placeholders(template):
                if spelt_as_in(self.attributes, name) is None:
                    raise ValueError(
                        f"persona.{part}: {unknown('attribute', name, self.attributes)}"
                    )
        return self


@short_repr
class Scenario(Strict):
    """A world before it runs."""

    format: Annotated[int, AfterValidator(_readable)] = FORMAT
    name: Name = "World"
    description: Text = ""
    start: Annotated[Moment, AfterValidator(within_calendar)] = datetime(2000, 1, 3, 8)
    minutes_per_tick: float = Field(
        1, ge=limits.SHORTEST_TICK_MINUTES, le=limits.LONGEST_TICK_MINUTES
    )
    #: Whether the standard activities and the standard routine are included.
    everyday: bool = True
    #: For whoever has no routine of its own or of its role. Unless given, the everyday one.
    routine: Annotated[list[BlockSpec], Field(max_length=limits.ROUTINE_BLOCKS)] | None = None
    settings: Settings = Field(default_factory=Settings)
    wording: dict[str, Any] = {}
    map: MapSpec
    places: list[PlaceSpec] = []
    buildings: list[BuildingSpec] = []
    links: Annotated[list[LinkSpec], Field(max_length=limits.LINKS)] = []
    gates: Annotated[dict[Name, GateSpec], Field(max_length=limits.GATES)] = {}
    activities: Annotated[dict[Name, ActivitySpec], Field(max_length=limits.ACTIVITIES)] = {}
    roles: Annotated[dict[Name, RoleSpec], Field(max_length=limits.ROLES)] = {}
    agents: list[AgentSpec] = []
    populations: list[PopulationSpec] = []
    attitudes: list[AttitudeSpec] = []
    relationships: list[RelationshipSpec] = []
    networks: list[NetworkSpec] = []
    story: list[StorySpec] = []
    attempts: Annotated[dict[Name, AttemptSpec], Field(max_length=limits.ACTIVITIES)] = {}
    causes: Annotated[dict[Name, CauseSpec], Field(max_length=limits.CAUSES)] = {}
    processes: Annotated[dict[Name, ProcessSpec], Field(max_length=limits.PROCESSES)] = {}
    stalls: Annotated[list[StallSpec], Field(max_length=limits.STALLS)] = []
    things: Annotated[dict[Name, ThingSpec], Field(max_length=limits.THINGS)] = {}
    variables: Annotated[dict[Name, VariableSpec], Field(max_length=limits.VARIABLES)] = {}
    triggers: Annotated[list[TriggerSpec], Field(max_length=limits.TRIGGERS)] = []
    topics: Annotated[dict[Name, TopicSpec], Field(max_length=limits.TOPICS)] = {}
    channels: Annotated[dict[Name, ChannelSpec], Field(max_length=limits.CHANNELS)] = {}
    assemblies: Annotated[dict[Name, AssemblySpec], Field(max_length=limits.ASSEMBLIES)] = {}
    #: What the world itself begins with.
    holds: dict[Name, Count] = {}
    #: The thing in which deals are paid.
    currency: Name | None = None
    interventions: list[InterventionSpec] = []
    without: list[FeatureName] = []
    #: Who thinks for agents whose role names nobody: "rules", "model", "archetype" or one of `models`.
    mind: Name = RULES
    models: dict[Name, ModelSpec] = {}
    #: Replacements for the standard prompts, by language.
    prompts: dict[Language, Templates] = {}
    #: Of the engine's own words. Unless given: English, and prompts follow each persona.
    language: Language = ""
    #: If given, only these agents take part. The others' homes and belongings stay theirs.
    cast: list[Name] | None = None
    #: Sections for users' extensions, by the name that each gives to `setup.scenario_section`.
    extensions: dict[Name, dict[str, Any]] = {}

    _origin: Origin = PrivateAttr(default_factory=Origin)

    def __str__(self) -> str:
        return repr(self)

    def _summary(self) -> str:
        agents = len(self.agents) + sum(len(group.names) for group in self.populations)
        cast = counted(agents if self.cast is None else len(self.cast), "agent")
        return f"{self.name!r}, {cast}, {counted(len(self.roles), 'role')}, from {self.start:%Y-%m-%d %H:%M}"

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if self.population > limits.AGENTS:
            raise ValueError(
                f"{self.population:,} agents are more than the limit of {limits.AGENTS:,}"
            )
        return self

    @property
    def population(self) -> int:
        return len(self.agents) + sum(len(group.names) for group in self.populations)

    @property
    def origin(self) -> Origin:
        return self._origin

    def all_roles(self) -> list[RoleSpec]:
        """Everything that can hold a routine: roles, agents and populations."""
        return [*self.roles.values(), *self.agents, *self.populations]

    def known_minds(self) -> list[str]:
        """Those that need not be passed in."""
        return list(dict.fromkeys([RULES, MODEL, ARCHETYPE, *self.models]))

    def conditions(self) -> dict[str, ConditionSpec]:
        """Every condition, by its field."""
        holders = {f"story[{index}]": event.condition for index, event in enumerate(self.story)}
        holders |= {f"causes.{name}": cause.condition for name, cause in self.causes.items()}
        return {
            f"{field}.condition": condition for field, condition in holders.items() if condition
        }

    def agent_names(self) -> list[str]:
        crowd = [name for group in self.populations for name in group.names]
        return [agent.name for agent in self.agents] + crowd

    def only(self, names: Iterable[str]) -> Self:
        """The same world with only some of its agents."""
        everyone = dict.fromkeys(self.agent_names())
        kept = {full_name(name, everyone) for name in names}
        if strangers := sorted(kept - everyone.keys()):
            raise TownsfolkError(*(unknown("agent", name, everyone) for name in strangers))
        return self.model_copy(update={"cast": sorted(kept)})

    def save(self, path: str | Path) -> None:
        """Write a TOML or JSON file, by its suffix, that loads as this scenario."""
        whole = self.model_copy(update={"format": FORMAT})
        given: dict[str, Any] = {"exclude_unset": True, "exclude_none": True}
        if Path(path).suffix.lower() == ".json":
            # Straight to bytes. As objects, a crowd's columns would take five times as much.
            write_whole(Path(path), self.__pydantic_serializer__.to_json(whole, **given))
        else:
            write_document(Path(path), whole.model_dump(mode="json", **given))
