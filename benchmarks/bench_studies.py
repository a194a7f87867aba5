"""Sweeps, tuning and comparisons: what they cost beyond the training and play themselves."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import tomli_w
from harness import Figure, command, cpu_seconds

import paclab

SMALL = {"units": 64, "parallel_games": 16}
# Trials with next to no work in them, so that all their time is overhead.
EMPTY = {"decisions": 100, "test_games": 1, "settings": SMALL}
BUSY = {"decisions": 200_000, "test_games": 20, "seeds": 8, "settings": SMALL}
BOT = "def bot(view):\n    return view.towards(view.nearest_pill)\n"
TUNED_BOT = """
import paclab

@paclab.fast
def bot(view, patience=100.0):
    return view.towards(view.nearest_pill) if view.tick < patience else 0
"""
TEAM = "def team(view):\n    return [None for ghost in view.ghosts]\n"


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paclab.sweep(EMPTY | {"seeds": 1}, out=folder / "compile", progress=False)
        yield from overhead(folder)
        yield from two_cores(folder)
        yield from tuning(folder)
        yield from comparing(folder)
        yield from own_code(folder)


def saved(path: Path, keys: dict) -> Path:
    path.write_text(tomli_w.dumps(keys))
    return path


def overhead(folder: Path) -> Iterator[Figure]:
    for trials in (20, 200):
        keys = EMPTY | {"seeds": 5, "grid": {"discount": [n / 40 for n in range(trials // 5)]}}
        file, out = saved(folder / "empty.toml", keys), folder / f"command-{trials}"
        cost = command("sweep", file, "--jobs", 1, "--out", out)
        what = f"Sweep of {trials} empty trials"
        yield Figure(
            f"{what}, command with start-up and report",
            cost.wall / trials,
            "s a trial",
            at_most=0.2,
            peak_mb=cost.peak_mb,
        )
        started = time.perf_counter()
        paclab.sweep(keys, jobs=1, out=folder / f"python-{trials}", progress=False)
        each = (time.perf_counter() - started) / trials
        yield Figure(f"{what}, Python with report", each, "s a trial", at_most=0.2)
    cost = command("sweep", file, "--out", out)
    yield Figure(f"{what}, all stored already", cost.cpu, "CPU s", peak_mb=cost.peak_mb)


def two_cores(folder: Path) -> Iterator[Figure]:
    walls = []
    for jobs in (1, 2):
        started = time.perf_counter()
        paclab.sweep(BUSY, jobs=jobs, out=folder / f"jobs-{jobs}", progress=False)
        walls.append(time.perf_counter() - started)
    what = f"Sweep with report on two cores against one ({walls[0]:.0f} s on one)"
    yield Figure(what, walls[0] / walls[1], "times", at_least=1.7)


def tuning(folder: Path) -> Iterator[Figure]:
    keys = EMPTY | {"seeds": 1, "ranges": {"discount": {"low": 0, "high": 1}}}
    file = saved(folder / "tune.toml", keys)
    for trials in (20, 200):
        cost = command("tune", file, "--trials", trials, "--jobs", 1)
        what = f"Tuning with {trials} empty candidates"
        yield Figure(f"{what}, command", cost.cpu, "CPU s", peak_mb=cost.peak_mb)
    started = time.process_time()
    paclab.tune(keys, trials=20, jobs=1, out=folder / "tuned", progress=False)
    yield Figure("Tuning with 20 empty candidates, Python", time.process_time() - started, "CPU s")


def comparing(folder: Path) -> Iterator[Figure]:
    agents = "random", "random-forward", "nearest-pill"
    for games in (1000, 10_000):
        what = f"Comparing 3 baselines on {games:,} games"
        cost = command("compare", *agents, "--games", games, "--out", "report")
        yield Figure(f"{what}, command with report", cost.cpu, "CPU s", peak_mb=cost.peak_mb)
        seconds = cpu_seconds(lambda games=games: paclab.compare(*agents, games=games), repeats=1)
        yield Figure(f"{what}, Python", seconds, "CPU s")
    bots = [folder / f"bot{number}.py" for number in range(10)]
    for bot in bots:
        bot.write_text(BOT)
    for count in (1, 10):
        cost = command("compare", *bots[:count], "--timeout", 10)
        what = f"Comparing {count} Python bot files on 100 games"
        yield Figure(what, cost.wall, "s", peak_mb=cost.peak_mb)


def own_code(folder: Path) -> Iterator[Figure]:
    bot, fast, team = (folder / f"{name}.py" for name in ("plain", "fast", "team"))
    for path, source in ((bot, BOT), (fast, TUNED_BOT), (team, TEAM)):
        path.write_text(source)
    for bots in (1, 10):
        play = "--games", 10, "--ghosts", f"plain,{team}", "--out", "marks", "--save"
        cost = command("compare", *[bot] * bots, *play)
        what = f"Tournament of {bots} Python bots and 2 teams on 10 games, with hand-outs"
        yield Figure(what, cost.cpu, "CPU s", peak_mb=cost.peak_mb)
    keys = {"agent": str(fast), "test_games": 20, "seeds": 1, "sampler": "cma"}
    file = saved(folder / "bot.toml", keys | {"ranges": {"patience": {"low": 0, "high": 300}}})
    for trials in (4, 40):
        cost = command("tune", file, "--trials", trials)
        what = f"Tuning a compiled bot with {trials} candidates, command"
        yield Figure(what, cost.cpu, "CPU s", peak_mb=cost.peak_mb)
