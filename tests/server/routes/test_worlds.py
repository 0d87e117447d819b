import json

import pytest
from recorded import lane
from served import lane_document, refused, succeeded

import townsfolk as tf


def save(web, name, document, **more):
    return web.put(f"/api/worlds/{name}", json={"document": document, **more})


@pytest.mark.parametrize("name", ["小巷.toml", "lane.JSON"])
def test_a_saved_document_is_an_ordinary_file_that_is_not_lost(web, workspace, name):
    revision = succeeded(save(web, name, lane_document(cast=None)))["revision"]
    assert tf.load(workspace / name).model_dump() == lane().model_dump()
    assert {"name": name, "kind": "file"} in web.read("/api/worlds")
    other = lane_document(name="Other")
    assert refused(save(web, name, other)) == (409, "replaces")
    assert refused(save(web, name, other | {"cast": ["Zed"]}, replaces=revision)) == (422, "cast")
    succeeded(save(web, name, other, replaces=revision))
    assert refused(save(web, name, lane_document(), replaces=revision)) == (409, "replaces")
    assert web.read(web.start(world=name))["world"] == "Other"


def test_a_draft_with_a_mistake_gets_a_problem_and_still_has_a_map(web):
    document = lane_document()
    document["agents"][1]["home"] = "Caff"
    verdict = web.do("/api/check", document=document)
    assert (verdict["ok"], verdict["problems"][0]["field"]) == (False, "agents[1].home")
    preview = web.do("/api/preview", document=document)
    assert preview["map"]["places"]["box"] == [[0, 1, 3, 3], [6, 1, 3, 3]]
    assert preview["agents"]["Cy"] == [2, 2]
    assert web.do("/api/check", document=document, preview=True)["preview"] == preview
    assert web.do("/api/check", document=document | {"start": 1}, preview=True)["preview"] is None
    starter = web.read("/api/starter")["document"]
    starter["agents"][1]["home"] = "Nowhere"
    assert list(web.do("/api/preview", document=starter)["agents"]) == ["Ada"]


def test_problems_are_in_plain_words_with_one_for_each_value(web):
    document = {
        "map": {"size": [3, 3]},
        "agents": [{"name": "", "mood": 2}],
        "populations": [{"count": 2, "at": [0, 0], "holds": {"egg": [1, "some"]}}],
    }
    problems = web.do("/api/check", document=document)["problems"]
    assert [(each["field"], each["message"]) for each in problems] == [
        ("agents[0].name", "it cannot be empty"),
        ("agents[0].mood", "it must be at most 1, not 2"),
        ("populations[0].holds.egg[1]", "it must be a whole number, not 'some'"),
    ]


@pytest.mark.slow
def test_each_bundled_world_can_be_saved_as_it_is_read(web, workspace):
    for name in [each["name"] for each in web.read("/api/worlds") if each["kind"] == "bundled"]:
        succeeded(save(web, f"{name}.toml", web.read(f"/api/worlds/{name}")["document"]))
        assert tf.load(workspace / f"{name}.toml").model_dump() == tf.load(name).model_dump()


@pytest.mark.slow
def test_nothing_outside_the_workspace_is_read_or_written(web, workspace):
    outside = workspace.parent
    lane().save(outside / "private.json")
    for folder in (outside, workspace):
        (folder / "ground.map").write_text("type octile\nheight 1\nwidth 2\nmap\n..\n")
    (workspace / "link.json").symlink_to(outside / "private.json")
    (workspace / "link.map").symlink_to(outside / "ground.map")
    (workspace / "other.json").write_text('{"key": 1}')
    before = {path: path.read_bytes() for path in outside.rglob("*") if path.is_file()}

    assert web.do("/api/check", document={"map": {"file": "ground.map"}})["ok"]
    for file in ("../ground.map", str(outside / "ground.map"), "link.map", "a\0.map", "a" * 5000):
        for document, field in (
            ({"map": {"file": file}}, "map.file"),
            (lane_document(populations=[{"table": file}]), "populations[0].table"),
        ):
            assert refused(web.post("/api/runs", json={"document": document})) == (422, field)
            assert refused(save(web, "new.toml", document)) == (422, field)
    for name in ("../private.json", str(outside / "private.json"), "link.json", "..", "a\\b.json"):
        assert refused(web.post("/api/runs", json={"world": name})) == (422, "world")
        assert refused(web.post("/api/runs", json={"recording": name})) == (422, "recording")
    for name in (
        "..%2Fnew.toml",
        "..%5Cnew.toml",
        ".new.toml",
        "new.py",
        "link.json",
        "other.json",
    ):
        assert 400 <= save(web, name, lane_document()).status_code < 500
    assert web.get("/api/worlds/other.json").status_code == 404
    assert not {"link.json", "other.json"} & {each["name"] for each in web.read("/api/worlds")}
    assert {path: path.read_bytes() for path in outside.rglob("*") if path.is_file()} == before


def test_no_document_or_file_says_where_a_model_is(web, workspace, model):
    document = lane_document(mind="far", models={"far": {"name": "m", "base_url": model.url}})
    (workspace / "far.json").write_text(json.dumps(document))
    for response in (
        web.post("/api/runs", json={"document": document}),
        web.post("/api/runs", json={"world": "far.json"}),
        save(web, "near.json", document),
    ):
        assert refused(response) == (422, "models.far.base_url")
    assert refused(web.post("/api/runs", json={"world": "town", "with": "a:b"})) == (422, "with")
