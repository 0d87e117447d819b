"""When enough has happened, an agent thinks over a few subjects and keeps its conclusions."""

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent
from townsfolk.components.memory import FULL_VALENCE, Cognition, Memories, MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas, Places, holds
from townsfolk.components.settings import Settings
from townsfolk.components.tally import Tally
from townsfolk.ecs import NONE, Asking, Float64, Int32, Int64, Rows, World, own_part
from townsfolk.ecs.arrays import slots_in, where
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.machine import ahead, prefetch_span
from townsfolk.ecs.sharing import Part
from townsfolk.minds import Reflect, Thoughts
from townsfolk.systems.asking import Heading, by_mind, time_to_think
from townsfolk.systems.memory import copies_of, remember
from townsfolk.systems.ranking import Cues, Found
from townsfolk.systems.retrieval import NO_TEXT, recall

MOST_SUBJECTS = 3
#: How much more a memory weighs, in choosing subjects, for being wholly good or bad.
WEIGHT_OF_FEELING = 8
#: A person is keyed by entity and a place by its complement, which is negative.
NO_SUBJECT = 2**31


def reflection(world: World) -> Asking:
    cognition = world[Cognition]
    due = where(cognition.unreflected >= cognition.reflection_threshold)
    if not len(due):
        return
    due = due[~world[Action].asleep[due] & (time_to_think(world) | (world[Agent].mind[due] == 0))]
    for heading, own in by_mind(world, due, "reflection"):
        rows = due[own]
        question = _pose(world, heading, rows)
        _keep(world, rows, question, (yield question))
        cognition.unreflected[rows] = 0
        cognition.first_unreflected[rows] = cognition.memories_made[rows]
        world[Tally].reflections += len(rows)


def _pose(world: World, heading: Heading, rows: Rows) -> Reflect:
    memories, picked = world[Memories], np.full((len(rows), MOST_SUBJECTS), NO_SUBJECT)
    _pick_subjects(
        world.threads.over(len(rows), grain=10),
        picked,
        memories,
        rows,
        world[Cognition].first_unreflected,
    )
    first, thinkers, person, place = _listed(picked, rows)
    query = np.zeros(len(thinkers), np.int64)
    cues = Cues(thinkers, NO_TEXT, query, person.reshape(-1, 1), place.reshape(-1, 1))
    found = recall(world, cues, world[Settings].recalled_per_subject)
    first_evidence, slots = _to_the_point(found, person, place, memories, world[Atlas].places)
    return Reflect(*heading, first, person, place, first_evidence, copies_of(world, slots))


def _keep(world: World, rows: Rows, question: Reflect, thoughts: Thoughts) -> None:
    phrase = thoughts.phrase.astype(np.int32)
    for subject, text in sorted((thoughts.texts or {}).items()):
        phrase[subject] = world[Phrases].text(text)
    drawn = where(phrase != NONE)
    # NONE indexes the NONE that is appended.
    cited = np.append(question.evidence.serial, NONE)[thoughts.cites[drawn]]
    remember(
        world,
        rows.repeat(np.diff(question.first_subject))[drawn],
        MemoryKind.THOUGHT,
        phrase[drawn],
        subject=question.person[drawn],
        place=thoughts.place[drawn],
        activity=thoughts.activity[drawn],
        importance=thoughts.importance[drawn],
        valence=thoughts.valence[drawn],
        evidence=cited,
    )


@kernel
def _pick_subjects(
    part: Part, picked: Int64, memories: Memories, rows: Rows, first_unreflected: Int32
) -> None:
    """The people and places that weigh most in recent memories, with one of each if there is one."""
    low, high = own_part(part)
    for index in range(low, high):
        row, coming = rows[index], ahead(rows, index, 1)
        for column in (memories.subject, memories.place, memories.serial):
            prefetch_span(column, memories.start[coming], memories.size[coming])
        subjects, weights = np.empty(memories.size[row], np.int64), np.zeros(memories.size[row])
        distinct = _weigh_subjects(subjects, weights, memories, row, first_unreflected[row])
        for pick in range(min(MOST_SUBJECTS, distinct)):
            best, most = 0, -1.0
            for at in range(distinct):
                wanted = pick == 1 and (subjects[at] < 0) != (picked[index, 0] < 0)
                if weights[at] > 0 and weights[at] + 1e9 * wanted > most:
                    best, most = at, weights[at] + 1e9 * wanted
            picked[index, pick], weights[best] = subjects[best], 0


@inner
def _weigh_subjects(
    subjects: Int64, weights: Float64, memories: Memories, row: int, since: int
) -> int:
    distinct = 0
    for slot in slots_in(memories, row):
        subject, place, at = memories.subject[slot], memories.place[slot], 0
        personal = subject != NONE and subject != memories.entities[row]
        if memories.serial[slot] >= since and (personal or place != NONE):
            subject = subject if personal else ~place
            while at < distinct and subjects[at] != subject:
                at += 1
            subjects[at], distinct = subject, max(distinct, at + 1)
            feeling = abs(memories.valence[slot]) / FULL_VALENCE
            weights[at] += memories.importance[slot] * (1 + WEIGHT_OF_FEELING * feeling)
    return distinct


@kernel
def _listed(picked: Int64, rows: Rows) -> tuple[Int64, Rows, Int32, Int32]:
    """Each agent's first subject; and of each subject, who thinks of it, the person and the place."""
    first, thinker, count = np.zeros(len(rows) + 1, np.int64), np.empty(picked.size, np.int64), 0
    person, place = np.empty(picked.size, np.int32), np.empty(picked.size, np.int32)
    for index, row in enumerate(rows):
        for subject in picked[index]:
            thinker[count], person[count] = row, max(subject, NONE)
            place[count] = max(~subject, NONE)
            count += subject != NO_SUBJECT
        first[index + 1] = count
    return first, thinker[:count], person[:count], place[:count]


@kernel
def _to_the_point(
    found: Found, person: Int32, place: Int32, memories: Memories, places: Places
) -> tuple[Int64, Int64]:
    """The `first` and `slots` of those memories that are about their subject."""
    first = np.zeros(len(found.first), np.int64)
    slots, count = np.empty(len(found.slots), np.int64), 0
    for subject in range(len(person)):
        for slot in found.slots[found.first[subject] : found.first[subject + 1]]:
            slots[count] = slot
            if person[subject] == NONE:
                count += holds(places, place[subject], memories.place[slot])
            else:
                count += memories.subject[slot] == person[subject]
        first[subject + 1] = count
    return first, slots[:count]
