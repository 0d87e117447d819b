"""Lists all that is public. After a deliberate addition, run `python tests/public_names.py`."""

import dataclasses
import dis
import inspect
from enum import Enum
from functools import cached_property
from importlib import import_module
from pathlib import Path

import typer
from pydantic import BaseModel

import townsfolk as tf
from townsfolk.cli.app import app_for
from townsfolk.minds.providers import OpenAIProvider

LISTING = Path(__file__).parent / "api/public.txt"
MODULES = """
    . .events .protocol .toolkit .ecs .minds .minds.model .minds.providers .minds.embedders
    .llama .adapters.esper .adapters.mavis .adapters.mesa .adapters.pettingzoo .lab .lab.negotiation
    .lab.sweeps .server
""".split()  # noqa: SIM905

#: The package's own modules use these. They have no underscore, but are promised to nobody.
PLUMBING = {
    tf.Simulation: {"parts", "watchers"},
    tf.ModelMind: {"calls_for", "conclude", "manner", "reuses_replies", "see_through", "send_off"}
    | {"with_options"},
    OpenAIProvider: {"embed_and_count"},
    tf.Recording: {"__init__", "after_tick", "answered", "before_tick", "known_answer"},
    tf.Budget: {"exhausted", "reserve", "settle"},
    tf.World: {"access", "object_kinds", "resources", "tables"}
    | {"attached", "checking", "validator", "name_tables", "stored_ids"},
    tf.Setup: {"__init__"},
    tf.Restored: {"__init__"},
    tf.EventContext: {"__init__"},
}


class Shown(str):
    def __repr__(self):
        return str(self)


def shown(value):
    """A default, in words that hold no address and no library's version."""
    if isinstance(value, Enum):
        return shown(value.value)
    if isinstance(value, int | float | str | tuple | list | dict | Path | None):
        return Shown(repr(str(value) if isinstance(value, Path) else value))
    if repr(value) == "<factory>":
        return value
    return Shown(f"<{getattr(value, '__name__', type(value).__name__)}>")


def signature(function):
    """Annotations are left out, since each version of Python and numpy spells them its own way."""
    parameters = []
    for each in inspect.signature(function).parameters.values():
        default = each.default if each.default is each.empty else shown(each.default)
        parameters.append(each.replace(annotation=each.empty, default=default))
    return str(inspect.Signature(parameters))


def is_ours(kind):
    return kind.__module__.startswith("townsfolk.")


def assigned_in(kind):
    """The attributes that its `__init__` sets."""
    if not inspect.isfunction(start := vars(kind).get("__init__")):
        return []
    return [step.argval for step in dis.get_instructions(start) if step.opname == "STORE_ATTR"]


def members(kind):
    bases = [base for base in kind.__mro__ if is_ours(base)]
    hidden = PLUMBING.get(kind, set())
    if tf.Input in bases[1:]:
        hidden = set(dir(kind)) - set(kind.model_fields)
    if issubclass(kind, Enum):
        yield from (f".{each.name} = {each.value!r}" for each in kind)
    elif issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            default = field.default_factory or field.default
            yield f".{name}" + ("" if field.is_required() else f" = {shown(default)}")
    elif issubclass(kind, tf.Component | tf.Pool):
        yield from (f".{name}" for name in inspect.get_annotations(kind) if name[0] != "_")
        return
    elif issubclass(kind, tuple) or dataclasses.is_dataclass(kind):
        yield signature(kind)
        hidden = hidden | set(inspect.signature(kind).parameters)
    elif "__init__" in hidden:
        pass
    elif any("__init__" in vars(base) for base in bases) and not getattr(
        kind, "_is_protocol", False
    ):
        yield signature(kind.__init__)
    assigned = {name for base in bases for name in assigned_in(base)}
    for name in sorted(
        {name for base in bases for name in vars(base)} - hidden | assigned - hidden
    ):
        member = inspect.getattr_static(kind, name, None)
        if name.startswith("_"):
            continue
        if name in assigned or isinstance(member, property | cached_property):
            yield f".{name}"
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            yield f".{name}{signature(getattr(kind, name))}"


def library():
    seen = {}
    for module in (import_module(f"townsfolk{name}".rstrip(".")) for name in MODULES):
        for name in sorted(getattr(module, "__all__", ())):
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            if not (inspect.isclass(thing) or inspect.isfunction(thing)):
                yield f"{path} = {thing!r}" if isinstance(thing, int | str) else path
            elif (first := seen.setdefault(thing, path)) != path:
                yield f"{path} is {first}"
            elif inspect.isclass(thing):
                yield from dict.fromkeys([path, *(path + each for each in members(thing))])
            else:
                yield path + signature(thing)


def command_line():
    root = typer.main.get_command(app_for([]))
    for name, command in sorted({"": root, **root.commands}.items()):
        for option in command.params:
            default = "" if option.required else f" = {shown(option.default)}"
            spellings = "/".join([*option.opts, *option.secondary_opts])
            yield " ".join(f"$ townsfolk {name} {spellings}".split()) + default


def listing():
    return [*library(), *command_line()]


if __name__ == "__main__":
    LISTING.write_text("\n".join(listing()) + "\n", "utf-8")
