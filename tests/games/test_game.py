"""`paclab.Game`, the rule settings and the game's chance."""

import copy
import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paclab
from paclab import Action, Game, PaclabError
from paclab.games.dice import EVALUATION, TRAINING, roll, seed_dice
from paclab.games.game import states_of
from paclab.games.records import DICE
from paclab.games.setup import Setup

GAMES = ["speedrun", "mspacman"]


def play_out(game, action="up"):
    while not game.over:
        game.step(action)
    return game


def test_the_dice_are_splitmix64():
    dice = np.zeros(1, DICE)[0]
    dice["bits"] = 1234567  # the reference implementation's usual test seed
    assert [roll(dice) for _ in range(3)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


def test_seeds_streams_and_games_never_share_dice():
    dice, seen = np.zeros(1, DICE)[0], set()
    for key in itertools.product(range(12), (EVALUATION, TRAINING), range(12)):
        seed_dice(dice, *key)
        seen.add(int(dice["bits"]))
    assert len(seen) == 12 * 2 * 12


@given(st.sampled_from(GAMES), st.integers(0, 2**63 - 1), st.lists(st.integers(0, 3), max_size=80))
def test_a_move_is_its_ticks_and_copies_share_the_future(name, seed, actions):
    by_moves = Game(name, seed=seed)
    by_ticks = pickle.loads(pickle.dumps(by_moves))
    for action in actions:
        if by_moves.over:
            break
        before = copy.deepcopy(by_moves)
        points = by_moves.move(action)
        assert points == by_moves.score - before.score
        assert before.tick == by_ticks.tick < by_moves.tick
        while by_ticks.tick < by_moves.tick:
            by_ticks.step(action)
        assert states_of(by_ticks).tobytes() == states_of(by_moves).tobytes()


def test_moves_end_on_tiles_or_against_a_wall():
    game = Game("mspacman")
    assert (game.pacman.position, game.legal_actions) == ((13.5, 23), (Action.RIGHT, Action.LEFT))
    game.move("LEFT ")
    assert (game.tick, game.pacman.position) == (2, (13, 23))
    assert (game.move(Action.LEFT), game.tick, game.pacman.position) == (10, 6, (12, 23))

    game = Game("speedrun")
    assert (game.move("up"), game.tick, game.pacman.position) == (0, 1, (13, 22))


def test_the_house_is_a_wall_for_pacman():
    game = Game("speedrun", rules={"ghost_count": 0})
    while game.pacman.position != (13, 11):
        game.move(game.towards((13, 11)))
    for _ in range(5):
        game.step("down")
    assert game.pacman.position == (13, 11)


@pytest.mark.parametrize("action", [-1, 4, 99, 2**70, 1.0, True, None, "north", [0]])
@pytest.mark.parametrize("method", ["step", "move"])
def test_wrong_actions_are_refused(action, method):
    game = Game()
    with pytest.raises(PaclabError, match="is not an action"):
        getattr(game, method)(action)
    assert game.tick == 0


@pytest.mark.parametrize("name", GAMES)
def test_no_step_after_the_end(name):
    with pytest.raises(PaclabError, match="the game is over"):
        play_out(Game(name)).step("up")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"game": "mspacmen"}, "did you mean 'mspacman'"),
        ({"ghosts": "legacy"}, "'legacy' is a ghost team of mspacman"),
        ({"maze": "E"}, "unknown maze"),
        ({"rules": {"live": 1}}, "did you mean 'lives'"),
        ({"rules": {"lives": 0}}, "lives = 0: should be greater than or equal to 1"),
        ({"rules": {"ghost_count": 9}}, "ghost_count = 9"),
        ({"rules": {"ghost_speed": float("nan")}}, "ghost_speed"),
        ({"rules": {"goal": "all"}}, "or should be 'clear'"),
        ({"game": "mspacman", "rules": {"levels": 101}}, "levels = 101"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"index": 1.5}, "index must be a whole number"),
    ],
)
def test_mistakes_name_their_cause(arguments, message):
    with pytest.raises(PaclabError, match=message):
        Game(**arguments)


def test_level_times_are_the_originals():
    rules = Setup.of("mspacman").worlds[0]["mspacman"]
    edible = [200, 179, 161, 145, 131, 118, 106, 95, 86, 77, 69, 62, 56, 50, 45, 41]
    last_ghost = [100, 89, 80, 72, 65, 59, 53, 47, 43, 38, 34, 31, 28, 25, 22, 20]
    assert Setup.of("mspacman").worlds[0]["power_times"][1:17].tolist() == edible
    assert rules["lair_times"][1:17, 3].tolist() == last_ghost


def test_mode_durations_are_normal_and_targets_uniform():
    game, timers, targets = Game(), [], set()
    for index in range(1500):
        game.reset(0, index)
        timers += states_of(game)["ghosts"]["mode_timer"][0, :4].tolist()
        targets |= set(states_of(game)["ghosts"]["target"][0, :4].tolist())
    assert np.mean(timers) == pytest.approx(95.5, abs=0.35)  # cut towards zero
    assert np.std(timers) == pytest.approx(8, abs=0.25)
    assert targets == set(range(284))


@pytest.mark.parametrize(("share", "score"), [(1, 2400), (0.5, 1200), (0.29, 696), (0, 0)])
def test_timeout_award(share, score):
    rules = {"levels": 1, "level_limit": 3, "timeout_award": share}
    assert play_out(Game("mspacman", rules=rules)).score == score


def test_levels_cycle_through_the_mazes():
    game = play_out(Game("mspacman", rules={"levels": 6, "level_limit": 3}))
    pills = 220 + 240 + 238 + 234 + 220 + 240
    assert (game.level, game.tick, game.score) == (6, 18, 10 * pills + 6 * 200)


@pytest.mark.parametrize("name", GAMES)
def test_lives_and_tick_limit(name):
    game = play_out(Game(name, rules={"lives": 4}))
    assert (game.deaths, game.lives) == (4, 0)
    assert play_out(Game(name, rules={"tick_limit": 17})).tick == 17


@pytest.mark.parametrize(
    ("rules", "won"),
    [({}, True), ({"goal": "clear"}, True), ({"goal": 2590}, True), ({"goal": 10_000}, False)],
)
def test_an_emptied_maze_wins_only_if_that_is_the_goal(rules, won):
    result = paclab.evaluate("nearest-pill", games=1, rules={"ghost_count": 0, **rules})
    assert (result.mean_score, result.win_rate) == (2590, won)


@pytest.mark.parametrize(("speed", "rounds"), [(0.25, 4), (0.5, 2), (1, 1)])
def test_pacman_speed(speed, rounds):
    game = Game(rules={"pacman_speed": speed})
    game.move("left")
    start = game.tick
    game.move("left")
    assert game.tick - start == rounds


def test_plain_ghosts_all_go_straight_for_pacman():
    rules = {"scatter_time": 1, "mode_spread": 0, "release_interval": 0}
    farthest = {}
    for team in ("plain", "personalities"):
        game = play_out(Game(ghosts=team, rules=rules))
        farthest[team] = max(game.distance(ghost.position, (13, 22)) for ghost in game.ghosts)
    assert farthest["plain"] <= 6 < farthest["personalities"]
