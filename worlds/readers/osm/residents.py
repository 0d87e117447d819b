"""Giving each resident a role, a place of work, and places to visit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from townsfolk.components.time_of_day import parse_time
from townsfolk.ecs import NONE, Array
from townsfolk.ecs.rng import RandomStream, stable_key
from townsfolk.worlds.generators.town import ROLES
from townsfolk.worlds.readers.osm.extract import Extract
from townsfolk.worlds.readers.osm.hours import Hours, covers
from townsfolk.worlds.readers.osm.sites import PARK, Site
from townsfolk.worlds.readers.osm.tags import tag_table

WORK, STUDENT = "work", "student"
#: An agent chooses among this many places.
CANDIDATES = 12


@dataclass
class Residents:
    #: The members of each role.
    roles: dict[str, Array]
    #: By key, each resident's place as a position among the sites, or NONE.
    places: dict[str, Array]


def share_out(count: int, weights: Array) -> Array:
    """Give each of `count` things to one of the weights, in proportion. The result is in order."""
    return np.asarray(
        np.cumsum(weights).searchsorted((np.arange(count) + 0.5) / count * weights.sum())
    )


def settle(extract: Extract, sites: list[Site], home: Array, routines: dict[str, Any]) -> Residents:
    table, chooser = tag_table(), _Chooser(sites)
    workplaces = {}
    for role in ROLES:
        for block in routines[role]["routine"]:
            if block.get("place") == WORK:
                kinds = [name for name, kind in table.kinds.items() if kind.staff == role]
                hours = (parse_time(block["at"]), parse_time(block["until"]))
                workplaces[role] = _open_sites(sites, kinds, hours)
    if idle := [role for role, found in workplaces.items() if not len(found)]:
        extract.warn(f"nobody has these roles, which have no place to work: {', '.join(idle)}")
    shares = _role_shares(sites, workplaces)
    everyone = np.arange(len(home))
    drawn = _uniform("role", everyone) * sum(shares.values())
    role_of = np.cumsum(list(shares.values()))[:-1].searchsorted(drawn)
    roles = {role: np.flatnonzero(role_of == index) for index, role in enumerate(shares)}
    work = np.full(len(home), NONE)
    for role in [role for role in roles if role in workplaces]:
        work[roles[role]] = chooser.work(roles[role], home[roles[role]], workplaces[role])
    places, starts = {WORK: work}, {"home": home, WORK: np.where(work == NONE, home, work)}
    for key, visit in table.visits.items():
        kinds = [PARK] if key == PARK else [n for n, k in table.kinds.items() if key in k.serves]
        if len(found := _open_sites(sites, kinds, visit.open)):
            places[key] = chooser.near(key, starts[visit.near], found)
    if missing := [key for key in table.visits if key not in places]:
        extract.warn(f"the map has no open place for these parts of the day: {', '.join(missing)}")
    return Residents({role: own for role, own in roles.items() if len(own)}, places)


def _role_shares(sites: list[Site], workplaces: dict[str, Array]) -> dict[str, float]:
    """As many have a job as in the generated town, but the map's floor area says which job."""
    shares = {role: share for role, (share, _) in ROLES.items()}
    floors = {role: sum(sites[i].floor for i in found) for role, found in workplaces.items()}
    jobs = [role for role in floors if role != STUDENT]
    employed, floor = sum(shares[role] for role in jobs), sum(floors[role] for role in jobs)
    shares |= {role: employed * floors[role] / floor for role in jobs if floors[role]}
    return {role: share for role, share in shares.items() if floors.get(role) != 0}


def _open_sites(sites: list[Site], kinds: list[str], hours: Hours) -> Array:
    found = (
        i for i, s in enumerate(sites) if s.kind in kinds and s.hours and covers(s.hours, hours)
    )
    return np.fromiter(found, int)


def _uniform(purpose: str, keys: Array) -> Array:
    return RandomStream(stable_key(purpose), 0).uniform(keys)


class _Chooser:
    """The odds of a place rise with its floor area, and fall with its distance in a straight line."""

    def __init__(self, sites: list[Site]) -> None:
        self._metres = np.array([site.tiles[0] for site in sites]) * tag_table().metres_per_tile
        self._floor = np.array([site.floor for site in sites])

    def work(self, agents: Array, start: Array, among: Array) -> Array:
        """Candidates are drawn from the whole map by floor area, and one of them by distance."""
        ends = np.cumsum(self._floor[among])
        drawn = np.column_stack([_uniform(f"work {n}", agents) for n in range(CANDIDATES)])
        candidates = among[ends[:-1].searchsorted(drawn * ends[-1])]
        metres = np.linalg.norm(self._metres[candidates] - self._metres[start, None], axis=2)
        return _pick(WORK, agents, candidates, np.exp(-metres / tag_table().metres_to_work))

    def near(self, purpose: str, start: Array, among: Array) -> Array:
        ranks = np.arange(min(CANDIDATES, len(among))) + 1
        metres, nearest = KDTree(self._metres[among]).query(self._metres[start], ranks.tolist())
        odds = self._floor[among[nearest]] * np.exp(-metres / tag_table().metres_to_venue)
        return _pick(purpose, np.arange(len(start)), among[nearest], odds)


def _pick(purpose: str, agents: Array, candidates: Array, odds: Array) -> Array:
    ends = odds.cumsum(axis=1)
    column = (ends[:, :-1] < _uniform(purpose, agents)[:, None] * ends[:, -1:]).sum(axis=1)
    return np.asarray(candidates[np.arange(len(agents)), column])
