"""Showing a user's function its view, and taking its answer.

These run as plain Python, or are compiled together with a `@paclab.fast` function. Records are
ctypes structures in the one case, and the engine's own in the other.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from paclab.agents.own.bot_view import View, ViewContext, view_of
from paclab.agents.own.chance import MASK
from paclab.agents.own.guard import BadAnswer
from paclab.errors import PaclabError
from paclab.games.atlas import DIRECTION_SETS
from paclab.games.records import record
from paclab.games.requests import as_requests
from paclab.jit import Record
from paclab.mazes.directions import DIRECTIONS, NONE, as_direction

PAYMENT = record(amount="f8")
NUMBERS = (int, float, np.number, np.bool_)
ROWS = (tuple, list, np.ndarray)
# Large odd numbers, so that positions that differ little have chance that has nothing in common.
BY_SCORE, BY_TICK, BY_NODE = 0x1E3779B97F4A7C15, 0x3F58476D1CE4E5B9, 0x14D049BB133111EB

Function = Callable[..., Any]


def choice_of(answer: Any, view: View) -> tuple[int, dict[int, float] | None]:
    """The direction that a bot's answer stands for, and the values that it gave, if any."""
    if isinstance(answer, dict):
        given = [(_direction(way), value) for way, value in answer.items()]
    elif isinstance(answer, ROWS) and _size(answer) == DIRECTIONS:
        given = list(enumerate(answer))
    else:
        return _direction(answer), None
    values = {way: _number(value, answer) for way, value in given if value is not None}
    best = NONE
    for way, value in values.items():
        if way in view.legal_actions and (best == NONE or value > values[best]):
            best = way
    if best == NONE:
        raise BadAnswer(f"{answer!r:.80} has a value for no open direction")
    return best, values


def answer_as_bot(
    function: Function, context: ViewContext, state: Record, mind: Record, _: int, explain: int
) -> None:
    context.explaining = explain != 0
    context.random.setstate((mind.dice.bits & MASK, None))
    view = view_of(state, context)
    direction, values = choice_of(function(view), view)
    for way in range(DIRECTIONS):
        mind.values[way] = math.nan if values is None else values.get(way, math.nan)
    mind.action, mind.dice.bits = direction, context.random.bits


def answer_as_team(function: Function, context: ViewContext, state: Record) -> None:
    team, chance = state.team, context.random
    dice, made = team.dice, team.requests  # once only: ctypes makes a new object at each access
    chance.bits, chance.gauss_next = dice.bits & MASK, None
    answer = function(view_of(state, context))
    try:
        requests = as_requests(context.setup, answer)
    except PaclabError as error:
        raise BadAnswer(f"will not do: {error}") from None
    for number in range(context.atlas.ghost_count):
        made[number] = requests[number]
    dice.bits = chance.bits


def answer_as_features(
    function: Function,
    context: ViewContext,
    names: list[str],
    state: Record,
    options: int,
    vectors: Record,
) -> None:
    _seed_by_position(context, state)
    view, rows = view_of(state, context), vectors.values
    for way in DIRECTION_SETS[options]:
        answer = function(view, way)
        row, numbers = rows[way], features_of(answer, names)
        if len(numbers) != len(names):
            raise BadAnswer(f"has {len(numbers)} features, but its first had {len(names)}")
        for place, number in enumerate(numbers):
            row[place] = _number(number, answer)


def features_of(answer: Any, names: list[str]) -> Any:
    """The numbers in a feature function's answer, in the order of `names`."""
    if isinstance(answer, tuple):
        return answer
    if isinstance(answer, dict):
        if len(answer) != len(names) or not all(name in answer for name in names):
            raise BadAnswer(f"names the features {list(answer)}, but its first named {names}")
        return [answer[name] for name in names]
    if isinstance(answer, NUMBERS):
        return (answer,)
    if not isinstance(answer, ROWS):
        raise BadAnswer(f"{answer!r:.80} should be a tuple of numbers")
    return answer


def answer_as_reward(
    function: Function, context: ViewContext, before: Record, after: Record, payment: Record
) -> None:
    _seed_by_position(context, after)
    answer = function(view_of(before, context), view_of(after, context))
    payment.amount = amount = _number(answer, answer)
    if math.isinf(amount):
        raise BadAnswer(
            f"is {answer}, which nothing can learn from. The distance to a ghost that is away, or "
            "to a pill that is not there, is infinite"
        )


def _seed_by_position(context: ViewContext, state: Record) -> None:
    """The same position then always gives the same answer, in whatever order games are played."""
    bits, chance = state.score * BY_SCORE + state.tick * BY_TICK, context.random
    chance.bits, chance.gauss_next = (bits + state.pacman.node * BY_NODE) & MASK, None


def _direction(answer: Any) -> int:
    try:
        return as_direction(answer)
    except PaclabError as error:
        raise BadAnswer(str(error)) from None


def _number(value: Any, answer: Any) -> float:
    if not isinstance(value, NUMBERS) or value != value:
        where = "is" if value is answer else f"{answer!r:.200} holds"
        raise BadAnswer(f"{where} {value!r:.80}, which is no number")
    return float(value)


def _size(answer: Any) -> int:
    return answer.size if isinstance(answer, np.ndarray) else len(answer)
