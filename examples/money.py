"""Money, added from outside: wages for work, and a price for a drink.

Run it with `python examples/money.py`, or `townsfolk run village --with examples.money:money`.
"""

import townsfolk as tf

WAGE, PRICE, RENT_PER_HOUR, COMFORTABLE = 2.0, 6.0, 0.4, 20.0


class Purse(tf.Component):
    coins: tf.Float32 = tf.column(default=4)


def rent(world: tf.World) -> None:
    purse = world[Purse]
    purse.coins = (purse.coins - RENT_PER_HOUR * world.clock.hours_per_tick).clip(0)


def earn(world: tf.World, done: tf.Done) -> None:
    world[Purse].coins[done.agent] += WAGE * done.hours


def pay(world: tf.World, done: tf.Done) -> None:
    world[Purse].coins[done.agent] -= PRICE


def money(setup: tf.Setup) -> None:
    work = setup.activity("work")

    def poverty(world: tf.World, options: tf.Options) -> tf.Float32:
        want = (1 - world[Purse].coins[options.agent] / COMFORTABLE).clip(0)
        return want * (options.activity == work)

    setup.component(Purse)
    setup.system("consequence", rent)
    setup.effect("work", earn)
    setup.effect("drink", pay)
    setup.condition("drink", lambda world, options: world[Purse].coins[options.agent] >= PRICE)
    setup.term("poverty", poverty, weight=0.5)


if __name__ == "__main__":
    for extensions in ([], [money]):
        sim = tf.Simulation(tf.load("village"), seed=1, extensions=extensions)
        sim.step(1440)
        hours = sim.summary()["time_use"]
        print(
            f"money: {bool(extensions)}, drink {hours['drink']:.2f} h, work {hours['work']:.2f} h"
        )
