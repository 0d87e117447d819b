"""Variables that are drawn for each episode. Expressions allow only arithmetic."""

import ast
import math
import operator
import random
import re
from collections.abc import Callable, Mapping
from copy import deepcopy
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    model_validator,
)
from simpleeval import DEFAULT_OPERATORS, EvalWithCompoundTypes, InvalidExpression

from townsfolk.components.numerals import as_number, as_range, looks_like_a_range
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import suggest
from townsfolk.worlds.readers.foreign import Foreign

Value = StrictBool | StrictInt | StrictFloat | StrictStr
MAX_NUMBER, MAX_EXPRESSION_LENGTH, MAX_TEXT_LENGTH, MAX_DIGITS = 10**15, 500, 10_000, 15
FUNCTIONS = ("randint", "choice", "min", "max", "abs", "round")
_ALLOWED_SYNTAX = (
    *(ast.Expression, ast.Constant, ast.Name, ast.Load, ast.Call, ast.List, ast.Tuple, ast.IfExp),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow),
    *(
        ast.UnaryOp,
        ast.UAdd,
        ast.USub,
        ast.Not,
        ast.BoolOp,
        ast.And,
        ast.Or,
        ast.Compare,
        ast.cmpop,
    ),
)
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
Bounded = Annotated[int | float, Field(ge=-MAX_NUMBER, le=MAX_NUMBER), BeforeValidator(as_number)]


def _value_or_table(given: Any, depth: int = 2) -> Any:
    """A table may hold an agent's values, so it is as deep as they are. Its keys are sorted."""
    if isinstance(given, dict) and depth:
        return {str(k): _value_or_table(given[k], depth - 1) for k in sorted(given, key=str)}
    if not isinstance(given, str | int | float):
        raise ValueError("it must be a number, a text, or a table of them by name")
    return _bounded(given.strip() if isinstance(given, str) else given)


Drawn = Annotated[Any, BeforeValidator(_value_or_table)]


class Range(Foreign):
    """Numbers from `min` to `max`, both included, in steps of `step`."""

    min: Bounded
    max: Bounded
    step: Annotated[int | float, Field(ge=1e-9, le=MAX_NUMBER), BeforeValidator(as_number)] = 1

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.max < self.min:
            raise ValueError("max is below min")
        return self

    def draw(self, rng: random.Random) -> float:
        steps = math.floor(round((self.max - self.min) / self.step, 9))
        return round(self.min + rng.randint(0, steps) * self.step, 9)


class Variable(Foreign):
    """A range, choices, a shuffle or an expression. A plain value is a constant, or a range in words."""

    range: Annotated[Range | None, BeforeValidator(as_range)] = None
    choice: Annotated[list[Drawn], Field(min_length=1)] | None = None
    #: A table whose values are dealt out among its keys.
    shuffle: Annotated[dict[str, Drawn], Field(min_length=1)] | None = None
    expr: Annotated[str, Field(max_length=MAX_EXPRESSION_LENGTH)] | None = None
    #: A constant text that was probably meant as a range.
    unread_range: str = ""

    @model_validator(mode="before")
    @classmethod
    def _plain_value(cls, given: Any) -> Any:
        if isinstance(given, str) and isinstance(as_range(given), dict):
            return {"range": given}
        if isinstance(given, str) and looks_like_a_range(given):
            return {"choice": [given], "unread_range": given}
        return {"choice": [given]} if isinstance(given, str | int | float) else given

    @model_validator(mode="after")
    def _check_one_kind(self) -> Self:
        if [self.range, self.choice, self.shuffle, self.expr].count(None) != 3:
            raise ValueError("give exactly one of range, choice, shuffle and expr")
        return self

    @property
    def is_table(self) -> bool:
        return bool(self.shuffle) or any(isinstance(each, dict) for each in self.choice or ())

    def draw(self, rng: random.Random) -> Any:
        """For any kind but an expression."""
        if self.shuffle:
            keys = sorted(self.shuffle)
            dealt = rng.sample([self.shuffle[key] for key in keys], len(keys))
            return deepcopy(dict(zip(keys, dealt, strict=True)))
        return self.range.draw(rng) if self.range else deepcopy(rng.choice(self.choice or ()))


class Variables:
    """A config's variables. Raises if an expression is not arithmetic over the others."""

    def __init__(self, variables: Mapping[str, Variable], file: str, keep_order: bool) -> None:
        self._variables, self._file, self._trees = variables, file, dict[str, ast.expr]()
        problems = []
        for name, variable in variables.items():
            try:
                if variable.expr is not None:
                    self._trees[name] = _parse(name, variable.expr, variables)
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                problems.append(self._problem(name, error))
        if problems:
            raise TownsfolkError(*problems)
        #: The names, in the order in which they are drawn.
        self.order = self._ordered(keep_order)

    def draw(self, rng: random.Random) -> dict[str, Any]:
        values: dict[str, Any] = {}
        evaluator = EvalWithCompoundTypes(_OPERATORS, _functions(rng), values)
        for name in self.order:
            variable = self._variables[name]
            try:
                if variable.expr is None:
                    drawn = variable.draw(rng)
                else:
                    drawn = evaluator.eval(variable.expr, previously_parsed=self._trees[name])
                values[name] = drawn if isinstance(drawn, dict) else _bounded(drawn)
            except (InvalidExpression, ArithmeticError, ValueError, TypeError, IndexError) as error:
                raise TownsfolkError(self._problem(name, error)) from None
        return values

    def _ordered(self, keep_order: bool) -> list[str]:
        """Each comes as soon as those that it uses are drawn. Otherwise they go by name.

        All share one random stream, so this keeps the draws the same when keys are sorted.
        """
        uses = {name: _variables_in(tree) for name, tree in self._trees.items()}
        graph = TopologicalSorter({name: sorted(uses.get(name, ())) for name in self._variables})
        try:
            graph.prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            problem = ValueError(f"it depends on itself: {' uses '.join(circle)}")
            raise TownsfolkError(self._problem(circle[0], problem)) from None
        written, order, ready = list(self._variables), list[str](), list[str]()
        while graph.is_active():
            ready += graph.get_ready()
            ready.sort(key=written.index if keep_order else lambda n: (not uses.get(n), n))
            order.append(ready.pop(0))
            graph.done(order[-1])
        return order

    def _problem(self, name: str, error: BaseException) -> Problem:
        message = (
            f"it cannot be read: {error.msg}" if isinstance(error, SyntaxError) else str(error)
        )
        return Problem(message or "it is nested too deeply", f"variables.{name}", self._file)


def fill_placeholders(prompt: str, values: Mapping[str, Any]) -> str:
    """Replace each `{name}` with its value. Other text in braces stays as it is."""
    return _PLACEHOLDER.sub(lambda found: str(values.get(found[1].strip(), found[0])), prompt)


def placeholders(prompt: str) -> set[str]:
    return {name.strip() for name in _PLACEHOLDER.findall(prompt)}


def _parse(own: str, expression: str, variables: Mapping[str, Variable]) -> ast.expr:
    tree = ast.parse(expression.strip(), mode="eval").body
    for node in ast.walk(tree):
        if not isinstance(node, _ALLOWED_SYNTAX):
            raise ValueError(
                f"{type(node).__name__.lower()} is not allowed: use arithmetic, {', '.join(FUNCTIONS)}"
            )
    used = _variables_in(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            kind, known = ("variable", variables) if node.id in used else ("function", FUNCTIONS)
            if node.id not in known:
                others = (name for name in known if name != own)
                message = f"there is no {kind} {node.id!r}. {suggest(node.id, others)}"
                raise ValueError(message.rstrip(". "))
    for name in sorted(used):
        if variables[name].is_table:
            raise ValueError(f"{name!r} is a table, which an expression cannot use")
    return tree


def _variables_in(tree: ast.expr) -> set[str]:
    """A variable may have the name of a function, such as `max`."""
    called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called}


def _bounded(value: Any) -> Any:
    if not isinstance(value, str | int | float):
        raise ValueError(f"it must give a number or a text, not a {type(value).__name__}")
    if len(value) > MAX_TEXT_LENGTH if isinstance(value, str) else not abs(value) <= MAX_NUMBER:
        raise ValueError(
            f"it goes past the limit of {MAX_NUMBER:.0e}, or of {MAX_TEXT_LENGTH:,} characters"
        )
    return value


def _on_numbers(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def checked(left: Any, right: Any) -> Any:
        if not isinstance(left, int | float) or not isinstance(right, int | float):
            raise ValueError("this arithmetic takes numbers")
        return _bounded(operation(_bounded(left), _bounded(right)))

    return checked


def _power(base: float, exponent: float) -> Any:
    if base and exponent * math.log10(abs(base)) > MAX_DIGITS:
        raise ValueError(f"the power goes past the limit of {MAX_NUMBER:.0e}")
    return base**exponent


def _round(number: float, digits: int | None = None) -> float:
    if digits is not None and abs(digits) > MAX_DIGITS:
        raise ValueError(f"round takes up to {MAX_DIGITS} digits")
    return round(number, digits)


def _functions(rng: random.Random) -> dict[str, Callable[..., Any]]:
    def randint(low: float, high: float) -> int:
        if math.ceil(_bounded(low)) > math.floor(_bounded(high)):
            raise ValueError(f"there is no whole number from {low} to {high}")
        return rng.randint(math.ceil(low), math.floor(high))

    return dict(zip(FUNCTIONS, (randint, rng.choice, min, max, abs, _round), strict=True))


_OPERATORS = DEFAULT_OPERATORS | {
    ast.Add: lambda left, right: _bounded(left + right),
    ast.Mult: _on_numbers(operator.mul),
    ast.Mod: _on_numbers(operator.mod),
    ast.Pow: _on_numbers(_power),
}
