"""An agent's episodes of a Gymnasium environment."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any

from paclab.agents.agent import Agent
from paclab.errors import PaclabError
from paclab.games.dice import EVALUATION, MAX_SEED
from paclab.games.environment import EnvSetup
from paclab.games.environment_episode import Episode
from paclab.settings import whole_number


def play_episodes(
    agent: Agent, setup: EnvSetup, seed: int, indices: Iterable[int]
) -> Iterator[tuple[float, int]]:
    """The return and the length of each of these episodes of a seed."""
    with setup.opened() as env:
        episode = Episode(setup, env)
        for index in indices:
            play_episode(agent, episode, seed, index)
            yield episode.score, len(episode.actions)


def observation_after(agent: Agent, setup: EnvSetup, seed: int, index: int, steps: int) -> Any:
    """What the agent sees after so many steps of an episode, or at its end."""
    seen = None
    with setup.opened() as env:
        episode = Episode(setup, env)

        def keep() -> None:
            nonlocal seen
            if len(episode.actions) <= steps:
                seen = copy.deepcopy(episode.raw_observation)

        episode.on_step = keep
        play_episode(agent, episode, seed, index)
    return seen


def play_episode(agent: Any, episode: Episode, seed: int, index: int) -> None:
    """Play episode `index` of a seed to its end, with an agent that has `play_episode`."""
    if not hasattr(agent, "play_episode"):
        raise PaclabError(
            f"{agent.name} plays only Pac-Man. {episode.setup.env} is played by `random`, and by "
            f"a cbr or table agent from `paclab train cbr --env ...`"
        )
    seed, index = whole_number("seed", seed, 0, MAX_SEED), whole_number("index", index, 0, MAX_SEED)
    episode.reset(seed, EVALUATION, index)
    agent.play_episode(episode)
