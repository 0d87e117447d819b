import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from townsfolk.cli import main

ROOT = Path(__file__).parents[2]


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def townsfolk(monkeypatch, capsys, tmp_path):
    """Runs a command in an empty folder. An uncaught exception fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["townsfolk", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Result(stopped.value.code, *capsys.readouterr())

    return run


def test_a_new_world_passes_check_and_runs_to_a_summary(townsfolk):
    assert townsfolk("new", "hamlet").status == 0
    assert townsfolk("check", "hamlet")[:2] == (0, "hamlet can run: 0 errors, 0 warnings.\n")
    status, out, err = townsfolk("run", "hamlet", "--minutes-per-tick", "10")
    assert (status, "144 of 144 ticks" in err) == (0, True)
    for part in ("Hamlet: 2 agents", "An average day", "What Ada did", "working at Workshop"):
        assert part in out


def test_new_leaves_an_existing_scenario_alone(townsfolk):
    Path("scenario.toml").write_text("mine")
    assert townsfolk("new", ".").status == 2
    assert Path("scenario.toml").read_text() == "mine"


def test_options_reach_the_run_and_stdout_has_only_json(townsfolk):
    options = ["--start", "2030-01-02 6:30", "--minutes-per-tick", "5", "--days", "0.125"]
    status, out, _ = townsfolk("run", "village", *options, "--only", "Bo Finch, Tam Dray", "--json")
    summary = json.loads(out)
    assert (status, summary["agents"], summary["ticks"]) == (0, 2, 36)
    assert summary["time"] == "2030-01-02T09:30:00"


def test_with_loads_an_extension(townsfolk):
    result = townsfolk("run", "village", "--ticks", "1", "--with", "examples.money:money", "--json")
    assert "rent" in json.loads(result.out)["seconds_by_system"]


def test_a_run_with_no_ticks_or_no_agents_has_a_summary(townsfolk):
    Path("empty.toml").write_text("map = { size = [2, 2] }")
    assert "0 agents" in townsfolk("run", "empty.toml", "--ticks", "2").out
    assert "0 ticks" in townsfolk("run", "town", "--agents", "3", "--ticks", "0").out


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("cut.toml", b'[map]\nrows = ["..', "not valid TOML"),
        ("cut.json", b'{"map": {"size": [2,', "not valid JSON"),
        ("empty.toml", b"", "map: this is required"),
        ("list.json", b"[]", "it must hold a table"),
        ("latin.toml", b'name = "Caf\xe9"', "byte 11 is not UTF-8"),
        ("typo.toml", b"nmae = 'A'\nmap.size = [2, 2]", "nmae: unknown key. Did you mean 'name'?"),
        ("future.toml", b"format = 9\nmap.size = [2, 2]", "format: this version"),
        ("wall.toml", b"map.rows = '#.'\nagents = [{name='A', at=[0,0]}]", "agents[0].at: A st"),
        ("lost.toml", b"map.size = [2, 2]\nwording.seen = '{x.y}'", "wording.seen: only"),
    ],
)
def test_a_bad_file_gets_status_2_with_file_and_field(townsfolk, command, name, content, fault):
    Path(name).write_bytes(content)
    status, out, err = townsfolk(command, name)
    assert status == 2
    assert f"{name}: {fault}" in (err if command == "run" else out)
    report = json.loads(townsfolk(command, name, "--json").out)
    assert (report["ok"], report["problems"][0]["file"]) == (False, name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("vilage", "Did you mean 'village'"),
        ("village --agents 5", "has its own agents"),
        ("town --agents 0", "from 1 to 2,000,000"),
        ("village --ticks 1 --days 1", "not both"),
        ("village --days nan", "--days"),
        ("village --minutes-per-tick 0", "minutes_per_tick"),
        ("village --start 01/02/2030", "year first"),
        ("village --only AdaFinch", "Did you mean 'Ada Finch'"),
        ("village --with money", "not module:function"),
        ("village --with townsfolk:Scenario", "not an extension"),
        ("village --with examples.money:mony", "Did you mean 'money'"),
    ],
)
def test_a_bad_option_gets_status_2(townsfolk, arguments, message):
    status, out, err = townsfolk("run", *arguments.split())
    assert (status, out) == (2, "")
    assert message in err


def test_check_says_whether_an_extension_is_still_needed(townsfolk, monkeypatch):
    package = ROOT / "examples" / "referrals"
    monkeypatch.syspath_prepend(package)
    assert "can run only with an extension" in townsfolk("check", str(package)).out
    given = townsfolk("check", str(package), *["--with", "referrals:referrals"] * 2)
    assert (given.status, "extension" in given.out) == (0, False)


def test_the_account_gives_the_result_of_a_meeting_once(townsfolk):
    out = townsfolk("run", "fishery", "--minutes-per-tick", "20").out
    assert out.count("The meeting at Hall") == 1
