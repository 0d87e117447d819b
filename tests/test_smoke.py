"""A short use of every dependency. `make test-oldest` runs it at the declared minimum versions."""

import base64
import json
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pytest

import townsfolk as tf

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PATIENCE = 120


def lane():
    builder = (
        tf.WorldBuilder("Lane", size=(21, 5), everyday=False, minutes_per_tick=10)
        .activity("eat", minutes=20, restores={"hunger": 20}, goals={"thrift": 0.5})
        .activity("stroll", minutes=20, restores={"fun": 15})
        .place("Cafe", area=(0, 1, 3, 3), activities=["eat"])
        .place("Green", area=(6, 1, 3, 3), activities=["stroll"])
        .story("fair", "A fair is coming.", at="09:00", targets="Ada")
    )
    for x, name in enumerate(["Ada", "Bo", "Cy"]):
        builder.agent(name, at=(x, 2), knows=["Cafe", "Green"], goals={"thrift": 1})
    return builder.build()


def command(*arguments):
    script = "from townsfolk.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def recorded():
    sim = tf.Simulation(lane(), seed=1)
    with sim.record("monday"):
        sim.step(12)
    return sim


def test_a_world_is_saved_run_recorded_and_resumed(recorded):
    lane().save("lane.toml")
    assert tf.load("lane.toml").name == "Lane"
    with tf.Run("monday").resume() as recording:
        recording.sim.step(6)
    recorded.step(6)
    assert recording.sim.digest() == recorded.digest()
    assert tf.Run("monday").replay().matches


def test_a_town_is_the_same_on_one_thread_and_on_two():
    town = tf.load("town", agents=4000)
    one, two = (tf.Simulation(town, threads=count) for count in (1, 2))
    one.step(5)
    two.step(5)
    assert one.digest() == two.digest()


def test_the_command_line():
    ran = command("run", "village", "--ticks", "30", "--out", "day", "--json")
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout)["ticks"] == 30
    for arguments in (["--help"], ["run", "--help"], ["resume", "day", "--ticks", "2"]):
        assert (result := command(*arguments)).returncode == 0, result.stderr
    for arguments in (["run"], ["fork", "day"], ["run", "village", "--ticks", "many"]):
        result = command(*arguments)
        assert result.returncode == 2, result.stderr
        assert re.search("Missing|Invalid", result.stderr), result.stderr


def test_a_tiled_map_packed_with_zstd():
    import zstd

    walls = np.array([[1, 0, 0], [0, 0, 1]], "<u4")
    data = base64.b64encode(zstd.compress(walls.tobytes())).decode()
    Path("map.tmx").write_text(
        '<map width="3" height="2" tilewidth="8" tileheight="8"><layer name="Walls">'
        f'<data encoding="base64" compression="zstd">{data}</data></layer></map>'
    )
    assert tf.load_map("map.tmx").blocked.tolist() == (walls > 0).tolist()


def test_a_negotiation():
    result = command("negotiate", str(ROOT / "examples/piano.json"))
    assert result.returncode == 0, result.stderr


def test_the_llm_extra():
    from benchmarks.model_server import ModelServer
    from townsfolk.minds.providers import connect

    with ModelServer() as server:
        provider = connect("small", base_url=server.url, api_key="k3y-0123456789abcdefghij")
        sim = tf.Simulation(lane(), mind=tf.ModelMind(provider))
        sim.step(2)
        provider.close()
    assert sim.summary()["model"]["answers"] > 0
    assert sim.summary()["model"]["fallbacks"] == 0


def test_the_semantic_extra():
    """With no model to download: the tokenizer loads, and the runtime refuses an empty file."""
    from huggingface_hub import hf_hub_download  # noqa: F401

    from townsfolk.minds.embedders import MiniLM

    model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    Path("tokenizer.json").write_text(json.dumps({"version": "1.0", "model": model}))
    Path("model.onnx").touch()
    with pytest.raises(tf.TownsfolkError, match="not an ONNX model"):
        MiniLM(Path.cwd()).embed(["a"])


def test_the_llama_index_extra():
    from llama_index.core import MockEmbedding
    from llama_index.core.vector_stores import SimpleVectorStore

    from townsfolk.llama import MemoryRetriever, vector_store_index
    from townsfolk.minds.embedders import LlamaIndexEmbedder

    sim = tf.Simulation(
        lane(),
        embedder=LlamaIndexEmbedder(MockEmbedding(embed_dim=8)),
        extensions=[vector_store_index(SimpleVectorStore())],
    )
    sim.step(12)
    assert MemoryRetriever(sim.agent("Ada"), k=2).retrieve("the fair")


def test_the_lab_extra(recorded):
    from townsfolk import lab

    assert len(lab.frame("monday", "agents"))
    assert lab.export("monday", "decisions", "decisions.parquet")
    assert "Ada" in lab.social_graph("monday")
    assert lab.report("monday").stat().st_size
    lane().save("lane.json")
    experiment = {"world": "lane.json", "seeds": 2, "ticks": 3, "metrics": ["time_use"]}
    assert not lab.sweep(experiment, "sweep", workers=2).failures


def test_the_web_extra():
    from websockets.sync.client import connect

    from townsfolk.server import create_app
    from townsfolk.server.app import Server

    app = create_app(workspace=".")
    assert app.openapi()["paths"]
    server, opener = Server(app), build_opener(ProxyHandler({}))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        host = f"127.0.0.1:{address[1]}"

        def post(path, **body):
            headers = {"Content-Type": "application/json"}
            request = Request(f"http://{host}{path}", json.dumps(body).encode(), headers)
            with opener.open(request, timeout=PATIENCE) as response:
                return json.load(response)

        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            run = f"/api/runs/{post('/api/runs', world='village')['id']}"
            post(f"{run}/step", ticks=2)
            with connect(f"ws://{host}{run}/ws", sock=socket.create_connection(address)) as client:
                assert tf.validate_message(json.loads(client.recv(PATIENCE)))
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


def test_the_rl_extra():
    from townsfolk.adapters.pettingzoo import TownEnv

    env = TownEnv(lane(), ["Ada"], max_cycles=2)
    observations, _ = env.reset(seed=1)
    while env.agents:
        action = env.action_space("Ada").sample(observations["Ada"]["action_mask"])
        observations, *_ = env.step({"Ada": action})


def test_the_geo_extra(tmp_path):
    corners = [(0, 0), (20, 0), (2, 1), (6, 1), (6, 3), (2, 3)]
    nodes = [
        f'<node id="{i}" lon="{x / 1e4}" lat="{y / 1e4}"/>' for i, (x, y) in enumerate(corners, 1)
    ]
    street = '<way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="residential"/></way>'
    outline = "".join(f'<nd ref="{node}"/>' for node in (3, 4, 5, 6, 3))
    house = f'<way id="2">{outline}<tag k="building" v="house"/></way>'
    (file := tmp_path / "lane.osm").write_text(
        f'<osm version="0.6">{"".join(nodes)}{street}{house}</osm>'
    )
    scenario = tf.load(file, agents=3)
    assert scenario.population == 3
    assert "OpenStreetMap" in scenario.map.geography.attribution


def test_the_esper_adapter():
    import esper

    from townsfolk.adapters.esper import TownsfolkProcessor

    sim = tf.Simulation(lane())
    esper.switch_world("smoke")
    try:
        esper.add_processor(TownsfolkProcessor(sim, speed=600))
        esper.process(2.0)
    finally:
        esper.switch_world("default")
        esper.delete_world("smoke")
    assert sim.tick == 2
