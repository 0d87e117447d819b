"""The inputs of an arm: reading them, trying them when planning, and finding the minds they name."""

from collections.abc import Iterable
from typing import Any

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.ids import OURS
from townsfolk.inputs.agents import AddAgent, SetMind
from townsfolk.simulation import Simulation
from townsfolk.systems.inputs import Input, InputKinds, apply_inputs

KIND = "input"
#: An input as an experiment gives it: the name of its class as `KIND`, and that class's fields.
Fields = dict[str, Any]


def is_a(kind: type[Input], fields: Fields) -> bool:
    return str(fields.get(KIND)).removeprefix(OURS) == kind.__name__


def parse_input(sim: Simulation, fields: Fields) -> Input:
    kinds = sim.world[InputKinds]
    if KIND not in fields:
        raise TownsfolkError(Problem(f'each needs its kind, such as {KIND} = "Tell"', "inputs"))
    if (kind := kinds.get(str(fields[KIND]))) is None:
        raise TownsfolkError(unknown("kind of input", str(fields[KIND]), kinds, "inputs"))
    if "after" in fields and "after" not in kind.model_fields:
        mend = "For a set time, give later = [{ after = { hours = 2 }, inputs = [...] }]."
        raise TownsfolkError(Problem(f"{kind.__name__} has no key 'after'", "inputs", mend=mend))
    return kind(**{key: value for key, value in fields.items() if key != KIND})


def submit_inputs(sim: Simulation, inputs: Iterable[Fields]) -> None:
    for fields in inputs:
        sim.submit(parse_input(sim, fields))


def try_inputs(sim: Simulation, inputs: Iterable[Fields]) -> list[Problem]:
    """Submit the inputs, and return the problems of those refused. A malformed input raises."""
    problems: list[Problem] = []
    for change in [parse_input(sim, fields) for fields in inputs]:
        try:
            sim.submit(change)
        except TownsfolkError as error:
            problems += error.problems
    return problems


def apply_waiting(sim: Simulation) -> None:
    """Apply the submitted inputs without a tick, so that later ones can refer to what they add."""
    with sim.world.editing():
        apply_inputs(sim.world)


def minds_named(sim: Simulation, inputs: Iterable[Fields]) -> set[str]:
    changes = (parse_input(sim, fields) for fields in inputs)
    return {each.mind for each in changes if isinstance(each, SetMind | AddAgent) and each.mind}
