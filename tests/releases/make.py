"""Store what a release makes, for later versions to open. Run it once, at the release's commit:

    PYTHONPATH=.:tests python tests/releases/make.py SMALLVILLE_FOLDER

It refuses to touch the folder of a release that has one.
"""

import json
import re
import shutil
import sys
import tempfile
import zipfile
from contextlib import chdir, contextmanager
from pathlib import Path

import stored
from minded import mind_at, serving, wait_for
from served import served

import townsfolk as tf
from townsfolk import lab

ROOT = Path(__file__).parents[2]
OUT = Path(__file__).parent / tf.__version__
CODE_BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@contextmanager
def archived(name):
    """Work in an empty folder, and keep all that is left in it as one small file."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        yield
        with zipfile.ZipFile(OUT / f"{name}.zip", "w", zipfile.ZIP_LZMA) as archive:
            for path in sorted(Path().rglob("*")):
                if path.is_file() and path.name != "writer.lock":
                    archive.write(path)


def write_json(path, value):
    Path(path).write_text(json.dumps(value, indent=1) + "\n", "utf-8")


def step_until(sim, reached):
    while not reached():
        assert sim.tick < 5000, "it never came to that"
        sim.step()


def mid_conversation(sim):
    return any(len(talk.lines) >= 3 for talk in sim.conversations.active())


def store_run(name, sim, reached, *inputs):
    with archived(name):
        with sim.record("run", ticks=5000, every_minutes=30):
            for each in inputs:
                sim.submit(each)
            sim.step(10)
            step_until(sim, reached)
        write_json("expected.json", stored.observe(sim))


def runs():
    with serving() as server:
        sim = tf.Simulation(tf.load("village"), 1, minds={"model": mind_at(server)})
        sim.step(150)
        on_model = tf.SetMind(mind="model", agents=[agent.name for agent in sim.agents[::2]])
        store_run("village", sim, lambda: mid_conversation(sim), on_model)

    sim = tf.Simulation(tf.load("prison"), 2)
    step_until(sim, lambda: sim.alliances and any(agent.items for agent in sim.agents))
    store_run("prison", sim, lambda: mid_conversation(sim))

    sim = tf.Simulation(tf.load("office"), 3)
    sim.step(150)
    policy = tf.Intervene(roles=["adviser"], constraints={"growth": 0.3, "risk control": 0.7})
    store_run("office", sim, lambda: any(item.holder for item in sim.work.items()), policy)

    def boasting():
        said = [text for talk in sim.conversations.active() for _, text in talk.lines]
        return any("purse" in text or "doing well" in text for text in said)

    sim = tf.Simulation(tf.load("village"), 4, extensions=[stored.money])
    sim.step(60)
    store_run("extended", sim, boasting, stored.Lend(agent=sim.agents[0].id, coins=5))


def save():
    sim = tf.Simulation(tf.load("prison"), 5)
    sim.step(200)
    step_until(sim, lambda: mid_conversation(sim))
    with archived("save"):
        sim.scenario.save("scenario.toml")
        Path("save.bin").write_bytes(sim.to_bytes())
        write_json("expected.json", stored.observe(sim))


def scenario():
    with archived("scenario"):
        shutil.copy(ROOT / "examples/clinic.toml", "scenario.toml")
        write_json("expected.json", stored.observe(tf.Simulation(tf.load("scenario.toml"))))


def experiment():
    with archived("experiment"):
        shutil.copy(ROOT / "examples/clinic.toml", "scenario.toml")
        effect = lab.sweep(stored.EXPERIMENT, "out").effect("fullness")
        # The report holds a whole plotting library, and is written again by each sweep.
        Path("out/report.html").unlink()
        write_json("expected.json", {"difference": effect.difference})


def negotiation():
    with archived("negotiation"), serving() as server:
        lab.negotiate(stored.NEGOTIATION, mind=mind_at(server), out="finished")
        Path("finished/report.html").unlink()
        whole = server.calls
        try:
            mind = mind_at(server, budget=tf.Budget(calls=whole // 2, then="stop"))
            lab.negotiate(stored.NEGOTIATION, mind=mind, out="stopped")
        except tf.BudgetError:
            write_json("expected.json", {"calls": whole, "calls_made": server.calls - whole})


def server_store():
    with archived("server"), served(Path.cwd()) as web:
        id_ = web.do("/sim/create", **stored.NEGOTIATION)["simulation_id"]
        wait_for(lambda: web.read(f"/sim/results/{id_}")["status"] == "complete")
        write_json("expected.json", web.read(f"/sim/results/{id_}"))


def examples():
    with archived("examples"):
        shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns("__pycache__"))
        Path("pages").mkdir()
        for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))):
            if blocks := CODE_BLOCK.findall(page.read_text("utf-8")):
                # The steps of a tutorial share a folder, and make one program.
                name = page.parent.name if page.parent.parent == ROOT / "docs" else page.stem
                with Path(f"pages/{name}.py").open("a", encoding="utf-8") as program:
                    program.write("\n".join(blocks))


def names():
    shutil.copy(ROOT / "tests/api/public.txt", OUT)
    worlds = {name: tf.Simulation(tf.load(name)) for name in ("village", "prison", "office")}
    settings = tf.Scenario(map={"size": (1, 1)}).settings.model_dump()
    phases = {name: sim.schedule.phases for name, sim in worlds.items()}
    stored_fields = sorted(worlds["office"].snapshot())
    write_json(
        OUT / "names.json", {"settings": settings, "phases": phases, "stored": stored_fields}
    )


def digests(smallville):
    worlds = stored.DIGESTED | {"smallville": (smallville, None, 1440)}
    write_json(OUT / "digests.json", {name: stored.digest_after(*w) for name, w in worlds.items()})


if __name__ == "__main__":
    OUT.mkdir()
    for make in (runs, save, scenario, experiment, negotiation, server_store, examples, names):
        make()
    digests(sys.argv[1])
