"""Run the studies and print their tables. The exit status is 1 if a target is missed."""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

#: Each is a module here, with `study(seeds: range, spread: Spread) -> Report`.
STUDIES = ("news", "prison", "talk", "governance", "opinions", "campus", "fishery")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m studies", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=STUDIES)
    parser.add_argument("--seeds", type=int, default=20, help="how many, counted from 0")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="processes")
    options = parser.parse_args(arguments)
    if min(options.seeds, options.jobs) < 1:
        parser.error("--seeds and --jobs must be at least 1")

    missed = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for name in options.only:
            report = import_module(f"studies.{name}").study(range(options.seeds), pool.map)
            print(report, flush=True)
            missed += sum(not target.met for target in report.targets)
    if missed:
        print(f"Targets missed: {missed}", file=sys.stderr)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
