"""Bots in plain Python: what they see, what they cannot, and how their faults are shown."""

import copy
import json
import math
import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest

import paclab
from paclab import Action, Game, PaclabError, View
from paclab.games.setup import GAMES

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
RING = """
    %%%%%%%
    %P..o.%
    %.%%%.%
    %....G%
    %%%%%%%
"""


def outcomes(bot, **options):
    return paclab.evaluate(bot, games=3, **options).results.tolist()


def greedy(view):
    return view.towards(view.nearest_pill)


def future(game, ticks=400):
    seen = []
    while not game.over and len(seen) < ticks:
        game.step(game.legal_actions[0])
        seen.append(game.ghosts)
    return seen


@pytest.mark.parametrize("game", GAMES)
def test_a_python_bot_plays_the_same_games_as_its_compiled_twin(game):
    assert outcomes(greedy, game=game) == outcomes("nearest-pill", game=game)


@pytest.mark.parametrize("game", [game for game in GAMES if GAMES[game].takes_other_mazes])
def test_a_view_measures_in_tiles(game):
    view = View(Game(game, maze=RING))
    assert view.legal_actions == (Action.RIGHT, Action.DOWN)
    assert view.distance((1, 1), (4, 3)) == 5
    assert view.distance(None, (1, 1)) == math.inf
    assert (view.towards((2, 3)), view.towards((5, 2))) == (Action.DOWN, Action.RIGHT)
    assert (view.nearest_pill, len(view.tiles)) == ((2, 1), 12)
    with pytest.raises(PaclabError, match="not a position in this maze"):
        view.distance((0, 0), (1, 1))


def test_a_view_holds_nothing_of_the_real_dice():
    one, other = (View(Game("mspacman", seed=seed)) for seed in (1, 2))
    assert pickle.dumps(one) == pickle.dumps(other)
    assert future(copy.deepcopy(one).simulate()) == future(copy.deepcopy(other).simulate())
    assert future(one.simulate()) != future(one.simulate())


def test_nothing_on_a_view_changes_the_game():
    def meddler(view):
        view.simulate().move("left")
        view.observe("state")[:] = 0
        view.neighbours().clear()
        with pytest.raises(AttributeError):
            view.score = 10_000
        with pytest.raises(ValueError, match="read-only"):
            view.setup.worlds["ghost_count"] = 0
        return greedy(view)

    assert outcomes(meddler) == outcomes(greedy)


def test_a_view_observes_what_it_simulates():
    view = View(Game(maze=RING))
    game = view.simulate()
    game.move("right")
    assert np.array_equal(view.observe("grid", of=game), View(game).observe("grid"))
    assert not np.array_equal(view.observe("grid", of=game), view.observe("grid"))


def test_objects_are_reset_classes_made_anew_and_step_is_heeded():
    class Counter:
        step = "tick"

        def reset(self):
            self.calls = 0

        def act(self, view):
            assert self.calls == view.tick
            self.calls += 1
            return "left"

    assert outcomes(Counter()) == outcomes(Counter)


def test_a_fault_shows_the_bots_own_traceback_and_how_to_repeat_it(cli):
    Path("faulty.py").write_text(
        "def helper(view):\n    return {}[view.tick]\n\n"
        "def bot(view):\n    return helper(view) if view.tick > 3 else 'left'\n"
    )
    message = cli("eval", "faulty.py", "--seed", 7, status=2).stderr
    assert "faulty.py failed at tick 4 (--seed 7 --index 0): KeyError: 4" in message
    assert message.count("File ") == message.count('faulty.py", line') == 2


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def bot(view):\n    pass", "tick 0 .*None is not an action"),
        ("def bot(view):\n    return 4", "4 is not an action"),
        ("import sys\ndef bot(view):\n    sys.exit(0)", "SystemExit"),
        ("def bot(view)\n    pass", "does not import: SyntaxError"),
        ("import nowhere", "does not import: ModuleNotFoundError"),
        ("from math import sqrt", "holds no bot"),
        ("def one(view): ...\ndef two(view): ...", r"several bots \(one, two\)"),
    ],
)
def test_a_faulty_file_gets_a_clear_error(source, message):
    Path("mine.py").write_text(source)
    with pytest.raises(PaclabError, match=message):
        paclab.evaluate("mine.py", games=1)


@pytest.mark.parametrize(
    "source",
    [
        "\ufefffrom math import sqrt\r\ndef leftwards(view):\r\n    return 'left'",
        "def helper(x): ...\ndef bot(view):\n    return 3",
        "def helper(x): ...\nclass Mine:\n    def act(self, view):\n        return ' Left'",
        "from dataclasses import dataclass\n@dataclass\nclass Mine:\n    way: 'int'\n"
        "    def act(self, view):\n        return self.way\nleft = Mine(3)",
    ],
)
def test_the_bot_in_a_file_is_found(source):
    Path("random.py").write_bytes(source.encode())
    agent = pickle.loads(pickle.dumps(paclab.load("random.py")))
    assert outcomes(agent) == outcomes(lambda view: np.array(3))


def test_a_files_games_repeat_and_its_prints_stay_out_of_json(cli):
    Path("noisy.py").write_text(
        "import random\nprint('hello')\n"
        "def wander(view):\n    print(view)\n    return random.choice(view.legal_actions)"
    )
    runs = [json.loads(cli("eval", "noisy.py:wander", "--games", 3, "--json").stdout) for _ in "12"]
    assert runs[0]["mean_ticks"] == runs[1]["mean_ticks"]
    assert "did you mean 'wander'" in cli("eval", "noisy.py:wonder", status=2).stderr


@pytest.mark.parametrize(
    ("example", "games"), [("simple_bot", 20), ("lookahead_bot", 3), ("q_learner", 20)]
)
def test_the_examples_beat_random_play(example, games):
    bot = EXAMPLES / f"{example}.py"
    if example == "q_learner":
        bot = runpy.run_path(str(bot))["train"](20)
    theirs, random = (
        paclab.evaluate(player, game="mspacman", games=games).as_dict()["mean_score"]
        for player in (bot, "random-forward")
    )
    assert theirs > 2 * random


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
def test_a_bot_that_only_asks_dqn_plays_as_dqn(game):
    options = {"game": game, "games": 2, "rules": {"tick_limit": 600}}
    asking = paclab.evaluate(lambda view: view.ask("dqn"), **options)
    assert asking.results.tolist() == paclab.evaluate("dqn", **options).results.tolist()
