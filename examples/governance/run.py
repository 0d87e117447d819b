"""A policy in the office, with a metric of one's own, and what pairing the arms is worth.

Run it with `python examples/governance/run.py`. It writes the folder `governance-sweep`.
"""

from pathlib import Path
from statistics import fmean

import townsfolk as tf
from townsfolk import lab

BREACHES = "share of orders that broke a rule"


@lab.metric
def advisers_care_for_risk(sim: tf.Simulation) -> float:
    return fmean(agent.tendency["risk control"] for agent in sim.agents if agent.role == "adviser")


if __name__ == "__main__":
    experiment = Path(__file__).with_name("experiment.toml")
    result = lab.sweep(experiment, "governance-sweep", metrics=[advisers_care_for_risk])
    for name in (BREACHES, "advisers_care_for_risk"):
        effect = result.effect(name)
        print(f"{name}: {effect.difference:+.3f} over {effect.pairs} pairs")
        for how, interval in (("paired", effect.interval), ("unpaired", effect.unpaired)):
            if interval:
                print(f"  {how:9}{interval.low:+.3f} to {interval.high:+.3f}")
