"""Monte Carlo tree search (UCT): try most often the moves that have gone best.

paclab eval examples/tree_search_bot.py --game mspacman --set rounds=200
"""

import math

import paclab

DISCOUNT = 0.95
DEATH_COST = 1000


class Node:
    """A sequence of moves. What the ghosts do on the way is drawn anew in each round."""

    def __init__(self):
        self.children = {}
        self.visits = 0
        self.total = 0.0

    @property
    def mean(self):
        return self.total / self.visits


@paclab.fast
def bot(view, rounds=60, depth=15, exploration=100.0):
    def choose(node, actions):
        untried = [action for action in actions if action not in node.children]
        if untried:
            return view.random.choice(untried)

        def promise(action):
            child = node.children[action]
            return child.mean + exploration * math.sqrt(math.log(node.visits) / child.visits)

        return max(actions, key=promise)

    def search(node, game, back, moves):
        actions = [way for way in game.legal_actions if way != back] or [back]
        action = choose(node, actions)
        if action not in node.children:
            node.children[action] = Node()
        child, value = node.children[action], game.move(action)
        if game.deaths > view.deaths:
            value -= DEATH_COST
        elif moves < depth and not game.over:
            value += DISCOUNT * search(child, game, (action + 2) % 4, moves + 1)
        child.visits += 1
        child.total += value
        return value

    root, towards_pill = Node(), view.towards(view.nearest_pill)
    for _ in range(rounds):
        search(root, view.simulate(), None, 1)
        root.visits += 1
    view.note(f"most tried: {max(root.children, key=lambda way: root.children[way].visits)}")
    return {way: child.mean + 3 * (way == towards_pill) for way, child in root.children.items()}
