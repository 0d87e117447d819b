import json
from pathlib import Path

import pytest

from benchmarks import routes
from benchmarks.__main__ import main

pytestmark = pytest.mark.slow

PAGE = "Before\n<!-- routes -->\nstale\n<!-- end -->\n<!-- speed -->\nkept\n<!-- end -->\n"


@pytest.fixture
def page(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setattr(routes, "maps", lambda _: {"rooms": routes.rooms(3)})
    monkeypatch.chdir(tmp_path)
    (page := tmp_path / "page.md").write_text(PAGE)
    return page


def test_the_page_gets_the_printed_table(page: Path, capsys: pytest.CaptureFixture[str]) -> None:
    assert main(["--only", "routes", "--page", str(page)]) == 0
    table = capsys.readouterr().out.strip().split("\n\n")[-1]
    assert page.read_text() == PAGE.replace("stale", table)
    written = json.loads(Path("build/benchmarks.json").read_text())
    assert written["routes"]["rooms"]["unequal_lengths"] == {"tcod": 0, "pyastar2d": 0}


def test_unequal_lengths_fail(
    page: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    def through_walls(_, starts, goals):
        return abs(starts - goals).sum(axis=1).tolist()

    monkeypatch.setitem(routes.SEARCHES, "ghost", through_walls)
    assert main(["--only", "routes", "--json", "--page", str(page)]) == 1
    (problem,) = json.loads(capsys.readouterr().out)["problems"]
    assert "ghost" in problem
    assert page.read_text() == PAGE


def test_unequal_work_fails(page: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("benchmarks.baselines.on_mesa.Resident.look", lambda _: None)
    assert main(["--only", "work", "--work-agents", "12"]) == 1
    (problem,) = json.loads(Path("build/benchmarks.json").read_text())["problems"]
    assert problem.startswith("memories")
