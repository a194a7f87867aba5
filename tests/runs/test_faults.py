"""Ctrl-C, odd places to write to, and files that are well formed but impossible."""

import json
import os
import random
import signal
import struct
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import paclab
from paclab import PaclabError
from paclab.agents.learner import Diverged
from paclab.agents.registry import LEARNERS, agent_class
from paclab.agents.storage import read_stored, write_stored
from paclab.files import read_toml, write_text
from paclab.games.setup import GAMES
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training
from paclab.studies.trials.plan import Plan

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and files")
QUICK = {"preset": "thesis-1", "episodes": 20, "test_games": 1, "progress": False}

DEAF_BOT = """
def bot(view):
    while True:
        try:
            print("thinking", flush=True)
            while True:
                pass
        except KeyboardInterrupt:
            pass
"""


def hear_ctrl_c():
    """A shell's background jobs, as these tests may be, inherit a deaf ear."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def interrupted(process, cue, pause=0.0):
    """Press Ctrl-C after a line of standard error. Returns the rest of it."""
    assert any(line.startswith(cue) for line in process.stderr)
    time.sleep(pause)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=20) == 130
    return process.stderr.read()


@posix_only
def test_ctrl_c_ends_a_command_that_does_not_hear_it_and_leaves_no_draft(spawn):
    Path("deaf.py").write_text(DEAF_BOT)
    process = spawn("watch", "deaf.py", "--out", "films/game.gif", preexec_fn=hear_ctrl_c)
    assert interrupted(process, "thinking").endswith("Stopped.\n")
    assert not any(Path("films").iterdir())


@posix_only
def test_ctrl_c_does_not_wait_for_a_slice_of_minutes(spawn, small_dqn):
    heavy = ["--set", "layers=4", "--set", "units=1024", "--set", "batch_size=1"]
    process = spawn("train", "--out", "run", "--set", "rollout=128", *heavy, preexec_fn=hear_ctrl_c)
    assert "--resume --out run" in interrupted(process, "Training dqn", pause=1)


def test_resume_finds_the_latest_run_although_earlier_ones_are_deleted():
    for seed in range(2):
        paclab.train("table", seed=seed, **QUICK)
    Path("runs/table-speedrun").rename("runs/table-speedrun-kept")
    assert paclab.train("table", resume=True, progress=False).origin.seed == 1
    paclab.train("table", seed=2, **QUICK)  # takes the name that is free again
    assert paclab.train("table", resume=True, progress=False).origin.seed == 2


def test_a_stored_trial_is_not_used_once_its_guide_has_changed():
    def key_with(game):
        paclab.load("dqn", game=game).save("guide.safetensors", overwrite=True)
        sweep = {"agent": "champion", "settings": {"guide": "guide.safetensors"}}
        return Plan.read(sweep).trials[0].key

    assert key_with("speedrun") == key_with("speedrun") != key_with("mspacman")


@posix_only
def test_a_dangling_link_for_runs_is_an_error_and_no_hang(cli):
    Path("runs").symlink_to("unplugged-disk")
    assert "runs" in cli("train", "table", status=2).stderr


@posix_only
def test_pipes_and_links_are_written_through_and_not_replaced():
    Path("link").symlink_to("target")
    write_text("link", "scores")
    assert (Path("link").is_symlink(), Path("target").read_text()) == (True, "scores")

    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text("pipe", "scores")
        assert (Path("pipe").is_fifo(), reader.read()) == (True, "scores")


def test_lack_of_memory_is_told_in_words(cli, monkeypatch):
    monkeypatch.setattr(paclab, "evaluate", lambda *_, **__: np.zeros(2**55))
    assert "not enough memory" in cli("eval", "random", status=2).stderr


@pytest.mark.parametrize(
    ("dtype", "shape", "size"),
    [("F8_E4M3", [1], 1), ("BF16", [1], 2), ("U8", [1] * 100, 1), ("U8", [0, 2**63], 0)],
)
def test_arrays_that_numpy_cannot_hold_are_refused(dtype, shape, size):
    stamp = {"paclab": json.dumps({"format": "agent", "format_version": 1})}
    array = {"dtype": dtype, "shape": shape, "data_offsets": [0, size]}
    header = json.dumps({"__metadata__": stamp, "odd": array}).encode()
    Path("odd.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + bytes(size))
    with pytest.raises(PaclabError, match="damaged"):
        paclab.load("odd.safetensors")


def test_an_empty_array_cannot_claim_terabytes():
    header, arrays = read_stored(
        Path(__file__).parents[1] / "fixtures/cbr-thesis-1.safetensors", "agent"
    )
    write_stored("vast", "agent", header, {**arrays, "features": np.zeros((2**50, 0), np.int8)})
    with pytest.raises(PaclabError, match="'features'"):
        paclab.load("vast")


def at_their_limits(settings_class, dice):
    """Some of the settings, each at its least or its greatest."""
    fields = settings_class.model_json_schema()["properties"]
    limits = {
        name: [field[end] for end in ("minimum", "maximum") if end in field]
        for name, field in fields.items()
    }
    return {
        name: dice.choice(ends) for name, ends in limits.items() if ends and dice.random() < 0.3
    }


@pytest.mark.parametrize("learner", LEARNERS)
def test_training_at_the_limits_of_rules_and_settings_resumes_exactly(learner):
    dice, compared = random.Random(0), 0
    small = {"dqn": {"units": 8, "parallel_games": 2}, "neural": {"units": 8}}.get(learner, {})
    for game in [name for name in GAMES if GAMES[name].takes_other_mazes] * 4:
        requested = {
            "learner": learner,
            "game": game,
            "maze": dice.choice(
                ["%Po%", "Po.GGGGGGGG\n", "%%%%%%\n%P.o.%\n%X%%X%\n%GXXG%\n%%%%%%"]
            ),
            "rules": at_their_limits(GAMES[game], dice),
            "settings": at_their_limits(agent_class(learner).settings_class, dice) | small,
            "decisions": 40_000,
        }
        unbroken = Training(RunSpec.of(requested))
        with suppress(Diverged):
            unbroken.advance()
            unbroken.save("checkpoint")
            resumed = Training.load("checkpoint")
            unbroken.advance()
            resumed.advance()
            np.testing.assert_equal(resumed.agent().arrays, unbroken.agent().arrays)
            assert resumed.metrics() == unbroken.metrics()
            assert all(row.mean_score >= 0 for row in resumed.metrics())
            compared += 1
    assert compared


def test_a_number_of_thousands_of_digits_is_not_valid_toml():
    Path("long.toml").write_text("seed = " + "9" * 5000)
    with pytest.raises(PaclabError, match="not valid TOML"):
        read_toml("long.toml")
