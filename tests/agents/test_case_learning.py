"""`table` and `cbr`: their updates, what they reach, and their files."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import paclab
from paclab import PaclabError
from paclab.agents.registry import agent_class
from paclab.agents.storage import read_stored, write_stored
from paclab.games.setup import Setup
from paclab.runs.evaluation import run_evaluation
from paclab.runs.match import Match
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

FIXTURES = Path(__file__).parents[1] / "fixtures"
UP, RIGHT, DOWN, LEFT = range(4)
ONE_LEVEL = {"game": "mspacman", "rules": {"levels": 1}}
FINE = {"bins": list(range(2, 260, 20))}


def training(learner, **requested):
    return Training(RunSpec.of({"learner": learner, "game": "mspacman", **requested}))


def finished(run):
    while not run.finished:
        run.advance()
    return run.agent()


def trained(learner, **requested):
    return finished(training(learner, **requested))


def corridor(row):
    return f"%{'%' * len(row)}%\n%{row}%\n%{'%' * len(row)}%\n"


def after_updates(kind, row, decisions, power_pill=-1):
    """The value of going right towards a pill next door, which starts at 5.

    With the pill two tiles off, going right is worth 20, and going back, which is not allowed, 30.
    """
    greedily = {"decide": "move", "turn_back": "never", "bins": [6], "epsilon_start": 0}
    kind = agent_class(kind)
    settings = kind.settings_class.checked(kind.presets["thesis-1"].settings | greedily)
    features = np.full((2, 20), -1, np.int8)
    features[:, RIGHT], features[0, 8 + RIGHT] = (1, 2), power_pill
    cases = {
        "features": features,
        "values": np.float32([[0, 5, 0, 0], [0, 20, 0, 30]]),
        "uses": np.int64([0, 0]),
        "updates": np.int64([0, 0]),
        "binning": np.int64([True, 6]),
    }
    start = kind(settings, cases)
    agent = trained(None, start=start, maze=corridor(row), decisions=decisions, **ONE_LEVEL)
    assert agent.arrays["uses"].tolist() == [decisions - 1, 1]
    return agent.arrays["values"][0, RIGHT]


def test_one_table_update_by_hand():
    assert after_updates("table", "P. ..", 2) == pytest.approx(5 + 0.2 * (10 + 0.8 * 20 - 5))


def test_the_table_gathers_reward_until_the_state_changes():
    assert after_updates("table", "P.. ..", 3) == pytest.approx(5 + 0.2 * (20 + 0.8 * 20 - 5))


def test_one_case_update_by_hand():
    similarity = 1 - 0.05 / 4  # the stored case has a power pill that the maze has not
    expected = 5 + 0.2 * (similarity * 10 + 0.8 * 20 - 5)
    assert after_updates("cbr", "P. ..", 2, power_pill=2) == pytest.approx(expected)


def test_the_table_reaches_the_values_of_value_iteration():
    maze = "%%%%%%%%\n%%%%.%%%\n%...P..%\n%%%%%%%%\n"
    points = {UP: 10, RIGHT: 20, LEFT: 30}
    # A state is the set of arms that still hold their pills.
    states = [frozenset(arms) for n in range(4) for arms in itertools.combinations(points, n)]
    best = dict.fromkeys(states, 0.0)

    def worth(arms, way):
        return points[way] * (way in arms) + 0.8 * best[arms - {way}]

    for _ in range(100):
        best = {arms: max(worth(arms, way) for way in points) if arms else 0.0 for arms in states}

    settings = {"turn_back": "always", "epsilon_end": 1}
    agent = trained(
        "table", preset="thesis-1", settings=settings, maze=maze, episodes=2000, **ONE_LEVEL
    )
    assert agent.facts()["cases"] == 7
    for features, values in zip(agent.arrays["features"], agent.arrays["values"], strict=True):
        arms = frozenset(np.flatnonzero(features[:4] > 0).tolist())
        expected = [worth(arms, way) for way in points]
        assert values[list(points)] == pytest.approx(expected, abs=1e-3)


def test_a_death_ends_the_future_and_keeps_the_reward():
    settings = {"decide": "change", "turn_back": "never", "threshold": 1, "death_reward": -3}
    settings |= {"learning_rate": 1}
    options = {"game": "speedrun", "maze": corridor("P.    G ."), "episodes": 1}
    agent = trained("cbr", preset="thesis-1", settings=settings, **options)
    assert agent.arrays["values"][:, RIGHT].tolist() == [10 - 3]


@pytest.mark.parametrize(
    ("learner", "requested"),
    [
        ("cbr", {"settings": {"case_limit": 100, "maturity": 5}, "decisions": 70_000}),
        ("cbr", {"preset": "thesis-3", "settings": {"case_limit": 300}, "episodes": 100}),
        ("cbr", {"preset": "thesis-1", "settings": FINE, "episodes": 100}),
        (
            "table",
            {"preset": "thesis-2", "episodes": 100, "game": "speedrun", "rules": {"lives": 9}},
        ),
    ],
)
def test_training_resumes_exactly(learner, requested):
    whole, run, stops = trained(learner, **requested), training(learner, **requested), 0
    while not run.finished:
        run.advance()
        if stops < 4:
            run.save("checkpoint")
            run, stops = Training.load("checkpoint"), stops + 1
    assert stops > 1
    assert whole.facts()["cases"] <= requested.get("settings", {}).get("case_limit", np.inf)
    for name, array in run.agent().arrays.items():
        assert np.array_equal(array, whole.arrays[name]), name


@pytest.fixture(scope="module")
def thesis_cbr():
    return trained("cbr", preset="thesis-1", episodes=1500)


def test_the_thesiss_bot_beats_the_random_one(thesis_cbr):
    random = paclab.evaluate("random-turns", game="mspacman")
    assert paclab.evaluate(thesis_cbr).mean_score > 2 * random.mean_score


def test_similarity_beats_exact_matching_of_the_same_cases():
    alike = trained("cbr", decisions=150_000)
    shared = agent_class("table").settings_class.model_fields.keys()
    same = {key: value for key, value in alike.settings if key in shared}
    exact = trained("table", decisions=150_000, settings=same)
    scores = [paclab.evaluate(agent, games=12).mean_score for agent in (alike, exact)]
    assert scores[0] > max(1.5 * scores[1], 20_000)


def test_games_are_the_same_from_python_and_in_bulk(thesis_cbr):
    for agent in (thesis_cbr, paclab.load("cbr")):
        bulk = paclab.evaluate(agent, games=3, jobs=2)
        apart = run_evaluation(agent, bulk.setup, 3, 0, one_by_one=True)
        assert bulk.scores.tolist() == apart.scores.tolist()


def test_she_turns_back_only_with_a_ghost_close(thesis_cbr):
    match, turns = Match(thesis_cbr, Setup.of("mspacman", rules={"ghost_count": 0})), 0
    for _ in range(1000):
        heading, level = match.game.pacman.heading, match.game.level
        match.step()
        if None not in (heading, now := match.game.pacman.heading) and level == match.game.level:
            assert now != (heading + 2) % 4
            turns += now != heading
    assert turns > 10


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
@pytest.mark.parametrize("ghosts", [0, 8])
@pytest.mark.parametrize("requested", [{}, {"preset": "thesis-1"}], ids=["direction", "thesis"])
@pytest.mark.parametrize("maze", [corridor("P..o. G"), "%%%%%\n%P.o%\n%.%.%\n%..G%\n%%%%%\n"])
def test_any_maze_can_be_learnt(game, ghosts, requested, maze):
    rules = {"ghost_count": ghosts, "tick_limit": 200}
    for learner in ("table", "cbr"):
        agent = trained(learner, game=game, maze=maze, rules=rules, episodes=30, **requested)
        assert paclab.evaluate(agent, games=5).mean_score > 0


def test_the_shipped_agents_are_strong():
    assert paclab.evaluate("cbr", game="mspacman", games=10).mean_score > 40_000
    assert paclab.evaluate("cbr", game="speedrun", games=50).mean_score > 6000


@pytest.mark.parametrize(
    ("learner", "settings", "complaint"),
    [
        ("cbr", {"bins": "49,4"}, "should rise"),
        ("cbr", {"bins": ""}, "at least 1"),
        ("cbr", {"bins": list(range(1, 20))}, "at most 13"),
        ("table", {"groups": "pils"}, "did you mean 'pills'"),
        ("table", {"groups": "crowd", "cases": "thesis"}, "need at least one of pills"),
    ],
)
def test_impossible_settings_are_refused(learner, settings, complaint):
    with pytest.raises(PaclabError, match=complaint):
        training(learner, settings=settings)


def test_lists_are_read_as_people_type_them():
    typed = {"bins": "[4, 28,60]", "groups": "Pills, power-pills"}
    settings = training("table", settings=typed).spec.settings
    assert (settings.bins, settings.groups) == ((4, 28, 60), ("pills", "power_pills"))


@pytest.mark.parametrize(
    "change", [{"bins": "4,28,60"}, {"measure": "steps"}, {"cases": "direction"}]
)
def test_stored_cases_are_not_read_with_other_bins(thesis_cbr, change):
    with pytest.raises(PaclabError, match="gathered with other values"):
        paclab.load(thesis_cbr, settings=change)


@pytest.mark.parametrize(
    ("learner", "scores"), [("cbr", [640, 11130, 740, 6900]), ("table", [2320, 2500, 2750, 1110])]
)
def test_a_checkpoint_of_format_1_ends_in_the_agent_that_it_did(learner, scores):
    released = paclab.load(FIXTURES / f"{learner}-agent-v1.safetensors")
    resumed = finished(Training.load(FIXTURES / f"{learner}-checkpoint-v1.safetensors"))
    assert np.array_equal(resumed.arrays["values"], released.arrays["values"])
    assert paclab.evaluate(released, games=4).scores.tolist() == scores


def test_the_shipped_agent_clears_a_strange_maze_without_ghosts():
    played = paclab.evaluate("cbr", maze="random:3", rules={"ghost_count": 0}, games=1)
    assert played.win_rate == 1


def test_a_stored_agent_of_format_1_plays_as_it_did():
    scores = paclab.evaluate(FIXTURES / "cbr-thesis-1.safetensors", games=4).scores
    assert scores.tolist() == [2770, 1550, 1840, 1050]


@pytest.mark.parametrize("preset", [None, "thesis-3"])
def test_damaged_checkpoints_are_refused_or_harmless(preset):
    run = training("cbr", preset=preset, decisions=40_000)
    run.advance()
    run.save("good")
    header, arrays = read_stored("good", "checkpoint")
    ours = [key for key in sorted(arrays) if not key.startswith(("tally", "states"))]
    dice, refused = np.random.default_rng(0), 0
    for key, number in itertools.product(ours, (-100, 100, None)):
        array = arrays[key].copy()
        if number is None:
            array = array[1:]
        else:
            array.flat[dice.integers(min(array.size, 2))] = number * (
                1 + (array.itemsize > 1) * 1e6
            )
        write_stored("bad", "checkpoint", header, {**arrays, key: array})
        try:
            damaged = Training.load("bad")
        except PaclabError:
            refused += 1
            continue
        damaged.learner.tally["max_decisions"] = damaged.learner.tally["decisions"] + 100
        finished(damaged)
    assert len(ours) < refused < 3 * len(ours)


def test_a_file_with_the_same_case_twice_is_refused(thesis_cbr):
    features = thesis_cbr.arrays["features"].copy()
    features[7] = features[3]
    with pytest.raises(PaclabError, match="same case twice"):
        type(thesis_cbr)(thesis_cbr.settings, {**thesis_cbr.arrays, "features": features})
