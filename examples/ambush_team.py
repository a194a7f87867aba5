"""A ghost team: every other ghost chases her, and the rest head for where she is going.

paclab eval nearest-pill --game mspacman --ghosts examples/ambush_team.py --set lead=6
"""


def team(view, lead=4):
    her, heading = view.pacman
    ahead = her
    for _ in range(lead if heading is not None else 0):
        ahead = view.neighbour(heading, ahead) or ahead

    def turn(number, ghost):
        target = ahead if number % 2 and view.distance(ghost.position, her) > lead else her
        pick = max if ghost.edible else min
        return pick(
            view.ghost_options(number),
            key=lambda way: view.distance(view.neighbour(way, ghost.position), target),
            default=None,
        )

    return [turn(number, ghost) for number, ghost in enumerate(view.ghosts)]
