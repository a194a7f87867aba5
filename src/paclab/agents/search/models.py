"""Which built-in team best explains the moves of ghosts whose code is unknown.

Each move that is seen is played again with each team in the ghosts' place. A scripted team must
explain nearly every turn. `territory` need not, so it is what remains when none of them does.
"""

import math

from paclab.agents.brain import MIND
from paclab.games import engine
from paclab.games.records import MAX_TEAMS, STATE, WORLD, record
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import Signature, stack_record
from paclab.mazes.directions import NONE
from paclab.mazes.maze import MAX_GHOSTS

SAMPLES = 16
"""Replays with each team, as some of them draw lots."""
SCRIPT_DOUBT, HUNTER_DOUBT = 0.02, 0.3
"""The share of turns that a model is not expected to explain."""
BLIND_GUESS = 0.45
"""The chance of getting a turn right without a model."""
HEAD_START = 4.0
"""The log odds by which `territory` leads before anything is seen."""
MAX_LEAD = 40.0
"""In log odds, so that a team that changes its ways is noticed."""
LONGEST_GAP = 400
"""Ticks between two positions, beyond which they are not taken for one move."""

BELIEF = record(
    hunters="i8",  # the number of `territory`; the scripted teams' are from 1 up
    log_odds=("f8", (MAX_TEAMS,)),  # by team, against the likeliest
    last=(STATE, (1,)),
)
LIKELIEST_TEAM = Signature(int, BELIEF, WORLD, STATE, MIND)

_new_replays = stack_record(record(states=(STATE, (1,)), matches=("i8", (MAX_TEAMS, MAX_GHOSTS))))


@compiled
def likeliest_team(belief: Record, world: Record, state: Record, mind: Record) -> int:
    """Learn from the move that led to this state. Returns a team's number."""
    if mind.action == NONE:
        for team in range(MAX_TEAMS):
            belief.log_odds[team] = 0.0 if team == belief.hunters else -HEAD_START
    elif _follows(belief.last[0], state):
        _weigh(belief, world, state, mind)
    belief.last[0] = state
    best = belief.hunters
    for team in range(1, world.scripted_teams + 1):
        best = team if belief.log_odds[team] > belief.log_odds[best] else best
    top = belief.log_odds[best]
    for team in range(MAX_TEAMS):
        belief.log_odds[team] = max(belief.log_odds[team] - top, -MAX_LEAD)
    return best


@inlined
def _follows(last: Record, state: Record) -> bool:
    is_same_life = last.deaths == state.deaths and last.level == state.level
    return is_same_life and 0 < state.tick - last.tick <= LONGEST_GAP


@inlined
def _weigh(belief: Record, world: Record, state: Record, mind: Record) -> None:
    replays, models = _new_replays(), world.scripted_teams + 1
    explained = missed = 0
    for model in range(models):
        matches = replays.matches[model]
        for number in range(world.ghost_count):
            matches[number] = 0
        for _ in range(SAMPLES):
            engine.imagine(replays.states, 0, belief.last[0], mind.dice)
            replay = replays.states[0]
            replay.team.model, replay.calm = model if model else belief.hunters, True
            while replay.tick < state.tick and not replay.over:
                engine.tick(world, replay, mind.action)
            for number in range(world.ghost_count):
                seen, foreseen = state.ghosts[number], replay.ghosts[number]
                agrees = seen.node == foreseen.node and seen.heading == foreseen.heading
                matches[number] += agrees
                explained |= agrees << number
                missed |= (not agrees) << number
    # What no team explains, such as a reversal by chance, says nothing about any of them.
    telling = explained & missed
    for number in range(world.ghost_count):
        if not telling >> number & 1:
            continue
        scripted = 0.0
        for team in range(1, models):
            share = replays.matches[team, number] / SAMPLES
            belief.log_odds[team] += _log_likelihood(share, SCRIPT_DOUBT)
            scripted += share / world.scripted_teams
        # A hunter that is unlike `territory` still gives chase, and must not pass for `random`.
        share = (replays.matches[0, number] / SAMPLES + scripted) / 2
        belief.log_odds[belief.hunters] += _log_likelihood(share, HUNTER_DOUBT)


@inlined
def _log_likelihood(share: float, doubt: float) -> float:
    return math.log((1 - doubt) * share + doubt * BLIND_GUESS)
