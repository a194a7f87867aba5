"""Agents on the real cartridge."""

import numpy as np
import pytest

import paclab
from paclab.games.setup import Setup
from paclab.runs.emulator import EmulatedGame, new_emulator, run_emulated

pytest.importorskip("ale_py")

CERTAIN = {"sticky_chance": 0, "frame_limit": 3000}


def towards_pills(view):
    return view.towards(view.nearest_pill)


@pytest.mark.parametrize("agent", ["random-forward", "dqn", towards_pills])
def test_without_sticky_actions_an_agent_plays_as_on_the_model(agent):
    agent, setup = paclab.load(agent, game="atari"), Setup.of("atari", rules=CERTAIN)
    on_model = paclab.evaluate(agent, game="atari", rules=CERTAIN, games=2, seed=3)
    assert np.array_equal(run_emulated(agent, setup, 2, 3).results, on_model.results)
    assert on_model.scores.min() > 100


def test_games_depend_only_on_seed_and_index():
    agent, setup = paclab.load("nearest-pill"), Setup.of("atari", rules={"frame_limit": 1500})
    three = run_emulated(agent, setup, 3, 5, jobs=2).scores
    game = EmulatedGame(agent, setup, 5, 2)
    while not game.over:
        game.step()
    assert game.score == game.game.score == three[2]
    assert game.picture().shape == (210, 160, 3)


def test_a_player_notices_a_new_game():
    env, player = new_emulator(Setup.of("atari", rules=CERTAIN)), paclab.AtariPlayer("nearest-pill")
    for _ in range(2):
        ram, _ = env.reset()
        for _ in range(150):
            ram, *_ = env.step(player.act(ram))
        assert player.game.tick == 149


def test_wrong_observations_are_refused():
    env = new_emulator(Setup.of("atari", rules={"frame_skip": 3}))
    player, (ram, _) = paclab.AtariPlayer("random"), env.reset()
    with pytest.raises(paclab.PaclabError, match="obs_type"):
        player.act(env.render())
    with pytest.raises(paclab.PaclabError, match="obs_type"):
        player.act(ram / 255)
    with pytest.raises(paclab.PaclabError, match="not the RAM"):
        player.act([255] * 128)
    ram, *_ = env.step(player.act(ram.tolist()))
    with pytest.raises(paclab.PaclabError, match="frame_skip"):
        player.act(ram)


def test_other_games_are_refused():
    with pytest.raises(paclab.PaclabError, match="--game atari"):
        run_emulated(paclab.load("random"), Setup.of("mspacman"), 1, 0)
