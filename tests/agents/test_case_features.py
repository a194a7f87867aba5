"""A user's features and reward, in `table`, `cbr` and `evolve`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import paclab
from paclab.runs.match import Match
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

LOOP = "%%%%%%%%%\n%P......%\n%.%%%%%.%\n%.......%\n%%%%%%%%%\n"
GAME = {"maze": LOOP, "rules": {"ghost_count": 0, "tick_limit": 60}}
SETTINGS = {"table": {}, "cbr": {}, "evolve": {"population": 8}}
every_learner = pytest.mark.parametrize("learner", SETTINGS)


class Way(NamedTuple):
    to_pill: float
    to_ghost: float


def measuring(unit):
    def features(view, action):
        return Way(unit * view.distance(view.neighbour(action), view.nearest_pill), np.inf)

    return features


def trained(learner, decisions=3000, **requested):
    settings = SETTINGS[learner] | {"patience": 0}
    requested = {"learner": learner, "decisions": decisions, "settings": settings, **requested}
    run = Training(RunSpec.of(GAME | requested))
    while not run.finished:
        run.advance()
    return run.agent()


@every_learner
def test_features_are_learnt_from_at_any_scale_and_shown_by_name(learner):
    small, large = (trained(learner, features=measuring(unit)) for unit in (2**-20, 2**20))
    assert paclab.evaluate(small, games=1).win_rate == paclab.evaluate(large, games=1).win_rate == 1
    large.save("agent")
    assert "to_pill, to_ghost" in repr(paclab.inspect("agent"))
    match = Match(large, large.setup)
    match.step()
    assert match.player.explain(match.game).splitlines()[-2].split() == ["to_pill", "0"]


@every_learner
def test_a_reward_replaces_the_learners_own(learner):
    def fasting(before, after):
        return before.score - after.score

    agent = trained(learner, features=measuring(1), reward=fasting)
    assert paclab.evaluate(agent, games=1).mean_score <= 30


def test_features_can_be_added_to_the_built_in_ones():
    features = measuring(1)
    features.extends = True
    paclab.inspect(trained("cbr", 100, features=features)).to_csv("cases.csv")
    header = Path("cases.csv").read_text().splitlines()[0]
    assert ",pills,ghosts," in header
    assert header.endswith(",to_pill,to_ghost,words")
    facts = trained("evolve", 100, features=features).facts()
    assert {"weight of escape", "weight of to_pill"} <= facts.keys()
