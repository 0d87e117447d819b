"""Answers that the rules did not give, kept by the question that they answered."""

import dataclasses
import hashlib
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, get_args

import numpy as np

from townsfolk.ecs import Array, TownsfolkError
from townsfolk.minds import Choose, Question


def arrays_in(value: object) -> Iterator[Array]:
    """Every array in a batch of arrays, however it is nested in tuples and dicts."""
    if isinstance(value, np.ndarray):
        yield np.ascontiguousarray(value)
    elif isinstance(value, tuple | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(part)


def _fields(batch: object) -> Any:
    return vars(batch) if dataclasses.is_dataclass(batch) else batch


def checksum(batches: Iterable[object]) -> int:
    """A cheap sum over a tick's events, to tell the first tick at which two runs part."""
    total = 0
    for batch in batches:
        for array in arrays_in(_fields(batch)):
            total = zlib.crc32(array.data, total)
    return total


def fingerprint(question: Question[Any]) -> str:
    """Equal only for the same question to the same agents, with the same luck."""
    hashed = hashlib.sha256(f"{type(question).__name__} {question.mind}".encode())
    fields = vars(question)
    if isinstance(question, Choose):
        # Only whether an option is planned: a checkpoint moves plans to other slots.
        options = question.options
        fields = fields | {"options": options._replace(block=np.minimum(options.block, 0))}
    for array in arrays_in(fields):
        hashed.update(array.data)
    return hashed.hexdigest()[:32]


def encode(answer: Any) -> dict[str, Any]:
    if not hasattr(answer, "_asdict"):
        raise TownsfolkError(
            f"only a NamedTuple can be journalled as an answer, not a {type(answer).__name__}"
        )

    def field(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {
                "dtype": value.dtype.name,
                "shape": value.shape,
                "values": value.ravel().tolist(),
            }
        return (
            {"pairs": [[int(key), text] for key, text in value.items()]}
            if isinstance(value, dict)
            else {"value": value}
        )

    return {name: field(value) for name, value in answer._asdict().items()}


def decode(question: Question[Any], stored: dict[str, Any]) -> Any:
    """The class of an answer comes from its question, and never from the file."""

    def field(value: dict[str, Any]) -> Any:
        if "dtype" in value:
            return np.array(value["values"], value["dtype"]).reshape(value["shape"])
        return dict(value["pairs"]) if "pairs" in value else value["value"]

    [kind] = get_args(type(question).__orig_bases__[0])  # type: ignore[attr-defined]
    answer = kind(**{name: field(value) for name, value in stored.items()})
    question.check(answer)
    return answer
