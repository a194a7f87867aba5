"""Rewards that are a weight for each event, on games small enough to add up by hand."""

import paclab
from paclab.games.game import states_of
from paclab.rewards.named import built_in_reward
from paclab.rewards.reward import Weights, rewarded_step

ROW = "%%%%%%\n%P.o.%\n%%%%%%\n"
AMBUSH = "%%%%%%%\n%P G..%\n%%%%%%%\n"


def paid(reward, **options):
    """The reward of each move to the right, up to the end of the game."""
    game = paclab.Game(**options)
    records, found = reward.records(game.setup), []
    while not game.over:
        right = int(paclab.Action.RIGHT)
        found.append(
            rewarded_step(records[0], game.setup.worlds[0], states_of(game)[0], right, True)
        )
    return found


def test_each_event_is_paid_once():
    weights = Weights(step=-1, pill=100, power_pill=1000, win=10_000, par=5, par_ticks=7)
    assert paid(weights, maze=ROW) == [99, 999, 10_104]
    assert paid(built_in_reward("Score"), maze=ROW) == [10, 50, 10]


def test_points_past_the_goal_may_pay_nothing():
    assert paid(Weights(point=1, up_to_goal=True), maze=ROW, rules={"goal": 25}) == [10, 15]


def test_a_lost_game_is_a_death_or_a_defeat_and_not_both():
    weights = Weights(death=-1, defeat=-10)
    assert sum(paid(weights, maze=AMBUSH)) == -1
    assert sum(paid(weights, maze=ROW, rules={"tick_limit": 3})) == -10
    assert sum(paid(weights, game="mspacman", maze=ROW, rules={"tick_limit": 3})) == 0
