"""The order of a tick: phases, then systems as they were added."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from time import perf_counter
from types import GeneratorType
from typing import Any, Protocol, TypeAlias, runtime_checkable

from townsfolk.ecs.checked import checked
from townsfolk.ecs.errors import TownsfolkError, unknown
from townsfolk.ecs.ids import OURS, is_built_in
from townsfolk.ecs.native.compiler import stopwatch, working_seconds
from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.ecs.world import Access, World

#: What a system that needs answers returns: it yields each question and is sent the answer.
Asking: TypeAlias = Generator[Any, Any, None]
System: TypeAlias = Callable[[World], Asking | None]


@runtime_checkable
class Processor(Protocol):
    """An object in the manner of `esper.Processor`. It is called with the world."""

    def process(self, world: World, /) -> Asking | None: ...


@short_repr
class Schedule:
    """Systems by phase. A system is known by its function's or its processor's class's name.

    If a user's system takes the name of a built-in one, that becomes "townsfolk:name".
    """

    def __init__(self, phases: Iterable[str]) -> None:
        self._phases: dict[str, dict[str, System]] = {phase: {} for phase in phases}
        self._built_in: set[str] = set()
        #: Time spent in each system, waiting for its answers included and compiling left out.
        self.seconds: defaultdict[str, float] = defaultdict(float)

    def _summary(self) -> str:
        systems = counted(sum(map(len, self._phases.values())), "system")
        return f"{systems} in the phases {', '.join(self._phases)}"

    @property
    def phases(self) -> dict[str, list[str]]:
        return {phase: list(systems) for phase, systems in self._phases.items()}

    def add(
        self,
        phase: str,
        system: System | Processor,
        name: str = "",
        *,
        before: str | None = None,
        after: str | None = None,
    ) -> None:
        """Add a system at the end of a phase, or right before or after one that is in it."""
        if phase not in self._phases:
            raise TownsfolkError(unknown("phase", phase, self._phases))
        name = name or getattr(system, "__name__", type(system).__name__)
        position, built_in = self._position(phase, before, after), is_built_in(system)
        if built_in and name not in self._built_in and self._has(name):
            name = OURS + name
        elif not built_in and name in self._built_in:
            self._rename(name, OURS + name)
        if self._has(name):
            raise TownsfolkError(f"there is already a system {name!r}: give this one a name")
        if built_in:
            self._built_in.add(name)
        systems = list(self._phases[phase].items())
        systems.insert(position, (name, _runnable(system, name)))
        self._phases[phase] = dict(systems)

    def replace(self, name: str, system: System | Processor) -> None:
        """Put a system in another's place, under the same name."""
        phase, name = self._find(name)
        self._phases[phase][name] = _runnable(system, name)

    def remove(self, name: str) -> None:
        phase, name = self._find(name)
        del self._phases[phase][name]
        self._built_in.discard(name)

    def tick(self, world: World) -> Asking:
        """Run one tick, pausing at each question. The world is read-only while it is paused."""
        if world.validator.suspect:
            world.validator.check("an earlier edit")
        world.events.clear()
        world.events.began = world.clock.seconds
        seconds, lap, world.access = self.seconds, working_seconds(), Access.SYSTEM
        try:
            for systems in self._phases.values():
                for name, system in systems.items():
                    if (asking := system(world)) is not None and type(asking) is GeneratorType:
                        # Most ask nothing in most ticks. One that does is then run to its end.
                        for first in asking:
                            yield from _read_only_while_asking(world, asking, first)
                    # `working_seconds`, without the call.
                    seconds[name] += -lap + (lap := perf_counter() - stopwatch.seconds)
                if world.commands:
                    world.access = Access.EDIT
                    world.commands.flush()
                    world.access = Access.SYSTEM
                    seconds["commands"] += -lap + (lap := working_seconds())
            world.clock.advance()
        finally:
            world.access = Access.READ

    def run(self, world: World, ticks: int = 1) -> None:
        """Run systems that ask no questions."""
        for _ in range(ticks):
            for question in self.tick(world):
                raise TownsfolkError(f"nobody can answer {question!r}: drive Schedule.tick instead")

    def _has(self, name: str) -> bool:
        return any(name in systems for systems in self._phases.values())

    def _find(self, name: str) -> tuple[str, str]:
        """The phase of a system, and the name that it has there."""
        if (bare := name.removeprefix(OURS)) in self._built_in:
            name = bare
        for phase, systems in self._phases.items():
            if name in systems:
                return phase, name
        raise TownsfolkError(unknown("system", name, (n for s in self._phases.values() for n in s)))

    def _position(self, phase: str, before: str | None, after: str | None) -> int:
        names = list(self._phases[phase])

        def index(other: str) -> int:
            own_phase, other = self._find(other)
            if own_phase != phase:
                raise TownsfolkError(f"{other!r} runs in the phase {own_phase!r}, not in {phase!r}")
            return names.index(other)

        earliest = 0 if after is None else index(after) + 1
        latest = len(names) if before is None else index(before)
        if earliest > latest:
            raise TownsfolkError(f"nothing can run both before {before!r} and after {after!r}")
        return latest if after is None else earliest

    def _rename(self, old: str, new: str) -> None:
        phase, _ = self._find(old)
        self._phases[phase] = {new if n == old else n: s for n, s in self._phases[phase].items()}
        self._built_in ^= {old, new}


def _runnable(system: System | Processor, name: str) -> System:
    function = system.process if isinstance(system, Processor) else system
    return checked(function, f"the system {name!r}")


def _read_only_while_asking(world: World, asking: Asking, question: Any) -> Asking:
    while True:
        world.access = Access.READ
        answer = yield question
        world.access = Access.SYSTEM
        try:
            question = asking.send(answer)
        except StopIteration:
            return
