"""The PettingZoo and Stable-Baselines3 forms, against those libraries' own tests and classes."""

import pickle
import re
import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import paclab
from paclab import PaclabError

EXAMPLES = Path(__file__).parents[2] / "examples"
GHOSTS = [f"ghost_{number}" for number in range(4)]


@pytest.mark.filterwarnings("error", "ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("game", "options", "agents"),
    [
        ("mspacman", {}, ["pacman", *GHOSTS]),
        ("speedrun", {"step": "move", "maze": ["A", "%P.o G%"]}, ["pacman", *GHOSTS]),
        ("mspacman", {"pacman": "nearest-pill", "step": "move"}, GHOSTS),
        ("speedrun", {"ghosts": "plain"}, ["pacman"]),
    ],
)
def test_pettingzoos_own_tests_pass(game, options, agents):
    tests = pytest.importorskip("pettingzoo.test")

    def make():
        return paclab.parallel_env(game, tick_limit=300, **options)

    assert make().possible_agents == agents
    tests.parallel_api_test(make())
    tests.parallel_seed_test(make)
    assert pickle.loads(pickle.dumps(make())).possible_agents == agents


@pytest.mark.parametrize("game", ["mspacman", "speedrun"])
def test_both_sides_play_the_game_itself(game):
    pytest.importorskip("pettingzoo")
    env, dice = paclab.parallel_env(game, lives=2), np.random.default_rng(0)
    _, infos = env.reset(seed=1)
    twin, choices = env.game, 0
    while env.agents:
        masks = {name: np.flatnonzero(infos[name]["action_mask"]) for name in env.agents}
        for number, name in enumerate(GHOSTS):
            offered = tuple(masks[name]) if infos[name]["has_choice"] else ()
            assert offered == twin.ghost_options(number)
            choices += bool(offered)
        actions = {name: dice.choice(mask) for name, mask in masks.items()}
        points = twin.step(actions["pacman"], ghosts=[actions[name] for name in GHOSTS])
        _, rewards, terminated, truncated, infos = env.step(actions)
        assert (rewards["pacman"], rewards["ghost_3"]) == (points, -points)
        assert (env.game.ghosts, env.game.pacman) == (twin.ghosts, twin.pacman)
        assert (terminated["ghost_0"] or truncated["ghost_0"]) == twin.over
    assert choices > 20


def test_by_moves_no_choice_is_skipped():
    pytest.importorskip("pettingzoo")

    def choices(step):
        env = paclab.parallel_env("mspacman", pacman="nearest-pill", step=step, lives=1)
        seen, infos = [], env.reset(seed=0)[1]
        while env.agents:
            seen.append((infos["ghost_0"]["tick"], any(it["has_choice"] for it in infos.values())))
            *_, infos = env.step({name: infos[name]["action_mask"].argmax() for name in GHOSTS})
        return seen[1:]

    assert choices("move") == [moment for moment in choices("tick") if moment[1]] != []


def test_mistakes_with_the_parallel_environment_are_named():
    pytest.importorskip("pettingzoo")
    with pytest.raises(PaclabError, match="no agent is left"):
        paclab.parallel_env(pacman="random", ghosts="plain")
    with pytest.raises(PaclabError, match="nobody can move the ghosts"):
        paclab.parallel_env("atari")
    env = paclab.parallel_env()
    env.reset(seed=0)
    for actions, message in [
        ({}, "lack one"),
        ({"pacman": 0, "ghost0": 1}, "ghost_0"),
        ({"pacman": 0, "ghost_0": 4}, "no move"),
    ]:
        with pytest.raises(PaclabError, match=message):
            env.step(actions)
    assert env.game.tick == 0


def test_sb3_env_equals_stable_baselines_own_vector():
    pytest.importorskip("stable_baselines3")
    from stable_baselines3.common.env_util import make_vec_env

    options = {"observation": "features", "tick_limit": 60, "scatter_time": 1}
    ours = paclab.sb3_env("speedrun", 3, seed=5, **options)
    theirs = make_vec_env(lambda: gymnasium.make("paclab/Speedrun-v0", **options), 3, seed=5)
    assert np.array_equal(ours.reset(), theirs.reset())
    episodes = 0
    for actions in np.random.default_rng(0).integers(4, size=(150, 3)):
        steps = ours.step(actions), theirs.step(actions)
        for info in (*steps[0][3], *steps[1][3]):
            episodes += info.get("episode", {}).pop("t", None) is not None
        assert data_equivalence(steps[0][:3], steps[1][:3], exact=True)
        assert data_equivalence(tuple(steps[0][3]), tuple(steps[1][3]), exact=True)
    assert episodes > 6
    assert np.array_equal(ours.env_method("action_masks"), theirs.env_method("action_masks"))


def test_the_example_clones_its_teacher(monkeypatch, capsys):
    options = ["--teacher", "nearest-pill", "--lessons", "2", "--levels", "1", "--games", "2"]
    monkeypatch.setattr("sys.argv", ["clone_champion.py", *options])
    runpy.run_path(str(EXAMPLES / "clone_champion.py"), run_name="__main__")
    assert int(re.search(r"agrees with (\d+)%", capsys.readouterr().out)[1]) > 90
