"""An evaluation's results as text tables, for the report and the terminal."""

from townsfolk.lab.evaluation.results import OVERALL, Evaluation
from townsfolk.lab.formats import Record
from townsfolk.lab.sweeps.wording import TextTable

METHOD = (
    "Random legal answers score 0, and a task's reference 1, on the same seeds. Intervals are 95%, "
    "over seeds. A star marks one that excludes zero. None is corrected for the number of comparisons."
)


def scores_table(result: Evaluation, agent: str) -> TextTable:
    rows = [
        [
            _task(row),
            two_places(row["score"]),
            _interval(row),
            "" if row["raw"] is None else f"{row['raw']:.4g}",
            f"{row['invalid']:,} of {row['turns']:,}",
            *(f"{row[name]:,}" * bool(row[name]) for name in ("repaired", "calls", "tokens")),
            f"{row['money']:,.2f}" * bool(row["money"]),
        ]
        for row in result.rows()
        if row["agent"] == agent and (row["task"] != OVERALL or len(result.tasks) > 1)
    ]
    headings = [
        "Task",
        "Score",
        "Interval",
        "Raw",
        "Invalid",
        "Repaired",
        "Calls",
        "Tokens",
        "Money",
    ]
    return TextTable(headings, rows).without_empty_columns()


def comparisons_table(result: Evaluation, *, by_task: bool) -> TextTable:
    rows = [
        [
            row["agent"],
            row["other"],
            row["task"],
            two_places(row["difference"], "+"),
            _interval(row),
        ]
        for row in result.rows("comparisons")
        if row["task"] == OVERALL or (by_task and len(result.tasks) > 1)
    ]
    return TextTable(
        ["Agent", "Against", "Task", "Difference", "Interval"], rows
    ).without_empty_columns()


def scales_table(result: Evaluation) -> TextTable:
    rows = [
        [
            _task(row),
            str(row["seeds"]),
            *(f"{row[name]:.4g}" for name in ("random", "reference", "gap")),
            _interval(row),
        ]
        for row in result.rows("scales")
    ]
    return TextTable(
        ["Task", "Seeds", "Random", "Reference", "Gap", "Interval"], rows
    ).without_empty_columns()


def failures_table(result: Evaluation) -> TextTable:
    """The episodes that failed alike are one row."""
    seeds: dict[tuple[str, str, str], list[int]] = {}
    for each in result.failures:
        seeds.setdefault((each.agent, each.task, each.error.partition("\n")[0]), []).append(
            each.seed
        )
    rows = [[agent, task, f"{len(own):,}", error] for (agent, task, error), own in seeds.items()]
    return TextTable(["Agent", "Task", "Episodes", "Why"], rows)


def two_places(value: float | None, sign: str = "") -> str:
    return "-" if value is None else format(value, f"{sign}z.2f")


def _task(row: Record) -> str:
    return str(row["task"]) + (f" v{row['version']}" if row["version"] else "")


def _interval(row: Record) -> str:
    if (low := row["low"]) is None:
        return ""
    star = "" if low <= 0 <= row["high"] else " *"
    return f"{two_places(low)} to {two_places(row['high'])}{star}"
