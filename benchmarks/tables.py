"""Results as the Markdown tables of docs/performance.md."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from benchmarks.startup import RELEASE
from benchmarks.workload import OURS

#: Systems that take less than this share of the largest town's tick are left out.
WORTH_A_ROW = 0.001


def render(results: dict[str, Any]) -> dict[str, str]:
    """The tables that these results fill, by name."""
    simple = {
        "machine": _machine,
        "work": _work,
        "threads": _threads,
        "defaults": _defaults,
        "million": _million,
        "month": _month,
        "society": _society,
        "economy": _economy,
        "feeds": _feeds,
        "feed_week": _feed_week,
        "places": _places,
        "recording": _recording,
        "startup": _startup,
        "routes": _routes,
        "retrieval": _retrieval,
        "models": _model_days,
        "connections": _connections,
        "archetypes": _archetypes,
        "host": _host,
        "sweeps": _sweeps,
        "studio": _studio,
    }
    tables = {name: table(results[name]) for name, table in simple.items() if name in results}
    if runs := results.get("speed"):
        tables["speed"], tables["systems"] = _speed(runs), _systems(runs)
        tables["windows"] = _windows(
            max(runs, key=lambda run: (len(run["agent_ticks_per_second"]), run["agents"]))
        )
    return tables


def fill(page: str, tables: dict[str, str]) -> str:
    """Put each table between the page's `<!-- name -->` and `<!-- end -->`."""

    def replace(found: re.Match[str]) -> str:
        name = found[1]
        return f"<!-- {name} -->\n{tables[name]}\n<!-- end -->" if name in tables else found[0]

    return re.sub(r"<!-- (\w+) -->.*?<!-- end -->", replace, page, flags=re.DOTALL)


def _machine(machine: dict[str, Any]) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    return f"{machine['processor']}, {machine['cores']} cores, {machine['system']}.\n{versions}."


def _work(work: dict[str, Any]) -> str:
    return _table(
        [
            f"Per agent-day, {work['agents']:,} agents",
            "Decisions",
            "Memories",
            "Tiles walked",
            "Conversations",
        ],
        (
            [name, *own.values(), *[""] * (name != OURS)]
            for name, own in work["per_agent_day"].items()
        ),
    )


def _speed(runs: list[dict[str, Any]]) -> str:
    """A crowd is set beside a slow peer's rate in the largest town that the peer ran."""
    peers = [name for name in runs[0]["agent_ticks_per_second"] if name != OURS]
    largest = {name: rate for run in runs for name, rate in run["agent_ticks_per_second"].items()}
    return _table(
        ["Agents", "Memories full", f"{OURS}, agent-ticks/s", *_peer_headings(peers)],
        (
            [
                run["agents"],
                f"{run['memory_fill']:.0%}",
                *_beside(largest | run["agent_ticks_per_second"], peers),
            ]
            for run in runs
        ),
    )


def _windows(run: dict[str, Any]) -> str:
    rows, peers = [], [name for name in run["agent_ticks_per_second"] if name != OURS]
    for window, timed in run["windows"].items():
        agent_ticks = run["agents"] * run["ticks_per_window"]
        rates = {name: agent_ticks / own["seconds"] for name, own in timed.items()}
        rows.append([window, *_beside(rates, peers)])
    heading = [f"Window, {run['agents']:,} agents", f"{OURS}, agent-ticks/s"]
    return _table([*heading, *_peer_headings(peers)], rows)


def _systems(runs: list[dict[str, Any]]) -> str:
    columns = [run["seconds_per_tick_by_system"] for run in runs]
    least = WORTH_A_ROW * sum(columns[-1].values())
    shown = [name for name, seconds in columns[-1].items() if seconds >= least]
    return _table(
        ["System, µs a tick", *(f"{run['agents']:,} agents" for run in runs)],
        ([name, *(1e6 * column.get(name, 0) for column in columns)] for name in shown),
    )


def _society(run: dict[str, Any]) -> str:
    rates = run["agent_ticks_per_second"]
    heading = [
        f"{run['agents']:,} agents",
        "Conversations per agent-day",
        "Agent-ticks/s",
        "Share that the whole town keeps",
    ]
    rows = [
        [name, run["conversations"][name], rate, rates["whole"] / rate]
        for name, rate in rates.items()
    ]
    return _table(heading, rows)


def _economy(run: dict[str, Any]) -> str:
    with_, without = (run["agent_ticks_per_second"][name] for name in ("with", "without"))
    heading = [
        "Agents",
        "Coins earned",
        "Coins spent",
        "With, agent-ticks/s",
        "Without",
        "Share kept",
    ]
    counts = (f"{run[name]:,}" for name in ("agents", "wages", "paid"))
    return _table(heading, [[*counts, with_, without, with_ / without]])


def _feeds(run: dict[str, Any]) -> str:
    rates, daily = run["agent_ticks_per_second"], run["per_agent_day"]
    feed = f"{run['follows']:.0f} follows, {daily['posts']:.1f} posts and {daily['read']:.0f} read a day"
    labels = {
        "without": "No feed",
        "feed": f"A feed: {feed}",
        "star": "The same, and all follow one account that posts every tick",
    }
    heading = [f"Town of {run['agents']:,}", "Agent-ticks/s", "Share kept"]
    return _table(
        heading, [[label, rates[n], rates[n] / rates["without"]] for n, label in labels.items()]
    )


def _places(run: dict[str, Any]) -> str:
    rates = run["agent_ticks_per_second"]
    plain = next(iter(rates.values()))
    heading = [f"{run['agents']:,} agents", "Built in, s", "Agent-ticks/s", "Share of the town's"]
    return _table(heading, [[n, run["build_seconds"][n], r, r / plain] for n, r in rates.items()])


def _feed_week(run: dict[str, Any]) -> str:
    days = [str(day + 1) for day in range(len(run["bytes"]))]
    rows = [
        ["Resident, MB", *(f"{each / 1e6:,.0f}" for each in run["bytes"])],
        ["Posts kept", *(f"{each:,}" for each in run["posts"])],
    ]
    return _table([f"{run['agents']:,} agents, after day", *days], rows)


def _recording(run: dict[str, Any]) -> str:
    rates, town = run["agent_ticks_per_second"], f"{run['agents']:,} agents"
    return _table(
        ["Recording", "Measured"],
        [
            *([f"{town}, {name}, agent-ticks/s", rate] for name, rate in rates.items()),
            ["Share of the tick rate lost", f"{run['cost']:.0%}"],
            ["A day of `village`, MB", run["village_day_bytes"] / 1e6],
        ],
    )


def _startup(seconds: dict[str, dict[str, float]]) -> str:
    labels = {"cold": "A village day, from an empty cache", "warm": "One tick, from a full cache"}
    return _table(
        ["`townsfolk run village`, seconds", OURS, RELEASE, "Share"],
        (
            [labels[name], each["ours"], each[RELEASE], each["ours"] / each[RELEASE]]
            for name, each in seconds.items()
        ),
    )


def _defaults(runs: list[dict[str, Any]]) -> str:
    rows = [["Agent-ticks/s", *(run["agent_ticks_per_second"] for run in runs)]]
    for stage in runs[0]["stages"]:
        figures = [run["stages"][stage] for run in runs]
        cells = (f"{each['bytes'] / 1e3:.1f} ({each['memories']:,.0f})" for each in figures)
        rows.append([f"KB an agent (and its memories) after {stage}", *cells])
    return _table([f"{runs[0]['agents']:,} agents", "The town's settings", "The defaults"], rows)


def _routes(by_map: dict[str, Any]) -> str:
    rows = []
    for name, run in by_map.items():
        rates = run["routes_per_second"]
        best_peer = max(rate for search, rate in rates.items() if search != OURS)
        size = "{} x {}".format(*run["size"])
        rows.append([name, size, run["mean_length"], *rates.values(), rates[OURS] / best_peer])
    searches = [f"{OURS}, routes/s", *list(rates)[1:]]
    return _table(["Map", "Size", "Mean length", *searches, "Times the best peer"], rows)


def _model_days(days: dict[str, Any]) -> str:
    rows = {
        "agents": ("Agents", "{:,}"),
        "calls_per_agent_hour": ("Calls per agent-hour", "{:.2f}"),
        "tokens_per_agent_hour": ("Tokens per agent-hour", "{:,.0f}"),
        "conversations": ("Conversations per agent-day", "{:.1f}"),
        "reflections": ("Reflections per agent-day", "{:.1f}"),
        "fallback_share": ("Answers that fell back", "{:.1%}"),
        "calls_error": ("Error of the estimate, calls", "{:+.0%}"),
        "tokens_error": ("Error of the estimate, tokens", "{:+.0%}"),
    }
    return _table(
        ["A day on the model", *(f"`{name}`" for name in days)],
        (
            [label, *(style.format(day[key]) for day in days.values())]
            for key, (label, style) in rows.items()
        ),
    )


def _connections(runs: list[dict[str, Any]]) -> str:
    alone = runs[0]["seconds"]
    return _table(
        [f"Connections, {runs[0]['agents']:,} agents", "Calls", "Seconds", "Times as fast"],
        ([r["connections"], r["calls"], r["seconds"], alone / r["seconds"]] for r in runs),
    )


def _archetypes(runs: list[dict[str, Any]]) -> str:
    *_, one, other = (run["time_use"] for run in runs)
    most_changed = max(sorted(one | other), key=lambda a: abs(one.get(a, 0) - other.get(a, 0)))
    return _table(
        ["Archetype agents", "Salt", "Calls", "Tokens", f"Hours a day of `{most_changed}`"],
        (
            [r["agents"], r["salt"], r["calls"], r["tokens"], r["time_use"].get(most_changed, 0)]
            for r in runs
        ),
    )


def _threads(runs: list[dict[str, Any]]) -> str:
    rates = {run["agents"]: run["agent_ticks_per_second"] for run in runs}
    return _table(
        ["Agents", "One thread, agent-ticks/s", "Two threads", "Times one"],
        ([agents, one, two, two / one] for agents, (one, two) in rates.items()),
    )


def _million(runs: dict[str, Any]) -> str:
    rows = {
        "build_seconds": ("Built in, s", 1),
        "memory_fill": ("Memories full, %", 100),
        "seconds_per_agent_tick": ("An agent's tick, ns", 1e9),
        "peak_bytes": ("Peak resident MB", 1e-6),
        "checkpoint_bytes": ("Checkpoint, MB", 1e-6),
        "save_seconds": ("Saved in, s", 1),
        "resume_seconds": ("Resumed in, s", 1),
        "resume_peak_bytes": ("Peak resident MB of resuming", 1e-6),
    }
    return _table(
        ["Agents", *(f"{run['agents']:,}" for run in runs.values())],
        (
            [label, *(run[key] * scale if key in run else "" for run in runs.values())]
            for key, (label, scale) in rows.items()
        ),
    )


def _month(by_mind: dict[str, Any]) -> str:
    return _table(
        [
            "Mind",
            "Until day",
            "ms a tick",
            "Resident MB",
            "Phrases",
            "Room for route steps",
            "Ties",
            "News",
        ],
        (
            [
                mind,
                w["day"],
                1e3 * w["seconds_per_tick"],
                w["resident_bytes"] / 1e6,
                w["phrases"],
                w["route_steps"],
                w["ties"],
                w["news"],
            ]
            for mind, weeks in by_mind.items()
            for w in weeks
        ),
    )


def _retrieval(run: dict[str, Any]) -> str:
    ours, peer = run["queries_per_second"].values()
    return _table(
        ["Agents", "Memories each", f"{OURS}, queries/s", "llama-index", "Times"],
        [[f"{run['agents']:,}", run["memories"], ours, peer, ours / peer]],
    )


def _sweeps(run: dict[str, Any]) -> str:
    seconds = run["seconds_by_workers"]
    return _table(
        [f"Workers, {run['cells']} cells", "Seconds", "Times one"],
        ([workers, spent, seconds[1] / spent] for workers, spent in seconds.items()),
    )


def _studio(run: dict[str, Any]) -> str:
    figures = ("ticks_a_second", "frames_a_second", "empty_canvas_frames_a_second", "ratio")
    return _table(
        [
            "World",
            "Agents",
            "Ticks a second",
            "Frames a second",
            "With an empty canvas",
            "Share kept",
        ],
        (
            [name, f"{each['agents']:,}", *(each[figure] for figure in figures)]
            for name, each in {"town": run, **run.get("cities", {})}.items()
        ),
    )


def _host(runs: list[dict[str, Any]]) -> str:
    rows = []
    for run in runs:
        median, p99, longest = (1e3 * seconds for seconds in run["seconds"].values())
        rows.append([run["on_model"], run["calls"], median, p99, p99 / median, longest])
    heading = [f"On a model, of {runs[0]['agents']:,}", "Calls", "Median tick, ms"]
    return _table([*heading, "99th percentile", "Times the median", "Longest"], rows)


def _peer_headings(peers: list[str]) -> list[str]:
    return [*peers, *(f"Times {name}" for name in peers)]


def _beside(rates: dict[str, float], peers: list[str]) -> list[float]:
    theirs = [rates[name] for name in peers]
    return [rates[OURS], *theirs, *(rates[OURS] / rate for rate in theirs)]


def _table(heading: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    cells = [list(heading), *([_cell(value) for value in row] for row in rows)]
    first, *rest = (max(map(len, column)) for column in zip(*cells, strict=True))
    cells.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in rest)])
    return "\n".join(
        "| " + " | ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]) + " |"
        for row in cells
    )


def _cell(value: str | float | None) -> str:
    if isinstance(value, float):
        rounded = float(f"{value:.3g}")
        return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"
    return f"{value:,}" if isinstance(value, int) else value or ""
