"""The built-in terms of an option's score. Each takes the world and the options, as a user's does."""

import math

import numpy as np

from townsfolk.components.activities import (
    EXPLORE,
    RECENT_ACTIVITIES,
    Action,
    Activities,
    Catalogue,
    Likes,
    Occupancy,
    Plan,
)
from townsfolk.components.agents import Agent, Position
from townsfolk.components.memory import FULL_VALENCE, MOST_IMPORTANT, Memories
from townsfolk.components.needs import NEEDS, SATISFIED, Drives, Mood, Needs
from townsfolk.components.places import Atlas, Places, holds
from townsfolk.components.settings import Settings
from townsfolk.components.tendency import Tendency
from townsfolk.ecs import NONE, Array, Float32, Int32, Int64, UInt8, World
from townsfolk.ecs.chance import unit
from townsfolk.ecs.clock import MINUTE
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.minds import Options
from townsfolk.systems.needs import urgency
from townsfolk.systems.neighbours import Nearest
from townsfolk.systems.options import scored
from townsfolk.systems.perception import people_seen
from townsfolk.systems.retrieval import recalled_by
from townsfolk.systems.tendency import Alignment

#: Restoring a need by this much counts in full.
GOOD_RELIEF = 30.0
#: Everybody has tastes that nobody declared, up to this strong.
QUIRK = 0.3
FULL_HOUSE = -0.5
WORTH_A_WALK = 5 * MINUTE
SOCIAL = NEEDS.index("social")


def needs(world: World, options: Options) -> Array:
    """The relief that it brings, each need counting by its urgency."""
    settings = world[Settings]
    threshold = settings.critical_threshold if settings.urgent_behaviour else 0
    return scored(
        world,
        _relief,
        options,
        world[Needs].levels,
        world[Drives].felt,
        world[Catalogue].activities.gain,
        float(threshold),
    )


def plan(world: World, options: Options) -> Array:
    """The weight of the block that it fulfils."""
    planned, weight = options.block != NONE, np.zeros(len(options.block), np.float32)
    weight[planned] = world[Plan].weight[options.block[planned]]
    return weight


def tendency(world: World, options: Options) -> Array:
    """Its alignment with what the agent has come to value."""
    return scored(world, _aligned, options, world[Tendency], world[Alignment].table())


def people(world: World, options: Options) -> Array:
    """Who can be seen there: company for the lonely, what is recalled of each, and a full house."""
    recalled = recalled_by(world, options.rows)
    return scored(
        world,
        _people_there,
        options,
        people_seen(world),
        world[Agent].entities,
        world[Position].place,
        world[Needs].social,
        recalled.memories,
        recalled.first,
        world[Atlas].places,
        world[Occupancy].users,
    )


def memories(world: World, options: Options) -> Array:
    """The good and bad times recalled of the place."""
    recalled = recalled_by(world, options.rows)
    return scored(
        world, _recalled_of_place, options, recalled.memories, recalled.first, world[Atlas].places
    )


def distance(world: World, options: Options) -> Array:
    """The time on the way, against the time spent there: nobody goes far for something brief."""
    stay = world[Catalogue].activities.seconds + np.float32(WORTH_A_WALK)
    score: Array = -options.seconds_away / stay[options.activity]
    return score


def mood(world: World, options: Options) -> Array:
    """The glum look for something pleasant, and the cheerful for company."""
    activities = world[Catalogue].activities
    when_cheerful = activities.gain[:, SOCIAL] / np.float32(GOOD_RELIEF) - 2 * activities.mood
    score: Array = when_cheerful[options.activity] * world[Mood].value[options.agent]
    return score


def taste(world: World, options: Options) -> Array:
    """What the agent likes to do."""
    return scored(
        world, _liking, options, world[Likes], world[Agent].key, world[Catalogue].activities
    )


def variety(world: World, options: Options) -> Array:
    """Less for a pastime each time that it was among the last few activities."""
    return scored(world, _repeats, options, world[Action].recent, world[Catalogue].activities.mood)


def curiosity(world: World, options: Options) -> Array:
    """For exploring: how badly the agent needs a place that it does not know."""
    score: Array = options.lack.repeat(options.first[1:] - options.first[:-1]) * (
        options.activity == EXPLORE
    )
    return score


BUILT_IN = (needs, plan, tendency, people, memories, distance, mood, taste, variety, curiosity)


@kernel
def _relief(
    low: int,
    high: int,
    scores: Float32,
    options: Options,
    levels: tuple[Float32, ...],
    felt: UInt8,
    gain: Float32,
    critical_threshold: float,
) -> None:
    worth, room = np.empty(len(NEEDS), np.float32), np.empty(len(NEEDS), np.float32)
    for index in range(low, high):
        row = options.rows[index]
        for need in range(len(NEEDS)):
            worth[need] = (
                (felt[row] >> need & 1)
                * urgency(levels[need][row], critical_threshold)
                / GOOD_RELIEF
            )
            room[need] = min(SATISFIED - levels[need][row], GOOD_RELIEF)
        for option in range(options.first[index], options.first[index + 1]):
            activity, relief = options.activity[option], np.float32(0)
            for need in range(len(NEEDS)):
                relief += worth[need] * min(gain[activity, need], room[need])
            scores[option] = relief


@kernel
def _aligned(
    low: int, high: int, scores: Float32, options: Options, tendency: Tendency, alignment: Array
) -> None:
    for option in range(options.first[low], options.first[high]):
        row = options.agent[option]
        for slot in range(tendency.start[row], tendency.start[row] + tendency.size[row]):
            scores[option] += (
                tendency.value[slot] * alignment[options.activity[option], tendency.goal[slot]]
            )


@inner
def _sway(recalled: Memories, memory: int) -> float:
    return float(
        recalled.valence[memory] / FULL_VALENCE * recalled.importance[memory] / MOST_IMPORTANT
    )


@kernel
def _people_there(
    low: int,
    high: int,
    scores: Float32,
    options: Options,
    seen: Nearest,
    entities: Int32,
    standing_at: Int32,
    social: Float32,
    recalled: Memories,
    first_recalled: Int64,
    places: Places,
    users: Int32,
) -> None:
    for index in range(low, high):
        row = options.rows[index]
        for rank in range(seen.size[row]):
            other = seen.target[row, rank]
            if standing_at[other] == NONE:
                continue
            appeal = (1 - social[row] / SATISFIED) ** 2 / seen.size[row]
            for memory in range(first_recalled[index], first_recalled[index + 1]):
                appeal += _sway(recalled, memory) * (recalled.subject[memory] == entities[other])
            for option in range(options.first[index], options.first[index + 1]):
                # An option with no place is to stay here.
                place = standing_at[row] if options.place[option] == NONE else options.place[option]
                if place != NONE and places.area[place] == places.area[standing_at[other]]:
                    scores[option] += appeal
        for option in range(options.first[index], options.first[index + 1]):
            place = options.place[option]
            in_view = (
                place != NONE
                and standing_at[row] != NONE
                and places.area[place] == places.area[standing_at[row]]
            )
            if in_view and users[place] >= places.capacity[place]:
                scores[option] += FULL_HOUSE


@kernel
def _recalled_of_place(
    low: int,
    high: int,
    scores: Float32,
    options: Options,
    recalled: Memories,
    first_recalled: Int64,
    places: Places,
) -> None:
    for index in range(low, high):
        for memory in range(first_recalled[index], first_recalled[index + 1]):
            there, doing = recalled.place[memory], recalled.activity[memory]
            for option in range(
                options.first[index], options.first[index + 1] if recalled.valence[memory] else 0
            ):
                if holds(places, there, options.place[option]) and (
                    doing == NONE or doing == options.activity[option]
                ):
                    scores[option] += _sway(recalled, memory)
    for option in range(options.first[low], options.first[high]):
        # Good memories soon stop adding up, or the first habit formed would be the only one.
        if scores[option] > 0:
            scores[option] = math.tanh(scores[option] * 3) / 3


@kernel
def _liking(
    low: int,
    high: int,
    scores: Float32,
    options: Options,
    likes: Likes,
    keys: Int64,
    activities: Activities,
) -> None:
    for option in range(options.first[low], options.first[high]):
        row = options.agent[option]
        activity = options.activity[option]
        if activities.mood[activity] > 0:
            scores[option] = QUIRK * (2 * unit(keys[row], activity) - 1)
        for slot in range(likes.start[row], likes.start[row] + likes.size[row]):
            if likes.activity[slot] == activity:
                scores[option] = likes.liking[slot]


@kernel
def _repeats(
    low: int, high: int, scores: Float32, options: Options, recent: Int32, pleasure: Float32
) -> None:
    for option in range(options.first[low], options.first[high]):
        row = options.agent[option]
        for back in range(RECENT_ACTIVITIES if pleasure[options.activity[option]] > 0 else 0):
            scores[option] -= recent[row, back] == options.activity[option]
        # Keeping at a planned activity is not a lack of variety.
        scores[option] *= 0.25 if options.block[option] != NONE else 1.0
