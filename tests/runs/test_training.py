"""Training runs: their folders, budgets, interruptions and resumption."""

import csv
import errno
import json
import os
import signal
import sys
import time
import tomllib
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image

import paclab
from paclab import PaclabError
from paclab.runs.claims import locked
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

QUICK = {"decisions": 20_000, "test_games": 2, "progress": False}
LONG = 1_000_000


def agent_bytes(folder):
    return Path(folder, "agent.safetensors").read_bytes()


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_run_folder_tells_the_whole_story(small_dqn):
    run = small_dqn.run
    settings = tomllib.loads((run.folder / "settings.toml").read_text())
    assert (settings["learner"], settings["decisions"]) == ("dqn", run.decisions)
    assert settings["settings"] == small_dqn.settings.as_dict()
    with (run.folder / "metrics.csv").open(newline="") as file:
        assert sum(int(row["games"]) for row in csv.DictReader(file)) == run.episodes > 0
    with Image.open(run.folder / "curve.png") as picture:
        assert picture.width > 500
    stored = json.loads((run.folder / "evaluation.json").read_text())
    assert stored["mean_score"] == paclab.evaluate(run.folder, games=20).mean_score


def test_one_seed_gives_one_agent_and_its_settings_repeat_it(cli):
    first = paclab.train(game="mspacman", seed=3, settings={"units": 32}, jobs=1, **QUICK)
    cli("train", "--config", first.run.folder / "settings.toml", "--jobs", 2)
    cli("train", "--config", first.run.folder / "settings.toml", "--seed", 4)
    assert agent_bytes("runs/dqn-mspacman") == agent_bytes("runs/dqn-mspacman-2")
    other = paclab.load("runs/dqn-mspacman-3")
    assert not np.array_equal(other.arrays["output.weight"], first.arrays["output.weight"])
    assert paclab.evaluate(other, games=1).setup.game == "mspacman"


def test_budgets_in_episodes_and_seconds(cli):
    by_episodes = json.loads(cli("train", "--episodes", 50, "--test-games", 1, "--json").stdout)
    assert (by_episodes["episodes"], by_episodes["evaluation"]["games"]) == (50, 1)
    by_seconds = paclab.train(seconds=0.1, test_games=1, progress=False).run
    assert by_seconds.cpu_seconds >= 0.1
    assert "one budget only" in cli("train", "--episodes", 5, "--seconds", 5, status=2).stderr


def test_from_starts_where_the_agent_left_off():
    gentle = {"learning_rate": 1e-6}
    agent = paclab.train(start="dqn", settings=gentle, **QUICK | {"test_games": 20})
    assert agent.origin.started_from == "dqn"
    assert agent.run.evaluation.mean_score > 8000
    with pytest.raises(PaclabError, match="not a trained agent"):
        paclab.train(start="random", **QUICK)
    with pytest.raises(PaclabError, match="which is a dqn agent"):
        paclab.train("cbr", start="dqn", **QUICK)


def test_a_run_folder_is_never_overwritten_unasked(cli):
    paclab.train(out="run", **QUICK)
    Path("run/notes.txt").write_text("mine")
    before = contents("run")
    assert "--overwrite" in cli("train", "--out", "run", status=2).stderr
    assert "seed" in cli("train", "--out", "run", "--resume", "--seed", 1, status=2).stderr
    cli("train", "--out", "run", "--overwrite", "--set", "units=0", status=2)
    assert contents("run") == before
    paclab.train(out="run", overwrite=True, seed=1, **QUICK)
    assert agent_bytes("run") != before["agent.safetensors"]
    assert Path("run/notes.txt").read_text() == "mine"
    assert "no run to resume" in cli("train", "--out", "typo", "--resume", status=2).stderr


def test_two_runs_cannot_share_a_folder():
    with locked(Path("run")), pytest.raises(PaclabError, match="another run is using"):
        paclab.train(out="run", **QUICK)


def test_a_full_disk_leaves_the_last_checkpoint_whole(cli, monkeypatch):
    paclab.train(out="run", **QUICK)
    before = contents("run")

    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    assert "No space left" in cli("train", "--out", "run", "--resume", status=2).stderr
    assert contents("run") == before


def test_divergence_is_reported_and_never_saved(cli):
    arguments = ["--set", "learning_rate=1e6", "--set", "layers=8", "--decisions", 100_000]
    assert "learning_rate" in cli("train", "--out", "run", *arguments, status=2).stderr
    assert not Path("run/agent.safetensors").exists()


@pytest.mark.parametrize("optimiser", ["adam", "soap"])
@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
def test_a_checkpoint_goes_on_exactly(game, optimiser):
    settings = {"optimiser": optimiser, "parallel_games": 32, "batch_size": 256}
    unbroken = Training(RunSpec.of({"game": game, "decisions": 40_000, "settings": settings}))
    unbroken.advance()
    unbroken.advance()
    assert not unbroken.finished
    unbroken.save("checkpoint")
    resumed = Training.load("checkpoint")
    for training in (unbroken, resumed):
        while not training.finished:
            training.advance()
    assert np.array_equal(resumed.learner.network.weights, unbroken.learner.network.weights)
    assert resumed.metrics() == unbroken.metrics()


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_resuming_after_ctrl_c_and_kill_gives_the_unbroken_agent(spawn, cli):
    paclab.train(decisions=LONG, test_games=1, out="unbroken", progress=False)

    def stop(signal_number, *arguments):
        process = spawn("train", "--out", "run", *arguments)
        assert any(line.startswith("Training:") for line in process.stderr)
        time.sleep(0.05)
        process.send_signal(signal_number)
        return process.communicate()[1], process.returncode

    message, status = stop(signal.SIGINT, "--decisions", LONG, "--test-games", 1)
    assert (status, "--resume" in message, "Traceback" in message) == (130, True, False)
    assert 0 < paclab.load("run").origin.decisions < LONG
    stop(signal.SIGKILL, "--resume")
    cli("train", "--out", "run", "--resume")
    assert agent_bytes("run") == agent_bytes("unbroken")


def test_a_run_is_replaced_only_by_one_that_has_finished(cli, monkeypatch):
    paclab.train(out="run", **QUICK)
    before = contents("run")
    again = ["train", "--from", "run", "--out", "run", "--overwrite", "--test-games", 1]
    cli(*again, "--set", "learning_rate=1e6", "--decisions", 100_000, status=2)
    assert contents("run") == before

    with monkeypatch.context() as patch:
        patch.setattr("paclab.api.train.run_evaluation", Mock(side_effect=KeyboardInterrupt))
        cli(*again, "--decisions", 9000, status=130)
    assert agent_bytes("run") == before["agent.safetensors"]
    cli("train", "--resume", "--out", "run")
    assert paclab.load("run").origin.decisions == 9000
    assert contents("run").keys() == before.keys() | {"start.safetensors"}


def test_settings_repeat_a_run_whose_start_has_changed_since():
    paclab.train(out="first", **QUICK)
    second = paclab.train(start="first", out="second", **QUICK)
    paclab.train(out="first", overwrite=True, seed=1, **QUICK)
    again = paclab.train(config="second/settings.toml", progress=False)
    np.testing.assert_equal(again.arrays, second.arrays)


def test_a_table_that_is_open_in_a_spreadsheet_does_not_end_the_run(cli, monkeypatch):
    replace = Path.replace

    def as_on_windows(draft, target):
        if target.name == "metrics.csv":
            raise PermissionError(errno.EACCES, "in use")
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        done = cli("train", "--out", "run", "--decisions", 9000, "--test-games", 1)
    assert "metrics.csv is open in another program" in done.stderr
    cli("train", "--out", "run", "--resume")
    assert Path("run/metrics.csv").exists()


def test_a_run_that_is_no_better_than_chance_says_so(small_dqn, capsys):
    assert not small_dqn.run.worse_than_chance
    untaught = paclab.train("neural", **QUICK | {"decisions": 1, "test_games": 20}).run
    assert untaught.worse_than_chance
    assert untaught.evaluation.mean_score < paclab.evaluate("random-forward").mean_score
    assert "no better than chance" in capsys.readouterr().err
