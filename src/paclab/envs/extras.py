"""`paclab.parallel_env` and `paclab.sb3_env`, whose libraries need not be installed."""

from typing import TYPE_CHECKING, Any

from paclab.errors import PaclabError
from paclab.extras import import_extra

if TYPE_CHECKING:
    from paclab.envs.parallel import PacmanParallelEnv
    from paclab.envs.sb3 import PacmanVecEnv


def parallel_env(game: str | None = None, **options: Any) -> "PacmanParallelEnv":
    """A PettingZoo environment, whose agents are `pacman`, `ghost_0`, `ghost_1` and so on.

    `ghosts=TEAM` leaves the ghosts to that team, and `pacman=AGENT` leaves her to that agent. The
    other keywords are those of the Gymnasium environments, but `step` is by default "tick".
    """
    import_extra("pettingzoo", "pettingzoo", "parallel_env")
    from paclab.envs.parallel import PacmanParallelEnv

    return PacmanParallelEnv(game, **options)


def sb3_env(
    game: str | None = None, num_envs: int = 1, *, seed: int | None = None, **options: Any
) -> "PacmanVecEnv":
    """The compiled vector environment as a `VecEnv` of Stable-Baselines3. It takes its keywords."""
    try:
        from paclab.envs.sb3 import PacmanVecEnv
    except ModuleNotFoundError as error:
        raise PaclabError(f"sb3_env needs {error.name}: pip install stable-baselines3") from None
    return PacmanVecEnv(game, num_envs, seed, **options)
