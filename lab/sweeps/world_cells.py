"""Running one cell of an experiment on a world."""

from dataclasses import dataclass
from typing import Any

from townsfolk.components.validation import validate
from townsfolk.cost_estimate import Estimate, estimate
from townsfolk.ecs import Clock, TownsfolkError
from townsfolk.inputs.agents import AddAgent, SetMind
from townsfolk.lab.sweeps.experiment import MAX_SAMPLES, TimedInputs
from townsfolk.lab.sweeps.jobs import JobResult, ModelOptions, ModelQuota, Sample
from townsfolk.lab.sweeps.metrics import Measure, Values, agent_rows, flattened, values_from
from townsfolk.lab.sweeps.timing import Elapsed, Span
from townsfolk.lab.sweeps.user_functions import UserFunctions
from townsfolk.lab.sweeps.world_inputs import Fields, apply_waiting, is_a, submit_inputs, try_inputs
from townsfolk.minds.model.budget import Cost
from townsfolk.simulation import Simulation, quick_summary
from townsfolk.systems.asking import MODEL
from townsfolk.worlds.schema.scenario import Scenario


@dataclass(frozen=True)
class WorldRecipe:
    """The `Recipe` of a world cell or of a warm-up."""

    scenario: dict[str, Any]
    inputs: list[Fields]
    span: Span
    manner: ModelOptions
    models: list[str]
    #: None for a warm-up, which returns a snapshot and no metrics.
    metrics: list[Measure] | None
    per_agent: list[str]
    minds: tuple[str, ...] = ()
    later: tuple[TimedInputs, ...] = ()
    every: Span | None = None

    def run(
        self, seed: int, start: bytes, functions: UserFunctions, quota: ModelQuota
    ) -> JobResult:
        sim = self.simulation(seed, functions, quota)
        if start:
            sim.restore(start)
        began = Elapsed.on(sim.world.clock)
        samples, input_hours = self._step_to_end(sim, began, functions)
        summary = quick_summary(sim)
        usage = {"model": summary["model"], "stand_in_share": summary["stand_in_share"]}
        if self.metrics is None:
            return JobResult(**usage, snapshot=sim.to_bytes())
        agents, values = agent_rows(sim, self.per_agent), self._measure(sim, functions)
        if self.every:
            samples.append(Sample(began.until(sim.world.clock).hours, sim.tick, values))
        return JobResult(
            values=values, agents=agents, samples=samples, input_hours=input_hours, **usage
        )

    def estimate(self, seed: int, functions: UserFunctions, quota: ModelQuota) -> Estimate:
        """Each stretch between changes of who thinks is estimated on its own."""
        sim = self.simulation(seed, functions, quota)
        clock, total, first = sim.world.clock, Cost(), 0
        try_inputs(sim, self.inputs)
        for timed in in_order(self.later, clock):
            if any(is_a(kind, fields) for kind in (SetMind, AddAgent) for fields in timed.inputs):
                last = timed.after.in_ticks(clock)
                total, first = total.plus(_cost_between(sim, first, last)), last
            apply_waiting(sim)
            try_inputs(sim, timed.inputs)
        return Estimate(*total.plus(_cost_between(sim, first, self.span.in_ticks(clock))))

    def simulation(self, seed: int, functions: UserFunctions, quota: ModelQuota) -> Simulation:
        minds = {name: quota.share_with(functions.mind(name, seed)) for name in self.minds}
        minds[MODEL] = quota.mind(self.manner)
        scenario = validate(Scenario, self.scenario)
        # One thread, because other cells use the other cores.
        return Simulation(scenario, seed, extensions=functions.extensions, minds=minds, threads=1)

    def _step_to_end(
        self, sim: Simulation, began: Elapsed, functions: UserFunctions
    ) -> tuple[list[Sample], list[float]]:
        """Return the samples before the last, and the times at which later inputs were given."""
        samples, input_hours, waiting, periods = list[Sample](), [], list(self.later), -1.0
        submit_inputs(sim, self.inputs)
        while not (now := began.until(sim.world.clock)).reached(self.span):
            if self.every and now.periods(self.every) > periods:
                periods = now.periods(self.every)
                samples.append(Sample(now.hours, sim.tick, self._measure(sim, functions)))
                if len(samples) > MAX_SAMPLES:
                    raise TownsfolkError(f"the cell is past the limit of {MAX_SAMPLES:,} samples")
            if due := [timed for timed in waiting if now.reached(timed.after)]:
                waiting = [timed for timed in waiting if not now.reached(timed.after)]
                submit_inputs(sim, (fields for timed in due for fields in timed.inputs))
                input_hours.append(now.hours)
            sim.step()
        if waiting:
            raise TownsfolkError("the arm ended before the time of one of its later inputs")
        if refused := next((logged for logged in sim.inputs if logged.refused), None):
            raise TownsfolkError(f"{type(refused.input).__name__} was refused: {refused.refused}")
        return samples, input_hours

    def _measure(self, sim: Simulation, functions: UserFunctions) -> dict[str, Values]:
        measures = self.metrics or []
        figures = dict(flattened(quick_summary(sim))) if any(m.figure for m in measures) else {}
        values = {m.title: m.among(figures) if m.figure else m.over_agents(sim) for m in measures}
        return values | {
            name: values_from(function(sim), name) for name, function in functions.metrics.items()
        }


def in_order(later: tuple[TimedInputs, ...], clock: Clock) -> list[TimedInputs]:
    return sorted(later, key=lambda timed: timed.after.in_ticks(clock))


def _cost_between(sim: Simulation, first: int, last: int) -> Cost:
    """The dry run begins at the start, so that the stretch has its own time of day."""
    whole = Cost(**vars(estimate(sim, last)))
    return whole.plus(Cost(**vars(estimate(sim, first))), -1) if first else whole
