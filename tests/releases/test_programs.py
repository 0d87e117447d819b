"""A program that was written against a release keeps working."""

import ast
import json
import re
import runpy
import shutil
import sys
from pathlib import Path
from pydoc import locate

import pytest
import stored
from public_names import listing
from pydantic import BaseModel

import townsfolk as tf

each_release = pytest.mark.parametrize("release", stored.RELEASES, ids=lambda path: path.name)
SIGNATURE = re.compile(r"([\w.]+)(\(.*\))")


def lines_of(release):
    return (release / "public.txt").read_text("utf-8").splitlines()


def signatures(lines):
    return dict(found.groups() for line in lines if (found := SIGNATURE.fullmatch(line)))


def parameters(signature):
    """{name: (position, default)}. What is keyword-only has no position."""
    signature = re.sub(r"<(\w+)>", r"\1", signature)
    given = ast.parse(f"def f{signature}: pass").body[0].args
    ordered = [*given.posonlyargs, *given.args]
    defaults = [None] * (len(ordered) - len(given.defaults)) + given.defaults
    found = {each.arg: (at, defaults[at]) for at, each in enumerate(ordered)}
    found |= {a.arg: (None, d) for a, d in zip(given.kwonlyargs, given.kw_defaults, strict=True)}
    spread = {f"*{each.arg}": (None, "any") for each in (given.vararg, given.kwarg) if each}
    return {name: (at, d and ast.unparse(d)) for name, (at, d) in found.items()} | spread


def breaks(released, now):
    """Each line of a release's listing that a program could no longer rely on."""
    old, new = signatures(released), signatures(now)
    # A field that was required may get a default.
    for line in set(released) - set(now) - {each.partition(" = ")[0] for each in now}:
        path = line.partition("(")[0]
        if path not in old or path not in new or _is_tuple(locate(path)):
            yield line
            continue
        before, after = parameters(old[path]), parameters(new[path])
        added = [default for name, (_, default) in after.items() if name not in before]
        if not before.items() <= after.items() or None in added:
            yield line
    for line in set(now) - set(released):
        owner, _, field = line.rpartition(".")
        if owner in released and _is_required(locate(owner), field):
            yield line


def _is_tuple(kind):
    return isinstance(kind, type) and issubclass(kind, tuple)


def _is_required(kind, field):
    is_model = isinstance(kind, type) and issubclass(kind, BaseModel)
    return is_model and field in kind.model_fields and kind.model_fields[field].is_required()


@each_release
def test_every_released_name_and_parameter_is_there(release):
    assert sorted(breaks(lines_of(release), listing())) == []


@pytest.mark.parametrize(
    ("released", "now", "broken"),
    [
        ("townsfolk.load(a, b=1)", "townsfolk.load(a, b=1, c=2, *, d=3)", False),
        ("townsfolk.load(a, b=1)", "townsfolk.load(a, b=2)", True),
        ("townsfolk.load(a, b=1)", "townsfolk.load(a, c=0, b=1)", True),
        ("townsfolk.load(a, b=1)", "townsfolk.load(a, *, b=1)", True),
        ("townsfolk.load(a, b=1)", "townsfolk.load(a, b=1, *, c)", True),
        ("townsfolk.load(a, b=1)", "townsfolk.check(a, b=1)", True),
        ("townsfolk.Done(a)", "townsfolk.Done(a, b=1)", True),
        ("townsfolk.Say", "townsfolk.Say\ntownsfolk.Say.agent", True),
    ],
)
def test_what_counts_as_a_break(released, now, broken):
    assert bool(list(breaks([released], now.splitlines()))) == broken


def test_a_new_constructor_takes_only_keywords():
    first = signatures(lines_of(stored.RELEASES[0]))
    positional = [
        path
        for path, signature in signatures(listing()).items()
        if path not in first
        # These must take what MAVIS's own classes take.
        and not path.startswith("townsfolk.adapters.mavis.")
        # The first wraps one function, and the second is made as `TownEnv` is.
        and path.rpartition(".")[2] not in ("TextMind", "TextEnv")
        and isinstance(locate(path), type)
        # Questions and answers are all made alike, and an event begins with its time.
        and not issubclass(locate(path), tf.Question | tuple | tf.events.Event)
        and any(at is not None for name, (at, _) in parameters(signature).items() if name != "self")
    ]
    assert positional == []


@each_release
def test_settings_phases_systems_and_stored_fields_keep_their_names(release):
    names = json.loads((release / "names.json").read_text("utf-8"))
    stored.assert_holds(tf.Scenario(map={"size": (1, 1)}).settings.model_dump(), names["settings"])
    for world, phases in names["phases"].items():
        sim = tf.Simulation(tf.load(world))
        now = sim.schedule.phases
        assert [phase for phase in now if phase in phases] == list(phases)
        assert {p: [s for s in now[p] if s in phases[p]] for p in phases} == phases
    assert set(names["stored"]) <= sim.snapshot().keys()


def documented_examples():
    for release in stored.RELEASES:
        for name in stored.files_in(release, "examples"):
            if re.fullmatch(r"\w+/\w+\.py", name):
                yield pytest.param(release, name, id=f"{release.name}/{name}")


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name"), list(documented_examples()))
def test_a_documented_example_runs(release, name, tmp_path, monkeypatch):
    monkeypatch.chdir(stored.unpacked(release, "examples", tmp_path))
    shutil.copy("examples/clinic.toml", ".")
    assert runpy.run_path(name, run_name="__main__")


@pytest.mark.slow
@each_release
def test_a_documented_package_runs(release, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(
        stored.unpacked(release, "examples", tmp_path) / "examples/outbreak"
    )
    for name in [name for name in sys.modules if name.partition(".")[0] == "outbreak"]:
        monkeypatch.delitem(sys.modules, name)
    try:
        import outbreak

        assert Path(outbreak.__file__).is_relative_to(tmp_path)
        sim = tf.Simulation(tf.load("village"), extensions=[outbreak.outbreak])
        sim.step(240)
        assert sim.snapshot()["Infection.caught"].sum() > 2
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "outbreak"]:
            del sys.modules[name]
