"""Playing training games into a batch. No game depends on another, or on the thread that has it."""

from typing import NamedTuple

import numpy as np

from paclab.agents.dqn.rewards import Rewards, rewarded_move
from paclab.agents.dqn.scales import squash
from paclab.agents.dqn.values import DqnBrain, action_values
from paclab.agents.exploration import Exploration, explore
from paclab.agents.nn.kernel import LANES, aligned_zeros, load, padded, store
from paclab.games import engine
from paclab.games.board import MEMBER, SIZE
from paclab.games.dice import LEARNER, TRAINING, roll, seed_dice
from paclab.games.records import DICE, STATE, record
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import stack_record
from paclab.mazes.directions import DIRECTIONS

MOVE = record(
    values=("f4", (DIRECTIONS,)),  # the network's
    outlooks=("f4", (DIRECTIONS,)),  # what the choice was made by: those, or the search's
    reward="f8",
    discount="f4",
    options="u1",
    action="u1",
    died="?",
    points="i4",
    ticks="i4",
    # Of the game, if this move ended it:
    over="?",
    won="?",
    score="i4",
    tick="i4",
)

_new_scratch = stack_record(
    record(dice=DICE, shared=DICE, values=("f4", (DIRECTIONS,)), futures=(STATE, (1,)))
)


class Batch(NamedTuple):
    """One rollout of every game."""

    moves: np.ndarray
    """MOVE [game, move]. The last of a game is not made: it only holds values."""
    inputs: np.ndarray
    """[game, move, direction, input]. Without search, only the direction taken, under 0."""
    own: np.ndarray
    """[game, move, feature]: the user's features of the direction taken, squashed."""
    targets: np.ndarray
    """[game, move, direction]"""
    order: np.ndarray
    """Flat indices into `targets`."""


def new_batch(games: int, rollout: int, searches: bool, inputs: int, own: int) -> Batch:
    shape = games, rollout, DIRECTIONS if searches else 1
    return Batch(
        moves=np.zeros((games, rollout + 1), MOVE),
        inputs=aligned_zeros(*shape, padded(inputs)),
        own=np.zeros((games, rollout, own), np.float32),
        targets=np.zeros(shape, np.float32),
        order=np.zeros(np.prod(shape), np.int64),
    )


class Actor(NamedTuple):
    """What plays some of the games of one setup."""

    brain: DqnBrain
    worlds: np.ndarray
    rewards: Rewards
    first_game: int
    stop_game: int


class Round(NamedTuple):
    """What all the actors go by, for one batch."""

    seed: int
    first_move: int
    """Its number in the whole of training."""
    games: int
    """No more are needed for the rest of the budget."""
    exploration: Exploration
    epsilon: float
    lookahead: int
    reward_factor: float


@compiled
def play(actor: Actor, states: np.ndarray, batch: Batch, plan: Round) -> None:
    world, rollout, dice = actor.worlds[0], batch.inputs.shape[1], _new_scratch().dice
    for game in range(actor.first_game, min(actor.stop_game, plan.games)):
        # A move's number makes the draws and the next episode, so that no counter is shared.
        state, number = states[game], len(states) + plan.first_move + game * rollout
        seed_dice(dice, plan.seed, LEARNER, number)
        for made in range(rollout + 1):
            move = batch.moves[game, made]
            move.options = options = world.exits[state.pacman.node]
            action_values(actor.brain, world, state, int(options), move.values)
            for direction in range(DIRECTIONS):
                move.outlooks[direction] = move.values[direction]
            if made == rollout:
                break
            if plan.lookahead:
                for n in range(SIZE[options]):
                    _keep(actor.brain, MEMBER[options, n], batch, game, made, MEMBER[options, n])
                _search(actor, plan, state, move, dice)
            action = explore(plan.exploration, plan.epsilon, move.outlooks, int(options), dice)
            if not plan.lookahead:
                _keep(actor.brain, action, batch, game, made, 0)
            _make(actor.rewards, world, state, move, action)
            if state.over:
                engine.reset(world, states, game, plan.seed, TRAINING, number + made)


@inlined
def _keep(brain: DqnBrain, direction: int, batch: Batch, game: int, made: int, place: int) -> None:
    inputs = batch.inputs[game, made, place]
    for block in range(0, len(inputs), LANES):
        store(inputs, block, load(brain.features.vectors[direction], block))
    for feature in range(len(brain.own.means)):
        batch.own[game, made, feature] = squash(brain.own.vectors[0].values[direction, feature])


@inlined
def _make(rewards: Rewards, world: Record, state: Record, move: Record, action: int) -> None:
    score, tick, deaths = state.score, state.tick, state.deaths
    move.reward, move.discount = rewarded_move(rewards, world, state, action)
    move.action, move.died = action, state.deaths > deaths
    move.points, move.ticks = state.score - score, state.tick - tick
    move.over, move.won, move.score, move.tick = state.over, state.won, state.score, state.tick


@inlined
def _search(actor: Actor, plan: Round, state: Record, move: Record, dice: Record) -> None:
    """The rollout algorithm: try each direction, follow the network, and back up its last value.

    All meet the same chance, so that their outlooks differ only by what they do.
    """
    world, scratch, chance = actor.worlds[0], _new_scratch(), roll(dice)
    future, values = scratch.futures[0], scratch.values
    for n in range(SIZE[move.options]):
        scratch.shared.bits = chance
        engine.imagine(scratch.futures, 0, state, scratch.shared)
        action, earned, weight = int(MEMBER[move.options, n]), 0.0, 1.0
        for _ in range(plan.lookahead):
            reward, discount = rewarded_move(actor.rewards, world, future, action)
            earned, weight = earned + weight * plan.reward_factor * reward, weight * discount
            if weight == 0:
                break
            options = int(world.exits[future.pacman.node])
            action = action_values(actor.brain, world, future, options, values)
        move.outlooks[MEMBER[move.options, n]] = earned + (weight * values[action] if weight else 0)
