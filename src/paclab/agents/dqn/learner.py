"""How `dqn` learns: Q(lambda) on many games at once, with no replay buffer or target network.

While the network learns from one batch, a copy of it plays the next. That is so with one thread as
with many, so their number never changes the agent.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from operator import call
from typing import Any

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.budget import Budget
from paclab.agents.dqn.learning import Optimiser, Returns, draw_samples
from paclab.agents.dqn.playing import Actor, Batch, Round, new_batch, play
from paclab.agents.dqn.rewards import Rewards
from paclab.agents.dqn.scales import Scales
from paclab.agents.dqn.settings import GOAL_SETTINGS, DqnSettings, goal_defaults, optimiser_defaults
from paclab.agents.dqn.values import blank_network, built_in_count, new_brain, own_count
from paclab.agents.exploration import epsilon_at
from paclab.agents.learner import Learner, count_episode, progress
from paclab.agents.nn.network import (
    check_finite,
    export_weights,
    initialise,
    layer_views,
    sharing_weights,
)
from paclab.agents.storage import Arrays
from paclab.errors import PaclabError
from paclab.games import engine
from paclab.games.dice import TRAINING
from paclab.games.records import STATE
from paclab.games.setup import Setup
from paclab.games.validity import check_states
from paclab.jit import compiled
from paclab.threads import run_all

RACE_DECISIONS, SCORE_DECISIONS = 30_000_000, 25_000_000
ROUNDS_PER_SLICE = 8
"""Nothing is played beside the last one's learning, so fewer would leave threads idle."""
GAMES_PER_TASK = 16
STAGGER_MOVES = 12_000
"""About the length of a long game."""
FIRST_OUTPUT = 0.1
"""Shrinks the random values of a new network, which would drown the first rewards."""
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2

Task = Callable[[], Any]


class DqnLearner(Learner):
    takes = ("features", "reward", "mixture")
    goal_settings = GOAL_SETTINGS

    def __init__(
        self,
        setup: Setup,
        settings: DqnSettings,
        budget: Budget,
        seed: int,
        start: Any,
        **options: Any,
    ) -> None:
        super().__init__(setup, settings, budget, seed, start, **options)
        self.scales = Scales(own_count(self.features))
        if start is not None:
            self._check_inputs(start)
            if start.features is not None:
                self.scales.restore({"feature_sums": start.scales.feature_sums})
        self.network = blank_network(settings, self.features)
        initialise(self.network, seed, start)
        if start is None:
            layer_views(self.network)["output.weight"] *= FIRST_OUTPUT
        self.optimiser = Optimiser(self.network, settings)
        self.playing = blank_network(settings, self.features)
        self.actors = list(self._new_actors())

        games = self.actors[-1][1].stop_game
        self.states = np.zeros(games, STATE)
        self._begin(np.arange(games), 0)
        sizes = settings.lookahead > 0, int(self.network.widths[0]), own_count(self.features)
        self.batches = [new_batch(games, settings.rollout, *sizes) for _ in range(2)]

    @classmethod
    def default_settings(cls, setup: Setup) -> dict[str, Any]:
        return goal_defaults(setup)

    @classmethod
    def settings_for_budget(cls, budget: Budget, given: Mapping[str, Any]) -> dict[str, Any]:
        return optimiser_defaults(budget, given)

    @classmethod
    def default_budget(cls, setup: Setup) -> Budget:
        return Budget(decisions=RACE_DECISIONS if setup.rules.can_be_won else SCORE_DECISIONS)

    def advance(self) -> None:
        if self.tally["decisions"] == 0 and (self.features or self.given_reward):
            # A round that is not learnt from, to find the scales.
            self._measure(self.batches[0], self._play(self.batches[0], []))
        waiting: list[Task] = []
        for number in range(1 if self.settings.lookahead else ROUNDS_PER_SLICE):
            if self.finished:
                break
            batch = self.batches[number % 2]
            learning_rate = self.settings.learning_rate * (1 - self.progress)
            self._stagger()
            moves = _count(batch, self._play(batch, waiting), self.tallies)
            self._measure(batch, moves)
            waiting = [partial(self._learn, batch, moves, self._returns(), learning_rate)]
        run_all(call, waiting, 1)
        check_finite(self.network, self.settings.learning_rate)

    def agent(self) -> Agent:
        scales = {name: array.copy() for name, array in self.scales.arrays().items()}
        return self.new_agent(export_weights(self.network) | scales)

    def memory(self) -> dict[str, np.ndarray]:
        return super().memory() | {
            "states": self.states,
            "weights": self.network.weights,
            **self.optimiser.memory(),
            **self.scales.arrays(),
        }

    def restore(self, stored: Arrays) -> None:
        super().restore(stored)
        self.scales.restore(stored)

    def check_states(self, states: np.ndarray) -> None:
        for setup, actor in self.actors:
            check_states(setup, states[actor.first_game : actor.stop_game])

    def _check_inputs(self, start: Agent) -> None:
        """The starting agent's inputs must be the first of ours."""
        before = built_in_count(start.settings, start.features)
        now = built_in_count(self.settings, self.features)
        if now < before or (start.features is not None and now != before):
            raise PaclabError(
                f"cannot start from {start.name}: it sees other inputs. Keep those that it has, "
                "and add to them if you like"
            )

    def _new_actors(self) -> Iterator[tuple[Setup, Actor]]:
        """Each setup keeps its share of the games in play, and at least one."""
        settings, mixture, first = self.settings, self.mixture, 0
        shares = zip(mixture.setups, mixture.shares, strict=True) if mixture else [(self.setup, 1)]
        for setup, share in shares:
            rewards = Rewards.of(settings, setup, self.given_reward)
            stop = first + max(round(share * settings.parallel_games), 1)
            for game in range(first, stop, GAMES_PER_TASK):
                network = sharing_weights(self.playing)
                brain = new_brain(network, setup, settings, self.features, self.scales)
                last = min(game + GAMES_PER_TASK, stop)
                yield setup, Actor(brain, setup.worlds, rewards, game, last)
            first = stop

    def _begin(self, games: np.ndarray, first_index: int) -> None:
        stops = [actor.stop_game for _, actor in self.actors]
        for game, owner in zip(games.tolist(), np.searchsorted(stops, games, "right"), strict=True):
            worlds = self.actors[owner][1].worlds
            _reset(worlds, self.states, game, int(self.tally["seed"]), first_index + game)

    def _stagger(self) -> None:
        """Start each game afresh once, each at another time, or long ones would go in step.

        A batch would then hold only one level, and the network forget the others.
        """
        games, rollout = len(self.states), self.settings.rollout
        played, rounds = self.tally["decisions"] // (games * rollout), STAGGER_MOVES // rollout
        if 0 < played < rounds:
            turns = (np.arange(games) * GOLDEN_RATIO % 1 * rounds).astype(int)
            self._begin(np.flatnonzero(turns == played), -games)

    def _play(self, batch: Batch, beside: list[Task]) -> int:
        """Fill a batch, while those tasks run. Returns the number of moves."""
        settings, tally = self.settings, self.tally
        needed = -(-int(tally["max_decisions"] - tally["decisions"]) // settings.rollout)
        plan = Round(
            seed=int(tally["seed"]),
            first_move=int(tally["decisions"]),
            games=min(needed, len(self.states)),
            exploration=settings.explorer(),
            epsilon=epsilon_at(settings.explorer(), self.progress),
            lookahead=settings.lookahead,
            reward_factor=self.scales.reward_factor,
        )
        groups: dict[int, list[Actor]] = {}
        for _, actor in self.actors:
            groups.setdefault(actor.first_game // GAMES_PER_TASK, []).append(actor)

        def play_group(actors: list[Actor]) -> None:
            for actor in actors:
                play(actor, self.states, batch, plan)

        self.playing.weights[:] = self.network.weights
        run_all(call, beside + [partial(play_group, it) for it in groups.values()], self.jobs)
        return plan.games * settings.rollout

    def _measure(self, batch: Batch, moves: int) -> None:
        if self.features:
            self.scales.add_features(batch.own.reshape(-1, batch.own.shape[-1])[:moves])
        if self.given_reward:
            made = batch.moves[:, :-1].ravel()[:moves]
            self.scales.add_rewards(made, self.actors[0][1].rewards.discount)

    def _returns(self) -> Returns:
        settings = self.settings
        return Returns(self.scales.reward_factor, settings.trace_decay, settings.gap_increase)

    def _learn(self, batch: Batch, moves: int, returns: Returns, learning_rate: float) -> None:
        order = batch.order[: draw_samples(batch, moves, returns, self.tallies)]
        self.optimiser.learn(batch, order, learning_rate)


@compiled
def _reset(worlds: np.ndarray, states: np.ndarray, game: int, seed: int, index: int) -> None:
    engine.reset(worlds[0], states, game, seed, TRAINING, index)


@compiled
def _count(batch: Batch, moves: int, tallies: np.ndarray) -> int:
    """Enter moves in the tally, game by game, until the budget is used. Returns how many were."""
    tally = tallies[0]
    for number in range(moves):
        if progress(tally) >= 1:
            return number
        move = batch.moves[divmod(number, batch.targets.shape[1])]
        tally.decisions += 1
        tally.ticks += move.ticks
        if move.over:
            count_episode(tally, float(move.score), int(move.tick), move.won)
    return moves
