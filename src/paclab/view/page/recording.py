"""Every tick of a game as compact, plain values. `recording.js` reads them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from paclab.errors import PaclabError
from paclab.games.game import game_at
from paclab.games.records import WORD_BITS
from paclab.mazes.directions import DIRECTIONS, LEFT, NONE
from paclab.runs.deaths import Death
from paclab.runs.replay import Replay, Result
from paclab.view.drawing.notes import DIGITS, WHOLE_FROM
from paclab.view.drawing.scene import Thought, last_words
from paclab.view.drawing.stage import Stage
from paclab.view.drawing.targets import all_targets
from paclab.view.player.events import breaks_in, chains_in, prizes_in

MAX_TICKS = 1_000_000
STEPS_A_TILE = 64
"""Places are stored as whole numbers of these."""
NOWHERE, ON_PACMAN = -30_000, -30_001
"""In place of a target. One that follows her would take as much room as her own path."""
FIELDS = ("score", "level", "lives", "maze")

Track = list[int]
"""A whole number for each tick, as pairs: by how much it changes, and for how many ticks."""


def record_game(replay: Replay, stage: Stage, thoughts: Sequence[Thought | None]) -> dict[str, Any]:
    if len(replay.actions) > MAX_TICKS:
        raise PaclabError(f"a page holds at most {MAX_TICKS:,} ticks: save this game as FILE.json")
    setup, states = replay.setup, replay.states()
    end = game_at(setup, states, len(states) - 1)
    actions = np.take(stage.directions, np.frombuffer(replay.actions, np.uint8)[: end.tick])
    figures, (fruit_places, fruit_points) = stage.figures(states), stage.fruits(states)
    headings = figures["heading"][1:, 0]
    headings[:] = np.where(headings == NONE, actions, headings)  # she faces the wall that stops her
    headings[headings == NONE] = LEFT  # or left, as in the window, if the joystick is centred
    targets = all_targets(setup, states)
    her_places = np.stack([figures["x"][:, :1], figures["y"][:, :1]], axis=-1)
    targets[(targets == her_places).all(axis=-1)] = ON_PACMAN / STEPS_A_TILE
    return {
        "ticks": end.tick,
        "steps": STEPS_A_TILE,
        "nowhere": NOWHERE,
        "onPacman": ON_PACMAN,
        "outcome": Result.of(end).describe(setup),
        "lastWords": last_words(end),
        "tracks": {name: _track(states[name]) for name in FIELDS} | {"action": _track(actions)},
        "actors": [
            _path(actor["x"], actor["y"]) | {key: _track(actor[key]) for key in ("heading", "look")}
            for actor in figures.T
        ],
        "targets": [_path(*target) for target in targets.transpose(1, 2, 0)],
        "fruit": _path(*fruit_places.T) | {"points": _track(fruit_points)},
        "mazes": np.unique(states["maze"]).tolist(),
        "fruits": np.unique(fruit_points[fruit_points > 0]).tolist(),
        "pills": _pill_changes(states),
        "breaks": {tick: kind.name.lower() for tick, kind in breaks_in(states).items()},
        "prizes": [(tick, *place, points) for tick, place, points in prizes_in(states, stage)],
        "chains": chains_in(states),
        "deaths": [_death(death, stage) for death in replay.deaths],
        "thoughts": _thoughts(thoughts[: end.tick]),
    }


def _track(numbers: np.ndarray) -> Track:
    changes = np.diff(numbers.astype(np.int64), prepend=0)
    starts = np.flatnonzero(np.diff(changes, prepend=changes[:1] + 1))
    return np.stack([changes[starts], np.diff(starts, append=len(changes))], 1).ravel().tolist()


def _path(x: np.ndarray, y: np.ndarray) -> dict[str, Track]:
    return {
        axis: _track(np.nan_to_num(np.rint(along * STEPS_A_TILE), nan=NOWHERE))
        for axis, along in (("x", x), ("y", y))
    }


def _pill_changes(states: np.ndarray) -> dict[str, Track]:
    """Each time that a tile gains or loses its pill, in order."""
    changed = states["pills"].astype("<u8")
    changed[1:] ^= states["pills"][:-1]
    ticks, words = np.nonzero(changed)
    flags = np.unpackbits(changed[ticks, words].view(np.uint8), bitorder="little")
    which, bits = np.nonzero(flags.reshape(-1, WORD_BITS))
    return {"ticks": _track(ticks[which]), "tiles": _track(words[which] * WORD_BITS + bits)}


def _death(death: Death, stage: Stage) -> dict[str, Any]:
    escapes = death.escape_tick is not None
    way = stage.directions[death.escape_actions[0]] if escapes else None
    return {
        "tick": death.tick,
        "ghost": death.ghost,
        "escapeTick": death.escape_tick,
        "escape": way,
    }


def _thoughts(thoughts: Sequence[Thought | None]) -> dict[str, Any]:
    """Each thought once, with the tick from which it holds."""
    ticks = [n for n, it in enumerate(thoughts) if not n or it != thoughts[n - 1]]
    kept = [thoughts[tick] or Thought({}) for tick in ticks]
    names = dict.fromkeys(name for thought in kept for name in thought.features)
    return {
        "ticks": _track(np.array(ticks, int)),
        "values": _by_direction([thought.values for thought in kept]),
        "notes": [thought.explanation or "" for thought in kept],
        "features": [
            (name, _by_direction([thought.features.get(name, {}) for thought in kept]))
            for name in names
        ],
    }


def _by_direction(rows: Sequence[dict[int, float]]) -> list[float | str]:
    """Four entries a row: a number with no more digits than are shown, or "" for none."""
    return [_rounded(row.get(way, math.nan)) for row in rows for way in range(DIRECTIONS)]


def _rounded(value: float) -> float | str:
    if not math.isfinite(value):
        return ""
    short = round(value) if abs(value) >= WHOLE_FROM else float(f"{value:.{DIGITS}g}")
    return int(short) if short == int(short) else short
