"""The `townsfolk` command line."""

import atexit
import gc
import sys

__all__ = ["main"]

# Otherwise the collector walks every object when the program ends.
atexit.register(gc.freeze)


def main() -> None:
    # What importing makes is never freed. The collector would walk it for a fifth of a start.
    gc.disable()
    try:
        from townsfolk.cli.app import app_for, run_app

        app = app_for(sys.argv[1:2])
        gc.freeze()
    finally:
        gc.enable()
    run_app(app)
