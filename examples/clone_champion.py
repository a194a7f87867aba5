"""Imitation learning: clone `champion` from its replays, with NumPy and SciPy alone.

python examples/clone_champion.py

A small network scores each open direction from `dqn`'s features, and is fitted to give the
teacher's choice the highest score.
"""

import argparse
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

import paclab

HIDDEN, WEIGHT_DECAY, ITERATIONS = 16, 1e-4, 150
TEST_SEED = 2027


def demonstrations(teacher, games, rules):
    """[move, direction, feature], and the direction that the teacher took."""
    seen, taken = [], []
    for index in range(games):
        with TemporaryDirectory() as folder:
            out = f"{folder}/game.json"
            replay = paclab.watch(teacher, game="mspacman", rules=rules, index=index, out=out)
        transitions = replay.transitions("features")
        seen.append(transitions["observations"])
        taken.append(transitions["actions"])
    seen, taken = np.concatenate(seen), np.concatenate(taken)
    moved = seen[np.arange(len(seen)), taken].any(axis=1)  # a wall's features are all zero
    return seen[moved], taken[moved]


def scores(weights, seen):
    """For each direction, and the hidden layer behind them."""
    first, second = weights[:-HIDDEN].reshape(-1, HIDDEN), weights[-HIDDEN:]
    hidden = np.tanh(seen @ first)
    return np.where(seen.any(axis=-1), hidden @ second, -np.inf), hidden


def loss_and_gradient(weights, seen, taken):
    """Cross-entropy of the teacher's choices."""
    chosen = np.arange(len(taken)), taken
    values, hidden = scores(weights, seen)
    log_chances = log_softmax(values, axis=1)
    error = np.exp(log_chances)
    error[chosen] -= 1
    inner = error[..., None] * weights[-HIDDEN:] * (1 - hidden**2)
    parts = np.tensordot(seen, inner, ((0, 1), (0, 1))), np.tensordot(error, hidden, 2)
    gradient = np.concatenate([part.ravel() for part in parts]) / len(taken)
    loss = -log_chances[chosen].mean() + WEIGHT_DECAY * weights @ weights / 2
    return loss, gradient + WEIGHT_DECAY * weights


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--teacher", default="champion")
    parser.add_argument("--lessons", type=int, default=4, help="games of the teacher")
    parser.add_argument("--levels", type=int, default=4, help="in each of them")
    parser.add_argument("--games", type=int, default=50, help="games to evaluate on")
    arguments = parser.parse_args()

    rules = {"levels": arguments.levels}
    seen, taken = demonstrations(arguments.teacher, arguments.lessons, rules)
    start = np.random.default_rng(0).normal(0, 0.1, (seen.shape[-1] + 1) * HIDDEN)
    options = {"maxiter": ITERATIONS}
    weights = minimize(loss_and_gradient, start, (seen, taken), "L-BFGS-B", True, options=options).x
    agreement = np.mean(scores(weights, seen)[0].argmax(axis=1) == taken)
    print(
        f"The clone agrees with {agreement:.0%} of the {len(taken):,} moves that it learnt from.\n"
    )

    def clone(view):
        return scores(weights, view.observe("features"))[0].argmax()

    for bot in (clone, "nearest-pill"):
        games = {"games": arguments.games, "seed": TEST_SEED}
        print(paclab.evaluate(bot, game="mspacman", **games), end="\n\n")


if __name__ == "__main__":
    main()
