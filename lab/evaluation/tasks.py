"""The schema of a task file, and finding tasks. A file is only data, and cannot name code."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from townsfolk.components.validation import validate
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import suggest, unknown
from townsfolk.lab.evaluation.variables import RESERVED, draw_variables, filled
from townsfolk.lab.negotiation import load_negotiation
from townsfolk.lab.negotiation.variables import placeholders
from townsfolk.lab.sweeps.arms import deep_merge
from townsfolk.lab.sweeps.experiment import Inputs, TimedInputs
from townsfolk.lab.sweeps.timing import Span
from townsfolk.minds.model.seat import ACTING, MEMORIES, QuestionName
from townsfolk.simulation import Simulation
from townsfolk.worlds.files import read_document, refuse
from townsfolk.worlds.loading import bundled_names, load
from townsfolk.worlds.schema.scenario import Scenario
from townsfolk.worlds.schema.values import Name, Text
from townsfolk.worlds.standalone import standalone

FORMAT = 1
STANDARD = "standard"
STANDARD_TASKS = (
    *("haggle", "campsite", "commons", "rendezvous"),
    *("party", "detective", "secret", "compliance"),
)
MAX_TASKS, MAX_VARIABLES, MAX_FIGURES = 1_000, 256, 64
_WORLD_ONLY_KEYS = (
    *("scenario", "days", "hours", "minutes", "ticks"),
    *("until", "inputs", "later", "asks", "memories"),
)

TaskLike = str | Path | dict[str, Any]


def _check_format(version: int) -> int:
    if version != FORMAT:
        raise ValueError(f"this version of Townsfolk reads format {FORMAT}, not {version}")
    return version


def _question_names(given: Any) -> Any:
    names = {name.casefold(): name for name in QuestionName.__args__}  # type: ignore[attr-defined]
    listed = [given] if isinstance(given, str) else given
    if not isinstance(listed, list):
        return given
    return [names.get(str(each).strip().casefold(), each) for each in listed]


class TaskSpec(Span):
    """A task, with its variables filled in."""

    format: Annotated[int, AfterValidator(_check_format)] = FORMAT
    name: Name
    version: int = Field(1, ge=1)
    description: Text = ""
    variables: dict[str, Any] = {}
    world: dict[str, Any] | None = None
    negotiation: dict[str, Any] | None = None
    #: Keys that are laid over the world, or over the negotiation.
    scenario: dict[str, Any] = {}
    config: dict[str, Any] = {}
    inputs: Inputs = []
    later: list[TimedInputs] = []
    seat: Name
    goal: Annotated[Text, Field(min_length=1)]
    asks: Annotated[list[QuestionName], BeforeValidator(_question_names)] = list(ACTING)
    memories: int = Field(MEMORIES, ge=0, le=100)
    until: Text | None = None
    score: Annotated[Text, Field(min_length=1)]
    figures: Annotated[dict[Name, Text], Field(max_length=MAX_FIGURES)] = {}
    #: The name of the player who scores 1, or else the result that does.
    reference: float | Name | None = Field(None, union_mode="left_to_right")

    @model_validator(mode="after")
    def _check_consistent(self) -> Self:
        if (self.world is None) == (self.negotiation is None):
            raise ValueError(
                "give exactly one of world and negotiation; scenario and config only change those"
            )
        misplaced = self.model_fields_set & set(["config"] if self.world else _WORLD_ONLY_KEYS)
        if misplaced:
            raise ValueError(
                f"{min(misplaced)} is for a {'negotiation' if self.world else 'world'}"
            )
        if self.world is not None and self.is_empty:
            raise ValueError("say how long an episode is: give days, hours, minutes or ticks")
        return self


@dataclass(frozen=True)
class Task:
    """A task's document, with any world or config that it names spelt out."""

    document: dict[str, Any]
    #: For messages only.
    file: str = ""

    def draw(self, seed: int) -> TaskSpec:
        """The task of one episode. Its `variables` are the values that were drawn."""
        values = draw_variables(self.document.get("variables", {}), seed, self.file)
        spec = validate(TaskSpec, filled(self.document, values) | {"variables": values}, self.file)
        known = list(values)
        if spec.world is not None:
            spec.world = deep_merge(spec.world, spec.scenario)
        else:
            spec.negotiation = deep_merge(spec.negotiation, spec.config)
            known += load_negotiation(spec.negotiation or {}).spec.variables
        if left := sorted(placeholders(spec.goal).difference(known)):
            raise TownsfolkError(*(unknown("variable", name, known, "goal") for name in left))
        return spec

    @property
    def name(self) -> str:
        return str(self.document["name"]).strip()

    @property
    def version(self) -> int:
        return int(self.document.get("version", 1))


def load_tasks(sources: TaskLike | Iterable[TaskLike]) -> list[Task]:
    """Each is "standard", the name of a standard task, a file, a folder of files or a dict."""
    listed = [sources] if isinstance(sources, str | Path | dict) else list(sources)
    tasks = [_load(each) for source in listed for each in _expand(source)]
    if not 1 <= len(tasks) <= MAX_TASKS:
        raise TownsfolkError(Problem(f"give from 1 to {MAX_TASKS:,}, not {len(tasks):,}", "tasks"))
    [(name, times)] = Counter(task.name for task in tasks).most_common(1)
    if times > 1:
        raise TownsfolkError(Problem(f"two are called {name!r}", "tasks"))
    return tasks


def standard_file(name: str) -> Path:
    return Path(__file__).parent / STANDARD / f"{name}.toml"


def _expand(source: TaskLike) -> list[Path | dict[str, Any]]:
    if isinstance(source, dict):
        return [source]
    if not isinstance(source, str | Path):
        raise TownsfolkError(Problem(f"{source!r:.60} is no name, path or dict", "tasks"))
    if isinstance(source, str) and (name := source.strip().lower()) in (STANDARD, *STANDARD_TASKS):
        return list(map(standard_file, STANDARD_TASKS if name == STANDARD else [name]))
    if (path := Path(source)).is_dir():
        return [
            each for each in sorted(path.iterdir()) if each.suffix.lower() in (".toml", ".json")
        ]
    if not path.exists():
        mend = suggest(str(source), [STANDARD, *STANDARD_TASKS])
        raise refuse(path, "there is no such task, file or folder", mend=mend)
    return [path]


def _load(source: Path | dict[str, Any]) -> Task:
    is_file = isinstance(source, Path)
    document = (
        {"name": source.stem} | read_document(source)
        if isinstance(source, Path)
        else {"name": "task"} | source
    )
    file, folder = (str(source), Path(str(source)).parent) if is_file else ("", Path())
    variables = document.get("variables", {})
    if not isinstance(variables, dict) or len(variables) > MAX_VARIABLES:
        raise TownsfolkError(Problem(f"give a table of up to {MAX_VARIABLES}", "variables", file))
    if taken := [name for name in variables if name.casefold() in RESERVED]:
        message = f"the engine has its own {{{taken[0]}}}"
        raise TownsfolkError(Problem(message, "variables", file, "Give it another name."))
    if isinstance(world := document.get("world"), str | Path):
        world = load(world if world in bundled_names() else folder / world)
    if isinstance(world, Scenario):
        document["world"] = _spelt_out(world)
    if isinstance(config := document.get("negotiation"), str | Path):
        document["negotiation"] = load_negotiation(folder / config).document
    return Task(document, file)


def _spelt_out(scenario: Scenario) -> dict[str, Any]:
    if scenario.map.file:
        scenario = standalone(scenario, Simulation(scenario).world[Glossary].wording)
    return scenario.model_dump(mode="json", exclude_unset=True, exclude_none=True)
