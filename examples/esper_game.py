"""A game's own esper world, in which Townsfolk is one processor among others."""

from dataclasses import dataclass

import esper

import townsfolk as tf
from townsfolk.adapters.esper import Resident, Tile, TownsfolkProcessor


@dataclass
class Sprite:
    glyph: str


class Dressing(esper.Processor):
    def process(self, seconds):
        for entity, resident in esper.get_component(Resident):
            esper.add_component(entity, Sprite(resident.agent.emoji))


if __name__ == "__main__":
    esper.switch_world("game")
    sim = tf.Simulation(tf.load("village"), seed=1)
    esper.add_processor(TownsfolkProcessor(sim, speed=600), priority=1)
    esper.add_processor(Dressing())
    for _frame in range(60):
        esper.process(1 / 30)
    print(f"After two seconds of play it is {sim.now:%H:%M}.")
    for _, (resident, tile, sprite) in esper.get_components(Resident, Tile, Sprite)[:5]:
        print(sprite.glyph, resident.agent.name, "at", (tile.x, tile.y))
