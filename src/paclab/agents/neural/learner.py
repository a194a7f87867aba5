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
from paclab.agents.nn.kernel import LANES, load, nonzero_bits, store
from paclab.agents.nn.network import (
    Network,
    backward,
    check_finite,
    divergence,
    export_weights,
    forward,
    initialise,
)
from paclab.agents.storage import Arrays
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
DEAD_LESSONS = 20_000
"""A layer that has been zero for this long is dead: no gradient passes it, so it stays so."""

LESSON = record(  # the last decision, which is learnt once the next state's values are known
    waiting="?",
    reward="f8",
    diverged="?",
    silent="i8",  # lessons in a row in which a whole layer was zero
)


class Method(NamedTuple):
    """The settings that the compiled loop needs."""

    exploration: Exploration
    learning_rate: float
    discount: float
    largest_error: float
    every_tick: bool
    trains_greedy_input: bool


class Workspace(NamedTuple):
    """The arrays that the compiled loop works on."""

    states: np.ndarray
    """One: the game in play."""
    rewards: np.ndarray
    lessons: np.ndarray
    lesson_input: np.ndarray
    values: np.ndarray


class NeuralLearner(Learner):
    takes = ("reward",)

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
            settings.discount,
            RUNAWAY * max(*map(abs, settings.table().values()), 1.0),
            decides_every_tick(setup),
            settings.trains_greedy_input,
        )
        self.workspace = Workspace(
            states=np.zeros(1, STATE),
            rewards=self.reward.records(setup),
            lessons=np.zeros(1, LESSON),
            lesson_input=np.zeros(LANES, np.float32),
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
            "lessons": self.workspace.lessons,
            "lesson_input": self.workspace.lesson_input,
        }
        return super().memory() | own | self.selection.memory()

    def restore(self, stored: Arrays) -> None:
        super().restore(stored)
        self.selection.check()

    def _check_divergence(self) -> None:
        rate = self.settings.learning_rate
        check_finite(self.network, rate)
        lesson = self.workspace.lessons[0]
        if lesson["diverged"]:
            cause = "its values ran far beyond the rewards"
        elif lesson["silent"] >= DEAD_LESSONS and self.selection.winner() is None:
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
    world, tally, state, lesson = worlds[0], tallies[0], workspace.states[0], workspace.lessons[0]
    while tally.decisions < stop and progress(tally) < 1 and not lesson.diverged:
        best = action_values(brain, world, state, workspace.values)
        if lesson.waiting:
            _learn(brain.network, method, workspace, method.discount * workspace.values[best])
        action = _explore(method.exploration, world, state, tally, workspace.values, best)
        credited = best if method.trains_greedy_input else action
        store(workspace.lesson_input, 0, load(brain.inputs.vectors[credited], 0))

        tick, deaths = state.tick, state.deaths
        reward = rewarded_step(workspace.rewards[0], world, state, action, not method.every_tick)
        lesson.reward, lesson.waiting = reward, True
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
    """One step down half the squared error, towards the lesson's reward plus `future`."""
    lesson = workspace.lessons[0]
    error = lesson.reward + future - forward(network, workspace.lesson_input)
    lesson.waiting = False
    lesson.silent = lesson.silent + 1 if _has_silent_layer(network) else 0
    if abs(error) <= method.largest_error:
        backward(network, method.learning_rate * error, network.weights)
    else:
        lesson.diverged = True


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
