"""The latest talk, events and choices of a run, for a client that was not there."""

from collections import deque
from collections.abc import Iterable
from copy import copy
from typing import Any

from pydantic import TypeAdapter

from townsfolk import events, protocol
from townsfolk.runs.run import Run
from townsfolk.runtime.messages import message_of
from townsfolk.views.explanations import Explanation

#: Each is kept apart, so that much talk does not push the story out.
MOST_STORIES, MOST_EVENTS, MOST_CHOICES = 40, 600, 120
KINDS: tuple[type[events.Event], ...] = (
    events.StoryFired,
    events.Speech,
    events.Action,
    events.Account,
    events.AllianceChanged,
    events.NewsLearned,
    events.BargainEnded,
    events.CommitmentChanged,
)
FIRST_STRETCH = 64


class Past:
    """It holds events, and makes messages only when somebody asks."""

    def __init__(self) -> None:
        self._stories: deque[protocol.Message] = deque(maxlen=MOST_STORIES)
        self._events: deque[events.Event] = deque(maxlen=MOST_EVENTS)
        self._choices: deque[Explanation] = deque(maxlen=MOST_CHOICES)

    def add(self, happened: Iterable[events.Event], choices: Iterable[Explanation]) -> None:
        for event in happened:
            if isinstance(event, events.StoryFired):
                self._stories.append(message_of(event).model_copy(update={"targets": []}))
            elif not isinstance(event, events.NewsLearned) or event.teller:
                self._events.append(event)
        self._choices.extend(choices)

    def messages(self) -> list[dict[str, Any]]:
        """The oldest first."""
        choices = filter(None, map(_decision, self._choices))
        told = [*self._stories, *map(message_of, self._events), *choices]
        return sorted((each.model_dump(mode="json") for each in told), key=lambda m: m["time"])

    def __copy__(self) -> "Past":
        twin = Past()
        vars(twin).update({name: copy(kept) for name, kept in vars(self).items()})
        return twin


def recorded_past(run: Run, tick: int) -> Past:
    """As a tick of a recording began."""
    readers = {kind.__name__: TypeAdapter(kind) for kind in KINDS}
    story = events.StoryFired.__name__
    rows = [
        *run.rows("events", until=tick - 1, name=story),
        *(r for r in _latest(run, "events", tick, 4 * MOST_EVENTS) if r.name != story),
    ]
    choices = _latest(run, "decisions", tick, MOST_CHOICES)
    past = Past()
    past.add(
        (readers[row.name].validate_python(row.data) for row in rows if row.name in readers),
        TypeAdapter(list[Explanation]).validate_python([row.data for row in choices]),
    )
    return past


def _latest(run: Run, table: str, before: int, count: int) -> list[Any]:
    """It reads back in longer and longer stretches, since a log may be huge."""
    rows: list[Any] = []
    stretch = FIRST_STRETCH
    while before > run.manifest.first_tick and len(rows) < count:
        rows[:0] = run.rows(table, max(0, before - stretch), before - 1)
        before, stretch = before - stretch, 2 * stretch
    return rows[-count:]


def _decision(why: Explanation) -> protocol.Message | None:
    if why.chosen is None:
        return None
    return protocol.Decision(
        agent=why.agent,
        activity=why.chosen.activity,
        place=why.chosen.place,
        text=why.chosen.text,
        reason=why.exchange.reason if why.exchange else "",
        time=why.time.strftime(protocol.STAMP),
        mind=why.mind,
        stood_in_for=why.stood_in_for,
    )
