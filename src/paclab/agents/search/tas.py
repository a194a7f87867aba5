"""The tool-assisted speedrun: beam search through the game's real future, against the clock."""

import itertools
from collections.abc import Iterator

import numpy as np

from paclab.agents.dqn.agent import Dqn
from paclab.agents.search.beam import begin, best_line, deepen, new_beam
from paclab.games.game import Game, states_of
from paclab.jit import work_seconds
from paclab.mazes.directions import NONE

SCOUT_MOVES = 400
"""Simulated moves a layer in the first pass, which finds some win and times the machine."""
MAX_MOVES = 150_000
MAX_LINKS = 50_000_000
MAX_DEPTH = 20_000
CROWDS = (0.01, 0.03, 0.003)
"""Shares of a layer that may stand in one place. Passes take them in turn."""
PLANNED_SHARE = 0.97
"""Of the time that is allowed."""


class TasSearch:
    """Passes of beam search, each as wide as the time that is left allows."""

    def __init__(self, start: Game, guide: Dqn, seconds: float) -> None:
        self.start, self.guide, self.seconds = start, guide, seconds
        self.best = b""
        """The action of each tick of the fastest win so far."""
        self._depth = min(start.setup.worlds["tick_limit"].item(), MAX_DEPTH)
        self._spent = 0.0
        self._simulated = 0

    def run(self) -> Iterator[float]:
        """Search, yielding the share of the time that is used. The first pass always finishes."""
        yield from self._pass(SCOUT_MOVES, CROWDS[0], timed=False)
        for crowd in itertools.cycle(CROWDS):
            moves = self._affordable(self._depth)
            if moves < SCOUT_MOVES:
                return
            widest = min(2 * moves, MAX_MOVES, MAX_LINKS // self._depth)
            yield from self._pass(widest, crowd, timed=True)

    def _pass(self, widest: int, crowd: float, timed: bool) -> Iterator[float]:
        setup, clock = self.start.setup, work_seconds()
        beam = new_beam(self.guide, setup, widest, self._depth)
        search, world = beam.searches[0], setup.worlds[0]
        begin(beam, states_of(self.start))
        for layers_left in range(self._depth, 0, -1):
            moves = min(self._affordable(layers_left), widest) if timed else widest
            goes_on = moves > 0 and deepen(beam, world, moves, max(round(crowd * moves), 2), NONE)
            self._simulated += max(int(search["count"]), 1)
            self._spent, clock = self._spent + work_seconds() - clock, work_seconds()
            if not goes_on:
                break
            yield min(self._spent / self.seconds, 1)
        if search["won"]:
            line = np.zeros(self._depth, np.int8)
            self._depth = best_line(beam, line)
            self._keep_if_faster(line[: self._depth].tolist())

    def _affordable(self, layers: int) -> int:
        """Moves a layer at which this many layers use up the time."""
        left = PLANNED_SHARE * self.seconds - self._spent
        return int(left * self._simulated / max(self._spent, 1e-3) / layers)

    def _keep_if_faster(self, line: list[int]) -> None:
        game, actions = self.start.copy(), bytearray()
        for action in line:
            game.move(action)
            actions += bytes([action]) * (game.tick - len(actions))
        if not self.best or len(actions) < len(self.best):
            self.best = bytes(actions)
