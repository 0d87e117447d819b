"""Hearing a stance within `confidence` of one's own moves it by `rate` of the gap."""

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.opinions import STANCE_EDGES, Opinions, Topics
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Array, Float32, Int32, Rows, World
from townsfolk.ecs.arrays import in_rounds

MOST_IN_A_PROMPT = 5


def stances_of(world: World, rows: Rows, topic: Array | int) -> Float32:
    opinions = world[Opinions]
    stances: Float32 = opinions.stance[opinions.start[rows] + topic]
    return stances


def set_stances(world: World, rows: Rows, topic: Array | int, stances: Array | float) -> None:
    opinions = world[Opinions]
    slots = opinions.start[rows] + topic
    opinions.stance[slots] = opinions.by_rules[slots] = np.clip(stances, -1, 1)
    opinions.unassessed[slots] = False


def is_near(world: World, rows: Rows, topic: Array, stances: Array) -> Array:
    """Whether each stance is within the agent's bound of confidence."""
    near: Array = abs(stances - stances_of(world, rows, topic)) <= world[Topics].confidence[topic]
    return near


def hear_stances(world: World, rows: Rows, topic: Array, stances: Array) -> None:
    """An agent who is listed twice hears one stance after the other."""
    opinions, slots = world[Opinions], world[Opinions].start[rows] + topic
    confidence, rate = world[Topics].confidence, world[Topics].rate
    for own in in_rounds(slots):
        gap, about = stances[own] - opinions.by_rules[slots[own]], topic[own]
        opinions.by_rules[slots[own]] += rate[about] * gap * (abs(gap) <= confidence[about])
    on_rules = world[Agent].mind[rows] == 0
    opinions.stance[slots[on_rules]] = opinions.by_rules[slots[on_rules]]
    opinions.unassessed[slots] = ~on_rules


def band_of(stances: Array | float) -> Array:
    """From 0 for strongly against to 4 for strongly for."""
    return np.searchsorted(STANCE_EDGES, stances)


def stances_in_words(world: World, topic: Array, stances: Array, luck: Array) -> Int32:
    """For each stance, the phrase of a sentence that states it."""
    first = world[Topics].first_sentence
    band = topic.astype(np.int64) * (len(STANCE_EDGES) + 1) + band_of(stances)
    phrases: Int32 = world[Topics].sentences[first[band] + luck % (first[band + 1] - first[band])]
    return phrases


def opinions_in_words(world: World, row: int) -> str:
    """A line for prompts: the stances that it holds most strongly."""
    words, topics, opinions = world[Glossary].wording.public, world[Topics], world[Opinions]
    stances = opinions.stance[opinions.span(row)]
    return " ".join(
        words.view.format(topic=topics[topic].text, stance=words.stances[band_of(stances[topic])])
        for topic in (-abs(stances)).argsort(kind="stable")[:MOST_IN_A_PROMPT].tolist()
    )
