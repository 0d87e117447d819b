"""The moves of any conversation: greeting, asking, answering, praising, insulting and leaving."""

import numpy as np

from townsfolk.components.activities import IDLE, Action, Catalogue, Stage
from townsfolk.components.conversation import Conversation
from townsfolk.components.needs import NEEDS, Mood, Needs
from townsfolk.components.relationships import STRONGEST
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Array, Rows, World
from townsfolk.systems.moves import TONES, Floor, Made, Move, Offer, open_if
from townsfolk.systems.parting import note_gist

#: A need below this is what an agent talks about, when asked how it is.
WORTH_A_GRUMBLE = 42
MOOD_WORTH_MENTIONING = 0.15, 0.55
AGENDA_IMPORTANCE, CHAT_IMPORTANCE = 10, 1
_GREETINGS = (*TONES, "stranger")
_STATES = (*NEEDS, "low", "fine", "high")


def _greet(world: World, floor: Floor) -> Offer:
    """Strangers always answer a greeting, and so does one who has been sought out for something."""
    casual = floor.acquainted & (world[Conversation].agenda[floor.conversation] == NONE)
    return Offer(
        np.where(casual, 0.7, 3),
        np.where(floor.acquainted, floor.tone, _GREETINGS.index("stranger")),
    )


def _raise_agenda(world: World, floor: Floor) -> Offer:
    talks = world[Conversation]
    agenda = talks.agenda[floor.conversation]
    unraised = (agenda != NONE) & (talks.gist[floor.conversation] != agenda)
    return Offer(open_if(unraised & (talks.speaker[floor.conversation] == 0), 3), topic=agenda)


def _note_agenda(world: World, made: Made) -> None:
    note_gist(world, made.floor.conversation, made.said.topic, AGENDA_IMPORTANCE)


def _discuss(world: World, floor: Floor) -> Offer:
    return Offer(1, floor.tone, floor.last_topic)


def _ask_after(world: World, floor: Floor) -> Offer:
    return Offer(floor.feeling / STRONGEST * 0.3 - 0.05, floor.tone)


def _say_how(world: World, floor: Floor) -> Offer:
    """The need that presses most, if one does, or else the mood."""
    levels, mood = world[Needs].table(floor.speaker), world[Mood].value[floor.speaker]
    low, high = MOOD_WORTH_MENTIONING
    spirits = len(NEEDS) + (mood > -low).astype(np.int64) + (mood > high)
    return Offer(0, np.where(levels.min(axis=1) < WORTH_A_GRUMBLE, levels.argmin(axis=1), spirits))


def _ask_what(world: World, floor: Floor) -> Offer:
    return Offer(-0.1, (world[Action].stage[floor.listener] == Stage.WALKING).astype(np.int32))


def _say_what(world: World, floor: Floor) -> Offer:
    """Where it is going, or what it was doing before this."""
    action, rows = world[Action], floor.speaker
    walking = action.stage[rows] == Stage.WALKING
    activity = np.where(walking, action.activity[rows], action.recent[rows, 1])
    voice = np.where((activity == NONE) | (activity == IDLE), 2, walking)
    return Offer(0, voice, world[Catalogue].activities.label[activity], place=action.place[rows])


def _note_chat(world: World, made: Made) -> None:
    note_gist(world, made.floor.conversation, made.said.topic, CHAT_IMPORTANCE)


def _warmth(world: World, floor: Floor) -> Array:
    warmth: Array = floor.feeling / STRONGEST + 0.3 * world[Mood].value[floor.speaker]
    return warmth


def _doing(world: World, rows: Rows) -> Array:
    label: Array = world[Catalogue].activities.label[world[Action].activity[rows]]
    return label


def _praise(world: World, floor: Floor) -> Offer:
    return Offer(0.6 * _warmth(world, floor) - 0.35, topic=_doing(world, floor.listener))


def _insult(world: World, floor: Floor) -> Offer:
    return Offer(-1.5 * _warmth(world, floor) - 0.4, topic=_doing(world, floor.listener))


def _reply_in_tone(world: World, floor: Floor) -> Offer:
    return Offer(0.9, floor.tone)


def _retort(world: World, floor: Floor) -> Offer:
    return Offer(0.5 - _warmth(world, floor))


def _leave(world: World, floor: Floor) -> Offer:
    """Ever more likely as the talk wears on, and sooner with somebody disliked."""
    worn = (floor.lines_said + 1) / world[Settings].max_messages
    return Offer(2.2 * worn**3 - 0.6 - 0.5 * floor.feeling / STRONGEST, floor.tone)


def _take_offence(world: World, floor: Floor) -> Offer:
    return Offer(0.5)


PLAIN = ("plain",)
MOVES = (
    Move("leave", "leave", _leave, closes=True),
    Move("greet", "greet", _greet, voices=_GREETINGS, opens=True),
    Move("greet_back", "greet", _greet, voices=_GREETINGS, replies_to=["greet"]),
    Move("raise_agenda", "ask", _raise_agenda, _note_agenda, PLAIN, needs_reply=True),
    Move("discuss", "tell", _discuss, replies_to=["raise_agenda"]),
    Move("ask_after", "ask", _ask_after, needs_reply=True, feeling=0.5),
    Move("say_how", "tell", _say_how, voices=_STATES, replies_to=["ask_after"]),
    Move("ask_what", "ask", _ask_what, voices=("staying", "walking"), needs_reply=True),
    Move(
        "say_what",
        "tell",
        _say_what,
        _note_chat,
        ("was", "going", "nothing"),
        replies_to=["ask_what"],
    ),
    Move("praise", "praise", _praise, voices=PLAIN, feeling=5),
    Move("thank", "accept", _reply_in_tone, replies_to=["praise"], feeling=1),
    Move("insult", "insult", _insult, voices=PLAIN, needs_reply=True, feeling=-10),
    Move("retort", "insult", _retort, voices=PLAIN, replies_to=["insult"], feeling=-6),
    Move("storm_off", "leave", _take_offence, voices=PLAIN, replies_to=["insult"], closes=True),
)
