"""How far word of a party and of a candidacy gets in two days of the village."""

from statistics import median
from typing import NamedTuple

import townsfolk as tf
from studies.report import Report, Spread, Target, with_range

DAYS = 2
FEWEST, MOST = 6, 22


class Run(NamedTuple):
    """Counts include the resident whose news it is, except for `invited` and `came`."""

    party: int
    candidacy: int
    invited: int
    came: int
    density_before: float
    density_after: float
    longest_chain: int
    broken_chains: int
    #: How many know of either, besides its source, in a village without conversation.
    told_in_silence: int


def run(seed: int) -> Run:
    village = tf.load("village")
    sim = tf.Simulation(village, seed)
    before = sim.relationships.density()
    sim.step(sim.ticks_in(days=DAYS))
    party, candidacy = stories = sim.news("party"), sim.news("candidacy")
    chains = [(news, news.chain(name)) for news in stories for name in news.known_by]

    silent = village.model_copy(update={"without": ["conversation"], "minutes_per_tick": 10})
    control = tf.Simulation(silent, seed)
    control.step(control.ticks_in(days=DAYS))
    return Run(
        len(party.known_by),
        len(candidacy.known_by),
        len(party.known_by) - 1,
        len(set(party.came) - {party.known_by[0]}),
        before,
        sim.relationships.density(),
        max(len(chain) - 1 for _, chain in chains),
        sum(chain[0] != news.tellings[0] for news, chain in chains),
        sum(known - 1 for known in control.summary()["news"].values()),
    )


def study(seeds: range, spread: Spread) -> Report:
    runs: list[Run] = list(spread(run, seeds))
    heard = median(r.party for r in runs)
    mixed = sum(0 < r.came < r.invited for r in runs)
    denser = sum(r.density_after > r.density_before for r in runs)
    broken, leaked = sum(r.broken_chains for r in runs), sum(r.told_in_silence for r in runs)
    count = len(runs)
    return Report(
        f"News in the village: {count} seeds of {DAYS} days",
        [
            ("Figure", "Median (range)"),
            ("Know of the party", with_range(r.party for r in runs)),
            ("Know of the candidacy", with_range(r.candidacy for r in runs)),
            ("Heard of the party from somebody", with_range(r.invited for r in runs)),
            ("Of those, came", with_range(r.came for r in runs)),
            ("Density before", with_range((r.density_before for r in runs), ".3f")),
            ("Density after", with_range((r.density_after for r in runs), ".3f")),
            ("Tellings in the longest chain", with_range(r.longest_chain for r in runs)),
        ],
        [
            Target(
                f"A median of {FEWEST} to {MOST} know of the party",
                f"{heard:g}",
                FEWEST <= heard <= MOST,
            ),
            Target(
                "Some but not all of them come, in nine runs of ten",
                f"{mixed} of {count}",
                mixed >= 0.9 * count,
            ),
            Target("The network always grows denser", f"{denser} of {count}", denser == count),
            Target("No chain is broken", f"{broken} broken", not broken),
            Target("Without conversation, nobody is told", f"{leaked} told", not leaked),
        ],
    )
