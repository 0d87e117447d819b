"""Stepping a game, with the callbacks, hooks and checkpoints of a MAVIS program."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import ClassVar, TypeVar

from townsfolk.adapters.mavis.checkpoints import write_checkpoint, write_decisions
from townsfolk.adapters.mavis.config import Config
from townsfolk.adapters.mavis.game import Game
from townsfolk.adapters.mavis.plugin import CHAT_LISTENERS, ChatListener, PluginManager, reporting
from townsfolk.adapters.mavis.story import Checker
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.clock import MINUTE
from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.inputs.conversations import StartConversation
from townsfolk.inputs.settings import SetTickLength
from townsfolk.protocol import STAMP
from townsfolk.runtime.hooks import HookCaller, Hooks
from townsfolk.runtime.interrupts import HeldInterrupt
from townsfolk.runtime.mavis_listeners import PLUGIN_EVENTS, plugin_event
from townsfolk.runtime.user_code import name_of
from townsfolk.systems.inputs import LoggedInput

C = TypeVar("C", bound=Checker)
OnAgent = Callable[[str, Config, int, str], object]
OnConfig = Callable[[Config], object]


@short_repr
class Simulator:
    """Steps count from 1, and a time is text. The two limits on threads are not needed here."""

    CONDITION_CHECKERS: ClassVar[dict[str, Checker]] = {}

    def __init__(
        self,
        on_agent: OnAgent | None = None,
        on_step: OnConfig | None = None,
        on_chat_line: ChatListener | None = None,
        on_story: OnConfig | None = None,
        max_workers: int = 5,
        llm_concurrency: int = 0,
        export_decisions: bool = False,
        decisions_path: str | Path = "",
        roles: Mapping[str, str] | None = None,
        story: list[Config] | None = None,
        stride: float = 2,
        external_state: Callable[[str, int, str, Game], Config | None] | None = None,
        interaction_request: Callable[[int, str, Game], Iterable[Config] | None] | None = None,
        plugins: Iterable[object] | PluginManager | None = None,
    ) -> None:
        self.on_agent, self.on_step = on_agent, on_step
        self.on_chat_line, self.on_story = on_chat_line, on_story
        self.export_decisions, self.decisions_path = export_decisions, decisions_path
        self.roles, self.story = roles or {}, story or []
        self.external_state, self.interaction_request = external_state, interaction_request
        #: Each request for a conversation: whether it `started`, or else the `reason`.
        self.interactions: list[Config] = []
        self._plugins = plugins if isinstance(plugins, PluginManager) else PluginManager(plugins)

    def _summary(self) -> str:
        return counted(len(self.story), "story event")

    @classmethod
    def register_condition(cls, cond_type: str) -> Callable[[C], C]:
        """A decorator for a function of `(game, event)`, which says when such an event happens."""

        def keep(checker: C) -> C:
            cls.CONDITION_CHECKERS[cond_type] = checker
            return checker

        return keep

    def simulate(
        self,
        game: Game,
        config: Config,
        step: int,
        stride: float = 0,
        start_step: int = 0,
        checkpoints_folder: str | Path = "",
        on_step: OnConfig | None = None,
        on_agent: OnAgent | None = None,
    ) -> None:
        """Run `step` steps of `stride` minutes, and keep each agent's state in `config`.

        With no stride, the last one holds. Steps are numbered on from `start_step`.
        """
        sim, export_to = game.sim, self._export_path(checkpoints_folder)
        self._plugins.setup({"game": game, "config": config, "simulator": self})
        for number in range(start_step + 1, start_step + step + 1):
            time = sim.now.strftime(STAMP)
            self._call_hooks(game, number, time)
            # Ctrl-C must not come between a tick and its checkpoint.
            with HeldInterrupt():
                if stride and stride * MINUTE != sim.world.clock.seconds_per_tick:
                    sim.submit(SetTickLength(minutes=stride))
                game._story.add(sim, self.story, self.CONDITION_CHECKERS)
                messages, decisions = game._step(number)
                events = [
                    plugin_event(sim.world, m) for m in messages if m["type"] in PLUGIN_EVENTS
                ]
                self._note_requests(game, number, time)
                config |= {"time": time, "step": number, "stride": stride or config["stride"]}
                for event in events:
                    if event["type"] == "agent":
                        config["agents"].setdefault(event["name"], {}).update(event["state"])
                if checkpoints_folder:
                    folder = Path(checkpoints_folder)
                    write_checkpoint(folder, config, game.conversation, sim.to_bytes(), decisions)
                if export_to and number == start_step + step:
                    self._export(export_to, game, config)
            for event in events:
                self._tell(event, config, on_step or self.on_step, on_agent or self.on_agent)

    def plugin_teardown(self) -> None:
        self._plugins.teardown()

    def _export_path(self, checkpoints_folder: str | Path) -> Path | None:
        if not self.export_decisions:
            return None
        if not (self.decisions_path or checkpoints_folder):
            raise TownsfolkError(Problem("give a file to export to", "decisions_path"))
        return Path(self.decisions_path or Path(checkpoints_folder, "decisions.json"))

    def _export(self, path: Path, game: Game, config: Config) -> None:
        heading = {
            "simulation": game.name,
            "start_time": game.sim.world.clock.start.strftime(STAMP),
            "stride": config["stride"],
            "total_steps": game.sim.tick,
        }
        write_decisions(path, heading, game._decisions, self.roles)

    def _call_hooks(self, game: Game, number: int, time: str) -> None:
        def state(name: str, *_: int | datetime) -> Config | None:
            with reporting("external_state"):
                return (
                    self.external_state(name, number, time, game) if self.external_state else None
                )
            return None

        def requests(*_: int | datetime) -> list[Config]:
            with reporting("interaction_request"):
                hook = self.interaction_request
                return list((hook and hook(number, time, game)) or ())
            return []

        HookCaller(
            game.sim, Hooks(external_state=state, interaction_request=requests)
        ).before_tick()

    def _note_requests(self, game: Game, number: int, time: str) -> None:
        for _, request, refused in game.sim.world.events[LoggedInput]:
            if isinstance(request, StartConversation) and request.agents:
                asked = {
                    "from": request.agents[0],
                    "to": request.agents[-1],
                    "focus": request.topic,
                }
                result = {"started": not refused, "reason": refused}
                self.interactions.append({"step": number, "time": time} | asked | result)

    def _tell(
        self, event: Config, config: Config, on_step: OnConfig | None, on_agent: OnAgent | None
    ) -> None:
        """As in MAVIS, an error in `on_agent` or `on_step` stops `simulate`, and no other does."""
        match event["type"]:
            case "agent" if on_agent:
                on_agent(event["name"], event["state"], config["step"], event["time"])
            case "time" if on_step:
                on_step(config)
            case "story" if self.on_story:
                with reporting("on_story"):
                    self.on_story(event)
            case "chat_line":
                for listener in dict.fromkeys(filter(None, [self.on_chat_line, *CHAT_LISTENERS])):
                    with reporting(name_of(listener)):
                        listener(event["speaker"], event["text"])
        self._plugins.emit(event)
