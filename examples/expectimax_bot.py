"""Expectimax: the move that is best on average, over a few draws of what the ghosts do.

paclab eval examples/expectimax_bot.py --game mspacman --set depth=6
"""

import paclab

DISCOUNT = 0.9
DEATH_COST = 2000


@paclab.fast
def bot(view, depth=5, draws=2):
    return {action: expected(view, action, depth, draws) for action in view.legal_actions}


def expected(game, action, depth, draws):
    return sum(outcome(game.simulate(), action, depth, draws) for _ in range(draws)) / draws


def outcome(game, action, depth, draws):
    deaths = game.deaths
    points = game.move(action)
    if game.deaths > deaths:
        return points - DEATH_COST
    if depth == 1 or game.over:
        return points - min(game.distance(game.pacman.position, game.nearest_pill), 50) / 10
    back = (action + 2) % 4
    onward = [way for way in game.legal_actions if way != back] or game.legal_actions
    return points + DISCOUNT * max(expected(game, way, depth - 1, draws) for way in onward)
