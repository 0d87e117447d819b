"""What happened in a tick, one typed event at a time and in words."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from townsfolk.ecs.ids import stored_id

__all__ = [
    "Account",
    "Action",
    "AgentUpdated",
    "AllianceChanged",
    "Answer",
    "AssemblyDecided",
    "AssemblySpeech",
    "BargainEnded",
    "BeliefChanged",
    "CommitmentChanged",
    "ConversationEnded",
    "ConversationStarted",
    "Event",
    "Move",
    "NewsLearned",
    "Posted",
    "Reacted",
    "Speech",
    "StoryFired",
    "Transfer",
    "TriggerFired",
    "VariableChanged",
    "Voted",
    "WorkMoved",
]


@dataclass(frozen=True)
class Event:
    """The base of all events. Subclass it as a frozen dataclass, and pass that to `setup.event`."""

    time: datetime


@dataclass(frozen=True)
class Speech(Event):
    conversation: int
    speaker: str
    listener: str
    act: str
    text: str
    #: What is offered or accepted, in a bargain.
    price: float | None = None
    #: Who really gave the line: "rules", another mind, "input" or "host". None in a log of 0.1.0.
    mind: str | None = None
    #: The mind that should have given it, if the rules did so instead.
    stood_in_for: str | None = None
    #: What the line did, in the names of speech acts.
    acts: list[str] = field(default_factory=list, hash=False)
    #: Why each act that the line stated but could not do was left out.
    dropped: list[str] = field(default_factory=list, hash=False)
    #: The package that is offered or accepted, in a bargain over issues.
    terms: dict[str, Any] | None = field(default=None, hash=False)


@dataclass(frozen=True)
class BargainEnded(Event):
    conversation: int
    good: str
    buyer: str | None
    seller: str | None
    #: None if there was no deal, or the bargain was over issues.
    price: float | None
    turns: int
    #: Of a bargain over issues: the package that was agreed, if any, and each party's points.
    terms: dict[str, Any] | None = field(default=None, hash=False)
    points: dict[str, float] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Action(Event):
    """An attempt, and how the die fell."""

    agent: str
    attempt: str
    emoji: str
    text: str
    target: str | None
    helpers: list[str]
    difficulty: int
    roll: int
    modifier: int
    success: bool


@dataclass(frozen=True)
class Account(Event):
    """How an attempt of the tick before went, in the words of its actor's mind."""

    agent: str
    outcome: str
    text: str


@dataclass(frozen=True)
class Move(Event):
    agent: str
    position: tuple[int, int]


@dataclass(frozen=True)
class AgentUpdated(Event):
    """An agent set out for something or began it. The fields are as the tick left them."""

    agent: str
    activity: str
    doing: str
    place: str
    mood: str


@dataclass(frozen=True)
class ConversationStarted(Event):
    conversation: int
    agents: list[str]
    topic: str | None


@dataclass(frozen=True)
class ConversationEnded(Event):
    conversation: int
    agents: list[str]
    #: done, limit, repeating, called_away, stopped or departed
    reason: str


@dataclass(frozen=True)
class StoryFired(Event):
    id: str
    kind: str
    text: str
    agents: list[str]


@dataclass(frozen=True)
class NewsLearned(Event):
    agent: str
    teller: str | None
    text: str
    #: The id of the story event, if it is the news of one.
    story: str | None
    #: From 0 to 1, as the tick left it.
    credence: float = 1.0
    #: Where it was read, if it was not seen or told face to face.
    channel: str | None = None


@dataclass(frozen=True)
class AllianceChanged(Event):
    alliance: int
    cause: str
    #: formed, joined or betrayed, by `agent`; or it ended: expired, condition_failed, exposed, too_few
    what: str
    agent: str | None


@dataclass(frozen=True)
class WorkMoved(Event):
    process: str
    number: int
    step: str
    #: arrived, step_done, shortcut_taken, refused, returned, lapsed or closed
    what: str
    agent: str | None


@dataclass(frozen=True)
class Answer(Event):
    """An agent's answer to a question that an extension brought."""

    agent: str
    question: str
    #: Who really gave it.
    mind: str
    #: Its entry in each of the answer's arrays that has one number for each agent.
    values: dict[str, float]
    #: Its entry in the answer's `texts`, if any.
    text: str
    #: The mind that should have given it, if the rules did so instead.
    stood_in_for: str | None = None


@dataclass(frozen=True, kw_only=True)
class Transfer(Event):
    """Things changed hands. With no giver they were made, and with no receiver used up."""

    __stored_as__ = "townsfolk:Transfer"

    thing: str
    amount: int
    #: An agent's name, an address, or the name of the world.
    giver: str | None
    receiver: str | None
    #: agent, place or world
    giver_kind: str | None
    receiver_kind: str | None


@dataclass(frozen=True, kw_only=True)
class VariableChanged(Event):
    __stored_as__ = "townsfolk:VariableChanged"

    variable: str
    #: An agent's name, an address, or the name of the world.
    holder: str
    #: A number, or 1 or 0 for a flag. A label has none.
    number: float | None
    #: Any value, as text.
    text: str


@dataclass(frozen=True, kw_only=True)
class TriggerFired(Event):
    __stored_as__ = "townsfolk:TriggerFired"

    #: Its name, or else its number from 1.
    trigger: str
    agent: str | None
    place: str | None


@dataclass(frozen=True, kw_only=True)
class Reacted(Event):
    """A sight or news made an agent decide again."""

    __stored_as__ = "townsfolk:Reacted"

    agent: str
    text: str


@dataclass(frozen=True, kw_only=True)
class CommitmentChanged(Event):
    """A commitment was made, kept or broken."""

    __stored_as__ = "townsfolk:CommitmentChanged"

    commitment: int
    debtor: str
    creditor: str | None
    #: promise, gathering, summons or appointment
    kind: str
    #: open, kept or broken
    status: str
    text: str


@dataclass(frozen=True, kw_only=True)
class BeliefChanged(Event):
    """An agent came to believe news that it had doubted, or ceased to believe it."""

    __stored_as__ = "townsfolk:BeliefChanged"

    agent: str
    story: str | None
    text: str
    believes: bool
    credence: float


@dataclass(frozen=True, kw_only=True)
class Posted(Event):
    __stored_as__ = "townsfolk:Posted"

    channel: str
    #: Its number on the channel, and that of the post that it shares or replies to.
    id: int
    parent: int | None
    #: post, share or reply
    kind: str
    author: str
    to: str | None
    text: str
    #: What it does: `tell` or `deny` some news, and `opine`.
    acts: list[str] = field(hash=False)
    story: str | None
    topic: str | None
    stance: float | None
    #: Who really gave it, and the mind that should have if the rules did so instead.
    mind: str
    stood_in_for: str | None


@dataclass(frozen=True, kw_only=True)
class Voted(Event):
    __stored_as__ = "townsfolk:Voted"

    assembly: str
    agent: str
    #: An option, a number as text, or "abstain".
    choice: str
    mind: str
    stood_in_for: str | None


@dataclass(frozen=True, kw_only=True)
class AssemblySpeech(Event):
    __stored_as__ = "townsfolk:AssemblySpeech"

    assembly: str
    agent: str
    text: str
    #: What it speaks for, written as a vote is.
    choice: str
    mind: str
    stood_in_for: str | None


@dataclass(frozen=True, kw_only=True)
class AssemblyDecided(Event):
    """A ballot was counted."""

    __stored_as__ = "townsfolk:AssemblyDecided"

    assembly: str
    #: An option, or a number as text. None if the votes gave no decision.
    decision: str | None
    present: int
    votes: int
    text: str


KINDS = {stored_id(kind): kind for kind in Event.__subclasses__()}
