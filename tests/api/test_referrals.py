"""The package in examples/referrals, which adds a scenario section, an event and an export."""

import csv
import io
from importlib import import_module
from pathlib import Path

from typer.testing import CliRunner

import townsfolk as tf
from townsfolk.cli.app import app_for

PACKAGE = Path(__file__).parents[2] / "examples/referrals"


def test_whoever_spreads_the_word_is_paid_and_the_export_says_who(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(PACKAGE)
    referrals, out = import_module("referrals"), str(tmp_path / "lane")
    command = ["run", str(PACKAGE), "--ticks", "240", "--with", "referrals:referrals", "--out", out]
    assert CliRunner().invoke(app_for([]), command).exit_code == 0
    exported = CliRunner().invoke(app_for([]), ["export", out, "referrals"]).stdout
    rows = list(csv.DictReader(io.StringIO(exported)))

    run = tf.Run(out, extensions=[referrals.referrals])
    told = [(e.teller, e.agent) for e in run.events(tf.events.NewsLearned) if e.teller]
    assert [(row["teller"], row["customer"]) for row in rows] == told
    assert len(told) > 2
    end = run.at()
    paid = 3 * sum(teller not in ("Di", "Flo") for teller, _ in told)
    assert (
        sum(int(row["coins"]) for row in rows) == end.world[referrals.Earnings].coins.sum() == paid
    )
    visitors = {e.agent for e in run.events(tf.events.AgentUpdated) if "Bakery" in e.place}
    assert told[0][1] in visitors
    assert run.replay().matches
