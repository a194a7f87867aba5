"""`paclab.evaluate`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from paclab.agents.agent import Agent
from paclab.agents.loading import AgentLike, load
from paclab.errors import PaclabError, pick
from paclab.files import PathLike
from paclab.games.environment import EnvSetup
from paclab.games.setup import Setup, SetupOptions, check_options
from paclab.outputs import add_file, file_stem
from paclab.runs.evaluation import MAX_GAMES, OnProgress, must_be_timed, run_evaluation
from paclab.runs.isolation import checked_timeout, isolated, runs_files
from paclab.runs.replay import REPLAYS
from paclab.runs.results import Evaluation
from paclab.runs.scored import evaluated_game
from paclab.runs.sides import split_settings
from paclab.settings import whole_number
from paclab.view.progress import show_progress

DEFAULT_GAMES = 100
SAVED_RANKS = {"best": slice(1), "worst": slice(-1, None), "all": slice(None)}
MAPPED_GAMES = 1000
"""The map of deaths shows at most so many games, the first ones."""


def evaluate(
    agent: AgentLike,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    jobs: int | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    features: Any = None,
    kind: Any = None,
    emulator: bool = False,
    timeout: float | None = None,
    record: bool = False,
    save: str | None = None,
    out: PathLike | None = None,
    progress: bool = False,
    **options: Unpack[SetupOptions],
) -> Evaluation:
    """Play whole games and report their raw scores.

    `agent`, `features` and `kind` are as `load` takes them. `game`, `ghosts`, `maze` and `rules`,
    or `env`, say what is played; a trained agent defaults to what it learnt. `emulator` plays the
    real Atari cartridge. Game `i` depends only on `seed` and `i`, and is never a training game.
    `jobs` threads play, by default one a core. `timeout` allows a file's code so many seconds a
    game, in place of the limit for one answer.

    `record` keeps every action. The folder `out` gets a map of the deaths. `save` writes the
    "best", the "worst" or "all" games as replays there, or else into `replays`.
    """
    games, timeout = whole_number("games", games, 1, MAX_GAMES), checked_timeout(timeout)
    save = None if save is None else pick("choice of games to save", save, SAVED_RANKS)
    folder = Path(REPLAYS if out is None else out)
    writes = save is not None or out is not None
    if writes and folder.is_file():
        raise PaclabError(f"{folder} is a file, but replays and maps need a folder")
    keeps_games = record or save == "all" or (out is not None and games <= MAPPED_GAMES)

    def work(report: OnProgress) -> Evaluation:
        from_emulator = _emulator_game(options) if emulator else options
        player, setup = resolve(agent, preset, settings, features, kind, **from_emulator)
        if (writes or record) and (emulator or isinstance(setup, EnvSetup)):
            raise PaclabError("only paclab's own games have replays: leave out --save and --out")
        if emulator:
            from paclab.runs.emulator import run_emulated

            return run_emulated(player, setup, games, seed, jobs, on_progress=report)
        if writes:
            folder.mkdir(parents=True, exist_ok=True)  # if that fails, better before the games
        timed = must_be_timed(player, timeout)
        evaluation = run_evaluation(
            player,
            setup,
            games,
            seed,
            jobs,
            record=keeps_games,
            one_by_one=timed,
            on_progress=report,
        )
        written = [] if save is None else [_save_replays(player, evaluation, save, folder)]
        written += [] if out is None else [_save_death_map(player, evaluation, folder, jobs)]
        if progress and written:
            print(f"Saved {' and '.join(written)}", file=sys.stderr)
        return evaluation

    name = str(agent) if isinstance(agent, str | Path) else getattr(agent, "name", "your bot")
    with show_progress(f"Evaluating {name}", progress) as report:
        if timeout is not None or runs_files(agent, options.get("ghosts")):
            return isolated(work, report, name=name, timeout=timeout)
        return work(report)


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


def _emulator_game(options: SetupOptions) -> SetupOptions:
    from paclab.runs.emulator import GAME

    return {**options, "game": options.get("game") or GAME}


def _save_replays(agent: Agent, evaluation: Evaluation, which: str, folder: Path) -> str:
    indices = evaluation.ranking()[SAVED_RANKS[which]].tolist()
    paths = [evaluated_game(agent, evaluation, index).save_in(folder) for index in indices]
    return str(paths[0]) if len(paths) == 1 else f"{len(paths):,} replays in {folder}"


def _save_death_map(agent: Agent, evaluation: Evaluation, folder: Path, jobs: int | None) -> str:
    from paclab.view.death_map import death_map, death_places

    games = min(evaluation.games, MAPPED_GAMES)
    if not evaluation.actions:  # there were too many games to keep
        setup, seed = evaluation.setup, evaluation.seed
        evaluation = run_evaluation(agent, setup, games, seed, jobs, record=True)
    replays = (evaluated_game(agent, evaluation, index) for index in range(games))
    places = [place for replay in replays for place in death_places(replay)]
    picture = death_map(evaluation.setup, places, f"Deaths in {games:,} games")
    stem = f"{file_stem(agent.name)}-{evaluation.setup.game}-seed{evaluation.seed}-deaths"
    return str(add_file(folder, stem, ".png", picture))
