"""Finding a world by name or path, and reading it."""

import errno
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import RootModel, ValidationError

from townsfolk.components.language import CHINESE, ENGLISH
from townsfolk.components.validation import problems_in, validate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import suggest
from townsfolk.ecs.extras import optional
from townsfolk.worlds.files import read_document, refuse
from townsfolk.worlds.generators.town import generate_town
from townsfolk.worlds.library import DATA
from townsfolk.worlds.readers.languages import with_language
from townsfolk.worlds.readers.populations import population_of
from townsfolk.worlds.schema.minds import Templates
from townsfolk.worlds.schema.scenario import Scenario
from townsfolk.worlds.validation.checks import check_scenario

if TYPE_CHECKING:
    from townsfolk.worlds.readers.osm.city import City

BUNDLED = Path(__file__).parent / "bundled"
GENERATED, PROMPTS, LANGUAGES = "town", "prompts", "languages"
FOLDER_FILES = ("scenario.toml", "scenario.json")
#: How the name of an OpenStreetMap file may end, and what osmium calls that format.
OSM_FORMATS = {".osm": "osm", ".pbf": "pbf", ".osm.bz2": "osm.bz2", ".osm.gz": "osm.gz"}


def bundled_names() -> list[str]:
    return sorted([GENERATED, *(path.stem for path in BUNDLED.glob("*.toml"))])


def load(world: str | Path, *, agents: int | None = None) -> Scenario:
    """A bundled world by name, a scenario file, a folder, or an OpenStreetMap file.

    `agents` sizes the generated town, or the population of an OpenStreetMap file.
    A bundled name wins over a path that is spelt the same: write "./village" for that.
    """
    if world == GENERATED:
        return generate_town() if agents is None else generate_town(agents)
    if is_osm(world):
        return _read_city(Path(world), agents).scenario()
    path = BUNDLED / f"{world}.toml" if world in bundled_names() else Path(world)
    try:
        is_folder, exists = path.is_dir(), path.exists()
    except OSError as error:
        raise refuse(path, error.strerror or str(error)) from None
    if not exists:
        raise refuse(
            path,
            "there is no such world, file or folder",
            mend=suggest(str(world), bundled_names()),
        )
    if agents is not None:
        mend = f"Only {GENERATED!r} and OpenStreetMap files are filled at any size."
        raise TownsfolkError(Problem(f"{str(world)!r} has its own agents", "agents", mend=mend))
    scenario = _read_folder(path) if is_folder else read_scenario(path)
    folder = path if is_folder else path.parent
    return _with_prompts(with_language(scenario, folder / LANGUAGES), folder / PROMPTS)


def check(world: Scenario | str | Path) -> list[Problem]:
    """Every problem of a world, errors first. It runs unless one of them is not a warning."""
    try:
        return check_scenario(world if isinstance(world, Scenario) else load(world))
    except TownsfolkError as error:
        return list(error.problems)


def amend(scenario: Scenario, **changes: Any) -> Scenario:
    """A copy with some top-level keys changed. None leaves a key as it is."""
    given = {key: value for key, value in changes.items() if value is not None}
    checked = validate(Scenario, {"map": {"size": (1, 1)}, **given})
    return scenario.model_copy(update={key: getattr(checked, key) for key in given})


def is_osm(world: str | Path) -> bool:
    with suppress(OSError):
        return Path(world).name.lower().endswith(tuple(OSM_FORMATS)) and Path(world).is_file()
    return False


def start_world(folder: Path) -> Path:
    """Write a small scenario into a folder, and return its path."""
    return _write_new(folder, {FOLDER_FILES[0]: (DATA / "starter.toml").read_text("utf-8")})


def start_city(folder: Path, source: Path, agents: int | None) -> tuple[Path, list[Problem]]:
    """Write an OpenStreetMap file's world into a folder. Return its path and the warnings."""
    if not is_osm(source):
        mend = f"Its name must end in one of {', '.join(OSM_FORMATS)}."
        raise refuse(source, "there is no such OpenStreetMap file", mend=mend)
    city = _read_city(source, agents)
    from townsfolk.worlds.readers.osm.writing import files_of

    return _write_new(folder, files_of(city, FOLDER_FILES[0])), city.warnings


def _write_new(folder: Path, files: dict[str, str]) -> Path:
    path = folder / FOLDER_FILES[0]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Look first, so that nothing is written if one of them is there.
        for name in files:
            if (folder / name).exists():
                raise FileExistsError(errno.EEXIST, "", folder / name)
        for name, text in files.items():
            with (folder / name).open("xb") as file:
                file.write(text.encode())
    except FileExistsError as error:
        raise refuse(Path(error.filename), "it is already there, and was left as it is") from None
    except OSError as error:
        raise refuse(path, error.strerror or str(error)) from None
    return path


def _read_city(path: Path, agents: int | None) -> "City":
    optional("shapely", "geo")
    from townsfolk.worlds.readers.osm.city import read_city

    [file_format] = (f for end, f in OSM_FORMATS.items() if path.name.lower().endswith(end))
    return read_city(path, file_format, agents)


def read_scenario(path: Path) -> Scenario:
    return scenario_from(read_document(path), path)


def scenario_from(document: dict[str, Any], path: Path) -> Scenario:
    """The files that it names are found from `path`."""
    document = _with_tables(document, path)
    try:
        return _located(Scenario.model_validate(document), path)
    except ValidationError as error:
        problems = problems_in(error, Scenario, str(path))
        raise TownsfolkError(*problems, *_errors_behind(document, error, path)) from None


def _with_tables(document: dict[str, Any], path: Path) -> dict[str, Any]:
    """Spell out each population as columns, so that the scenario stands alone."""
    if not isinstance(given := document.get("populations"), list):
        return document
    groups, before = [], 0
    for index, group in enumerate(given):
        if isinstance(group, dict) and _is_shorthand(group):
            keys = {key: value for key, value in group.items() if key != "table"}
            table = path.parent / str(group["table"]) if "table" in group else None
            try:
                group = population_of(table, keys, before)
            except TownsfolkError as error:
                field = f"populations[{index}]"
                raise TownsfolkError(
                    *(
                        p if p.file else replace(p, file=str(path), field=f"{field}.{p.field}")
                        for p in error.problems
                    )
                ) from None
        groups.append(group)
        with suppress(LookupError, TypeError):
            before += len(group["names"])
    return document | {"populations": groups}


def _is_shorthand(group: dict[str, Any]) -> bool:
    """Whether a population has a `table`, a `count`, or one home for all."""
    if "table" in group:
        return isinstance(group["table"], str)
    return "count" in group or isinstance(group.get("home"), str)


def _read_folder(folder: Path) -> Scenario:
    from townsfolk.worlds.readers.mavis import is_mavis, read_mavis

    for name in FOLDER_FILES:
        if (folder / name).exists():
            return read_scenario(folder / name)
    if is_mavis(folder):
        return read_mavis(folder)
    raise refuse(folder, f"this folder holds no {', '.join(FOLDER_FILES)} or maze.json")


def _with_prompts(scenario: Scenario, folder: Path) -> Scenario:
    """Take in the files beside a world that replace prompts. Each is named for its language."""
    for path in sorted(folder.glob("*.[tT][oO][mM][lL]")):
        if (language := path.stem.lower()) in (ENGLISH, CHINESE, scenario.language):
            templates = validate(RootModel[Templates], read_document(path), str(path)).root
            merged = scenario.prompts.get(language, {}) | templates
            scenario.prompts = scenario.prompts | {language: merged}
    return scenario


def _located(scenario: Scenario, path: Path) -> Scenario:
    scenario.origin.file = str(path)
    if scenario.map.file:
        scenario.map.file = str(path.absolute().parent / scenario.map.file)
    return scenario


def _errors_behind(document: dict[str, Any], error: ValidationError, path: Path) -> list[Problem]:
    """What else is wrong once the faulty keys are left out, so that one pass shows everything."""
    for detail in error.errors(include_url=False, include_input=False):
        location = [step for step in detail["loc"] if step != "[key]"]
        while location and not isinstance(location[-1], str):
            location.pop()
        with suppress(LookupError, TypeError):
            table: Any = document
            for step in location[:-1]:
                table = table[step]
            del table[location[-1]]
    try:
        problems = check_scenario(_located(Scenario.model_validate(document), path))
    except ValidationError:
        return []
    return [problem for problem in problems if not problem.warning]
