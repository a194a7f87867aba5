"""`neural`: its updates, exploration, selection, checkpoints and divergence."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import plain_network
import pytest
from small_mazes import DEAD_ENDS, RING, TUNNEL, room

import paclab
from paclab import PaclabError
from paclab.agents.learner import Diverged
from paclab.agents.neural.selection import Selection
from paclab.agents.neural.settings import NeuralSettings
from paclab.agents.neural.values import blank_network
from paclab.agents.nn.network import export_weights, layer_views
from paclab.agents.play import RESULT, new_cursors, play_games
from paclab.agents.storage import read_stored, write_stored
from paclab.games.dice import SELECTION
from paclab.games.setup import Setup
from paclab.mazes.directions import OPPOSITE
from paclab.observations import paper
from paclab.rewards.paper import tick_reward
from paclab.runs.evaluation import run_evaluation
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

FIXTURES = Path(__file__).parents[1] / "fixtures"
SMALL = {"layers": 2, "units": 16}


def training(settings=None, **requested):
    return Training(
        RunSpec.of({"learner": "neural", "settings": SMALL | (settings or {}), **requested})
    )


def finished(run):
    while not run.finished:
        run.advance()
    return run


def decisions_of(run):
    """Train one decision at a time. Yields the states before and after each."""
    run.learner.slice_decisions = 1
    while run.learner.progress < 1:
        before = run.learner.workspace.states.copy()[0]
        run.advance()
        yield before, run.learner.workspace.states.copy()[0]


def same_weights(one, other):
    return all(np.array_equal(one.arrays[name], other.arrays[name]) for name in one.arrays)


@pytest.mark.parametrize("trains_greedy_input", [False, True])
def test_updates_are_those_of_plain_q_learning(trains_greedy_input):
    rate, discount = 1e-4, 0.8
    changes = {"layers": 1, "units": 4, "learning_rate": rate, "discount": discount}
    changes |= {"step_limit": 0}
    changes |= {
        "epsilon_start": 0.5,
        "epsilon_end": 0.5,
        "trains_greedy_input": trains_greedy_input,
    }
    run = training(changes, decisions=40)
    setup, rewards = run.spec.setup, run.learner.workspace.rewards["parameters"][0]
    world, inputs = setup.worlds[0], paper.new_inputs(setup)
    weights = plain_network.in_float64(export_weights(run.learner.network))
    lesson, strays = None, 0
    for before, after in decisions_of(run):
        paper.observe(inputs, world, before)
        vectors = {d: v.astype(float) for d, v in enumerate(inputs.vectors) if v.any()}
        values = {d: plain_network.output(weights, v) for d, v in vectors.items()}
        best, made = max(values, key=values.get), after["pacman"]["heading"]
        if lesson is not None:
            vector, reward = lesson
            error = reward + discount * values[best] - plain_network.output(weights, vector)
            for name, slopes in plain_network.gradient(weights, vector).items():
                weights[name] += rate * error * slopes
        credited = best if trains_greedy_input else made
        lesson = vectors[credited], tick_reward(rewards, world, before, after)
        strays += made != best
    assert strays > 3
    for name, array in run.agent().arrays.items():
        np.testing.assert_allclose(array, weights[name], atol=1e-5)


def test_a_games_last_decision_is_trained_towards_its_reward_alone():
    run = training({"learning_rate": 1e-5}, episodes=1, rules={"tick_limit": 1})
    weights = export_weights(run.learner.network)
    finished(run)
    value = plain_network.output(weights, run.learner.workspace.last_input[:28])
    assert run.agent().arrays["output.bias"].item() == pytest.approx(1e-5 * (-9005 - value))


def test_exploring_moves_turn_only_on_entering_a_tile_and_never_back():
    run = training({"epsilon_end": 1}, decisions=600, rules={"ghost_count": 0})
    turns = 0
    for before, after in decisions_of(run):
        heading, new_heading = before["pacman"]["heading"], after["pacman"]["heading"]
        if new_heading != heading:
            assert before["arrived"] and new_heading != OPPOSITE[heading]
            turns += 1
    assert turns > 30


def test_ties_go_to_the_speedruns_first_direction():
    kind, settings = type(training(episodes=1).agent()), NeuralSettings()
    agent, game = kind(settings, export_weights(blank_network(settings))), paclab.Game()
    assert agent.player(game.setup, 0, 0).act(game) == paclab.Action.LEFT


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
def test_it_learns_to_beat_a_random_player(game):
    agent = finished(
        training({"units": 32, "learning_rate": 1e-6}, game=game, episodes=1000, preset="paper")
    ).agent()
    chance = paclab.evaluate("random-turns", game=game).mean_score
    assert paclab.evaluate(agent).mean_score > 1.5 * chance


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
@pytest.mark.parametrize(
    ("maze", "ghosts", "settings"),
    [
        (RING, 0, {"exploration": "softmax"}),
        (DEAD_ENDS, 8, {"exploration": "epsilon-soft"}),
        (TUNNEL, 2, {"activation": "sigmoid"}),
        (room(32), 8, {"fair_safety": True}),
    ],
    ids=["ring", "dead-ends", "tunnel", "largest-room"],
)
def test_it_trains_and_plays_on_any_maze(game, maze, ghosts, settings):
    rules = {"ghost_count": ghosts, "tick_limit": 200}
    run = training(settings, game=game, maze=maze, rules=rules, episodes=5)
    untrained, agent = run.agent(), finished(run).agent()
    assert not same_weights(untrained, agent)
    compiled = paclab.evaluate(agent, games=3)
    one_by_one = run_evaluation(agent, compiled.setup, 3, 0, one_by_one=True)
    assert (compiled.mean_score, compiled.mean_ticks) == (
        one_by_one.mean_score,
        one_by_one.mean_ticks,
    )


@pytest.mark.parametrize(
    ("wins", "expected"),
    [
        ([], [700, 750, 800, 850]),  # the first reading, after game 851
        ([700, 910], [700, 750, 800, 850]),  # by game 910, game 700 is no longer among the latest
        ([800, 910], [750, 800, 850, 900]),
        ([100, 101, 102, 1000], [850, 900, 950, 1000]),  # early wins do not count
    ],
)
def test_candidates_are_the_copies_at_the_best_late_stretch(wins, expected):
    settings = NeuralSettings(**SMALL)
    selection, network = Selection(Setup.of(), settings, 0), blank_network(settings)
    for game in range(1, 1001):
        network.weights[0] = game
        selection.note_game(network, {"won": game in wins}, game, game / 1000)
    assert selection.candidates[:, 0].tolist() == expected


def test_the_best_candidate_on_the_selection_games_is_kept():
    run = finished(training({"select_by": "score", "candidate_games": 30}, episodes=300, seed=3))
    learner, totals = run.learner, []
    for weights in learner.selection.candidates:
        brain = learner.brain._replace(network=learner.network._replace(weights=weights))
        results = np.zeros(30, RESULT)
        play_games(
            brain, run.spec.setup.worlds, new_cursors(3, SELECTION, True), results, 30, 10**6
        )
        totals.append(results["score"].sum())
    assert learner.selection.standings["merits"].tolist() == totals
    assert len(set(totals)) == 4
    kept = run.agent().brain(run.spec.setup).network.weights
    assert np.array_equal(kept, learner.selection.candidates[np.argmax(totals)])


def test_without_candidate_games_the_last_weights_are_kept():
    run = finished(training({"candidate_games": 0}, episodes=120))
    kept = run.agent().brain(run.spec.setup).network.weights
    assert np.array_equal(kept, run.learner.network.weights)


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
def test_a_run_resumes_exactly_from_every_checkpoint(game):
    requested = {
        "settings": {"select_by": "score", "candidate_games": 80},
        "episodes": 120,
        "game": game,
    }
    run, while_selecting = training(**requested), 0
    while not run.finished:
        run.advance()
        run.save("checkpoint")
        run = Training.load("checkpoint")
        while_selecting += bool(run.learner.selection.cursors["playing"][0])
    whole = finished(training(**requested))
    assert while_selecting
    assert same_weights(run.agent(), whole.agent())
    assert run.learner.selection.standings == whole.learner.selection.standings
    assert run.metrics() == whole.metrics()


def test_a_checkpoint_with_impossible_numbers_is_refused_or_harmless():
    Training.load(FIXTURES / "neural-checkpoint-v1.safetensors").save("upgraded")
    header, arrays = read_stored("upgraded", "checkpoint")
    own = [key for key in sorted(arrays) if key.startswith(("standings", "cursors", "transitions"))]
    generator, refused = np.random.default_rng(0), 0
    for key in own:
        values = generator.choice([-128, -1, 4, 127, 30_000], arrays[key].shape)
        write_stored(
            "damaged", "checkpoint", header, arrays | {key: values.astype(arrays[key].dtype)}
        )
        try:
            run = Training.load("damaged")
        except PaclabError:
            refused += 1
            continue
        with suppress(PaclabError):
            if not run.finished:
                run.advance()
            run.agent()
    assert refused >= 5


def test_stored_files_of_version_1_still_open():
    agent = paclab.load(FIXTURES / "neural-v1.safetensors")
    game = paclab.Game()
    player = agent.player(game.setup, 0, 0)
    player.act(game)
    assert player.values == pytest.approx({1: -0.0965, 3: -0.108}, abs=1e-4)
    resumed = finished(Training.load(FIXTURES / "neural-checkpoint-v1.safetensors"))
    assert resumed.counts()["episodes"] == 120
    assert resumed.learner.selection.standings["played"] == 2 * 50


def test_the_defaults_learn_against_plain_ghosts():
    run = finished(Training(RunSpec.of({"learner": "neural", "ghosts": "plain"})))
    assert paclab.evaluate(run.agent(), games=200).mean_score > 3000


@pytest.mark.parametrize("rate", [1e-3, 0.1, 1e6])
def test_divergence_names_the_learning_rate_and_saves_no_agent(cli, rate):
    exact = ["train", "neural", "--preset", "paper"]
    result = cli(*exact, "--set", f"learning_rate={rate}", "--out", "run", status=2)
    assert f"learning rate from {rate:g}" in " ".join(result.stderr.split())
    assert not Path("run/agent.safetensors").exists()
    _, arrays = read_stored("run/checkpoint.safetensors", "checkpoint")
    assert np.isfinite(arrays["weights"]).all()


def test_a_layer_that_has_died_is_divergence():
    run = training({"learning_rate": 2e-7}, episodes=1000)
    layer_views(run.learner.network)["hidden0.bias"][:] = -1000
    with pytest.raises(Diverged, match=r"has died.* learning rate from 2e-07"):
        finished(run)
    assert run.learner.progress < 0.5


def test_the_command_trains_with_a_preset_and_goes_on_from_an_agent(cli):
    options = "--episodes", 20, "--test-games", 5, "--json"
    first = cli("train", "neural", "--preset", "ancestor", "--out", "first", *options)
    assert json.loads(first.stdout)["recipe"]["settings"]["loss_reward"] == -400
    cli("train", "--from", "first", "--set", "learning_rate=1e-30", "--out", "second", *options)
    before, after = (paclab.load(name).arrays["hidden1.weight"] for name in ("first", "second"))
    assert np.array_equal(before, after)
