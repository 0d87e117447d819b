"""Needs, the course of an activity, and what it does to the tendency."""

import numpy as np

from benchmarks.baselines import living as rules
from benchmarks.baselines.on_numpy.arrays import Array, cells
from benchmarks.baselines.on_numpy.parts import People
from benchmarks.baselines.on_numpy.remembering import remember
from benchmarks.baselines.on_numpy.town import Town
from townsfolk.components.activities import Stage
from townsfolk.ecs import NONE
from townsfolk.ecs.clock import MINUTE

# Plain numbers, since numpy compares an array with an enum slowly.
DECIDING, WAITING, DOING = int(Stage.DECIDING), int(Stage.WAITING), int(Stage.DOING)


def live(town: Town, people: People) -> None:
    """Update needs and mood, and end the activities that are over or interrupted."""
    settings, body, action, needs = town.settings, people.body, people.action, people.body.needs
    _, kinds, ambiences, _ = town.rise.shape
    doing = np.where(action.stage == DOING, action.activity, kinds - 1)
    ambience = town.ambience.take(people.position.place)
    situation = (doing * ambiences + ambience) * 2 + people.senses.in_company
    needs += town.rise.reshape(len(needs), -1).take(situation, axis=1)
    needs -= body.decay_per_hour * town.decay_share.take(action.asleep, axis=1)
    needs.clip(0, 100, out=needs)

    critical = needs.min(axis=0) < settings.critical_threshold
    resting = body.baseline + (needs.mean(axis=0) - settings.content_at) * rules.MOOD_PER_POINT
    resting[critical] += rules.MOOD_WHEN_CRITICAL
    pull = 1 - 0.5 ** (town.tick_seconds / (settings.mood_half_life_minutes * MINUTE))
    body.mood += (resting.clip(-1, 1) - body.mood) * pull

    if len(pressed := np.flatnonzero(critical & (body.calm_until <= town.now))):
        _interrupt(town, people, pressed)
    if len(over := np.flatnonzero(action.until <= town.now)):
        _stop(town, people, over)


def begin(town: Town, people: People) -> None:
    """Those who wait start on their activity, if there is room."""
    action, plan, now = people.action, people.plan, town.now
    who = np.flatnonzero(action.stage == WAITING)
    if not len(who):
        return
    who = who[action.place[who].argsort(kind="stable")]
    place = action.place[who]
    ahead = np.arange(len(who)) - place.searchsorted(place)
    admitted = town.users[place] + ahead < town.capacity[place]
    who, place = who[admitted], place[admitted]
    np.add.at(town.users, place[place != NONE], 1)

    activity = action.activity[who]
    action.stage[who], action.asleep[who] = DOING, town.activities.sleep[activity]
    action.appearance[who] = town.activities.seen[activity]
    latest = np.maximum(action.latest[who], now + rules.SHORTEST_STAY)
    action.until[who] = np.minimum(action.length[who].astype(float) + now, latest)
    action.recent[who] = np.column_stack([activity, action.recent[who, :-1]])
    people.values.next_sample[who] = now

    row, block = cells(plan.once[who] & (plan.begins[who] <= now + rules.DONE_EARLY))
    planned = plan.activity[who[row], block]
    there = (planned == NONE) & town.holds(plan.place[who[row], block], place[row])
    done = there | (planned == activity[row])
    plan.weight[who[row[done]], block[done]] = 0


def learn(town: Town, people: People) -> None:
    settings, action, values = town.settings, people.action, people.values
    due = (values.next_sample <= town.now) & (action.stage == DOING) & ~action.asleep
    who = np.flatnonzero(due)
    if not len(who):
        return
    values.next_sample[who] = town.now + settings.tendency_refresh_minutes * MINUTE
    aligned, weights = town.alignment[action.activity[who]], values.weights[who]
    aligned *= (aligned >= settings.min_alignment) & (weights != 0)
    total = aligned.sum(axis=1, keepdims=True)
    counts = total[:, 0] > 0
    who, feedback = who[counts], (weights * aligned)[counts] / total[counts]
    values.samples[who, values.count[who] % settings.tendency_window] = feedback
    values.count[who] += 1
    alpha = np.maximum(settings.min_persona, 1 - values.count[who, None] / settings.tendency_window)
    experience = np.einsum("asg->ag", values.samples[who])
    experience /= experience.sum(axis=1, keepdims=True)
    values.tendency[who] = alpha * values.persona[who] + (1 - alpha) * experience


def _interrupt(town: Town, people: People, who: Array) -> None:
    settings, body, action = town.settings, people.body, people.action
    felt = town.decay_share.take(action.asleep[who], axis=1) > 0
    critical = felt & (body.needs.take(who, axis=1) < settings.critical_threshold)
    served = critical & (town.activities.gain[action.activity[who]].T > 0)
    who = who[critical.any(axis=0) & ~served.any(axis=0)]
    action.until[who] = town.now
    body.calm_until[who] = town.now + settings.urgency_grace_minutes * MINUTE


def _stop(town: Town, people: People, who: Array) -> None:
    action, mood = people.action, people.body.mood
    stage = action.stage[who]
    action.stage[who], action.asleep[who], action.until[who] = DECIDING, False, np.inf
    arrived = (action.place[who] != NONE) & ((stage == DOING) | (stage == WAITING))
    who, did = who[arrived], stage[arrived] == DOING
    activity, place = action.activity[who], action.place[who]
    np.subtract.at(town.users, place[did], 1)

    felt = town.activities.mood[activity] + town.appeal[place]
    luck = town.random.uniform(-1, 1, len(who))
    felt += (felt != 0) * (rules.COLOUR_OF_MOOD * mood[who] + rules.COLOUR_OF_LUCK * luck)
    importance = town.activities.importance[activity] + (abs(felt) / rules.MEMORABLE).astype(int)
    importance = np.where(did, np.minimum(importance, 10), rules.TURNED_AWAY_IMPORTANCE)
    felt = np.where(did, felt, rules.TURNED_AWAY_VALENCE)
    mood[who] = (mood[who] + felt * rules.MOOD_FROM_A_TIME).clip(-1, 1)
    remember(
        town,
        people.memories,
        who,
        importance,
        phrase=town.activities.done[activity],
        subject=people.ids[who],
        place=place,
        activity=activity,
        valence=np.rint(100 * felt.clip(-1, 1)),
    )
