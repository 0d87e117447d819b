"""Routes for authoring: worlds as documents, checked by the engine and saved as files."""

from contextlib import suppress
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from townsfolk import protocol
from townsfolk.ecs import NONE, Problem, TownsfolkError
from townsfolk.server.bodies import Body
from townsfolk.server.errors import CheckResult, FullError, for_client
from townsfolk.server.limits import Limits
from townsfolk.server.maps import Map, map_of
from townsfolk.server.state import ServerState, StateDep
from townsfolk.server.workspace import STARTER, Draft, Entry
from townsfolk.worlds.compile.scenario import compile_scenario
from townsfolk.worlds.library import everyday
from townsfolk.worlds.report import Report
from townsfolk.worlds.schema.scenario import Scenario
from townsfolk.worlds.validation.checks import check_scenario

router = APIRouter(prefix="/api", tags=["worlds"])


class About(BaseModel):
    """The server's version, model and limits."""

    version: str
    protocol: int
    model: str | None = Field(description="The name of the model, if one is configured.")
    limits: Limits


class Given(Body):
    """A scenario document."""

    document: dict[str, Any] = Field(description="What a scenario file would hold.")


class Check(Given):
    """A document to check, and whether to return a preview."""

    preview: bool = False


class Save(Given):
    """A document to save."""

    replaces: str | None = Field(None, description="The revision of the file that is there.")
    source: str | None = Field(None, description="That of the draft. Its layout is kept.")


class Preview(BaseModel):
    """The map, agents and activities of a document."""

    map: Map
    agents: dict[str, tuple[int, int]] = Field(description="The tile on which each begins.")
    activities: list[str]
    objects: list[str] = Field([], description="Names of objects that offer an activity.")
    crowds: list[list[str]] = Field([], description="The names in each population.")


class Review(CheckResult):
    """The problems of a document, and its preview."""

    preview: Preview | None = Field(description="If it was asked for, and there is one.")


@router.get("/about")
def about(site: StateDep) -> About:
    mind = site.model()
    return About(
        version=version("townsfolk"),
        protocol=protocol.VERSION,
        model=mind.provider.model if mind else None,
        limits=site.limits,
    )


@router.get("/schemas/messages")
def schema_of_messages() -> dict[str, Any]:
    return protocol.json_schema()


@router.get("/schemas/scenario")
def schema_of_scenarios() -> dict[str, Any]:
    return Scenario.model_json_schema()


@router.get("/starter")
def read_starter(site: StateDep) -> Draft:
    """The small world that `townsfolk new` writes."""
    return site.workspace.draft(STARTER).model_copy(update={"name": "starter"})


@router.get("/worlds", response_model_exclude_none=True)
def list_worlds(site: StateDep) -> list[Entry]:
    """The bundled worlds, and the workspace's worlds and recorded runs."""
    return site.workspace.entries()


@router.get("/worlds/{name}")
def read_world(site: StateDep, name: str) -> Draft:
    with site.build_lock:
        return site.workspace.draft(name)


# With `:path`, a name that has a slash reaches this route and gets a clear error.
@router.put("/worlds/{name:path}")
def save_world(site: StateDep, name: str, save: Save) -> Draft:
    """Save a document that can run, as NAME.toml or NAME.json, or into a world's folder."""
    if errors := [each for each in _problems(site, save.document) if not each.warning]:
        raise TownsfolkError(*errors)
    return site.workspace.save(name, save.document, save.replaces, save.source)


@router.post("/check")
def check_document(site: StateDep, check: Check) -> Review:
    problems, preview = _problems(site, check.document), None
    with suppress(TownsfolkError):
        preview = preview_document(site, check) if check.preview else None
    ok = all(each.warning for each in problems)
    return Review(ok=ok, problems=for_client(problems), preview=preview)


@router.post("/preview")
def preview_document(site: StateDep, given: Given) -> Preview:
    """The document's map, even if the document has unknown names."""
    with site.trial(given.document) as scenario:
        prepared = compile_scenario(scenario, Report(scenario.origin))
        agents = {
            name: tile
            for cohort in prepared.cohorts
            if cohort.spec.at or (cohort.spec.home and (cohort.home != NONE).all())
            for name, tile in zip(cohort.spec.names, cohort.at.tolist(), strict=True)
        }
        world_map = map_of(prepared.grid.blocked, prepared.atlas, scenario.map)
        specs = [
            *(everyday().activities.values() if scenario.everyday else ()),
            *scenario.activities.values(),
        ]
        return Preview(
            map=world_map,
            agents=agents,
            activities=prepared.catalogue.names,
            objects=sorted({word for spec in specs for word in spec.words}),
            crowds=[list(group.names) for group in scenario.populations],
        )


def _problems(state: ServerState, document: dict[str, Any]) -> list[Problem]:
    try:
        with state.trial(document) as scenario:
            return check_scenario(scenario)
    except FullError:
        raise  # The server is full: nothing is wrong with the document.
    except TownsfolkError as error:
        return list(error.problems)
