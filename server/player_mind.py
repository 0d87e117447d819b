"""The mind of an agent that a person plays. It decides nothing, so the agent waits for inputs."""

from typing import Any

import numpy as np

from townsfolk.minds import LATER, Choice, Choose, Question, Speak
from townsfolk.minds.public_life import Ballots, Browse, Vote
from townsfolk.minds.social import Verdict, Weigh

PLAYER = "player"


class PlayerMind:
    """What nobody sees, such as reflecting, is left to the rules."""

    def answer(self, question: Question[Any]) -> Any:
        count = len(question.agents)
        if isinstance(question, Choose):
            return Choice(np.full(count, LATER))
        if isinstance(question, Speak):
            return question.say([None] * count)
        if isinstance(question, Weigh):
            return Verdict(np.zeros(count, bool))
        if isinstance(question, Browse):
            return question.respond([None] * count)
        if isinstance(question, Vote):
            cast = np.full(count, 0 if question.final else LATER)
            return Ballots(question.usual, cast=cast)
        return None
