"""`negotiate`, which runs the episodes of a negotiation and improves agents between them."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from numbers import Real
from pathlib import Path
from statistics import fmean
from typing import Any, TypeAlias

from pydantic import RootModel

from townsfolk.components.validation import validate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.lab.negotiation.checking import config_warnings
from townsfolk.lab.negotiation.config import (
    MAX_EPISODES,
    Draw,
    InWrittenOrder,
    Negotiation,
    load_negotiation,
    sorted_keys,
)
from townsfolk.lab.negotiation.consulting import PROMPT_TOKENS, prompt_templates
from townsfolk.lab.negotiation.episodes import EpisodeWorld, Lineup
from townsfolk.lab.negotiation.folder import saving_to, uses_written_order
from townsfolk.lab.negotiation.learning import rewrite_prompt, tune_tactic
from townsfolk.lab.negotiation.lookahead import Lookahead
from townsfolk.lab.negotiation.outputs import fill_outputs
from townsfolk.lab.negotiation.results import (
    Episode,
    Message,
    Results,
    Version,
    count_lines,
    played_by_stand_in,
)
from townsfolk.lab.negotiation.stand_ins import added, stand_in_warnings
from townsfolk.lab.negotiation.unknown_keys import unknown_keys
from townsfolk.lab.negotiation.utilities import built_in
from townsfolk.minds import Mind, RuleMind
from townsfolk.minds.model import ModelMind
from townsfolk.minds.model.session import ModelSession
from townsfolk.minds.model.templates import Prompts
from townsfolk.minds.model.text_mind import TextMind
from townsfolk.worlds.schema.minds import Language, Templates

#: Takes an episode, an agent's name and its strategy, and returns the agent's utility.
Utility: TypeAlias = Callable[[Episode, str, dict[str, Any]], float]
Watch: TypeAlias = Callable[[Message | Episode | Version], None]
#: How many episodes run together: with the rules, and per connection to a model.
BATCH_SIZE, BATCH_SIZE_PER_CONNECTION = 4096, 4
MAX_TRIALS = 10_000


def negotiate(
    config: str | Path | dict[str, Any] | Negotiation,
    episodes: int | None = None,
    seed: int = 0,
    *,
    mind: ModelMind | None = None,
    seats: Mapping[str, Mind | None] | None = None,
    utilities: Mapping[str, Utility] | None = None,
    trials: int = 0,
    learn: bool = True,
    prompts: Mapping[str, Mapping[str, str]] | None = None,
    watch: Watch | None = None,
    out: str | Path | None = None,
) -> Results:
    """Run a config with the rules, or with `mind` as every agent, coach and extractor of outputs.

    `seats` gives some agents another mind, or None for the rules. `utilities` are by class name.
    With `trials`, a change is kept only if it does no worse over that many paired episodes.
    """
    config = load_negotiation(config)
    if out is not None and uses_written_order(out):
        config = InWrittenOrder(config.document, config.file)
    count = config.spec.num_runs if episodes is None else episodes
    for name, value, low, high in (
        ("episodes", count, 1, MAX_EPISODES),
        ("trials", trials, 0, MAX_TRIALS),
    ):
        if not (isinstance(value, int) and low <= value <= high):
            raise TownsfolkError(Problem(f"it must be from {low} to {high:,}, not {value!r}", name))
    runner = _Runner(
        _create_world(config, seed, mind, seats or {}, prompts or {}),
        mind,
        utilities or {},
        trials,
        watch,
    )
    runner.results.warnings += [
        each.message for each in config_warnings(config, seed, count, utilities or {})
    ]
    if not utilities:
        runner.results.request = _request_hash(runner.world, mind, count, trials, learn, prompts)
    with saving_to(out, runner.results, runner.world.session.journal):
        try:
            runner.run(count, learn)
        finally:
            runner.finish()
    return runner.results


def _create_world(
    config: Negotiation,
    seed: int,
    mind: ModelMind | None,
    seats: Mapping[str, Mind | None],
    prompts: Mapping[str, Mapping[str, str]],
) -> EpisodeWorld:
    if unknown_names := [name for name in seats if name not in config.agents]:
        raise TownsfolkError(
            *(unknown("agent", name, config.agents, "seats") for name in unknown_names)
        )
    if (
        mind is None
        and not config.has_deals
        and set(config.agents) - {n for n, m in seats.items() if m}
    ):
        raise TownsfolkError(
            Problem(
                "this config needs a model: the rules can only play "
                "a buyer and a seller whose strategies give prices, or two agents with issues",
                file=config.file,
                mend="Give --mind model (in Python, mind=ModelMind()).",
            ),
            *unknown_keys(config),
        )
    given = {name: seats.get(name, mind) for name in config.agents}
    minds = {name: _for_episodes(each) for name, each in given.items() if each is not None}
    overrides = validate(RootModel[dict[Language, Templates]], prompts, field="prompts").root
    templates = Prompts(
        {key: texts | overrides.get(key, {}) for key, texts in prompt_templates()["inside"].items()}
    )
    return EpisodeWorld(config, seed, minds, templates, ModelSession(RuleMind(), templates, {}))


def _for_episodes(mind: Mind) -> Mind:
    """Copy a model mind with more prompt tokens, for the transcript, and no deferred answers."""
    if isinstance(mind, ModelMind):
        mind = copy(mind)
        mind.prompt_tokens, mind.deferred = max(mind.prompt_tokens, PROMPT_TOKENS), False
    return mind


def _request_hash(world: EpisodeWorld, reader: ModelMind | None, *options: Any) -> str | None:
    """None if a mind is the caller's own code, which cannot be compared."""
    players = []
    for mind in (reader, *map(world.minds.get, world.config.agents)):
        if isinstance(mind, TextMind) or not isinstance(mind, ModelMind | None):
            return None
        players.append(
            mind and [mind.provider.model, mind.temperature, mind.option_order, mind.thinking]
        )
    request = [world.config.document, world.seed, players, options]
    return hashlib.sha256(json.dumps(sorted_keys(request), default=str).encode()).hexdigest()[:32]


def _credit(version: Version, episode: Episode) -> None:
    own = [message for message in episode.messages if message.agent == version.agent]
    version.lines += len(own)
    version.lines_by_rules += sum(bool(message.stood_in_for) for message in own)
    if episode.valid:
        version.utilities.append(episode.utilities[version.agent])


class _Runner:
    def __init__(
        self,
        world: EpisodeWorld,
        mind: ModelMind | None,
        utilities: Mapping[str, Utility],
        trials: int,
        watch: Watch | None,
    ) -> None:
        self.world, self._mind, self._utilities, self._trials = world, mind, utilities, trials
        self._config, self._watch = world.config, watch
        parties = zip(
            self._config.spec.agents, self._config.draw(world.seed, "1").terms, strict=True
        )
        self._current = [
            Version(party.name, 0, party.prompt, *terms.tactic) for party, terms in parties
        ]
        self._proposals = Counter[int]()
        self.results = Results(
            self._config, world.seed, versions=list(self._current), players=world.players()
        )

    def run(self, count: int, learn: bool) -> None:
        learners = [
            seat
            for seat, party in enumerate(self._config.spec.agents)
            if party.self_improve and learn
        ]
        for episode in self._episodes(count, learners):
            self.results.episodes.append(episode)
            for version in self._current:
                _credit(version, episode)
            self._notify(episode)
            for seat in learners:
                self._improve(seat)

    def finish(self) -> None:
        changes: dict[str, dict[str, Any]] = {}
        for party, version in zip(self._config.spec.agents, self._current, strict=True):
            reach = {} if self._config.spec.issues else {"reach": version.reach}
            tactic = {"strategy": party.strategy | {"curve": version.curve} | reach}
            if version.number:
                changes[party.name] = (
                    tactic if version.prompt == party.prompt else {"prompt": version.prompt}
                )
        self.results.optimized = self._config.with_agents(changes)
        self.results.model = self.world.session.usage.summary()
        self.results.warnings += stand_in_warnings(added(map(count_lines, self.results.episodes)))

    def _episodes(self, count: int, learners: list[int]) -> Iterator[Episode]:
        """Each is played by the versions that are current when it is asked for."""
        if learners and not self.world.minds:
            lookahead = Lookahead(self.world, learners, count)
            for number in range(1, count + 1):
                lineup, episode = lookahead.play(number, self._current)
                for message in episode.messages:
                    self._notify(message)
                yield from self._scored([lineup], [episode], self._mind)
            return
        size = self._batch_size(bool(learners))
        for first in range(1, count + 1, size):
            numbers = range(first, min(first + size, count + 1))
            lineups = [Lineup(n, self.world.draw(str(n)), self._current) for n in numbers]
            yield from self._play_together(lineups)

    def _play_together(self, lineups: list[Lineup]) -> list[Episode]:
        """After an error, `watch` gets those that had ended, without the outputs that take a model."""
        ended: list[Episode] = []
        try:
            return self._scored(lineups, self.world.play(lineups, self._watch, ended), self._mind)
        except Exception:
            # The caller's own utility may need those outputs, or be what failed.
            if not self._utilities:
                numbers = {episode.run_id for episode in ended}
                own = [lineup for lineup in lineups if lineup.run_id in numbers]
                for episode in self._scored(own, ended, None):
                    self._notify(episode)
            raise

    def _batch_size(self, learning: bool) -> int:
        minds = self.world.minds.values()
        if learning or not all(isinstance(mind, ModelMind) for mind in minds):
            return 1
        return min(
            (BATCH_SIZE_PER_CONNECTION * m.concurrency for m in minds if isinstance(m, ModelMind)),
            default=BATCH_SIZE,
        )

    def _scored(
        self, lineups: list[Lineup], episodes: list[Episode], reader: ModelMind | None
    ) -> list[Episode]:
        """Fill in outputs and utilities. `reader` extracts outputs from the transcripts."""
        config = self._config
        fill_outputs(config, episodes, reader, self.world.session, str(self.world.seed))
        for episode, lineup in zip(episodes, lineups, strict=True):
            episode.utilities = {
                name: self._utility(seat, episode, lineup.draw)
                for seat, name in enumerate(config.agents)
            }
        return episodes

    def _trial_score(self, agent: str, draws: list[Draw], versions: list[Version]) -> float:
        lineups = [Lineup(trial, draw, versions) for trial, draw in enumerate(draws)]
        # A trial needs only utilities, and no built-in utility reads extracted outputs.
        reader = self._mind if self._utilities else None
        episodes = self._scored(lineups, self.world.play(lineups), reader)
        # A prompt that the model refuses must not win a trial with the rules' score.
        return fmean(0 if agent in played_by_stand_in(e) else e.utilities[agent] for e in episodes)

    def _utility(self, seat: int, episode: Episode, draw: Draw) -> float:
        party, terms = self._config.spec.agents[seat], draw.terms[seat]
        if custom := self._utilities.get(party.utility_class):
            if not isinstance(
                value := custom(episode, party.name, terms.strategy), Real
            ) or not math.isfinite(value):
                raise TownsfolkError(
                    f"the utility {party.utility_class!r} must give a number, not {value!r}"
                )
            return float(value)
        if draw.packages:
            return episode.utilities[party.name]
        builtin = built_in(party.utility_class)
        if (
            builtin is None
            or episode.price is None
            or party.name not in (episode.buyer, episode.seller)
        ):
            return 0.0
        return builtin.utility(terms, episode.price)

    def _improve(self, seat: int) -> None:
        current, history, world = self._current[seat], self.results.episodes, self.world
        if isinstance(mind := world.minds.get(current.agent), ModelMind):
            proposed = rewrite_prompt(
                current, self._config, history, mind, world.session, f"{world.seed} {len(history)}"
            )
        else:
            proposed = tune_tactic(current, history[-1]) if mind is None else None
        if proposed is None:
            return
        self._proposals[seat] += 1
        proposed = Version(
            current.agent,
            self._proposals[seat],
            proposed.prompt,
            proposed.curve,
            proposed.reach,
            after=len(history),
        )
        changed = [proposed if version is current else version for version in self._current]
        if self._trials:
            draws = [world.draw(f"trial {len(history)} {n}") for n in range(self._trials)]
            before, after = (
                self._trial_score(current.agent, draws, each) for each in (self._current, changed)
            )
            proposed.trial_gain, proposed.accepted = after - before, after >= before
        self.results.versions.append(proposed)
        self._current = changed if proposed.accepted else self._current
        self._notify(proposed)

    def _notify(self, event: Message | Episode | Version) -> None:
        if self._watch:
            self._watch(event)
