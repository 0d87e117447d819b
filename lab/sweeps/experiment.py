"""The schema of an experiment file. The file is only data, and cannot name code."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from townsfolk.components.settings import NotNegative, Strict
from townsfolk.components.validation import validate
from townsfolk.ecs.errors import suggest
from townsfolk.lab.sweeps.metrics import Measure
from townsfolk.lab.sweeps.timing import Span
from townsfolk.minds.model.mind import OptionOrder
from townsfolk.minds.model.options import SpeechMode, _level
from townsfolk.minds.providers.protocol import Thinking
from townsfolk.worlds.files import read_document
from townsfolk.worlds.schema.minds import Language, Templates
from townsfolk.worlds.schema.scenario import Scenario
from townsfolk.worlds.schema.values import Name, Names, Text

FORMAT = 1
MAX_ARMS, MAX_CELLS, MAX_METRICS, MAX_TIMES = 1_000, 1_000_000, 1_000, 1_000
#: In one cell, after the one at its start.
MAX_SAMPLES = 1_000
_WORLD_ONLY_KEYS = ("agents", "days", "hours", "minutes", "ticks", "warm_up", "every", "per_agent")
#: The keys of an arm that only one kind of experiment has.
WORLD_KEYS = ("settings", "scenario", "inputs", "later")
NEGOTIATION_KEYS = ("config", "episodes", "trials")

ExperimentLike = str | Path | dict[str, Any]


def _check_format(version: int) -> int:
    if version != FORMAT:
        raise ValueError(f"this version of Townsfolk reads format {FORMAT}, not {version}")
    return version


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | dict) else given


def _expand_seed_count(seeds: Any) -> Any:
    if type(seeds) is int and not 1 <= seeds <= MAX_CELLS:
        raise ValueError(f"give a count from 1 to {MAX_CELLS:,}, or a list")
    return range(seeds) if type(seeds) is int else seeds


def _check_distinct(seeds: list[int]) -> list[int]:
    [(seed, times)] = Counter(seeds).most_common(1)
    if times > 1:
        raise ValueError(f"the seed {seed} is given twice")
    return seeds


#: A count, from seed 0, or a list.
Seeds = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**63)]],
    BeforeValidator(_expand_seed_count),
    Field(min_length=1),
    AfterValidator(_check_distinct),
]
#: Each has the name of its class as `input`, and that class's fields.
Inputs = Annotated[list[dict[str, Any]], BeforeValidator(_as_list)]


class TimedInputs(Strict):
    """Inputs for a set time. The time is outside them, because an input may have any field."""

    after: Span
    inputs: Annotated[Inputs, Field(min_length=1)]


class Treatment(Strict):
    """What an arm changes. The same keys at the top of the file apply to all arms."""

    settings: dict[str, Any] = {}
    scenario: dict[str, Any] = {}
    inputs: Inputs = []
    later: Annotated[list[TimedInputs], BeforeValidator(_as_list), Field(max_length=MAX_TIMES)] = []
    config: dict[str, Any] = {}
    episodes: Annotated[int, Field(ge=1)] | None = None
    trials: int = Field(0, ge=0)
    mind: Name | None = None
    model: Name | None = None
    prices: tuple[NotNegative, NotNegative] | None = None
    prompts: dict[Language, Templates] = {}
    option_order: OptionOrder = "shuffled"
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    strict: bool = False
    thinking: Annotated[Thinking | None, BeforeValidator(_level)] = None
    speech: Annotated[SpeechMode | None, BeforeValidator(_level)] = None

    def given(self) -> dict[str, Any]:
        return self.model_dump(include=set(Treatment.model_fields), exclude_unset=True)


class Experiment(Treatment, Span):
    """A world or a negotiation, with the arms, seeds and metrics to run on it."""

    format: Annotated[int, AfterValidator(_check_format)] = FORMAT
    name: Name = "Experiment"
    description: Text = ""
    #: A bundled name, a path relative to the file or, in Python, a `Scenario`.
    world: Any = None
    agents: int | None = None
    #: A path relative to the file, or the config itself.
    negotiation: Any = None
    warm_up: Span | None = None
    seeds: Seeds
    paired: bool = True
    arms: Annotated[dict[Name, Treatment], Field(max_length=MAX_ARMS)] = {}
    grid: dict[str, Any] = {}
    baseline: Name | None = None
    metrics: Annotated[list[Measure], BeforeValidator(_as_list), Field(max_length=MAX_METRICS)] = []
    every: Span | None = None
    per_agent: Names = []
    confidence: float = Field(0.95, ge=0.5, lt=1)

    @model_validator(mode="after")
    def _check_consistent(self) -> Self:
        if (self.world is None) == (self.negotiation is None):
            raise ValueError("give exactly one of world and negotiation")
        if not isinstance(self.world, str | Path | Scenario | None):
            raise ValueError("world must be a bundled name or a path")
        if self.world is None and (
            misplaced := self.model_fields_set.intersection(_WORLD_ONLY_KEYS)
        ):
            raise ValueError(f"{min(misplaced)} is for a world, and this is a negotiation")
        if self.world is not None and self.is_empty:
            raise ValueError("say how long each arm runs: give days, hours or ticks")
        if self.every is not None and self.every.is_empty:
            raise ValueError("every must be some time, such as { minutes = 30 }")
        if self.baseline is not None and self.baseline not in self.arms:
            hint = suggest(self.baseline, self.arms)
            raise ValueError(f"the baseline {self.baseline!r} is not one of the arms. {hint}")
        return self

    @property
    def span(self) -> Span:
        return Span(days=self.days, hours=self.hours, minutes=self.minutes, ticks=self.ticks)


def read_experiment(source: ExperimentLike) -> tuple[Experiment, str]:
    """The experiment, and the name of its file if it has one."""
    if isinstance(source, dict):
        return validate(Experiment, source), ""
    path = Path(source)
    return validate(Experiment, {"name": path.stem} | read_document(path), str(path)), str(path)
