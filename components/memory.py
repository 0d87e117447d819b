"""What agents notice and remember."""

from townsfolk.components.name_tables import ACTIVITY, PLACE
from townsfolk.components.phrases import Phrases
from townsfolk.ecs import (
    NONE,
    Bool,
    Component,
    Float32,
    Float64,
    Int8,
    Int16,
    Int32,
    Int64,
    Pool,
    UInt8,
    column,
)
from townsfolk.ecs.arrays import UInt16
from townsfolk.ecs.codes import Code

MOST_IMPORTANT = 10
MOST_CITED = 3
#: About a year of memories.
FURTHEST_CITED = 2**16 - 1
#: Valence is stored in hundredths.
FULL_VALENCE = 100


class MemoryKind(Code):
    OBSERVATION = 0
    CONVERSATION = 1
    ACTION = 2
    RELATIONSHIP = 3
    NEWS = 4
    THOUGHT = 5


class Memories(Pool):
    """A memory is a row of numbers. Its sentence is made when somebody reads it."""

    __first_room__ = 64

    kind: UInt8
    phrase: Int32 = column(refers_to=Phrases)
    subject: Int32 = column(NONE)
    object: Int32 = column(NONE)
    place: Int32 = column(NONE, refers_to=PLACE)
    activity: Int16 = column(NONE, refers_to=ACTIVITY)
    time: Int32
    accessed: Int32
    importance: UInt8
    #: How good or bad it was: of the subject if that is somebody else, or else of the place.
    valence: Int8
    #: Who told it; NONE if it was seen or inferred.
    source: Int32 = column(NONE)
    #: Counts up within one agent, so that a thought can cite the memories it was inferred from.
    serial: Int32
    #: How many memories before it each was made, up to `FURTHEST_CITED`; 0 for none.
    evidence: UInt16 = column(width=MOST_CITED)


class Cognition(Component):
    memories_made: Int32
    #: The importance of all that was remembered since the last reflection, and the first serial.
    unreflected: Float32
    first_unreflected: Int32
    reflection_threshold: Float32


class Senses(Component):
    radius: Int32
    bandwidth: Int32
    #: Whether it noticed anybody awake at its last look.
    in_company: Bool


class RecentlySeen(Pool):
    """Fingerprints of the latest observations, newest first. Its capacity is the retention."""

    __stored_as__ = "Noticed"

    fingerprint: Int64


class WorldEvent(Component):
    """An event that anybody nearby can notice until it is over."""

    __stored_as__ = "Happening"

    x: Int32
    y: Int32
    room: Int32 = column(NONE, refers_to=PLACE)
    until: Float64
    phrase: Int32 = column(refers_to=Phrases)
    subject: Int32 = column(NONE)
    object: Int32 = column(NONE)
    place: Int32 = column(NONE, refers_to=PLACE)
    importance: UInt8 = column(1)
    valence: Float32
