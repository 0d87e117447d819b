"""The names that `townsfolk` exports."""

from importlib.metadata import version

from townsfolk import events, protocol, toolkit
from townsfolk.components.activities import Action, Stage
from townsfolk.components.agents import Agent, Persona, Position
from townsfolk.components.memory import Memories, MemoryKind
from townsfolk.components.needs import Mood, Needs
from townsfolk.components.tendency import Tendency
from townsfolk.cost_estimate import Estimate, estimate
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
from townsfolk.ecs.renumbering import Restored
from townsfolk.inputs.agents import AddAgent, Direct, RemoveAgent, SetMind, Tell
from townsfolk.inputs.answers import Decide, Say, SetPlan
from townsfolk.inputs.attempts import Attempt
from townsfolk.inputs.bargains import StartBargain
from townsfolk.inputs.conversations import StartConversation, StopConversations
from townsfolk.inputs.external_state import Inform
from townsfolk.inputs.governance import Intervene, Undo
from townsfolk.inputs.news import AddStory, Announce
from townsfolk.inputs.places import AddPlace
from townsfolk.inputs.public_life import CastVote, Post, SetBelief, SetOpinion, TakeFloor
from townsfolk.inputs.settings import SetSettings, SetTickLength
from townsfolk.inputs.space import SetPlace, SetPositions, SetTiles
from townsfolk.inputs.terrain import SetGate, SetLink, SetPace, SetSpeed
from townsfolk.inputs.things import Apply, Give, Interrupt
from townsfolk.minds import (
    LATER,
    Choice,
    Choose,
    Mind,
    Narrate,
    Narration,
    Options,
    Outlook,
    OwnChoice,
    PlanDay,
    Proposal,
    Propose,
    Question,
    Rate,
    Ratings,
    Reflect,
    Speak,
    Utterance,
    Verdict,
    Weigh,
)
from townsfolk.minds.amounts import Amounts, HowMuch
from townsfolk.minds.model import (
    ArchetypeMind,
    Budget,
    BudgetError,
    Exchange,
    ModelError,
    ModelMind,
)
from townsfolk.minds.model.text_mind import TextMind, TextPrompt
from townsfolk.minds.providers import Provider, ProviderError, Reply, Request, connect
from townsfolk.minds.public_life import Assess, Assessment, Ballots, Browse, Responses, Vote
from townsfolk.protocol import validate_message
from townsfolk.records.errors import StorageError
from townsfolk.runs.recording import Recording
from townsfolk.runs.run import Replay, Run
from townsfolk.runtime.hooks import Hooks
from townsfolk.runtime.setup import Setup
from townsfolk.simulation import Simulation
from townsfolk.systems.action.activity import Begun, Done
from townsfolk.systems.action.start_activity import Decided
from townsfolk.systems.asking import by_mind
from townsfolk.systems.channels.ranking import Feed
from townsfolk.systems.dialogue.moves import Floor, Made, Move, Offer
from townsfolk.systems.expressions.batch import Batch
from townsfolk.systems.inputs import Input
from townsfolk.systems.routing.host_times import Journeys
from townsfolk.views.agents import AgentView
from townsfolk.views.event_readers import EventContext
from townsfolk.views.explanations import Explanation
from townsfolk.views.intentions import Intentions
from townsfolk.views.interviews import Interview, Survey
from townsfolk.views.memories import Memory
from townsfolk.views.paths import path_lengths
from townsfolk.views.things import PlaceView
from townsfolk.worlds.builder import WorldBuilder
from townsfolk.worlds.loading import check, load
from townsfolk.worlds.readers.maps import load_map
from townsfolk.worlds.schema.scenario import Scenario

__version__ = version("townsfolk")

__all__ = [
    "LATER",
    "NONE",
    "Action",
    "AddAgent",
    "AddPlace",
    "AddStory",
    "Agent",
    "AgentView",
    "Amounts",
    "Announce",
    "Apply",
    "ArchetypeMind",
    "Assess",
    "Assessment",
    "Attempt",
    "Ballots",
    "Batch",
    "Begun",
    "Bool",
    "Browse",
    "Budget",
    "BudgetError",
    "CastVote",
    "Choice",
    "Choose",
    "Clock",
    "Component",
    "Decide",
    "Decided",
    "Direct",
    "Done",
    "Estimate",
    "EventContext",
    "Exchange",
    "Explanation",
    "Feed",
    "Float32",
    "Float64",
    "Floor",
    "Give",
    "Hooks",
    "HowMuch",
    "Inform",
    "Input",
    "Int32",
    "Int64",
    "Intentions",
    "Interrupt",
    "Intervene",
    "Interview",
    "Journeys",
    "Made",
    "Memories",
    "Memory",
    "MemoryKind",
    "Mind",
    "ModelError",
    "ModelMind",
    "Mood",
    "Move",
    "Narrate",
    "Narration",
    "Needs",
    "Offer",
    "Options",
    "Outlook",
    "OwnChoice",
    "Persona",
    "PlaceView",
    "PlanDay",
    "Pool",
    "Position",
    "Post",
    "Problem",
    "Proposal",
    "Propose",
    "Provider",
    "ProviderError",
    "Question",
    "Rate",
    "Ratings",
    "Recording",
    "Reflect",
    "RemoveAgent",
    "Replay",
    "Reply",
    "Request",
    "Responses",
    "Restored",
    "Run",
    "Say",
    "Scenario",
    "SetBelief",
    "SetGate",
    "SetLink",
    "SetMind",
    "SetOpinion",
    "SetPace",
    "SetPlace",
    "SetPlan",
    "SetPositions",
    "SetSettings",
    "SetSpeed",
    "SetTickLength",
    "SetTiles",
    "Setup",
    "Simulation",
    "Speak",
    "Stage",
    "StaleEntityError",
    "StartBargain",
    "StartConversation",
    "State",
    "StopConversations",
    "StorageError",
    "Survey",
    "TakeFloor",
    "Tell",
    "Tendency",
    "TextMind",
    "TextPrompt",
    "TownsfolkError",
    "Undo",
    "Utterance",
    "Verdict",
    "Vote",
    "Weigh",
    "World",
    "WorldBuilder",
    "by_mind",
    "check",
    "column",
    "connect",
    "estimate",
    "events",
    "load",
    "load_map",
    "path_lengths",
    "protocol",
    "toolkit",
    "validate_message",
]
