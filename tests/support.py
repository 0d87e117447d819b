"""Watching whole days through the public interface."""

from collections import Counter
from dataclasses import dataclass, field

import townsfolk as tf


@dataclass
class Days:
    """What one agent did, for each day watched."""

    hours: Counter = field(default_factory=Counter)
    times: Counter = field(default_factory=Counter)
    #: Hours by (activity, address).
    hours_at: Counter = field(default_factory=Counter)
    hours_asleep_at_night: float = 0.0
    hours_away_from_home: float = 0.0
    tiles: float = 0.0


def live(sim, days, every_minutes=5):
    """Run some days, and return each agent's `Days` by name. Hours are sampled; times are exact."""
    records = {agent.name: Days(tiles=-agent.tiles_walked / days) for agent in sim.agents}
    stride = max(sim.ticks_in(hours=every_minutes / 60), 1)
    share = stride * sim.world.clock.hours_per_tick / days
    for tick in range(sim.ticks_in(days=days)):
        sim.step()
        for begun in sim.world.events[tf.Begun]:
            for row in begun.agent:
                agent = sim.agents[row]
                records[agent.name].times[agent.activity] += 1 / days
        if tick % stride == 0:
            for agent in sim.agents:
                record, activity, place = records[agent.name], agent.activity, agent.place
                record.hours[activity] += share
                record.hours_at[activity, agent.destination or place] += share
                record.hours_asleep_at_night += share * (
                    activity == "sleep" and not 8 <= sim.now.hour < 20
                )
                record.hours_away_from_home += share * (sector(place) != sector(agent.home or ""))
    for agent in sim.agents:
        records[agent.name].tiles += agent.tiles_walked / days
    return records


def sector(address):
    return address.split(":")[1:2]


def assert_believable(sim, records):
    """Everybody sleeps, eats and goes out as people do, and no two days are the same."""
    summary = sim.summary()
    assert summary["needs_held_steady"] == []
    assert summary["critical_share"] < 0.05
    for agent in sim.agents:
        day = records[agent.name]
        beds = {place for activity, place in day.hours_at if activity == "sleep"}
        assert 6 <= day.hours["sleep"] <= 10, agent.name
        assert day.hours_asleep_at_night > day.hours["sleep"] / 2, agent.name
        assert all(bed.startswith(agent.home) for bed in beds), agent.name
        assert 2 <= round(day.times["eat"], 6) <= 4, agent.name
        assert day.hours_away_from_home > 0.25, agent.name
        assert day.tiles >= 100, agent.name
    assert len({tuple(sorted(day.hours.items())) for day in records.values()}) == len(records)
