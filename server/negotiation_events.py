"""The events of a negotiation's stream, with the fields that NegotiationGym's page reads."""

from functools import cached_property, lru_cache
from typing import Any

from townsfolk.lab.negotiation import Message, Negotiation
from townsfolk.server.store import Job

#: The types of the stored events.
STATUS, MESSAGE, TURN, EPISODE, OPTIMIZATION, WAITING = (
    "status",
    "message",
    "turn",
    "episode",
    "optimization",
    "waiting",
)

#: More than the episodes that a job plays together.
DRAWS_KEPT = 4096


class OfferPoints:
    """What the package of a line is worth. If a person has a seat, only to those in seats."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._draw = lru_cache(DRAWS_KEPT)(lambda run: self._config.draw(job.seed, str(run)))

    def of(self, message: Message) -> dict[str, Any]:
        """The field to add to the line, if it has a package."""
        if message.terms is None or not (bargain := self._draw(message.run_id).packages):
            return {}
        package, names = bargain.domain.package(message.terms, 0), bargain.domain.parties
        points = {names[own.seat]: own.points(package) for own in bargain.preferences}
        return {"points": {name: points[name] for name in self._job.seats or names}}

    @cached_property
    def _config(self) -> Negotiation:
        return Negotiation(self._job.config)


def connected_event(job: Job) -> dict[str, Any]:
    return {"type": "connected", "simulation_id": job.id, "total_runs": job.num_runs}


def status_event(job: Job) -> dict[str, Any]:
    fields = job.model_dump(include={"status", "played", "num_runs"})
    return {"type": STATUS, **fields, "stand_in_share": job.stand_in_share}


def last_event(job: Job) -> dict[str, Any]:
    if job.error:
        return {"type": "error", "status": job.status, "message": job.error}
    return {"type": "complete", "status": job.status}


def with_gym_fields(event: dict[str, Any], job: Job) -> dict[str, Any]:
    """They are added when an event is sent, so that the events of 0.1.0 get them too."""
    if event["type"] == STATUS:
        return event | {"total_runs": job.num_runs}
    if event["type"] == MESSAGE:
        return {"timestamp": job.created} | event | {"content": event["message"]}
    if event["type"] == OPTIMIZATION:
        change = {"improved": event["accepted"], "utility_delta": event["trial_gain"]}
        return event | {"run_id": event["after"], "optimization_data": change}
    return event
