"""What every agent promises, on every game. A new kind or game is tested by being registered."""

import os
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

import paclab
from paclab.agents.loading import built_in, built_in_names
from paclab.agents.registry import KINDS, agent_class
from paclab.games.game import states_of
from paclab.games.setup import GAMES
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

MOVES = 30
SMALL = {"budget": 300, "units": 8, "parallel_games": 8, "candidate_games": 0}
CASES = list(product(KINDS, GAMES))
every_case = pytest.mark.parametrize(("kind", "game"), CASES)


def small(settings_class):
    return {key: value for key, value in SMALL.items() if key in settings_class.model_fields}


def new_agent(kind, game):
    if not KINDS[kind].learns:
        agent = built_in(kind, game)
        return agent.configured(settings=small(agent.settings_class))
    request = {"learner": kind, "game": game, "decisions": 500}
    training = Training(RunSpec.of(request | {"settings": small(agent_class(kind).settings_class)}))
    training.advance()
    return training.agent()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Each agent, and the file that it was saved to."""
    folder, found = tmp_path_factory.mktemp("agents"), {}
    for kind, game in CASES:
        found[kind, game] = agent, path = new_agent(kind, game), folder / f"{game} {kind}"
        agent.save(path)
    return found


def choices(agent, game, disguise=lambda game: game):
    """Its first moves, if it is shown each position in disguise."""
    game = paclab.Game(game, seed=1)
    player, made = agent.player(game.setup, 1, 0), []
    while len(made) < MOVES and not game.over:
        shown = disguise(game)
        before = states_of(shown).tobytes()
        made.append(player.act(shown))
        assert states_of(shown).tobytes() == before, "it changed the state"
        game.move(made[-1])
    return made


def with_other_dice(game):
    twin = game.copy()
    for dice in (states_of(twin)["dice"], states_of(twin)["team"]["dice"]):
        dice["bits"] = np.invert(dice["bits"])
    return twin


@every_case
def test_it_is_blind_to_the_dice_and_leaves_the_state_alone(files, kind, game):
    agent, _ = files[kind, game]
    assert choices(agent, game, with_other_dice) == choices(agent, game)


@every_case
def test_it_plays_the_same_after_saving_and_loading(files, kind, game):
    agent, path = files[kind, game]
    assert choices(paclab.load(path), game) == choices(agent, game)


@pytest.mark.parametrize("game", GAMES)
def test_what_is_listed_as_ready_plays_every_game(game):
    for name in built_in_names():
        assert built_in(name, game).kind == name


PLAY = """
import sys, pathlib, paclab
for path in map(pathlib.Path, sys.argv[1:]):
    game = paclab.Game(path.name.split()[0], seed=1)
    player = paclab.load(path).player(game.setup, 1, 0)
    for _ in range(300):
        if not game.over:
            game.move(player.act(game))
    print(game.tick)
"""


def test_all_stay_within_their_arrays(files):
    program = [sys.executable, "-c", PLAY, *(path for _, path in files.values())]
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    done = subprocess.run(program, env=checked, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [int(ticks) > 0 for ticks in done.stdout.split()] == [True] * len(CASES)
