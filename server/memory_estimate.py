"""The memory that a run will take at its peak, worked out before any of it is spent.

A record's size comes from its component. The other sizes are measured and rounded up:
`tests/server/test_memory.py` compares the estimate with real peaks.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import copy, deepcopy
from functools import cache
from typing import Self

import numpy as np

from townsfolk.components.activities import Likes, Plan, Routine
from townsfolk.components.agents import KnownPlaces
from townsfolk.components.channels import Accounts, Follows, Posts
from townsfolk.components.memory import Memories, RecentlySeen
from townsfolk.components.news import KnownNews, Spread
from townsfolk.components.opinions import Opinions
from townsfolk.components.relationships import Ties
from townsfolk.components.tendency import Samples, SampleTimes, Tendency
from townsfolk.components.things import AgentValues
from townsfolk.ecs import Pool
from townsfolk.ecs.clock import MINUTE
from townsfolk.ecs.component import POOL_INDEX
from townsfolk.ecs.native.threads import Threads
from townsfolk.inputs.agents import AddAgent
from townsfolk.inputs.governance import Intervene, Undo
from townsfolk.inputs.news import AddStory
from townsfolk.inputs.settings import SetSettings
from townsfolk.runs.run import Run
from townsfolk.runtime.messages import MOST_FOLLOWED, SAMPLE
from townsfolk.server.history import MAX_POINTS
from townsfolk.server.map_sizes import map_sizes
from townsfolk.systems.inputs import Input
from townsfolk.worlds.compile.activities import activities_of
from townsfolk.worlds.compile.cohorts import HOME, common_to, default_routine, personal_settings
from townsfolk.worlds.compile.society import items_of
from townsfolk.worlds.schema.public_life import ChannelSpec
from townsfolk.worlds.schema.scenario import AgentSpec, PopulationSpec, Scenario
from townsfolk.worlds.schema.times import seconds_between
from townsfolk.worlds.schema.work import ArrivalSpec, InterventionSpec

#: A fork, a seek or a summary makes a second copy of the state for a while.
COPIES = 2
#: A pool that grows leaves its old records behind, and takes twice the room that it needs.
GROWTH = 3

DAYS_OF_MEETINGS = 7

# Bytes for each.
WORLD = 4 * 2**20
TILE, TILE_IN_A_SEARCH, LISTED_TILE = 32, 21, 200
PLACE, LISTED_PLACE, OFFER, PLACE_VALUE = 400, 2500, 40, 32
ACTIVITY, ALIGNMENT = 5000, 64
AGENT, COHORT, COHORT_ENTRY, COLUMN_CELL = 2500, 10_000, 200, 64
#: Records are filled and copied through arrays of their positions.
RECORD_POSITION = 16
OPTION, EXPLAINED_OPTION, RECALLED = 200, 1500, 100
CURVE_POINT, CURVE_GOAL, SERIES_ENTRY = 600, 150, 80
AUDIT_WEIGHT, WORK_ITEM, TIE = 64, 200, 200
INPUT, INPUT_CHARACTER = 2000, 16

#: The parts that checking or previewing a document takes too.
COMPILING = ("map", "places", "activities", "agents")


class MemoryEstimate:
    """The sizes of a scenario and of its inputs so far, and the bytes that follow from them."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._map = scenario, map_sizes(scenario)
        activities = activities_of(scenario).values()
        self._steps = sum(len(process.steps) for process in scenario.processes.values())
        self._activities = len(activities) + 2 * self._steps + len(scenario.attempts)
        self._anywhere = sum(activity.anywhere for activity in activities)
        self._stories, self._recalled = len(scenario.story), scenario.settings.recalled_per_decision
        self._values = len(scenario.things) + len(scenario.variables) + len(items_of(scenario))
        # The result of each meeting is a story event.
        self._stories += DAYS_OF_MEETINGS * len(scenario.assemblies)
        #: Bytes that are settled as each agent or input is added, by the key that causes them.
        self._bytes = Counter[str]()
        self._slots = self._most_goals = self._most_options = self._longest_window = 0
        self._goals: set[str] = set()
        #: By role: its agents, the sum of their windows, and the goals that interventions add.
        self._holders, self._windows = Counter[str | None](), Counter[str | None]()
        self._added_goals: dict[str, set[str]] = defaultdict(set)
        self._named_goals = self._largest_audit = 0

        for agent in scenario.agents:
            self._add_agents(agent)
        for population in scenario.populations:
            self._add_agents(population)
        for intervention in scenario.interventions:
            self._add_intervention(intervention)
        ties = len(scenario.relationships) + sum(len(n.sources) for n in scenario.networks)
        self._bytes["relationships"] = TIE * ties
        self._bytes["processes"] = WORK_ITEM * sum(
            _items_a_day(arrival)
            for each in scenario.processes.values()
            for arrival in each.arrivals
        )

    def after(self, inputs: Iterable[Input]) -> Self:
        """The estimate with some more inputs. Agents who have left still count."""
        new = copy(self)
        for name in ("_bytes", "_goals", "_holders", "_windows"):
            setattr(new, name, copy(getattr(self, name)))
        new._added_goals = deepcopy(self._added_goals)
        for change in inputs:
            new._add_input(change)
        return new

    @property
    def agents(self) -> int:
        return self._holders.total()

    @property
    def slots(self) -> int:
        """Memories, known places, ties and tendency samples, over all agents."""
        return self._slots + self._added_samples()

    def parts(self) -> Counter[str]:
        """Bytes, by the key of the scenario that causes them."""
        sizes, agents = self._map, self.agents
        searches = min(Threads().count, agents)
        followed = agents if agents <= MOST_FOLLOWED else SAMPLE
        added = sum(len(goals) * self._holders[role] for role, goals in self._added_goals.items())
        goals = self._most_goals + len(set[str]().union(*self._added_goals.values()))
        # Only agents that have goals have a curve.
        points = followed * CURVE_POINT * bool(goals) + self._named_goals * CURVE_GOAL
        return self._bytes + Counter(
            map=WORLD
            + sizes.width * sizes.height * (TILE + TILE_IN_A_SEARCH * searches)
            + sizes.listed_tiles * LISTED_TILE,
            places=sizes.places * PLACE
            + sizes.listed_places * LISTED_PLACE
            + sizes.offers_in(sizes.places) * OFFER,
            activities=self._activities * (ACTIVITY + len(self._goals) * ALIGNMENT),
            things=self._values * (agents * _cost(AgentValues) + sizes.places * PLACE_VALUE),
            settings=agents * self._recalled * RECALLED,
            topics=agents * len(self._scenario.topics) * _cost(Opinions),
            channels=sum(_channel_bytes(each, agents) for each in self._scenario.channels.values()),
            story=agents * self._stories * GROWTH * (_cost(KnownNews) + _cost(Spread)),
            interventions=GROWTH
            * (
                self._added_samples() * _cost(Samples)
                + (added + self._named_goals) * _cost(Tendency)
            ),
            history=MAX_POINTS * (points + followed * goals * CURVE_GOAL)
            + MAX_POINTS * (self._activities + self._stories + 8 * self._values) * SERIES_ENTRY
            + followed * self._most_options * EXPLAINED_OPTION,
        )

    def _added_samples(self) -> int:
        by_role = sum(len(goals) * self._windows[role] for role, goals in self._added_goals.items())
        return by_role + self._named_goals * self._longest_window

    def _add_input(self, change: Input) -> None:
        if not change.fleeting:
            self._bytes["inputs"] += input_bytes(change)
        match change:
            case AddAgent():
                self._add_agents(change)
            case Intervene():
                self._add_intervention(change)
            case Undo():
                self._bytes["interventions"] += self._largest_audit
            case AddStory():
                self._stories += 1
            case SetSettings(settings={"recalled_per_decision": int(recalled)}):
                self._recalled = max(self._recalled, recalled)

    def _add_agents(self, spec: AgentSpec | PopulationSpec) -> None:
        scenario, sizes = self._scenario, self._map
        count = len(spec.names) if isinstance(spec, PopulationSpec) else 1
        common, own = common_to(spec, scenario), personal_settings(spec, scenario)
        sources = [spec, *([scenario.roles[spec.role]] if spec.role in scenario.roles else [])]
        routine = default_routine(scenario) if common.routine is None else common.routine
        # A duty adds one block, and a home one known place.
        blocks, likes = len(routine) + 1, sum(len(source.likes) for source in sources)
        given = 1 + len(spec.places) + sum(len(source.knows) for source in sources)
        named = {None, HOME, *spec.places}
        given += sum(block.place not in named for block in routine) + bool(common.duty)
        known = given + self._steps + own.known_places
        goals, window = {*spec.goals, *common.constraints}, own.tendency_window
        records: dict[type, int] = {
            Memories: own.memory_capacity,
            KnownPlaces: known,
            Ties: own.most_ties,
            RecentlySeen: own.retention,
            Routine: blocks,
            Plan: blocks,
            Likes: likes,
            Tendency: len(goals),
            Samples: len(goals) * window,
            SampleTimes: window * (own.tendency_decay_per_hour < 1),
        }
        self._bytes["settings"] += count * sum(_cost(pool) * n for pool, n in records.items())
        self._slots += count * (own.memory_capacity + own.known_places + own.most_ties)
        self._slots += count * len(goals) * window

        cells = len(spec.columns()) if isinstance(spec, PopulationSpec) else len(spec.memories)
        route = GROWTH * (sizes.width + sizes.height)
        self._bytes["agents"] += COHORT + COHORT_ENTRY * (given + blocks + likes)
        self._bytes["agents"] += count * (
            AGENT + route + COLUMN_CELL * cells + 4 * (given + blocks)
        )
        # All may decide in one tick, each among all that it can know of.
        options = self._anywhere + blocks + sizes.offers_in(known)
        self._bytes["decisions"] += count * options * OPTION

        self._holders[spec.role] += count
        self._windows[spec.role] += count * window
        self._goals |= goals
        self._most_goals = max(self._most_goals, len(goals))
        self._most_options = max(self._most_options, options)
        self._longest_window = max(self._longest_window, window)

    def _add_intervention(self, order: Intervene | InterventionSpec) -> None:
        self._goals |= order.constraints.keys()
        for role in order.roles:
            self._added_goals[role] |= order.constraints.keys()
        self._named_goals += len(order.agents) * len(order.constraints)
        # The audit log keeps each agent's old and new weights.
        agents = len(order.agents) + sum(self._holders[role] for role in order.roles)
        audit = agents * (1 + len(self._goals) + len(order.constraints)) * AUDIT_WEIGHT
        self._bytes["interventions"] += audit
        self._largest_audit = max(self._largest_audit, audit)


def estimate_of_recording(run: Run) -> MemoryEstimate:
    """With all its inputs, since it can be moved to any tick."""
    return MemoryEstimate(run.scenario).after(
        kind(**row.data["fields"])
        for kind in (AddAgent, Intervene, Undo, AddStory, SetSettings)
        for row in run.rows("inputs", name=kind.__name__)
        if not row.data["refused"]
    )


def input_bytes(change: Input) -> int:
    return INPUT + INPUT_CHARACTER * len(change.model_dump_json())


@cache
def _cost(pool: type[Pool]) -> int:
    """The bytes that one record of a pool takes at the peak."""
    columns = list(pool.columns.values())[POOL_INDEX:]
    return COPIES * sum(np.dtype((c.dtype, c.shape)).itemsize for c in columns) + RECORD_POSITION


def _items_a_day(arrival: ArrivalSpec) -> int:
    if arrival.at is None or arrival.until is None:
        return arrival.count
    seconds = seconds_between(arrival.at, arrival.until)
    return arrival.count * (1 + int(seconds / (arrival.every_minutes * MINUTE)))


def _channel_bytes(spec: ChannelSpec, agents: int) -> int:
    """An agent posts once at a look at most, and seldom more than once an hour."""
    if isinstance(spec.follows, dict):
        follows = sum(map(len, spec.follows.values()))
    else:
        follows = agents * min(spec.follows, agents) if isinstance(spec.follows, int) else 0
    looks = spec.checks_per_hour * spec.lifetime_hours
    posts = agents * min(looks, (1 + spec.posts_per_day / 16) * spec.lifetime_hours)
    return agents * _cost(Accounts) + follows * _cost(Follows) + int(GROWTH * posts * _cost(Posts))
