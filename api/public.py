"""The names that `townsfolk` exports."""

from importlib.metadata import version

from townsfolk.changes import (
    AddAgent,
    Direct,
    Intervene,
    RemoveAgent,
    SetMind,
    SetTickLength,
    SetTiles,
    Tell,
)
from townsfolk.components.activities import Action, Stage
from townsfolk.components.agents import Agent, Persona, Position
from townsfolk.components.memory import Memories, MemoryKind
from townsfolk.components.needs import Mood, Needs
from townsfolk.components.tendency import Tendency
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
from townsfolk.minds import LATER, Choice, Choose, Mind, Options, PlanDay, Question, Reflect
from townsfolk.paths import path_lengths
from townsfolk.simulation import Simulation
from townsfolk.systems.activity import Begun, Done
from townsfolk.systems.decision import Decided
from townsfolk.systems.inputs import Input
from townsfolk.systems.setup import Setup
from townsfolk.views import AgentView, Memory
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
    "Agent",
    "AgentView",
    "Begun",
    "Bool",
    "Choice",
    "Choose",
    "Clock",
    "Component",
    "Decided",
    "Direct",
    "Done",
    "Float32",
    "Float64",
    "Input",
    "Int32",
    "Int64",
    "Intervene",
    "Memories",
    "Memory",
    "MemoryKind",
    "Mind",
    "Mood",
    "Needs",
    "Options",
    "Persona",
    "PlanDay",
    "Pool",
    "Position",
    "Problem",
    "Question",
    "Reflect",
    "RemoveAgent",
    "Scenario",
    "SetMind",
    "SetTickLength",
    "SetTiles",
    "Setup",
    "Simulation",
    "Stage",
    "StaleEntityError",
    "State",
    "Tell",
    "Tendency",
    "TownsfolkError",
    "World",
    "WorldBuilder",
    "check",
    "column",
    "load",
    "load_map",
    "path_lengths",
]
