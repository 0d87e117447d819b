"""An infection, and an opinion on keeping apart. It uses only public names of Townsfolk.

pip install ./examples/outbreak
townsfolk run village --with outbreak:outbreak --plugins
"""

import sys

import townsfolk as tf
from outbreak.infection import Expose, Infection, infection
from outbreak.opinion import Opine, Opinion, opinion

__all__ = ["Bulletin", "Expose", "Infection", "Opine", "Opinion", "outbreak"]


def outbreak(setup: tf.Setup) -> None:
    infection(setup)
    opinion(setup)


class Bulletin:
    """A plugin that says, when a run ends, how often people urged each other to keep apart."""

    def __init__(self) -> None:
        self.pleas = 0

    def on_event(self, message: dict) -> None:
        self.pleas += message["type"] == "chat_line" and message["act"] == "urge"

    def teardown(self) -> None:
        print(f"Pleas to keep apart: {self.pleas}", file=sys.stderr)
