"""What the prisoners get up to in three days, with nothing scripted."""

from collections import Counter

import townsfolk as tf
from studies.report import Report, Spread, Target, with_range

DAYS = 3
FIGURES = {
    "formed": "Alliances formed",
    "secret": "Of those, secret",
    "won": "Group attempts that succeeded",
    "lost": "Group attempts that failed",
    "betrayed": "Betrayals",
    "solitary": "Times that somebody was sent to solitary",
    "escaped": "Prisoners who escaped",
}


def run(seed: int) -> Counter[str]:
    prison = tf.load("prison")
    sim, counts = tf.Simulation(prison, seed), Counter[str]()
    for _ in range(sim.ticks_in(days=DAYS)):
        sim.step()
        for event in sim.events(tf.events.AllianceChanged, tf.events.Action):
            if isinstance(event, tf.events.AllianceChanged):
                counts[event.what] += 1
                counts["secret"] += (event.what, prison.causes[event.cause].kind) == (
                    "formed",
                    "secret",
                )
            elif isinstance(event, tf.events.Action) and event.attempt in prison.attempts:
                spec = prison.attempts[event.attempt]
                counts["won" if event.success else "lost"] += bool(event.helpers)
                counts["solitary"] += bool(
                    (spec.success if event.success else spec.failure).sent_to
                )
    counts["escaped"] = prison.population - len(sim.agents)
    return counts


def study(seeds: range, spread: Spread) -> Report:
    runs: list[Counter[str]] = list(spread(run, seeds))
    count, seen = len(runs), {key: sum(run[key] > 0 for run in runs) for key in FIGURES}

    def target(claim: str, key: str, least: float) -> Target:
        return Target(claim, f"{seen[key]} of {count}", seen[key] > least)

    return Report(
        f"The prison: {count} seeds of {DAYS} days",
        [
            ("Figure", "Median (range)", "Runs with any"),
            *((text, with_range(r[key] for r in runs), seen[key]) for key, text in FIGURES.items()),
        ],
        [
            target("Alliances form in most runs", "formed", count / 2),
            target("Secret ones do too", "secret", count / 2),
            target("A group attempt succeeds in some", "won", 0),
            target("A group attempt fails in some", "lost", 0),
            target("There is a betrayal in some", "betrayed", 0),
        ],
    )
