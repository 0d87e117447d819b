"""Running a simulation with a progress bar, until its end or Ctrl-C."""

from contextlib import nullcontext, suppress

import typer

from townsfolk.cli.highlights import Highlights
from townsfolk.cli.minds import print_exchange
from townsfolk.cli.output import INTERRUPTED, console, print_json
from townsfolk.cli.run_summary import print_summary
from townsfolk.ecs import Problem
from townsfolk.minds.model import ModelError
from townsfolk.runs.recording import Recording
from townsfolk.runtime.progress import terminal_bar
from townsfolk.simulation import Simulation


def carry_on(
    sim: Simulation, ticks: int, recording: Recording[Simulation] | None, as_json: bool, debug: bool
) -> None:
    """Run the ticks, save the recording and print the summary."""
    out, highlights = console(stderr=True), Highlights(sim)
    interrupted = True
    with recording or nullcontext(), suppress(KeyboardInterrupt):
        for _ in terminal_bar(sim.world.clock, ticks, console(stderr=True)):
            try:
                sim.step()
            except ModelError as error:
                hint = (
                    f"Saved at tick {sim.tick:,}: townsfolk resume {recording.path}"
                    if recording
                    else f"Stopped at tick {sim.tick:,}. With --out, a run can be resumed from there."
                )
                raise ModelError(*error.problems, Problem(hint, warning=True)) from None
            for exchange in sim.exchanges if debug else ():
                print_exchange(exchange, stderr=True)
            if not as_json:
                highlights.update()
        interrupted = False
    if not sim.between_ticks:
        raise typer.Exit(INTERRUPTED)
    if as_json:
        print_json(sim.summary())
    else:
        print_summary(sim, highlights)
    if recording:
        hint = f" Carry on with: townsfolk resume {recording.path}" if interrupted else ""
        out.print(f"Saved in {recording.path}, at tick {sim.tick:,}.{hint}", soft_wrap=True)
    if interrupted:
        raise typer.Exit(INTERRUPTED)
