"""`paclab.evaluate`."""

from collections.abc import Mapping
from typing import Any, Unpack

from paclab.agents.agent import Agent
from paclab.agents.loading import AgentLike, load
from paclab.games.setup import Setup, SetupOptions
from paclab.runs.evaluation import run_evaluation
from paclab.runs.results import Evaluation
from paclab.view.progress import show_progress

DEFAULT_GAMES = 100


def evaluate(
    agent: AgentLike,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    jobs: int | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    record: bool = False,
    progress: bool = False,
    **options: Unpack[SetupOptions],
) -> Evaluation:
    """Play whole games and report their raw scores.

    `agent` is anything that `load` takes. `game`, `ghosts`, `maze` and `rules` say what is played;
    a trained agent defaults to what it learnt. Game `i` depends only on `seed` and `i`, and is
    never a training game. `jobs` threads play, by default one a core. `record` keeps every action.
    """
    player, setup = resolve(agent, preset, settings, **options)
    with show_progress(f"Evaluating {player.name}", progress) as report:
        return run_evaluation(player, setup, games, seed, jobs, record=record, on_progress=report)


def resolve(
    agent: AgentLike,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    **options: Unpack[SetupOptions],
) -> tuple[Agent, Setup]:
    """The agent that is meant, and the setup that it is to play."""
    loaded = load(agent, game=options.get("game"), preset=preset, settings=settings)
    return loaded, loaded.setup.but(**options)
