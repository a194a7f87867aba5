"""Users' teams, features, rewards and settings, in plain Python."""

import math
import pickle
from pathlib import Path

import cloudpickle
import numpy as np
import pytest

import paclab
from paclab import Action, Game, PaclabError, View
from paclab.agents.own.digest import code_digest
from paclab.agents.own.functions import load_features
from paclab.games.setup import Setup
from paclab.runs.match import Match

GAME = {"game": "mspacman", "games": 2, "rules": {"tick_limit": 400}}


def outcomes(bot="nearest-pill", **options):
    return paclab.evaluate(bot, **GAME | options).results.tolist()


def test_a_team_moves_the_ghosts_as_step_does():
    def wishes(at):
        return [(at.ghost_options(number) or [None])[-1] for number in range(4)]

    played, stepped = Game("mspacman", ghosts=wishes), Game("mspacman")
    for _ in range(200):
        played.step("left")
        stepped.step("left", ghosts=wishes(stepped))
        assert played.ghosts == stepped.ghosts


def test_a_team_class_is_made_anew_for_each_game_and_takes_settings():
    made = []

    class Team:
        def __init__(self, script="legacy"):
            self.script = script
            made.append(self)

        def act(self, view):
            return self.script

    assert outcomes(ghosts=Team, settings={"script": "reckoning"}) == outcomes(ghosts="reckoning")
    assert len(made) == GAME["games"]


@pytest.mark.parametrize(
    ("answer", "message"),
    [("'left'", "expected a list"), ("['lefft']", "'lefft' is no move"), ("1 / 0", "ZeroDivision")],
)
def test_a_faulty_team_is_named_with_its_game(answer, message):
    Path("mine.py").write_text(f"def team(view):\n    return {answer}")
    with pytest.raises(PaclabError, match=rf"mine.py failed at tick \d+ \(--seed 0 .*{message}"):
        outcomes(ghosts="mine.py")


def test_keyword_defaults_are_settings():
    def bot(view, way="left", patience=3, weight=0.5, table=(1, 2)):
        return way

    agent = pickle.loads(cloudpickle.dumps(paclab.load(bot, settings={"way": "up", "weight": 1})))
    assert agent.settings.as_dict() == {"way": "up", "patience": 3, "weight": 1.0}
    assert outcomes(agent) == outcomes(lambda view: "up") != outcomes(bot)
    with pytest.raises(PaclabError, match=r"whole number, unless .* patience=3\.0"):
        paclab.load(bot, settings={"patience": 2.5})
    with pytest.raises(PaclabError, match="did you mean 'patience'"):
        paclab.load(bot, settings={"patiense": 2})


@pytest.mark.parametrize("answer", [{"up": 9, "left": 1, Action.RIGHT: 2.5}, [9, 2.5, None, 1]])
def test_a_bot_takes_the_best_open_direction_and_explains_itself(answer):
    def bot(view):
        view.note(f"tick {view.tick}")
        return answer

    match = Match(paclab.load(bot), Setup.of("mspacman"))
    match.step()
    assert match.actions[0] == Action.RIGHT
    assert match.player.values == {0: 9, 1: 2.5, 3: 1}
    assert match.player.explain(match.game) == "tick 0"


def test_fresh_views_simulate_different_futures_and_see_pixels():
    game = Game("mspacman")
    dice = {str(View(game).simulate().to_dict()["chance"]) for _ in range(30)}
    assert len(dice) == 30
    assert View(game).observe("pixels").max() > 0


def test_a_views_random_numbers_are_even():
    chance = View(Game()).random
    counts = np.bincount([chance.randrange(6) * 6 + chance.choice(range(6)) for _ in range(7200)])
    assert ((counts - 200) ** 2 / 200).sum() < 66  # chi-square, 35 degrees, one in a thousand
    assert np.mean([chance.random() for _ in range(5000)]) == pytest.approx(0.5, abs=0.015)
    assert max(chance.randrange(2**80) for _ in range(20)) > 2**79


@pytest.mark.parametrize(
    ("features", "names"),
    [
        (lambda view, action: (1, 2.0), ("feature 0", "feature 1")),
        (lambda view, action: {"far": math.inf, "up": action == 0}, ("far", "up")),
        (lambda view, action: view.pacman._replace(position=1), ("position", "heading")),
        (lambda view, action: np.zeros(1), ("feature 0",)),
    ],
)
def test_features_are_named(features, names):
    assert load_features(features, Setup.of()).names == names


@pytest.mark.parametrize(
    ("pieces", "message"),
    [
        ({"features": lambda view, action: (1, None)}, "holds None, which is no number"),
        ({"features": lambda view, action: [0] * (1 + view.tick)}, "features, but its first had 1"),
        ({"features": lambda view: 1}, "takes 1 positional argument"),
        ({"reward": lambda before, after: None}, "is None, which is no number"),
        ({"reward": lambda before, after: -after.distance(None, None)}, "is -inf"),
    ],
)
def test_faulty_features_and_rewards_are_explained(pieces, message):
    with pytest.raises(PaclabError, match=message):
        paclab.train("table", decisions=200, test_games=1, progress=False, **pieces)


def test_a_digest_follows_the_code_and_not_its_looks():
    def digest(main, helper="LIMIT = 3"):
        Path("mine.py").write_text(f"import paclab, helper\nCALLS = []\n{main}")
        Path("helper.py").write_text(helper)
        return load_features("mine.py", Setup.of()).digest

    code = "def features(view, action):\n    CALLS.append(1)\n    return helper.LIMIT + action"
    assert digest(code) == digest(f"\n@paclab.fast\n{code.replace(' + ', '+')}  # the same")
    assert digest(code) != digest(code.replace("+", "-"))
    assert digest(code) != digest(code, "LIMIT = 4")
    assert code_digest(lambda view, n=1: n) != code_digest(lambda view, n=2: n)
