"""Bots that learn nothing: the yardsticks for those that do."""

from typing import TYPE_CHECKING, ClassVar, NamedTuple

from paclab.agents.agent import Step
from paclab.agents.brain import CompiledAgent, policy
from paclab.games.board import (
    REVERSE,
    any_of,
    away_from,
    distance,
    holds,
    nearest_pill,
    onward_exits,
    towards,
)
from paclab.games.dice import below
from paclab.games.records import UNREACHABLE
from paclab.games.setup import Setup
from paclab.jit import Record
from paclab.mazes.directions import NONE

if TYPE_CHECKING:
    from paclab.games.environment_episode import Episode

RANDOM, RANDOM_TURNS, RANDOM_FORWARD = range(3)
STARTER_FEAR = 20
"""Quarter tiles within which `starter` runs from a ghost."""


class BaselineBrain(NamedTuple):
    habit: int


@policy(BaselineBrain)
def _choose(brain: BaselineBrain, world: Record, state: Record, mind: Record) -> int:
    node, heading = state.pacman.node, state.pacman.heading
    exits = world.exits[node]
    if brain.habit == RANDOM_FORWARD:
        return any_of(onward_exits(world, node, heading), mind.dice)
    if brain.habit == RANDOM_TURNS and exits == (1 << heading) | (1 << REVERSE[heading]):
        # It repeats its last action even after a death, when that may point elsewhere. Ms. Pac-Man
        # ignores one that points at a wall; Pac-Man would stand there for good.
        stale = mind.action == NONE or (world.walls_stop and not holds(exits, mind.action))
        return heading if stale else mind.action
    return any_of(exits, mind.dice)


class Baseline(CompiledAgent):
    habit: ClassVar[int]

    def brain(self, setup: Setup) -> BaselineBrain:
        return BaselineBrain(self.habit)


class Random(Baseline):
    kind, habit = "random", RANDOM

    def step(self, setup: Setup) -> Step:
        return "tick" if setup.rules.random_bot_every_tick else "move"

    def play_episode(self, episode: "Episode") -> None:
        while not episode.over:
            episode.step(below(episode.dice, episode.action_count))


class RandomTurns(Baseline):
    kind, habit = "random-turns", RANDOM_TURNS


class RandomForward(Baseline):
    kind, habit = "random-forward", RANDOM_FORWARD


class GreedyBrain(NamedTuple):
    heeds_ghosts: bool


@policy(GreedyBrain)
def _choose_greedily(brain: GreedyBrain, world: Record, state: Record, mind: Record) -> int:
    node = state.pacman.node
    prey, least = node, UNREACHABLE
    for number in range(world.ghost_count if brain.heeds_ghosts else 0):
        ghost = state.ghosts[number]
        if ghost.away:
            continue
        steps = distance(world, node, ghost.node)
        if not ghost.edible and steps * world.node_length < STARTER_FEAR:
            return away_from(world, node, world.exits[node], ghost.node)
        if ghost.edible and steps < least:
            prey, least = ghost.node, steps
    if least == UNREACHABLE:
        prey = nearest_pill(world, state, node)
    return towards(world, node, world.exits[node], prey)


class NearestPill(CompiledAgent):
    kind = "nearest-pill"

    def brain(self, setup: Setup) -> GreedyBrain:
        return GreedyBrain(heeds_ghosts=False)


class Starter(CompiledAgent):
    """The competition's sample bot: it runs from near ghosts, hunts edible ones, and else eats."""

    kind = "starter"

    def brain(self, setup: Setup) -> GreedyBrain:
        return GreedyBrain(heeds_ghosts=True)

    def step(self, setup: Setup) -> Step:
        return "tick" if setup.rules.random_bot_every_tick else "move"
