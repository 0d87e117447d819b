"""A simulation's ticks as messages."""

import base64
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from townsfolk import events, protocol
from townsfolk.components.activities import Action, Catalogue, Stage
from townsfolk.components.agents import LINK_MARK, Agent, Position, Route, Walk
from townsfolk.components.conversation import Talker
from townsfolk.components.needs import Mood
from townsfolk.components.programs import WORLD
from townsfolk.components.space import MOVES, Grid
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Int32, World
from townsfolk.ecs.arrays import positions, where
from townsfolk.ecs.world import SeedAndIds
from townsfolk.lookup import entity_of
from townsfolk.minds.attribution import BY_RULES
from townsfolk.minds.model.session import ModelSession
from townsfolk.protocol import STAMP, Message, Tile
from townsfolk.systems.action.own_doings import own_words_of
from townsfolk.systems.action.start_activity import Decided
from townsfolk.systems.inputs import LoggedInput
from townsfolk.systems.things.values import variables_of
from townsfolk.views.agents import AgentView
from townsfolk.views.attribution import choosers, directed
from townsfolk.views.event_readers import read_events
from townsfolk.views.explanations import choice_among
from townsfolk.views.goals import goal_score
from townsfolk.worlds.compile.cohorts import common_to
from townsfolk.worlds.spawn.agents import WorldSource

#: Up to this many agents are all told of in detail. Of a crowd, a sample is.
MOST_FOLLOWED, SAMPLE = 200, 30
MOST_TARGETS = 1000
WALKING, WAITING = -1, -2
_FROM_EVENTS: dict[type[events.Event], type[Message]] = {
    events.Speech: protocol.ChatLine,
    events.Action: protocol.Attempt,
    events.Account: protocol.Account,
    events.AllianceChanged: protocol.Alliance,
    events.NewsLearned: protocol.News,
    events.BargainEnded: protocol.Bargain,
    events.Transfer: protocol.Transfer,
    events.VariableChanged: protocol.Variable,
    events.Reacted: protocol.Reaction,
    events.CommitmentChanged: protocol.Commitment,
    events.BeliefChanged: protocol.Belief,
    events.Posted: protocol.Post,
    events.AssemblySpeech: protocol.AssemblySpeech,
    events.AssemblyDecided: protocol.AssemblyResult,
}


def sample_of(world: World) -> list[int] | None:
    """Agents from all over a crowd; None if there are few enough to follow them all."""
    entities = world[Agent].entities
    crowd = len(entities) > MOST_FOLLOWED
    return entities[:: len(entities) // SAMPLE][:SAMPLE].tolist() if crowd else None


def message_of(event: events.Event) -> Message:
    """The message that tells of an event."""
    time = event.time.strftime(STAMP)
    if isinstance(event, events.StoryFired):
        targets = event.agents[:MOST_TARGETS]
        return protocol.Story(
            id=event.id, time=time, event_type=event.kind, content=event.text, targets=targets
        )
    kind = _FROM_EVENTS[type(event)]
    told = {name: value for name, value in vars(event).items() if name in kind.model_fields}
    return kind(**told | {"time": time})


class MessageStream:
    """Call `latest` once after each tick. It only looks.

    With `follow`, or in a crowd, only some agents are told of in detail, and each tick has a frame.
    """

    #: Whether an agent is told of in each tick, and not only when it changes.
    _every_tick = False

    def __init__(self, world: World, follow: Iterable[str | int] | None = None) -> None:
        self._world = world
        self._chosen = sample_of(world) if follow is None else [entity_of(world, w) for w in follow]
        scenario = world[WorldSource].scenario
        self._tools = {
            a.name for a in scenario.agents if common_to(a, scenario).role_type == "ai_tool"
        }
        self._framed = world[Agent].entities.copy()
        self._entities, self._states = self._look()

    def snapshot(self) -> dict[str, Any]:
        world, agents = self._world, [self._agent(entity) for entity in self._look()[0].tolist()]
        height, width = world[Grid].blocked.shape
        init = protocol.Init(
            world=world[WorldSource].scenario.name,
            seed=world[SeedAndIds].seed,
            size=(width, height),
            activities=world[Catalogue].names,
            emoji=world[Catalogue].emoji,
        )
        frame = None if self._chosen is None else self._frame(with_ids=True)
        snapshot = protocol.Snapshot(
            agents={a.name: a for a in agents},
            init=init,
            frame=frame,
            variables=variables_of(world, WORLD, 0),
            **self._now(),
        )
        return snapshot.model_dump(mode="json")

    def latest(self) -> list[dict[str, Any]]:
        """The messages of the tick that has just ended."""
        return [message.model_dump(mode="json") for message in self._messages()]

    def _messages(self) -> Iterator[Message]:
        world = self._world
        if self._chosen is None:
            self._chosen = sample_of(world)
        before, were = self._entities, self._states
        self._entities, self._states = entities, states = self._look()
        for logged in world.events[LoggedInput]:
            yield protocol.Change(input=type(logged.input).__name__, refused=logged.refused)
        for entity in before[~world.has(Agent, before)]:
            yield protocol.Left(agent=world[Glossary].name(entity))
        yield from self._decisions(entities)
        yield from self._happenings(None if self._chosen is None else entities)
        for index, earlier in enumerate(positions(before, entities).tolist()):
            entity, now = int(entities[index]), states[index].tolist()
            then = None if earlier == NONE else were[earlier].tolist()
            if self._every_tick or then is None or now[:-1] != then[:-1]:
                yield self._agent(entity, None if then is None else (then[0], then[1]))
            if then is not None and now[-1] != then[-1]:
                yield protocol.Mood(
                    agent=world[Glossary].name(entity), **AgentView(world, entity).mood._asdict()
                )
        if self._chosen is not None:
            same = np.array_equal(self._framed, world[Agent].entities)
            self._framed = self._framed if same else world[Agent].entities.copy()
            yield self._frame(with_ids=not same)
        use = world[ModelSession].usage
        model = {
            "calls": use.cost.calls,
            "tokens": use.cost.tokens,
            "fallbacks": use.fallbacks.total(),
        }
        yield protocol.Time(**self._now(), model=model)

    def _look(self) -> tuple[Int32, Array]:
        """Those who are followed, and a row of what is told of each: position first and mood last."""
        world, entities = self._world, self._world[Agent].entities
        if self._chosen is not None:
            entities = np.unique(np.array(self._chosen, np.int32))
        entities = entities[world.has(Agent, entities)]
        rows, position, action = world.rows(Agent, entities), world[Position], world[Action]
        columns: list[Array] = [position.x, position.y, action.stage, action.activity, action.place]
        columns += [world[Talker].conversation, world[Agent].mind]
        thresholds = sorted(mood.least for mood in world[Glossary].wording.moods)[1:]
        mood = np.searchsorted(thresholds, world[Mood].value[rows], side="right")
        return entities, np.column_stack([*(column[rows] for column in columns), mood])

    def _now(self) -> dict[str, Any]:
        clock = self._world.clock
        return {"time": clock.now.strftime(STAMP), "iso": clock.now.isoformat(), "tick": clock.tick}

    def _agent(self, entity: int, came_from: Tile | None = None) -> protocol.Agent:
        agent = AgentView(self._world, entity)
        role = self._world[WorldSource].scenario.roles.get(agent.role or "")
        is_tool, alignment = (
            agent.name in self._tools or (role and role.role_type == "ai_tool"),
            agent.alignment,
        )
        return protocol.Agent(
            name=agent.name,
            coord=agent.position,
            path=[] if came_from is None else self._path(agent, came_from),
            action=agent.doing,
            location=agent.place,
            currently=agent.persona.currently,
            conversation=agent.talking_with,
            role_type="ai_tool" if is_tool else "user",
            goal_score=goal_score(alignment, agent.constraints),
            goal_alignment=alignment,
            value_tendency=agent.tendency,
            time=self._now()["time"],
            id=entity,
            role=agent.role,
            mind=agent.mind,
            activity=agent.activity,
            emoji=agent.emoji,
            mood_emoji=agent.mood.emoji,
            holds=agent.holds,
        )

    def _path(self, agent: AgentView, came_from: Tile) -> list[Tile]:
        """Its route, followed back to where it was. Somebody who was put down has only the end."""
        route, row, (x, y) = self._world[Route], agent.row, agent.position
        path = []
        for move in route.move[route.span(row)][: self._world[Walk].steps_taken[row]][::-1]:
            if (x, y) == came_from or move >= LINK_MARK:
                break
            path.append((x, y))
            x, y = x - int(MOVES[move, 0]), y - int(MOVES[move, 1])
        return path[::-1] if (x, y) == came_from else [agent.position]

    def _decisions(self, entities: Int32) -> Iterator[Message]:
        world, words, clock = self._world, self._world[Glossary], self._world.clock
        chosen_by = directed(world) | choosers(world)
        for decided in world.events[Decided]:
            deciders = world[Agent].entities[decided.agent]
            for index in where(positions(entities, deciders) != NONE):
                name, activity, place = (
                    words.name(deciders[index]),
                    decided.activity[index],
                    decided.place[index],
                )
                exchange = choice_among(
                    each for each in world[ModelSession].latest if each.agent == name
                )
                yield protocol.Decision(
                    agent=name,
                    activity=words.catalogue.names[activity],
                    place=None if place == NONE else words.atlas.address(place),
                    text=own_words_of(world, int(deciders[index])) or words.doing(activity, place),
                    reason=exchange.reason if exchange else "",
                    time=clock.at(clock.seconds - clock.seconds_per_tick).strftime(STAMP),
                    **chosen_by.get(int(deciders[index]), BY_RULES)._asdict(),
                )

    def _happenings(self, only: Int32 | None) -> Iterator[Message]:
        return map(message_of, read_events(self._world, (events.StoryFired, *_FROM_EVENTS), only))

    def _frame(self, with_ids: bool) -> protocol.Frame:
        world, position, action = self._world, self._world[Position], self._world[Action]
        stages = [action.stage == Stage.DOING, action.stage == Stage.WALKING]
        return protocol.Frame(
            tick=world.clock.tick,
            count=len(position),
            ids=_packed(position.entities, "<i4") if with_ids else None,
            xy=_packed(np.column_stack((position.x, position.y)), "<u2"),
            activity=_packed(np.select(stages, [action.activity, WALKING], WAITING), "<i2"),
        )


def _packed(values: Array, kind: str) -> str:
    return base64.b64encode(values.astype(kind).tobytes()).decode()
