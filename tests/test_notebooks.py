"""In a real kernel."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

EXAMPLE = Path(__file__).parents[1] / "examples/first_look.ipynb"
#: By this clock, each tick takes half a second.
SLOW_TICKS = """
import time
import townsfolk as tf
sim = tf.Simulation(tf.load("village"))
time.perf_counter = lambda: sim.tick / 2
"""


class Client(NotebookClient):
    """It keeps all that each cell showed, though a later update replaces it."""

    def process_message(self, message, cell, index):
        if message["msg_type"].endswith("display_data"):
            cell.metadata.setdefault("shown", []).append(message["content"]["data"]["text/plain"])
        return super().process_message(message, cell, index)


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.chdir(tmp_path)


def test_the_example_is_stored_with_no_outputs():
    notebook = nbformat.read(EXAMPLE, 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@pytest.mark.slow
def test_the_example_runs_and_shows_tables_and_maps():
    notebook = Client(nbformat.read(EXAMPLE, 4)).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.get("data", {}) for output in outputs]
    assert sum("image/png" in each for each in shown) == 3
    assert any("<table" in each.get("text/html", "") for each in shown)
    assert not any(" at 0x" in each.get("text/plain", "") for each in shown)


@pytest.mark.slow
def test_progress_shows_once_a_call_is_slow_and_then_goes_away():
    steps = [
        "sim.step(3)",
        "for _ in range(9): sim.step()",
        "sim.step(9, progress=False)",
        "sim.step(5)",
        "await sim.astep(1, progress=True)",
        "sim.schedule.add('needs', lambda world: 1 / 0); sim.step(2, progress=True)",
    ]
    cells = [*map(nbformat.v4.new_code_cell, [SLOW_TICKS, *steps])]
    Client(nbformat.v4.new_notebook(cells=cells), allow_errors=True).execute()
    assert [cell.outputs for cell in cells[:4]] == [[]] * 4
    slow, asked, failed = (cell.metadata["shown"] for cell in cells[4:])
    assert slow == [
        "Mon 08:24  3 of 5 ticks, 0:00:01 left",
        "Mon 08:25  4 of 5 ticks, 0:00:00 left",
        "",
    ]
    assert asked == ["Mon 08:26  0 of 1 ticks", ""]
    assert failed == ["Mon 08:27  0 of 2 ticks", ""]
