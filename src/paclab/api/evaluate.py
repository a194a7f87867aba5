"""`paclab.evaluate`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from paclab.agents.agent import Agent
from paclab.agents.loading import AgentLike, load
from paclab.api.replays import evaluated_game
from paclab.errors import PaclabError, pick
from paclab.files import PathLike
from paclab.games.setup import Setup, SetupOptions, check_options
from paclab.runs.evaluation import run_evaluation
from paclab.runs.replay import REPLAYS
from paclab.runs.results import Evaluation
from paclab.runs.sides import split_settings
from paclab.view.progress import show_progress

DEFAULT_GAMES = 100
SAVED_RANKS = {"best": slice(1), "worst": slice(-1, None), "all": slice(None)}


def evaluate(
    agent: AgentLike,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    jobs: int | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    record: bool = False,
    save: str | None = None,
    out: PathLike | None = None,
    progress: bool = False,
    **options: Unpack[SetupOptions],
) -> Evaluation:
    """Play whole games and report their raw scores.

    `agent` is anything that `load` takes. `game`, `ghosts`, `maze` and `rules` say what is played;
    a trained agent defaults to what it learnt. Game `i` depends only on `seed` and `i`, and is
    never a training game. `jobs` threads play, by default one a core. `record` keeps every action.
    `save` writes the "best", the "worst" or "all" games as replays into the folder `out`, by
    default `replays`.
    """
    if save is None and out is not None:
        raise PaclabError("--out is a folder for replays: add --save best, worst or all")
    save = None if save is None else pick("choice of games to save", save, SAVED_RANKS)
    folder = Path(REPLAYS if out is None else out)
    if save and folder.is_file():
        raise PaclabError(f"{folder} is a file, but replays need a folder")
    player, setup = resolve(agent, preset, settings, **options)
    if save:
        folder.mkdir(parents=True, exist_ok=True)  # if that fails, better before the games
    with show_progress(f"Evaluating {player.name}", progress) as report:
        evaluation = run_evaluation(
            player, setup, games, seed, jobs, record=record or save == "all", on_progress=report
        )
    if save:
        _save(
            player, evaluation, evaluation.ranking()[SAVED_RANKS[save]].tolist(), folder, progress
        )
    return evaluation


def resolve(
    agent: AgentLike,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    features: Any = None,
    kind: Any = None,
    **options: Unpack[SetupOptions],
) -> tuple[Agent, Setup]:
    """The agent that is meant, and the setup that it is to play. Each takes its own settings."""
    check_options(options)
    loaded = load(agent, game=options.get("game"), features=features, kind=kind)
    own, setup = split_settings(
        settings, loaded.settings_class.model_fields, loaded.setup.but(**options)
    )
    return loaded.configured(preset, own), setup


def _save(
    agent: Agent, evaluation: Evaluation, indices: list[int], folder: Path, progress: bool
) -> None:
    with show_progress("Saving replays", progress) as report:
        for done, index in enumerate(indices, 1):
            path = evaluated_game(agent, evaluation, index).save_in(folder)
            report(done / len(indices))
    if progress:
        saved = path if len(indices) == 1 else f"{len(indices):,} replays in {folder}"
        print(f"Saved {saved}", file=sys.stderr)
