"""The moves of any conversation: greeting, asking, answering, praising, insulting and leaving."""

import numpy as np

from townsfolk.components.activities import IDLE, Action, Catalogue, Stage
from townsfolk.components.conversation import Conversation
from townsfolk.components.needs import NEEDS, Mood, Needs, levels_of, lowest_need
from townsfolk.components.relationships import STRONGEST
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Float32, Int32, World, own_part
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.ecs.sharing import Part
from townsfolk.systems.moves import (
    PLACE,
    TONES,
    TOPIC,
    Floor,
    Jointly,
    Made,
    Move,
    Offers,
    allows,
    tone_of,
    write_offer,
)
from townsfolk.systems.parting import note_gist

#: A need below this is what an agent talks about, when asked how it is.
WORTH_A_GRUMBLE = 42
MOOD_WORTH_MENTIONING = 0.15, 0.55
AGENDA_IMPORTANCE, CHAT_IMPORTANCE = 10, 1
_GREETINGS = (*TONES, "stranger")
_STATES = (*NEEDS, "low", "fine", "high")
_STRANGER = _GREETINGS.index("stranger")
#: In the order of `MOVES`.
(
    LEAVE,
    GREET,
    GREET_BACK,
    RAISE_AGENDA,
    DISCUSS,
    ASK_AFTER,
    SAY_HOW,
    ASK_WHAT,
    SAY_WHAT,
    PRAISE,
    THANK,
    INSULT,
    RETORT,
    STORM_OFF,
) = range(14)


@Jointly
def _offering(world: World, floor: Floor, offers: Offers, first: int) -> None:
    _write(
        world.threads.over(len(floor.speaker), grain=100),
        world[_Chatting],
        offers,
        first,
        floor,
        world[Conversation],
    )


def _note_agenda(world: World, made: Made) -> None:
    note_gist(world, made.floor.conversation, made.said.topic, AGENDA_IMPORTANCE)


def _note_chat(world: World, made: Made) -> None:
    note_gist(world, made.floor.conversation, made.said.topic, CHAT_IMPORTANCE)


class _Chatting(Kit):
    action: Action
    needs: Needs
    mood: Float32 = via(Mood, "value")
    label: Int32 = via(Catalogue, "activities.label")
    most_lines: int = via(Settings, "max_messages")


@kernel
def _write(
    part: Part, kit: _Chatting, offers: Offers, first: int, floor: Floor, talks: Conversation
) -> None:
    action, label = kit.action, kit.label
    low, high = own_part(part)
    for turn in range(low, high):
        talk = floor.conversation[turn]
        speaker, listener, agenda = floor.speaker[turn], floor.listener[turn], talks.agenda[talk]
        liking, tone = floor.feeling[turn] / STRONGEST, tone_of(floor.feeling[turn])
        warmth = liking + 0.3 * kit.mood[speaker]
        for kind in range(STORM_OFF + 1):
            if not allows(offers, turn, first + kind):
                continue
            urge, voice, topic = 0.0, 0, NONE
            if kind == LEAVE:
                # Ever more likely as the talk wears on, and sooner with somebody disliked.
                worn = (floor.lines_said[turn] + 1) / kit.most_lines
                urge, voice = 2.2 * worn**3 - 0.6 - 0.5 * liking, tone
            elif kind == GREET or kind == GREET_BACK:
                # Strangers always answer a greeting, and so does one who has been sought out.
                urge = 0.7 if floor.acquainted[turn] and agenda == NONE else 3
                voice = tone if floor.acquainted[turn] else _STRANGER
            elif kind == RAISE_AGENDA:
                unraised = agenda != NONE and talks.gist[talk] != agenda
                urge, topic = 3 if unraised and talks.speaker[talk] == 0 else -np.inf, agenda
            elif kind == DISCUSS:
                urge, voice, topic = 1, tone, floor.last_topic[turn]
            elif kind == ASK_AFTER:
                urge, voice = 0.3 * liking - 0.05, tone
            elif kind == SAY_HOW:
                voice = _state(kit.needs, speaker, kit.mood[speaker])
            elif kind == ASK_WHAT:
                urge, voice = -0.1, int(action.stage[listener] == Stage.WALKING)
            elif kind == SAY_WHAT:
                voice, topic = _errand(action, speaker, label)
                offers.about[turn, first + kind, PLACE] = action.place[speaker]
            elif kind == PRAISE:
                urge, topic = 0.6 * warmth - 0.35, label[action.activity[listener]]
            elif kind == THANK:
                urge, voice = 0.9, tone
            elif kind == INSULT:
                urge, topic = -1.5 * warmth - 0.4, label[action.activity[listener]]
            else:
                urge = 0.5 - warmth if kind == RETORT else 0.5
            write_offer(offers, turn, first + kind, urge, voice)
            offers.about[turn, first + kind, TOPIC] = topic


@inner
def _state(needs: Needs, row: int, mood: float) -> int:
    """The need that presses most, if one does, or else the mood: a position in `_STATES`."""
    lowest, (low, high) = lowest_need(needs, row), MOOD_WORTH_MENTIONING
    if levels_of(needs)[lowest][row] < WORTH_A_GRUMBLE:
        return lowest
    return len(NEEDS) + int(mood > -low) + int(mood > high)


@inner
def _errand(action: Action, row: int, label: Int32) -> tuple[int, int]:
    """Where it is going, or what it was doing before this: a voice and a phrase."""
    walking = action.stage[row] == Stage.WALKING
    activity = action.activity[row] if walking else action.recent[row, 1]
    return 2 if activity == NONE or activity == IDLE else int(walking), label[activity]


PLAIN = ("plain",)
MOVES = (
    Move("leave", "leave", _offering, closes=True),
    Move("greet", "greet", _offering, voices=_GREETINGS, opens=True),
    Move("greet_back", "greet", _offering, voices=_GREETINGS, replies_to=["greet"]),
    Move("raise_agenda", "ask", _offering, _note_agenda, PLAIN, needs_reply=True),
    Move("discuss", "tell", _offering, replies_to=["raise_agenda"]),
    Move("ask_after", "ask", _offering, needs_reply=True, feeling=0.5),
    Move("say_how", "tell", _offering, voices=_STATES, replies_to=["ask_after"]),
    Move("ask_what", "ask", _offering, voices=("staying", "walking"), needs_reply=True),
    Move(
        "say_what",
        "tell",
        _offering,
        _note_chat,
        ("was", "going", "nothing"),
        replies_to=["ask_what"],
    ),
    Move("praise", "praise", _offering, voices=PLAIN, feeling=5),
    Move("thank", "accept", _offering, replies_to=["praise"], feeling=1),
    Move("insult", "insult", _offering, voices=PLAIN, needs_reply=True, feeling=-10),
    Move("retort", "insult", _offering, voices=PLAIN, replies_to=["insult"], feeling=-6),
    Move("storm_off", "leave", _offering, voices=PLAIN, replies_to=["insult"], closes=True),
)
