"""`table` and `cbr` on Gymnasium environments."""

import json
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from PIL import Image

import paclab
from paclab import PaclabError
from paclab.agents.storage import read_stored, write_stored
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

LENGTH = 4
BRIEF = {"max_episode_steps": 30}
VIEWS = {
    "Discrete": (spaces.Discrete(500, start=-7), lambda at: 99 * at - 7),
    "Box": (spaces.Box(-np.inf, np.inf, (1, 2)), lambda at: np.float32([[1e-6 * at, np.inf]])),
    "MultiDiscrete": (spaces.MultiDiscrete([3, 2]), lambda at: np.array(divmod(at, 2))),
    "Tuple": (spaces.Tuple([spaces.Discrete(3), spaces.Discrete(2)]), lambda at: divmod(at, 2)),
    "Dict": (
        spaces.Dict(side=spaces.Discrete(2), inner=spaces.Dict(far=spaces.Box(0, 9, ()))),
        lambda at: {"side": at % 2, "inner": {"far": np.float32(at // 2)}},
    ),
}


class Lock(gymnasium.Env):
    """Each place has one action that leads on, and the others lead back to the start."""

    action_space = spaces.Discrete(3, start=1)

    def __init__(self, view="Discrete"):
        self.observation_space, self.view = VIEWS[view]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = 0
        return self.view(0), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.at = self.at + 1 if action == 1 + self.at % 3 else 0
        return self.view(self.at), -0.5, self.at == LENGTH, False, {}


def training(learner="cbr", **requested):
    return Training(RunSpec.of({"learner": learner, **requested}))


def finished(run):
    while not run.finished:
        run.advance()
    return run.agent()


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("learner", ["cbr", "table"])
def test_every_kind_of_observation_is_learnt(learner, view):
    agent = finished(training(learner, env=lambda: Lock(view), decisions=15_000, rules=BRIEF))
    assert paclab.evaluate(agent, games=2).mean_score == -0.5 * LENGTH


def test_the_values_are_the_discounted_returns():
    settings = {"gap_increase": 0, "discount": 0.9}
    agent = finished(training(env=Lock(), decisions=3000, settings=settings))
    for at in range(LENGTH):
        advice = paclab.inspect(agent).advice(VIEWS["Discrete"][1](at))
        assert advice.action == at % 3
        expected = -0.5 * sum(0.9**n for n in range(LENGTH - at))
        assert advice.chosen.value == pytest.approx(expected, abs=0.01)


def test_running_out_of_time_is_no_end_of_the_future():
    class Treadmill(Lock):
        def step(self, action):
            return self.view(0), 1.0, False, False, {}

    requested = {"rules": {"max_episode_steps": 2}, "settings": {"discount": 0.9}}
    agent = finished(training(env=Treadmill, decisions=1000, **requested))
    assert agent.arrays["values"].max() == pytest.approx(1 / (1 - 0.9), abs=0.05)


@pytest.fixture(scope="module")
def cart_pole(tmp_path_factory):
    out = tmp_path_factory.mktemp("cart-pole")
    return paclab.train(env="CartPole-v1", decisions=20_000, test_games=5, out=out, progress=False)


def test_the_commands_work_on_the_result(cli, cart_pole, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    folder, played = cart_pole.run.folder, cart_pole.run.evaluation
    assert played.mean_score > 150
    assert json.loads(cli("eval", folder, "--games", 5, "--json").stdout)["mean_score"] == (
        played.mean_score
    )
    assert paclab.evaluate("random", env="CartPole-v1", games=20).mean_score < 40
    assert "observation[2] " in cli("inspect", folder, "--csv", "cases.csv").stdout
    assert "value_0,value_1,observation[0]" in Path("cases.csv").read_text()
    assert "seen:      observation[0]" in cli("inspect", folder, "--tick", 9).stdout
    film = json.loads(cli("watch", folder, "--out", "a.gif", "--stop", 3, "--json").stdout)
    assert film["score"] == played.scores[0]
    with Image.open("a.gif") as gif:
        assert gif.size == (600, 400)


@pytest.mark.parametrize("settings", [{}, {"case_limit": 50, "maturity": 30}])
def test_training_resumes_exactly(settings):
    requested = {"env": "CartPole-v1", "decisions": 3000, "settings": settings}
    whole, run, stops = finished(training(**requested)), training(**requested), 0
    while not run.finished:
        run.advance()
        if run.learner.progress > 0.2 * (stops + 1) and stops < 3:
            stops += 1
            run.save("checkpoint")
            run = Training.load("checkpoint")
    assert whole.facts()["cases"] <= settings.get("case_limit", np.inf)
    for name, array in run.agent().arrays.items():
        assert np.array_equal(array, whole.arrays[name]), name


@pytest.mark.parametrize(
    "stored",
    [
        {"env": "planted:CartPole-v1"},
        {"env": "planted.py:Env"},
        {"env": "CartPole-v1", "rules": {"env_id": "planted:CartPole-v1"}},
    ],
)
def test_an_agent_file_has_nothing_imported(cart_pole, monkeypatch, tmp_path, stored):
    Path("planted.py").write_text("open('ran', 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    header, arrays = read_stored(cart_pole.run.folder / "agent.safetensors", "agent")
    header["origin"]["setup"] = stored
    write_stored("agent", "agent", header, arrays)
    assert "planted" in repr(paclab.inspect("agent"))
    with pytest.raises(PaclabError, match="pass it again"):
        paclab.evaluate("agent")
    assert "planted" not in sys.modules
    assert not Path("ran").exists()


def test_a_users_file_is_run_only_when_they_name_it(cli):
    Path("mine.py").write_text(
        "import gymnasium as gym\ndef lake(): return gym.make('FrozenLake-v1', is_slippery=False)"
    )
    cli("train", "table", "--env=mine.py:lake", "--decisions=3000", "--test-games=1", "--out=run")
    assert "pass it again" in cli("eval", "run", status=2).stderr
    assert json.loads(cli("eval", "run", "--env=mine.py", "--json").stdout)["mean_score"] == 1


def changed(**attributes):
    env = Lock()
    vars(env).update(attributes)
    return env


@pytest.mark.parametrize(
    ("requested", "complaint"),
    [
        ({"env": "Pendulum-v1"}, "must be discrete"),
        ({"env": "CartPol-v1"}, "Did you mean"),
        ({"env": "nowhere:Env-v0"}, "No module named"),
        ({"env": 3}, "env is an id"),
        ({"env": "CartPole-v1", "ghosts": "legacy"}, "leave out ghosts"),
        ({"env": "CartPole-v1", "rules": {"lives": 3}}, "lives"),
        ({"env": "CartPole-v1", "preset": "thesis-1"}, "cases=environment"),
        ({"env": "CartPole-v1", "learner": "dqn"}, "these can: table, cbr"),
        ({"env": changed(observation_space=spaces.Box(0, 1, (84, 84)))}, "7,056 numbers"),
        ({"env": changed(observation_space=spaces.Text(5))}, "a fixed row of numbers"),
        ({"env": changed(view=lambda at: 1000)}, "not in the environment's observation_space"),
        ({"env": changed(step=lambda action: (0, 0, True, {}))}, "step must return"),
        ({"env": changed(step=lambda action: (0, np.nan, True, False, {}))}, "reward of nan"),
        ({"env": changed(observation_space=spaces.Box(0, 1), view=lambda at: [np.nan])}, "NaN"),
    ],
)
def test_what_cannot_work_says_why(requested, complaint):
    with pytest.raises(PaclabError, match=complaint):
        finished(training(**{"decisions": 10, **requested}))


def test_an_agent_plays_only_what_it_can_see(cart_pole):
    with pytest.raises(PaclabError, match="3 actions and 6 numbers"):
        paclab.evaluate(cart_pole, env="Acrobot-v1")
    with pytest.raises(PaclabError, match="learnt Pac-Man"):
        paclab.evaluate("cbr", env="CartPole-v1")
    with pytest.raises(PaclabError, match="plays only Pac-Man"):
        paclab.evaluate("nearest-pill", env="CartPole-v1")
