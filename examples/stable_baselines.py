"""Train Stable-Baselines3's PPO on Ms. Pac-Man, then evaluate it like any other bot.

pip install stable-baselines3
python examples/stable_baselines.py features    # a plain network on dqn's inputs
python examples/stable_baselines.py grid        # a convolutional network on the maze's image
"""

import argparse

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

import paclab

GAMES_AT_ONCE = 32
STEPS = {"features": 200_000, "grid": 200_000}
PACMAN_CHANNEL = 3
SIGHT = 5  # tiles in each direction


class Surroundings(BaseFeaturesExtractor):
    """Convolutions over the part of the grid around the player.

    Centring the picture on her makes what is learnt in one corner hold in every other, which saves
    most of the training that the whole picture would need.
    """

    def __init__(self, space, features_dim=128):
        super().__init__(space, features_dim)
        side = SIGHT - 1  # of what the two convolutions leave
        self.layers = nn.Sequential(
            nn.Conv2d(space.shape[0], 16, kernel_size=3),
            nn.ReLU(),
            nn.Conv2d(16, 16, kernel_size=3, stride=2),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(16 * side * side, features_dim),
            nn.ReLU(),
        )

    def forward(self, grids):
        count, _, rows, columns = grids.shape
        cell = grids[:, PACMAN_CHANNEL].flatten(1).argmax(1)[:, None, None]
        offsets = torch.arange(-SIGHT, SIGHT + 1)
        y = (cell // columns + offsets[:, None]) % rows
        x = (cell % columns + offsets) % columns
        around = grids[torch.arange(count)[:, None, None], :, y, x]
        return self.layers(around.permute(0, 3, 1, 2))


def new_model(observation, seed=0):
    envs = paclab.sb3_env("mspacman", GAMES_AT_ONCE, observation=observation, seed=seed)
    is_grid = observation == "grid"
    return PPO(
        "CnnPolicy" if is_grid else "MlpPolicy",
        VecNormalize(envs, norm_obs=False, gamma=0.95),  # points are too large to learn from raw
        policy_kwargs={"features_extractor_class": Surroundings} if is_grid else {},
        n_steps=64,
        batch_size=256,
        n_epochs=3,
        gamma=0.95,
        gae_lambda=0.9,
        learning_rate=1e-3,
        ent_coef=0.01,
        seed=seed,
        device="cpu",
    )


def as_bot(model, observation):
    def ppo(view):
        """Draw from the policy: always taking its likeliest action can loop for ever."""
        tensor, _ = model.policy.obs_to_tensor(view.observe(observation))
        with torch.no_grad():
            chances = model.policy.get_distribution(tensor).distribution.probs[0]
        return view.random.choices(list(paclab.Action), chances.tolist())[0]

    return ppo


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("observation", choices=STEPS, nargs="?", default="features")
    parser.add_argument("--steps", type=int, help="moves to train for")
    parser.add_argument("--games", type=int, default=100, help="games to evaluate on")
    arguments = parser.parse_args()

    torch.set_num_threads(1)  # the networks are too small to gain from more
    model = new_model(arguments.observation)
    model.learn(arguments.steps or STEPS[arguments.observation])
    for bot in (as_bot(model, arguments.observation), "random-forward"):
        print(paclab.evaluate(bot, game="mspacman", games=arguments.games), end="\n\n")


if __name__ == "__main__":
    main()
