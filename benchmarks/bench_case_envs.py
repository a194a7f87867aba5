"""`cbr` on Gymnasium's environments, beside Stable-Baselines3's DQN with the RL Zoo's settings.

Each learner is stopped for a test every so often, and its CPU time, tests not counted, is taken
when its mean return first reaches the target. DQN is given up at a multiple of `cbr`'s time.

    python benchmarks/bench_case_envs.py [SEED ...]
"""

import importlib.util
import statistics
import sys
import time
from collections.abc import Callable, Iterator

import gymnasium
from harness import Figure

import paclab
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

TARGETS = {"CartPole-v1": 475, "MountainCar-v0": -115, "Acrobot-v1": -100}
SEED = 2027
TEST_EPISODES, SCREENING_EPISODES = 100, 10
TESTS_PER_RUN = 40
CAP_MULTIPLE = 6
CBR_STEPS = 200_000

ZOO_KEYS = (
    "learning_rate",
    "batch_size",
    "buffer_size",
    "learning_starts",
    "gamma",
    "target_update_interval",
    "train_freq",
    "gradient_steps",
    "exploration_fraction",
    "exploration_final_eps",
)
ZOO = {  # the steps and the settings in the RL Zoo's hyperparams/dqn.yml
    "CartPole-v1": (50_000, (2.3e-3, 64, 100_000, 1000, 0.99, 10, 256, 128, 0.16, 0.04)),
    "MountainCar-v0": (120_000, (4e-3, 128, 10_000, 1000, 0.98, 600, 16, 8, 0.2, 0.07)),
    "Acrobot-v1": (100_000, (6.3e-4, 128, 50_000, 0, 0.99, 250, 4, -1, 0.12, 0.1)),
}
ZOO_LAYERS = [256, 256]


def reaches(mean_return: Callable[[int], float], target: float) -> bool:
    """A few episodes first, which spare most of the long tests."""
    return all(mean_return(count) >= target for count in (SCREENING_EPISODES, TEST_EPISODES))


def cbr_time(env: str, seed: int) -> tuple[float, bool]:
    """Its CPU seconds, and whether it had reached the target by then."""
    training = Training(
        RunSpec.of({"learner": "cbr", "env": env, "seed": seed, "decisions": CBR_STEPS})
    )

    def mean_return(episodes: int) -> float:
        return paclab.evaluate(training.agent(), games=episodes, seed=seed).mean_score

    for test in range(1, TESTS_PER_RUN + 1):
        while training.learner.progress < test / TESTS_PER_RUN:
            training.advance()
        if reaches(mean_return, TARGETS[env]):
            return training.cpu_seconds, True
    return training.cpu_seconds, False


def dqn_time(env: str, seed: int, cap: float) -> tuple[float, bool]:
    """As `cbr_time`. It ends at the Zoo's last step, or after `cap` CPU seconds."""
    import torch
    from stable_baselines3 import DQN
    from stable_baselines3.common.evaluation import evaluate_policy
    from stable_baselines3.common.monitor import Monitor

    torch.set_num_threads(1)  # more threads cost it more CPU time
    steps, values = ZOO[env]
    settings = dict(zip(ZOO_KEYS, values, strict=True))
    model = DQN("MlpPolicy", env, policy_kwargs={"net_arch": ZOO_LAYERS}, seed=seed, **settings)
    test_env, started, seconds, reached = (
        Monitor(gymnasium.make(env)),
        time.process_time(),
        0,
        False,
    )

    def mean_return(episodes: int) -> float:
        test_env.reset(seed=seed + 1)
        return evaluate_policy(model, test_env, episodes)[0]

    def goes_on(*_: object) -> bool:
        nonlocal started, seconds, reached
        seconds = time.process_time() - started
        if model.num_timesteps % (steps // TESTS_PER_RUN) == 0 or seconds >= cap:
            reached = reaches(mean_return, TARGETS[env])
            started = time.process_time() - seconds
        return not reached and seconds < cap

    model.learn(steps, callback=goes_on)
    return seconds, reached


def figures(seeds: tuple[int, ...] = (SEED,)) -> Iterator[Figure]:
    for env, target in TARGETS.items():
        ours = [cbr_time(env, seed) for seed in seeds]
        mean = statistics.mean(seconds for seconds, _ in ours)
        yield Figure(f"cbr to {target} on {env}{_unreached(ours)}", mean, "CPU s", at_most=60)
        if importlib.util.find_spec("stable_baselines3"):
            theirs = [dqn_time(env, seed, CAP_MULTIPLE * mean) for seed in seeds]
            other = statistics.mean(seconds for seconds, _ in theirs)
            yield Figure(f"Stable-Baselines3's DQN, the same{_unreached(theirs)}", other, "CPU s")
            is_fair = all(reached for _, reached in ours)
            yield Figure("Its time over cbr's", other / mean if is_fair else 0, "x", at_least=5)


def _unreached(runs: list[tuple[float, bool]]) -> str:
    missed = sum(not reached for _, reached in runs)
    return f" ({missed} of {len(runs)} stopped short of it)" * bool(missed)


if __name__ == "__main__":
    for figure in figures(tuple(map(int, sys.argv[1:])) or (SEED,)):
        print(f"{figure.name}: {figure.value:.1f} {figure.unit}", flush=True)
