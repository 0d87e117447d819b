"""An early correction against a late one, and a feed against talk alone, in the campus."""

from itertools import product
from typing import NamedTuple

from scipy.stats import ttest_rel

import townsfolk as tf
from studies.report import Report, Spread, Target, with_range
from townsfolk.worlds.loading import amend

#: The rumour starts at 09:00 and the world at 08:00. The vote is over by the end.
ARMS = {"early": "10:00", "late": "15:00", "talk alone": "15:00"}
SPREAD_HOURS, HOURS = 4, 13


class Run(NamedTuple):
    heard_by_noon: int
    believers: int
    for_the_fee: float
    broken_chains: int
    #: Lines and posts that tell the rumour, and how many were by one who did not believe it.
    tellings: int
    insincere: int


def world(arm: str) -> tf.Scenario:
    campus = tf.load("campus")
    rumour, correction = (event.model_dump(exclude_unset=True) for event in campus.story)
    changes = {"channels": []} if arm == "talk alone" else {}
    story = [rumour, correction | changes | {"at": ARMS[arm]}]
    return amend(campus, story=story, channels={} if changes else None)


def run(case: tuple[str, int]) -> Run:
    sim, heard, sincere = tf.Simulation(world(case[0]), case[1], threads=1), 0, list[bool]()
    text = sim.news("rumour").text
    for tick in range(1, sim.ticks_in(hours=HOURS) + 1):
        before = sim.news("rumour").believed_by
        sim.step()
        # One may come to believe it, or cease to, in the tick of the telling.
        rumour = sim.news("rumour")
        sincere += [name in {*before, *rumour.believed_by} for name in _tellers(sim, text)]
        heard = len(rumour.known_by) if tick == sim.ticks_in(hours=SPREAD_HOURS) else heard
    sources = sim.scenario.story[0].targets
    broken = sum(rumour.chain(name)[0].agent not in sources for name in rumour.believed_by)
    share = sim.summary()["assemblies"]["fee"]["share"]["yes"]
    return Run(heard, len(rumour.believed_by), share, broken, len(sincere), sincere.count(False))


def _tellers(sim: tf.Simulation, text: str) -> list[str]:
    posts, lines = sim.events(tf.events.Posted), sim.events(tf.events.Speech)
    return [post.author for post in posts if post.text.endswith(text)] + [
        line.speaker for line in lines if text in line.text
    ]


def study(seeds: range, spread: Spread) -> Report:
    results = iter(spread(run, product(ARMS, seeds)))
    runs: dict[str, list[Run]] = {arm: [next(results) for _ in seeds] for arm in ARMS}
    every = [each for own in runs.values() for each in own]

    def more(claim: str, field: str, arm: str, other: str) -> Target:
        test = ttest_rel(*([getattr(each, field) for each in runs[name]] for name in (arm, other)))
        low, high = test.confidence_interval()
        return Target(claim, f"by {(low + high) / 2:.1f} (95%: {low:.1f} to {high:.1f})", low > 0)

    broken, insincere = sum(r.broken_chains for r in every), sum(r.insincere for r in every)
    return Report(
        f"The campus: the median (range) of {len(seeds)} paired seeds",
        [
            ("Correction", "Heard the rumour by noon", "Believe it at 21:00", "Votes for the fee"),
            *(
                (
                    f"At {ARMS[arm]}" + ", with no feed" * (arm == "talk alone"),
                    with_range(r.heard_by_noon for r in own),
                    with_range(r.believers for r in own),
                    with_range((r.for_the_fee for r in own), ".0%"),
                )
                for arm, own in runs.items()
            ),
        ],
        [
            more("A late correction leaves more believers", "believers", "late", "early"),
            more("With the feed, more have heard by noon", "heard_by_noon", "late", "talk alone"),
            Target(
                "Nobody tells it who disbelieves it",
                f"{insincere} of {sum(r.tellings for r in every):,} tellings",
                not insincere,
            ),
            Target("Every believer has a chain to a source", f"{broken} broken", not broken),
        ],
    )
