"""`features`, the inputs of `dqn`: one vector for each direction, seen from that direction.

`observe` writes version 1. Version 2 is that, followed by what `observe_added` then writes.
"""

from paclab.observations.features.added import observe_added
from paclab.observations.features.inputs import (
    INPUT_COUNT,
    INPUT_COUNTS,
    INPUTS,
    Features,
    new_features,
)
from paclab.observations.features.observe import observe

__all__ = [
    "INPUTS",
    "INPUT_COUNT",
    "INPUT_COUNTS",
    "Features",
    "new_features",
    "observe",
    "observe_added",
]
