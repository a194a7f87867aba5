"""Training `table` and `cbr` on an environment, one episode after another."""

import weakref
from contextlib import ExitStack
from typing import Any

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.budget import Budget
from paclab.agents.cases.cycle import Cycle, decide, has_room, training_limit
from paclab.agents.cases.gym.kind import EnvKind, EnvSight, Layout, see
from paclab.agents.cases.gym.replay import (
    NO_ACTION,
    Replay,
    new_replay,
    rehearse,
    remember,
    retrieve_anew,
)
from paclab.agents.cases.index import MAX_NEIGHBOURS
from paclab.agents.cases.learner import CaseLearner, check_below
from paclab.agents.cases.retrieval import Reasoner, retrieve, reuse
from paclab.agents.cases.revision import end_trace
from paclab.agents.cases.settings import CaseSettings
from paclab.agents.exploration import ALL_ACTIONS, greedy
from paclab.agents.learner import UNLIMITED, count_episode, progress
from paclab.agents.storage import Arrays, fill, take
from paclab.errors import PaclabError
from paclab.games.dice import TRAINING
from paclab.games.environment_episode import RUNNING, TERMINATED, Episode, Link, take_step
from paclab.jit import compiled

SLICE_STEPS = 512


class EnvLearner(CaseLearner):
    takes = ("env",)
    kind: EnvKind

    def __init__(
        self, setup: Any, settings: CaseSettings, budget: Budget, seed: int, start: Agent | None
    ) -> None:
        super().__init__(setup, settings, budget, seed, start)
        if start is not None:
            EnvKind(settings, Layout.stored(start.arrays)).check_spaces(setup.spaces)
        self.begin(EnvKind(settings, Layout.of(setup.spaces)), start)
        closing = ExitStack()
        weakref.finalize(self, closing.close)
        self.episode = Episode(setup, closing.enter_context(setup.opened()))
        self.replay = new_replay(len(self.episode.observation))

    @classmethod
    def default_budget(cls, setup: Any) -> Budget:
        return Budget(decisions=400_000)

    @property
    def is_reviewed(self) -> bool:
        return bool(self.kind.quantities)

    def on_review(self) -> None:
        retrieve_anew(self.replay, self.kind.sight, self.reasoner, self.cycle)

    def play(self, stop: int) -> None:
        episode, tally, base = self.episode, self.tally, self.reasoner.base
        stop = min(stop, int(tally["decisions"]) + SLICE_STEPS)
        learning = self.kind.sight, self.reasoner, self.cycle, self.replay, self.settings.replay
        while tally["decisions"] < stop and base.size[0] < len(base.values) and not self.finished:
            if episode.over:
                episode.reset(tally["seed"], TRAINING, tally["episodes_begun"])
                tally["episodes_begun"] += 1
            _train(*learning, episode.link, self.tallies, self.traces, stop)
            if episode.over:
                count_episode(tally, episode.score, len(episode.actions), False)

    def memory(self) -> dict[str, np.ndarray]:
        # An environment cannot be stored, but the same seed and actions bring it back.
        actions = np.array([] if self.episode.over else self.episode.actions, np.int64)
        observations, steps, passes = self.replay
        filled = slice(passes["stored"][0])
        replay = {"observations": observations[filled], "steps": steps[filled], "passes": passes}
        return super().memory() | replay | {"actions": actions}

    def restore(self, stored: Arrays) -> None:
        actions = take(stored, "actions", np.int64, (None,))
        fill(stored, {"passes": self.replay.passes})
        super().restore({**stored, "actions": actions[:0]})
        self._check_replay()
        check_below((actions, len(self.kind.actions)))
        if len(actions):
            self.episode.reset(self.tally["seed"], TRAINING, self.tally["episodes_begun"] - 1)
        for action in actions.tolist():
            if self.episode.step(action) != RUNNING:  # its chance does not follow from its seed
                self.traces["length"] = 0
                break

    def _check_replay(self) -> None:
        now = self.replay.passes[0]
        check_below((now["stored"], UNLIMITED), (now["next"], now["stored"] + 1))
        steps, digits = self.replay.steps[: now["stored"]], self.kind.sight.digits["source"]
        check_below(
            (steps["count"], MAX_NEIGHBOURS + 1),
            (steps["action"] - NO_ACTION, len(self.kind.actions) - NO_ACTION),
            (
                steps["cases"][np.arange(MAX_NEIGHBOURS) < steps["count"][:, None]],
                self.reasoner.base.size[0],
            ),
        )
        categories = np.array(self.kind.layout.categories)[digits]
        numbers = self.replay.observations[:, digits]
        if ((numbers < 0) | (numbers >= categories)).any():
            raise PaclabError("it remembers observations that the environment does not have")


@compiled
def _train(
    sight: EnvSight,
    reasoner: Reasoner,
    cycle: Cycle,
    replay: Replay,
    rehearsals: int,
    link: Link,
    tallies: np.ndarray,
    traces: np.ndarray,
    stop: int,
) -> None:
    """Go on with the episode, at most to its end."""
    tally, trace, values, status = tallies[0], traces[0], reasoner.advised, RUNNING
    while status == RUNNING:
        if progress(tally) >= 1 or tally.decisions >= stop or not has_room(reasoner):
            return
        see(sight, reasoner, link.observation)
        decide(reasoner, cycle, tally, trace, ALL_ACTIONS)
        step = remember(replay, link.observation, reasoner.found[0])
        status = take_step(link, trace.action)
        step.action, step.reward = trace.action, link.reward[0]
        step.was_best = trace.action == greedy(values, ALL_ACTIONS)
        step.terminated = status == TERMINATED
        trace.reward += link.reward[0]
        tally.ticks += 1
        rehearse(replay, reasoner, cycle, progress(tally), rehearsals)

    future = 0.0
    if status != TERMINATED:  # time ran out, but the situation still has its worth
        see(sight, reasoner, link.observation)
        retrieve(reasoner, ALL_ACTIONS, training_limit(reasoner, cycle))
        reuse(reasoner, ALL_ACTIONS, values, tally.dice)
        remember(replay, link.observation, reasoner.found[0])
        future = cycle.revision.discount * values[greedy(values, ALL_ACTIONS)]
    end_trace(reasoner.base, trace, future)
