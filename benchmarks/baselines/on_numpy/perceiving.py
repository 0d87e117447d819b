"""What each agent sees, and which sights are new."""

import numpy as np

from benchmarks.baselines.on_numpy.arrays import Array
from benchmarks.baselines.on_numpy.neighbours import find_nearest
from benchmarks.baselines.on_numpy.parts import People
from benchmarks.baselines.on_numpy.remembering import remember
from benchmarks.baselines.on_numpy.town import Town
from benchmarks.baselines.on_numpy.walking import WALKING
from townsfolk.ecs import NONE


def perceive(town: Town, people: People) -> None:
    senses, action = people.senses, people.action
    # In a room where nobody moved, the nearest are the same as before.
    if len(stirred := np.flatnonzero(senses.stirred.take(people.position.room))):
        who, nearest = find_nearest(town, people.position, stirred)
        senses.nearest[:, who] = nearest
    senses.stirred[:] = False

    # Each table gets a last entry for nobody, which is what the index NONE finds.
    awake = np.append(~action.asleep, False)
    senses.in_company = awake[:-1] & awake.take(senses.nearest).any(axis=0)
    place = np.where(action.stage == WALKING, NONE, action.place)
    sights = np.append(town.sight(people.ids, action.appearance, place), NONE).take(senses.nearest)
    sights[:, np.flatnonzero(action.asleep)] = NONE
    # Whoever sees just what it saw a tick ago has nothing to notice.
    changed = np.flatnonzero((sights != senses.sights).any(axis=0))
    senses.sights = sights
    if len(changed):
        _notice(town, people, changed, place)


def _notice(town: Town, people: People, who: Array, place: Array) -> None:
    senses, action = people.senses, people.action
    sights, noticed = senses.sights.take(who, axis=1), senses.noticed.take(who, axis=0)
    ranks, retention = len(sights), noticed.shape[1]
    # Fractions of a tick keep the order: known sights first, then new ones, the nearest first.
    moments = town.now + town.tick_seconds * np.arange(2 * ranks) / (2 * ranks)
    is_new = sights != NONE
    for rank in range(ranks):
        known = np.flatnonzero(noticed == sights[rank, :, None])
        known = known[is_new[rank, known // retention]]
        row = known // retention
        senses.noticed_at.put((who[row] - row) * retention + known, moments[rank])
        is_new[rank, row] = False
    for rank in range(ranks):
        if not len(row := np.flatnonzero(is_new[rank])):
            continue
        seer = who[row]
        oldest = seer * retention + senses.noticed_at.take(seer, axis=0).argmin(axis=1)
        senses.noticed.put(oldest, sights[rank, row])
        senses.noticed_at.put(oldest, moments[ranks + rank])
        other = senses.nearest[rank, seer]
        where, weight = place[other], town.activities.importance[action.activity[other]]
        remember(
            town,
            people.memories,
            seer,
            np.where(where == NONE, 1, np.maximum(weight, 2) - 1),
            phrase=action.appearance[other],
            subject=people.ids[other],
            place=where,
            activity=NONE,
            valence=0,
        )
