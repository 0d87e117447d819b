"""What a run would cost, found by rehearsing it with a stand-in for the model."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.ecs.arrays import where
from townsfolk.minds import Mind
from townsfolk.minds.model import ArchetypeMind, ModelMind
from townsfolk.minds.model.budget import Cost
from townsfolk.minds.model.session import ModelSession
from townsfolk.minds.model.text_mind import options_of
from townsfolk.runtime.dry_run import StandIn
from townsfolk.simulation import Simulation, dry_run_copy
from townsfolk.systems.asking import MindNames, Minds
from townsfolk.systems.inputs import apply_inputs

#: Of more agents on one model, this many rehearse. The rest are taken to cost the same.
MOST_SAMPLED = 60
#: Later days are taken to cost what the last of these did.
DAYS_SAMPLED = 2


@dataclass(frozen=True)
class Estimate:
    calls: int
    tokens: int
    #: 0 unless the minds have prices.
    money: float


def estimate(sim: Simulation, ticks: int) -> Estimate:
    """The cost of some more ticks. No call is made, and `sim` is left as it is."""
    twin = dry_run_copy(sim)
    minds = twin.world[Minds]
    minds.others = {
        name: own for name, mind in minds.others.items() if (own := _stand_in_for(name, mind))
    }
    with twin.world.editing():
        apply_inputs(twin.world)
        scale = _thin_out(twin)
    day, total, a_day_ago = twin.ticks_in(days=1), Cost(), Cost()
    rehearsed = min(ticks, DAYS_SAMPLED * day) if scale else 0
    for tick in range(rehearsed):
        a_day_ago = total if tick == rehearsed - day else a_day_ago
        twin.step()
        for exchange in twin.world[ModelSession].latest:
            total = total.plus(exchange.cost, scale[exchange.model])
    total = total.plus(total.plus(a_day_ago, -1), (ticks - rehearsed) / day)
    return Estimate(round(total.calls), round(total.tokens), total.money)


def _stand_in_for(name: str, mind: Mind) -> Mind | None:
    """Minds of other kinds may cost something that is not known here, so the rules stand in."""
    if isinstance(mind, ArchetypeMind):
        return ArchetypeMind(_cheap(name, mind.mind))
    return _cheap(name, mind) if isinstance(mind, ModelMind) else None


def _cheap(name: str, mind: ModelMind) -> ModelMind:
    options = options_of(mind)
    options.update(concurrency=1, deferred=False)
    return ModelMind(StandIn(name), **options)


def _thin_out(sim: Simulation) -> dict[str, float]:
    """Leave a sample of each model's agents on it, and say how many each stands for."""
    minds, scale = sim.world[Agent].mind, {}
    for number, name in enumerate(sim.world[MindNames].names):
        mind, rows = sim.world[Minds].others.get(name), where(minds == number)
        if mind is not None and len(rows):
            stride = -(-len(rows) // MOST_SAMPLED) if isinstance(mind, ModelMind) else 1
            minds[np.setdiff1d(rows, rows[::stride])] = 0
            scale[name] = len(rows) / len(rows[::stride])
    return scale
