"""Training `table` and `cbr` on Pac-Man, one game after another."""

from typing import Any

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.budget import Budget
from paclab.agents.cases.cycle import Cycle, decide, has_room
from paclab.agents.cases.learner import CaseLearner
from paclab.agents.cases.pacman.brain import PacmanKind, look
from paclab.agents.cases.pacman.directions import DirectionKind
from paclab.agents.cases.pacman.thesis import ThesisKind
from paclab.agents.cases.retrieval import Reasoner
from paclab.agents.cases.revision import end_trace
from paclab.agents.cases.settings import CaseSettings
from paclab.agents.learner import begin_episode, end_episode, progress
from paclab.agents.storage import Arrays
from paclab.errors import PaclabError
from paclab.games.records import STATE
from paclab.games.setup import Setup
from paclab.jit import compiled
from paclab.mazes.directions import NONE
from paclab.observations.feature_set import FeatureSet
from paclab.rewards.reward import Weights, rewarded_step

SLICE_STEPS = 2**15
PYTHON_SLICE_STEPS = 2**10
"""Where a user's plain Python is called on every step."""
SURVEY = 2000
"""Decisions, with a user's features. They may be so few that all directions would go by one case,
and the little exploration of the defaults would seldom part them."""


def pacman_kind(settings: CaseSettings, features: FeatureSet | None) -> PacmanKind:
    if settings.cases == "environment":
        raise PaclabError("environment cases are for --env: choose others for Pac-Man")
    if settings.cases != "thesis":
        return DirectionKind(settings, features)
    if features is not None:
        raise PaclabError(
            "the thesis's case describes the whole position, and your features describe a "
            "direction: add --set cases=direction"
        )
    return ThesisKind(settings)


class PacmanLearner(CaseLearner):
    takes = ("features", "reward")
    goal_settings = ("power_pill_reward", "death_reward")
    kind: PacmanKind

    def __init__(
        self,
        setup: Setup,
        settings: CaseSettings,
        budget: Budget,
        seed: int,
        start: Agent | None,
        **pieces: Any,
    ) -> None:
        super().__init__(setup, settings, budget, seed, start, **pieces)
        self.begin(pacman_kind(settings, self.features), start)
        if self.features is not None:
            self.cycle = self.cycle._replace(survey=SURVEY)
        self.sight = self.kind.sight(setup)
        reward = self.given_reward or Weights(
            point=settings.point_reward,
            tick=settings.tick_reward,
            power_pill=settings.power_pill_reward,
            death=settings.death_reward,
        )
        self.rewards = reward.records(setup)
        self.slice_steps = PYTHON_SLICE_STEPS if self.calls_python(reward) else SLICE_STEPS
        self.states = np.zeros(1, STATE)
        self.traces["action"] = NONE
        begin_episode(setup.worlds[0], self.states, 0, self.tally)

    @classmethod
    def default_budget(cls, setup: Setup) -> Budget:
        return Budget(decisions=5_000_000)

    def play(self, stop: int) -> None:
        _train(
            self.sight,
            self.reasoner,
            self.cycle,
            self.rewards,
            self.setup.worlds,
            self.states,
            self.tallies,
            self.traces,
            not self.kind.decides_within_moves,
            self.slice_steps,
            stop,
        )

    def memory(self) -> dict[str, np.ndarray]:
        return {**super().memory(), "states": self.states, **self.kind.memory(self.sight)}

    def restore(self, stored: Arrays) -> None:
        super().restore(stored)
        if self.states["over"][0]:
            raise PaclabError("its game is already over")
        self.kind.check_memory(self.sight)


@compiled
def _train(
    sight: Any,
    reasoner: Reasoner,
    cycle: Cycle,
    rewards: np.ndarray,
    worlds: np.ndarray,
    states: np.ndarray,
    tallies: np.ndarray,
    traces: np.ndarray,
    whole_moves: bool,
    steps: int,
    stop: int,
) -> None:
    world, state, tally, trace = worlds[0], states[0], tallies[0], traces[0]
    for _ in range(steps):
        if progress(tally) >= 1 or tally.decisions >= stop or not has_room(reasoner):
            return
        options, action = look(sight, reasoner, world, state, trace.action)
        if options:
            decide(reasoner, cycle, tally, trace, options)
        else:
            trace.action = action

        tick, deaths = state.tick, state.deaths
        trace.reward += rewarded_step(rewards[0], world, state, trace.action, whole_moves)
        tally.ticks += state.tick - tick
        if state.deaths > deaths or state.over:
            end_trace(reasoner.base, trace, 0.0)
            trace.action = NONE
        if state.over:
            end_episode(tally, state)
            begin_episode(world, states, 0, tally)
