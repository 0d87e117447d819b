"""The character that a person plays in a live run. All that it does reaches the run as inputs."""

from collections import deque
from datetime import datetime

import numpy as np
from pydantic import BaseModel, Field

from townsfolk.components.activities import Action, Stage, Wait
from townsfolk.components.agents import Agent
from townsfolk.components.conversation import Talker
from townsfolk.components.pending import Pending, Players
from townsfolk.ecs import NONE, TownsfolkError
from townsfolk.ecs.arrays import where
from townsfolk.events import CommitmentChanged, ConversationEnded, Speech
from townsfolk.inputs.agents import Direct
from townsfolk.inputs.conversations import StopConversations, Talk
from townsfolk.inputs.space import SetPositions
from townsfolk.inputs.things import Interrupt
from townsfolk.server.player_choices import Choice, choices_of
from townsfolk.server.player_mind import PLAYER, PlayerMind
from townsfolk.server.player_walk import Step, Tile, route_to
from townsfolk.simulation import Simulation
from townsfolk.systems.asking import MindNames, Minds, deadline
from townsfolk.systems.inputs import LoggedInput, waiting
from townsfolk.views.agents import AgentView
from townsfolk.views.event_readers import read_events
from townsfolk.watchers import Watcher

MOST_LINES = 200


class Line(BaseModel):
    """A line of the character's talk or, with no speaker, a note on what happened."""

    time: datetime
    text: str
    speaker: str | None = None
    listener: str | None = None
    mind: str | None = Field(None, description="Who really gave it.")
    stood_in_for: str | None = None
    acts: list[str] = []
    dropped: list[str] = Field([], description="Why each other act of the line was left out.")


class Player(Watcher):
    """The character is the first agent whose mind is "player", so forks and saves keep it."""

    def __init__(self, sim: Simulation, parent: "Player | None" = None) -> None:
        self._sim = sim
        self.lines: deque[Line] = deque(parent.lines if parent else (), MOST_LINES)
        self.route: list[Step] = list(parent.route) if parent else []
        #: The mind that the character had before it was taken over.
        self.former_mind: str | None = parent.former_mind if parent else None
        #: Who has yet to answer the character's line.
        self.waits_for: str | None = None
        self.choices: list[Choice] = []
        self._spare_seconds, self._stopping = 0.0, False
        #: The conversation that it is in, and when one that it did not ask for is given up.
        self._talk, self._talk_until = NONE, 0.0
        self._last_heard_in = NONE

    def watch(self) -> None:
        sim = self._sim
        sim.world[Minds].others.setdefault(PLAYER, PlayerMind())
        sim.watchers.append(self)
        if agent := self.agent:
            self.choices = choices_of(sim.world, agent.row)

    @property
    def agent(self) -> AgentView | None:
        world, names = self._sim.world, self._sim.world[MindNames].names
        if PLAYER not in names:
            return None
        rows = where(world[Agent].mind == names.index(PLAYER))
        return self._sim.agents[int(rows[0])] if len(rows) else None

    @property
    def is_busy(self) -> bool:
        """Whether what it was told to do needs more ticks. An activity that has begun does not."""
        agent, action = self.agent, self._sim.world[Action]
        if agent is None:
            return False
        sets_out = action.stage[agent.row] == Stage.WALKING and not agent.talking_with
        is_told = any(each.agent == agent.name for each in waiting(self._sim.world, Direct))
        return bool(self.route or self.waits_for or self._stopping or sets_out or is_told)

    def walk(self, agent: AgentView, goal: Tile) -> None:
        if (route := route_to(self._sim.world, agent.row, goal)) is None:
            raise TownsfolkError(f"no way there is open to {agent.name}")
        self._break_off(agent)
        self.route, self._spare_seconds = route, 0.0

    def do(self, agent: AgentView, change: Direct) -> None:
        self._sim.submit(change)
        self._leave_talk(agent)
        self.route, self._stopping = [], False

    def say(self, line: Talk, listener: str) -> None:
        self._sim.submit(line)
        self.route, self.waits_for, self._stopping = [], listener, False

    def stop(self) -> None:
        """It only leaves a note for the next tick, so it works while a tick waits for a model."""
        self.route, self.waits_for, self._stopping = [], None, True

    def before_tick(self) -> None:
        if (agent := self.agent) is None:
            self.route, self.waits_for = [], None
        elif self._stopping:
            self._break_off(agent)
        elif self.route:
            self._leave_talk(agent)
            self._walk_on(agent)
        elif self._is_held_up(agent):
            self._leave_talk(agent)

    def after_tick(self) -> None:
        if agent := self.agent:
            self._listen(agent)
            self.choices = choices_of(self._sim.world, agent.row)

    def _walk_on(self, agent: AgentView) -> None:
        """The route is found again in each tick, since a gate may have shut."""
        world = self._sim.world
        route = route_to(world, agent.row, self.route[-1].tile)
        if route is None:
            self._note("The way is shut.")
        self.route, reached = route or [], None
        self._spare_seconds += world.clock.seconds_per_tick
        while self.route and self.route[0].seconds <= self._spare_seconds:
            reached, seconds = self.route.pop(0)
            self._spare_seconds -= seconds
        if reached:
            self._sim.submit(SetPositions(agents=[agent.id], positions=[reached]))

    def _break_off(self, agent: AgentView) -> None:
        action, self._stopping = self._sim.world[Action], False
        if action.stage[agent.row] != Stage.WAITING or action.wait[agent.row] != Wait.FOR_ANSWER:
            self._sim.submit(Interrupt(agents=agent.id, wake=True))
        self._leave_talk(agent)

    def _leave_talk(self, agent: AgentView) -> None:
        self.waits_for = None
        if agent.talking_with:
            self._sim.submit(StopConversations(agents=[agent.id]))

    def _is_held_up(self, agent: AgentView) -> bool:
        """Whether others wait in vain for its line, in a talk that the person did not begin."""
        world = self._sim.world
        is_own = self.waits_for or (Players in world and agent.id in world[Players].by_entity)
        if is_own or self._talk not in world[Pending].turns:
            return False
        return world.clock.seconds >= self._talk_until

    def _listen(self, agent: AgentView) -> None:
        world, name = self._sim.world, agent.name
        talk = int(world[Talker].conversation[agent.row])
        talks = {self._talk, talk} - {NONE}
        if talk != self._talk:
            # If nobody speaks to it, there is nothing to wait for.
            self._talk, self._talk_until = talk, 0.0
        for logged in world.events[LoggedInput]:
            if logged.refused and _subject_of(logged) == name:
                self.waits_for = None
                self._note(f"That could not be done: {logged.refused}")
        members = world[Talker].entities[np.isin(world[Talker].conversation, list(talks))]
        near = np.union1d(members, [agent.id]).astype(np.int32)
        for event in read_events(world, (Speech, ConversationEnded, CommitmentChanged), near):
            if isinstance(event, Speech):
                if event.conversation in talks or name in (event.speaker, event.listener):
                    self._hear(event)
            elif isinstance(event, CommitmentChanged) and name in (event.debtor, event.creditor):
                self._note(event.text)
            elif isinstance(event, ConversationEnded) and name in event.agents:
                self._note_end(event)
        if Players not in world or agent.id not in world[Players].by_entity or talk == NONE:
            self.waits_for = None

    def _hear(self, speech: Speech) -> None:
        self.lines.append(Line.model_validate(speech, from_attributes=True))
        self._talk_until, self._last_heard_in = deadline(self._sim.world), speech.conversation
        if speech.speaker == self.waits_for:
            self.waits_for = None

    def _note_end(self, ended: ConversationEnded) -> None:
        # One in which nothing was said needs no note.
        if ended.conversation == self._last_heard_in:
            self._note("The talk has ended.")

    def _note(self, text: str) -> None:
        self.lines.append(Line(time=self._sim.now, text=text))


def _subject_of(logged: LoggedInput) -> str | int | None:
    change = logged.input
    if isinstance(change, Talk):
        return change.player
    return change.agent if isinstance(change, Direct) else None


def player_of(sim: Simulation) -> Player | None:
    """None for a recording."""
    return next((each for each in sim.watchers if isinstance(each, Player)), None)
