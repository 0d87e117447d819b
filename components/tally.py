"""Running totals for a run's summary."""

from dataclasses import dataclass, field

from townsfolk.ecs import Float64, Int64, State


@dataclass
class Tally(State):
    #: Seconds in finished stages: one entry for each activity, then walking, then waiting.
    seconds: Float64
    begun: Int64
    agent_ticks: int = 0
    agent_seconds: float = 0.0
    critical_agent_ticks: int = 0
    decisions: int = 0
    memories: int = 0
    reflections: int = 0
    tiles_walked: float = 0.0
    #: What features count, by name: conversations, attempts and so on.
    counts: dict[str, int] = field(default_factory=dict)

    def count(self, name: str, how_many: int) -> None:
        self.counts[name] = self.counts.get(name, 0) + int(how_many)


#: Where walking and waiting stand in `Tally.seconds`.
WALKED, WAITED = -2, -1
