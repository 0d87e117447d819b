"""The questions that systems ask, and the minds that answer them."""

from townsfolk.minds.embedding import Embedder, LexicalEmbedder
from townsfolk.minds.questions import (
    LATER,
    Blocks,
    Choice,
    Choose,
    Mind,
    Options,
    PlanDay,
    Question,
    Reflect,
    Thoughts,
)
from townsfolk.minds.rules import RuleMind
from townsfolk.minds.social import Speak, Utterance, Verdict, Weigh

__all__ = [
    "LATER",
    "Blocks",
    "Choice",
    "Choose",
    "Embedder",
    "LexicalEmbedder",
    "Mind",
    "Options",
    "PlanDay",
    "Question",
    "Reflect",
    "RuleMind",
    "Speak",
    "Thoughts",
    "Utterance",
    "Verdict",
    "Weigh",
]
