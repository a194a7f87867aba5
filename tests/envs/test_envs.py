"""The Gymnasium environments, against Gymnasium's checker, `Game` and `SyncVectorEnv`."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

from paclab import Game, PaclabError
from paclab.envs.registration import IDS
from paclab.observations import grid, state

pytestmark = pytest.mark.filterwarnings("error")
MSPACMAN, SPEEDRUN, ATARI = IDS
BOTH = MSPACMAN, SPEEDRUN
OBSERVATIONS = "state", "features", "case", "grid", "pixels"
LINE = "%%%%%%%\n%P.o G%\n%%%%%%%"


@pytest.fixture(autouse=True)
def _no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


def rollout(env, steps=60):
    dice, seen = np.random.default_rng(0), []
    for _ in range(steps):
        seen.append(env.step(dice.integers(4, size=env.action_space.shape)))
        if isinstance(env, gymnasium.Env) and any(seen[-1][2:4]):
            seen.append(env.reset())
    return tuple(seen)


@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium, paclab",
        "import paclab; assert 'numpy' not in sys.modules; import gymnasium",
        "import paclab, importlib.util as u; u.find_spec('gymnasium'); import gymnasium.spaces",
    ],
)
def test_the_ids_are_registered_in_any_order(imports):
    program = f"import sys; {imports}; assert {set(IDS)} <= gymnasium.registry.keys()"
    subprocess.run([sys.executable, "-W", "error", "-c", program], check=True)


@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("name", BOTH)
def test_the_checker_passes_without_warnings(name, observation):
    env = gymnasium.make(name, observation=observation).unwrapped
    check_env(env, skip_render_check=observation != "state")


@pytest.mark.parametrize("step", ["move", "tick"])
@pytest.mark.parametrize("name", BOTH)
def test_an_environment_plays_the_game_itself(name, step):
    env, dice = gymnasium.make(name, step=step, lives=2), np.random.default_rng(1)
    _, info = env.reset(seed=3)
    game = env.unwrapped.game
    assert game.lives == 2
    while not game.over:
        assert np.flatnonzero(info["action_mask"]).tolist() == list(game.legal_actions)
        assert np.array_equal(env.unwrapped.action_masks(), info["action_mask"])
        action = dice.integers(4)
        points = game.move(action) if step == "move" else game.step(action)
        _, reward, terminated, truncated, info = env.step(action)
        assert (reward, terminated, truncated) == (points, game.over, False)
        assert (info["score"], info["tick"], info["lives"]) == (game.score, game.tick, game.lives)
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_games_differ_from_each_other_and_from_those_of_an_evaluation():
    env = gymnasium.make(SPEEDRUN).unwrapped
    starts = [Game(seed=0, index=index).ghosts for index in range(3)]
    for seed in (0, None, None, 1):
        env.reset(seed=seed)
        starts.append(env.game.ghosts)
    assert len(set(starts)) == len(starts)
    env.reset(options={"game": Game(seed=0)})
    assert env.game.ghosts == starts[0]
    with pytest.raises(PaclabError, match="cannot go on from"):
        env.reset(options={"game": Game("mspacman")})


@pytest.mark.parametrize(
    ("name", "options", "ending"),
    [
        (SPEEDRUN, {"tick_limit": 3}, (False, True)),
        (SPEEDRUN, {"tick_limit": 4}, (True, False)),  # won on the last tick
        (MSPACMAN, {"tick_limit": 5}, (False, True)),
        (MSPACMAN, {"levels": 1, "level_limit": 5}, (True, False)),
    ],
)
def test_only_the_tick_limit_truncates(name, options, ending):
    env = gymnasium.make(name, maze=LINE, ghost_count=0, **options)
    env.reset(seed=0)
    assert next(flags for _ in range(9) if any(flags := env.step("right")[2:4])) == ending


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        ("score", [10, 50]),
        ("survival", [2, 2]),
        ("paper", [30 - 10, 500 + 3000 - 10]),
        ("ancestor", [9 - 5, 1 + 100 - 5]),
        ({"step_reward": 0, "win_reward": 1}, [30, 501]),
    ],
)
def test_rewards_on_a_worked_example(reward, expected):
    """Two ticks to a pill, and two more to the power pill that wins."""
    env = gymnasium.make(SPEEDRUN, maze=LINE, ghost_count=0, reward=reward)
    env.reset(seed=0)
    assert [env.step("right")[1] for _ in expected] == expected


@pytest.mark.parametrize("name", BOTH)
def test_state_and_grid_show_what_the_game_holds(name):
    env, images = gymnasium.make(name).unwrapped, gymnasium.make(name, observation="grid")
    env.reset(seed=5), images.reset(seed=5)
    maze, done = env.game.setup.mazes[0], False
    while not done:
        action = env.game.towards(env.game.nearest_pill)
        (vector, _, done, *_), (image, *_), game = env.step(action), images.step(action), env.game
        first_ghost = state.GAME_SIZE + state.PACMAN_SIZE
        ghosts, pills = np.split(vector[first_ghost:], [4 * state.GHOST_SIZE])
        assert {game.tiles[n] for n in np.flatnonzero(pills)} == {*game.pills, *game.power_pills}
        position = vector[state.GAME_SIZE :][:2] * (maze.columns - 1, maze.rows - 1)
        assert position == pytest.approx(game.pacman.position, abs=1e-4)
        for ghost, part in zip(game.ghosts, ghosts.reshape(4, -1), strict=True):
            assert part[state.HEADING + ghost.heading] == 1
            assert (part[state.EDIBLE] > 0, part[state.AWAY] > 0) == (
                ghost.edible > 0,
                ghost.away > 0,
            )

        present = [ghost for ghost in game.ghosts if not ghost.away]
        for channel, positions in {
            grid.PILLS: game.pills,
            grid.POWER_PILLS: game.power_pills,
            grid.PACMAN: [game.pacman.position],
            grid.GHOSTS: [ghost.position for ghost in present if not ghost.edible],
            grid.PREY: [ghost.position for ghost in present if ghost.edible],
        }.items():
            cells = {(int(y + 0.5), int(x + 0.5)) for x, y in positions}
            assert set(map(tuple, np.argwhere(image[channel]))) == cells
        assert not (image[grid.WALLS] & (image[grid.PILLS] | image[grid.PACMAN])).any()


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize(
    ("name", "options"),
    [(name, {"observation": seen, "tick_limit": 70}) for name in BOTH for seen in OBSERVATIONS]
    + [
        (SPEEDRUN, {"maze": "%G.oP. G%", "reward": "paper", "step": "tick"}),
        (MSPACMAN, {"maze": LINE, "lives": 1, "lair_time": 1, "max_episode_steps": 7}),
        (MSPACMAN, {"maze": ["A", LINE], "ghosts": ["legacy", "arcade"], "tick_limit": 40}),
        (SPEEDRUN, {"maze": ["D", LINE], "observation": "pixels", "tick_limit": 20}),
        (ATARI, {"frame_limit": 100}),
    ],
)
def test_the_vector_environment_equals_gymnasiums(name, options, mode):
    native = gymnasium.make_vec(name, 3, autoreset_mode=mode, **options)
    plain = gymnasium.make_vec(name, 3, "sync", {"autoreset_mode": mode}, **options)
    assert native.metadata == plain.metadata
    assert native.observation_space == plain.observation_space
    for seed in (11, None):
        assert data_equivalence(native.reset(seed=seed), plain.reset(seed=seed), exact=True)
        # Compared only at the end, so an array that a later step overwrote would show.
        steps = rollout(native, 80)
        assert data_equivalence(steps, rollout(plain, 80), exact=True)
        assert sum(np.sum(step[2] | step[3]) for step in steps) >= 3


def test_without_autoreset_games_are_reset_by_mask():
    native = gymnasium.make_vec(SPEEDRUN, 2, autoreset_mode="disabled", tick_limit=2)
    plain = gymnasium.make_vec(SPEEDRUN, 2, "sync", {"autoreset_mode": "Disabled"}, tick_limit=2)
    seen = []
    for envs in (native, plain):
        envs.reset(seed=[4, 9])
        step = envs.step(np.array([3, 3]))
        seen.append((step, envs.reset(options={"reset_mask": np.array([False, True])})))
    assert data_equivalence(*seen, exact=True)
    with pytest.raises(ResetNeeded):
        native.step([3, 3])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("make", [gymnasium.make, lambda *a, **k: gymnasium.make_vec(*a, 2, **k)])
@pytest.mark.parametrize(
    ("mode", "observation"), [("rgb_array", "pixels"), ("ansi", "features"), ("human", "state")]
)
def test_a_copy_is_independent_and_has_the_same_future(mode, observation, make, clone, monkeypatch):
    monkeypatch.setattr("paclab.envs.games.Games._steps_per_second", lambda self: 10_000)
    env = make(MSPACMAN, render_mode=mode, observation=observation, tick_limit=80)
    env.reset(seed=2)
    rollout(env, 12)
    frame, twin = env.render(), clone(env)
    assert (frame is None) == (mode == "human")
    assert data_equivalence(frame, twin.render(), exact=True)
    assert data_equivalence(rollout(env, 20), rollout(twin, 20), exact=True)
    env.close(), twin.close()


@pytest.mark.parametrize("action", [-1, 4, 2**70, 1.0, True, None, "north", [1, 2]])
def test_a_bad_action_raises_and_changes_nothing(action):
    env, envs = gymnasium.make(SPEEDRUN), gymnasium.make_vec(SPEEDRUN, 2, step="tick")
    env.reset(seed=0), envs.reset(seed=0)
    with pytest.raises(PaclabError, match="not an action"):
        env.step(action)
    for actions in ([action, action], np.array([action] * 2), [1, action]):
        with pytest.raises(PaclabError, match="action"):
            envs.step(actions)
    assert envs.step(["left", 1])[-1]["tick"].tolist() == [1, 1]


@pytest.mark.parametrize(
    "options", [{"observation": "gird"}, {"reward": "fun"}, {"step": 1}, {"live": 1}, {"lives": 0}]
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(PaclabError, match=next(iter(options))):
        gymnasium.make(MSPACMAN, **options)


@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 2)])
def test_the_seeds_that_gymnasium_makes_up_repeat_the_games(make):
    env = make(SPEEDRUN)
    env.reset()
    seed, first = env.np_random_seed, rollout(env)
    assert seed > 2**64
    env.reset(seed=seed)
    assert data_equivalence(rollout(env), first, exact=True)
    assert data_equivalence(env.reset(seed=np.uint32(7)), env.reset(seed=7), exact=True)


def test_an_environment_is_made_again_from_its_spec():
    env = gymnasium.make(MSPACMAN, maze=["A", "B"], lives=1, max_episode_steps=9)
    spec = gymnasium.envs.registration.EnvSpec.from_json(env.spec.to_json())
    envs = gymnasium.make_vec(spec, 2, disable_env_checker=True)
    again = gymnasium.make_vec(envs.spec)
    assert data_equivalence(envs.reset(seed=0), again.reset(seed=0), exact=True)
    assert np.array_equal(gymnasium.make(spec).reset(seed=1)[0], again.reset(seed=0)[0][1])


def test_actions_have_meanings_and_keys():
    env = gymnasium.make(MSPACMAN)
    assert env.get_wrapper_attr("get_action_meanings")() == ["UP", "RIGHT", "DOWN", "LEFT"]
    keys = env.get_wrapper_attr("get_keys_to_action")()
    assert keys == {("w",): 0, ("d",): 1, ("s",): 2, ("a",): 3}


def test_the_atari_environment_has_ales_spaces_and_plays_as_it_does():
    ale_py = pytest.importorskip("ale_py")
    theirs = ale_py.AtariEnv("ms_pacman", obs_type="ram", repeat_action_probability=0)
    ours = gymnasium.make(ATARI, sticky_chance=0).unwrapped
    check_env(ours, skip_render_check=True)
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert ours.get_action_meanings() == theirs.get_action_meanings()
    ours.reset(seed=0), theirs.reset(seed=0)
    actions, position = np.random.default_rng(0).integers(9, size=60).repeat(5), [10, 16]
    for action in actions:
        (ram, reward, *_), (real_ram, real_reward, *_) = ours.step(action), theirs.step(action)
        assert (reward, *ram[position]) == (real_reward, *real_ram[position])
    assert ours.game.score > 0
