"""The results of a sweep: effects, failures, usage and tables."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.lab.figures import Figure
from townsfolk.lab.formats import Record, Table, to_frame
from townsfolk.lab.sweeps.arms import Arm
from townsfolk.lab.sweeps.curves import CURVE_COLUMNS, Curve, OverTime, differences_of, means_of
from townsfolk.lab.sweeps.effects import Effect, contrast
from townsfolk.lab.sweeps.jobs import JobResult, JobStatus
from townsfolk.lab.sweeps.metrics import EVERYBODY, Values
from townsfolk.lab.sweeps.planning import Cell, Plan
from townsfolk.lab.sweeps.plots import curve_plot, effect_plot, seed_plot
from townsfolk.minds.model.budget import Cost

WARM_UP = "(warm-up)"
#: From this share on, an arm's figures come with a warning. The tables always give the share.
STAND_IN_WARNING = 0.02
FIGURE_KINDS = ("curve", "difference", "effect", "seeds")
_NOT_SAMPLED = Problem(
    "nothing was sampled over time",
    mend="Give the experiment every = { minutes = 30 } or the like.",
)


@dataclass(frozen=True)
class Failure:
    """A cell that failed, or that the budget stopped."""

    arm: str
    condition: str
    seed: int
    status: JobStatus
    error: str


@dataclass(frozen=True)
class ArmAccount:
    """Cell counts and model usage of one arm. The usage covers only finished cells."""

    arm: str
    condition: str
    done: int
    failed: int
    stopped: int
    #: How many seeds did not finish for this arm or for its baseline.
    lost_pairs: int
    calls: int
    tokens: int
    money: float
    answers: int
    #: The answers that the rules gave instead of a model.
    fallbacks: int
    fallbacks_by_cause: dict[str, int]
    #: The mean over its cells of the share of lines and choices in which the rules stood in.
    stand_in_share: float | None = None


@short_repr
@dataclass(frozen=True, eq=False)
class Sweep:
    """The results of an experiment."""

    plan: Plan = field(repr=False)
    _outcomes: dict[str, JobResult] = field(repr=False)
    #: How many cells an earlier run had finished.
    reused: int
    #: The cost of this run, including warm-ups and cells that did not finish.
    spent: Cost
    _warnings: list[Problem] = field(repr=False)

    def _summary(self) -> str:
        failed = f", {len(self.failures):,} failed" * bool(self.failures)
        return f"{self.plan._summary()}, {counted(len(self.plan.cells), 'cell')}{failed}"

    @cached_property
    def effects(self) -> list[Effect]:
        experiment, effects = self.plan.experiment, []
        for metric, group in self.series:
            for arm in self.plan.arms:
                if (base := self._baseline[arm.condition]) is not arm:
                    before, after = (self.values(each, metric, group) for each in (base, arm))
                    found = contrast(before, after, experiment.paired, experiment.confidence)
                    names = (metric, group, arm.name, base.name, arm.condition)
                    lost = len(experiment.seeds) - found.pairs
                    effects.append(Effect(*names, lost_pairs=lost, **found._asdict()))
        return effects

    def effect(
        self, metric: str, arm: str | None = None, group: str = "", condition: str = ""
    ) -> Effect:
        """Return the effect with these names. `arm` is optional if only one arm is compared."""
        found = self.effects
        for key, name in (
            ("metric", metric),
            ("group", group),
            ("condition", condition),
            ("arm", arm),
        ):
            known = [getattr(effect, key) for effect in found]
            if name is not None and name not in known:
                raise TownsfolkError(unknown(f"effect with the {key}", name, known))
            found = [effect for effect in found if name in (None, getattr(effect, key))]
        if len(found) > 1:
            raise TownsfolkError(f"name one of the arms: {', '.join(each.arm for each in found)}")
        return found[0]

    @cached_property
    def failures(self) -> list[Failure]:
        return [
            Failure(cell.arm.name, cell.arm.condition, cell.replicate, result.status, result.error)
            for cell in self.plan.cells
            if (result := self._outcomes[cell.key]).status is not JobStatus.DONE
        ]

    @cached_property
    def accounts(self) -> list[ArmAccount]:
        """One for each arm, and one for the warm-ups if they called a model."""
        accounts = []
        for arm in self.plan.arms:
            arm_results, baseline_results = (
                self._by_arm[each.label] for each in (arm, self._baseline[arm.condition])
            )
            lost = sum(
                any(
                    side[seed].status is not JobStatus.DONE
                    for side in (arm_results, baseline_results)
                )
                for seed in arm_results
            )
            accounts.append(
                _summarise_arm(
                    arm.name,
                    arm.condition,
                    list(arm_results.values()),
                    lost * (arm_results is not baseline_results),
                )
            )
        keys = dict.fromkeys(cell.warm_up.key for cell in self.plan.cells if cell.warm_up)
        warm_ups = _summarise_arm(
            WARM_UP, "", [self._outcomes[k] for k in keys if k in self._outcomes], 0
        )
        return accounts + [warm_ups] * bool(warm_ups.calls)

    @cached_property
    def warnings(self) -> list[Problem]:
        done = [result for result in self._outcomes.values() if result.values]
        stand_ins = [
            Problem(
                f"the rules gave {each.stand_in_share:.1%} of the model's lines and choices",
                " ".join(filter(None, ["arms." + each.arm, each.condition])),
                warning=True,
            )
            for each in self.accounts
            if (each.stand_in_share or 0) >= STAND_IN_WARNING
            # In a world, a user's mind may leave whole kinds of question to the rules on purpose.
            and (each.fallbacks or self.plan.experiment.negotiation is not None)
        ]
        return (
            self._warnings
            + stand_ins
            + [
                Problem(f"no cell had {metric!r}", "metrics", mend="Check its name.", warning=True)
                for metric in self.plan.metrics
                if done and not any(result.values[metric] for result in done)
            ]
        )

    @cached_property
    def series(self) -> list[tuple[str, str]]:
        """Each metric, with each group that any cell had at any time."""
        results = [self._outcomes[cell.key] for cell in self.plan.cells]
        taken = [o.values for o in results] + [s.values for o in results for s in o.samples]
        return [
            (metric, group)
            for metric in self.plan.metrics
            for group in dict.fromkeys(g for values in taken for g in values.get(metric, ()))
            or [EVERYBODY]
        ]

    def values(self, arm: Arm, metric: str, group: str) -> dict[int, float]:
        """Return the metric by seed, for the seeds that have a value."""
        found = ((s, self._value(o, metric, group)) for s, o in self._by_arm[arm.label].items())
        return {seed: value for seed, value in found if value is not None}

    def figure(
        self, metric: str, kind: str | None = None, group: str = "", condition: str = ""
    ) -> Figure:
        """A figure of the report. Its `save` writes a file.

        "curve" and "difference" are over time, and "effect" and "seeds" are at the end. The
        default is the first of them that the experiment has. "effect" shows every group and
        condition, and "seeds" every condition.
        """
        plan, over_time = self.plan, ("curve", "difference")
        kind = kind or ("curve" if plan.experiment.every else "effect" if self.effects else "seeds")
        _require("metric", metric, plan.metrics)
        _require("kind of figure", kind, FIGURE_KINDS)
        if kind in over_time and not plan.experiment.every:
            raise TownsfolkError(_NOT_SAMPLED)
        if kind in ("difference", "effect") and not self.effects:
            raise TownsfolkError("there is only one arm, so there is no difference to draw")
        if kind == "effect":
            return effect_plot(plan, [e for e in self.effects if e.metric == metric])
        _require("group", group, [own for name, own in self.series if name == metric])
        if kind == "seeds":
            values = [self.values(arm, metric, group) for arm in plan.arms]
            return seed_plot(plan, metric, group, values)
        _require("condition", condition, self._baseline)
        own = [curve for curve in self._curves[metric, group] if curve.arm.condition == condition]
        return curve_plot(plan, metric, group, own, differences=kind == "difference")

    def rows(self, table: str = "results") -> list[Record]:
        """The rows of "results", "effects", "arms", "agents", "samples" or "curves"."""
        return list(self._table(table))

    def frame(self, table: str = "results") -> Any:
        """Return the same rows as `rows`, as a data frame."""
        return to_frame(self._table(table))

    def tables(self) -> dict[str, Table]:
        axes = dict.fromkeys((f"grid.{key}" for key in self.plan.arms[0].point), str)
        cell_columns = {"arm": str, "condition": str, **axes, "seed": int}
        named = dict.fromkeys(("metric", "group", "arm", "baseline", "condition"), str)
        numbers = (
            "baseline_mean",
            "arm_mean",
            "difference",
            "low",
            "high",
            "unpaired_low",
            "unpaired_high",
        )
        counts = dict.fromkeys(("pairs", "lost_pairs"), int)
        tables = {
            "results": Table(
                cell_columns
                | {"status": str, "metric": str, "group": str, "value": float}
                | {"stand_in_share": float},
                self._results(),
            ),
            "effects": Table(
                named | counts | dict.fromkeys(numbers, float), map(_effect_row, self.effects)
            ),
            "arms": Table(
                ArmAccount.__annotations__ | {"stand_in_share": float}, map(vars, self.accounts)
            ),
            "agents": Table(cell_columns | self._agent_columns, self._agents()),
        }
        if self.plan.experiment.every:
            sample = {"hours": float, "tick": int, "metric": str, "group": str, "value": float}
            tables["samples"] = Table(cell_columns | sample, self._samples())
            tables["curves"] = Table(CURVE_COLUMNS, self._curve_rows())
        return tables

    def _table(self, name: str) -> Table:
        if name not in (tables := self.tables()):
            if name in ("samples", "curves"):
                raise TownsfolkError(_NOT_SAMPLED)
            raise TownsfolkError(unknown("table", name, tables))
        return tables[name]

    @cached_property
    def _baseline(self) -> dict[str, Arm]:
        return {arm.condition: arm for arm in reversed(self.plan.arms)}

    @cached_property
    def _by_arm(self) -> dict[str, dict[int, JobResult]]:
        results = defaultdict[str, dict[int, JobResult]](dict)
        for cell in self.plan.cells:
            results[cell.arm.label][cell.replicate] = self._outcomes[cell.key]
        return results

    @cached_property
    def _if_absent(self) -> dict[str, float | None]:
        return {measure.title: measure.if_absent for measure in self.plan.experiment.metrics}

    def _value(self, result: JobResult, metric: str, group: str) -> float | None:
        if result.status is not JobStatus.DONE:
            return None
        return self._among(result.values, metric, group)

    def _among(self, values: dict[str, Values], metric: str, group: str) -> float | None:
        return values[metric].get(group, self._if_absent.get(metric))

    @cached_property
    def _curves(self) -> dict[tuple[str, str], list[Curve]]:
        """For each metric and group, a curve for each arm."""
        experiment, found = self.plan.experiment, defaultdict(list)
        for series in self.series:
            values = {arm.label: self._over_time(arm, *series) for arm in self.plan.arms}
            for arm in self.plan.arms:
                own, base = values[arm.label], self._baseline[arm.condition]
                means = means_of(own, experiment)
                differences = (
                    [] if base is arm else differences_of(own, values[base.label], experiment)
                )
                inputs = {
                    h for result in self._by_arm[arm.label].values() for h in result.input_hours
                }
                found[series].append(
                    Curve(arm, base, list(own), means, differences, sorted(inputs))
                )
        return found

    def _over_time(self, arm: Arm, metric: str, group: str) -> OverTime:
        found: OverTime = {}
        for seed, result in self._by_arm[arm.label].items():
            for sample in result.samples:
                by_seed = found.setdefault(sample.hours, {})
                if (value := self._among(sample.values, metric, group)) is not None:
                    by_seed[seed] = value
        return dict(sorted(found.items()))

    def _curve_rows(self) -> Iterator[Record]:
        for (metric, group), own in self._curves.items():
            for curve in own:
                yield from ({"metric": metric, "group": group} | row for row in curve.rows())

    def _samples(self) -> Iterator[Record]:
        for cell in self.plan.cells:
            for sample in self._outcomes[cell.key].samples:
                when = _cell_columns(cell) | {"hours": sample.hours, "tick": sample.tick}
                for metric, group in self.series:
                    value = self._among(sample.values, metric, group)
                    yield when | {"metric": metric, "group": group, "value": value}

    def _results(self) -> Iterator[Record]:
        for cell in self.plan.cells:
            result = self._outcomes[cell.key]
            cell_columns = _cell_columns(cell) | {
                "status": result.status.value,
                "stand_in_share": result.stand_in_share,
            }
            for metric, group in self.series:
                yield cell_columns | {
                    "metric": metric,
                    "group": group,
                    "value": self._value(result, metric, group),
                }

    @cached_property
    def _agent_columns(self) -> dict[str, type]:
        kinds = defaultdict[str, set[type]](set, agent=set(), role=set())
        for cell in self.plan.cells:
            for row in self._outcomes[cell.key].agents:
                for name, value in row.items():
                    kinds[name].update([] if value is None else [type(value)])
        return {
            name: types.pop() if len(types) == 1 else float if types == {int, float} else str
            for name, types in kinds.items()
        }

    def _agents(self) -> Iterator[Record]:
        kinds = self._agent_columns
        for cell in self.plan.cells:
            for row in self._outcomes[cell.key].agents:
                yield _cell_columns(cell) | {
                    n: kinds[n](v) for n, v in row.items() if v is not None
                }


def _require(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise TownsfolkError(unknown(what, name, known))


def _cell_columns(cell: Cell) -> Record:
    point = {f"grid.{key}": text for key, text in cell.arm.point.items()}
    return {"arm": cell.arm.name, "condition": cell.arm.condition, **point, "seed": cell.replicate}


def _effect_row(effect: Effect) -> Record:
    ends = (*(effect.interval or (None, None)), *(effect.unpaired or (None, None)))
    return vars(effect) | dict(
        zip(("low", "high", "unpaired_low", "unpaired_high"), ends, strict=True)
    )


def _summarise_arm(arm: str, condition: str, results: list[JobResult], lost: int) -> ArmAccount:
    statuses, usages = Counter(o.status for o in results), [o.model for o in results if o.model]
    causes = sum((Counter(usage["fallbacks_by_cause"]) for usage in usages), Counter[str]())
    done, failed, stopped = (statuses[status] for status in JobStatus)
    calls, tokens, money, answers = (
        sum(usage[k] for usage in usages) for k in (*Cost._fields, "answers")
    )
    fallbacks = causes.total(), dict(causes.most_common())
    shares = [o.stand_in_share for o in results if o.stand_in_share is not None]
    return ArmAccount(
        arm,
        condition,
        done,
        failed,
        stopped,
        lost,
        calls,
        tokens,
        money,
        answers,
        *fallbacks,
        fmean(shares) if shares else None,
    )
