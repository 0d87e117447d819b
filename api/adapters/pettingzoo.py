"""PettingZoo parallel environments, in which an external policy controls some agents."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from statistics import fmean
from typing import Any, Unpack

import numpy as np

from townsfolk.components.activities import Action, Catalogue, Stage, Wait
from townsfolk.components.agents import Agent
from townsfolk.components.needs import NEEDS
from townsfolk.components.space import Grid
from townsfolk.ecs import NONE, Array, Problem, TownsfolkError
from townsfolk.ecs.clock import DAY
from townsfolk.ecs.extras import optional
from townsfolk.ecs.reprs import first_few, short_repr
from townsfolk.inputs.agents import Direct, SetMind
from townsfolk.minds import LATER, Choice, Choose, Mind, Question
from townsfolk.minds.model.seat import SeatedMind
from townsfolk.minds.model.text_mind import TextMind, TextPrompt, as_text
from townsfolk.runtime.user_code import UserCode
from townsfolk.simulation import Simulation
from townsfolk.systems.action.decision import legal_options
from townsfolk.views.agents import AgentView
from townsfolk.worlds.schema.scenario import Scenario

__all__ = ["TextEnv", "TownEnv", "wellbeing"]

ParallelEnv = optional("pettingzoo", "rl").ParallelEnv
spaces = optional("gymnasium.spaces", "rl")

#: The name of the controlled agents' mind, and the action that changes nothing.
POLICY, NO_OP = "policy", "carry on"
MAX_NEED, SEED_LIMIT, LONGEST_TEXT = 100, 2**31, 50_000
_STATE_FEATURES = ("mood", "x", "y", "day_sine", "day_cosine", "free", "walking", "talking")
ByAgent = dict[str, Any]


def wellbeing(agent: AgentView) -> float:
    """Return the mean of the agent's needs, from 0 to 1."""
    return fmean(agent.needs.values()) / MAX_NEED


class _PolicyMind:
    """Answers "later" to each choice. The rules answer for conversations and plans."""

    def answer(self, question: Question[Any]) -> Choice | None:
        later = np.full(len(question.agents), LATER)
        return Choice(later) if isinstance(question, Choose) else None


@short_repr
class _Env(ParallelEnv):  # type: ignore[misc, valid-type]
    """Episodes of one scenario, in which some agents are controlled from outside."""

    render_mode = None
    action_spaces: ByAgent
    observation_spaces: ByAgent

    def __init__(
        self,
        scenario: Scenario,
        agents: Iterable[str],
        reward: Callable[[AgentView], float],
        ticks_per_step: int,
        max_cycles: int,
        parts: UserCode,
    ) -> None:
        if ticks_per_step < 1:
            raise TownsfolkError(Problem("a step takes one tick or more", "ticks_per_step"))
        self.reward, self.ticks_per_step, self.max_cycles = reward, ticks_per_step, max_cycles
        #: The simulation of the current episode. Each `reset` makes a new one.
        self.sim = Simulation(scenario, **parts)
        controlled = map(self.sim.agent, [agents] if isinstance(agents, str) else agents)
        self._ids = {agent.name: agent.id for agent in controlled}
        if not self._ids:
            raise TownsfolkError(Problem("name one or more to drive", "agents"))
        self.possible_agents, self.agents = list(self._ids), list[str]()
        self._seeds, self._cycles = np.random.default_rng(), 0

    def _summary(self) -> str:
        return f"for {first_few(self.possible_agents)}"

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def close(self) -> None:
        self.sim.close()

    def _begin(self, seed: int | None, minds: Mapping[str, Mind]) -> None:
        """Without `seed`, draw one from the last seed that was given."""
        if seed is None:
            seed = int(self._seeds.integers(SEED_LIMIT))
        else:
            self._seeds = np.random.default_rng(seed)
        self.sim.close()
        parts = self.sim.parts.copy()
        parts["minds"] = {**parts["minds"], **minds}
        self.sim = Simulation(self.sim.scenario, int(seed), **parts)
        self.agents, self._cycles = list(self.possible_agents), 0

    def _require_episode(self) -> None:
        if not self.agents:
            raise TownsfolkError("no episode is under way: call reset")

    def _exists(self, name: str) -> bool:
        return bool(self.sim.world.has(Agent, self._ids[name]))

    def _rewards(self) -> dict[str, float]:
        return {
            name: float(self.reward(self.sim.agent(name))) if self._exists(name) else 0.0
            for name in self.agents
        }

    def _end_step(self) -> tuple[ByAgent, ByAgent]:
        """Return the terminations and truncations, and drop the agents that they end."""
        terminated = {name: not self._exists(name) for name in self.agents}
        truncated = self._cycles >= self.max_cycles
        self.agents = [name for name, gone in terminated.items() if not (gone or truncated)]
        return terminated, dict.fromkeys(terminated, truncated)


class TownEnv(_Env):
    """In each step, a controlled agent continues its activity or starts another.

    The other agents act on their own. `actions` names the entries of an action mask, and `features`
    those of an observation. `parts` are the keywords of `Simulation` that take code.
    """

    metadata = {"name": "townsfolk_v0", "render_modes": [], "is_parallelizable": True}

    def __init__(
        self,
        scenario: Scenario,
        agents: Iterable[str],
        *,
        reward: Callable[[AgentView], float] = wellbeing,
        ticks_per_step: int = 10,
        max_cycles: int = 144,
        **parts: Unpack[UserCode],
    ) -> None:
        super().__init__(scenario, agents, reward, ticks_per_step, max_cycles, parts)
        activities = self.sim.world[Catalogue].names
        self.actions = [NO_OP, *activities]
        self.features = [*NEEDS, *_STATE_FEATURES, *(f"activity={name}" for name in activities)]
        self.action_spaces = {name: spaces.Discrete(len(self.actions)) for name in self._ids}
        self.observation_spaces = {name: self._observation_space() for name in self._ids}

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """Start an episode. Without `seed`, draw one from the last seed that was given."""
        self._begin(seed, {POLICY: _PolicyMind()})
        self.sim.submit(SetMind(agents=self.possible_agents, mind=POLICY))
        return self._observe(), {name: {} for name in self.agents}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """Run one step. A masked action is not taken, and `refused` in the info says why."""
        self._require_episode()
        for name, action in actions.items():
            if name not in self._ids or not 0 <= action < len(self.actions):
                raise TownsfolkError(f"{action!r} is not an action of {name!r}")
        infos = {name: self._act(name, int(actions.get(name, 0))) for name in self.agents}
        self.sim.step(self.ticks_per_step)
        self._cycles += 1
        return self._observe(), self._rewards(), *self._end_step(), infos

    def _observation_space(self) -> Any:
        return spaces.Dict(
            observation=spaces.Box(-1, 1, (len(self.features),), np.float32),
            action_mask=spaces.MultiBinary(len(self.actions)),
        )

    def _act(self, name: str, action: int) -> dict[str, str]:
        if action and action - 1 != self._current_activity(self.sim.agent(name)):
            try:
                self.sim.submit(Direct(agent=name, activity=self.actions[action]))
            except TownsfolkError as error:
                return {"refused": str(error)}
        return {}

    def _current_activity(self, agent: AgentView) -> int:
        """Return the activity that the agent is doing or walking to, or NONE if it is free."""
        action, row = self.sim.world[Action], agent.row
        waits = action.stage[row] == Stage.WAITING and action.wait[row] == Wait.FOR_ANSWER
        return NONE if waits or action.stage[row] == Stage.DECIDING else int(action.activity[row])

    def _observe(self) -> ByAgent:
        observations = {}
        for name in self.agents:
            features, mask = (
                np.zeros(len(self.features), np.float32),
                np.zeros(len(self.actions), np.int8),
            )
            mask[0] = 1
            if self._exists(name):
                agent = self.sim.agent(name)
                options = legal_options(self.sim.world, np.array([agent.row]), wishes_aside=True)
                features[:], mask[options.activity + 1] = self._features(agent), 1
            observations[name] = {"observation": features, "action_mask": mask}
        return observations

    def _features(self, agent: AgentView) -> Array:
        world, (x, y), activity = self.sim.world, agent.position, self._current_activity(agent)
        (height, width), angle = world[Grid].blocked.shape, math.tau * world.clock.seconds / DAY
        walking = world[Action].stage[agent.row] == Stage.WALKING
        return np.concatenate(
            [
                [level / MAX_NEED for level in agent.needs.values()],
                [agent.mood.value, x / width, y / height, math.sin(angle), math.cos(angle)],
                [activity == NONE, walking, bool(agent.talking_with)],
                np.arange(len(self.actions) - 1) == activity,
            ]
        ).clip(-1, 1)


class _NoReplyYetError(Exception):
    """It leaves the question open, so that the tick goes on when the reply has come."""


class _AnyText(spaces.Text):  # type: ignore[misc, name-defined]
    """Gymnasium's text has a fixed set of characters, but a world may be in any script."""

    def contains(self, x: object) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


class TextEnv(_Env):
    """An observation is the prompt that a seat gets, and an action is its reply.

    A step runs until the next question, so one agent has a prompt and the others have "".
    """

    metadata = {"name": "townsfolk_text_v0", "render_modes": [], "is_parallelizable": True}

    def __init__(
        self,
        scenario: Scenario,
        agents: Iterable[str],
        *,
        reward: Callable[[AgentView], float] = wellbeing,
        ticks_per_step: int = 10,
        max_cycles: int = 144,
        **parts: Unpack[UserCode],
    ) -> None:
        super().__init__(scenario, agents, reward, ticks_per_step, max_cycles, parts)
        self.observation_spaces = {n: _AnyText(LONGEST_TEXT, min_length=0) for n in self._ids}
        self.action_spaces = {name: _AnyText(LONGEST_TEXT, min_length=0) for name in self._ids}
        self._open: TextPrompt | None = None
        #: Those of the open question: its first reply is asked for again before its repair.
        self._replies: list[tuple[TextPrompt, str]] = []
        self._earned = dict[str, float]()

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        """Start an episode, and run it until the first question."""
        self._seats = {
            name: SeatedMind(mind=TextMind(self._reply, name=POLICY), name=f"{POLICY} {number}")
            for number, name in enumerate(self.possible_agents)
        }
        self._begin(seed, {seat.name: seat for seat in self._seats.values()})
        for name, seat in self._seats.items():
            self.sim.submit(SetMind(agents=name, mind=seat.name))
        self._replies, self._earned = [], {}
        self._run_to_question()
        return self._observe()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """Take the reply, as a dict or JSON text, of the agent who has a prompt."""
        self._require_episode()
        if (prompt := self._open) is not None:
            if (name := str(prompt.agent)) not in actions:
                raise TownsfolkError(f"give the reply of {name!r}")
            self._replies = [*self._replies[-1:], (prompt, as_text(actions[name]))]
        self._run_to_question()
        observations, infos = self._observe()
        rewards = {name: self._earned.pop(name, 0.0) for name in self.agents}
        return observations, rewards, *self._end_step(), infos

    def _reply(self, prompt: TextPrompt) -> str:
        for known, reply in self._replies:
            if known == prompt:
                return reply
        self._open = prompt
        raise _NoReplyYetError

    def _run_to_question(self) -> None:
        self._open = None
        with suppress(_NoReplyYetError):
            while self._cycles < self.max_cycles and any(map(self._exists, self.agents)):
                self.sim.step()
                if self.sim.tick % self.ticks_per_step == 0:
                    self._cycles += 1
                    for name, reward in self._rewards().items():
                        self._earned[name] = self._earned.get(name, 0) + reward

    def _observe(self) -> tuple[ByAgent, ByAgent]:
        prompt, observations, infos = self._open, {}, {}
        for name in self.agents:
            own, turns = (
                prompt if prompt and prompt.agent == name else None,
                self._seats[name].turns,
            )
            observations[name] = own.text if own else ""
            infos[name] = {"prompt": own, "forfeited": sum(turn.forfeited for turn in turns)}
            turns.clear()
        return observations, infos
