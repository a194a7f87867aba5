"""A played game as arrays for imitation and offline learning."""

from typing import Any, get_args

import numpy as np

from paclab.agents.agent import Step
from paclab.errors import pick
from paclab.games.records import OUT_OF_TIME
from paclab.games.setup import Setup
from paclab.observations.observer import new_observer


def transitions(
    setup: Setup, states: np.ndarray, actions: bytes, observation: Any, step: str | None
) -> dict[str, np.ndarray]:
    """Row i is what an environment shows before step i, and what it answers to that step."""
    taken = np.frombuffer(actions, np.uint8)[: len(states) - 1].astype(np.int64)
    begins = states["arrived"][:-1].copy()
    begins[:1] = True
    turns_within_move = np.any((np.diff(taken) != 0) & ~begins[1:])
    if step is None:
        step = "tick" if turns_within_move else "move"
    ticks = np.flatnonzero(begins | (pick("step", step, get_args(Step)) == "tick"))

    is_last = np.arange(len(ticks)) == len(ticks) - 1
    has_ended = states["over"][-1] and states["ending"][-1] != OUT_OF_TIME
    return {
        "observations": new_observer(observation, setup).observe(states[ticks]),
        "actions": taken[ticks],
        "rewards": np.diff(states["score"][ticks], append=states["score"][-1]).astype(np.float32),
        "terminated": is_last & has_ended,
        "truncated": is_last & (not has_ended),
    }
