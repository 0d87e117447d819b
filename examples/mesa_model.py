"""A Mesa model in which a coin changes hands whenever two villagers are found talking."""

import mesa

import townsfolk as tf
from townsfolk.adapters.mesa import Resident, Town


class Trader(Resident):
    coins = 3

    def step(self):
        for name in self.view.talking_with:
            if self.coins and self.random.random() < 0.5:
                self.coins -= 1
                self.model.town.residents[self.model.town.sim.agent(name).id].coins += 1


class Market(mesa.Model):
    def __init__(self, rng=None):
        super().__init__(rng=rng)
        sim = tf.Simulation(tf.load("village"), seed=self.random.getrandbits(31))
        self.town = Town(self, sim, resident=Trader)
        self.datacollector = mesa.DataCollector(
            agent_reporters={"name": lambda trader: trader.view.name, "coins": "coins"}
        )

    def step(self):
        self.town.step()
        self.agents.shuffle_do("step")
        self.datacollector.collect(self)


if __name__ == "__main__":
    market = Market(rng=1)
    for _ in range(60):
        market.step()
    print(market.datacollector.get_agent_vars_dataframe().loc[60].nlargest(5, "coins"))
