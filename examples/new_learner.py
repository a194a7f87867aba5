"""A whole kind of agent outside paclab: an observation, a reward and a learner.

    paclab train examples/new_learner.py --game mspacman --out runs/linear
    paclab eval runs/linear --kind examples/new_learner.py

It is linear Q-learning on three numbers for each direction.
"""

import numpy as np
from pydantic import Field

import paclab
from paclab.agents.agent import Player
from paclab.agents.budget import Budget
from paclab.agents.learner import Learner, begin_episode, end_episode
from paclab.agents.storage import take
from paclab.games.board import distance, holds, nearest_pill
from paclab.games.dice import uniform
from paclab.games.game import states_of
from paclab.games.records import STATE
from paclab.jit import compiled
from paclab.observations.observer import Observer
from paclab.rewards.reward import Weights, rewarded_step
from paclab.settings import Settings

DIRECTIONS, INPUTS = 4, 3
SLICE_DECISIONS = 1000


@compiled
def look(worlds, states, observations):
    for slot in range(len(states)):
        world, state = worlds[0], states[slot]
        for direction in range(DIRECTIONS):
            seen = observations[slot, direction]
            seen[0], seen[1], seen[2] = 0, 0, 0
            if holds(world.exits[state.pacman.node], direction):
                node = world.links[state.pacman.node, direction]
                seen[0] = 1
                seen[1] = 1 / (1 + distance(world, node, nearest_pill(world, state, node)))
                for ghost in state.ghosts[: world.ghost_count]:
                    if not (ghost.away or ghost.edible):
                        seen[2] = max(seen[2], 1 / (1 + distance(world, ghost.node, node)))


class Nearness(Observer):
    """For each direction: whether it is open, and how near a pill and a dangerous ghost are."""

    shape = (DIRECTIONS, INPUTS)

    def write(self, states, observations):
        look(self.worlds, states, observations)


def values_of(seen, weights):
    return np.where(seen[:, 0] > 0, seen @ weights, -np.inf)


class LinearSettings(Settings):
    learning_rate: float = Field(0.01, gt=0, le=1)
    """The size of a step."""
    discount: float = Field(0.8, ge=0, le=1)
    """What a reward one move later is worth."""
    epsilon: float = Field(0.1, ge=0, le=1)
    """The chance of trying another direction."""


class LinearLearner(Learner):
    takes = ("reward",)

    def __init__(self, setup, settings, budget, seed, start, *, reward=None):
        super().__init__(setup, settings, budget, seed, start)
        self.reward = reward or Weights(pill=1, death=-20)
        self.weights = np.zeros(INPUTS) if start is None else start.weights.copy()
        self.states = np.zeros(1, STATE)
        begin_episode(setup.worlds[0], self.states, 0, self.tally)

    @classmethod
    def default_budget(cls, setup):
        return Budget(decisions=20_000)

    def advance(self):
        observer, rewards = Nearness(self.setup), self.reward.records(self.setup)
        for _ in range(SLICE_DECISIONS):
            if not self.finished:
                self.learn_from_a_move(observer, rewards[0])

    def learn_from_a_move(self, observer, reward):
        world, state, settings = self.setup.worlds[0], self.states[0], self.settings
        seen = observer.observe(self.states)[0]
        values, dice = values_of(seen, self.weights), self.tally["dice"]
        action = int(values.argmax())
        if uniform(dice) < settings.epsilon:
            options = np.flatnonzero(seen[:, 0])
            action = int(options[int(uniform(dice) * len(options))])

        deaths, tick = state["deaths"], state["tick"]
        target = rewarded_step(reward, world, state, action, True)
        if not state["over"] and state["deaths"] == deaths:
            following = values_of(observer.observe(self.states)[0], self.weights)
            target += settings.discount * following.max()
        self.weights += settings.learning_rate * (target - values[action]) * seen[action]

        self.tally["decisions"] += 1
        self.tally["ticks"] += state["tick"] - tick
        if state["over"]:
            end_episode(self.tally, state)
            begin_episode(world, self.states, 0, self.tally)

    def agent(self):
        return self.new_agent({"weights": self.weights.copy()})

    def memory(self):
        return super().memory() | {"weights": self.weights, "states": self.states}


class LinearPlayer(Player):
    def __init__(self, weights, setup):
        self.weights, self.observer = weights, Nearness(setup)

    def act(self, game):
        return int(values_of(self.observer.observe(states_of(game))[0], self.weights).argmax())


class Linear(paclab.Agent):
    kind = "linear"
    observation = "nearness/1"
    settings_class = LinearSettings
    learner_class = LinearLearner

    def __init__(self, settings, arrays):
        super().__init__(settings, arrays)
        self.weights = take(arrays, "weights", float, (INPUTS,))

    def player(self, setup, seed, index):
        return LinearPlayer(self.weights, setup)
