"""The tool-assisted speedrun: beam search through the game's real future, against the clock."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from paclab.agents.dqn.agent import Dqn
from paclab.agents.search.beam import WIN, begin, best_line, deepen, new_beam
from paclab.agents.search.guide import Guide, must_clear
from paclab.agents.search.heuristic import Heuristic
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
PLANNED_SHARE = 0.97
"""Of the time that is allowed."""


class TasSearch:
    """A beam search for each guide and heuristic, as wide as its share of time allows."""

    def __init__(self, start: Game, guides: Sequence[Dqn], seconds: float) -> None:
        self.start, self.guides, self.seconds = start, guides, seconds
        self.best = b""
        """The action of each tick of the fastest win so far."""
        self._depth = min(start.setup.worlds["tick_limit"].item(), MAX_DEPTH)
        self._spent = 0.0
        self._simulated = 0

    def run(self) -> Iterator[float]:
        """Search, yielding the share of the time that is used. The first pass always finishes."""
        heuristics = (CLEARING.heuristic,) * must_clear(self.start.setup) + HEURISTICS
        yield from self._pass(self.guides[0], heuristics[0], SCOUT_MOVES, math.inf)
        passes = list(itertools.product(heuristics, self.guides))
        for done, (heuristic, guide) in enumerate(passes):
            left = PLANNED_SHARE * self.seconds - self._spent
            deadline = self._spent + left / (len(passes) - done)
            moves = self._affordable(deadline, self._depth)
            if moves >= SCOUT_MOVES:
                widest = min(int(2 * moves), MAX_MOVES, MAX_LINKS // self._depth)
                yield from self._pass(guide, heuristic, widest, deadline)

    def _pass(
        self, guide: Dqn, heuristic: Heuristic, widest: int, deadline: float
    ) -> Iterator[float]:
        setup, clock = self.start.setup, work_seconds()
        beam = new_beam(widest, self._depth)
        compiled_guide = Guide.of(guide, setup)
        search, world = beam.searches[0], setup.worlds[0]
        state = states_of(self.start)[0]
        begin(beam, heuristic.record(), world, state, int(world["exits"][state["pacman"]["node"]]))
        for layers_left in range(self._depth, 0, -1):
            moves = int(min(self._affordable(deadline, layers_left), widest))
            goes_on = moves > 0 and deepen(beam, compiled_guide, world, moves, NONE)
            self._simulated += int(search["count"])
            self._spent, clock = self._spent + work_seconds() - clock, work_seconds()
            if not goes_on:
                break
            yield min(self._spent / self.seconds, 1)
        if search["end"] == WIN:
            line = np.zeros(self._depth, np.int8)
            self._depth = best_line(beam, line)
            self._keep_if_faster(line[: self._depth].tolist())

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
            self.best = bytes(actions)
