"""Users' code and files in sweeps and tunings: their settings, identity and travel."""

import json
import pickle
import shlex
import shutil
from pathlib import Path

import pytest
import tomli_w

import paclab
from paclab import PaclabError
from paclab.studies.report import Report
from paclab.studies.sweep.study import run_study
from paclab.studies.trials.plan import Plan

BOT = """
import json
from pathlib import Path
from lib.ways import way
LIMIT = json.loads((Path(__file__).parent / "data" / "limit.json").read_text())
def bot(view, patience=50):
    return way(view) if view.tick < min(patience, LIMIT) else "left"
"""
TEAM = """
def team(view, zeal=0.5):
    chases = view.random.random() < zeal
    return ["aggressive" if chases else None for ghost in view.ghosts]
"""
PIECES = """
def features(view, action):
    return (float(action == view.towards(view.nearest_pill)),)
def points(before, after):
    return after.score - before.score
def nothing(before, after):
    return 0.0
"""
FILES = {
    "bot.py": BOT,
    "lib/ways.py": "from .more import way\n",
    "lib/more.py": "def way(view):\n    return view.towards(view.nearest_pill)\n",
    "data/limit.json": "1000",
    "team.py": TEAM,
    "pieces.py": PIECES,
    "unused.py": "",
}
PLAY = {"agent": "bot.py", "test_games": 2, "seeds": 1}


@pytest.fixture(autouse=True)
def _experiment(_in_an_empty_folder):
    for name, text in FILES.items():
        Path("exp", name).parent.mkdir(parents=True, exist_ok=True)
        Path("exp", name).write_text(text)


def saved(keys):
    Path("exp/study.toml").write_text(tomli_w.dumps(keys))
    return "exp/study.toml"


def run(source):
    plans = {"sweep": Plan.read(source)}
    return run_study(plans, lambda _: Report("", []), Path("out"), 1, None, False)


def elsewhere(trial, monkeypatch):
    """Its outcome on a worker that has other files at those paths."""
    packed = pickle.dumps(trial.task)
    for path in Path("exp").rglob("*.*"):
        path.write_text("other")
    Path("worker").mkdir()
    monkeypatch.chdir("worker")
    return pickle.loads(packed).run().outcome


def test_a_bots_keywords_are_settings():
    rows = run(saved(PLAY | {"grid": {"patience": [10, 200]}})).rows
    alone = [paclab.evaluate("exp/bot.py", games=2, settings={"patience": n}) for n in (10, 200)]
    assert [row["mean_score"] for row in rows] == [each.mean_score for each in alone]
    assert rows[0]["mean_score"] < rows[1]["mean_score"]
    with pytest.raises(PaclabError, match="did you mean 'patience'"):
        Plan.read(saved(PLAY | {"grid": {"pateince": [1]}}))


@pytest.mark.parametrize("name", ["bot.py", "lib/more.py", "data/limit.json", "unused.py"])
def test_a_trial_is_new_if_a_file_that_it_uses_has_changed(name):
    (before,) = Plan.read(saved(PLAY)).trials
    Path("exp", name).write_text(FILES[name] + ("0" if name.endswith("json") else "x = 1"))
    assert (Plan.read(saved(PLAY)).trials[0].key == before.key) == (name == "unused.py")


def test_a_bot_and_a_team_travel_with_their_modules_and_data(monkeypatch):
    (trial,) = Plan.read(saved(PLAY | {"game": "mspacman", "ghosts": "team.py"})).trials
    here = paclab.evaluate("exp/bot.py", game="mspacman", ghosts="exp/team.py", games=2)
    assert elsewhere(trial, monkeypatch).figures["mean_score"] == here.mean_score


def test_a_guide_is_found_beside_the_file_and_travels(small_dqn, monkeypatch):
    shutil.copytree(small_dqn.run.folder, "exp/guide")
    play = {"rules": {"tick_limit": 60}, "settings": {"guide": "guide"}}
    (trial,) = Plan.read(saved(PLAY | play | {"agent": "champion"})).trials
    here = paclab.evaluate("champion", games=2, **play | {"settings": {"guide": "exp/guide"}})
    paclab.load("dqn").save("exp/guide/agent.safetensors", overwrite=True)
    assert Plan.read("exp/study.toml").trials[0].key != trial.key
    assert elsewhere(trial, monkeypatch).figures["mean_score"] == here.mean_score


def test_features_and_rewards_are_those_of_train(monkeypatch):
    keys = {"learner": "cbr", "decisions": 3000, "test_games": 2}
    rewards = {"reward": ["pieces.py:points", "pieces.py:nothing"]}
    study = keys | {"features": "pieces.py:features", "seeds": 1, "grid": rewards}
    first, second = Plan.read(saved(study)).trials
    pieces = {"features": "exp/pieces.py:features", "reward": "exp/pieces.py:points"}
    alone = paclab.train(**keys, **pieces, progress=False).run
    assert second.task.run().outcome.figures["train_ticks"] != alone.ticks
    figures = elsewhere(first, monkeypatch).figures
    assert (figures["train_ticks"], figures["mean_score"]) == (
        alone.ticks,
        alone.evaluation.mean_score,
    )


def test_objects_that_differ_only_in_their_state_are_different_trials():
    class Heads:
        def __init__(self, way):
            self.way = way

        def act(self, view):
            return self.way

    variants = {way: {"agent": Heads(way)} for way in ("left", "down")}
    study = run({"variants": variants, "seeds": 1, "test_games": 1})
    alone = [paclab.evaluate(Heads(way), games=1).mean_score for way in variants]
    assert [row["message"] for row in study.rows] == ["", ""]
    assert [row["mean_score"] for row in study.rows] == alone and study.trials_run == 2


def test_tuning_a_team_lowers_the_bots_score(cli):
    pytest.importorskip("optuna")
    play = {"agent": "random-forward", "game": "mspacman", "ghosts": "team.py", "test_games": 6}
    keys = play | {"seeds": 1, "final_seeds": 2, "trials": 4, "ranges": {"zeal": [0.0, 1.0]}}
    tuning = paclab.tune(saved(keys), progress=False)
    scores = {each.objective for each in tuning.candidates}
    assert len(scores) == 2 and tuning.winner.objective == min(scores)
    _, *command = shlex.split(tuning.as_dict()["command"])
    repeated = json.loads(cli(*command, "--json").stdout)
    assert repeated["mean_score"] == tuning.final["tuned"].samples("mean_score")[0]
    with pytest.raises(PaclabError, match="one side at a time"):
        paclab.tune(saved(keys | {"ranges": {"zeal": [0.5], "lives": [1]}}))


def test_a_yardstick_meets_the_team_with_each_of_its_settings():
    play = {"agent": "random", "game": "mspacman", "ghosts": "team.py", "test_games": 2, "seeds": 1}
    grid = {"ghosts": {"zeal": [0.0, 1.0]}}
    study = run(saved(play | {"grid": grid, "yardsticks": ["random"]}))
    scores = {row["variant"]: row["mean_ticks"] for row in study.rows}
    assert (
        scores["ghosts.zeal=0.0"] == scores["random, ghosts.zeal=0.0"] != scores["ghosts.zeal=1.0"]
    )
    assert len(scores) == 4 and study.sweeps["sweep"].plan.for_ghosts
