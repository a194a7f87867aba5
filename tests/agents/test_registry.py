"""A kind of agent from a file outside paclab does all that a built-in one does."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import paclab
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

EXAMPLE = Path(__file__).parents[2] / "examples" / "new_learner.py"
QUICK = {"game": "mspacman", "decisions": 2000, "test_games": 5}


@pytest.fixture(autouse=True)
def _example(_in_an_empty_folder):
    shutil.copy(EXAMPLE, "linear.py")


def test_it_is_trained_saved_loaded_and_compared(spawn):
    trained = paclab.train("linear.py", out="run", progress=False, **QUICK)
    assert trained.weights[1] > 0 > trained.weights[2], "pills attract and ghosts repel"
    assert not trained.run.worse_than_chance

    loaded = paclab.load("run", kind="linear.py")
    assert np.array_equal(paclab.evaluate(loaded, games=5).scores, trained.run.evaluation.scores)
    assert "--kind FILE.py:Linear" in spawn("eval", "run").communicate()[1]

    Path("linear.toml").write_text('agent = "run"\nkind = "linear.py"')
    ranking = paclab.compare("random", "linear.toml", game="mspacman", games=5).rows
    assert ranking[0]["mean_score"] == trained.run.evaluation.mean_score


def test_it_resumes_only_with_its_code():
    unbroken = Training(RunSpec.of({"learner": "linear.py", "reward": "score", **QUICK}))
    unbroken.advance()
    unbroken.save("checkpoint")
    resumed = Training.load("checkpoint", {"learner": "linear.py"})
    for training in (unbroken, resumed):
        training.advance()
    assert np.array_equal(resumed.agent().weights, unbroken.agent().weights)


def test_it_is_swept():
    study = {"learner": "linear.py", "seeds": 1, "grid": {"discount": [0.1, 0.8]}, **QUICK}
    rows = paclab.sweep(study, jobs=1, progress=False).rows
    alone = paclab.train("linear.py", progress=False, **QUICK).run.evaluation
    assert [row["status"] for row in rows] == ["ok", "ok"]
    assert rows[1]["mean_score"] == alone.mean_score != rows[0]["mean_score"]


def test_its_observation_serves_an_environment():
    import gymnasium

    env = gymnasium.make("paclab/MsPacman-v0", observation="linear.py:Nearness")
    seen, _ = env.reset(seed=0)
    assert seen[:, 0].tolist() == [0, 1, 0, 1]
