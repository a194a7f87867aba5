"""How `dqn` learns: Q(lambda) on many games at once, with no replay buffer or target network."""

import math
from typing import Any, NamedTuple

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.budget import Budget
from paclab.agents.dqn.rewards import Rewards, rewarded_move
from paclab.agents.dqn.settings import (
    DEFAULT_DECISIONS,
    MSPACMAN_DEFAULTS,
    RACE_DEFAULTS,
    DqnSettings,
)
from paclab.agents.dqn.values import VALUE_UNIT, DqnBrain, action_values, blank_network
from paclab.agents.exploration import Exploration, epsilon_at, explore
from paclab.agents.learner import Learner, begin_episode, end_episode, progress
from paclab.agents.nn.kernel import LANES, aligned_zeros, load, store
from paclab.agents.nn.network import (
    Network,
    backward,
    check_finite,
    export_weights,
    forward,
    initialise,
)
from paclab.agents.registry import agent_class
from paclab.games.dice import below
from paclab.games.records import STATE, record
from paclab.games.setup import Setup
from paclab.games.speedrun.rules import USUAL_GOAL
from paclab.jit import compiled, vectorised
from paclab.mazes.directions import DIRECTIONS
from paclab.observations.features import INPUT_COUNT, new_features

FIRST_DECAY, SECOND_DECAY, ADAM_EPSILON = 0.9, 0.999, 1e-8
TINY = 1e-30
"""Keeps the moments of idle weights from decaying into denormal numbers, which are slow."""

MOVE = record(reward="f4", discount="f4", best_value="f4", shortfall="f4")


class Batch(NamedTuple):
    """The moves of one rollout of every game."""

    inputs: np.ndarray
    """[move, input], of the direction that was taken."""
    targets: np.ndarray
    order: np.ndarray
    moves: np.ndarray
    """A MOVE for each of the game in hand."""
    values: np.ndarray


class Adam(NamedTuple):
    gradient: np.ndarray
    first_moment: np.ndarray
    second_moment: np.ndarray
    steps: np.ndarray


class DqnLearner(Learner):
    def __init__(
        self, setup: Setup, settings: DqnSettings, budget: Budget, seed: int, start: Agent | None
    ) -> None:
        super().__init__(setup, settings, budget, seed, start)
        self.network = blank_network(settings)
        initialise(self.network, seed, start)
        self.brain = DqnBrain(self.network, new_features(setup))
        size, moves = len(self.network.weights), settings.parallel_games * settings.rollout
        self.adam = Adam(
            aligned_zeros(size), aligned_zeros(size), aligned_zeros(size), np.zeros(1, int)
        )
        self.batch = Batch(
            inputs=aligned_zeros(moves, INPUT_COUNT),
            targets=np.zeros(moves, np.float32),
            order=np.zeros(moves, np.int64),
            moves=np.zeros(settings.rollout, MOVE),
            values=np.zeros(DIRECTIONS, np.float32),
        )
        self.states = np.zeros(settings.parallel_games, STATE)
        _begin(setup.worlds, self.states, self.tallies)

    @classmethod
    def default_settings(cls, setup: Setup) -> dict[str, Any]:
        if setup.game == "mspacman":
            return MSPACMAN_DEFAULTS
        # A cost of time would make an early death pay if pills were all there is to gain.
        return RACE_DEFAULTS if setup.worlds["speedrun"]["goal"].item() >= USUAL_GOAL else {}

    @classmethod
    def default_budget(cls, setup: Setup) -> Budget:
        return Budget(decisions=DEFAULT_DECISIONS[setup.game])

    def advance(self) -> None:
        settings = self.settings
        learning_rate = settings.learning_rate * (1 - self.progress)
        count = _play(
            self.brain,
            self.setup.worlds,
            self.states,
            self.tallies,
            self.batch,
            Rewards.of(settings),
            settings.explorer(),
            settings.trace_decay,
            settings.gap_increase,
        )
        _shuffle(self.batch.order[:count], self.tallies)
        _learn(self.network, self.adam, self.batch, count, settings.batch_size, learning_rate)
        check_finite(self.network, settings.learning_rate)

    def agent(self) -> Agent:
        return agent_class("dqn")(self.settings, export_weights(self.network))

    def memory(self) -> dict[str, np.ndarray]:
        return super().memory() | {
            "states": self.states,
            "weights": self.network.weights,
            "first_moment": self.adam.first_moment,
            "second_moment": self.adam.second_moment,
            "steps": self.adam.steps,
        }


@compiled
def _begin(worlds: np.ndarray, states: np.ndarray, tallies: np.ndarray) -> None:
    for slot in range(len(states)):
        begin_episode(worlds[0], states, slot, tallies[0])


@compiled
def _play(
    brain: DqnBrain,
    worlds: np.ndarray,
    states: np.ndarray,
    tallies: np.ndarray,
    batch: Batch,
    rewards: Rewards,
    exploration: Exploration,
    trace_decay: float,
    gap_increase: float,
) -> int:
    """Play a rollout of every game into the batch. Returns the number of moves."""
    world, tally, values, count = worlds[0], tallies[0], batch.values, 0
    epsilon = epsilon_at(exploration, progress(tally))
    for slot in range(len(states)):
        state, made = states[slot], 0
        while True:
            options = world.exits[state.pacman.node]
            best = action_values(brain, world, state, options, values)
            if made == len(batch.moves) or progress(tally) >= 1:
                break
            action = explore(exploration, epsilon, values, options, tally.dice)
            for block in range(0, INPUT_COUNT, LANES):
                store(
                    batch.inputs[count + made], block, load(brain.features.vectors[action], block)
                )
            move, tick = batch.moves[made], state.tick
            move.best_value, move.shortfall = values[best], values[best] - values[action]
            move.reward, move.discount = rewarded_move(rewards, world, state, action)
            made += 1
            tally.decisions += 1
            tally.ticks += state.tick - tick
            if state.over:
                end_episode(tally, state)
                begin_episode(world, states, slot, tally)
        lambda_returns(
            batch.moves[:made], values[best], trace_decay, gap_increase, batch.targets[count:]
        )
        count += made
    return count


@compiled
def lambda_returns(
    moves: np.ndarray,
    last_value: float,
    trace_decay: float,
    gap_increase: float,
    targets: np.ndarray,
) -> None:
    """Watkins's Q(lambda) targets: an exploring move is not held against those before it."""
    future = last_value
    for n in range(len(moves) - 1, -1, -1):
        move = moves[n]
        outcome = move.reward + move.discount * future
        targets[n] = outcome - gap_increase * move.shortfall
        trust = 0.0 if move.shortfall > 0 else trace_decay
        future = trust * outcome + (1 - trust) * move.best_value


@compiled
def _shuffle(order: np.ndarray, tallies: np.ndarray) -> None:
    for n in range(len(order)):
        other = below(tallies[0].dice, n + 1)
        order[n] = order[other]
        order[other] = n


@compiled
def _learn(
    network: Network, adam: Adam, batch: Batch, count: int, batch_size: int, learning_rate: float
) -> None:
    """One pass over the batch, on the squared error."""
    for first in range(0, count, batch_size):
        for move in batch.order[first : min(first + batch_size, count)]:
            error = forward(network, batch.inputs[move]) - batch.targets[move] / VALUE_UNIT
            backward(network, error / batch_size, adam.gradient)
        adam_step(adam, network.weights, learning_rate)


@vectorised
def adam_step(adam: Adam, weights: np.ndarray, learning_rate: float) -> None:
    """Move the weights against the gathered gradient, and clear it."""
    adam.steps[0] += 1
    steps = float(adam.steps[0])
    size = np.float32(learning_rate * math.sqrt(1 - SECOND_DECAY**steps) / (1 - FIRST_DECAY**steps))
    first_share, second_share = np.float32(1 - FIRST_DECAY), np.float32(1 - SECOND_DECAY)
    for n in range(len(weights)):
        gradient, first, second = adam.gradient[n], adam.first_moment[n], adam.second_moment[n]
        first += first_share * (gradient + np.float32(TINY) - first)
        second += second_share * (gradient * gradient + np.float32(TINY) - second)
        weights[n] -= size * first / (np.sqrt(second) + np.float32(ADAM_EPSILON))
        adam.gradient[n], adam.first_moment[n], adam.second_moment[n] = 0, first, second
