"""The numbers with which the planner judges positions. They were fitted on single levels."""

import numpy as np

from paclab.games.atari.frame import BEST_FRUIT
from paclab.games.atari.memory import LATE_LEVEL, fruit_kind
from paclab.games.records import record
from paclab.jit import Record, inlined

FRAME_POINTS = 5.0
"""What a frame costs: about what one earns on a late level."""

WEIGHTS_BY_NAME = {  # on level 1, and from level 8 on
    # Points for an action that may come late, and so spoil the plan.
    "lateness": (60, 60),
    # Frames of the tour for each frame of its two estimates of waste.
    "matching": (0.4, 0.35),
    "tree": (0.42, 0.42),
    # Points to be expected of a power pill, and the pellets to each pill at which that is halved.
    "pill": (1500, 680),
    "pill_pellets": (10, 9),
    # The share that counts of what the ghosts would pay if she ate the pill now, the frames from
    # it at which that is halved, and how much further a ghost counts as being unless it chases.
    "lure": (0.4, 0.58),
    "lure_frames": (100, 115),
    "stray_frames": (8, 11),
    # A ghost is as likely caught as not at this share of the power time, before and after the pill.
    "lure_reach": (0.9, 1.35),
    "reach": (1.2, 1.1),
    # The share of the way to a ghost or a fruit that is lost to the tour.
    "chase": (0.6, 0.6),
    "fruit_chase": (0.38, 0.38),
    # How far away a fruit is expected to appear.
    "fruit_frames": (100, 100),
    # The shares of the beam that one place and one number of power pills may fill, and how many
    # positions may have the same tour ahead.
    "place_share": (0.11, 0.075),
    "pills_share": (0.65, 1.0),
    "tour_cap": (3, 2),
}
WEIGHTS = record(**dict.fromkeys(WEIGHTS_BY_NAME, "f4"))
LATE_STAGE = BEST_FRUIT + 1


def weights_by_stage() -> np.ndarray:
    """One WEIGHTS for each of levels 1 to 8, over which the power time falls evenly."""
    weights = np.zeros(LATE_STAGE + 1, WEIGHTS)
    for name, (first, late) in WEIGHTS_BY_NAME.items():
        weights[name] = first + (late - first) * np.linspace(0, 1, len(weights)) ** 2
    return weights


@inlined
def stage_of(ram: Record) -> int:
    return LATE_STAGE if ram.clock & LATE_LEVEL else fruit_kind(ram)
