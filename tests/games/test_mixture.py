"""Mixtures of mazes, teams and rules."""

import gc
import json
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from paclab import Game, PaclabError
from paclab.games import engine
from paclab.games.dice import EVALUATION
from paclab.games.game import game_at
from paclab.games.mixture import Mixture
from paclab.games.records import STATE
from paclab.games.setup import Setup, atlas_of
from paclab.jit import compiled

CORRIDOR = "%P..o.G%"


@compiled
def play_mixed(table, states, ticks):
    for index in range(len(states)):
        engine.reset_mixed(table, states, index, 7, EVALUATION, index)
        state = states[index]
        while state.tick < ticks and not state.over:
            engine.tick(engine.world_of(table, state), state, 1)


def test_games_are_drawn_by_their_shares_and_play_in_their_own_worlds():
    mixture = Mixture.of("speedrun", "plain,plain,personalities", [CORRIDOR, "random"], seed=1)
    table, states = mixture.table, np.zeros(1200, STATE)
    atlas_of.cache_clear()  # only the mixture holds its worlds now
    gc.collect()
    play_mixed(table, states, 30)
    drawn = [mixture.setups[number] for number in states["setup"]]
    counts = Counter((setup.ghosts, setup.maze.startswith("random:")) for setup in drawn)
    expected = {("plain", False): 400, ("plain", True): 400, ("personalities", False): 200}
    assert {key: counts[key] for key in expected} == pytest.approx(expected, abs=55)
    assert len(set(drawn)) == 50
    mixture.check_states(states[:50])
    for index in range(10):
        game = Game(mixture.pick(7, EVALUATION, index), seed=7, index=index)
        while game.tick < 30 and not game.over:
            game.step(1)
        assert game == game_at(drawn[index], states, index)


def test_a_mixture_is_stored_whole_and_its_seed_chooses_the_mazes():
    Path("a,b.lay").write_text(CORRIDOR)
    rules = {"goal": "default,clear", "lives": "2"}
    mixture = Mixture.of(maze=["a,b.lay", None, "Random"], rules=rules, seed=3)
    Path("a,b.lay").unlink()
    stored = json.loads(json.dumps(mixture.as_dict()))
    assert stored["rules"] == {"goal": ["default", "clear"], "lives": 2}
    assert Mixture.from_dict(stored, 3) == Mixture.of(**stored, seed=3) == mixture
    assert pickle.loads(pickle.dumps(mixture)) == mixture
    assert set(Mixture.from_dict(stored, 4).setups) & set(mixture.setups) == set(mixture.setups[:4])


def test_single_values_give_one_setup():
    base = Setup.of("mspacman", "arcade", "B", {"lives": 1})
    assert Mixture.of(base=base).setups == (base,)
    assert Mixture.of(maze="C", base=base).setups == (base.but(maze="C"),)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"maze": []}, "list for maze is empty"),
        ({"maze": "A,Z"}, "unknown maze or maze file 'Z'"),
        ({"ghosts": "plain,legacy"}, "a ghost team of mspacman"),
        ({"rules": {"lives": [1, 0]}}, "rule lives = 0"),
        ({"rules": {"lives": list(range(1, 300))}}, "the limit is 256"),
    ],
)
def test_a_bad_mixture_is_refused(options, complaint):
    with pytest.raises(PaclabError, match=complaint):
        Mixture.of(**options)
