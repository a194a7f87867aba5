"""Training dqn, its files, and the agents that search."""

import tempfile
from pathlib import Path

from harness import Figure, command, cpu_seconds

import paclab
from paclab.games.setup import GAMES
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

THINKING_LIMITS = {"speedrun": 2500, "mspacman": 500}  # microseconds a tick


def training(game):
    command("train", "--game", game, "--decisions", 1, "--test-games", 1)  # compiles
    for decisions in (200_000, 2_000_000):
        cost = command(
            "train", "--game", game, "--decisions", decisions, "--test-games", 20, "--json"
        )
        rate = decisions / cost.json["cpu_seconds"]
        name = f"{game}: train dqn, {decisions:,} decisions"
        yield Figure(name, rate, "decisions/s", peak_mb=cost.peak_mb)


def files(folder, units):
    run = Training(RunSpec.of({"settings": {"units": units}}))
    agent, checkpoint = Path(folder, "agent"), Path(folder, "checkpoint")
    for name, work in {
        "save an agent": lambda: run.agent().save(agent),
        "load an agent": lambda: paclab.load(agent),
        "save a checkpoint": lambda: run.save(checkpoint),
        "load a checkpoint": lambda: Training.load(checkpoint),
    }.items():
        yield Figure(f"{name}, {units} units", 1e3 * cpu_seconds(work), "ms")


def thinking(game):
    for agent, games in (("dqn", 20), ("mcts", 2), ("champion", 2)):
        cost = command("eval", agent, "--game", game, "--games", games, "--jobs", 1, "--json")
        limit = THINKING_LIMITS[game] if agent == "champion" else None
        microseconds = 1e6 / cost.json["ticks_per_cpu_second"]
        yield Figure(f"{game}: {agent}, a tick", microseconds, "µs", None, limit, cost.peak_mb)


def figures():
    for game in GAMES:
        yield from training(game)
        yield from thinking(game)
    with tempfile.TemporaryDirectory() as folder:
        for units in (128, 512):
            yield from files(folder, units)
    paclab.tas(seconds=0.01)  # compiles
    for seconds in (1, 10):
        cost = command("tas", "--seconds", seconds)
        yield Figure(f"tas --seconds {seconds}, in all", cost.cpu, "s", peak_mb=cost.peak_mb)
