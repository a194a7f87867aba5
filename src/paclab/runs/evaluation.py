"""Playing many games with one agent, on all cores."""

import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.brain import CompiledAgent
from paclab.agents.play import RESULT, new_cursors, play_games
from paclab.games.dice import EVALUATION, MAX_SEED
from paclab.games.environment import EnvSetup
from paclab.games.setup import Setup
from paclab.runs.episodes import play_episodes
from paclab.runs.match import Match
from paclab.runs.results import EPISODE, Evaluation
from paclab.settings import whole_number
from paclab.threads import cpu_seconds, job_count, run_all

MAX_GAMES = 20_000_000
BLOCKS_PER_JOB = 64
SLICE_SECONDS = 0.02
"""Compiled code cannot hear Ctrl-C, so it is asked for about this much work at a time."""
MAX_SLICE_TICKS = 2**20
REPORT_SECONDS = 0.1

OnProgress = Callable[[float], None]
"""Told the share of the work that is done."""


def run_evaluation(
    agent: Agent,
    setup: Setup | EnvSetup,
    games: int,
    seed: int,
    jobs: int | None = None,
    *,
    record: bool = False,
    on_progress: OnProgress = lambda share: None,
) -> Evaluation:
    """Play games 0 to `games` - 1 of a seed. The results do not depend on `jobs`.

    With `record`, and always for bots written in Python, games are played one by one and their
    actions are kept.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    seed, jobs = whole_number("seed", seed, 0, MAX_SEED), job_count(jobs)
    actions: list[bytes] = []
    results = np.zeros(games, EPISODE if isinstance(setup, EnvSetup) else RESULT)
    if isinstance(setup, EnvSetup):
        started = cpu_seconds()
        for index, (score, steps) in enumerate(play_episodes(agent, setup, seed, range(games))):
            results[index] = score, steps, 1, False
            on_progress((index + 1) / games)
        seconds = cpu_seconds() - started
    elif isinstance(agent, CompiledAgent) and not record:
        jobs = min(jobs, games) if agent.thread_safe else 1
        seconds = _Threads(agent, setup, seed, results, jobs).play(on_progress)
    else:
        seconds = 0.0
        for index in range(games):
            match = Match(agent, setup, seed, index)
            started = cpu_seconds()
            match.finish()
            seconds += cpu_seconds() - started
            results[index] = match.game.score, match.game.tick, match.game.level, match.game.won
            actions.append(bytes(match.actions))
            on_progress((index + 1) / games)
    return Evaluation(agent.name, agent.settings.as_dict(), setup, seed, results, seconds, actions)


class _Threads:
    """Threads that take blocks of games in turn. Compiled code runs without the GIL."""

    def __init__(
        self, agent: CompiledAgent, setup: Setup, seed: int, results: np.ndarray, jobs: int
    ) -> None:
        self.worlds = setup.worlds
        self.results = results
        self.brains = [agent.brain(setup) for _ in range(jobs)]
        self.blank_cursors = new_cursors(seed, EVALUATION, agent.step(setup) == "tick")
        self.block_size = max(1, len(results) // (jobs * BLOCKS_PER_JOB))
        self.blocks = iter(range(0, len(results), self.block_size))
        self.games_done = 0
        self.lock = threading.Lock()
        self.stop = threading.Event()

    def play(self, on_progress: OnProgress) -> float:
        """Fill in the results. Returns the CPU seconds that it took."""
        # Compile here, in the thread that Ctrl-C reaches.
        play_games(self.brains[0], self.worlds, self.blank_cursors, self.results, 0, 0)
        started = cpu_seconds()

        def report() -> None:
            on_progress(self.games_done / len(self.results))

        run_all(self._work, self.brains, len(self.brains), on_wait=report, stop=self.stop)
        return cpu_seconds() - started

    def _work(self, brain: Any) -> None:
        cursors, ticks = self.blank_cursors.copy(), 1
        while (block := self._next_block()) is not None:
            cursors["index"] = block.start
            done = False
            while not (done or self.stop.is_set()):
                deadline = time.perf_counter() + SLICE_SECONDS
                done = play_games(brain, self.worlds, cursors, self.results, block.stop, ticks)
                if time.perf_counter() > deadline:
                    ticks = max(1, ticks // 2)
                elif not done:
                    ticks = min(2 * ticks, MAX_SLICE_TICKS)
            with self.lock:
                self.games_done += len(block)

    def _next_block(self) -> range | None:
        with self.lock:
            first = None if self.stop.is_set() else next(self.blocks, None)
        if first is None:
            return None
        return range(first, min(first + self.block_size, len(self.results)))
