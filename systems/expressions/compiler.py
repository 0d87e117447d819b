"""From the text of an expression to a function of a batch. Whatever is not listed here is refused."""

import ast
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from townsfolk.components.programs import (
    AGENT,
    OF_AGENT,
    PLACE,
    TARGET,
    WORLD,
    Formula,
    Scope,
    Type,
    TypedName,
)
from townsfolk.components.things import label_key
from townsfolk.ecs import NONE, Array, Problem, TownsfolkError
from townsfolk.ecs.errors import NEEDS_EXTENSION, suggest
from townsfolk.systems.expressions import functions
from townsfolk.systems.expressions.batch import Batch, Node, Vocabulary, numbers_in
from townsfolk.systems.expressions.fields import (
    Holder,
    fault,
    field_of,
    known,
    named_agent,
    named_place,
)
from townsfolk.systems.expressions.labels import label_texts

LONGEST, DEEPEST, HIGHEST_POWER, MOST_REMEMBERED = 2000, 50, 100, 1000
HOLDERS = (AGENT, TARGET, PLACE, WORLD)
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_COMPARISONS: dict[type, Callable[..., Any]] = {
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u2212\u00a0\u3000", "\"\"''-  ")


def evaluate(formula: Formula, batch: Batch) -> Array:
    """One value for each entry of a batch."""
    formula.compiled = formula.compiled or compile_formula(batch.world[Vocabulary], formula)
    return values(formula.compiled, batch)


def evaluate_text(text: str, batch: Batch, scope: Scope, type_: Type | None = None) -> Array:
    """For an expression that is not known beforehand. Labels come as text."""
    recent = batch.world[Vocabulary].recent
    if len(recent) > MOST_REMEMBERED:
        recent.clear()
    formula = recent.setdefault((text, scope, type_), Formula(text, str(text)[:60], scope, type_))
    found = evaluate(formula, batch)
    if formula.compiled.type is not Type.LABEL:
        return found
    texts = label_texts(batch.world, found)
    return np.array([texts.get(key, "") for key in found.tolist()], object)


def values(node: Node, batch: Batch) -> Array:
    if isinstance(node.constant, float):
        return np.full(len(batch), node.constant)
    with np.errstate(all="ignore"):
        found = node.evaluate(batch)
    dtype = bool if node.type is Type.FLAG else float
    return (
        found.astype(dtype)
        if np.shape(found) == (len(batch),)
        else np.full(len(batch), found, dtype)
    )


def compile_formula(vocabulary: Vocabulary, formula: Formula) -> Node:
    try:
        compiler = Compiler(vocabulary, formula.scope, formula.field)
        node = compiler.expression(formula.text, formula.type)
        for label in node.labels or () if formula.labels and node.literal else ():
            known("such label as", label, formula.labels)
        return node
    except TownsfolkError as error:
        raise TownsfolkError(*(replace(p, field=formula.field) for p in error.problems)) from None


def parse(text: str) -> ast.expr:
    if len(text) > LONGEST:
        raise fault(f"an expression has at most {LONGEST:,} characters")
    try:
        tree = ast.parse(
            " ".join(text.translate(_TYPOGRAPHY).splitlines()).strip(), mode="eval"
        ).body
    except (RecursionError, MemoryError):
        raise fault(f"it is nested more than {DEEPEST} deep") from None
    except (SyntaxError, ValueError) as error:
        mend = 'Compare with ==, join with `and`, and write a name with spaces as agent["my name"].'
        raise fault(f"{text[:60]!r} cannot be read: {getattr(error, 'msg', error)}", mend) from None
    level: list[ast.AST] = [tree]
    for _ in range(DEEPEST):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise fault(f"it is nested more than {DEEPEST} deep", "Keep a part of it in a variable.")
    return tree


class Compiler:
    def __init__(self, vocabulary: Vocabulary, scope: Scope, stream: str) -> None:
        self.vocabulary, self.scope, self.stream = vocabulary, scope, stream

    def expression(self, text: str | float | bool, wanted: Type | None) -> Node:
        return self._typed(parse(text) if isinstance(text, str) else ast.Constant(text), wanted)

    def holder(self, tree: ast.expr) -> Holder:
        match tree:
            case ast.Name(name) if (name := name.casefold()) == WORLD:
                return Holder(WORLD, lambda batch: np.zeros(1, np.int64))
            case ast.Name(name) if (name := name.casefold()) in HOLDERS:
                self._require_in_scope(name)
                kind = PLACE if name == PLACE else AGENT
                return Holder(kind, partial(numbers_in, holder=name), kind == AGENT)
            case ast.Subscript(ast.Name("agents"), ast.Constant(str(name))):
                return named_agent(self.vocabulary, name)
            case ast.Subscript(ast.Name("places"), ast.Constant(str(address))):
                return named_place(self.vocabulary, address)
        text = ast.unparse(tree)
        raise fault(f"{text} is not an agent, a place or the world", suggest(text, HOLDERS))

    def _typed(self, tree: ast.expr, wanted: Type | None) -> Node:
        node = self._node(tree)
        if wanted is None or wanted is node.type:
            return node
        if (wanted, node.type) == (Type.NUMBER, Type.FLAG):
            return _combined(Type.NUMBER, lambda flag: flag * 1.0, node)
        text = ast.unparse(tree)
        like = f"{text} > 0" if node.type is Type.NUMBER else f'{text} == "..."'
        mend = {
            Type.FLAG: f"Compare it, as in: {like}",
            Type.LABEL: "Put a label in quotes.",
            Type.NUMBER: "A label takes only == and !=. A time is a number, as in: hour > 8.5",
        }[wanted]
        raise fault(f"{text} is {node.type}, where {wanted} is needed", mend)

    def _node(self, tree: ast.expr) -> Node:
        match tree:
            case ast.Constant(bool() | int() | float() | str() as value):
                if isinstance(value, str):
                    self.vocabulary.literals[label_key(value)] = value
                return _constant(value)
            case ast.Name(name):
                return self._name(name.casefold())
            case ast.Attribute() | ast.Subscript():
                owner, name = split(tree)
                if isinstance(owner, ast.Attribute):
                    return field_of(self.vocabulary, self.holder(owner.value), owner.attr, name)
                return field_of(self.vocabulary, self.holder(owner), name, None)
            case ast.UnaryOp(ast.Not(), operand):
                return _combined(Type.FLAG, np.logical_not, self._typed(operand, Type.FLAG))
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return _combined(Type.NUMBER, _OPERATORS[type(op)], *self._numbers([operand]))
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return self._arithmetic(op, *self._numbers([left, right]))
            case ast.BoolOp(op, operands):
                join = np.logical_and if isinstance(op, ast.And) else np.logical_or
                return _joined(join, [self._typed(each, Type.FLAG) for each in operands])
            case ast.Compare(left, ops, others):
                pairs = zip([left, *others], ops, others, strict=False)
                return _joined(np.logical_and, [self._comparison(*each) for each in pairs])
            case ast.IfExp(test, body, orelse):
                yes = self._node(body)
                return _choice(self._typed(test, Type.FLAG), yes, self._typed(orelse, yes.type))
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, arguments, f"{self.stream} {tree.lineno} {tree.col_offset}")
        mend = "Use + - * / // % **, comparisons, and, or, not, if ... else, and functions by name."
        raise fault(f"{ast.unparse(tree)[:60]} is not allowed in an expression", mend)

    def _name(self, name: str) -> Node:
        if name in ("true", "false"):
            return _constant(name == "true")
        if name in functions.TIME:
            return functions.TIME[name]
        if name in HOLDERS:
            present = self.holder(ast.Name(name)).numbers
            return Node(Type.FLAG, lambda batch: present(batch) != NONE)
        if given := next((each for each in self.scope if each == name), None):
            type_, labels = Type.NUMBER, None
            if isinstance(given, TypedName):
                type_, labels = given.type, given.labels
            self.vocabulary.literals |= {label_key(label): label for label in labels or ()}
            return Node(type_, lambda batch: batch.values[name], labels=labels)
        quantities = self.vocabulary.quantities
        whole = {n: f"{v.per}.{n}" for n, v in quantities.variables.items()}
        whole |= {n: f"agent.{n}" for n in (*quantities.things, *self.vocabulary.attributes)}
        near = suggest(name, [*sorted(self.scope), WORLD, *functions.TIME, *whole.values()])
        mend = f"Did you mean {whole[name]}?" if name in whole else near
        raise fault(f"there is no {name!r} here", mend or "Put a label in quotes.")

    def _require_in_scope(self, name: str) -> None:
        if name not in self.scope:
            here = ", ".join(each for each in HOLDERS if each in self.scope | {WORLD})
            raise fault(
                f"there is no {name} here", f'Use {here}, agents["NAME"] or places["ADDRESS"].'
            )

    def _numbers(self, trees: list[ast.expr]) -> list[Node]:
        return [self._typed(tree, Type.NUMBER) for tree in trees]

    def _arithmetic(self, op: ast.operator, left: Node, right: Node) -> Node:
        if isinstance(op, ast.Pow) and abs(float(right.constant or 0)) > HIGHEST_POWER:
            raise fault(f"a power goes up to {HIGHEST_POWER}", "Use a smaller one.")
        return _combined(Type.NUMBER, _OPERATORS[type(op)], left, right)

    def _comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Node:
        if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.Tuple | ast.List):
            each = [self._comparison(left, ast.Eq(), item) for item in right.elts]
            found = _joined(np.logical_or, [_constant(False), *each])
            return found if isinstance(op, ast.In) else _combined(Type.FLAG, np.logical_not, found)
        if type(op) not in _COMPARISONS:
            raise fault("this is no comparison", 'Use == != < <= > >=, or `in ("a", "b")`.')
        if not isinstance(op, ast.Eq | ast.NotEq):
            return _combined(Type.FLAG, _COMPARISONS[type(op)], *self._numbers([left, right]))
        one, other = self._node(left), self._node(right)
        if (one.type is Type.LABEL) != (other.type is Type.LABEL):
            mend = "A label can only be compared with a label, which is written in quotes."
            raise fault(
                f"{ast.unparse(left)} is {one.type}, and {ast.unparse(right)} {other.type}", mend
            )
        for label, field in ((one.constant, other), (other.constant, one)):
            if isinstance(label, str) and field.labels is not None and not field.literal:
                known("such label as", label, field.labels)
        return _combined(Type.FLAG, _COMPARISONS[type(op)], one, other)

    def _call(self, name: str, arguments: list[ast.expr], stream: str) -> Node:
        if function := self.vocabulary.functions.get(name):
            return functions.users_function(name, function, self._numbers(arguments))
        match name.casefold(), arguments:
            case name, _ if name in functions.ARITHMETIC:
                least, most, function = functions.ARITHMETIC[name]
                if least <= len(arguments) <= most:
                    return _combined(Type.NUMBER, function, *self._numbers(arguments))
            case "random", [] | [_, _]:
                return functions.random_draw(stream, self._numbers(arguments))
            case "count", [] | [_]:
                return functions.aggregate("count", None, self._each(arguments, 0, Type.FLAG))
            case "sum" | "mean" as name, [_] | [_, _]:
                value, among = (
                    self._each(arguments, 0, Type.NUMBER),
                    self._each(arguments, 1, Type.FLAG),
                )
                return functions.aggregate(name, value, among)
            case "feeling", [one, other] if {self.holder(one).kind, self.holder(other).kind} == {
                AGENT
            }:
                return functions.feeling(self.holder(one), self.holder(other))
            case "inside", [who, ast.Constant(str(part))] if self.holder(who).kind != WORLD:
                return functions.inside(self.vocabulary, self.holder(who), part)
        if name.casefold() in functions.NAMES:
            raise fault(
                f"these are not the arguments of {name}", f"Write {_USAGE.get(name, name + '(x)')}."
            )
        near = suggest(name, [*functions.NAMES, *self.vocabulary.functions])
        problem = f"there is no function {name!r}, so {NEEDS_EXTENSION} add it"
        raise TownsfolkError(Problem(problem, mend=near))

    def _each(self, arguments: list[ast.expr], index: int, type_: Type) -> Node | None:
        """An argument of an aggregate, in which `agent` is each agent in turn."""
        inner = Compiler(self.vocabulary, OF_AGENT, self.stream)
        return inner._typed(arguments[index], type_) if index < len(arguments) else None


_USAGE = {
    "min": "min(a, b)",
    "max": "max(a, b)",
    "random": "random() or random(low, high)",
    "count": "count(condition)",
    "sum": "sum(value) or sum(value, condition)",
    "mean": "mean(value) or mean(value, condition)",
    "feeling": "feeling(agent, target)",
    "inside": 'inside(agent, "ADDRESS")',
}


def split(tree: ast.expr) -> tuple[ast.expr, str]:
    """`owner.name` or `owner["name"]`, as its two parts."""
    match tree:
        case ast.Attribute(owner, name) | ast.Subscript(owner, ast.Constant(str(name))):
            return owner, name
    raise fault(
        f"{ast.unparse(tree)} is not a name", 'Write one like agent.coin or agent["loose bar"].'
    )


def _constant(value: bool | float | str) -> Node:
    if isinstance(value, str):
        return Node(Type.LABEL, lambda batch: label_key(value), value, [value], True)
    if isinstance(value, bool):
        return Node(Type.FLAG, lambda batch: value, value)
    if not abs(value) < 1e300 or math.isnan(value):
        raise fault("it gives a number that is too large, or none", "Is something divided by 0?")
    return Node(Type.NUMBER, lambda batch: float(value), float(value))


def _combined(type_: Type, function: Callable[..., Any], *parts: Node) -> Node:
    """A function of some parts. If they are constant, so is it, and it is worked out now."""
    getters = [part.evaluate for part in parts]
    if type_ is Type.LABEL or any(part.constant is None for part in parts):
        return Node(type_, lambda batch: function(*[get(batch) for get in getters]))
    with np.errstate(all="ignore"):
        value = function(*[get(None) for get in getters])  # type: ignore[arg-type]
    return _constant(bool(value) if type_ is Type.FLAG else float(value))


def _choice(test: Node, yes: Node, no: Node) -> Node:
    node = _combined(yes.type, np.where, test, yes, no)
    if yes.type is not Type.LABEL:
        return node
    # One side may be any label. Those of the other must still be kept when a variable is set.
    return node._replace(labels=[*(yes.labels or ()), *(no.labels or ())], literal=True)


def _joined(join: Callable[..., Any], parts: list[Node]) -> Node:
    if len(parts) == 1:
        return parts[0]
    return _combined(Type.FLAG, lambda *flags: reduce(join, flags), *parts)
