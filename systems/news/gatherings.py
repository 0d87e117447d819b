"""Those who know of a gathering decide whether to go, by their feeling for the host and their plans."""

import numpy as np

from townsfolk.components.activities import Plan, Routine
from townsfolk.components.agents import Agent, Position
from townsfolk.components.commitments import Commitment, CommitmentOrigin, CommitmentStatus
from townsfolk.components.needs import Mood
from townsfolk.components.news import EVEN_ODDS, Guests, Intent, KnownNews, News
from townsfolk.components.pending import Pending
from townsfolk.components.places import Atlas
from townsfolk.components.relationships import STRONGEST
from townsfolk.ecs import NONE, Array, Asking, Float64, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.clock import DAY
from townsfolk.systems.action.commitments import call_off, commit
from townsfolk.systems.dialogue.moves import BuiltInMove, Floor, Made, Offer, open_if
from townsfolk.systems.news.known import known_news_slots
from townsfolk.systems.news.spreading import Learned
from townsfolk.systems.relationships.feelings import feelings_of
from townsfolk.systems.yes_no import ask_yes_no, late_answers

#: The weight of the appointment: above work, and for a guest below a meal.
GUEST_WEIGHT, HOST_WEIGHT = 1.3, 2.0
RELUCTANCE, IF_HOST_ASKED, FEELING_FOR_HOST, IF_BUSY, IF_CHEERFUL = -0.2, 0.15, 0.8, -0.5, 0.2


def invitations(world: World) -> Asking:
    """Ask those who have just learned of a gathering, or have a late answer, whether they go."""
    if not (world.events[Learned] or world[Pending].doubts):
        return
    learned: list[tuple[Rows, Array]] = [
        (world.find(Agent, batch.agent), batch.news) for batch in world.events[Learned]
    ]
    for rows, news in (*learned, late_answers(world, "gathering")):
        present = rows != NONE
        rows, news = rows[present], news[present]
        if not len(rows):
            continue
        slots, items = known_news_slots(world, rows, news), world.find(News, news)
        asked = where(slots != NONE)
        asked = asked[world[KnownNews].intent[slots[asked]] <= Intent.UNDECIDED]
        asked = asked[world[KnownNews].credence[slots[asked]] > EVEN_ODDS]
        if len(asked := asked[world[News].ends[items[asked]] > world.clock.seconds]):
            teller = world[KnownNews].teller[slots[asked]]
            yield from _ask_whether_to_go(world, rows[asked], items[asked], teller)


def attendance(world: World) -> None:
    """Record as a guest each agent who meant to go to a gathering and is there while it lasts."""
    news, now = world[News], world.clock.seconds
    if not len(not_over := where(now < news.ends)):
        return
    for item in not_over[news.begins[not_over] <= now].tolist():
        there = where(world[Atlas].within(news.place[item], world[Position].place))
        slots = known_news_slots(world, there, np.full(len(there), news.entities[item]))
        arrived = where(slots != NONE)
        arrived = arrived[world[KnownNews].intent[slots[arrived]] == Intent.GOING]
        world[KnownNews].intent[slots[arrived]] = Intent.CAME
        world.pool(Guests).append(
            np.array([item]), np.array([len(arrived)]), agent=world[Agent].entities[there[arrived]]
        )


def _ask_whether_to_go(world: World, rows: Rows, items: Rows, teller: Array) -> Asking:
    news, host = world[News], world.find(Agent, world[News].subject[items])
    feeling = feelings_of(world, rows, np.where(host == NONE, rows, host))[0] * (host != NONE)
    begins, ends, is_host = news.begins[items], news.ends[items], host == rows
    terms = {
        "reluctance": RELUCTANCE * (host != NONE),
        "hosting": 100.0 * is_host,
        "invited": IF_HOST_ASKED * ((teller == news.subject[items]) & (teller != NONE)),
        "feeling": FEELING_FOR_HOST * feeling / STRONGEST,
        "mood": IF_CHEERFUL * world[Mood].value[rows],
        "plans": IF_BUSY * _conflict_weight(world, rows, (begins + ends) / 2),
    }
    going, staying = yield from ask_yes_no(
        world,
        rows,
        "gathering",
        terms,
        news.phrase[items],
        about=news.entities[items],
        subject=news.subject[items],
        place=news.place[items],
        salt=news.key[items],
    )
    world[KnownNews].intent[known_news_slots(world, rows, news.entities[items])] = np.select(
        [going, staying], [Intent.GOING, Intent.STAYING_AWAY], Intent.UNDECIDED
    )
    go_to_gatherings(world, rows[going], items[going])


def answer_invitation(world: World, row: int, news: int, asker: int, yes: bool) -> None:
    """A stated answer stands in place of the weighing, or overrules it."""
    rows, items, known = np.array([row]), world.find(News, np.array([news])), world[KnownNews]
    if (slot := known_news_slots(world, rows, np.array([news]))[0]) == NONE:
        return
    if yes == (known.intent[slot] >= Intent.GOING):
        known.intent[slot] = max(known.intent[slot], Intent.STAYING_AWAY)
    elif yes:
        known.intent[slot] = Intent.GOING
        go_to_gatherings(world, rows, items, asker)
    else:
        known.intent[slot] = Intent.STAYING_AWAY
        call_off(world, row, world[News].begins[items[0]], world[News].place[items[0]])


def go_to_gatherings(world: World, rows: Rows, items: Rows, promised_to: int = NONE) -> None:
    news = world[News]
    is_host = news.subject[items] == world[Agent].entities[rows]
    commit(
        world,
        rows,
        news.begins[items],
        news.ends[items],
        weight=np.where(is_host, HOST_WEIGHT, GUEST_WEIGHT),
        activity=news.activity[items],
        place=news.place[items],
        origin=CommitmentOrigin.GATHERING,
        creditor=promised_to,
        watched=promised_to == NONE,
    )


def promise_to_come(world: World, made: Made) -> None:
    """A guest who says yes now owes its coming to the one who asked."""
    if Commitment not in world:
        return
    table, news = world[Commitment], world[News]
    guests, begins = made.said.speaker, news.begins[world.rows(News, made.floor.last_matter)]
    askers = dict(zip(zip(guests, begins, strict=True), made.said.listener, strict=True))
    unowed = where((table.origin == int(CommitmentOrigin.GATHERING)) & (table.creditor == NONE))
    for row in unowed[np.isin(table.debtor[unowed], guests)]:
        asker = askers.get((table.debtor[row], table.begins[row]))
        if asker is not None and table.status[row] == CommitmentStatus.OPEN:
            table.creditor[row], table.watched[row] = asker, False


def _conflict_weight(world: World, rows: Rows, when: Float64) -> Float64:
    """The highest weight among each agent's routine blocks and appointments at that time."""
    routine, plan, weight = world[Routine], world[Plan], np.zeros(len(rows))
    who, usual = routine.owners(rows), routine.take(routine.slots(rows))
    overlaps = ~usual.once & ((when[who] - usual.begins) % DAY < usual.lasts)
    np.maximum.at(weight, who, usual.weight * usual.chance * overlaps)
    who, promised = plan.owners(rows), plan.take(plan.slots(rows))
    overlaps = promised.appointment & (promised.begins <= when[who]) & (when[who] < promised.ends)
    np.maximum.at(weight, who, promised.weight * overlaps)
    return weight


def _intent(world: World, floor: Floor) -> Array:
    slots = known_news_slots(world, floor.speaker, floor.last_matter)
    intent = np.zeros(len(floor.speaker), np.uint8)
    intent[slots != NONE] = world[KnownNews].intent[slots[slots != NONE]]
    return intent


def _accept(world: World, floor: Floor) -> Offer:
    return Offer(open_if(_intent(world, floor) >= Intent.GOING, 0), floor.tone)


def _decline(world: World, floor: Floor) -> Offer:
    intent = _intent(world, floor)
    return Offer(
        open_if(intent < Intent.GOING, 0), (intent == Intent.STAYING_AWAY).astype(np.int32)
    )


GATHERING_MOVES = (
    BuiltInMove(
        "accept_invitation", "accept", _accept, promise_to_come, replies_to=["invite"], feeling=2
    ),
    BuiltInMove(
        "decline_invitation", "refuse", _decline, voices=("perhaps", "no"), replies_to=["invite"]
    ),
)
