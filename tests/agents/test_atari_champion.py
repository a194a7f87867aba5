"""`champion` and the shipped `dqn` on the Atari game."""

import numpy as np
import pytest

import paclab
from paclab.runs.evaluation import run_evaluation

QUICK = {"budget": 20_000}


def champion(frames, settings=QUICK, **options):
    rules = {"frame_limit": frames}
    return paclab.evaluate("champion", game="atari", rules=rules, settings=settings, **options)


def test_champion_times_the_last_pellet_for_the_best_fruit():
    game = paclab.Game("atari")
    player = paclab.load("champion", settings=QUICK).player(game.setup, 0, 0)
    fruits = {}
    while game.level <= 11:
        if game.step(player.act(game)) >= 5000:
            fruits[game.level] = fruits.get(game.level, 0) + 1
    assert sum(fruits.get(level, 0) for level in range(8, 12)) >= 7
    assert game.score > 3.5 * 4 * game.tick


def test_a_game_does_not_depend_on_the_one_before():
    together, agent = (
        champion(3000, games=3, jobs=1, record=True),
        paclab.load("champion", settings=QUICK),
    )
    apart = run_evaluation(agent, together.setup, 3, 0, one_by_one=True)
    assert np.array_equal(together.scores, apart.scores)
    assert together.actions == apart.actions


@pytest.mark.parametrize("settings", [{"budget": 1}, {"budget": 1, "depth": 1, "horizon": 1}])
def test_champion_plays_on_the_least_of_budgets(settings):
    assert champion(2000, settings, games=1).mean_score > 100


def test_settings_without_meaning_here_are_refused():
    with pytest.raises(paclab.PaclabError, match="no `futures`"):
        champion(100, {"futures": 3}, games=1)


def test_the_shipped_network_is_strong():
    assert paclab.evaluate("dqn", game="atari", games=8).mean_score > 65_000
