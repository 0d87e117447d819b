"""Sweep cells that run a negotiation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from townsfolk.cost_estimate import Estimate, _cheap, _stand_in_for
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.lab.negotiation import Results, load_negotiation, negotiate
from townsfolk.lab.negotiation.checking import config_warnings
from townsfolk.lab.negotiation.unknown_keys import unknown_keys
from townsfolk.lab.sweeps.arms import Arm, deep_merge
from townsfolk.lab.sweeps.experiment import Experiment
from townsfolk.lab.sweeps.jobs import JobResult, ModelOptions, ModelQuota
from townsfolk.lab.sweeps.metrics import Measure, Values, flattened, values_from
from townsfolk.lab.sweeps.towns import model_name
from townsfolk.lab.sweeps.user_functions import UserFunctions
from townsfolk.minds import Mind
from townsfolk.minds.model import ModelMind
from townsfolk.minds.model.exchange import Usage
from townsfolk.systems.asking import MODEL, RULES
from townsfolk.worlds.schema.minds import ModelSpec

DRY_RUN_EPISODES = 5


@dataclass(frozen=True)
class NegotiationRecipe:
    """The `Recipe` of a negotiation cell."""

    config: dict[str, Any]
    episodes: int
    trials: int
    prompts: dict[str, dict[str, str]]
    manner: ModelOptions
    #: Empty if the rules play.
    models: list[str]
    metrics: list[Measure]
    #: The user's mind, if it plays. It takes every seat.
    minds: tuple[str, ...] = ()

    def run(
        self, seed: int, start: bytes, functions: UserFunctions, quota: ModelQuota
    ) -> JobResult:
        mind = quota.mind(self.manner, self.models[0]) if self.models else None
        results = self._play(seed, functions, mind, self._seats(seed, functions, quota))
        figures = _figures(results)
        values = {measure.title: measure.among(figures) for measure in self.metrics}
        values |= {
            name: values_from(function(results), name)
            for name, function in functions.metrics.items()
        }
        return JobResult(
            values=values, model=results.model, stand_in_share=results.figures()["stand_in_share"]
        )

    def estimate(self, seed: int, functions: UserFunctions, quota: ModelQuota) -> Estimate:
        dry_run = replace(self, episodes=min(self.episodes, DRY_RUN_EPISODES))
        seats = {n: _stand_in_for(n, m) for n, m in self._seats(seed, functions, quota).items()}
        if not (self.models or any(seats.values())):
            return Estimate(0, 0, 0)
        mind = _cheap(MODEL, quota.mind(self.manner)) if self.models else None
        usage = dry_run._play(seed, functions, mind, seats).model
        scale = self.episodes / dry_run.episodes
        return Estimate(
            round(usage["calls"] * scale), round(usage["tokens"] * scale), usage["money"] * scale
        )

    def _seats(self, seed: int, functions: UserFunctions, quota: ModelQuota) -> dict[str, Mind]:
        return {
            agent: quota.share_with(functions.mind(name, seed))
            for name in self.minds
            for agent in load_negotiation(self.config).agents
        }

    def _play(
        self,
        seed: int,
        functions: UserFunctions,
        mind: ModelMind | None,
        seats: Mapping[str, Mind | None],
    ) -> Results:
        return negotiate(
            self.config,
            self.episodes,
            seed,
            mind=mind,
            seats=seats,
            prompts=self.prompts,
            utilities=functions.utilities,
            trials=self.trials,
        )


class NegotiationSubject:
    """Builds and validates the recipes of an experiment on a negotiation."""

    def __init__(self, experiment: Experiment, file: str, functions: UserFunctions) -> None:
        self._functions = functions
        self._experiment, source = experiment, experiment.negotiation
        if not (isinstance(source, str | Path | dict) or hasattr(source, "document")):
            raise TownsfolkError(Problem("give the path of a config", "negotiation"))
        self._config = load_negotiation(
            Path(file).parent / source if isinstance(source, str | Path) else source
        )
        self.name = self._config.name
        self.warnings: list[Problem] = []

    def warm_up(self) -> None:
        return None

    def recipe(self, arm: Arm) -> NegotiationRecipe:
        whole = arm.whole
        config = load_negotiation(self._apply_changes(whole.config))
        mind = whole.mind or (MODEL if whole.model else RULES)
        if mind not in (known := (RULES, MODEL, *self._functions.minds)):
            raise TownsfolkError(unknown("mind", mind, known, "mind"))
        if mind == RULES and not config.has_deals:
            message = "this config has no price limits or issues, so it needs a model"
            raise TownsfolkError(
                Problem(message, "mind", mend='Give mind = "model".'), *unknown_keys(config)
            )
        episodes = whole.episodes or config.spec.num_runs
        self.warnings += config_warnings(config, 0, episodes, self._functions.utilities)
        return NegotiationRecipe(
            config.document,
            episodes,
            whole.trials,
            whole.prompts,
            ModelOptions.of(whole),
            [model_name(ModelSpec(name=whole.model))] if mind == MODEL else [],
            self._experiment.metrics,
            (mind,) if mind in self._functions.minds else (),
        )

    def check_metrics(self, recipes: list[NegotiationRecipe]) -> None:
        recipe = recipes[0]
        figures = _figures(Results(load_negotiation(recipe.config), 0, model=Usage().summary()))
        for measure in recipe.metrics:
            if measure.figure is None:
                raise TownsfolkError("a negotiation has figures, and no columns")
            if not measure.among(figures) and measure.if_absent is None:
                raise TownsfolkError(unknown("figure", measure.figure, figures))

    def _apply_changes(self, changes: dict[str, Any]) -> dict[str, Any]:
        """The same changes work for a flat config and a wrapped one."""
        document, spec = self._config.document, type(self._config.spec)
        # A config may have unknown keys, but a change to one would silently do nothing.
        if unknown_names := [key for key in changes if key not in spec.model_fields]:
            raise TownsfolkError(unknown("key", unknown_names[0], spec.model_fields, "config"))
        if "config" in document:
            changes = {key: changes[key] for key in changes if key in document} | {
                "config": changes
            }
        changed: dict[str, Any] = deep_merge(document, changes)
        return changed


def _figures(results: Results) -> Values:
    return dict(flattened({**results.figures(), "model": results.model}))
