"""`features`, the inputs of `dqn`: one vector for each direction, seen from that direction."""

from paclab.observations.features.inputs import INPUT_COUNT, INPUTS, NAME, Features, new_features
from paclab.observations.features.observe import observe

__all__ = ["INPUTS", "INPUT_COUNT", "NAME", "Features", "new_features", "observe"]
