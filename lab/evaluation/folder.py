"""An evaluation's manifest, and reading results back from it."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

from townsfolk.components.validation import validate
from townsfolk.lab.evaluation.episodes import TaskEpisode
from townsfolk.lab.evaluation.results import Evaluation, Scale
from townsfolk.lab.evaluation.tasks import Task
from townsfolk.lab.sweeps.fingerprints import hash_of
from townsfolk.lab.sweeps.folder import MANIFEST, SweepFolder
from townsfolk.lab.sweeps.jobs import JobResult, JobStatus
from townsfolk.minds.model.budget import Cost
from townsfolk.minds.model.seat import TurnRecord
from townsfolk.worlds.files import read_document, refuse

KIND = "evaluation"
_TURNS = TypeAdapter(list[TurnRecord])
_MISSING = JobResult(JobStatus.FAILED, "it did not finish, or its file is gone")


class Manifest(BaseModel):
    """What was run. It holds the tasks whole, so that a folder can be replayed anywhere."""

    format: Literal[1] = 1
    kind: Literal["evaluation"] = "evaluation"
    hash: str
    versions: dict[str, str]
    seeds: list[int]
    #: By agent and task, the key of each seed's episode.
    cells: dict[str, dict[str, list[str]]]
    scales: dict[str, Scale] = Field(default_factory=dict)
    tasks: dict[str, dict[str, Any]]


def is_evaluation(path: Path) -> bool:
    return (path / MANIFEST).is_file() and read_document(path / MANIFEST).get("kind") == KIND


def load_evaluation(folder: str | Path) -> Evaluation:
    """The results in a folder that `evaluate` wrote. It runs no code of yours, and no model."""
    manifest = read_manifest(Path(folder))
    return read_results(SweepFolder(folder, KIND), manifest, {})


def read_manifest(path: Path) -> Manifest:
    if not is_evaluation(path):
        raise refuse(path, "this is not the folder of an evaluation")
    return validate(Manifest, read_document(path / MANIFEST), str(path / MANIFEST))


def write_manifest(manifest: Manifest, folder: SweepFolder) -> None:
    """The agents of earlier runs stay in it, if they played the same tasks on the same scales."""
    earlier = read_manifest(folder.path) if is_evaluation(folder.path) else manifest
    others = {name: cells for name, cells in earlier.cells.items() if name not in manifest.cells}
    played = [
        each.model_dump(mode="json", exclude={"hash", "cells"}) for each in (earlier, manifest)
    ]
    if others and played[0] != played[1]:
        logging.getLogger("townsfolk").warning(
            "The tables in %s now leave out %s, who played other tasks or seeds. "
            "Their episodes are kept for a rerun.",
            folder.path,
            ", ".join(others),
        )
        others = {}
    cells = manifest.cells | others
    whole = manifest.model_dump(mode="json") | {"hash": hash_of(cells), "cells": cells}
    folder.write_json(MANIFEST, whole)


def read_results(
    folder: SweepFolder, manifest: Manifest, known: Mapping[str, JobResult]
) -> Evaluation:
    keys = (key for tasks in manifest.cells.values() for each in tasks.values() for key in each)
    found = {key: known.get(key) or folder.find(key) or _MISSING for key in keys if key.isalnum()}
    return results_of(manifest, found)


def results_of(
    manifest: Manifest, results: Mapping[str, JobResult], spent: Cost | None = None
) -> Evaluation:
    tasks = {name: Task(document) for name, document in manifest.tasks.items()}
    episodes = {
        (agent, task, seed): _episode(
            agent,
            tasks[task],
            seed,
            results.get(key, _MISSING),
            manifest.scales[task],
            manifest.seeds,
        )
        for agent, by_task in manifest.cells.items()
        for task, keys in by_task.items()
        for seed, key in zip(manifest.seeds, keys, strict=True)
    }
    return Evaluation(
        agents=list(manifest.cells),
        seeds=manifest.seeds,
        _tasks=tasks,
        _scales=manifest.scales,
        _episodes=episodes,
        spent=spent or Cost(),
    )


def _episode(
    agent: str, task: Task, seed: int, result: JobResult, scale: Scale, seeds: list[int]
) -> TaskEpisode:
    details, zero = result.details, np.mean(scale.random[: len(seeds)])
    raw = details.get("raw")
    return TaskEpisode(
        agent=agent,
        task=task.name,
        seed=seed,
        status=result.status.value,
        error=result.error,
        raw=raw,
        score=None if raw is None else float((raw - zero) / scale.gaps.mean()),
        figures=details.get("figures", {}),
        variables=details.get("variables", {}),
        cost=Cost(*(result.model.get(name, 0) for name in Cost._fields)),
        turns=_TURNS.validate_python(details.get("turns", [])),
        _task=task,
        _answers=details.get("answers", []),
    )
