"""Playing training games into a batch. No game depends on another, or on the thread that has it."""

from typing import NamedTuple

import numpy as np

from paclab.agents.dqn.rewards import Rewards, rewarded_move
from paclab.agents.dqn.scales import squash
from paclab.agents.dqn.values import DqnBrain, action_values
from paclab.agents.exploration import Exploration, explore, greedy
from paclab.agents.nn.kernel import LANES, aligned_zeros, load, padded, store
from paclab.games import engine
from paclab.games.board import MEMBER, SIZE
from paclab.games.dice import LEARNER, TRAINING, roll, seed_dice
from paclab.games.records import DICE, STATE, record
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import stack_record
from paclab.mazes.directions import DIRECTIONS

TAKEN, OVERRULED = range(2)
"""A move's samples: the direction taken, and the network's own choice if a search found better."""
SEARCH_MARGIN = 250.0
"""Points by which a search must beat the network's choice. Less may be an error in its values."""

MOVE = record(
    best_value="f4",
    shortfall="f4",  # of the direction taken, by the network's values
    strayed="?",  # it was taken to explore
    overruled="?",
    outlook="f4",  # what the search found the overruled direction to be worth
    reward="f8",
    discount="f4",
    died="?",
    points="i4",
    ticks="i4",
    # Of the game, if this move ended it:
    over="?",
    won="?",
    score="i4",
    tick="i4",
)

_VALUES = ("f4", (DIRECTIONS,))
_new_scratch = stack_record(record(dice=DICE, values=_VALUES, outlooks=_VALUES))
_new_future = stack_record(record(dice=DICE, values=_VALUES, states=(STATE, (1,))))


class Batch(NamedTuple):
    """One rollout of every game."""

    moves: np.ndarray
    """MOVE [game, move]. The last of a game is not made: it only holds a value."""
    inputs: np.ndarray
    """[game, move, sample, input]"""
    own: np.ndarray
    """[game, move, feature]: the user's features of the direction taken, squashed."""
    targets: np.ndarray
    """[game, move, sample]"""
    order: np.ndarray
    """Flat indices into `targets`."""


def new_batch(games: int, rollout: int, searches: bool, inputs: int, own: int) -> Batch:
    shape = games, rollout, 1 + searches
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
    world, rollout, scratch = actor.worlds[0], batch.inputs.shape[1], _new_scratch()
    values, outlooks, dice = scratch.values, scratch.outlooks, scratch.dice
    for game in range(actor.first_game, min(actor.stop_game, plan.games)):
        # A move's number makes the draws and the next episode, so that no counter is shared.
        state, number = states[game], len(states) + plan.first_move + game * rollout
        seed_dice(dice, plan.seed, LEARNER, number)
        for made in range(rollout + 1):
            move, options = batch.moves[game, made], int(world.exits[state.pacman.node])
            if plan.lookahead and made < rollout:  # first, as it overwrites the brain's inputs
                _search(actor, plan, state, options, roll(dice), outlooks)
            best = action_values(actor.brain, world, state, options, values)
            move.best_value = values[best]
            if made == rollout:
                break
            action = explore(plan.exploration, plan.epsilon, values, options, dice)
            move.strayed, move.overruled = values[action] < values[best], False
            if (
                plan.lookahead
                and outlooks[greedy(outlooks, options)] > outlooks[best] + SEARCH_MARGIN
            ):
                action, move.outlook = greedy(outlooks, options), outlooks[best]
                move.strayed, move.overruled = False, True
                _keep(actor.brain, best, batch, game, made, OVERRULED)
            move.shortfall = values[best] - values[action]
            _keep(actor.brain, action, batch, game, made, TAKEN)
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
    move.died = state.deaths > deaths
    move.points, move.ticks = state.score - score, state.tick - tick
    move.over, move.won, move.score, move.tick = state.over, state.won, state.score, state.tick


@compiled
def _search(
    actor: Actor, plan: Round, state: Record, options: int, chance: np.uint64, outlooks: np.ndarray
) -> None:
    """The rollout algorithm: try each direction, follow the network, and back up its last value.

    All meet the same chance, so that their outlooks differ only by what they do.
    """
    world, scratch = actor.worlds[0], _new_future()
    future, values = scratch.states[0], scratch.values
    for n in range(SIZE[options]):
        scratch.dice.bits = chance
        engine.imagine(scratch.states, 0, state, scratch.dice)
        action, earned, weight = int(MEMBER[options, n]), 0.0, 1.0
        for _ in range(plan.lookahead):
            reward, discount = rewarded_move(actor.rewards, world, future, action)
            earned, weight = earned + weight * plan.reward_factor * reward, weight * discount
            if weight == 0:
                break
            ways = int(world.exits[future.pacman.node])
            action = action_values(actor.brain, world, future, ways, values)
        outlooks[MEMBER[options, n]] = earned + (weight * values[action] if weight else 0.0)
