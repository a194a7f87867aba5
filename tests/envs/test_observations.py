"""What environments show and pay: on lists of mazes and teams, and by users' own functions."""

import copy
import pickle
from pathlib import Path
from typing import NamedTuple

import cloudpickle
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import paclab
from paclab import PaclabError
from paclab.games.game import states_of
from paclab.observations import grid, state

pytestmark = pytest.mark.filterwarnings("error")
MSPACMAN, SPEEDRUN = "paclab/MsPacman-v0", "paclab/Speedrun-v0"
LINE = "%%%%%%%\n%P.o G%\n%%%%%%%"
WIDE = "\n".join(["%" * 40, "%P" + "." * 36 + "G%", "%" * 40])


@pytest.mark.parametrize("observation", ["state", "features", "case", "grid", "pixels"])
def test_a_list_of_mazes_and_teams_has_one_shape(observation):
    lists = {"maze": ["A", "random:7", LINE, WIDE], "ghosts": ["legacy", "random"]}
    envs = gymnasium.make_vec(MSPACMAN, 60, observation=observation, **lists)
    envs.reset(seed=0)
    seen, *_ = envs.step(np.full(60, 3))
    assert seen in envs.observation_space
    games = [envs.game(slot) for slot in range(60)]
    assert len({game.setup for game in games}) == 8
    for game, padded in zip(games[:16], seen, strict=False):
        alone = paclab.View(game).observe(observation)
        if observation == "state":
            pills = len(alone) - len(game.tiles)
            first_pill = state.GAME_SIZE + state.PACMAN_SIZE + 8 * state.GHOST_SIZE
            alone = np.insert(alone, pills, np.zeros(first_pill - pills))
        corner = tuple(map(slice, alone.shape))
        assert np.array_equal(padded[corner], alone)
        if observation == "grid":
            assert padded[grid.WALLS, alone.shape[1] :].all()
        if observation in ("state", "grid"):
            assert np.count_nonzero(padded[1:]) == np.count_nonzero(alone[1:])


@pytest.mark.parametrize("observation", ["state", "grid", "pixels"])
def test_a_model_of_one_list_fits_any_other_maze(observation):
    trained = gymnasium.make(MSPACMAN, maze=["A", "B"], observation=observation)
    for maze in ("D", LINE, "random:3"):
        other = gymnasium.make(MSPACMAN, maze=[maze], observation=observation)
        assert other.observation_space == trained.observation_space
        view = paclab.View(paclab.Game("mspacman", maze=maze))
        assert view.observe(f"{observation}/2") in trained.observation_space


def test_random_stands_for_many_mazes():
    envs = gymnasium.make_vec(SPEEDRUN, 20, maze="random", observation="grid")
    assert envs.single_observation_space.shape == (8, 36, 36)
    walls = envs.reset(seed=0)[0][:, grid.WALLS]
    assert len(np.unique(walls, axis=0)) > 10


def test_released_names_keep_their_shape():
    shapes = {MSPACMAN: (387,), SPEEDRUN: (341,)}
    assert {name: gymnasium.make(name).observation_space.shape for name in shapes} == shapes
    assert gymnasium.make(MSPACMAN, ghost_count=[1, 4]).observation_space.shape == (1121,)
    with pytest.raises(PaclabError, match="state/2"):
        gymnasium.make(MSPACMAN, maze=["A", LINE], observation="state/1")


class Seen(NamedTuple):
    x: float
    score: float


def features(view, action):
    return Seen(view.neighbour(action)[0], view.score)


def reward(before, after):
    return after.pacman.position[0] - before.pacman.position[0] - 0.25


def test_a_users_features_and_reward_on_a_worked_example():
    options = {"maze": LINE, "ghost_count": 0, "features": features, "reward": reward}
    env, envs = gymnasium.make(SPEEDRUN, **options), gymnasium.make_vec(SPEEDRUN, 2, **options)
    check_env(env.unwrapped, skip_render_check=True)
    assert env.reset(seed=0)[0].tolist() == [[0, 0], [2, 0], [0, 0], [0, 0]]
    envs.reset(seed=0)
    seen, earned, *_ = env.step("right")
    assert (seen.tolist(), earned) == ([[0, 0], [3, 10], [0, 0], [1, 10]], 0.75)
    assert envs.step(["right", "left"])[1].tolist() == [0.75, -0.25]
    for twin in (copy.deepcopy(envs), pickle.loads(cloudpickle.dumps(envs))):
        assert twin.step(["right", "right"])[1].tolist() == [0.75, 0.75]
    with pytest.raises(PaclabError, match="leave it out"):
        gymnasium.make(SPEEDRUN, observation="grid", **options)


def test_features_can_extend_the_built_in_ones():
    def more(view, action):
        return (7,)

    more.extends = True
    seen, info = gymnasium.make(MSPACMAN, features=more).reset(seed=0)
    usual, _ = gymnasium.make(MSPACMAN, observation="features").reset(seed=0)
    assert np.array_equal(seen, np.column_stack([usual, 7 * info["action_mask"]]))


@pytest.mark.parametrize("name", ["place", "Place"])
def test_an_observation_comes_from_a_users_file(name):
    Path("mine.py").write_text(
        """
from paclab.observations.observer import Observer

def place(view):
    return view.score, view.lives

class Place(Observer):
    shape, high = (2,), 1e6

    def write(self, states, observations):
        observations[:, 0], observations[:, 1] = states["score"], states["lives"]
"""
    )
    env = gymnasium.make(SPEEDRUN, maze=LINE, ghost_count=0, observation=f"mine.py:{name}")
    env.reset(seed=0)
    assert env.step("right")[0].tolist() == [10, 1]
    assert paclab.View(env.unwrapped.game).observe(f"mine.py:{name}").tolist() == [10, 1]


@pytest.mark.parametrize("answer", [None, "far", [1, [2]], [float("nan")]])
def test_an_observation_that_is_no_numbers_is_refused(answer):
    with pytest.raises(PaclabError, match="finite numbers"):
        gymnasium.make(SPEEDRUN, observation=lambda view: answer)


def test_a_users_team_plays_in_an_environment():
    asked = []

    def team(view):
        asked.append(view.tick)
        return [(*view.ghost_options(n), None)[0] for n in range(len(view.ghosts))]

    env = gymnasium.make(MSPACMAN, ghosts=team, lives=1)
    env.reset(seed=0)
    game = env.unwrapped.game
    while not game.over:
        game.move("left")
        env.step("left")
    assert asked and env.unwrapped.game.ghosts == game.ghosts


def test_after_a_users_error_only_a_reset_helps():
    def fails_once_over(before, after):
        return 1 / (not after.over)

    envs = gymnasium.make_vec(SPEEDRUN, 2, tick_limit=1, reward=fails_once_over)
    envs.reset(seed=0)
    with pytest.raises(PaclabError, match="ZeroDivisionError"):
        envs.step([3, 3])
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([3, 3])


def test_prey_stays_in_the_grid_while_its_timer_is_past_the_longest():
    game = paclab.Game("mspacman")
    while game.ghosts[0].position is None:
        game.step("left")
    states_of(game)["ghosts"]["edible"][0, 0] = 201
    assert paclab.View(game).observe("grid")[grid.PREY].max() == 255
