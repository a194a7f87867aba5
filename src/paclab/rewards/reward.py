"""A reward, and playing a step that earns one.

A reward is either a weight for each kind of event, or a function of the states before and after.
"""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from paclab.games import engine
from paclab.games.records import STATE, WORLD, record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.jit.pointers import Signature, stack_record

NO_FUNCTION = 0
NO_CAP = 2**62
MAX_AMOUNT = 1e6
Amount = Annotated[float, Field(ge=-MAX_AMOUNT, le=MAX_AMOUNT)]
"""A setting that says what an event pays."""

REWARD_FUNCTION = Signature(float, int, WORLD, STATE, STATE)
"""Given the address of its parameters, the world, and the states before and after."""
_call = REWARD_FUNCTION.call
_new_copy = stack_record(record(states=(STATE, (1,))))

WEIGHTS = ("step", "tick", "point", "pill", "power_pill", "ghost", "death", "win", "par", "defeat")
REWARD = record(
    **dict.fromkeys(WEIGHTS, "f8"),
    par_ticks="i8",
    point_cap="i8",  # points beyond this score pay nothing
    function="i8",  # the address of a REWARD_FUNCTION
    parameters="i8",
    every_tick="?",  # the function is asked after each tick of a step, and not once at its end
)


class Reward(ABC):
    name: str
    digest: str | None = None
    """Of the code, if it is a user's."""
    thread_safe: bool = True
    """False for plain Python, which gains nothing from threads and may keep state."""

    @abstractmethod
    def records(self, setup: Setup) -> np.ndarray:
        """An array of one REWARD. It holds for as long as this object lives."""

    @property
    def stored(self) -> Any:
        """What a checkpoint records of it, as plain values."""
        return self.name


@dataclass(frozen=True)
class Weights(Reward):
    """So much for each event."""

    step: float = 0.0
    tick: float = 0.0
    point: float = 0.0
    pill: float = 0.0
    power_pill: float = 0.0
    ghost: float = 0.0
    death: float = 0.0
    win: float = 0.0
    par: float = 0.0
    """Besides `win`, for a win within `par_ticks`."""
    par_ticks: int = 0
    defeat: float = 0.0
    """For a game that can be won and ends with neither a win nor a death."""
    up_to_goal: bool = False
    """Whether points past the goal pay nothing."""
    name: str = "weights"

    def records(self, setup: Setup) -> np.ndarray:
        records, values = np.zeros(1, REWARD), asdict(self)
        for name in (*WEIGHTS, "par_ticks"):
            records[name] = values[name]
        records["defeat"] *= setup.rules.can_be_won
        goal = setup.worlds["goal"].item()
        records["point_cap"] = goal if goal and self.up_to_goal else NO_CAP
        return records


def function_records(address: int, parameters: int = 0, every_tick: bool = False) -> np.ndarray:
    """An array of one REWARD that is all in a REWARD_FUNCTION."""
    records = np.zeros(1, REWARD)
    records["function"], records["parameters"] = address, parameters
    records["every_tick"] = every_tick
    return records


@inlined
def rewarded_step(
    reward: Record, world: Record, state: Record, action: int, whole_move: bool
) -> float:
    """Play a move, or else one tick. Returns its reward."""
    if reward.function != NO_FUNCTION:
        return _step_with_function(reward, world, state, action, whole_move)
    score, tick, deaths = min(state.score, reward.point_cap), state.tick, state.deaths
    pills, power_pills, ghosts = state.pills_eaten, state.power_pills_eaten, state.ghosts_eaten
    if whole_move:
        engine.move(world, state, action)
    else:
        engine.tick(world, state, action)
    total = (
        reward.step
        + reward.point * (min(state.score, reward.point_cap) - score)
        + reward.tick * (state.tick - tick)
        + reward.pill * (state.pills_eaten - pills)
        + reward.power_pill * (state.power_pills_eaten - power_pills)
        + reward.ghost * (state.ghosts_eaten - ghosts)
    )
    if state.deaths > deaths:
        total += reward.death * (state.deaths - deaths)
    elif state.won:
        total += reward.win + (reward.par if state.tick <= reward.par_ticks else 0.0)
    elif state.over:
        total += reward.defeat
    return total


@compiled
def _step_with_function(
    reward: Record, world: Record, state: Record, action: int, whole_move: bool
) -> float:
    before, total = _new_copy().states, 0.0
    before[0] = state
    while True:
        engine.tick(world, state, action)
        done = state.arrived or state.over or not whole_move
        if done or reward.every_tick:
            total += _call(reward.function, reward.parameters, world, before[0], state)
            if done:
                return total
            before[0] = state
