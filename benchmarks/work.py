"""Do the contenders do the same work? Each lives one day in the same small town."""

from dataclasses import asdict

from benchmarks.contenders import BASELINES
from benchmarks.workload import OURS, build, work_so_far

#: The most by which any two contenders' figures may differ.
FACTOR = 2

WorkByContender = dict[str, dict[str, float]]


def measure(agents: int) -> WorkByContender:
    """Decisions, memories, tiles walked and conversations per agent-day."""
    sim, totals = build(agents), {}
    ticks = sim.ticks_in(days=1)
    for name, start in BASELINES.items():
        baseline = start(sim)
        for _ in range(ticks):
            baseline.step()
        totals[name] = asdict(baseline.town.work)
    sim.step(ticks)
    per_agent = {
        name: {figure: total / agents for figure, total in work.items()}
        for name, work in {OURS: work_so_far(sim), **totals}.items()
    }
    # The peers do not talk.
    per_agent[OURS]["conversations"] = sim.summary()["per_agent_day"]["conversations"]
    return per_agent


def disagreements(work: WorkByContender) -> list[str]:
    problems = []
    for figure in work[OURS].keys() - {"conversations"}:
        values = {name: own[figure] for name, own in work.items()}
        if not 0 < max(values.values()) <= FACTOR * min(values.values()):
            listed = ", ".join(f"{name} {value:.1f}" for name, value in values.items())
            problems.append(f"{figure} per agent-day must agree within {FACTOR} times: {listed}")
    return problems
