"""Telling a memory: a good or bad place, a thought about somebody, something seen."""

import numpy as np

from townsfolk.components.agents import Agent, Position
from townsfolk.components.conversation import Talker
from townsfolk.components.memory import FULL_VALENCE, MOST_IMPORTANT, Memories, MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas, Places, holds
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Float32, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import joined, where
from townsfolk.ecs.chance import unit
from townsfolk.ecs.clock import DAY
from townsfolk.ecs.kernels import inner, kernel, prefetch_span
from townsfolk.systems.knowledge import learn_places
from townsfolk.systems.memory import remember
from townsfolk.systems.moves import Floor, Made, Move, Offer, open_if
from townsfolk.systems.parting import note_gist
from townsfolk.systems.relationships import colour_feelings

#: What is only heard counts for this share of what is lived.
HEARSAY = 0.6
FEELING_FROM_HEARSAY = 6.0
WORTH_TELLING_IMPORTANCE, WORTH_TELLING_VALENCE = 4, 20
GIST_IMPORTANCE = 2
VOICES = OWN, GOOD_PLACE, BAD_PLACE, GOOD_WORD, BAD_WORD, SIGHTING = range(6)
_VOICE_NAMES = ("own", "good_place", "bad_place", "good_word", "bad_word", "sighting")


def _offer(world: World, floor: Floor) -> Offer:
    memories, entities, places = world[Memories], world[Agent].entities, world[Atlas].places
    parts = world.threads.run(
        _most_tellable,
        len(floor.speaker),
        memories,
        floor.speaker,
        entities[floor.speaker],
        entities[floor.listener],
        world[Position].place[floor.speaker],
        places,
        floor.luck,
        world.clock.seconds,
        grain=100,
    )
    slot, interest, voice = joined(parts)
    # Nobody in a group is talked about to their face.
    talked_of, talks = world.find(Agent, memories.subject[slot]), world[Talker].conversation
    present = (voice != OWN) & (talked_of != NONE) & (talks[talked_of] == talks[floor.speaker])
    urge = open_if((slot != NONE) & ~present, 0.6 * interest - 0.1)
    # The matter holds the memory's serial and the voice, since its slot may be reused.
    matter = memories.serial[slot] * len(VOICES) + voice
    return Offer(
        urge,
        voice,
        memories.phrase[slot],
        memories.subject[slot],
        memories.object[slot],
        memories.place[slot],
        matter,
    )


def _pass_on(world: World, made: Made) -> None:
    memories, said, wording, phrases = (
        world[Memories],
        made.said,
        world[Glossary].wording,
        world[Phrases],
    )
    serial, voice = np.divmod(said.matter, len(VOICES))
    slot = _with_serial(memories, made.floor.speaker, serial)
    memories.accessed[slot[slot != NONE]] = int(world.clock.seconds)
    valence = memories.valence[slot] * (slot != NONE) * (HEARSAY / FULL_VALENCE)
    importance = np.maximum(memories.importance[slot] * HEARSAY * (slot != NONE), 2)
    # The speaker's "I liked it" becomes the hearer's "So-and-so recommends it".
    of_place = (voice == GOOD_PLACE) | (voice == BAD_PLACE)
    advice = np.where(
        voice == GOOD_PLACE, phrases.template(wording.recommended), phrases.template(wording.warned)
    )
    phrase, subject = np.where(of_place, advice, said.topic), np.where(of_place, NONE, said.subject)
    other, turn = np.where(of_place, said.speaker, said.object), made.heard_in
    remember(
        world,
        made.hearer,
        MemoryKind.CONVERSATION,
        phrase[turn],
        subject=subject[turn],
        other=other[turn],
        place=said.place[turn],
        importance=importance[turn],
        valence=valence[turn],
        source=said.speaker[turn],
    )
    learn_places(world, made.hearer, np.where(voice == GOOD_PLACE, said.place, NONE)[turn])
    talked_of = world.find(Agent, subject[turn])
    judged = where((talked_of != NONE) & ((voice == GOOD_WORD) | (voice == BAD_WORD))[turn])
    colour_feelings(
        world, made.hearer[judged], talked_of[judged], valence[turn[judged]] * FEELING_FROM_HEARSAY
    )
    gist = np.where(subject == NONE, NONE, phrases.template(wording.somebody_else))
    note_gist(
        world, made.floor.conversation, np.where(voice == OWN, NONE, gist), GIST_IMPORTANCE, subject
    )


def _respond(world: World, floor: Floor) -> Offer:
    return Offer(0.7, floor.last_matter % len(VOICES), subject=floor.last_subject)


@inner
def _voice(memories: Memories, slot: int, speaker: int, here: int, places: Places) -> int:
    """How a memory would be told, or NONE if it is private or not worth it."""
    kind, valence, subject, place = (
        memories.kind[slot],
        memories.valence[slot],
        memories.subject[slot],
        memories.place[slot],
    )
    felt = abs(valence) >= WORTH_TELLING_VALENCE
    if memories.activity[slot] != NONE:
        if (
            not felt
            or place == NONE
            or places.household[place] != NONE
            or holds(places, places.area[place], here)
        ):
            return NONE
        return GOOD_PLACE if valence > 0 else BAD_PLACE
    if kind == MemoryKind.THOUGHT and subject == speaker:
        return OWN
    if (kind != MemoryKind.THOUGHT and kind != MemoryKind.OBSERVATION) or subject == speaker:
        return NONE
    if felt and subject != NONE:
        return GOOD_WORD if valence > 0 else BAD_WORD
    return SIGHTING if memories.importance[slot] >= WORTH_TELLING_IMPORTANCE else NONE


@kernel
def _most_tellable(
    low: int,
    high: int,
    memories: Memories,
    rows: Rows,
    speaker: Int32,
    listener: Int32,
    here: Int32,
    places: Places,
    luck: Int64,
    now: float,
) -> tuple[Int64, Float32, Int32]:
    best, interest, voices = (
        np.full(len(rows), NONE),
        np.zeros(len(rows), np.float32),
        np.zeros(len(rows), np.int32),
    )
    for index in range(low, high):
        row, coming = rows[index], rows[min(index + 1, high - 1)]
        start, size = memories.start[coming], memories.size[coming]
        prefetch_span(memories.kind, start, size)
        prefetch_span(memories.valence, start, size)
        prefetch_span(memories.subject, start, size)
        prefetch_span(memories.place, start, size)
        prefetch_span(memories.activity, start, size)
        prefetch_span(memories.importance, start, size)
        for slot in range(memories.start[row], memories.start[row] + memories.size[row]):
            voice = _voice(memories, slot, speaker[index], here[index], places)
            if (
                voice != NONE
                and memories.subject[slot] != listener[index]
                and memories.object[slot] != listener[index]
            ):
                freshness = 1 / (1 + (now - memories.time[slot]) / DAY)
                # Mostly luck, or each would have the one story.
                score = (
                    memories.importance[slot]
                    / MOST_IMPORTANT
                    * (0.5 + freshness)
                    * unit(luck[index], memories.serial[slot]) ** 3
                )
                if score > interest[index]:
                    best[index], interest[index], voices[index] = slot, score, voice
    return best[low:high], interest[low:high], voices[low:high]


@kernel
def _with_serial(memories: Memories, rows: Rows, serial: Array) -> Int64:
    found = np.full(len(rows), NONE)
    for index, row in enumerate(rows):
        for slot in range(memories.start[row], memories.start[row] + memories.size[row]):
            if memories.serial[slot] == serial[index]:
                found[index] = slot
    return found


MOVES = (
    Move("tell_memory", "tell", _offer, _pass_on, _VOICE_NAMES),
    Move("respond_to_memory", "tell", _respond, voices=_VOICE_NAMES, replies_to=["tell_memory"]),
)
