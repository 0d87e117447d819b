"""The names that `townsfolk` exports."""

from importlib.metadata import version

from townsfolk import events
from townsfolk.changes import AddAgent, Direct, RemoveAgent, SetMind, SetTickLength, SetTiles, Tell
from townsfolk.components.activities import Action, Stage
from townsfolk.components.agents import Agent, Persona, Position
from townsfolk.components.memory import Memories, MemoryKind
from townsfolk.components.needs import Mood, Needs
from townsfolk.components.tendency import Tendency
from townsfolk.conversations import StartConversation, StopConversations
from townsfolk.ecs import (
    NONE,
    Bool,
    Clock,
    Component,
    Float32,
    Float64,
    Int32,
    Int64,
    Pool,
    Problem,
    StaleEntityError,
    State,
    TownsfolkError,
    World,
    column,
)
from townsfolk.explaining import Explanation
from townsfolk.governance import Intervene, Undo
from townsfolk.memories import Memory
from townsfolk.minds import (
    LATER,
    Choice,
    Choose,
    Mind,
    Options,
    PlanDay,
    Question,
    Reflect,
    Speak,
    Utterance,
    Verdict,
    Weigh,
)
from townsfolk.news import AddStory, Announce
from townsfolk.paths import path_lengths
from townsfolk.recording import Recording
from townsfolk.records.errors import StorageError
from townsfolk.runs import Replay, Run
from townsfolk.simulation import Simulation
from townsfolk.society import Attempt
from townsfolk.systems.activity import Begun, Done
from townsfolk.systems.decision import Decided
from townsfolk.systems.inputs import Input
from townsfolk.systems.moves import Floor, Made, Move, Offer
from townsfolk.systems.setup import Setup
from townsfolk.tuning import SetSettings
from townsfolk.views import AgentView
from townsfolk.worlds.builder import WorldBuilder
from townsfolk.worlds.loading import check, load
from townsfolk.worlds.readers.maps import load_map
from townsfolk.worlds.schema import Scenario

__version__ = version("townsfolk")

__all__ = [
    "LATER",
    "NONE",
    "Action",
    "AddAgent",
    "AddStory",
    "Agent",
    "AgentView",
    "Announce",
    "Attempt",
    "Begun",
    "Bool",
    "Choice",
    "Choose",
    "Clock",
    "Component",
    "Decided",
    "Direct",
    "Done",
    "Explanation",
    "Float32",
    "Float64",
    "Floor",
    "Input",
    "Int32",
    "Int64",
    "Intervene",
    "Made",
    "Memories",
    "Memory",
    "MemoryKind",
    "Mind",
    "Mood",
    "Move",
    "Needs",
    "Offer",
    "Options",
    "Persona",
    "PlanDay",
    "Pool",
    "Position",
    "Problem",
    "Question",
    "Recording",
    "Reflect",
    "RemoveAgent",
    "Replay",
    "Run",
    "Scenario",
    "SetMind",
    "SetSettings",
    "SetTickLength",
    "SetTiles",
    "Setup",
    "Simulation",
    "Speak",
    "Stage",
    "StaleEntityError",
    "StartConversation",
    "State",
    "StopConversations",
    "StorageError",
    "Tell",
    "Tendency",
    "TownsfolkError",
    "Undo",
    "Utterance",
    "Verdict",
    "Weigh",
    "World",
    "WorldBuilder",
    "check",
    "column",
    "events",
    "load",
    "load_map",
    "path_lengths",
]
