"""Running the cells of a plan that are not done yet."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.extras import optional
from townsfolk.lab.figure_files import FIGURES, NO_MATPLOTLIB, can_draw, save_figures
from townsfolk.lab.sweeps.experiment import ExperimentLike
from townsfolk.lab.sweeps.folder import MANIFEST, PLAN, REPORT, SweepFolder
from townsfolk.lab.sweeps.job_queue import JobQueue, Watch, check_options
from townsfolk.lab.sweeps.jobs import ModelQuota
from townsfolk.lab.sweeps.planning import Plan, plan_sweep
from townsfolk.lab.sweeps.report import figures_by_metric, render_report
from townsfolk.lab.sweeps.results import Sweep
from townsfolk.lab.sweeps.user_functions import Function, Functions
from townsfolk.lab.sweeps.user_minds import MindSource
from townsfolk.minds.model import Budget


def sweep(
    experiment: ExperimentLike | Plan,
    out: str | Path | None = None,
    *,
    workers: int = 0,
    scheduler: str | None = None,
    metrics: Functions = (),
    extensions: Iterable[Function] = (),
    utilities: Functions = (),
    minds: Mapping[str, MindSource] | None = None,
    budget: Budget | None = None,
    concurrency: int = 8,
    prices: tuple[float, float] | None = None,
    watch: Watch | None = None,
) -> Sweep:
    """Run an experiment in this process, on local `workers`, or on a Dask `scheduler`.

    `out` gets the tables, report and figures, and keeps finished cells for a rerun to skip.
    `budget` and `concurrency` apply to all cells together. Each of `minds` is a mind, which each
    cell copies, or a class or function that makes one.
    """
    if not isinstance(experiment, Plan):
        experiment = plan_sweep(
            experiment,
            metrics=metrics,
            extensions=extensions,
            utilities=utilities,
            minds=minds,
            prices=prices,
        )
    elif metrics or extensions or utilities or minds:
        raise TownsfolkError("a plan has its own functions: give these to plan_sweep")
    plan, budget = experiment, budget or Budget()
    quota, spent_before = ModelQuota(budget, concurrency, prices or plan.prices), budget.spent
    check_options(quota, workers, scheduler)
    folder, warnings = None, list(plan.warnings)
    if out is not None:
        optional("plotly", "lab")
        folder = SweepFolder(out)
        if kept := folder.keep_results_of_other_version():
            message = f"Townsfolk {kept.name} made the earlier results, so all cells run again"
            mend = f"The earlier tables and report are kept in {kept}."
            warnings.append(Problem(message, file=str(folder.path), mend=mend, warning=True))
        if folder.planned_hash() not in (None, plan.hash):
            message = "the experiment has changed since this plan was written"
            warnings.append(Problem(message, file=str(folder.path / PLAN), warning=True))
        folder.write_json(MANIFEST, plan.manifest(estimate=False))
    queue = JobQueue(plan.cells, folder)
    reused = sum(cell.key in queue.results for cell in plan.cells)
    queue.run(plan.kit, quota, workers, scheduler, watch)
    result = Sweep(plan, queue.results, reused, budget.spent.plus(spent_before, -1), warnings)
    if folder:
        for name, table in result.tables().items():
            folder.write_table(name, table)
        figures = figures_by_metric(result)
        folder.write_text(REPORT, render_report(result, figures))
        if can_draw():
            save_figures(chain(*figures.values()), folder.path / FIGURES)
        else:
            result.warnings.append(Problem(NO_MATPLOTLIB, warning=True))
    return result
