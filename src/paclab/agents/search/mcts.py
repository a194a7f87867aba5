"""`mcts`: Monte Carlo tree search with no learning, the standard baseline.

The tree is open-loop: a node stands for a sequence of turns, and every visit plays that sequence in
a fresh future. Below the root, a branch runs to the next junction and never turns back.
"""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from paclab.agents.brain import CompiledAgent, policy
from paclab.agents.exploration import greedy
from paclab.games import engine
from paclab.games.board import MEMBER, SIZE, any_of, holds, onward_exits
from paclab.games.records import STATE, record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS
from paclab.rewards.reward import Weights, rewarded_step
from paclab.settings import Settings

ROOT = UNEXPANDED = 0
NODE = record(children=("i4", (DIRECTIONS,)), visits="i4", total="f8")


class MctsSettings(Settings):
    budget: int = Field(1000, ge=1, le=1_000_000)
    """Simulated moves for each decision."""
    depth: int = Field(30, ge=1, le=1000)
    """Moves in one simulation, in the tree and at random together."""
    exploration: float = Field(300.0, ge=0, le=1e6)
    """UCB1's constant, in points."""
    discount: float = Field(0.95, ge=0, le=1)
    """What points one move later are worth."""
    death_cost: float = Field(1000.0, ge=0, le=1e6)
    """Points that a death, or a lost speedrun, counts against a simulation."""


class MctsBrain(NamedTuple):
    budget: int
    depth: int
    exploration: float
    discount: float
    rewards: np.ndarray
    """One REWARD."""
    nodes: np.ndarray
    path: np.ndarray
    futures: np.ndarray


class Mcts(CompiledAgent):
    kind = "mcts"
    settings_class = MctsSettings

    def brain(self, setup: Setup) -> MctsBrain:
        loss = -self.settings.death_cost
        return MctsBrain(
            **self.settings.model_dump(exclude={"death_cost"}),
            rewards=Weights(point=1, death=loss, defeat=loss).records(setup),
            # Every simulation takes a move at least and adds a node at most.
            nodes=np.zeros(self.settings.budget + DIRECTIONS + 1, NODE),
            path=np.zeros(self.settings.depth + 1, np.int32),
            futures=np.zeros(1, STATE),
        )


@policy(MctsBrain)
def _choose(brain: MctsBrain, world: Record, state: Record, mind: Record) -> int:
    root, exits = brain.nodes[ROOT], world.exits[state.pacman.node]
    _clear(root)
    spent = 0
    while spent < brain.budget or root.visits < SIZE[exits]:
        engine.imagine(brain.futures, 0, state, mind.dice)
        spent += _simulate(brain, world, brain.futures[0], mind.dice)
    for direction in range(DIRECTIONS):
        child = brain.nodes[root.children[direction]]
        mind.values[direction] = child.total / child.visits if holds(exits, direction) else np.nan
    return greedy(mind.values, exits)


@compiled
def _simulate(brain: MctsBrain, world: Record, future: Record, dice: Record) -> int:
    """Select, expand, play on at random and back up. Returns the moves that it took."""
    nodes, path = brain.nodes, brain.path
    path[0], length, in_tree = ROOT, 1, True
    deaths, outcome, weight, moves = future.deaths, 0.0, 1.0, 0
    while moves < brain.depth and not future.over and future.deaths == deaths:
        her = future.pacman
        options = onward_exits(world, her.node, her.heading) if moves else world.exits[her.node]
        if in_tree and (moves == 0 or SIZE[options] > 1):
            parent = nodes[path[length - 1]]
            action = _select(brain, parent, options)
            if parent.children[action] == UNEXPANDED:
                parent.children[action], in_tree = nodes[ROOT].visits + 1, False
                _clear(nodes[parent.children[action]])
            path[length] = parent.children[action]
            length += 1
        else:
            action = any_of(options, dice)
        outcome += weight * rewarded_step(brain.rewards[0], world, future, action, True)
        weight *= brain.discount
        moves += 1
    for node in path[:length]:
        nodes[node].visits += 1
        nodes[node].total += outcome
    return moves


@inlined
def _select(brain: MctsBrain, parent: Record, options: int) -> int:
    """UCB1, after every option has been tried once."""
    best, highest = MEMBER[options, 0], -np.inf
    for n in range(SIZE[options]):
        direction = MEMBER[options, n]
        if parent.children[direction] == UNEXPANDED:
            return int(direction)
        child = brain.nodes[parent.children[direction]]
        bonus = brain.exploration * math.sqrt(math.log(parent.visits) / child.visits)
        if child.total / child.visits + bonus > highest:
            best, highest = direction, child.total / child.visits + bonus
    return int(best)


@inlined
def _clear(node: Record) -> None:
    node.visits, node.total = 0, 0.0
    for direction in range(DIRECTIONS):
        node.children[direction] = UNEXPANDED
