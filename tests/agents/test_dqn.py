"""dqn's targets and rewards against worked examples, and that it learns."""

import math
from collections import namedtuple

import numpy as np
import pytest

import paclab
from paclab import Action, Game, PaclabError
from paclab.agents.budget import Budget
from paclab.agents.dqn import Dqn
from paclab.agents.dqn.learning import Returns, lambda_returns
from paclab.agents.dqn.playing import MOVE
from paclab.agents.dqn.rewards import Rewards, rewarded_move
from paclab.agents.dqn.settings import DqnSettings
from paclab.agents.pieces import open_features
from paclab.games.game import states_of
from paclab.games.mixture import Mixture
from paclab.games.setup import Setup
from paclab.rewards.reward import Weights
from paclab.runs.spec import RunSpec

CORRIDOR = "%%%%%%%%%%%\n%o. P  G .%\n%%%%%%%%%%%\n"
FAR_PILL = f"{'%' * 43}\n%{' ' * 10}P{' ' * 29}.%\n{'%' * 43}\n"
Look = namedtuple("Look", ["pill", "useless"])


def trained(decisions, settings=None, setup=None, start=None, jobs=1, **options):
    chosen, budget = DqnSettings.checked(settings or {}), Budget(decisions=decisions)
    learner = Dqn.learner(setup or Setup.of(), chosen, budget, 0, start, **options)
    learner.jobs = jobs
    while not learner.finished:
        learner.advance()
    assert learner.tally["decisions"] == decisions
    return learner.agent()


def values_at_start(agent):
    game = Game()
    player = agent.player(game.setup, 0, 0)
    player.act(game)
    return player.values


def test_lambda_returns_worked_by_hand():
    moves, targets = np.zeros(5, MOVE), np.zeros((4, 2), np.float32)
    moves["reward"][:4], moves["discount"][:4] = [1, 2, 3, 4], [0.5, 0.5, 0, 0.5]
    moves["best_value"], moves["shortfall"][2] = [10, 20, 30, 40, 100], 8
    moves["strayed"][2] = True
    lambda_returns(moves, Returns(1.0, 0.75, 0.25), targets)
    # The third move is fatal, and strays: the second is judged by the best value, 30, alone.
    assert targets[:, 0].tolist() == [
        1 + 0.5 * (0.75 * 17 + 0.25 * 20),
        2 + 0.5 * 30,
        3 - 0.25 * 8,
        4 + 0.5 * 100,
    ]
    # Had a search chosen it, it would count, and the network's own choice would be put right.
    moves["strayed"][2], moves["overruled"][2], moves["outlook"][2] = False, True, -500
    lambda_returns(moves, Returns(1.0, 0.75, 0.25), targets)
    assert (targets[1, 0], targets[2, 1]) == (2 + 0.5 * (0.75 * 3 + 0.25 * 30), -500)


def paid(settings, actions, rules):
    game = Game("speedrun", maze=CORRIDOR, rules=rules)
    world, state = game.setup.worlds[0], states_of(game)[0]
    rewards, payments = Rewards.of(DqnSettings(**settings), game.setup), []
    while not game.over:
        action = actions[min(len(payments), len(actions) - 1)]
        payments.append(rewarded_move(rewards, world, state, int(action)))
    return payments


def test_rewards_of_a_win_worked_by_hand():
    settings = {"move_reward": -1, "win_reward": 500, "par_ticks": 6, "par_reward": 7}
    payments = paid(settings | {"discount": 0.5}, [Action.LEFT], {"goal": 30})
    # Of the power pill's 50 points, only the 20 that the goal still needs count.
    assert payments == [(-1, 0.5), (9, 0.5), (-1 + 20 + 500 + 7, 0)]


@pytest.mark.parametrize(("discount", "hurry"), [(1, 0), (1, 100), (0.99, 0), (0.5, 0)])
def test_dying_at_once_is_no_better_than_idling_until_the_clock_runs_out(discount, hurry):
    settings = {"move_reward": -100, "loss_reward": 0, "discount": discount, "hurry_ticks": hurry}
    rules = {"goal": 30, "tick_limit": 400}
    dying = paid(settings, [Action.RIGHT], rules)
    idling = paid(settings, [Action.RIGHT, Action.LEFT] * 200, rules | {"ghost_count": 0})
    assert len(dying) < 5 < len(idling)
    worth_dying, worth_idling = (
        sum(reward * discount**n for n, (reward, _) in enumerate(payments))
        for payments in (dying, idling)
    )
    assert worth_dying <= worth_idling + 1e-6


@pytest.mark.parametrize(
    ("game", "settings", "score"),
    [("speedrun", {"parallel_games": 8}, 3000), ("mspacman", {}, 25_000)],
)
def test_seconds_of_training_go_far_beyond_the_baselines(game, settings, score):
    agent = trained(400_000, settings, Setup.of(game))
    assert paclab.evaluate(agent, game=game, games=10).mean_score > score


@pytest.mark.parametrize("varied", [{"optimiser": "adam"}, {"optimiser": "soap"}, {"lookahead": 2}])
def test_a_mixture_gives_the_same_agent_on_any_number_of_threads(varied):
    mixture = Mixture.of(maze=["default", CORRIDOR], ghosts="personalities,plain")
    settings = {**varied, "units": 16, "parallel_games": 64}
    one, three = (trained(20_001, settings, jobs=jobs, mixture=mixture) for jobs in (1, 3))
    assert all(np.array_equal(one.arrays[name], three.arrays[name]) for name in one.arrays)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ("soap", 2048)),
        ({"game": "mspacman", "seconds": 600}, ("soap", 2048)),
        ({"decisions": 1_000_000}, ("adam", 256)),
        ({"decisions": 1_000_000, "start": "dqn"}, ("adam", 256)),
        ({"decisions": 1_000_000, "settings": {"optimiser": "soap"}}, ("soap", 2048)),
        ({"settings": {"optimiser": "adam"}}, ("adam", 256)),
        ({"settings": {"batch_size": 64}}, ("adam", 64)),
        ({"settings": {"parallel_games": 8}}, ("adam", 256)),
    ],
)
def test_the_optimiser_suits_the_length_of_the_run_and_its_batches(options, expected):
    settings = RunSpec.of(options).settings
    assert (settings.optimiser, settings.batch_size) == expected


@pytest.mark.parametrize(
    "options", [{}, {"maze": "random:7"}, {"ghosts": "plain"}, {"rules": {"ghost_count": 3}}]
)
def test_training_from_dqn_starts_with_the_network_that_plays_that_game(options):
    start = RunSpec.of({"start": "dqn", **options}).start
    start.save("start.safetensors")
    shipped, saved = (
        paclab.evaluate(it, games=5, **options) for it in ("dqn", "start.safetensors")
    )
    assert np.array_equal(shipped.results, saved.results)


def test_training_games_are_played_by_the_search():
    def mean_score(lookahead):
        settings, budget = (
            DqnSettings(lookahead=lookahead, units=8, point_reward=100),
            Budget(episodes=100),
        )
        learner = Dqn.learner(Setup.of(rules={"tick_limit": 60}), settings, budget, 0, None)
        learner.network.weights[:] = 0  # all that it knows is what it looks at
        learner.advance()
        return np.mean([row.mean_score for row in learner.metrics()])

    assert mean_score(1) > 1.5 * mean_score(0)


def test_a_network_grows_without_changing_its_values():
    small = trained(9000, {"inputs": 1, "units": 8})
    grown = trained(1, {"units": 70, "learning_rate": 1e-12}, start=small)
    assert grown.arrays["hidden0.weight"].shape == (70, 320)
    assert values_at_start(grown) == pytest.approx(values_at_start(small), abs=0.01)
    for fewer in ({"units": 8}, {"units": 70, "inputs": 1}, {"units": 70, "layers": 1}):
        with pytest.raises(PaclabError, match=r"cannot start from|more layers"):
            trained(1, fewer, start=grown)


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
@pytest.mark.parametrize("maze", [FAR_PILL, "random:1", "random:2", "A"])
def test_even_an_untrained_network_clears_any_maze_without_ghosts(game, maze):
    rules = {"ghost_count": 0} | ({"levels": 1, "timeout_award": 0} if game == "mspacman" else {})
    mine, baseline = (
        paclab.evaluate(agent, game=game, maze=maze, rules=rules, games=1).mean_score
        for agent in (trained(1, {"units": 8}), "nearest-pill")
    )
    assert mine == baseline > 0


def test_it_does_not_circle_for_ever_where_there_are_ghosts():
    maze = f"{FAR_PILL}%G .%{'%' * 38}\n{'%' * 43}\n".replace("G .", "G  ")  # walled in
    agent = trained(1, {"units": 8})
    assert (
        paclab.evaluate(agent.configured(settings={"patience": 0}), maze=maze, games=1).win_rate
        == 0
    )
    assert paclab.evaluate(agent, maze=maze, games=1).win_rate == 1


@pytest.mark.parametrize(("size", "offset", "payment"), [(1e-5, 0, 1e5), (100, 1e6, 1e-4)])
def test_features_and_rewards_need_no_scaling(size, offset, payment, tmp_path):
    def look(view, action):
        has_pill = view.neighbour(action) in view.pills
        return Look(offset + size * has_pill, math.inf if action == Action.UP else 3)

    setup = Setup.of(rules={"ghost_count": 0, "tick_limit": 60})
    settings = {"discount": 0, "parallel_games": 16, "batch_size": 16, "learning_rate": 0.005}
    features, reward = open_features(look, setup), Weights(pill=payment)
    trained(6000, settings, setup, features=features, reward=reward).save(tmp_path / "agent")
    agent = paclab.load(tmp_path / "agent", features=look)
    assert agent.facts()["weight of pill"] > 0

    game = Game(maze="%%%%%%\n%.P .%\n%%%%%%\n")
    player = agent.player(game.setup, 0, 0)
    assert player.act(game) == Action.LEFT
    assert player.values == pytest.approx({Action.LEFT: payment, Action.RIGHT: 0}, abs=payment / 3)
    assert player.explain(game) == f"pill {offset + size:.4g}, useless 3"


@pytest.mark.parametrize(
    "options", [{}, {"rules": {"goal": "clear"}}, {"maze": CORRIDOR, "rules": {"goal": 60}}]
)
def test_the_shipped_networks_win_whatever_the_goal(options):
    assert paclab.evaluate("dqn", games=40, **options).win_rate >= 0.8
