"""Filling the cache of kernels: the `compile` command, and a first start."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Annotated

import typer

import townsfolk as tf
from townsfolk.cli.extensions import load_extensions
from townsfolk.cli.options import Json, With
from townsfolk.cli.output import console, print_json
from townsfolk.ecs import Problem
from townsfolk.ecs.native import ahead
from townsfolk.ecs.native.cache_files import folders_for
from townsfolk.ecs.native.compiler import notice
from townsfolk.ecs.reprs import counted
from townsfolk.runtime.progress import PROGRESS_LINES, progress_bar
from townsfolk.runtime.setup import Extension
from townsfolk.runtime.warm_up import rehearse_all, rehearse_day
from townsfolk.systems.asking import RULES
from townsfolk.worlds.loading import bundled_names


def compile(
    worlds: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORLD]...", help="All the bundled worlds, unless told."),
    ] = None,
    extensions: With = None,
    as_json: Json = False,
) -> None:
    """Compile what some worlds need, on every core, so that no later start has to."""
    notice.logged = True
    scenarios, own = [tf.load(w) for w in worlds or bundled_names()], load_extensions(extensions)
    if not ahead.was_filled():
        _require_storage()

    def each_world(rehearse: Callable[[tf.Simulation], None]) -> None:
        for scenario in scenarios:
            rehearse(_under_the_rules(scenario, own))

    with _progress() as show:
        count = ahead.compile_ahead(lambda: each_world(rehearse_day), show)
    # This needs few more kernels. Unlike the first rehearsal, it reports a fault in a world.
    before = notice.kernels
    each_world(rehearse_all)
    count += notice.kernels - before
    if count:
        _require_storage()
    if as_json:
        print_json({"compiled": count})
    else:
        console().print(f"Compiled {counted(count, 'kernel')} in all. The cache is ready.")


def compile_at_first_start(scenario: tf.Scenario) -> None:
    """Later, the few kernels that another world adds are compiled as they are needed."""
    # Extensions are left out, since what they do may reach outside the world.
    plain = scenario.model_copy(update={"extensions": {}})
    with _progress() as show:
        ahead.compile_at_first_use(lambda: rehearse_day(_under_the_rules(plain, ())), show)


def _require_storage() -> None:
    if not ahead.can_store():
        folder = str(folders_for(ahead.__file__)[-1])
        mend = "Set NUMBA_CACHE_DIR to a folder that can be written."
        raise tf.StorageError(Problem("kernels cannot be stored here", file=folder, mend=mend))


def _under_the_rules(scenario: tf.Scenario, extensions: Sequence[Extension]) -> tf.Simulation:
    return tf.Simulation(scenario, mind=RULES, threads=1, extensions=extensions)


@contextmanager
def _progress() -> Iterator[ahead.OnProgress]:
    """Nothing shows until a kernel is found missing."""
    out, lines_printed = console(stderr=True), 0
    bar = progress_bar(out)
    task = bar.add_task("", total=1)

    def show(share: float, kernels: int) -> None:
        nonlocal lines_printed
        if not lines_printed:
            out.print("Compiling kernels. This happens once; they are then cached.")
            shown.enter_context(bar)
            lines_printed = 1
        bar.update(task, completed=share, description=counted(kernels, "kernel"))
        if not out.is_terminal and share * PROGRESS_LINES >= lines_printed:
            out.print(f"{share:.0%} of {counted(kernels, 'kernel')}")
            lines_printed += 1

    with ExitStack() as shown:
        yield show


COMMANDS = (compile,)
