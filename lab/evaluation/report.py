"""The files of an evaluation: its tables, its report, and a page for each episode."""

import shlex
from collections.abc import Iterator
from itertools import cycle

from townsfolk.lab.evaluation.episodes import TaskEpisode
from townsfolk.lab.evaluation.folder import Manifest
from townsfolk.lab.evaluation.results import COLUMNS, OVERALL, Evaluation
from townsfolk.lab.evaluation.wording import (
    METHOD,
    comparisons_table,
    failures_table,
    scales_table,
    scores_table,
    two_places,
)
from townsfolk.lab.figure_files import distinct, file_stem
from townsfolk.lab.figures import LEGEND_ABOVE, Figure, Trace, figure, label, rows_axis
from townsfolk.lab.formats import Table
from townsfolk.lab.markup import Link, card, grid, note, page, table
from townsfolk.lab.sweeps.folder import REPORT, SweepFolder
from townsfolk.plotting.style import DARK, LIGHT_GREY, PALETTE

EPISODES = "episodes"
MAX_AGENTS_DRAWN, FRAME_HEIGHT, ROW_HEIGHT, AGENT_HEIGHT = 12, 120, 24, 12
#: The share of a task's row over which the agents are spread.
SPREAD = 0.6


def write_report(result: Evaluation, manifest: Manifest, folder: SweepFolder) -> None:
    for name, columns in COLUMNS.items():
        folder.write_table(name, Table(columns, iter(result.rows(name))))
    stems = distinct(file_stem(f"{e.agent[:30]} {e.task[:30]} {e.seed}") for e in result.episodes)
    paths = {}
    for episode, stem in zip(result.episodes, stems, strict=True):
        path = paths[episode.agent, episode.task, episode.seed] = f"{EPISODES}/{stem}.html"
        folder.write_text(path, _episode_page(episode, result, folder.path.resolve().name))
    folder.write_text(REPORT, _report(result, manifest, paths))


def _report(result: Evaluation, manifest: Manifest, paths: dict[tuple[str, str, int], str]) -> str:
    cost, is_alone = result.cost, len(result.agents) == 1
    facts = {
        "score" if is_alone else each: two_places(result[each].score) for each in result.agents
    }
    facts |= {"tasks": f"{len(result.tasks):,}", "seeds": f"{len(result.seeds):,}"}
    if is_alone:
        facts |= {"invalid answers": f"{result.invalid_share:.1%}", "calls": f"{cost.calls:,}"}
    sections = {
        "Scores": grid([_scores_plot(result)], "")
        + "".join(
            note(agent) * (not is_alone) + table(*scores_table(result, agent))
            for agent in result.agents
        ),
        "Comparison": table(*comparisons_table(result, by_task=True)),
        "Episodes that did not finish": table(*failures_table(result)),
        "Episodes": note("Each score leads to the episode's transcript.")
        + "".join(_episodes_table(result, agent, paths) for agent in result.agents),
        "Tasks": table(
            ["Task", "What it asks"],
            [[name, str(each.get("description", ""))] for name, each in manifest.tasks.items()],
        )
        + note("The raw results that set each task's scale:")
        + table(*scales_table(result)),
    }
    about = f"{METHOD} Townsfolk {manifest.versions['townsfolk']}, manifest {manifest.hash[:16]}."
    shown = {heading: body for heading, body in sections.items() if body}
    return page("Evaluation", ", ".join(result.agents), "", about, facts, shown)


def _episodes_table(result: Evaluation, agent: str, paths: dict[tuple[str, str, int], str]) -> str:
    def cell(task: str, seed: int) -> Link:
        episode = result[agent].episode(task, seed)
        text = episode.status if episode.score is None else two_places(episode.score)
        return Link(text, paths[agent, task, seed])

    rows: list[list[str | Link]] = [
        [str(seed), *(cell(task, seed) for task in result.tasks)] for seed in result.seeds
    ]
    return note(agent) * (len(result.agents) > 1) + table(["Seed", *result.tasks], rows)


def _scores_plot(result: Evaluation) -> Figure:
    agents, traces = result.agents[:MAX_AGENTS_DRAWN], list[Trace]()
    tasks, rows = [*result.tasks, *[OVERALL] * (len(result.tasks) > 1)], result.rows()
    for position, (agent, colour) in enumerate(zip(agents, cycle(PALETTE), strict=False)):
        own = [row for row in rows if row["agent"] == agent and row["task"] in tasks]
        offset = SPREAD * ((position + 0.5) / len(agents) - 0.5)
        margins = [row["high"] and row["high"] - row["score"] for row in own]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": label(agent),
                "x": [row["score"] for row in own],
                "y": [number + offset for number in range(len(own))],
                "error_x": {"array": margins, "width": 0, "thickness": 2},
                "marker": {"size": 9, "color": colour},
                "hovertemplate": "%{x:.2f}",
            }
        )
    upright = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    return figure(
        "Scores" + ", with 95% intervals" * (len(result.seeds) > 1),
        traces,
        ("Score: 0 is random, and 1 the reference", ""),
        height=FRAME_HEIGHT + len(tasks) * (ROW_HEIGHT + AGENT_HEIGHT * len(agents)),
        showlegend=len(agents) > 1,
        legend=LEGEND_ABOVE,
        shapes=[
            upright | {"x0": x, "x1": x, "line": {"color": colour, "width": 1}}
            for x, colour in ((0, DARK), (1, LIGHT_GREY))
        ],
        yaxis=rows_axis(tasks),
    )


def _episode_page(episode: TaskEpisode, result: Evaluation, folder: str) -> str:
    facts = {"score": two_places(episode.score)}
    if episode.raw is not None:
        facts |= {
            name: f"{value:.4g}" for name, value in {"raw": episode.raw, **episode.figures}.items()
        }
    facts["invalid answers"] = (
        f"{sum(turn.forfeited for turn in episode.turns)} of {len(episode.turns)}"
    )
    command = ["townsfolk", "episode", folder, episode.task, str(episode.seed), "--serve"]
    command += ["--agent", episode.agent] * (len(result.agents) > 1)
    sections = {
        "Transcript": "".join(_cards(episode)),
        "What the seed drew": table(
            ["Variable", "Value"], [[name, str(value)] for name, value in episode.variables.items()]
        ),
    }
    return page(
        episode.task,
        f"seed {episode.seed}, played by {episode.agent}",
        "",
        f"To watch it in the studio: {shlex.join(command)}" * (episode.raw is not None),
        facts,
        {heading: body for heading, body in sections.items() if body},
    )


def _cards(episode: TaskEpisode) -> Iterator[str]:
    if episode.error:
        yield card("It did not finish", [("error", episode.error)])
    for title, texts in episode._transcript():
        yield card(title, texts)
