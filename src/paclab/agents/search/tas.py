"""The tool-assisted speedrun: beam search through the game's real future, against the clock."""

import math
from collections.abc import Iterator

import numpy as np

from paclab.agents.dqn.agent import Dqn
from paclab.agents.search.beam import WIN, begin, best_line, deepen, new_beam
from paclab.agents.search.guide import Guide, must_clear
from paclab.agents.search.heuristic import Heuristic, maps_for
from paclab.agents.search.tactics import CLEARING
from paclab.games.game import Game, states_of
from paclab.jit import work_seconds
from paclab.mazes.directions import NONE

SCOUT_MOVES = 400
"""Simulated moves a layer in the first pass, which finds some win and times the machine."""
MAX_MOVES = 150_000
MAX_LINKS = 50_000_000
MAX_DEPTH = 20_000
HEURISTICS = (
    Heuristic(haste=0.3, stage_share=0.5, place_share=0.02),
    Heuristic(haste=1.5, stage_share=0.4, place_share=0.01),
    Heuristic(haste=0.0, stage_share=0.25, place_share=0.004),
)
"""Beams that differ find faster wins than one beam with all the time."""
KEPT_SHARES = (0, 0, 0, 0.15, 0.3, 0.45, 0.6, 0.75)
"""Of the best line so far, from which each pass goes on. A shorter search can be a wider one."""
PLANNED_SHARE = 0.97
"""Of the time that is allowed."""


class TasSearch:
    """A row of beam searches, each as wide as its share of the time allows."""

    def __init__(self, start: Game, guide: Dqn, seconds: float) -> None:
        self.start, self.guide, self.seconds = start, Guide.of(guide, start.setup), seconds
        self.best = b""
        """The action of each tick of the fastest win so far."""
        self._heuristics = (CLEARING.heuristic,) * must_clear(start.setup) + HEURISTICS
        self._maps = maps_for(start.setup.worlds[0], self._heuristics)
        self._line: list[int] = []
        self._depth = min(start.setup.worlds["tick_limit"].item(), MAX_DEPTH)
        self._spent = 0.0
        self._simulated = 0

    def run(self) -> Iterator[float]:
        """Search, yielding the share of the time that is used. The first pass always finishes."""
        heuristics = self._heuristics
        yield from self._pass([], heuristics[0], SCOUT_MOVES, math.inf)
        for done, share in enumerate(KEPT_SHARES):
            left = PLANNED_SHARE * self.seconds - self._spent
            weights = [1 - each for each in KEPT_SHARES[done:]]
            deadline = self._spent + left * weights[0] / sum(weights)
            kept = self._line[: int(share * len(self._line))]
            moves = self._affordable(deadline, self._depth - len(kept))
            if moves >= SCOUT_MOVES:
                widest = min(int(2 * moves), MAX_MOVES, MAX_LINKS // self._depth)
                yield from self._pass(kept, heuristics[done % len(heuristics)], widest, deadline)

    def _pass(
        self, kept: list[int], heuristic: Heuristic, widest: int, deadline: float
    ) -> Iterator[float]:
        game, clock, depth = self.start.copy(), work_seconds(), self._depth - len(kept)
        for action in kept:
            game.move(action)
        beam, world, state = new_beam(widest, depth), game.setup.worlds[0], states_of(game)[0]
        search, exits = beam.searches[0], int(world["exits"][state["pacman"]["node"]])
        begin(beam, heuristic.record(self._maps), state, exits)
        for layers_left in range(depth, 0, -1):
            moves = int(min(self._affordable(deadline, layers_left), widest))
            goes_on = moves > 0 and deepen(beam, self.guide, world, moves, NONE)
            self._simulated += int(search["count"])
            self._spent, clock = self._spent + work_seconds() - clock, work_seconds()
            if not goes_on:
                break
            yield min(self._spent / self.seconds, 1)
        if search["end"] == WIN:
            line = np.zeros(depth, np.int8)
            length = best_line(beam, line)
            self._keep_if_faster(kept + line[:length].tolist())

    def _affordable(self, deadline: float, layers: int) -> float:
        """Moves a layer at which this many layers end at the deadline."""
        moves_per_second = (self._simulated + 1) / max(self._spent, 1e-3)
        return (deadline - self._spent) * moves_per_second / layers

    def _keep_if_faster(self, line: list[int]) -> None:
        game, actions = self.start.copy(), bytearray()
        for action in line:
            game.move(action)
            actions += bytes([action]) * (game.tick - len(actions))
        if not self.best or len(actions) < len(self.best):
            self.best, self._line, self._depth = bytes(actions), line, len(line)
