"""Simulation, evaluation and start-up."""

import tempfile
from dataclasses import replace

from harness import Figure, command, cpu_seconds

from paclab import Controller, Game, evaluate, load
from paclab.games.setup import GAMES
from paclab.runs.match import Match

USUAL_GAMES = {"speedrun": 40_000, "mspacman": 10_000}
BOTS = ("random", "random-turns", "nearest-pill", "starter")


def simulation(game, games):
    arguments = "eval", "random-forward", "--game", game, "--json", "--games"
    for count in (games, 10 * games):
        one = command(*arguments, count, "--jobs", 1, repeats=3)
        name = f"{game}: eval random-forward, {count:,} games"
        yield Figure(
            name, one.json["ticks_per_cpu_second"], "ticks/s", 20_000_000, None, one.peak_mb
        )
    many = 30 * games
    one, two = (command(*arguments, many, "--jobs", jobs) for jobs in (1, 2))
    yield Figure(
        f"{game}: two cores against one, {many:,} games", one.wall / two.wall, "times", 1.7
    )
    if game == "speedrun":
        yield Figure(f"{game}: memory for {many:,} games", two.peak_mb, "MB", at_most=500)

    for team in GAMES[game].teams[1:]:
        result = evaluate("random-forward", game=game, ghosts=team, games=games // 2, jobs=1)
        yield Figure(
            f"{game}: random-forward against {team}", result.ticks_per_cpu_second, "ticks/s"
        )
    for bot in BOTS:
        result = evaluate(bot, game=game, games=games // 4, jobs=1)
        yield Figure(f"{game}: {bot}", result.ticks_per_cpu_second, "ticks/s")


def edition_2012():
    options = {"game": "mspacman", "rules": {"edition": 2012}, "games": 5000, "jobs": 1}
    result = evaluate("random-forward", **options)
    yield Figure("mspacman, 2012 edition: random-forward", result.ticks_per_cpu_second, "ticks/s")


def from_python():
    game, controller = Game("mspacman", rules={"lives": 1000}), Controller("nearest-pill")
    position = game.to_dict()
    calls = {
        "Game.step": lambda: game.step("left"),
        "Game.step with the ghosts' moves": lambda: game.step("left", ["up", None, None, None]),
        "Game.simulate": game.simulate,
        "hash of a Game": lambda: hash(game),
        "Game.to_dict": game.to_dict,
        "Controller.act on a dict": lambda: controller.act(position),
    }
    for name, call in calls.items():
        yield Figure(name, 1e3 * cpu_seconds(lambda c=call: [c() and 0 for _ in range(1000)]), "µs")


def replays():
    players = {"dqn": {}, "nearest-pill": {"lives": 300}}
    for agent, rules in players.items():
        replay = Match(load(agent, game="mspacman"), Game("mspacman", rules=rules).setup).replay()
        size = f"{replay.result.ticks:,} ticks and {len(replay.deaths)} deaths"
        for name, work in {
            "deaths": lambda r=replay: replace(r).deaths,
            "transitions": lambda r=replay: r.transitions("state"),
        }.items():
            yield Figure(f"Replay.{name}, {size}", 1e3 * cpu_seconds(work), "ms", at_most=500)


def recording():
    for games in (100, 1000):
        options = "--game", "mspacman", "--games", games, "--out", "deaths"
        cost = command("eval", "nearest-pill", *options, repeats=3)
        yield Figure(f"eval --out, {games:,} games", cost.cpu, "s", peak_mb=cost.peak_mb)


def start_up():
    yield Figure("paclab --help", command("--help", repeats=5).wall, "s", at_most=0.5)
    for agent in ("random", "dqn"):
        for game in GAMES:
            cost = command("eval", agent, "--game", game, "--games", 2, repeats=3)
            yield Figure(f"a small eval of {agent}, {game}", cost.wall, "s", None, 2, cost.peak_mb)
    for words in ("eval random", "eval champion --games 1", "train --decisions 1 --test-games 1"):
        with tempfile.TemporaryDirectory() as empty:
            cost = command(*words.split(), NUMBA_CACHE_DIR=empty)
        yield Figure(f"first run of `{words}`", cost.wall, "s", None, 30, cost.peak_mb)


def figures():
    for game, games in USUAL_GAMES.items():
        yield from simulation(game, games)
    yield from edition_2012()
    yield from from_python()
    yield from replays()
    yield from recording()
    yield from start_up()
