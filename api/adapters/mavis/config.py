"""Loading and checking the configs of a MAVIS program."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import short_repr
from townsfolk.protocol import STAMP
from townsfolk.worlds.files import read_document, refuse, write_document
from townsfolk.worlds.loading import check
from townsfolk.worlds.readers.mavis import AGENT, AGENTS, MAZE, RELATIONS, STORY, Given, read_mavis

Config = dict[str, Any]
#: Where Townsfolk only warns of a name that means nothing, and MAVIS counts it as an error.
_NAMING_FIELDS = ("spatial", "relations", "events")


class InvalidConfigError(TownsfolkError, ValueError):
    """MAVIS's programs catch a `ValueError`."""


def parse_time(stamp: str) -> datetime:
    try:
        return datetime.strptime(stamp.strip(), STAMP)
    except (AttributeError, ValueError):
        message, mend = f"{stamp!r} is not a time", 'Write it like "20250213-09:30".'
        raise InvalidConfigError(Problem(message, mend=mend)) from None


def assets_folder(assets_root: str | Path | None) -> Path:
    return Path(
        os.getenv("MAVIS_ASSETS_ROOT", "assets/village") if assets_root is None else assets_root
    )


def agent_file(assets: Path, name: str) -> str:
    return (assets / AGENTS / name.replace(" ", "_") / AGENT).as_posix()


def load_config(
    start_time: str = "20240213-09:30",
    stride: float = 15,
    agents: Iterable[str] | None = None,
    config_path: str | Path | None = None,
    assets_root: str | Path | None = None,
) -> Config:
    """The config of a new game. With no `agents`, the game has everybody in the assets."""
    parse_time(start_time)
    path = Path(config_path or os.getenv("MAVIS_CONFIG_PATH", "data/config.json"))
    assets = assets_folder(assets_root)
    return {
        "stride": stride,
        "time": {"start": start_time},
        "maze": {"path": (assets / MAZE).as_posix()},
        "agent_base": read_document(path).get("agent", {}),
        "agents": {name: {"config_path": agent_file(assets, name)} for name in agents or ()},
    }


@short_repr
@dataclass(frozen=True, kw_only=True)
class ScenarioConfig:
    """The contents of a folder's files."""

    agents: dict[str, Config]
    maze: Config | None
    relationships: list[Config]
    story: list[Config]
    #: Each agent's position, by name.
    roles: dict[str, str]


def load_scenario(scenario_dir: str | Path, validate: bool = False) -> ScenarioConfig:
    """The map is maze.json or scene/maze.json. With `validate`, errors raise a `ValueError`."""
    folder = Path(scenario_dir)
    if not folder.is_dir():
        raise refuse(folder, "there is no such folder")

    def first_of(*names: str) -> Config:
        return next((read_document(folder / n) for n in names if (folder / n).exists()), {})

    files = {path: read_document(path) for path in sorted(folder.glob(f"{AGENTS}/*/{AGENT}"))}
    agents = {str(each.get("name", path.parent.name)): each for path, each in files.items()}
    found = ScenarioConfig(
        agents=agents,
        maze=first_of(f"scene/{MAZE}", MAZE) or None,
        relationships=first_of(RELATIONS).get("relations", []),
        story=first_of(STORY).get("events", []),
        roles={name: _position_of(each) for name, each in agents.items()},
    )
    if validate and (errors := validate_all(agents, found.relationships, found.story, found.maze)):
        raise InvalidConfigError(*errors)
    return found


def _position_of(agent: Config) -> str:
    duty = agent.get("duty")
    return str(
        agent.get("role") or (duty.get("position") if isinstance(duty, dict) else duty) or ""
    )


def validate_all(
    agents: Mapping[str, Config],
    relationships: list[Config] | None,
    story: list[Config] | None,
    maze: Config | None,
) -> list[str]:
    """A line for each error, with its file and field."""
    if maze is None:
        return [f"{MAZE}: there is no map to check the agents against"]
    with TemporaryDirectory() as folder:
        write_document(path := Path(folder) / MAZE, maze)
        given = Given(
            maze=path,
            agents={Path(AGENTS, name, AGENT): each for name, each in agents.items()},
            documents={
                RELATIONS: {"relations": relationships or []},
                STORY: {"events": story or []},
            },
        )
        try:
            scenario = read_mavis(folder, given)
        except TownsfolkError as error:
            problems = list(error.problems)
        else:
            problems = [problem for problem in check(scenario) if not problem.warning]
            problems += [p for p in scenario.origin.warnings if p.field.startswith(_NAMING_FIELDS)]
    return [
        str(replace(p, file=p.file.removeprefix(folder).lstrip(os.sep), warning=False))
        for p in problems
    ]
