"""`neural`, the paper's inputs, the original program's networks and `reproduce paper`."""

import contextlib
import io
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import Figure, command, cpu_seconds

import paclab
from paclab.games.setup import Setup
from paclab.observations.junctions import junctions_of
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training
from paclab.studies import paper

ROUNDS = "rounds a CPU second"
ROOM = "\n".join(["%" * 34, "%P" + "." * 30 + "o%", *["%" + "." * 32 + "%"] * 31, "%" * 34])


def train(**requested):
    training = Training(RunSpec.of({"learner": "neural", **requested}))
    while not training.finished:
        training.advance()
    return training


def speed(training):
    return training.counts()["ticks"] / training.cpu_seconds


def training_figures():
    train(episodes=120)
    started = time.process_time()
    full = train()
    playing = paclab.evaluate(full.agent(), games=5000, jobs=1)
    trial_seconds = time.process_time() - started
    yield Figure("Training neural, 3 x 150, 5,000 games", speed(full), ROUNDS, at_least=100_000)
    yield Figure("The same, a tenth as long", speed(train(episodes=500)), ROUNDS, at_least=100_000)
    yield Figure("Playing with it", playing.ticks_per_cpu_second, ROUNDS)
    trials = len({trial.key for trial in paper.plans(False, None)["experiments"].trials})
    name = f"`reproduce paper`, estimated as {trials} times that run and its test"
    yield Figure(name, trials * trial_seconds / 60, "CPU min", at_most=80)

    crowded_room = {"maze": ROOM, "rules": {"ghost_count": 8}}
    for name, requested, decisions in (
        ("sigmoid units", {"settings": {"activation": "sigmoid"}}, 100_000),
        ("3 x 512, ten times the weights", {"settings": {"units": 512}}, 20_000),
        ("1,024 open tiles and 8 ghosts", crowded_room, 100_000),
    ):
        yield Figure(
            f"Training with {name}", speed(train(decisions=decisions, **requested)), ROUNDS
        )
    mspacman = train(game="mspacman", decisions=100_000)
    yield Figure("Training on Ms. Pac-Man", speed(mspacman), "ticks a CPU second")


def table_figures():
    for name, setup in (
        ("the speedrun", Setup.of()),
        ("Ms. Pac-Man", Setup.of("mspacman")),
        ("Ms. Pac-Man on 1,024 open tiles", Setup.of("mspacman", maze=ROOM)),
    ):
        seconds = cpu_seconds(lambda setup=setup: junctions_of.__wrapped__(setup), repeats=1)
        yield Figure(f"Tables of the 28 inputs for {name}", 1000 * seconds, "ms")


def original_network(path, units):
    count = 3 * units + 1 + 28 * units + 2 * units * units + units
    numbers = np.random.default_rng(0).normal(0, 0.1, count).tolist()
    path.write_text(f"28 3 {units} 1 relu\n{' '.join(map(str, numbers))}\n")
    return path


def command_figures(folder):
    for units in (150, 512):
        path = original_network(folder / f"{units}.txt", units)
        with contextlib.redirect_stderr(io.StringIO()):
            seconds = cpu_seconds(lambda path=path: paclab.load(path))
        yield Figure(f"Loading an original network of 3 x {units}", 1000 * seconds, "ms")
    for name, arguments in (
        ("`eval FILE.txt`, 100 games", ("eval", folder / "150.txt", "--preset=original")),
        ("`train neural --episodes 500`", ("train", "neural", "--episodes=500")),
        ("`reproduce paper --quick`", ("reproduce", "paper", "--quick")),
    ):
        cost = command(*arguments)
        yield Figure(f"{name}, all in", cost.cpu, "CPU s", peak_mb=cost.peak_mb)


def figures():
    yield from training_figures()
    yield from table_figures()
    with tempfile.TemporaryDirectory() as folder:
        yield from command_figures(Path(folder))
