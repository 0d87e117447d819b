"""When enough has happened, an agent thinks over a few subjects and keeps its conclusions."""

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent
from townsfolk.components.memory import FULL_VALENCE, Cognition, Memories, MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas
from townsfolk.components.settings import Settings
from townsfolk.components.tally import Tally
from townsfolk.ecs import NONE, Asking, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import offsets, where
from townsfolk.ecs.kernels import kernel
from townsfolk.minds import Reflect, Thoughts
from townsfolk.systems.asking import Heading, by_mind, time_to_think
from townsfolk.systems.memory import remember
from townsfolk.systems.ranking import Cues
from townsfolk.systems.retrieval import recall

MOST_SUBJECTS = 3
#: How much more a memory weighs, in choosing subjects, for being wholly good or bad.
WEIGHT_OF_FEELING = 8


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
    memories = world[Memories]
    first, person, place = _subjects(
        memories, rows, world[Cognition].first_unreflected, world[Agent].entities
    )
    # The query only names its subject, so it has no text to compare.
    no_text = np.zeros((1, 0), np.float32)
    thinkers = rows.repeat(np.diff(first))
    cues = Cues(
        thinkers,
        no_text,
        np.zeros(len(thinkers), np.int64),
        person.reshape(-1, 1),
        place.reshape(-1, 1),
    )
    found = recall(world, cues, world[Settings].recalled_per_subject)

    sizes = np.diff(found.first)
    who, spot, at = person.repeat(sizes), place.repeat(sizes), memories.place[found.slots]
    about_place = world[Atlas].within(spot, at)
    to_the_point = np.where(who != NONE, memories.subject[found.slots] == who, about_place)
    evidence = memories.take(found.slots[to_the_point])
    return Reflect(*heading, first, person, place, offsets(to_the_point)[found.first], evidence)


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
def _subjects(
    memories: Memories, rows: Rows, first_unreflected: Int32, entities: Int32
) -> tuple[Int64, Int32, Int32]:
    """The people and places that weigh most in recent memories, with one of each if there is one."""
    first, count = np.zeros(len(rows) + 1, np.int64), 0
    person = np.full(len(rows) * MOST_SUBJECTS, NONE, np.int32)
    place = person.copy()
    for index, row in enumerate(rows):
        # A person is keyed by entity and a place by its complement, which is negative.
        subjects, weights, distinct = (
            np.empty(memories.size[row], np.int64),
            np.zeros(memories.size[row]),
            0,
        )
        for slot in range(memories.start[row], memories.start[row] + memories.size[row]):
            personal = memories.subject[slot] != NONE and memories.subject[slot] != entities[row]
            if memories.serial[slot] < first_unreflected[row] or not (
                personal or memories.place[slot] != NONE
            ):
                continue
            subject, at = memories.subject[slot] if personal else ~memories.place[slot], 0
            while at < distinct and subjects[at] != subject:
                at += 1
            subjects[at], distinct = subject, max(distinct, at + 1)
            feeling = abs(memories.valence[slot]) / FULL_VALENCE
            weights[at] += memories.importance[slot] * (1 + WEIGHT_OF_FEELING * feeling)
        for pick in range(min(MOST_SUBJECTS, distinct)):
            best, most = 0, -1.0
            for at in range(distinct):
                wanted = pick == 1 and (subjects[at] < 0) != (person[count - 1] == NONE)
                if weights[at] > 0 and weights[at] + 1e9 * wanted > most:
                    best, most = at, weights[at] + 1e9 * wanted
            weights[best] = 0
            if subjects[best] >= 0:
                person[count] = subjects[best]
            else:
                place[count] = ~subjects[best]
            count += 1
        first[index + 1] = count
    return first, person[:count], place[:count]
