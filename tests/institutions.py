"""A small bureau with one process, and a way of watching its items."""

from scenes import street

import townsfolk as tf

LONG = {"minutes": 10, "deadline_minutes": 600}


def step(name, by="clerk", **keys):
    return {"name": name, "by": by, "place": "Bureau", **LONG, **keys}


def bureau(*steps, count=1, process=None, **settings):
    """Items of the process `form` come at 08:00, as the run begins. Ada and Bo are clerks, Cy the chief."""
    keys = {"arrivals": [{"at": "08:00", "count": count}], "steps": steps} | (process or {})
    return (
        street(**{"approaches_per_hour": 0} | settings)
        .place("Bureau", area=(0, 0, 4, 5))
        .place("Annex", area=(36, 0, 4, 5), activities=["rest"])
        .activity("rest", minutes=120, planned_only=True)
        .role("clerk", knows=["Annex"])
        .role("chief", knows=["Annex"], duty={"position": "Registrar", "authority": ["stamp"]})
        .agent("Ada", role="clerk", at=(5, 2), goals={"care": 1})
        .agent("Bo", role="clerk", at=(8, 2), goals={"speed": 1}, duty={"position": "Usher"})
        .agent("Cy", role="chief", at=(30, 2))
        .process("form", **keys)
    )


def watch(sim, minutes):
    """Run on, and return every movement of an item."""
    moves = []
    for _ in range(sim.ticks_in(hours=minutes / 60)):
        sim.step()
        moves += sim.events(tf.events.WorkMoved)
    return moves


def of_kind(moves, what):
    return [move for move in moves if move.what == what]


def minute(event):
    """Since 08:00."""
    return (event.time.hour - 8) * 60 + event.time.minute
