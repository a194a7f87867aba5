"""The paper's reward tables, on games small enough to add up by hand."""

import pytest

import paclab
from paclab.agents.neural import Neural
from paclab.agents.neural.settings import NeuralSettings
from paclab.games.game import states_of
from paclab.mazes.directions import as_direction
from paclab.rewards.paper import PaperReward
from paclab.rewards.reward import rewarded_step

CORNER = "%%%%%\n%P.o%\n%%%.%\n%%%%%\n"
GHOST_ROW = "%%%%%%%%%%%%\n%PoGGGGGG..%\n%%%%%%%%%%%%\n"
AMBUSH = "%%%%%%%\n%P G..%\n%%%%%%%\n"
STILL_GHOSTS = {"ghost_speed": 0.01, "release_interval": 1000, "goal": 10**6}


def paid(game, actions, preset="paper", **changes):
    """The reward of each tick."""
    reward = PaperReward(NeuralSettings(**Neural.preset(preset).settings | changes))
    paying = reward.records(game.setup)[0], game.setup.worlds[0], states_of(game)[0]
    return [rewarded_step(*paying, int(as_direction(action)), False) for action in actions]


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("paper", [-5, 25, -5, 495, -5, 3025]),
        ("ancestor", [-2.5, 6.5, -2.5, -1.5, -2.5, 106.5]),
        ("original", [-205, 25, -5, 495, -205, 3025]),
    ],
)
def test_steps_pills_turns_and_the_win(preset, expected):
    assert paid(paclab.Game(maze=CORNER), ["right"] * 4 + ["down"] * 2, preset) == expected


def test_a_reversal_is_paid_once():
    assert paid(paclab.Game(maze=CORNER), ["right", "left", "left"]) == [-5, -205, -5]


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("paper", [3000, 6000, 9000, 12000, 3000, 6000]),
        ("original", [3000, 3000, 9000, 12000, 12000, 3000]),
        ("ancestor", [2] * 6),
    ],
)
def test_a_chain_of_ghosts(preset, expected):
    game = paclab.Game(maze=GHOST_ROW, rules=STILL_GHOSTS)
    assert paid(game, ["right"] * 14, preset, step_reward=0)[3::2] == expected


def test_ghosts_on_one_tile_pay_as_a_chain():
    game = paclab.Game(maze="%%%%%%\n%PoG.%\n%%%%%%\n", rules=STILL_GHOSTS | {"ghost_count": 3})
    assert paid(game, ["right"] * 4)[-1] == 3000 + 6000 + 9000 - 5


@pytest.mark.parametrize(
    ("maze", "rules", "ticks", "last"),
    [
        (AMBUSH, STILL_GHOSTS, 4, -9005),
        (AMBUSH, STILL_GHOSTS | {"lives": 2}, 4, -9005),
        (AMBUSH, {"tick_limit": 1}, 1, -9005),
        ("%%%%\n%P.%\n%%%%\n", {"goal": 100}, 2, -8975),
    ],
    ids=["caught", "caught-with-a-life-left", "out-of-time", "emptied"],
)
def test_every_way_to_lose_pays_the_loss(maze, rules, ticks, last):
    assert paid(paclab.Game(maze=maze, rules=rules), ["right"] * ticks)[-1] == last


def test_ms_pacman_is_paid_the_same_for_a_tile_and_wins_by_clearing_a_maze():
    game = paclab.Game("mspacman", maze=CORNER)
    found = paid(game, ["right"] * 8 + ["down"] * 4)  # she starts facing left
    assert [sum(found[n : n + 4]) for n in (0, 4, 8)] == [-200 + 20, 490, 3020]
    assert game.level == 2


def test_ms_pacmans_chains_follow_her_score():
    bot, factors = paclab.load("nearest-pill"), {0: 0, 200: 1, 400: 2, 800: 3, 1600: 4}
    events = ("pill", "power_pill", "win", "loss", "step", "reversal")
    only_ghosts = {f"{event}_reward": 0 for event in events}
    seen = set()
    for index in range(10):
        game = paclab.Game("mspacman", ghosts="random", index=index)
        player, state = bot.player(game.setup, 0, index), states_of(game)[0]
        while not game.over:
            score, ghosts = game.score, state["ghosts_eaten"]
            (reward,) = paid(game, [player.act(game)], **only_ghosts)
            if state["ghosts_eaten"] - ghosts < 2:
                assert reward == 3000 * factors[(game.score - score) // 200 * 200]
                seen.add(reward)
    assert {0, 3000, 6000} <= seen
