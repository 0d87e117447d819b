"""Measure Townsfolk beside its peers, print tables and write JSON.

Exits with 1 if the contenders' work or route lengths disagree, if the number of connections to
a model changes a run, if its answers do not, or if a tick after warming up loads anything.
When TOWNSFOLK_CORPUS names a folder, routes are also searched on its smallville/maze.json and movingai/*.map,
and its osm/*.osm.pbf are run as cities.
"""

import argparse
import json
import os
import platform
import re
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import townsfolk as tf
from benchmarks import (
    economy,
    fresh,
    host,
    models,
    recording,
    routes,
    society,
    startup,
    sweeps,
    tables,
    work,
)

LIBRARIES = ("numpy", "numba", "mesa", "esper", "tcod", "pyastar2d", "llama-index-core")
MOST_FOR_BASELINES = 10_000


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    results: dict[str, Any] = {"machine": _machine()}
    try:
        for part in options.only:
            print(f"Measuring: {part}", file=sys.stderr)
            results[part] = PARTS[part](options)
    except tf.TownsfolkError as error:
        print(error, file=sys.stderr)
        return 2
    results["problems"] = problems = _problems(results)
    rendered, as_json = tables.render(results), json.dumps(results, indent=2)
    print(as_json if options.json else "\n\n".join(rendered.values()))
    options.out.parent.mkdir(parents=True, exist_ok=True)
    options.out.write_text(as_json + "\n", "utf-8")
    if options.page and not problems:
        options.page.write_text(tables.fill(options.page.read_text("utf-8"), rendered), "utf-8")
    print(f"Wrote {options.out}", *problems, sep="\n", file=sys.stderr)
    return 1 if problems else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    add("--work-agents", type=_count, default=100, help="work: the town that lives a day")
    add(
        "--agents",
        nargs="+",
        type=_count,
        default=[25, 10_000, 100_000],
        help=f"speed: sizes of town; Mesa and esper run up to {MOST_FOR_BASELINES:,}",
    )
    add(
        "--crowd",
        type=_count,
        default=100_000,
        help="threads, economy, feeds, feed_week, archetypes: agents in the crowd",
    )
    add("--million", type=_count, default=1_000_000, help="million: agents in the largest town")
    add("--month-agents", type=_count, default=1000, help="month: agents in the town")
    add("--month-days", type=_count, default=30, help="month: how long it lives")
    add("--retrievers", type=_count, default=1000, help="retrieval: agents in the batch")
    add(
        "--town",
        type=_count,
        default=10_000,
        help="threads, defaults, society, recording, studio: agents in the town",
    )
    add("--city", type=_count, default=20_000, help="places: agents in each world")
    add("--routes", type=_count, default=100, help="routes: how many in a batch")
    add("--model-town", type=_count, default=200, help="models: agents in the town")
    add("--model-hours", type=_count, default=24, help="models: fewer than a day shorten every run")
    add("--host-agents", type=_count, default=2000, help="host: agents in the town")
    add("--host-ticks", type=_count, default=3600, help="host: one-second ticks that are timed")
    add("--json", action="store_true", help="print JSON instead of tables")
    add("--out", type=Path, default=Path("build/benchmarks.json"), help="where to write the JSON")
    add("--page", type=_file, help="replace the tables in this page, such as docs/performance.md")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text!r}")
    return Path(text)


def _speed(options: argparse.Namespace) -> Any:
    """Apart, since Mesa keeps every agent that it has made, which slows whatever comes next."""
    return [
        fresh.in_child("contenders", "race", agents, agents <= MOST_FOR_BASELINES)
        for agents in sorted(options.agents)
    ]


def _routes(options: argparse.Namespace) -> Any:
    corpus = os.environ.get("TOWNSFOLK_CORPUS")
    maps = routes.maps(Path(corpus) if corpus else None)
    return {name: routes.measure(walls, options.routes) for name, walls in maps.items()}


PARTS: dict[str, Callable[[argparse.Namespace], Any]] = {
    "work": lambda o: {"agents": o.work_agents, "per_agent_day": work.measure(o.work_agents)},
    "speed": _speed,
    "threads": lambda o: [fresh.in_child("threads", "measure", n) for n in (o.town, o.crowd)],
    "defaults": lambda o: [
        fresh.in_child("defaults", "measure", o.town, on) for on in (False, True)
    ],
    "million": lambda o: fresh.million(o.million),
    "month": lambda o: fresh.month(o.month_agents, o.month_days),
    "society": lambda o: society.measure(o.town),
    "economy": lambda o: economy.measure(o.crowd),
    "feeds": lambda o: fresh.in_child("feeds", "measure", o.crowd),
    "feed_week": lambda o: fresh.in_child("feeds", "measure_week", o.crowd),
    "places": lambda o: fresh.in_child(
        "places", "measure", o.city, os.environ.get("TOWNSFOLK_CORPUS", "")
    ),
    "recording": lambda o: recording.measure(o.town),
    "startup": lambda _: startup.measure(),
    "routes": _routes,
    # Imported late, since llama-index takes seconds to load.
    "retrieval": lambda o: import_module("benchmarks.retrieval").measure(o.retrievers),
    "models": lambda o: models.days(o.model_town, o.model_hours),
    "connections": lambda o: models.connections(o.model_town, o.model_hours),
    "archetypes": lambda o: models.crowds(o.crowd, o.model_hours),
    "host": lambda o: [
        fresh.in_child("host", "measure", o.host_agents, o.host_ticks, on) for on in (False, True)
    ],
    "sweeps": lambda _: sweeps.measure(),
    "studio": lambda o: import_module("benchmarks.studio").measure(o.town),
}


def _problems(results: dict[str, Any]) -> list[str]:
    problems = work.disagreements(results["work"]["per_agent_day"]) if "work" in results else []
    problems += models.problems(results)
    problems += [problem for run in results.get("host", ()) for problem in host.problems(run)]
    problems += sweeps.problems(results["sweeps"]) if "sweeps" in results else []
    if not all(run["same_digest"] for run in results.get("threads", ())):
        problems.append("threads: one and two gave different runs")
    if "million" in results and not results["million"]["larger"]["same_digest"]:
        problems.append("million: the resumed run went differently")
    return problems + [
        f"{name}: {count} of the lengths from {peer} differ from ours"
        for name, run in results.get("routes", {}).items()
        for peer, count in run["unequal_lengths"].items()
        if count
    ]


def _machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {
        "processor": model[1] if model else platform.machine(),
        "cores": os.cpu_count(),
        "system": platform.system(),
        "versions": {"Python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
    }


if __name__ == "__main__":
    sys.exit(main())
