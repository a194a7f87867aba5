"""Playing many games with one agent, on all cores."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.brain import CompiledAgent
from paclab.agents.own.guard import CRASHED, CodeError
from paclab.agents.play import NO_LOG, RESULT, TICK, new_cursors, play_games
from paclab.games.dice import EVALUATION, MAX_SEED
from paclab.games.environment import EnvSetup
from paclab.games.setup import Setup, atlas_of
from paclab.runs.episodes import play_episodes
from paclab.runs.results import EPISODE, Evaluation
from paclab.runs.scored import finished_match, limited
from paclab.settings import whole_number
from paclab.threads import cpu_seconds, job_count, run_all

MAX_GAMES = 20_000_000
BLOCKS_PER_JOB = 64
SLICE_SECONDS = 0.02
"""Compiled code cannot hear Ctrl-C, so it is asked for about this much work at a time."""
MAX_SLICE_TICKS = 2**20

OnProgress = Callable[[float], None]
"""Told the share of the work that is done."""


def run_evaluation(
    agent: Agent,
    setup: Setup,
    games: int,
    seed: int,
    jobs: int | None = None,
    *,
    record: bool = False,
    one_by_one: bool = False,
    on_progress: OnProgress = lambda share: None,
) -> Evaluation:
    """Play games 0 to `games` - 1 of a seed. The results do not depend on `jobs`.

    With `record` the games' actions are kept. They always are for a bot or team in plain Python,
    which may not play the same game twice, and with `one_by_one`, which plays compiled code as it
    does those: a move at a time, so that each game can be timed.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    seed, jobs = whole_number("seed", seed, 0, MAX_SEED), min(job_count(jobs), games)
    settings = agent.settings.as_dict()
    if isinstance(setup, EnvSetup):
        results, seconds = _play_environment(agent, setup, games, seed, on_progress)
        return Evaluation(agent.name, settings, setup, seed, results, seconds)
    if isinstance(agent, CompiledAgent) and setup.team.thread_safe and not one_by_one:
        threads = _Threads(agent, setup, seed, games, jobs if agent.thread_safe else 1, record)
        seconds = threads.play(on_progress)
        played = threads.results, seconds, threads.actions, threads.ghost_moves
        return Evaluation(agent.name, settings, setup, seed, *played)
    return _play_one_by_one(agent, setup, games, seed, on_progress)


def must_be_timed(agent: Agent, timeout: float | None) -> bool:
    """Whether a limit for each game needs `one_by_one`: it holds for a user's compiled bot too."""
    return timeout is not None and hasattr(agent, "code")


def _play_environment(
    agent: Agent, setup: EnvSetup, games: int, seed: int, on_progress: OnProgress
) -> tuple[np.ndarray, float]:
    started, results = cpu_seconds(), np.zeros(games, EPISODE)
    for index, (score, steps) in enumerate(play_episodes(agent, setup, seed, range(games))):
        results[index] = score, steps, 1, False
        on_progress((index + 1) / games)
    return results, cpu_seconds() - started


def _play_one_by_one(
    agent: Agent, setup: Setup, games: int, seed: int, on_progress: OnProgress
) -> Evaluation:
    """In order and in this thread, as a bot may learn from one game to the next."""
    results, actions, ghost_moves = np.zeros(games, RESULT), [], []
    atlas_of(setup)  # building the world is start-up
    started = cpu_seconds()
    for index in range(games):
        match = finished_match(agent, setup, seed, index)
        game = match.game
        results[index] = game.score, game.tick, game.level, game.won
        actions.append(bytes(match.actions))
        ghost_moves.append(game.ghost_moves)
        on_progress((index + 1) / games)
    played = setup, seed, results, cpu_seconds() - started, actions, ghost_moves
    return Evaluation(agent.name, agent.settings.as_dict(), *played)


class _Threads:
    """Threads that take blocks of games in turn. Compiled code runs without the GIL."""

    def __init__(
        self, agent: CompiledAgent, setup: Setup, seed: int, games: int, jobs: int, record: bool
    ) -> None:
        self.worlds = setup.worlds
        self.play_again = partial(finished_match, agent, setup, seed)
        self.play_games = limited(agent, play_games)
        self.record, self.is_scripted = record, setup.team.scripted
        self.results = np.zeros(games, RESULT)
        self.actions = [b""] * (games if record else 0)
        self.ghost_moves: list[bytes | None] = [None] * len(self.actions)
        self.brains = [agent.brain(setup) for _ in range(jobs)]
        self.blank_cursors = new_cursors(seed, EVALUATION, agent.step(setup) == "tick")
        self.block_size = max(1, games // (jobs * BLOCKS_PER_JOB))
        self.blocks = iter(range(0, games, self.block_size))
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
            logs, done = [], False
            while not done:
                if self.stop.is_set():
                    return
                deadline = time.perf_counter() + SLICE_SECONDS
                logs.append(self._play_slice(brain, cursors, block.stop, ticks))
                done = cursors["index"][0] == block.stop
                if time.perf_counter() > deadline:
                    ticks = max(1, ticks // 2)
                elif not done:
                    ticks = min(2 * ticks, MAX_SLICE_TICKS)
            if self.record:
                self._keep(block, np.concatenate(logs))
            with self.lock:
                self.games_done += len(block)

    def _play_slice(self, brain: Any, cursors: np.ndarray, stop: int, ticks: int) -> np.ndarray:
        """Returns the log of its ticks, which is empty unless they are recorded."""
        log = np.zeros(ticks, TICK) if self.record else NO_LOG
        try:
            played = self.play_games(brain, self.worlds, cursors, self.results, stop, ticks, log)
        except CodeError as error:
            index = int(cursors["index"][0])
            if error.status == CRASHED:
                self.play_again(index)  # to fail again, with the game up to there
            error.place(int(cursors["seed"][0]), index)
            raise
        return log[:played]

    def _keep(self, block: range, log: np.ndarray) -> None:
        """Share a block's ticks out among its games."""
        ends = np.cumsum(self.results["ticks"][block.start : block.stop], dtype=np.int64)
        for index, game in zip(block, np.split(log, ends[:-1]), strict=True):
            self.actions[index] = game["action"].tobytes()
            if not self.is_scripted:
                self.ghost_moves[index] = game["requests"][game["options"] != 0].tobytes()

    def _next_block(self) -> range | None:
        with self.lock:
            first = next(self.blocks, None)
        if first is None:
            return None
        return range(first, min(first + self.block_size, len(self.results)))
