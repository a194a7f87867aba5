"""Training dqn, its play and its files."""

import statistics
import tempfile
import time
from pathlib import Path

from harness import REPEATS, Figure, command, cpu_seconds

import paclab
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

GAMES = ("speedrun", "mspacman")
OWN_CODE = """
import paclab


{decorator}
def features(view, action):
    tile = view.neighbour(action)
    return tile in view.pills, view.distance(tile, view.ghosts[0].position)


{decorator}
def reward(before, after):
    return after.score - before.score
"""


def rate(name, decisions, *options, at_least=None):
    options = "train", *options, "--test-games", 1, "--jobs", 1, "--json"
    command(*options, "--decisions", 1)  # compiles
    cost = command(*options, "--decisions", decisions)
    speed = decisions / cost.json["cpu_seconds"]
    return Figure(name, speed, "decisions/s", at_least, peak_mb=cost.peak_mb)


def training(game):
    for decisions in (200_000, 2_000_000):
        yield rate(f"{game}: train dqn, {decisions:,} decisions", decisions, "--game", game)
    soap = "--game", game, "--set", "optimiser=soap"
    yield rate(f"{game}: train dqn with SOAP, as a default run does", 1_000_000, *soap)
    cost = command("eval", "dqn", "--game", game, "--games", 20, "--jobs", 1, "--json")
    microseconds = 1e6 / cost.json["ticks_per_cpu_second"]
    yield Figure(f"{game}: dqn, a tick", microseconds, "µs", peak_mb=cost.peak_mb)


def variants(folder):
    yield rate("train dqn on random mazes", 300_000, "--maze", "random")
    yield rate("train dqn, lookahead=4", 50_000, "--set", "lookahead=4")
    for kind, decorator, decisions in (
        ("plain", "", 60_000),
        ("compiled", "@paclab.fast", 600_000),
    ):
        code = Path(folder, f"{kind}.py")
        code.write_text(OWN_CODE.format(decorator=decorator))
        options = "--features", f"{code}:features", "--reward", f"{code}:reward"
        name = f"train dqn, a user's {kind} features and reward"
        yield rate(name, decisions, *options, at_least=30_000)


def two_cores(optimiser):
    def wall_seconds(jobs):
        run = Training(
            RunSpec.of({"decisions": 800_000, "settings": {"optimiser": optimiser}}), jobs
        )
        run.advance()  # loads the compiled code
        started = time.perf_counter()
        while not run.finished:
            run.advance()
        return time.perf_counter() - started

    gain = statistics.median(wall_seconds(1) / wall_seconds(2) for _ in range(REPEATS))
    yield Figure(f"train dqn with {optimiser}, two cores against one", gain, "times", 1.6)


def files(folder, units):
    run = Training(RunSpec.of({"settings": {"units": units}}))
    agent, checkpoint = Path(folder, "agent"), Path(folder, "checkpoint")
    for name, work in {
        "save an agent": lambda: run.agent().save(agent, overwrite=True),
        "load an agent": lambda: paclab.load(agent),
        "save a checkpoint": lambda: run.save(checkpoint),
        "load a checkpoint": lambda: Training.load(checkpoint),
    }.items():
        yield Figure(f"{name}, {units} units", 1e3 * cpu_seconds(work), "ms")


def figures():
    for game in GAMES:
        yield from training(game)
    for optimiser in ("adam", "soap"):
        yield from two_cores(optimiser)
    with tempfile.TemporaryDirectory() as folder:
        yield from variants(folder)
        for units in (128, 512):
            yield from files(folder, units)
