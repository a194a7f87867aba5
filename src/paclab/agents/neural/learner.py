"""How `neural` learns: one plain gradient step after each decision, and then a selection."""

from typing import Any, NamedTuple

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.budget import Budget
from paclab.agents.exploration import Exploration, epsilon_at, stray
from paclab.agents.learner import Learner, begin_episode, end_episode, progress
from paclab.agents.neural.selection import Selection
from paclab.agents.neural.settings import NeuralSettings
from paclab.agents.neural.values import (
    NeuralBrain,
    action_values,
    blank_network,
    decides_every_tick,
    new_brain,
)
from paclab.agents.nn.kernel import LANES, load, multiply_add, nonzero_bits, spread, store, total
from paclab.agents.nn.network import (
    Network,
    backward,
    check_finite,
    divergence,
    export_weights,
    forward,
    initialise,
)
from paclab.agents.storage import Arrays, renamed
from paclab.games.board import holds, onward_exits
from paclab.games.records import STATE, record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS
from paclab.rewards.paper import PaperReward
from paclab.rewards.reward import Reward, rewarded_step

PAPER_GAMES = 5000
MSPACMAN_LEARNING_RATE = 3e-8
"""A tenth of the paper's, at which the network diverges in this game."""
SLICE_WORK = 2**28
"""Weights times decisions in one slice: some hundredths of a second."""
MAX_SLICE_DECISIONS = 8192
RUNAWAY = 10_000.0
"""An error this many times the largest reward is divergence, though it is still finite."""
SENSITIVITY_DECAY = 0.999
DEAD_STEPS = 20_000
"""A layer that has been zero for this long is dead: no gradient passes it, so it stays so."""

VERSION_1_NAMES = {"lessons": "transitions", "lesson_input": "last_input", "seats": "cursors"}

TRANSITION = record(  # the last decision, which is learnt once the next state's values are known
    waiting="?",
    reward="f8",
    diverged="?",
    sensitivity="f8",  # the greatest squared length of the latest gradients
    silent="i8",  # steps in a row in which a whole layer was zero
)


class Method(NamedTuple):
    """The settings that the compiled loop needs."""

    exploration: Exploration
    learning_rate: float
    step_limit: float
    discount: float
    largest_error: float
    every_tick: bool
    trains_greedy_input: bool


class Workspace(NamedTuple):
    """The arrays that the compiled loop works on."""

    states: np.ndarray
    """One: the game in play."""
    rewards: np.ndarray
    transitions: np.ndarray
    last_input: np.ndarray
    values: np.ndarray


class NeuralLearner(Learner):
    takes = ("reward",)
    goal_settings = ("learning_rate",)

    def __init__(
        self,
        setup: Setup,
        settings: NeuralSettings,
        budget: Budget,
        seed: int,
        start: Agent | None,
        *,
        reward: Reward | None = None,
    ) -> None:
        super().__init__(setup, settings, budget, seed, start)
        self.reward = reward or PaperReward(settings)
        self.network = blank_network(settings)
        initialise(self.network, seed, start)
        self.brain = new_brain(self.network, settings, setup)
        self.method = Method(
            settings.explorer(),
            settings.learning_rate,
            settings.step_limit,
            settings.discount,
            RUNAWAY * max(*map(abs, settings.table().values()), 1.0),
            decides_every_tick(setup),
            settings.trains_greedy_input,
        )
        self.workspace = Workspace(
            states=np.zeros(1, STATE),
            rewards=self.reward.records(setup),
            transitions=np.zeros(1, TRANSITION),
            last_input=np.zeros(LANES, np.float32),
            values=np.zeros(DIRECTIONS, np.float32),
        )
        self.selection = Selection(setup, settings, seed)
        self.slice_decisions = min(SLICE_WORK // len(self.network.weights), MAX_SLICE_DECISIONS)
        _begin(setup.worlds, self.workspace.states, self.tallies)

    @classmethod
    def default_settings(cls, setup: Setup) -> dict[str, Any]:
        return {"learning_rate": MSPACMAN_LEARNING_RATE} if setup.game == "mspacman" else {}

    @classmethod
    def default_budget(cls, setup: Setup) -> Budget:
        return Budget(episodes=PAPER_GAMES)

    @property
    def finished(self) -> bool:
        return super().finished and self.selection.finished

    def advance(self) -> None:
        if super().finished:
            self.selection.advance(self.slice_decisions)
            return
        worlds, states, tallies = self.setup.worlds, self.workspace.states, self.tallies
        stop = self.tally["decisions"] + self.slice_decisions
        while _train(self.brain, self.method, self.workspace, worlds, tallies, stop):
            games = int(self.tally["episodes"])
            self.selection.note_game(self.network, states[0], games, self.progress)
            _begin(worlds, states, tallies)
        self._check_divergence()

    def agent(self) -> Agent:
        winner = self.selection.winner() if self.finished else None
        network = self.network if winner is None else self.network._replace(weights=winner)
        return self.new_agent(export_weights(network))

    def memory(self) -> dict[str, np.ndarray]:
        own = {
            "weights": self.network.weights,
            "states": self.workspace.states,
            "transitions": self.workspace.transitions,
            "last_input": self.workspace.last_input,
        }
        return super().memory() | own | self.selection.memory()

    def upgraded(self, version: int, stored: Arrays) -> Arrays:
        stored = super().upgraded(version, stored)
        return renamed(stored, VERSION_1_NAMES) if version == 1 else stored

    def restore(self, stored: Arrays) -> None:
        super().restore(stored)
        self.selection.check()

    def _check_divergence(self) -> None:
        rate = self.settings.learning_rate
        check_finite(self.network, rate)
        last = self.workspace.transitions[0]
        if last["diverged"]:
            cause = "its values ran far beyond the rewards"
        elif last["silent"] >= DEAD_STEPS and self.selection.winner() is None:
            cause = "every unit of one layer has died, so it ignores its inputs"
        else:
            return
        raise divergence(cause, rate)


@compiled
def _begin(worlds: np.ndarray, states: np.ndarray, tallies: np.ndarray) -> None:
    begin_episode(worlds[0], states, 0, tallies[0])


@compiled
def _train(
    brain: NeuralBrain,
    method: Method,
    workspace: Workspace,
    worlds: np.ndarray,
    tallies: np.ndarray,
    stop: int,
) -> bool:
    """Play and learn until decision `stop`, the end of the budget or, if True, of the game."""
    world, tally, state, last = worlds[0], tallies[0], workspace.states[0], workspace.transitions[0]
    while tally.decisions < stop and progress(tally) < 1 and not last.diverged:
        best = action_values(brain, world, state, workspace.values)
        if last.waiting:
            _learn(brain.network, method, workspace, method.discount * workspace.values[best])
        action = _explore(method.exploration, world, state, tally, workspace.values, best)
        credited = best if method.trains_greedy_input else action
        store(workspace.last_input, 0, load(brain.inputs.vectors[credited], 0))

        tick, deaths = state.tick, state.deaths
        reward = rewarded_step(workspace.rewards[0], world, state, action, not method.every_tick)
        last.reward, last.waiting = reward, True
        tally.decisions += 1
        tally.ticks += state.tick - tick
        if state.over or state.deaths > deaths:
            _learn(brain.network, method, workspace, 0.0)
        if state.over:
            end_episode(tally, state)
            return True
    return False


@inlined
def _explore(
    exploration: Exploration,
    world: Record,
    state: Record,
    tally: Record,
    values: np.ndarray,
    best: int,
) -> int:
    """An exploring move never turns back, and turns aside only on entering a tile."""
    pacman = state.pacman
    options = onward_exits(world, pacman.node, pacman.heading)
    if not state.arrived and holds(options, pacman.heading):
        options = 1 << pacman.heading
    # The paper's schedule counts the game in play as done.
    epsilon = epsilon_at(exploration, progress(tally) + 1 / tally.max_episodes)
    return stray(exploration, epsilon, values, best, options, tally.dice)


@compiled
def _learn(network: Network, method: Method, workspace: Workspace, future: float) -> None:
    """One step down half the squared error, towards the last decision's reward plus `future`."""
    last = workspace.transitions[0]
    error = last.reward + future - forward(network, workspace.last_input)
    last.waiting = False
    last.silent = last.silent + 1 if _has_silent_layer(network) else 0
    if abs(error) <= method.largest_error:
        rate = method.learning_rate
        if rate * last.sensitivity > method.step_limit > 0:
            rate = method.step_limit / last.sensitivity
        backward(network, rate * error, network.weights)
        if method.step_limit and error:
            sensitivity = _squared_gradient(network, rate * error)
            last.sensitivity = max(SENSITIVITY_DECAY * last.sensitivity, sensitivity)
    else:
        last.diverged = True


@inlined
def _squared_gradient(network: Network, scale: float) -> float:
    """After `backward` with this scale: how far a step of rate 1 moves the output, for error 1."""
    hidden, length = len(network.widths) - 1, 0.0
    for layer in range(hidden):
        errors = _squared_length(network.errors[layer + 1], network.widths[layer + 1])
        inputs = _squared_length(network.activations[layer], network.widths[layer])
        length += (inputs + 1) * errors / (scale * scale)
    return length + _squared_length(network.activations[hidden], network.widths[hidden]) + 1


@inlined
def _squared_length(values: np.ndarray, count: int) -> float:
    sums = spread(0)
    for block in range(0, count, LANES):
        sums = multiply_add(load(values, block), load(values, block), sums)
    return total(sums)


@inlined
def _has_silent_layer(network: Network) -> bool:
    """Whether the last `forward` left all the units of some hidden layer at zero."""
    for layer in range(1, len(network.widths)):
        active = np.uint64(0)
        for block in range(0, network.stride, LANES):
            active |= nonzero_bits(load(network.activations[layer], block))
        if not active:
            return True
    return False
