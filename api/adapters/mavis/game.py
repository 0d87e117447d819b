"""A MAVIS game: a config's map and agents, as a simulation."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from townsfolk.adapters.mavis.agents import Agent
from townsfolk.adapters.mavis.checkpoints import CONVERSATION, OURS, decisions_in
from townsfolk.adapters.mavis.config import Config, parse_time
from townsfolk.adapters.mavis.governance import Governance
from townsfolk.adapters.mavis.story import Story
from townsfolk.ecs.reprs import short_repr
from townsfolk.minds import Embedder, Mind
from townsfolk.protocol import STAMP
from townsfolk.records.checkpoints import unpack
from townsfolk.runtime.dialects import MavisStream
from townsfolk.simulation import Simulation
from townsfolk.views.agents import AgentView
from townsfolk.views.decision_events import DecisionEvents
from townsfolk.views.explanations import Explainer
from townsfolk.worlds.files import read_document
from townsfolk.worlds.readers.mavis import (
    AGENT,
    AGENTS,
    CONFIG,
    GOVERNANCE,
    RELATIONS,
    Given,
    read_mavis,
)
from townsfolk.worlds.schema.scenario import Scenario


@short_repr
class Timer:
    """The simulated time. The game that is given it begins then, and moves it on."""

    def __init__(self, start: str | None = None) -> None:
        self._now = parse_time(start) if start else None

    def _summary(self) -> str:
        return str(self._now or "the real time")

    def get_date(self, date_format: str = "") -> Any:
        """A datetime, or text if a format is given."""
        now = self._now or datetime.now()
        return now.strftime(date_format) if date_format else now


@short_repr
class Game:
    """The paths in `config` begin at `static_root`. The keywords are those of `Simulation`.

    The rules think for everybody unless `mind` is given. "model" is the model in the config.
    """

    def __init__(
        self,
        name: str,
        static_root: str | Path,
        config: Config,
        conversation: Config | None = None,
        timer: Timer | None = None,
        logger: logging.Logger | None = None,
        governance: Governance | None = None,
        consequence_fn: Callable[[Agent, str], Mapping[str, float]] | None = None,
        *,
        seed: int = 0,
        mind: Mind | str | None = None,
        embedder: Embedder | None = None,
    ) -> None:
        self.name, self.governance = name, governance
        self.logger = logger or logging.getLogger("townsfolk")
        #: By time: a list of {heading: [(speaker, text)]}.
        self.conversation = {} if conversation is None else conversation
        # MAVIS's programs read it under both names.
        self.timer = self._timer = timer or Timer()
        start = self.timer._now or parse_time(_start_of(config))
        scenario = _scenario_of(Path(static_root), config, start, governance)
        for warning in scenario.origin.warnings:
            self.logger.warning("%s", warning)
        if mind is None and scenario.models:
            self.logger.warning(
                'The rules think for the agents. For the model, give Game mind="model".'
            )

        def consequence(agent: AgentView, _: str) -> Mapping[str, float]:
            return (consequence_fn and consequence_fn(Agent(view=agent), agent.doing)) or {}

        self._story = Story(self)
        #: The simulation underneath, for all that MAVIS has no name for.
        self.sim = sim = Simulation(
            scenario,
            seed,
            extensions=[self._story.extension],
            mind=mind,
            embedder=embedder,
            consequence=consequence if consequence_fn else None,
        )
        self._decisions: list[Config] = []
        if OURS in config:
            self._resume(Path(config[OURS]["save"]))
        elif config.get("step"):
            self.logger.warning("Only positions and tendencies are taken from a MAVIS checkpoint.")
        self.timer._now = sim.now
        self._stream = MavisStream(sim.world, self.agents)
        self._explainer, self._events = Explainer(sim.world, None), DecisionEvents(scenario)
        sim.watchers.append(self._explainer)
        self._rejoin_talks()
        governed = self._wanted_constraints().keys() & self.agents.keys()
        self._constraints = {name: sim.agent(name).constraints for name in governed}

    def _summary(self) -> str:
        return f"{self.name!r}, {self.sim}"

    @property
    def agents(self) -> dict[str, Agent]:
        return {view.name: Agent(view=view) for view in self.sim.agents}

    def get_agent(self, name: str) -> Agent:
        return Agent(view=self.sim.agent(name))

    def reset_game(self) -> None:
        """MAVIS connects its models here. A game of ours is ready once it is made."""

    def agent_think(self, name: str, status: Config | None = None) -> Config:
        """What an agent plans and does now. Nobody thinks alone, so this changes nothing."""
        view = self.sim.agent(name)
        info = {
            "currently": view.persona.currently,
            "coord": list(view.position),
            "action": view.doing,
            "address": view.place,
            "schedule": [block._asdict() for block in view.plan],
        }
        return {"plan": {"name": view.name, "path": [], "emojis": {name: view.emoji}}, "info": info}

    def _resume(self, save: Path) -> None:
        self.sim.restore(unpack(save))
        self._decisions = decisions_in(save.parent)
        if not self.conversation:
            self.conversation |= read_document(save.parent / CONVERSATION)

    def _rejoin_talks(self) -> None:
        """A conversation that was under way at the checkpoint goes on in its old entry."""
        entries = [entry for entries in self.conversation.values() for entry in entries]
        for talk in self._stream.talks.values():
            for entry in entries:
                for heading, lines in entry.items():
                    if list(map(tuple, lines[: len(talk.lines)])) == talk.lines:
                        entry[heading] = talk.lines

    def _wanted_constraints(self) -> dict[str, dict[str, float]]:
        return self.governance.all_constraints() if self.governance else {}

    def _step(self, step: int) -> tuple[list[Config], list[Config]]:
        """Run one tick, and return its messages and its decision events."""
        sim, wanted, began = self.sim, self._wanted_constraints(), self.sim.now
        for name in self.agents:
            weights = {goal: weight for goal, weight in wanted.get(name, {}).items() if weight}
            if weights != self._constraints.get(name, {}):
                sim.intervene(name, weights, operator="governance")
                self._constraints[name] = weights
        earlier = set(self._stream.talks)
        sim.step()
        self.timer._now, messages = sim.now, self._stream.latest()
        for id_, talk in self._stream.talks.items():
            if id_ not in earlier:
                entries = self.conversation.setdefault(began.strftime(STAMP), [])
                entries.append({talk.heading: talk.lines})
        made = [each for each in self._explainer.latest if each.chosen]
        events = [
            self._events.event(number, began, asdict(each) | {"tick": step})
            for number, each in enumerate(made, len(self._decisions) + 1)
        ]
        self._decisions += events
        return messages, events


def _start_of(config: Config) -> Any:
    time = config.get("time")
    return time.get("start") if isinstance(time, Mapping) else time


def _scenario_of(
    root: Path, config: Config, start: datetime, governance: Governance | None
) -> Scenario:
    maze, base = root / config["maze"]["path"], config.get("agent_base", {})
    if not config["agents"]:
        for path in sorted(maze.parent.glob(f"{AGENTS}/*/{AGENT}")):
            name = str(read_document(path).get("name", path.parent.name)).strip()
            config["agents"][name] = {"config_path": str(path.absolute())}
    agents = {}
    for name, entry in config["agents"].items():
        path = root / entry["config_path"]
        # MAVIS puts "_" for a space in a folder's name, and other tools do not.
        if not path.exists() and (spaced := path.parent.with_name(name) / path.name).exists():
            path = spaced
        agents[path] = _merged(read_document(path), entry) | {"name": name}
        if OURS not in config and (learned := entry.get("status", {}).get("value_tendency")):
            agents[path]["initial_tendency"] = learned
    given = Given(
        maze=maze,
        agents=agents,
        documents={
            CONFIG: {"agent": base},
            RELATIONS: {"relations": base.get("relationships", [])},
            GOVERNANCE: {"roles": governance.all_constraints() if governance else {}},
        },
        overlay={"start": start, "minutes_per_tick": config.get("stride") or 1},
    )
    return read_mavis(maze.parent, given)


def _merged(base: Config, changes: Config) -> Config:
    both = (
        key for key in changes if isinstance(base.get(key), dict) and isinstance(changes[key], dict)
    )
    return base | changes | {key: _merged(base[key], changes[key]) for key in both}
