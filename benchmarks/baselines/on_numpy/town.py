"""What all agents share, read off a built simulation into arrays."""

import numpy as np

import townsfolk as tf
from benchmarks.baselines.on_numpy.arrays import Array
from benchmarks.baselines.town import Work
from townsfolk.components.activities import Catalogue, Occupancy
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas
from townsfolk.components.settings import Settings
from townsfolk.components.space import MOVES, Grid
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE
from townsfolk.ecs.clock import DAY, HOUR
from townsfolk.minds.embedding import PhraseVectors
from townsfolk.systems.action.kernels.needs import NeedRates
from townsfolk.systems.cognition.tendency import Alignment


class Town:
    """A tile is one number, `y * width + x`."""

    def __init__(self, sim: tf.Simulation) -> None:
        world = sim.world
        self.now, self.tick_seconds = world.clock.seconds, world.clock.seconds_per_tick
        self.first_weekday = world.clock.start.weekday()
        self.settings = world[Settings]
        self.random, self.work = np.random.default_rng(sim.seed), Work()

        self.grid = Grid(world[Grid].blocked.copy())
        self.height, self.width = self.grid.blocked.shape
        self.tile_change = MOVES[:, 1] * self.width + MOVES[:, 0]
        self.between = _tiles_between(self.settings.radius, self.width)

        places = world[Atlas].places
        self.place_at = places.at.ravel()
        # These end in an entry for the open street, which is what the index NONE finds.
        self.end = np.append(places.end, NONE)
        self.area, self.room = np.append(places.area, NONE), np.append(places.room, NONE)
        self.capacity = np.append(places.capacity, np.inf)
        self.users = np.append(world[Occupancy].users, 0)
        self.ambience, self.appeal = np.append(places.ambience, 0), np.append(places.appeal, 0)
        self.opens = np.append(places.opens, 0)
        self.open_seconds = (np.append(places.closes, 0) - self.opens) % DAY

        self.activities = activities = world[Catalogue].activities
        self.alignment = world[Alignment].table()
        self.best_for_need = activities.gain.argmax(axis=0)

        rates, hours = world[NeedRates], self.tick_seconds / HOUR
        #: [need, asleep]
        self.decay_share = np.array(rates.decay_share.T * hours, np.float32, order="C")
        # The last row is for those who do nothing yet.
        doing = np.pad(
            activities.gain * self.tick_seconds / activities.seconds[:, None], [(0, 1), (0, 0)]
        )
        around = (world[Atlas].ambiences[:, None] + rates.company) * hours
        #: [need, activity, ambience, in company]: what one tick adds.
        self.rise = np.moveaxis(doing[:, None, None] + around, -1, 0).astype(np.float32, order="C")

        self.walking_phrase = world[Phrases].template(world[Glossary].wording.seen_walking)
        vectors = world[PhraseVectors].table()
        #: [activity, phrase]
        self.cosines = vectors[activities.label] @ vectors.T

    def holds(self, outer: Array, place: Array) -> Array:
        return (outer <= place) & (place < self.end.take(outer))

    def open_for(self, place: Array, when: Array) -> Array:
        """Seconds until each place shuts."""
        seconds, since = self.open_seconds.take(place), when - self.opens.take(place)
        since -= np.floor(since / DAY) * DAY  # `%` is slow on floats.
        return np.where(seconds == 0, np.inf, np.maximum(seconds - since, 0))

    def sight(self, who: Array, phrase: Array, place: Array) -> Array:
        """Who does what where, as one number."""
        return (who.astype(np.int64) * self.cosines.shape[1] + phrase) * len(self.end) + place + 1


def _tiles_between(radius: int, width: int) -> Array:
    """[step, dy + radius, dx + radius]: the tiles on a line of sight, counted from its start."""
    dy, dx = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    steps, step = np.maximum(abs(dx), abs(dy)), np.arange(1, radius)[:, None, None]
    share = np.where(step < steps, step / np.maximum(steps, 1), 0)
    return (np.floor(dy * share + 0.5) * width + np.floor(dx * share + 0.5)).astype(np.intp)
