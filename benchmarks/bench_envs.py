"""The Gymnasium environments, `Game` and bots written in Python."""

import sys
import time
from importlib.util import find_spec
from pathlib import Path

import gymnasium
import numpy as np
from harness import Figure, command, cpu_seconds, process

import paclab
from paclab.envs.registration import IDS

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
STEPS = {"state": 400_000, "case": 200_000, "features": 30_000, "grid": 50_000, "pixels": 10_000}
"""About a tenth of a second's worth."""
CALLS = 20_000
GAMES, ROLLOUT = 64, 64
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
    batches = np.random.default_rng(0).integers(
        envs.single_action_space.n, size=(max(steps // games, 1), games)
    )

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
    for observation in STEPS:
        rate = vector_rate(name, 256, STEPS[observation], observation=observation)
        yield Figure(f"{name}: 256 games, {observation}, by moves", rate, "steps/s")
    rate = vector_rate(name, GAMES, STEPS["pixels"], observation="pixels")
    yield Figure(f"{name}: {GAMES} games, pixels, by moves", rate, "steps/s", 60_000)


def list_figures():
    name, lists = "paclab/MsPacman-v0", {"maze": ["A", "random"], "ghosts": ["legacy", "arcade"]}
    for games in (64, 1024):
        rate = vector_rate(name, games, STEPS["grid"], **lists)
        yield Figure(f"{name}: {games:,} games on random mazes, state/2, by moves", rate, "steps/s")


def library_figures():
    """Each is left out if its library is not installed."""
    if find_spec("ale_py"):
        import ale_py

        gymnasium.register_envs(ale_py)
        ours = vector_rate("paclab/Atari-v0", GAMES, 300_000)
        yield Figure(f"paclab/Atari-v0: {GAMES} games, ram", ours, "steps/s")
        options = {"vectorization_mode": "sync", "obs_type": "ram"}
        ale = vector_rate("ALE/MsPacman-v5", 4, 2000, **options)
        yield Figure("ALE/MsPacman-v5: ram", ale, "steps/s")
        native = vector_rate("ALE/MsPacman-v5", 4, 2000, num_threads=1)
        yield Figure(
            "ALE/MsPacman-v5: its own vector environment, which gives pictures", native, "steps/s"
        )
        yield Figure(
            "paclab/Atari-v0 beside the faster of those", ours / max(ale, native), "times", 200
        )
    if find_spec("pettingzoo"):
        yield Figure("`parallel_env`, five agents, by ticks", parallel_rate(), "steps/s")
    if find_spec("stable_baselines3"):
        yield Figure("PPO's time in `sb3_env`, features", 100 * ppo_share(), "%", at_most=10)


def parallel_rate(steps=5000):
    env = paclab.parallel_env("mspacman")
    env.reset(seed=0)

    def play():
        for _ in range(steps):
            env.step(dict.fromkeys(env.agents, 3)) if env.agents else env.reset()

    return steps / cpu_seconds(play)


def ppo_share():
    """With PPO's default settings, but for short rollouts."""
    import torch
    from stable_baselines3 import PPO

    torch.set_num_threads(1)
    envs, spent = paclab.sb3_env("mspacman", GAMES, observation="features", seed=0), []
    step = envs.step_wait

    def timed_step():
        started = time.process_time()
        outcome = step()
        spent.append(time.process_time() - started)
        return outcome

    envs.step_wait = timed_step
    model = PPO("MlpPolicy", envs, n_steps=ROLLOUT, seed=0, device="cpu")
    total = cpu_seconds(lambda: model.learn(GAMES * ROLLOUT), repeats=1)
    return sum(spent[-ROLLOUT:]) / total


def figures():
    for name in ("paclab/MsPacman-v0", "paclab/Speedrun-v0"):
        game = IDS[name]
        yield from game_figures(game)
        yield from environment_figures(name)
    yield from list_figures()
    yield from library_figures()
    for games in (1024, 10_240):
        cost = process([sys.executable, "-c", MEMORY_PROGRAM.format(games)])
        yield Figure(f"A program that steps {games:,} games", cost.cpu, "s", peak_mb=cost.peak_mb)
    for bot, games in (("simple_bot.py", 30), ("simple_bot.py", 300), ("lookahead_bot.py", 2)):
        cost = command("eval", EXAMPLES / bot, "--games", games, "--json")
        rate = cost.json["ticks_per_cpu_second"]
        yield Figure(f"paclab eval {bot}, {games} games", rate, "ticks/s", peak_mb=cost.peak_mb)
