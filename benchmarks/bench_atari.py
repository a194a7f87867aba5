"""The model of the Atari cartridge, beside the emulator. It needs the extra `atari`."""

import time

import gymnasium
import numpy as np
from harness import Figure

import paclab
from paclab.games.setup import Setup
from paclab.runs.emulator import ENVIRONMENT, run_emulated

FRAMES_A_TICK = 4
ENVS = 256
CHAMPION_FRAMES = 10_800


def model():
    for bot, games in (
        ("random-forward", 2000),
        ("random-forward", 20_000),
        ("nearest-pill", 2000),
    ):
        speed = paclab.evaluate(bot, game="atari", games=games, jobs=1).ticks_per_cpu_second
        name = f"atari: {bot}, {games:,} games"
        yield Figure(name, FRAMES_A_TICK * speed, "frames/s", at_least=5_000_000)
    speed = run_emulated(paclab.load("nearest-pill"), Setup.of("atari"), 5, 0, 1)
    yield Figure(
        "emulator: nearest-pill, loading each game included",
        FRAMES_A_TICK * speed.ticks_per_cpu_second,
        "frames/s",
    )


def steps_a_second(envs, steps):
    actions = np.random.default_rng(0).integers(9, size=(steps, envs.num_envs))
    envs.reset(seed=0)
    envs.step(actions[0])
    started = time.process_time()
    for row in actions:
        envs.step(row)
    return actions.size / (time.process_time() - started)


def vector_environments():
    from ale_py.vector_env import AtariVectorEnv

    ours = steps_a_second(gymnasium.make_vec("paclab/Atari-v0", ENVS), 10_000)
    # ALE's own vector environment gives only pictures, so its RAM is timed through Gymnasium's.
    theirs = {
        "RAM": gymnasium.make_vec(ENVIRONMENT, 8, "sync", obs_type="ram"),
        "pictures": AtariVectorEnv("ms_pacman", 8, num_threads=1, repeat_action_probability=0.25),
    }
    speeds = {name: steps_a_second(envs, 1000) for name, envs in theirs.items()}
    yield Figure(f"paclab/Atari-v0, {ENVS} at once, RAM", ours, "steps/s")
    for name, speed in speeds.items():
        yield Figure(f"{ENVIRONMENT}, 8 at once, {name}", speed, "steps/s")
    yield Figure("against the faster of those", ours / max(speeds.values()), "times", at_least=200)


def champion():
    rules = {"frame_limit": CHAMPION_FRAMES}
    result = paclab.evaluate("champion", game="atari", rules=rules, games=1)
    yield Figure("atari: champion, the first tenth of a game", result.cpu_seconds, "s", at_most=12)


def figures():
    yield from model()
    yield from vector_environments()
    yield from champion()
