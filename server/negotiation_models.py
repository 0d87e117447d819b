"""Request and response models of the routes under /sim."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from townsfolk.lab.negotiation.generating import MAX_DESCRIPTION_LENGTH
from townsfolk.server.errors import CheckResult
from townsfolk.server.seats import SeatTurn
from townsfolk.server.store import JobStage


class CreateRequest(BaseModel):
    """A config, flat or wrapped, with these optional keys added at the top level."""

    model_config = ConfigDict(extra="allow")

    seed: int = 0
    mind: Literal["rules", "model"] | None = Field(None, description="A model, if there is one.")
    seats: list[str] = Field([], description="The agents whose moves a person makes.")
    seat_seconds: float = Field(300, gt=0, le=3600, description="How long a move may take.")


class Checked(CheckResult):
    """The result of checking a config."""

    model: str | None = Field(description="The model that plays it, unless `mind` is rules.")


class Named(BaseModel):
    """The id of a simulation."""

    id: str


class MessageReply(BaseModel):
    """A confirmation, as text."""

    message: str


class Created(MessageReply):
    """The id and size of a new simulation."""

    simulation_id: str
    num_runs: int


class Description(BaseModel):
    """The text from which a model writes a config."""

    desc: str = Field(description=f"From 1 to {MAX_DESCRIPTION_LENGTH:,} characters.")
    temperature: float | None = Field(None, ge=0, le=2)

    @field_validator("desc")
    @classmethod
    def _check_length(cls, text: str) -> str:
        if not text.strip() or len(text) > MAX_DESCRIPTION_LENGTH:
            raise ValueError(f"describe it in 1 to {MAX_DESCRIPTION_LENGTH:,} characters")
        return text


class Config(BaseModel):
    """A wrapped config. It can be posted to /sim/create unchanged."""

    model_config = ConfigDict(extra="allow")

    config: dict[str, Any]
    num_runs: int


class Line(BaseModel):
    """One message of an episode."""

    agent: str
    message: str
    act: str
    price: float | None
    mind: str | None = Field(None, description="Who really gave it. Null if 0.1.0 stored it.")
    stood_in_for: str | None = Field(None, description="The mind whose place the rules took.")
    terms: dict[str, Any] | None = Field(None, description="The package offered or accepted.")


class OutputReply(BaseModel):
    """One output variable of an episode."""

    name: str
    value: Any


class EpisodeReply(BaseModel):
    """One finished episode."""

    run_id: int
    messages: list[Line] = Field([], description="Left out with show_messages=no.")
    num_messages: int
    output_variables: list[OutputReply]
    utilities: dict[str, float | None]
    variables: dict[str, Any]
    valid: bool
    deal: bool
    price: float | None
    buyer: str | None
    seller: str | None
    limits: dict[str, float | None]
    minds: dict[str, str] = Field({}, description="The mind that each agent was given.")
    stand_in_share: float | None = None
    terms: dict[str, Any] | None = Field(None, description="The package that was agreed.")
    reserves: dict[str, float] = Field({}, description="Empty unless it was over issues.")
    joint_gain: float | None = None
    pareto_optimal: bool | None = None
    nash_distance: float | None = None


class VersionReply(BaseModel):
    """An agent's prompt and tactic, proposed after the episode `after`."""

    agent: str
    number: int
    after: int
    prompt: str
    curve: float
    reach: float
    accepted: bool
    score: float | None
    lines: int | None = None
    lines_by_rules: int | None = None


class Listed(BaseModel):
    """One simulation in the catalog."""

    id: str
    simulation_id: str
    name: str
    created: datetime
    status: JobStage
    num_runs: int = Field(description="How many episodes were asked for.")
    played: int
    by_model: bool
    seats: list[str]
    seat_seconds: float
    seed: int
    players: dict[str, str] = Field(
        description="By agent: rules, model, person or a mind's name. Empty if 0.1.0 stored it."
    )
    model_name: str | None
    error: str | None
    figures: dict[str, float | None] = Field({}, description="Means, once it is complete.")
    stand_in_share: float | None = Field(
        description="Of the lines put to a model so far, the share that the rules gave."
    )
    # NegotiationGym's page reads these three.
    expected_runs: int
    progress_percentage: int = Field(description="It is 100 only when the status is complete.")
    created_at: datetime


class Progress(BaseModel):
    """How far a simulation is."""

    status: JobStage
    name: str
    created_at: datetime
    completed_runs: int
    total_runs: int
    stand_in_share: float | None


class ResultsReply(Listed):
    """A simulation with its finished episodes."""

    runs: list[EpisodeReply]
    versions: list[VersionReply]
    turn: SeatTurn | None = Field(description="If it waits for a person's move.")
    model: dict[str, Any] = {}
    warnings: list[str] = []
    optimized: dict[str, Any] | None = None
    # With `i`, NegotiationGym has that episode's fields at the top level.
    num_messages: int | None = Field(None, description="Only with `i`.")
    messages: list[Line] | None = Field(None, description="Only with `i`.")
    output_variables: list[OutputReply] | None = Field(None, description="Only with `i`.")
