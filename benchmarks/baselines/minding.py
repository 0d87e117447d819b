"""Perception, memory, retrieval and tendency, for one agent."""

import heapq
from collections.abc import Iterable

from benchmarks.baselines.parts import Action, Memory, Mind, Person, Position, Values
from benchmarks.baselines.town import Town
from townsfolk.components.activities import Stage
from townsfolk.ecs import NONE
from townsfolk.ecs.clock import HOUR, MINUTE


def perceive(
    town: Town, here: Position, mind: Mind, nearby: Iterable[tuple[Position, Action]]
) -> None:
    """`nearby` is whoever the contender's own space finds: at least all those in range."""
    x, y, room = here.x, here.y, here.room
    reach, candidates = town.settings.radius**2, []
    for other in nearby:
        there = other[0]
        if there.room == room and there is not here:
            distance = (there.x - x) ** 2 + (there.y - y) ** 2
            if distance <= reach and (room != NONE or town.open_line(x, y, there.x, there.y)):
                candidates.append((distance, other[1].agent, other))
    candidates.sort()
    mind.seen = [other for _, _, other in candidates[: town.settings.bandwidth]]
    mind.in_company, new = False, []
    for _, action in mind.seen:
        mind.in_company |= not action.asleep
        place = NONE if action.stage == Stage.WALKING else action.place
        sight = (action.agent, action.appearance, place)
        if sight in mind.noticed:
            mind.noticed.remove(sight)
            mind.noticed.append(sight)
            continue
        new.append(sight)
        importance = 1 if place == NONE else max(action.activity.importance - 1, 1)
        memory = Memory(action.appearance, action.agent, place, NONE, town.now, importance, 0)
        remember(town, mind, memory)
    mind.noticed.extend(new)


def remember(town: Town, mind: Mind, memory: Memory) -> None:
    town.work.memories += 1
    if len(mind.memories) < town.settings.memory_capacity:
        mind.memories.append(memory)
        return
    soon = town.now + MINUTE
    fading = [(soon - old.accessed) / (old.importance * old.importance) for old in mind.memories]
    mind.memories[fading.index(max(fading))] = memory


def retrieve(town: Town, person: Person) -> list[Memory]:
    settings, memories, now = town.settings, person.mind.memories, town.now
    if not memories:
        return []
    activity, place = _concern(town, person)
    cosines, company = town.cosines[activity], {action.agent for _, action in person.mind.seen}
    inside = range(0) if place == NONE else range(place, town.end[place])
    naming, feeling, rate = settings.naming_bonus, settings.feeling_bonus, settings.recency_per_hour
    relevance = [
        cosines[memory.phrase]
        + naming * (memory.subject in company or memory.place in inside)
        + feeling * abs(memory.valence) / 100
        for memory in memories
    ]
    factors = (
        _scaled([rate ** ((now - m.accessed) / HOUR) for m in memories], settings.recency_weight),
        _scaled(relevance, settings.relevance_weight),
        _scaled([memory.importance for memory in memories], settings.importance_weight),
    )
    scores = [a + b + c for a, b, c in zip(*factors, strict=True)]
    best = heapq.nlargest(settings.recalled_per_decision, range(len(scores)), scores.__getitem__)
    for index in best:
        memories[index].accessed = now
    return [memories[index] for index in best]


def learn(town: Town, action: Action, values: Values) -> None:
    if town.now < values.next_sample or action.stage != Stage.DOING or action.asleep:
        return
    settings = town.settings
    values.next_sample = town.now + settings.tendency_refresh_minutes * MINUTE
    aligned = [action.activity.alignment[goal] for goal in values.goals]
    aligned = [
        a if a >= settings.min_alignment and weight else 0
        for a, weight in zip(aligned, values.weights, strict=True)
    ]
    if not (total := sum(aligned)):
        return
    values.samples.append([w * a / total for w, a in zip(values.weights, aligned, strict=True)])
    values.count += 1
    alpha = max(settings.min_persona, 1 - values.count / settings.tendency_window)
    experience = [sum(column) for column in zip(*values.samples, strict=True)]
    share = (1 - alpha) / sum(experience)
    values.tendency = [
        alpha * p + share * e for p, e in zip(values.persona, experience, strict=True)
    ]


def _concern(town: Town, person: Person) -> tuple[int, int]:
    """The activity and place that are planned, or else what serves the lowest need."""
    lowest = min(person.body.needs)
    activity = town.best_for_need[person.body.needs.index(lowest)].number
    due = [b for b in person.life.plan if b.weight and b.begins <= town.now < b.ends]
    if not due or lowest < town.settings.critical_threshold:
        return activity, NONE
    block = max(due, key=lambda block: block.weight)
    return activity if block.activity == NONE else block.activity, block.place


def _scaled(values: list[float], weight: float) -> list[float]:
    low, high = min(values), max(values)
    if low == high:
        return [weight / 2] * len(values)
    scale = weight / (high - low)
    return [(value - low) * scale for value in values]
