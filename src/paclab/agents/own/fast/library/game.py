"""The few parts of the view and the game that plain Python does with NumPy or with bytes."""

from typing import Any

from paclab.agents.own import bot_view
from paclab.agents.own.bot_view import View
from paclab.agents.own.fast.library import core
from paclab.agents.own.fast.library.core import replaces
from paclab.agents.own.fast.library.sequences import Series
from paclab.games import atlas, requests, structures
from paclab.games.game import Game
from paclab.games.position import Position
from paclab.games.records import WALL, WORD_BITS
from paclab.games.setup import Setup
from paclab.mazes import directions
from paclab.mazes.directions import ACTIONS, NONE, Action
from paclab.mazes.maze import MAX_GHOSTS, TILE
from paclab.settings import whole_number

DIRECTIONS_BY_NAME = {str(way): int(way) for way in ACTIONS}
BYTE_BITS = 8

ONLY_IN_PYTHON = (View.ask, View.observe, Position.to_dict, Game.to_dict, Setup.as_dict)
core.STAND_INS |= dict.fromkeys(ONLY_IN_PYTHON, core.give_up)


@replaces(directions.as_direction)
def as_direction(action: Any) -> int:
    if isinstance(action, str):
        return DIRECTIONS_BY_NAME[action]
    if isinstance(action, bool) or not isinstance(action, int):
        raise TypeError
    return int(Action(action))


@replaces(whole_number)
def whole(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= most:
        raise ValueError
    return int(value)


@replaces(requests.as_requests)
def as_requests(setup: Setup, answer: Any) -> list[int]:
    known, made = core.bound_table("requests"), [NONE] * MAX_GHOSTS
    if isinstance(answer, dict):
        for number, wish in answer.items():
            made[whole("", number, 0, MAX_GHOSTS)] = _request(known, wish)
    elif isinstance(answer, str):
        if known[answer] <= NONE:
            raise ValueError
        made = [known[answer]] * MAX_GHOSTS
    elif answer is not None:
        for number, wish in enumerate(answer):
            made[number] = _request(known, wish)
    return made


def _request(known: dict[Any, int], wish: Any) -> int:
    if wish is None:
        return NONE
    return known[wish] if isinstance(wish, str) else as_direction(wish)


@replaces(int.from_bytes)
def from_bytes(numbers: list[int], byteorder: str) -> int:
    return sum(number << BYTE_BITS * place for place, number in enumerate(numbers))


@replaces(atlas.Atlas.node)
def node(self: atlas.Atlas, maze: int, position: Any) -> int:
    x, y = position
    column, row = int(x * TILE), int(y * TILE)
    width, nodes = self.node_grids[maze]
    if column != x * TILE or row != y * TILE or not 0 <= column < width or row < 0:
        raise KeyError
    if (found := nodes[row * width + column]) == WALL:
        raise KeyError
    return found


@replaces(structures.masked)
def masked(state: Any, mask: Any) -> Series:
    words = core.words_of(state)
    return Series((words[place] & mask[place] for place in range(len(mask))), len(mask))


@replaces(structures.selected)
def selected(items: Any, words: Any, mask: Any) -> Series:
    chosen = Series(None, len(items))
    for word in range(len(mask)):
        bits = words[word] & mask[word]
        while bits:
            chosen._append(items[word * WORD_BITS + core.lowest_bit(bits)])
            bits &= bits - 1
    return chosen


@replaces(bot_view.keep_note)
def keep_note(text: Any) -> None:
    core.in_python(bot_view.keep_note, text)
