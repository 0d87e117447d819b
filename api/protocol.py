"""The messages that tell of a run: the same JSON over callbacks, server-sent events and WebSocket.

Later versions add fields and types, so a reader should ignore those that it does not know.
"""

import base64
from typing import Annotated, Any, Literal, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from townsfolk.components.validation import validate
from townsfolk.ecs import Array, Problem, TownsfolkError
from townsfolk.ecs.errors import unknown

__all__ = ["VERSION", "Message", "json_schema", "validate_message"]

VERSION = 1
#: How `time` is written, as MAVIS does. `iso` has the seconds too.
STAMP = "%Y%m%d-%H:%M"
Tile = tuple[int, int]
Dialect = Literal["townsfolk", "mavis"]


class Message(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False, defer_build=True)


class Init(Message):
    """What stays the same throughout a run."""

    type: Literal["init"] = "init"
    version: int = VERSION
    world: str = ""
    seed: int = 0
    #: (width, height)
    size: Tile = (0, 0)
    #: What the numbers of a frame stand for.
    activities: list[str] = []
    emoji: list[str] = []


class Agent(Message):
    """An agent moved, or began or ceased to do something or to talk."""

    type: Literal["agent"] = "agent"
    name: str
    coord: Tile
    #: The tiles that it crossed in this tick, ending with `coord`.
    path: list[Tile] = []
    action: str = ""
    location: str = ""
    currently: str = ""
    #: Those whom it is talking with. In the "mavis" dialect, a heading and the lines so far.
    conversation: list[str] | dict[str, str] = []
    role_type: Literal["user", "ai_tool"] = "user"
    #: The sum over goals of constraint times alignment.
    goal_score: float = 0.0
    goal_alignment: dict[str, float] = {}
    value_tendency: dict[str, float] = {}
    time: str = ""
    id: int | None = None
    role: str | None = None
    mind: str = ""
    activity: str = ""
    emoji: str = ""
    mood_emoji: str = ""
    holds: dict[str, int] = {}


class Frame(Message):
    """Where everybody is. Each field is base64 of little-endian numbers, in the order of `ids`."""

    type: Literal["frame"] = "frame"
    tick: int
    count: int = Field(ge=0)
    #: int32. Left out while they are those of the frame before.
    ids: str | None = None
    #: uint16: x and y of the first agent, then of the second, and so on.
    xy: str
    #: int16: a position in the activities of `init`, or -1 for walking and -2 for waiting.
    activity: str

    def positions(self) -> Array:
        """A row of (x, y) for each agent."""
        return np.frombuffer(base64.b64decode(self.xy), "<u2").reshape(-1, 2)


class Snapshot(Message):
    """All that a new reader needs. It replaces whatever the reader held."""

    type: Literal["snapshot"] = "snapshot"
    #: Those who are told of in detail: everybody, or of a crowd a few, with `frame` for the rest.
    agents: dict[str, Agent]
    time: str
    iso: str = ""
    tick: int = 0
    init: Init | None = None
    frame: Frame | None = None
    #: Those of the world.
    variables: dict[str, bool | int | float | str] = {}


class Time(Message):
    """The last message of each tick."""

    type: Literal["time"] = "time"
    time: str
    iso: str = ""
    #: How many ticks have passed.
    tick: int = 0
    #: The run's calls, tokens and fallbacks so far.
    model: dict[str, int] = {}


class ChatLine(Message):
    type: Literal["chat_line"] = "chat_line"
    speaker: str
    text: str
    listener: str = ""
    act: str = ""
    conversation: int | None = None
    price: float | None = None
    time: str = ""
    #: Who really gave it, and the mind that should have if the rules did so instead.
    mind: str | None = None
    stood_in_for: str | None = None
    #: What the line did.
    acts: list[str] = []
    #: The package that is offered or accepted.
    terms: dict[str, Any] | None = None


class Story(Message):
    type: Literal["story"] = "story"
    id: str
    time: str
    event_type: str = ""
    content: str
    #: Of very many, the first thousand.
    targets: list[str] = []


class Attempt(Message):
    type: Literal["attempt"] = "attempt"
    agent: str
    emoji: str
    text: str
    target: str | None
    helpers: list[str]
    difficulty: int
    roll: int
    modifier: int
    success: bool
    time: str


class Account(Message):
    """An agent's own words on how an attempt went."""

    type: Literal["account"] = "account"
    agent: str
    outcome: str
    text: str
    time: str


class Mood(Message):
    """The label of an agent's mood changed."""

    type: Literal["mood"] = "mood"
    agent: str
    value: float
    label: str
    emoji: str


class Alliance(Message):
    type: Literal["alliance"] = "alliance"
    alliance: int
    cause: str
    what: str
    agent: str | None
    time: str


class Decision(Message):
    type: Literal["decision"] = "decision"
    agent: str
    activity: str
    place: str | None
    text: str
    #: As its model stated it, if one was asked.
    reason: str = ""
    time: str
    #: Who really gave it, and the mind that should have if the rules did so instead.
    mind: str | None = None
    stood_in_for: str | None = None


class News(Message):
    type: Literal["news"] = "news"
    agent: str
    teller: str | None
    text: str
    story: str | None
    time: str
    credence: float = 1.0
    channel: str | None = None


class Belief(Message):
    """An agent came to believe news that it had doubted, or ceased to believe it."""

    type: Literal["belief"] = "belief"
    agent: str
    story: str | None = None
    text: str
    believes: bool
    credence: float
    time: str = ""


class Post(Message):
    """An agent posted, shared or replied on a channel."""

    type: Literal["post"] = "post"
    channel: str
    id: int
    parent: int | None = None
    kind: str
    author: str
    to: str | None = None
    text: str
    acts: list[str] = []
    story: str | None = None
    mind: str | None = None
    stood_in_for: str | None = None
    time: str = ""


class AssemblySpeech(Message):
    type: Literal["assembly_speech"] = "assembly_speech"
    assembly: str
    agent: str
    text: str
    choice: str
    mind: str | None = None
    stood_in_for: str | None = None
    time: str = ""


class AssemblyResult(Message):
    """A ballot was counted. It may have given no decision."""

    type: Literal["assembly_result"] = "assembly_result"
    assembly: str
    decision: str | None = None
    present: int
    votes: int
    text: str
    time: str = ""


class Bargain(Message):
    """A bargain ended. Without a deal there is no price. One over issues has terms in its place."""

    type: Literal["bargain"] = "bargain"
    good: str
    buyer: str | None
    seller: str | None
    price: float | None
    time: str
    terms: dict[str, Any] | None = None
    #: Of each party to a bargain over issues.
    points: dict[str, float] = {}


class Transfer(Message):
    """Things changed hands. With no giver they were made, and with no receiver used up."""

    type: Literal["transfer"] = "transfer"
    thing: str
    amount: int
    giver: str | None = None
    receiver: str | None = None
    #: "agent", "place" or "world"
    giver_kind: str | None = None
    receiver_kind: str | None = None
    time: str = ""


class Variable(Message):
    """A variable of an agent, a place or the world got another value."""

    type: Literal["variable"] = "variable"
    variable: str
    holder: str
    number: float | None = None
    text: str = ""
    time: str = ""


class Reaction(Message):
    """A sight or news made an agent decide again."""

    type: Literal["reaction"] = "reaction"
    agent: str
    text: str
    time: str = ""


class Commitment(Message):
    """A commitment was made, kept or broken."""

    type: Literal["commitment"] = "commitment"
    commitment: int
    debtor: str
    creditor: str | None = None
    kind: str
    status: str
    text: str
    time: str = ""


class Left(Message):
    """An agent has left the world."""

    type: Literal["left"] = "left"
    agent: str


class Change(Message):
    """An input reached its tick. After `SetTiles`, `SetPlace` or `AddPlace`, a map is stale."""

    type: Literal["change"] = "change"
    input: str
    refused: str = ""


class Done(Message):
    type: Literal["done"] = "done"


class Error(Message):
    type: Literal["error"] = "error"
    message: str


AnyMessage = (
    Init | Snapshot | Agent | Time | ChatLine | Story | Done | Error
    | Frame | Attempt | Account | Mood | Alliance | Decision | News | Bargain | Left | Change
    | Transfer | Variable | Reaction | Commitment | Belief | Post | AssemblySpeech | AssemblyResult
)  # fmt: skip
TYPES: dict[str, type[Message]] = {
    kind.model_fields["type"].default: kind for kind in get_args(AnyMessage)
}


def validate_message(message: Any) -> Message:
    """The model of a message's type. Raises `TownsfolkError`, naming each field that is wrong."""
    if not isinstance(message, dict) or not isinstance(kind := message.get("type"), str):
        raise TownsfolkError(Problem("a message is a JSON object with a type", "type"))
    if kind not in TYPES:
        raise TownsfolkError(unknown("type of message", kind, TYPES, "type"))
    return validate(TYPES[kind], message)


def json_schema() -> dict[str, Any]:
    schema = TypeAdapter(Annotated[AnyMessage, Field(discriminator="type")]).json_schema()
    for kind in TYPES.values():
        schema["$defs"][kind.__name__].setdefault("required", []).insert(0, "type")
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "title": f"Townsfolk messages, version {VERSION}", **schema}
