"""The most that requests may ask of a server."""

from dataclasses import dataclass

from townsfolk.ecs import Problem, TownsfolkError


@dataclass(frozen=True, kw_only=True)
class Limits:
    body_bytes: int = 8 * 2**20
    nesting: int = 32
    agents: int = 20_000
    #: Room for memories, known places and ties, over all the agents of a run.
    slots: int = 50_000_000
    tiles: int = 2048 * 2048
    #: Ticks in one request to step.
    steps: int = 10_000
    runs: int = 8
    #: Inputs that wait for one tick.
    inputs: int = 1000
    #: Open streams, of runs and negotiations together.
    clients: int = 100
    #: What may wait for one client. Past this, it gets a new snapshot instead.
    backlog_bytes: int = 2 * 2**20
    #: A client that takes nothing for so long is dropped.
    stall_seconds: float = 60
    #: Clients are told of a tick that has waited so long for a model.
    slow_seconds: float = 10
    #: How long a request waits for ticks to finish.
    wait_seconds: float = 30
    episodes: int = 1000
    #: Episodes times `max_messages`.
    messages: int = 100_000
    #: Negotiations that run or wait to.
    jobs: int = 32


def require_at_most(limit: int, count: int, what: str, field: str) -> None:
    if count > limit:
        message = f"{count:,} {what} are more than this server's limit of {limit:,}"
        raise TownsfolkError(Problem(message, field))
