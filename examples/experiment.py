"""Two features and two rewards, for the tutorial "Your own experiment".

paclab train cbr --features examples/experiment.py --reward examples/experiment.py:points
"""

from typing import NamedTuple

import paclab


class Seen(NamedTuple):
    pill: float
    ghost: float


@paclab.fast
def features(view, action):
    tile = view.neighbour(action)
    hunters = [ghost.position for ghost in view.ghosts if not ghost.edible]
    room = min((view.distance(hunter, tile) for hunter in hunters), default=10)
    return Seen(pill=action == view.towards(view.nearest_pill), ghost=min(room, 10))


@paclab.fast
def points(before, after):
    return after.score - before.score


@paclab.fast
def careful(before, after):
    return points(before, after) - 500 * (after.deaths - before.deaths)
