"""A state's pills, read without the compiled code that the references are compared with."""

import numpy as np


def pill_nodes(world, state):
    """The nodes on which a pill or a power pill remains."""
    bits = np.unpackbits(state["pills"].astype("<u8").view(np.uint8), bitorder="little")
    return world["mazes"]["first_node"][state["maze"]] + np.flatnonzero(bits)
