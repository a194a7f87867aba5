"""Linear Q-learning in plain Python, with its own features and its own reward.

python examples/q_learner.py
"""

import random

import paclab

LEARNING_RATE = 0.01
DISCOUNT = 0.8
EXPLORATION = 0.05
DEATH_COST = 500
TRAINING_SEED, TEST_SEED = 1, 0  # different, so that no test game was trained on


def features(game):
    """For each open direction, some numbers from 0 to 1 about the tile that it leads to."""
    hunters = [ghost.position for ghost in game.ghosts if not ghost.edible]
    prey = [ghost.position for ghost in game.ghosts if ghost.edible]
    towards_pill = game.towards(game.nearest_pill)

    def nearness(tile, ghosts):
        return max((1 / (1 + game.distance(ghost, tile)) for ghost in ghosts), default=0.0)

    return {
        action: {
            "bias": 1.0,
            "towards a pill": float(action == towards_pill),
            "near a hunter": nearness(tile, hunters),
            "beside a hunter": float(nearness(tile, hunters) > 1 / 4),
            "near prey": nearness(tile, prey),
        }
        for action, tile in game.neighbours().items()
    }


class QLearner:
    def __init__(self):
        self.weights = {}

    def value(self, inputs):
        return sum(self.weights.get(name, 0.0) * number for name, number in inputs.items())

    def best(self, options):
        return max(options, key=lambda action: self.value(options[action]))

    def act(self, view):
        """This method is all that makes it a bot."""
        return self.best(features(view))

    def learn(self, game, dice):
        """Play one game, and after each move nudge its value towards what followed."""
        options = features(game)
        while not game.over:
            exploring = dice.random() < EXPLORATION
            action = dice.choice(list(options)) if exploring else self.best(options)
            inputs, deaths = options[action], game.deaths
            target = game.move(action)
            options = {} if game.over else features(game)
            if game.deaths > deaths:
                target = -DEATH_COST
            elif options:
                target += DISCOUNT * self.value(options[self.best(options)])
            error = target - self.value(inputs)
            for name, number in inputs.items():
                self.weights[name] = self.weights.get(name, 0.0) + LEARNING_RATE * error * number


def train(episodes=50):
    learner, dice = QLearner(), random.Random(TRAINING_SEED)
    for episode in range(episodes):
        learner.learn(paclab.Game("mspacman", seed=TRAINING_SEED, index=episode), dice)
    return learner


if __name__ == "__main__":
    learner = train()
    for name, weight in learner.weights.items():
        print(f"{name:>16} {weight:8.1f}")
    print(paclab.evaluate(learner, game="mspacman", seed=TEST_SEED))
