"""A bot that tries each direction in a few imagined futures, and takes the one that went best.

paclab eval examples/lookahead_bot.py --game mspacman --games 10
"""

FUTURES = 4
MOVES_AHEAD = 10
DISCOUNT = 0.95
DEATH_COST = 2000


def bot(view):
    towards_pill = view.towards(view.nearest_pill)

    def worth(action):
        best = max(play_out(view, action) for _ in range(FUTURES))
        return best + (action == towards_pill)  # where nothing is in reach, head for a pill

    return max(view.legal_actions, key=worth)


def play_out(view, action):
    """Take an action, wander on without turning back, and add up what that earns."""
    game = view.simulate()
    total = 0.0
    for move in range(MOVES_AHEAD):
        total += DISCOUNT**move * game.move(action)
        if game.deaths > view.deaths:
            return total - DISCOUNT**move * DEATH_COST
        if game.over:
            break
        back = (action + 2) % 4
        action = view.random.choice([way for way in game.legal_actions if way != back] or [back])
    return total
