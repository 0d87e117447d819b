"""The job that plays one episode in any process, and the key under which its result is kept."""

import hashlib
import traceback
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from townsfolk.ecs import TownsfolkError
from townsfolk.lab.evaluation.players import Player
from townsfolk.lab.evaluation.playing import Played, play
from townsfolk.lab.evaluation.tasks import FORMAT, Task
from townsfolk.lab.sweeps.fingerprints import hash_of
from townsfolk.lab.sweeps.jobs import JobResult, JobStatus, ModelQuota, PlannedJob, versions
from townsfolk.lab.sweeps.planning import KEY_LENGTH
from townsfolk.lab.sweeps.user_functions import UserFunctions
from townsfolk.minds.model.templates import tokens_in
from townsfolk.records import journal

_LAYERS_THAT_PLAY = ("", ".ecs", ".components", ".minds", ".systems", ".worlds", ".lab")
FRAMES_SHOWN = 3


@dataclass(frozen=True)
class EpisodeRecipe:
    """One player at one task."""

    task: Task
    #: Its key among the minds of the user's functions.
    player: str
    models: list[str]
    #: A baseline costs nothing, and keeps no transcript.
    is_baseline: bool

    def run(
        self, seed: int, start: bytes, functions: UserFunctions, quota: ModelQuota
    ) -> JobResult:
        quota = ModelQuota() if self.is_baseline else quota
        try:
            mind = quota.share_with(Player(functions.minds[self.player]).mind(seed))
            played = play(self.task, seed, mind, quota.store)
        except TownsfolkError:
            raise
        except Exception as error:
            return JobResult(JobStatus.FAILED, _with_traceback(error))
        return JobResult(model=played.usage, details=self._details(played))

    def _details(self, played: Played) -> dict[str, Any]:
        seat = played.seat
        replies = (reply for turn in seat.turns for reply in turn.replies)
        details = {"raw": played.raw, "reply_tokens": sum(map(tokens_in, replies))}
        transcript = {
            "figures": played.figures,
            "variables": played.variables,
            "turns": list(map(asdict, seat.turns)),
            "answers": [answer and journal.encode(answer) for answer in seat.answers],
        }
        kept = details if self.is_baseline else details | transcript
        return dict(to_jsonable_python(kept, inf_nan_mode="strings"))


def episode_jobs(recipe: EpisodeRecipe, seeds: list[int]) -> list[PlannedJob[EpisodeRecipe]]:
    """The recipe's `player` is a hash of its code, so a changed agent plays again."""
    played = [recipe.task.document, recipe.player, recipe.is_baseline]
    whole = hash_of([FORMAT, versions(), _engine_hash(), *played])
    return [PlannedJob(hash_of([whole, seed])[:KEY_LENGTH], recipe, seed) for seed in seeds]


def _with_traceback(error: Exception) -> str:
    """With the agent's own frames, if it has any."""
    calls = list(traceback.walk_tb(error.__traceback__))
    own = [
        each for each in calls if not each[0].f_globals.get("__name__", "").startswith("townsfolk.")
    ]
    frames = traceback.StackSummary.extract((own or calls)[-FRAMES_SHOWN:]).format()
    text = f"{type(error).__name__}: {error!s:.1000}\n{''.join(frames)}".strip()
    return text.encode(errors="replace").decode()


@cache
def _engine_hash() -> str:
    """Baselines outlive a process, and the engine may change while its version stays."""
    digest = hashlib.sha256()
    for layer in _LAYERS_THAT_PLAY:
        folder = Path(str(files(f"townsfolk{layer}")))
        for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.toml")]):
            digest.update(path.read_bytes())
    return digest.hexdigest()
