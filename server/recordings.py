"""The workspace's recorded runs. A saved run is a recording of one moment."""

import re
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, Field

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.minds.model.session import ModelSession
from townsfolk.records.errors import writing
from townsfolk.records.folder import MANIFEST, SCENARIO
from townsfolk.runs.run import Run
from townsfolk.server.errors import ConflictError
from townsfolk.server.workspace import Workspace
from townsfolk.server.world_files import SUFFIXES
from townsfolk.simulation import Simulation
from townsfolk.worlds.files import read_document
from townsfolk.worlds.loading import PROMPTS, bundled_names

LONGEST_NAME = 50
_NAME = re.compile(r"\w([\w ,.'()-]*[\w)])?")


class Recorded(BaseModel):
    """A recorded or saved run of the workspace."""

    name: str
    world: str
    seed: int
    agents: int
    first_tick: int
    last_tick: int = Field(description="Of a saved run, it is the same as `first_tick`.")
    time: datetime = Field(description="The world's time at its end.")
    written: datetime = Field(description="The real time at which it was begun or saved.")


def recordings_in(workspace: Workspace) -> list[Recorded]:
    """The newest first. One that cannot be read is left out."""
    found = []
    for manifest in workspace.root.glob(f"*/{MANIFEST}"):
        with suppress(TownsfolkError, OSError):
            found.append(_describe(Run(workspace.recording(manifest.parent.name))))
    return sorted(found, key=lambda each: each.written, reverse=True)


def save(sim: Simulation, root: Path, name: str, *, replace: bool) -> None:
    """With `replace`, it takes the place of a saved run, but never of one that has ticks."""
    path = root / _checked(name)
    if path.is_symlink() or (path.exists() and not (replace and _is_saved_run(path))):
        message = f"the workspace has something called {name!r} already"
        raise ConflictError(Problem(message, "name", mend="Give another name."))
    journal = sim.world[ModelSession].journal
    store = journal.store
    with writing(path), tempfile.TemporaryDirectory(prefix=".saving-", dir=root) as holder:
        try:
            sim.record(Path(holder) / "new").close()
        finally:
            journal.store = store
        if path.exists():
            path.rename(Path(holder) / "old")
        (Path(holder) / "new").rename(path)


def _checked(name: str) -> str:
    if not _NAME.fullmatch(name) or len(name) > LONGEST_NAME:
        message = f"a name is up to {LONGEST_NAME} letters, digits, spaces and hyphens"
        raise TownsfolkError(Problem(message, "name"))
    if name.lower() in (*bundled_names(), PROMPTS) or name.lower().endswith(SUFFIXES):
        message = f"{name!r} would be taken for a world or a part of one"
        raise TownsfolkError(Problem(message, "name", mend="Give another name."))
    return name


def _is_saved_run(path: Path) -> bool:
    with suppress(TownsfolkError):
        return (run := Run(path)).ticks == run.manifest.first_tick
    return False


def _describe(run: Run) -> Recorded:
    first, last = run.manifest.first_tick, run.ticks
    if not (began := list(run.rows("totals", first, first))):
        raise TownsfolkError("its log has no beginning")
    ends = [row.data["until"] for row in run.rows("ticks", last - 1, last - 1)]
    return Recorded(
        name=run.path.name,
        world=read_document(run.path / SCENARIO).get("name", ""),
        seed=run.manifest.seed,
        agents=began[0].data["agents"],
        first_tick=first,
        last_tick=last,
        time=ends[0] if ends else began[0].data["time"],
        written=datetime.fromtimestamp((run.path / SCENARIO).stat().st_mtime, UTC),
    )
