"""Users' own bots, teams, features and rewards: in plain Python, and with `@paclab.fast`."""

import runpy
import tempfile
import time
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from harness import Figure, command

import paclab

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
SEED = 2027
FASTER = 20
"""How many times as many games the compiled form is given to play."""
SHORT = 1000
BOTS = {  # plain games in Ms. Pac-Man and in the speedrun, and their ticks at most
    "simple_bot": (30, 400, 100_000),
    "lookahead_bot": (2, 12, 4000),
    "expectimax_bot": (1, 2, 1500),
    "tree_search_bot": (1, 2, 400),
    "minimax_bot": (1, 1, 150),
}


def figures() -> Iterator[Figure]:
    for name, (*counts, ticks) in BOTS.items():
        for game, games in zip(("mspacman", "speedrun"), counts, strict=True):
            yield from _bot(name, game, games, ticks)
    for game, games in (("mspacman", 40), ("speedrun", 600)):
        yield from _team(game, games)
    for learner in ("cbr", "dqn"):
        yield from _learner(learner)
    yield from _edit()


def _forms(example: str, name: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """An example's function, without the decorator and with it."""
    found = runpy.run_path(str(EXAMPLES / f"{example}.py"))[name]
    parts = found.__code__, found.__globals__, name, found.__defaults__
    return types.FunctionType(*parts), paclab.fast(types.FunctionType(*parts))


def _speeds(play: Callable[[Any, int], Any], forms: Any, games: int) -> tuple[float, float]:
    plain, fast = play(forms[0], games), play(forms[1], FASTER * games)
    if plain.results.tolist() != fast.results[:games].tolist():
        raise AssertionError(f"{plain.agent} plays other games when it is compiled")
    return plain.ticks_per_cpu_second, fast.ticks_per_cpu_second


def _bot(name: str, game: str, games: int, ticks: int) -> Iterator[Figure]:
    def play(bot: Any, count: int) -> Any:
        rules = {"tick_limit": ticks} if game == "mspacman" or ticks < SHORT else {}
        return paclab.evaluate(bot, game=game, rules=rules, games=count, seed=SEED, jobs=1)

    plain, fast = _speeds(play, _forms(name, "bot"), games)
    target = 5_000_000 if name == "simple_bot" else None
    yield Figure(f"{name}.py, {game}: plain", plain, "ticks/s")
    yield Figure(f"{name}.py, {game}: fast", fast, "ticks/s", at_least=target)
    yield Figure(f"{name}.py, {game}: fast over plain", fast / plain, "times", at_least=30)


def _team(game: str, games: int) -> Iterator[Figure]:
    def play(team: Any, count: int) -> Any:
        options = {"game": game, "ghosts": team, "games": count, "seed": SEED, "jobs": 1}
        return paclab.evaluate("nearest-pill", **options)

    plain, fast = _speeds(play, _forms("ambush_team", "team"), games)
    yield Figure(f"ambush_team.py, {game}: plain", plain, "ticks/s", at_least=100_000)
    yield Figure(f"ambush_team.py, {game}: fast", fast, "ticks/s")


def _learner(learner: str) -> Iterator[Figure]:
    def rate(decisions: int, **pieces: Any) -> float:
        options = {"game": "mspacman", "seed": SEED, "test_games": 1, "jobs": 1, "progress": False}
        agent = paclab.train(learner, decisions=decisions, **options, **pieces)
        return agent.origin.decisions / agent.run.cpu_seconds

    features, rewards = _forms("experiment", "features"), _forms("experiment", "careful")
    built_in = rate(400_000)
    plain = rate(30_000, features=features[0], reward=rewards[0])
    fast = rate(400_000, features=features[1], reward=rewards[1])
    yield Figure(f"{learner}, built-in features", built_in, "decisions/s")
    yield Figure(f"{learner}, experiment.py: plain", plain, "decisions/s", at_least=30_000)
    yield Figure(f"{learner}, experiment.py: fast", fast, "decisions/s", at_least=round(built_in))


def _edit() -> Iterator[Figure]:
    source = (EXAMPLES / "simple_bot.py").read_text().replace("def bot", "@paclab.fast\ndef bot")
    with tempfile.TemporaryDirectory() as folder:
        bot = Path(folder, "bot.py")
        for _ in range(2):  # the first may compile paclab's own loops
            bot.write_text(f"import paclab\n{source}\nSAFE_TILES += {time.time() % 1}")
            edited = command("eval", bot, "--json")
        unchanged = command("eval", bot, "--json")
    plain = command("eval", EXAMPLES / "simple_bot.py", "--games", 10, "--json")
    yield Figure("paclab eval of a fast bot, after an edit", edited.cpu, "s", at_most=5)
    yield Figure("paclab eval of a fast bot, unchanged", unchanged.cpu, "s")
    yield Figure("paclab eval of a plain bot's file, 10 games", plain.cpu, "s")
