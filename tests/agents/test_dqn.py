"""dqn's inputs, targets and optimiser against plain references, and that it learns."""

import heapq

import numpy as np
import pytest

import paclab
from paclab import Action, Game
from paclab.agents.dqn.learner import MOVE, Adam, adam_step, lambda_returns
from paclab.agents.dqn.rewards import Rewards, rewarded_move
from paclab.agents.dqn.settings import DqnSettings
from paclab.games.game import states_of
from paclab.games.records import WALL
from paclab.games.setup import Setup
from paclab.observations.features import new_features, observe
from paclab.observations.routes import FAR, routes_of

CORRIDOR = "%%%%%%%%%%%\n%o. P  G .%\n%%%%%%%%%%%\n"


def inputs_of(game):
    features = new_features(game.setup)
    directions = sum(1 << action for action in game.legal_actions)
    observe(features, game.setup.worlds[0], states_of(game)[0], directions)
    return features


def test_inputs_worked_by_hand():
    features = inputs_of(Game("speedrun", maze=CORRIDOR))
    left, right = features.inputs[Action.LEFT], features.inputs[Action.RIGHT]
    assert not features.vectors[[Action.UP, Action.DOWN]].any()
    # Left lie an empty tile, a pill and a power pill, all safe from the slower ghost.
    assert (left["pill_next"], left["pill_near"]) == (0, pytest.approx(2 / (2 + 1)))
    assert left["power_near"] == pytest.approx(6 / (6 + 3))
    assert (left["escape_tiles"], left["safe_power_pill"]) == (pytest.approx(3 / 40), 1)
    # Right, only the first tile can be reached ahead of the ghost, which needs 2 / 0.8 tiles' time.
    assert (right["escape_tiles"], right["safe_pill"]) == (pytest.approx(1 / 40), 0)
    assert right["ghosts"]["coming"][0] == pytest.approx(2 / (2 + 2.5))
    assert (right["ghosts"]["closing"][0], left["ghosts"]["closing"][0]) == (1, -1)
    assert not right["ghosts"]["coming"][1:].any()


@pytest.mark.parametrize(("game", "maze"), [("mspacman", "D"), ("speedrun", None)])
def test_routes_agree_with_a_search_over_nodes(game, maze):
    setup = Setup.of(game, maze=maze)
    world, routes = setup.worlds[0], routes_of(setup)
    links, tiles = world["links"].tolist(), world["mazes"][0]["tile_count"]
    for origin, first_heading in [(0, 0), (77, 1), (150, 2), (tiles - 1, 3)]:
        lengths, frontier = {}, [(0, origin, first_heading)]
        while frontier:
            length, node, heading = heapq.heappop(frontier)
            if lengths.setdefault((node, heading), length) == length:
                ways = [way for way in range(4) if links[node][way] != WALL]
                for way in [way for way in ways if way != (heading + 2) % 4] or ways:
                    if (links[node][way], way) not in lengths:
                        step = length + world["node_length"], links[node][way], way
                        heapq.heappush(frontier, step)
        expected = [min(lengths.get((tile, h), FAR) for h in range(4)) for tile in range(tiles)]
        assert routes.onward[origin, first_heading, :tiles].tolist() == expected


def test_lambda_returns_worked_by_hand():
    moves = np.zeros(4, MOVE)
    moves["reward"], moves["discount"] = [1, 2, 3, 4], [0.5, 0.5, 0, 0.5]
    moves["best_value"], moves["shortfall"] = [10, 20, 30, 40], [0, 0, 8, 0]
    targets = np.zeros(4, np.float32)
    lambda_returns(moves, 100.0, 0.75, 0.25, targets)
    # The third move is fatal, and strays: the second is judged by the best value, 30, alone.
    assert targets.tolist() == [
        1 + 0.5 * (0.75 * 17 + 0.25 * 20),
        2 + 0.5 * 30,
        3 - 0.25 * 8,
        4 + 0.5 * 100,
    ]


def test_adam_agrees_with_the_textbook():
    generator = np.random.default_rng(0)
    adam = Adam(*np.zeros((3, 5), np.float32), np.zeros(1, int))
    weights, expected, first, second = np.zeros(5, np.float32), np.zeros(5), 0, 0
    for step in range(1, 20):
        adam.gradient[:] = gradient = generator.normal(size=5)
        adam_step(adam, weights, 0.1)
        first, second = 0.9 * first + 0.1 * gradient, 0.999 * second + 0.001 * gradient**2
        expected -= 0.1 * first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.999**step)) + 1e-8)
    assert weights == pytest.approx(expected, abs=1e-4)
    assert not adam.gradient.any()


def test_rewards_of_a_win_and_a_death():
    settings = DqnSettings(move_reward=-1, win_reward=500, par_ticks=6, par_reward=7, discount=0.5)

    def play(action):
        game = Game("speedrun", maze=CORRIDOR, rules={"goal": 30})
        world, state = game.setup.worlds[0], states_of(game)[0]
        while not game.over:
            yield rewarded_move(Rewards.of(settings), world, state, int(action))

    # Of the power pill's 50 points, only the 20 that the goal still needs count.
    assert list(play(Action.LEFT)) == [(-1, 0.5), (9, 0.5), (-1 + 20 + 500 + 7, 0)]
    assert list(play(Action.RIGHT))[-1] == (-1 + settings.loss_reward, 0)


@pytest.mark.parametrize(("game", "score"), [("speedrun", 6000), ("mspacman", 12_000)])
def test_a_few_seconds_of_training_go_far_beyond_the_baselines(game, score):
    agent = paclab.train(game=game, decisions=700_000, test_games=20, progress=False)
    assert agent.run.evaluation.mean_score > score
