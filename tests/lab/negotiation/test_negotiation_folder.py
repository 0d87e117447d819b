"""A negotiation's folder, after stops and kills."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from haggling import learning, sale
from minded import mind_at, serving

import townsfolk as tf
from townsfolk.lab import negotiate


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.slow
def test_the_same_command_carries_on_after_kills(tmp_path):
    (config := tmp_path / "sale.json").write_text(json.dumps(learning(sale(num_runs=300))))
    negotiate(config, out=tmp_path / "whole")
    out, rng = tmp_path / "out", random.Random(16)
    command = [Path(sys.executable).with_name("townsfolk"), "negotiate", config, "--out", out]
    # Each run is killed soon after it reaches a later stage than the one before.
    for sign in ("calls.sqlite", ".unfinished-*", "episodes.csv"):
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not any(out.glob(sign)):
                time.sleep(0.001)
            time.sleep(rng.uniform(0, 0.01))
            assert process.poll() is None
            process.kill()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    assert files_in(out) == files_in(tmp_path / "whole")


def stop(event):
    raise KeyboardInterrupt


def test_an_unfinished_folder_with_a_file_of_somebody_elses_is_left_alone(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        negotiate(sale(), out=tmp_path, watch=stop)
    (tmp_path / "notes.txt").write_text("mine")
    before = files_in(tmp_path)
    with pytest.raises(tf.TownsfolkError, match="already there"):
        negotiate(sale(), out=tmp_path)
    assert files_in(tmp_path) == before


def test_the_rules_do_not_delete_a_models_replies(tmp_path):
    with serving() as server, pytest.raises(KeyboardInterrupt):
        negotiate(sale(), 1, mind=mind_at(server), out=tmp_path, watch=stop)
    negotiate(sale(), 1, out=tmp_path)
    assert (tmp_path / "calls.sqlite").exists()


def test_a_folder_begun_by_the_first_release_keeps_its_draws(tmp_path):
    config = sale("b", "a", variables={"b": "900 to 1000", "a": "500 to 700"})
    rng = random.Random("0 1")
    as_written = {"b": rng.randint(900, 1000), "a": rng.randint(500, 700)}
    assert negotiate(config, 1).episodes[0].variables != as_written
    # A kill of that release left only this file.
    (tmp_path / "calls.sqlite").touch()
    with pytest.raises(KeyboardInterrupt):
        negotiate(config, 1, out=tmp_path, watch=stop)
    assert negotiate(config, 1, out=tmp_path).episodes[0].variables == as_written
