"""Those whose activity has ended choose the next, and set out for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.components.activities import Action, Activities, Catalogue, Plan, Stage
from townsfolk.components.agents import Agent, Walk
from townsfolk.components.places import Atlas, Places, open_for
from townsfolk.components.settings import Settings
from townsfolk.components.space import Grid
from townsfolk.components.tally import Tally
from townsfolk.ecs import NONE, Array, Asking, Float64, Int32, Int64, Rows, TownsfolkError, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.minds import LATER, Choice, Choose, Options
from townsfolk.systems.activity import await_answer, set_out
from townsfolk.systems.asking import RULES, Heading, ask_ahead, by_mind
from townsfolk.systems.options import EARLINESS, options_for
from townsfolk.systems.retrieval import recalled_by
from townsfolk.systems.spots import spot

#: Gives one number for each option.
Term: TypeAlias = Callable[[World, Options], ArrayLike]
#: Gives, for each option, whether it is allowed.
Condition: TypeAlias = Callable[[World, Options], ArrayLike]


@dataclass
class Considerations:
    """What narrows and scores options: terms with their weights, and conditions by activity."""

    terms: dict[str, tuple[Term, float]] = field(default_factory=dict)
    conditions: list[tuple[int, Condition]] = field(default_factory=list)


class Decided(NamedTuple):
    """An event: these agents, by row, have set out for an activity."""

    agent: Rows
    activity: Int32
    place: Int32


def decision(world: World) -> Asking:
    deciding = where(world[Action].stage == Stage.DECIDING)
    for heading, own in by_mind(world, deciding, "decision"):
        question = _pose(world, heading, deciding[own])
        if heading.mind == RULES:
            _follow(world, question.options, (yield question))
        else:
            yield from ask_ahead(
                world, question, partial(_follow_if_still_open, world, question.options)
            )


def _follow(world: World, options: Options, choice: Choice) -> None:
    answered = choice.option != LATER
    if not answered.all():
        await_answer(world, options.rows[~answered])
    take_up(world, options, (options.first[:-1] + choice.option)[answered])


def _follow_if_still_open(world: World, offered: Options, choice: Choice) -> None:
    """The talk has come between. Whoever chose what is no longer open decides again."""
    later, options = choice.option == LATER, legal_options(world, offered.rows)
    owner = np.arange(len(later)).repeat(np.diff(options.first))
    chosen = (offered.first[:-1] + choice.option)[owner]
    same = (options.activity == offered.activity[chosen]) & (options.place == offered.place[chosen])
    same = where(same & ~later[owner] & (world[Action].stage[options.agent] == Stage.DECIDING))
    await_answer(world, offered.rows[later])
    take_up(world, options, same[np.unique(owner[same], return_index=True)[1]])


def legal_options(world: World, rows: Rows, wishes_aside: bool = False) -> Options:
    conditional = np.zeros(len(world[Catalogue].names), bool)
    conditional[[activity for activity, _ in world[Considerations].conditions]] = True
    options = options_for(world, rows, conditional, wishes_aside)
    barred = np.zeros(len(options.agent), bool)
    for activity, condition in world[Considerations].conditions:
        if (own := options.activity == activity).any():
            barred |= own & ~_one_each(condition(world, options), options, "a condition", np.bool_)
    return options.keep(~barred) if barred.any() else options


def take_up(world: World, options: Options, chosen: Array) -> None:
    """Send agents off to the options at some positions, one for each agent at most."""
    rows, keys = options.agent[chosen], world[Agent].key
    spread = world[Settings].duration_spread
    stretch = 1 + spread * (2 * world.random("duration").uniform(keys[rows]) - 1)
    length, latest = _time_allowed(
        options,
        chosen.astype(np.int64),
        stretch,
        keys,
        world[Walk].seconds_per_tile,
        world[Plan],
        world[Catalogue].activities,
        world[Atlas].places,
        world[Grid].regions,
        world.clock.seconds,
    )
    set_out(
        world,
        rows,
        options.activity[chosen],
        options.place[chosen],
        options.x[chosen],
        options.y[chosen],
        length,
        latest,
    )
    world[Tally].decisions += len(rows)
    world.events.emit(Decided(rows, options.activity[chosen], options.place[chosen]))


def _pose(world: World, heading: Heading, rows: Rows) -> Choose:
    options, recalled = legal_options(world, rows), recalled_by(world, rows)
    terms = {
        name: _one_each(term(world, options), options, f"the term {name!r}", np.float32)
        * np.float32(weight)
        for name, (term, weight) in world[Considerations].terms.items()
        if weight
    }
    return Choose(
        *heading,
        options,
        terms,
        recalled.memories,
        recalled.first,
        float(world[Settings].temperature),
    )


def _one_each(values: ArrayLike, options: Options, source: str, dtype: type) -> Array:
    array: Array = np.asarray(values, dtype)
    if array.shape != options.agent.shape:
        raise TownsfolkError(
            f"{source} must give one value for each of {len(options.agent)} options, "
            f"not shape {array.shape}. Index an agent's column with options.agent."
        )
    return array


@kernel
def _time_allowed(
    options: Options,
    chosen: Int64,
    stretch: Float64,
    keys: Int64,
    seconds_per_tile: Array,
    plan: Plan,
    activities: Activities,
    places: Places,
    regions: Int32,
    now: float,
) -> tuple[Float64, Float64]:
    """How long each will take, and when it must end: at closing time, or for the plan's sake."""
    length, latest = np.empty(len(chosen)), np.full(len(chosen), np.inf)
    for index, option in enumerate(chosen):
        activity, place, block = (
            options.activity[option],
            options.place[option],
            options.block[option],
        )
        row, arrival = options.agent[option], now + options.seconds_away[option]
        length[index] = activities.seconds[activity] * stretch[index]
        if block != NONE and not plan.once[block]:
            latest[index] = plan.ends[block]
            length[index] = np.inf if activities.sleep[activity] else length[index]
        if place != NONE:
            latest[index] = min(latest[index], arrival + open_for(places, place, arrival))
        if not _is_necessity(activities, activity):
            x, y = options.x[option], options.y[option]
            for other in range(plan.start[row], plan.start[row] + plan.size[row]):
                if plan.weight[other] and plan.begins[other] - EARLINESS > arrival:
                    to_x, to_y = (
                        (NONE, NONE)
                        if plan.place[other] == NONE
                        else spot(places, plan.place[other], regions, regions[y, x], keys[row])
                    )
                    tiles = 0 if to_x == NONE else abs(to_x - x) + abs(to_y - y)
                    latest[index] = min(
                        latest[index], plan.begins[other] - tiles * seconds_per_tile[row]
                    )
    return length, latest


@inner
def _is_necessity(activities: Activities, activity: int) -> bool:
    """What is only done when needed is finished, even if that makes the agent late."""
    necessity = False
    for need in range(activities.below.shape[1]):
        necessity |= activities.below[activity, need] < np.inf
    return necessity
