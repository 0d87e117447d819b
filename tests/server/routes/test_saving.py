"""Saving changes the lines of a file that it must, and no others."""

import codecs
import json
import shutil
import tomllib
from difflib import ndiff
from pathlib import Path

import pytest
from served import lane_document, refused, succeeded

ROOT = Path(__file__).parents[3]
WORLDS = [
    path
    for folder in ("worlds/bundled", "examples")
    for path in sorted((ROOT / folder).rglob("*.toml"))
    if "map" in tomllib.loads(path.read_text("utf-8"))
]
HAND_WRITTEN = '''# The lane.
map.legend = { b = "bed" }
map.rows = """
#####..
#b.....
"""
places = [
  # Home.
  { address = "Hut", area = [0, 0, 5, 2] },  # Small.
  { address = "Yard", area = [5, 0, 2, 2] },
]

# The elder.
[[agents]]
name = 'Ada'   # Not Ida.
home = "Hut"
role = "cook"

[roles.cook]  # Feeds all.
likes.eat = 1.0

# The younger.
[[agents]]
name = "Bo"
home = "Hut"
[agents.persona]
age = 7  # Nearly 8.
# The end.'''


def save(web, draft, name=None):
    body = {"document": draft["document"], "source": draft["source"], "replaces": draft["revision"]}
    return web.put(f"/api/worlds/{name or draft['name']}", json=body)


def changes(before, after):
    return [line for line in ndiff(before.splitlines(), after.splitlines()) if line[0] in "+-"]


@pytest.mark.parametrize(
    "windows", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["unix", "windows"]
)
@pytest.mark.parametrize("world", WORLDS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_world_keeps_its_bytes_and_one_change_takes_one_line(web, workspace, world, windows):
    name = world.parent.name if world.stem == "scenario" else world.name
    file = workspace / name
    if world.stem == "scenario":
        file = shutil.copytree(world.parent, file, dirs_exist_ok=True) / world.name
    data = world.read_bytes()
    file.write_bytes(data := codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n") if windows else data)
    draft = web.read(f"/api/worlds/{name}")
    succeeded(save(web, draft))
    assert file.read_bytes() == data
    old = f'name = "{draft["document"]["name"]}"'
    draft["document"]["name"] = "Elsewhere"
    succeeded(save(web, draft))
    assert file.read_bytes() == data.replace(old.encode(), b'name = "Elsewhere"', 1)


def test_a_copy_has_the_bytes_of_its_source(web, workspace):
    for route, source in (("starter", "data/starter"), ("worlds/fishery", "bundled/fishery")):
        succeeded(save(web, web.read(f"/api/{route}"), name := f"my {Path(source).name}.toml"))
        assert (workspace / name).read_bytes() == (ROOT / f"worlds/{source}.toml").read_bytes()
    draft = web.read("/api/starter") | {"source": "../starter.toml"}
    assert refused(save(web, draft, "other.toml")) == (422, "source")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_each_kind_of_change_leaves_the_other_lines(web, workspace, newline):
    (file := workspace / "lane.toml").write_text(HAND_WRITTEN, newline=newline)

    def after(change):
        before, draft = file.read_text(), web.read("/api/worlds/lane.toml")
        change(draft["document"])
        succeeded(save(web, draft))
        assert tomllib.loads(file.read_text()) == draft["document"]
        assert file.read_bytes() == file.read_text().replace("\n", newline).encode()
        return changes(before, file.read_text())

    def rename(world):
        world["roles"] = {"head cook": world["roles"]["cook"]}
        world["agents"][0]["role"] = "head cook"

    assert after(lambda world: world["agents"][1]["persona"].update(age=8, traits="shy")) == [
        "- age = 7  # Nearly 8.",
        "+ age = 8  # Nearly 8.",
        '+ traits = "shy"',
    ]
    assert after(lambda world: world["map"].update(rows="#####..\n#b....#\n")) == [
        "- #b.....",
        "+ #b....#",
    ]
    assert after(lambda world: world["places"][0].update(area=[0, 0, 4, 2]))[1:] == [
        '+   { address = "Hut", area = [0, 0, 4, 2] },  # Small.'
    ]
    assert after(lambda world: world["places"].append({"address": "Yard", "appeal": 1})) == [
        '+   { address = "Yard", appeal = 1 },'
    ]
    assert after(rename)[1::2] == ['+ role = "head cook"', '+ [roles."head cook"]  # Feeds all.']
    assert after(lambda world: world.update(things={"egg": {}})) == ["+ ", "+ [things.egg]"]
    assert len(after(lambda world: world["agents"].append({"name": "Cy", "home": "Hut"}))) == 4
    removed = after(lambda world: world["agents"].pop(0))
    assert (len(removed), "- # The elder." in removed) == (6, True)


def test_a_new_drawing_is_written_as_lines_and_a_save_can_be_sent_twice(web, workspace):
    for _ in range(2):
        body = {"document": {"map": {"rows": "#..\n...\n"}}}
        succeeded(web.put("/api/worlds/new.toml", json=body))
    assert (
        workspace / "new.toml"
    ).read_text() == "format = 1\n\n[map]\nrows = '''\n#..\n...\n'''\n"


def test_a_json_file_keeps_its_indent(web, workspace):
    (file := workspace / "lane.json").write_text(text := json.dumps(lane_document(), indent=4))
    draft = web.read("/api/worlds/lane.json")
    draft["document"]["name"] = "Other"
    succeeded(save(web, draft))
    assert len(changes(text, file.read_text())) == 2


def test_worlds_with_typos_and_cities_are_listed(web, workspace):
    (workspace / "quote.toml").write_text(HAND_WRITTEN.replace('"Bo"', '"Bo'))
    (workspace / "key.toml").write_text(HAND_WRITTEN.replace("map.", "mpa."))
    (workspace / "settings.toml").write_text("[tool\n")
    (workspace / "city.osm").write_text("<osm/>")
    own = {each["name"]: each for each in web.read("/api/worlds") if each["kind"] == "file"}
    assert own.keys() >= {"city.osm", "key.toml", "quote.toml"}
    assert "settings.toml" not in own
    assert "line 24" in own["quote.toml"]["error"]
    assert refused(web.post("/api/runs", json={"world": "key.toml"})) == (422, "map")


@pytest.mark.slow
def test_a_city_of_the_workspace_can_be_started(web, workspace):
    corners = [(0, 0), (0, 2), (2, 2), (2, 0), (3, -2), (3, 5)]
    nodes = "".join(
        f'<node id="{n}" lat="{y / 1e4}" lon="{x / 1e4}"/>' for n, (y, x) in enumerate(corners, 1)
    )
    house = "".join(f'<nd ref="{n}"/>' for n in (1, 2, 3, 4, 1)) + '<tag k="building" v="house"/>'
    road = '<nd ref="5"/><nd ref="6"/><tag k="highway" v="residential"/>'
    ways = f'<way id="1">{house}</way><way id="2">{road}</way>'
    (workspace / "lane.osm").write_text(f'<osm version="0.6">{nodes}{ways}</osm>')
    assert (
        "OpenStreetMap" in web.read(f"{web.start(world='lane.osm', agents=2)}/map")["attribution"]
    )
