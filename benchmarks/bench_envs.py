"""The Gymnasium environments, `Game` and bots written in Python."""

import sys
from pathlib import Path

import gymnasium
import numpy as np
from harness import Figure, command, cpu_seconds, process

import paclab
from paclab.envs.games import OBSERVATIONS
from paclab.envs.registration import IDS

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
STEPS = {"state": 400_000, "case": 200_000, "features": 30_000, "grid": 50_000, "pixels": 1000}
"""About a tenth of a second's worth."""
CALLS = 20_000
MEMORY_PROGRAM = """
import gymnasium, paclab
envs = gymnasium.make_vec("paclab/MsPacman-v0", {})
envs.reset(seed=0)
for _ in range(20):
    envs.step(envs.action_space.sample())
"""


def single_rate(name, steps, **options):
    """Steps a CPU second with random actions, resets included."""
    env = gymnasium.make(name, **options)
    env.reset(seed=0)
    actions = list(np.random.default_rng(0).integers(4, size=steps))

    def play():
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return steps / cpu_seconds(play)


def vector_rate(name, games, steps, **options):
    envs = gymnasium.make_vec(name, games, **options)
    envs.reset(seed=0)
    batches = np.random.default_rng(0).integers(4, size=(max(steps // games, 1), games))

    def play():
        for actions in batches:
            envs.step(actions)

    return batches.size / cpu_seconds(play)


def game_figures(name):
    game = paclab.Game(name)
    actions = np.random.default_rng(0).integers(4, size=CALLS).tolist()

    def step():
        for action in actions:
            if game.over:
                game.reset()
            game.step(action)

    def copy():
        for _ in actions:
            game.copy()

    for call in (step, copy):
        yield Figure(f"{name}: Game.{call.__name__}", CALLS / cpu_seconds(call), "/s", 500_000)


def environment_figures(name):
    rate = single_rate(name, CALLS, step="tick")
    yield Figure(f"{name}: one game, state, by ticks", rate, "steps/s", 200_000)
    for games, target in ((1024, 6_000_000), (10_240, None)):
        rate = vector_rate(name, games, 1_000_000, step="tick")
        yield Figure(f"{name}: {games:,} games, state, by ticks", rate, "steps/s", target)
    for options in ({"autoreset_mode": "same-step"}, {"reward": "paper"}):
        rate = vector_rate(name, 1024, STEPS["state"], step="tick", **options)
        yield Figure(f"{name}: 1,024 games, state, by ticks, {options}", rate, "steps/s")
    for observation in OBSERVATIONS:
        rate = vector_rate(name, 256, STEPS[observation], observation=observation)
        yield Figure(f"{name}: 256 games, {observation}, by moves", rate, "steps/s")


def figures():
    for name, game in IDS.items():
        yield from game_figures(game)
        yield from environment_figures(name)
    for games in (1024, 10_240):
        cost = process([sys.executable, "-c", MEMORY_PROGRAM.format(games)])
        yield Figure(f"A program that steps {games:,} games", cost.cpu, "s", peak_mb=cost.peak_mb)
    for bot, games in (("simple_bot.py", 30), ("simple_bot.py", 300), ("lookahead_bot.py", 2)):
        cost = command("eval", EXAMPLES / bot, "--games", games, "--json")
        rate = cost.json["ticks_per_cpu_second"]
        yield Figure(f"paclab eval {bot}, {games} games", rate, "ticks/s", peak_mb=cost.peak_mb)
