"""Ghosts' requests as Python gives them, and as replays keep them."""

from collections.abc import Iterable, Mapping
from itertools import compress
from typing import Any

import numpy as np

from paclab.errors import PaclabError
from paclab.games.records import HANDED, field_bytes
from paclab.games.setup import Setup
from paclab.games.teams.registry import team_names
from paclab.mazes.directions import ACTIONS, NONE, as_direction
from paclab.mazes.maze import MAX_GHOSTS

_OPTIONS, _REQUESTS = field_bytes("team.options"), field_bytes("team.requests")
_USUAL = {None: NONE, "none": NONE} | {key: int(way) for way in ACTIONS for key in (way, str(way))}
_USUAL_TYPES = frozenset(map(type, _USUAL)) | {int}
_NOTHING = bytes([NONE] * MAX_GHOSTS)


def as_requests(setup: Setup, answer: Any) -> bytes:
    """A team's answer as `state.team.requests`.

    That is a list, or a dict by ghost number, of directions, None, or built-in teams' names. One
    team's name, or None, stands for all ghosts. A ghost that is left out requests nothing.
    """
    if type(answer) not in (list, tuple):
        answer = _as_list(setup, answer)
    if len(answer) > MAX_GHOSTS:
        raise PaclabError(f"expected a direction or None for each ghost, not {len(answer)} answers")
    requests = [
        _USUAL[it] if type(it) in _USUAL_TYPES and it in _USUAL else _request(setup, it)
        for it in answer
    ]
    return bytes(requests) + _NOTHING[len(requests) :]


def moves_asked(states: np.ndarray) -> bytes:
    """The requests of the ghosts that had a choice: what one tick adds to `ghost_moves`."""
    state = states.tobytes()
    return bytes(compress(state[_REQUESTS], state[_OPTIONS]))


def _as_list(setup: Setup, answer: Any) -> list[Any]:
    if answer is None or _is_team(setup, answer):
        return [answer] * MAX_GHOSTS
    if isinstance(answer, Mapping):
        if strangers := [key for key in answer if key not in range(MAX_GHOSTS)]:
            raise PaclabError(
                f"ghosts are numbered from 0, so there is none called {strangers[0]!r}"
            )
        return [answer.get(number) for number in range(MAX_GHOSTS)]
    if isinstance(answer, str | bytes | set | frozenset) or not isinstance(answer, Iterable):
        raise PaclabError(
            f"expected a list with a direction or None for each ghost, not {answer!r:.80}"
        )
    return [it for it, _ in zip(answer, range(MAX_GHOSTS + 1), strict=False)]


def _is_team(setup: Setup, name: Any) -> bool:
    return isinstance(name, str) and name.strip().lower() in team_names(setup.game)


def _request(setup: Setup, answer: Any) -> int:
    if answer is None or (isinstance(answer, str) and answer.strip().lower() == "none"):
        return NONE
    if _is_team(setup, answer):
        return HANDED + setup.team_number(answer)
    try:
        return as_direction(answer)
    except PaclabError:
        raise PaclabError(
            f"{answer!r:.80} is no move for a ghost: give 'up', 'right', 'down', 'left', 0 to 3, "
            f"None, or the team that shall move it ({', '.join(team_names(setup.game))})"
        ) from None
