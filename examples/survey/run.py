"""A population from a survey table, whose own columns reach personas, groups and results.

The table is synthetic. Run this with `python examples/survey/run.py`; it writes `survey-sweep`.
"""

from pathlib import Path

import townsfolk as tf
from townsfolk import lab

HERE = Path(__file__).parent

if __name__ == "__main__":
    first = tf.Simulation(tf.load(HERE)).agents[0]
    print(
        f"A model would be told of {first.name}: {first.persona.background} {first.persona.traits}"
    )

    result = lab.sweep(HERE / "experiment.toml", "survey-sweep")
    print(result.frame("effects")[["metric", "group", "difference", "low", "high"]].round(2))

    respondents = result.frame("agents")
    print(respondents.pivot_table("Walk.tiles_walked", "attributes.values health", "arm").round())
