"""Minimax with alpha-beta pruning: the best move if the ghosts nearby do their worst.

paclab eval examples/minimax_bot.py --game mspacman --set depth=8
"""

import itertools
import math

import paclab

DISCOUNT = 0.9
DEATH_COST = 5000


@paclab.fast
def bot(view, depth=6):
    def her_turn(game, moves, earned, alpha, beta):
        if moves == depth or game.over:
            return earned - min(game.distance(game.pacman.position, game.nearest_pill), 50) / 10
        best = -math.inf
        for action in game.legal_actions:
            best = max(best, ghosts_turn(game, action, moves, earned, max(alpha, best), beta))
            if best >= beta:
                break
        return best

    def ghosts_turn(game, action, moves, earned, alpha, beta):
        """One tick. In Ms. Pac-Man a move lasts several, and ghosts may turn on any of them."""
        worst = math.inf
        for turns in itertools.product(*choices(game, reach=2 * (depth - moves))):
            future = game.copy()
            total = earned + DISCOUNT**moves * future.step(action, ghosts=turns)
            if future.deaths > game.deaths:
                value = total - DISCOUNT**moves * DEATH_COST
            elif future.at_decision or future.over:
                value = her_turn(future, moves + 1, total, alpha, min(beta, worst))
            else:
                value = ghosts_turn(future, action, moves, total, alpha, min(beta, worst))
            worst = min(worst, value)
            if worst <= alpha:
                break
        return worst

    game = view.simulate()
    return {way: ghosts_turn(game, way, 0, 0.0, -math.inf, math.inf) for way in view.legal_actions}


def choices(game, reach):
    """For each ghost, the turns to try. Only the nearest two that could catch her have several."""
    away = [game.distance(ghost.position, game.pacman.position) for ghost in game.ghosts]
    reach = min([reach, *sorted(away)[1:2]])
    return [
        (game.ghost_options(number) if tiles <= reach else ()) or [None]
        for number, tiles in enumerate(away)
    ]
