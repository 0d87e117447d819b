"""What a mind may look up about its own agents."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np

from townsfolk.components.activities import IDLE, Action, Catalogue, Plan, Stage
from townsfolk.components.agents import Agent, KnownPlaces, Position
from townsfolk.components.memory import Memories
from townsfolk.components.needs import Mood, Needs
from townsfolk.components.places import Atlas
from townsfolk.components.tendency import Goals, Tendency
from townsfolk.components.validation import validate
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Bool, Clock, Int32, Int64, TownsfolkError, World
from townsfolk.minds import Outlook
from townsfolk.minds.acts import Act, OpenActs, OpenPosting
from townsfolk.minds.briefing import Likeness
from townsfolk.minds.model.agent_prompt import NOTICEABLE
from townsfolk.minds.model.session import ModelSession
from townsfolk.systems.asking import Minds
from townsfolk.systems.channels.own_posts import channel_named, open_posting
from townsfolk.systems.cognition.perception import onlookers
from townsfolk.systems.cognition.retrieval import search_by_text
from townsfolk.systems.relationships.feelings import feelings_of
from townsfolk.systems.space.kernels.known_places import usable_offers
from townsfolk.systems.speech.lines import check_acts
from townsfolk.systems.speech.open_acts import open_acts
from townsfolk.views.agents import AgentView
from townsfolk.worlds.spawn.agents import WorldSource

#: A mood this far from 0 counts as low or high spirits.
SPIRITED = 0.3


def sections_of(world: World, row: int) -> dict[str, str]:
    sections = world[Minds].sections
    return {name: text for name, write in sections.items() if (text := write(world, row))}


class WorldBriefing:
    def __init__(self, world: World, session: ModelSession) -> None:
        self._world, self.session = world, session

    @property
    def clock(self) -> Clock:
        return self._world.clock

    def outlook(self, agent: int) -> Outlook:
        world, view = self._world, AgentView(self._world, agent)
        row = view.row
        is_busy = world[Action].stage[row] in (Stage.DOING, Stage.WALKING)
        return Outlook(
            name=view.name,
            role=view.role,
            persona=view.persona,
            duty=view.duty,
            mood=view.mood.label,
            needs=view.needs,
            tendency=view.tendency,
            place=world[Glossary].place(world[Position].place[row]),
            company=self._company(row),
            allies={
                alliance.purpose: [name for name in alliance.loyalty if name != view.name]
                for alliance in view.alliances
            },
            plan=self._plan(row),
            external=view.external_state,
            sections=sections_of(world, row),
            doing=view.doing if self.session.own_words and is_busy else "",
        )

    def recall(self, agent: int, cue: str, people: Sequence[int], most: int) -> list[str]:
        world = self._world
        found = search_by_text(world, AgentView(world, agent).row, cue, people, (), most)
        return [world[Glossary].memory(world[Memories], slot) for slot in found.slots]

    def recollect(self, agent: int, cue: str, people: Sequence[int], most: int) -> Memories:
        row = AgentView(self._world, agent).row
        slots = search_by_text(self._world, row, cue, people, (), most).slots
        return self._world[Memories].take(slots)

    def open_acts(self, agent: int, moves: dict[str, str]) -> OpenActs:
        return open_acts(self._world, AgentView(self._world, agent).row, moves)

    def impossible_acts(self, agent: int, acts: list[dict[str, Any]]) -> list[str]:
        row, possible, names = AgentView(self._world, agent).row, list[Act](), []
        for keys in acts:
            try:
                act = validate(Act, keys)
                check_acts(self._world, row, acts=[*possible, act])
                possible.append(act)
            except TownsfolkError:
                names.append(str(keys.get("act")))
        return names

    def open_posting(self, agent: int, channel: str) -> OpenPosting:
        world = self._world
        return open_posting(world, AgentView(world, agent).row, channel_named(world, channel))

    def promised(self, blocks: Int64) -> Bool:
        promised: Bool = blocks != NONE
        promised[promised] = self._world[Plan].appointment[blocks[promised]]
        return promised

    def pursuits(self, agent: int) -> list[tuple[int, int]]:
        world, atlas = self._world, self._world[Atlas]
        row, activities = AgentView(world, agent).row, world[Catalogue].activities
        usable = usable_offers(world.read(KnownPlaces), row, world.read(Agent), atlas.places)
        # What is done only when needed, or only by arrangement, is not the agent's to plan.
        free = ~activities.sleep & ~activities.planned_only & np.isinf(activities.below).all(axis=1)
        usable &= free[atlas.places.offer_activity]
        offers = zip(
            atlas.places.offer_activity[usable], atlas.places.offer_place[usable], strict=True
        )
        return list(dict.fromkeys((int(what), atlas.lineage(where)[0]) for what, where in offers))

    def likeness(self, agents: Int32) -> Likeness:
        world, rows = self._world, self._world.rows(Agent, agents)
        levels, mood, tendency = world[Needs].table(rows), world[Mood].value[rows], world[Tendency]
        slots, goal = tendency.slots(rows), np.full(len(rows), NONE)
        rising = np.argsort(tendency.value[slots], kind="stable")
        goal[tendency.owners(rows)[rising]] = tendency.goal[slots[rising]]
        return Likeness(
            world[Agent].role[rows].astype(np.int64),
            np.where(levels.min(axis=1) < NOTICEABLE, levels.argmin(axis=1), NONE),
            goal,
            (np.sign(mood) * (np.abs(mood) >= SPIRITED)).astype(np.int64),
            [None, *world[WorldSource].scenario.roles],
            world[Goals].names,
        )

    def _company(self, row: int) -> dict[str, str | None]:
        world, words = self._world, self._world[Glossary]
        _, others = onlookers(world, np.array([row]))
        feelings, known = feelings_of(world, np.full(len(others), row), others)
        return {
            words.name(entity): words.feeling(feeling) if acquainted else None
            for entity, feeling, acquainted in zip(
                world[Agent].entities[others], feelings, known, strict=True
            )
        }

    def _plan(self, row: int) -> list[tuple[datetime, str]]:
        plan, words, clock = self._world[Plan], self._world[Glossary], self.clock
        own = plan.take(plan.span(row))
        ahead = np.flatnonzero((own.ends > clock.seconds) & (own.weight > 0))
        return [
            (
                clock.at(own.begins[block]),
                words.doing(max(own.activity[block], IDLE), own.place[block])
                if own.words[block] == NONE
                else words.sentence(words.phrases[own.words[block]]),
            )
            for block in ahead[own.begins[ahead].argsort(kind="stable")]
        ]
