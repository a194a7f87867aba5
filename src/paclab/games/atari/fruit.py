"""The fruit: it comes in by a tunnel, circles the lair, and leaves by a route run backwards."""

import re

import numpy as np

from paclab.games.atari.ghosts import TURN_BACK
from paclab.games.atari.grid import LEFT_EDGE
from paclab.games.atari.memory import (
    CIRCLING,
    FIRST_HAS_COME,
    FRUIT,
    FRUIT_PHASE,
    FRUIT_PHASE_SHIFT,
    INBOUND,
    LEG,
    ORANGE,
    PLAYER,
    RED,
    ROUTE,
    ROUTE_SHIFT,
    SWALLOWING,
    add_points,
    fruit_kind,
    x_of,
    y_of,
)
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DX

POINTS = np.array([100, 200, 500, 700, 1000, 2000, 5000])
"""By kind."""
FIRST_AT, SECOND_AT = 50, 100
"""Pellets eaten when each of a level's two comes."""
REACH = 5

# For each maze and route: the y at which it enters, its legs, the leg of the circle that it joins,
# and the leg at which the way out is chosen.
_ROUTES = """
    49 R2U2R2D2R3 0 9      49 L2U2L5D2 5 14      97 L2D2L2U2L3 9 0         97 R2U2R5 16 7
    61 R4DR3 16 7          61 L4U3L2D2L 5 14     157 L4U2RU2LU3L3 7 16     157 R4U2LU2R3UR 14 5
    97 RU4R3D2RD2R2 14 5   97 LU4L6 5 14         97 L3U2L2D2L2 9 0         97 R3D2R3DR2U3 13 4
    71 R2U2R2U2R2D2R 0 9   71 L2U2L2D2L3 7 16    97 L2D2L4U2L 9 0          97 R2D2R2U4R3 16 7
"""
ROUTES = 4
_PHASES = 8
"""Steps in a leg."""
_LEFT_X, _RIGHT_X, _RIGHT_HALF = LEFT_EDGE - 1, 164, 96
_ENTRY_X = np.array([_LEFT_X, _RIGHT_X, _RIGHT_X, _LEFT_X])
_ENTRY_PHASE = np.array([2, 1, 1, 2])
_LEFT_TURNING_PHASE, _RIGHT_TURNING_PHASE = 2, 6
_ACROSS = (0, 1, 1, 2, 0, -2, -1, -1)
_DY = np.array([(-1, 0, 1, 0, -1, -4, -3, -4), _ACROSS, (1, 4, 3, 4, 1, 0, -1, 0), _ACROSS])
"""[direction, phase]: it bobs as it goes."""
_DX = np.array(DX)


def _directions(legs: str) -> list[int]:
    runs = re.findall(r"(\D)(\d?)", legs)
    return ["URDL".index(letter) for letter, count in runs for _ in range(int(count or 1))]


_TABLE = np.array(_ROUTES.split()).reshape(-1, ROUTES, 4)
_ENTRY_Y, _JOINING_LEG, _CHOOSING_LEG = (_TABLE[..., n].astype(np.uint8) for n in (0, 2, 3))
_WAYS = [[_directions(legs) for legs in maze] for maze in _TABLE[..., 1]]
_LAST_LEG = np.array([[len(ways) - 1 for ways in maze] for maze in _WAYS])
_LEGS = np.array([[np.resize(ways, LEG + 1) for ways in maze] for maze in _WAYS], np.int8)
_CIRCLE = np.array(_directions("R5D4L5U4"))
CIRCLE_LEGS = len(_CIRCLE)


@inlined
def run_fruit(ram: Record) -> None:
    if ram.x[FRUIT]:
        _go_on(ram)
    elif ram.eaten >= SECOND_AT if ram.fruit & FIRST_HAS_COME else ram.eaten == FIRST_AT:
        _enter(ram)


@compiled
def _enter(ram: Record) -> None:
    route = (((ram.frame >> 2) + y_of(ram, PLAYER)) ^ x_of(ram, PLAYER) ^ ram.maze) % ROUTES
    # The second fruit clears the bit again, and the count of pellets never returns to FIRST_AT.
    ram.fruit = ~ram.fruit & FIRST_HAS_COME | INBOUND
    ram.x[FRUIT], ram.y[FRUIT] = _ENTRY_X[route], _ENTRY_Y[ram.maze, route]
    _step(ram, route, 0, _ENTRY_PHASE[route])


@compiled
def _go_on(ram: Record) -> None:
    maze, route, leg = ram.maze, (ram.player & ROUTE) >> ROUTE_SHIFT, ram.fruit & LEG
    phase = (((ram.clock & FRUIT_PHASE) >> FRUIT_PHASE_SHIFT) + 1) % _PHASES
    if phase != (_RIGHT_TURNING_PHASE if ram.x[FRUIT] >= _RIGHT_HALF else _LEFT_TURNING_PHASE):
        pass
    elif ram.fruit & CIRCLING:
        leg = (leg + 1) % CIRCLE_LEGS
        if ram.fruit & INBOUND:
            if leg == _CHOOSING_LEG[maze, route]:
                mixed = y_of(ram, PLAYER) + x_of(ram, PLAYER) + 1
                route = (mixed ^ x_of(ram, ORANGE) ^ y_of(ram, RED)) % ROUTES
                ram.fruit ^= INBOUND
        elif leg == _JOINING_LEG[maze, route]:
            ram.fruit ^= CIRCLING
            leg = _LAST_LEG[maze, route]
    elif ram.fruit & INBOUND:
        leg += 1
        if leg > _LAST_LEG[maze, route]:
            ram.fruit |= CIRCLING
            leg = _JOINING_LEG[maze, route]
    elif leg:
        leg -= 1
    else:
        _set_phase(ram, phase)
        ram.x[FRUIT] = 0
        return
    _step(ram, route, leg, phase)


@inlined
def _step(ram: Record, route: int, leg: int, phase: int) -> None:
    _set_phase(ram, phase)
    ram.player = ram.player & ~ROUTE | route << ROUTE_SHIFT
    ram.fruit = ram.fruit & ~LEG | leg
    direction = _CIRCLE[leg] if ram.fruit & CIRCLING else _LEGS[ram.maze, route, leg]
    if is_leaving(ram):
        direction, phase = direction ^ TURN_BACK, _PHASES - 1 - phase
    if leg or ram.fruit & CIRCLING:
        ram.y[FRUIT] += _DY[direction, phase]
    x = ram.x[FRUIT] + _DX[direction]
    ram.x[FRUIT] = x if _LEFT_X < x < _RIGHT_X else 0


@inlined
def _set_phase(ram: Record, phase: int) -> None:
    ram.clock = ram.clock & ~FRUIT_PHASE | phase << FRUIT_PHASE_SHIFT


@inlined
def is_leaving(ram: Record) -> bool:
    return not ram.fruit & (INBOUND | CIRCLING)


@inlined
def catch_fruit(ram: Record) -> None:
    """Its pause replaces any that has just begun, even a death's."""
    dx, dy = x_of(ram, PLAYER) - x_of(ram, FRUIT), y_of(ram, PLAYER) - y_of(ram, FRUIT)
    if ram.x[FRUIT] and -REACH <= dx < REACH and -REACH <= dy < REACH:
        ram.x[FRUIT] = 0
        add_points(ram, POINTS[fruit_kind(ram)])
        ram.pause = SWALLOWING
