"""Episodes run in a small world. Each is one bargain, and the agents perceive nothing else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import Agent, Persona, Roster
from townsfolk.components.bargains import Side, price_in_words
from townsfolk.components.conversation import Conversation, ConversationPhase
from townsfolk.components.issues import PackageBargain
from townsfolk.components.phrases import Phrases
from townsfolk.components.validation import validate
from townsfolk.ecs import NONE, World
from townsfolk.events import BargainEnded, Speech
from townsfolk.features import FEATURES
from townsfolk.lab.negotiation.config import Draw, Negotiation, Party
from townsfolk.lab.negotiation.efficiency import efficiency
from townsfolk.lab.negotiation.results import Episode, Message, Version, played_by_stand_in
from townsfolk.lab.negotiation.utilities import Tactic, Terms
from townsfolk.lab.negotiation.variables import fill_placeholders
from townsfolk.minds import Mind, RuleMind
from townsfolk.minds.model.seat import SeatedMind
from townsfolk.minds.model.session import ModelSession
from townsfolk.minds.model.templates import Prompts
from townsfolk.runtime.attach_minds import name_for
from townsfolk.simulation import Simulation
from townsfolk.systems.asking import RULES, Minds
from townsfolk.systems.bargaining.haggling import open_bargains, report_ended
from townsfolk.views.event_readers import read_batches
from townsfolk.worlds.schema.scenario import Scenario

#: To vary the episodes, each curve is multiplied or divided by up to 2 to this power.
CURVE_JITTER = 0.5
#: The longest episode fits in one tick, and nothing else happens in that tick.
_SETTINGS = {
    "seconds_per_turn": 0.1,
    "radius": 0,
    "bandwidth": 0,
    "memory_capacity": 4,
    "most_ties": 0,
    "known_places": 0,
    "retention": 0,
}
_MINUTES = 5
#: A feature that is added later must not change the prompts, or paid replies would not be reused.
_WITHOUT = [name for name in FEATURES if name not in ("conversation", "bargaining")]


class Lineup(NamedTuple):
    """What one episode is played with."""

    run_id: int
    draw: Draw
    #: One for each agent.
    versions: Sequence[Version]


@dataclass(frozen=True)
class EpisodeWorld:
    """All that the episodes of a negotiation have in common."""

    config: Negotiation
    seed: int
    #: By agent name. Other agents use the rules.
    minds: Mapping[str, Mind]
    prompts: Prompts
    #: Collects the model calls of all episodes.
    session: ModelSession

    def draw(self, key: str) -> Draw:
        return self.config.draw(self.seed, key)

    def play(
        self,
        lineups: Sequence[Lineup],
        watch: Callable[[Message], None] | None = None,
        ended: list[Episode] | None = None,
    ) -> list[Episode]:
        """Run several episodes in one world. None of them affects another.

        Those that have ended are added to `ended`, even if an error cuts the others short.
        """
        minds = {self._mind_of(name): mind for name, mind in self.minds.items()}
        sim = Simulation(self._scenario([each.draw for each in lineups]), self.seed, minds=minds)
        world = sim.world
        episodes = [self._new_episode(each.run_id, each.draw) for each in lineups]
        session = world[ModelSession]
        session.prompts, session.journal, session.usage, session.recent = (
            self.prompts,
            self.session.journal,
            self.session.usage,
            self.session.recent,
        )
        with world.editing():
            conversations = self._open_bargains(world, lineups)
        reader = _EventReader(world, dict(zip(conversations, episodes, strict=True)))
        try:
            for _ in chain(sim.turn(), [None]):
                for message in reader.read():
                    if watch:
                        watch(message)
        except Exception:
            reader.read_unreported()
            raise
        finally:
            for episode, lineup in zip(episodes, lineups, strict=True):
                if episode.run_id in reader.ended:
                    self._conclude(episode, lineup.draw)
                    if ended is not None:
                        ended.append(episode)
        return episodes

    def _conclude(self, episode: Episode, draw: Draw) -> None:
        if draw.packages:
            _judge(episode, draw.packages)
        long_enough = len(episode.messages) >= self.config.spec.min_messages
        episode.valid = long_enough and not played_by_stand_in(episode)

    def players(self) -> dict[str, str]:
        """The mind of each agent. A benchmark's seat goes by the name of the mind in it."""
        minds = {name: self.minds.get(name) for name in self.config.agents}
        return {
            name: _name_of(mind.mind if isinstance(mind, SeatedMind) else mind)
            for name, mind in minds.items()
        }

    def _mind_of(self, agent: str) -> str:
        return f"seat {self.config.agents.index(agent)}" if agent in self.minds else RULES

    def _new_episode(self, run_id: int, draw: Draw) -> Episode:
        parties = zip(self.config.agents, draw.terms, strict=True)
        limits = {name: terms.limit for name, terms in parties if terms.side and self.config.priced}
        minds = {name: _name_of(self.minds.get(name)) for name in self.config.agents}
        return Episode(run_id, draw.variables, limits=limits, minds=minds)

    def _scenario(self, draws: Sequence[Draw]) -> Scenario:
        """An agent's name seeds its randomness, so the names include the episode's key."""
        populations = [
            {
                "names": [f"{seat} {draw.key}" for draw in draws],
                "at": [(0, 0)] * len(draws),
                "no_sleep": True,
                "mind": self._mind_of(name),
            }
            for seat, name in enumerate(self.config.agents)
        ]
        world = {
            "name": self.config.name,
            "map": {"size": (1, 1)},
            "everyday": False,
            "without": _WITHOUT,
        }
        return validate(
            Scenario,
            world
            | {"settings": _SETTINGS, "minutes_per_tick": _MINUTES, "populations": populations},
        )

    def _persona(self, party: Party, version: Version, draw: Draw, terms: Terms) -> Persona:
        """Add the agent's prices to its prompt. A hard limit is not added: each turn states it."""
        background, hints = fill_placeholders(party.description, draw.variables), []
        words = self.prompts.for_text(background or party.name)
        if terms.side == Side.SELLER:
            hints.append(words("aiming", price=price_in_words(terms.aim)))
        if terms.binding and not (self.config.spec.hard_limits and self.config.priced):
            bound = "at_most" if terms.side == Side.BUYER else "at_least"
            hints.append(words(bound, price=price_in_words(terms.limit)))
        directive = " ".join([fill_placeholders(version.prompt, draw.variables), *hints])
        return Persona(background=background, directive=directive)

    def _open_bargains(self, world: World, lineups: Sequence[Lineup]) -> list[int]:
        spec, phrases = self.config.spec, world[Phrases]
        members = np.arange(len(world[Agent])).reshape(len(spec.agents), len(lineups)).T.ravel()
        seats = [
            (party, version, draw, terms)
            for _, draw, versions in lineups
            for party, version, terms in zip(spec.agents, versions, draw.terms, strict=True)
        ]
        entities = world[Agent].entities[members]
        world[Roster].enrol(entities, [party.name for party, *_ in seats])
        for entity, (party, version, draw, terms) in zip(entities.tolist(), seats, strict=True):
            if party.name in self.minds:
                world.add(entity, self._persona(party, version, draw, terms))
        if condition := spec.termination_condition:
            words = self.prompts.for_text(condition)
            world[Minds].sections["ending"] = lambda *_: words("ends_when", text=condition)
        jitter = 2 ** (
            CURVE_JITTER * (2 * world.random("whim").uniform(world[Agent].key[members]) - 1)
        )
        conversations = open_bargains(
            world,
            np.full(len(lineups), len(spec.agents)),
            members,
            phrases.text(spec.good),
            spec.max_messages,
            phrases.text(condition) if condition else NONE,
            [draw.packages for _, draw, _ in lineups if draw.packages],
            side=[terms.side if self.config.priced else Side.NEITHER for *_, terms in seats],
            limit=[terms.limit for *_, terms in seats],
            binding=[
                spec.hard_limits and (terms.binding or bool(spec.issues)) for *_, terms in seats
            ],
            opening=[terms.opening(Tactic(v.curve, v.reach)) for _, v, _, terms in seats],
            curve=jitter * np.array([version.curve for _, version, *_ in seats]),
        )
        return [int(conversation) for conversation in conversations]


class _EventReader:
    """Writes the events of a world into its episodes, which are given by conversation."""

    def __init__(self, world: World, episodes: Mapping[int, Episode]) -> None:
        self._world, self._episodes, self._batches_read = world, episodes, 0
        #: Their `run_id`.
        self.ended = set[int]()

    def read(self) -> list[Message]:
        """Return the new messages."""
        batches, messages = list(self._world.events)[self._batches_read :], []
        self._batches_read += len(batches)
        for event in read_batches(self._world, batches, (Speech, BargainEnded)):
            if isinstance(event, Speech):
                episode = self._episodes[event.conversation]
                episode.messages.append(_message(episode, event))
                messages.append(episode.messages[-1])
            elif isinstance(event, BargainEnded):
                episode = self._episodes[event.conversation]
                episode.price, episode.terms = event.price, event.terms
                episode.buyer, episode.seller = event.buyer, event.seller
                self.ended.add(episode.run_id)
        return messages

    def read_unreported(self) -> None:
        """Bargains are reported when the last one ends. After an error, report those that have."""
        world, talks = self._world, self._world[Conversation]
        self.read()
        over = talks.entities[talks.phase == int(ConversationPhase.ENDED)]
        if len(over) and not self.ended:
            report_ended(world, over, np.full(len(over), world.clock.seconds))
            self.read()


def _judge(episode: Episode, bargain: PackageBargain) -> None:
    package = None if episode.terms is None else bargain.domain.package(episode.terms, 0)
    for name, own in zip(bargain.domain.parties, bargain.preferences, strict=True):
        episode.utilities[name], episode.reserves[name] = own.points(package), own.points(None)
    episode.joint_gain, episode.pareto_optimal, episode.nash_distance = efficiency(bargain, package)


def _name_of(mind: Mind | None) -> str:
    """What results call a mind."""
    if mind is None or type(mind) is RuleMind:
        return RULES
    name = getattr(mind, "name", None)
    return name if name and isinstance(name, str) else name_for(mind)


def _message(episode: Episode, line: Speech) -> Message:
    """The world knows each mind by its seat, so the names come from the episode."""
    own = episode.minds[line.speaker]
    return Message(
        episode.run_id,
        line.speaker,
        line.text,
        line.act,
        line.price,
        mind=RULES if line.mind == RULES else own,
        stood_in_for=own if line.stood_in_for and own != RULES else None,
        terms=line.terms,
    )
