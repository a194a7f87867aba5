"""An agent's episodes of a Gymnasium environment."""

from collections.abc import Iterable, Iterator
from typing import Any

from paclab.agents.agent import Agent
from paclab.errors import PaclabError
from paclab.games.dice import EVALUATION
from paclab.games.environment import EnvSetup
from paclab.games.environment_episode import Episode


def play_episodes(
    agent: Agent, setup: EnvSetup, seed: int, indices: Iterable[int]
) -> Iterator[tuple[float, int]]:
    """The return and the length of each of these episodes of a seed."""
    with setup.opened() as env:
        episode = Episode(setup, env)
        for index in indices:
            play_episode(agent, episode, seed, index)
            yield episode.score, len(episode.actions)


def play_episode(agent: Any, episode: Episode, seed: int, index: int) -> None:
    """Play episode `index` of a seed to its end, with an agent that has `play_episode`."""
    if not hasattr(agent, "play_episode"):
        raise PaclabError(
            f"{agent.name} plays only Pac-Man. {episode.setup.env} is played by `random`, and by "
            f"a cbr or table agent from `paclab train cbr --env ...`"
        )
    episode.reset(seed, EVALUATION, index)
    agent.play_episode(episode)
