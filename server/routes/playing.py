"""Routes for playing a character of one's own in a live run."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent, Roster
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.inputs.agents import AddAgent, Direct, SetMind
from townsfolk.inputs.conversations import Talk
from townsfolk.inputs.things import Interrupt
from townsfolk.minds.acts import Acts, dump_acts
from townsfolk.server.bodies import Body
from townsfolk.server.errors import ConflictError, FullError
from townsfolk.server.hosting import HostedRun
from townsfolk.server.player import Line, Player, player_of
from townsfolk.server.player_choices import Choice, newcomer
from townsfolk.server.player_mind import PLAYER
from townsfolk.server.player_walk import open_tile_near
from townsfolk.server.routes.agents import AgentDetail, find
from townsfolk.server.routes.steering import NamedInput, submit_input
from townsfolk.server.state import RunDep, ServerState, StateDep
from townsfolk.simulation import Simulation
from townsfolk.systems.asking import RULES, NewcomersMind
from townsfolk.systems.inputs import Inbox, waiting
from townsfolk.systems.speech.open_acts import news_to_speak_of
from townsfolk.views.agents import AgentView
from townsfolk.worlds.schema.values import Address, Name, Text, Tile

router = APIRouter(prefix="/api/runs/{run}/player", tags=["playing"])
#: How long the one spoken to waits for the next line, in simulated minutes.
TALK_MINUTES = 60


class Playing(BaseModel):
    """The run's character. `agent` is null if there is none."""

    agent: AgentDetail | None = None
    busy: bool = Field(False, description="What it was told to do needs more ticks.")
    route: list[tuple[int, int]] = Field([], description="The tiles that it has yet to walk.")
    waits_for: str | None = Field(None, description="Who has yet to answer its line.")
    waits_for_mind: str | None = None
    lines: list[Line] = []
    choices: list[Choice] = []
    places: list[str] = Field([], description="The addresses that it knows.")
    news: list[str] = Field([], description="The news that it could tell.")


class Joining(Body):
    """The name of an agent to take over, or of a newcomer."""

    name: Name
    new: bool = False


class Walking(Body):
    """Where to. For a wall, the nearest open tile is taken."""

    tile: Tile


class Doing(Body):
    """An activity, at the nearest place for it unless one is given."""

    activity: Name
    place: Address | None = None


class Saying(Body):
    """A line, and what it does."""

    to: Name
    text: Annotated[Text, Field(min_length=1)]
    acts: Acts = []


@router.get("")
async def read_player(run: RunDep) -> Playing:
    return await run.read(_playing)


@router.post("")
async def join(site: StateDep, run: RunDep, joining: Joining) -> Playing:
    """Make an agent the run's one character, from the next tick."""

    def change(sim: Simulation) -> AddAgent | SetMind:
        player = _player(run)
        if player.agent or _is_joining(sim):
            raise ConflictError("this run has a character already")
        if not joining.new:
            player.former_mind = (agent := find(sim, joining.name)).mind
            player.stop()
            return SetMind(mind=PLAYER, agents=agent.id)
        roster, wanted = sim.world[Roster], joining.name.casefold()
        for name in (name for name in roster.entities if name.casefold() == wanted):
            if sim.world.has(Agent, roster.entity(name)):
                raise TownsfolkError(f"somebody here is called {name} already")
        return newcomer(sim.world, joining.name)

    chosen = await run.run_exclusive(change)
    fields = chosen.model_dump(mode="json", exclude_unset=True)
    await submit_input(site, run, NamedInput(name=type(chosen).__name__, fields=fields))
    return await run.read(_playing)


@router.delete("")
async def leave(site: StateDep, run: RunDep) -> Playing:
    """Give the character back to its own mind. A newcomer stays, and gets the mind of newcomers."""

    def hand_back(sim: Simulation, player: Player, agent: AgentView) -> None:
        mind = player.former_mind or sim.world[NewcomersMind].name or RULES
        sim.submit(SetMind(mind=mind, agents=agent.id))
        sim.submit(Interrupt(agents=agent.id))
        player.former_mind = None
        player.stop()

    return await _act(site, run, hand_back)


@router.post("/walk")
async def walk(site: StateDep, run: RunDep, to: Walking) -> Playing:
    return await _act(
        site, run, lambda sim, player, agent: player.walk(agent, open_tile_near(sim.world, to.tile))
    )


@router.post("/do")
async def do(site: StateDep, run: RunDep, doing: Doing) -> Playing:
    def direct(_: Simulation, player: Player, agent: AgentView) -> None:
        player.do(agent, Direct(agent=agent.name, activity=doing.activity, place=doing.place))

    return await _act(site, run, direct)


@router.post("/say")
async def say(site: StateDep, run: RunDep, said: Saying) -> Playing:
    def talk(sim: Simulation, player: Player, agent: AgentView) -> None:
        if player.waits_for:
            raise ConflictError(f"{player.waits_for} has not answered yet")
        other = find(sim, said.to)
        if other.id == agent.id:
            raise TownsfolkError("choose somebody else to talk to")
        if sim.world[Action].asleep[other.row]:
            raise ConflictError(f"{other.name} is asleep")
        acts = dump_acts(said.acts)
        line = Talk(
            player=agent.name, agent=other.id, text=said.text, acts=acts, minutes=TALK_MINUTES
        )
        player.say(line, other.name)

    return await _act(site, run, talk)


@router.post("/stop")
async def stop_character(run: RunDep) -> Playing:
    """Stop walking, doing, talking and waiting for an answer. It works while a model thinks."""

    def halt(sim: Simulation) -> Playing:
        _player(run).stop()
        return _playing(sim)

    return await run.read(halt)


async def _act(
    site: ServerState, run: HostedRun, act: Callable[[Simulation, Player, AgentView], None]
) -> Playing:
    def checked(sim: Simulation) -> Playing:
        player = _player(run)
        if (agent := player.agent) is None:
            raise ConflictError(Problem("this run has no character", mend="Join it first."))
        if len(sim.world[Inbox].pending) >= site.limits.inputs:
            raise FullError(Problem("too many inputs are waiting", mend="Step the run."))
        act(sim, player, agent)
        return _playing(sim)

    return await run.run_exclusive(checked)


def _player(run: HostedRun) -> Player:
    if (player := player_of(run.source.sim)) is None:
        raise ConflictError(Problem("a recording cannot be played in", mend="Fork it first."))
    run.require_not_stopped()
    return player


def _is_joining(sim: Simulation) -> bool:
    changes = [*waiting(sim.world, AddAgent), *waiting(sim.world, SetMind)]
    return any(getattr(change, "mind", None) == PLAYER for change in changes)


def _playing(sim: Simulation) -> Playing:
    player = player_of(sim)
    if player is None or (agent := player.agent) is None:
        return Playing(busy=player is not None and _is_joining(sim))
    other = sim.world[Roster].entity(player.waits_for or "")
    return Playing(
        agent=AgentDetail.of(agent),
        busy=player.is_busy,
        route=[step.tile for step in player.route],
        waits_for=player.waits_for,
        waits_for_mind=sim.agent(other).mind if sim.world.has(Agent, other) else None,
        lines=list(player.lines),
        choices=player.choices,
        places=agent.known_places,
        news=[item.text for item in news_to_speak_of(sim.world, agent.row)],
    )
