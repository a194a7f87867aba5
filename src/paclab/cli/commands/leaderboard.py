"""`paclab leaderboard`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import paclab
from paclab.cli import options, study_options


def command(
    agents: Annotated[
        list[str] | None, Argument(metavar="[AGENT]...", help="Your own, to rank among the others.")
    ] = None,
    game: Annotated[
        list[str] | None, Option("--game", metavar="GAME", help="Only this game. May be repeated.")
    ] = None,
    ghosts: study_options.Teams = None,
    without: Annotated[
        list[str] | None, Option(metavar="AGENT", help="Leave out these built-in agents, or tas.")
    ] = None,
    games: options.Games = 200,
    search_games: Annotated[
        int, Option(metavar="N", help="Games for tas, and wherever either side searches.")
    ] = 3,
    tas_seconds: Annotated[float, Option(metavar="S", help="CPU seconds a game for tas.")] = 10.0,
    timeout: study_options.Timeout = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    out: Annotated[Path, Option(metavar="DIR", help="For the page and its CSV files.")] = Path(
        "runs/leaderboard"
    ),
    overwrite: Annotated[bool, options.overwriting("leaderboard")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Rank the built-in agents and your own, on every game and against every team."""
    play = partial(
        paclab.leaderboard,
        *(agents or ()),
        game=game,
        ghosts=ghosts,
        without=without or (),
        timeout=timeout,
        games=games,
        search_games=search_games,
        tas_seconds=tas_seconds,
        seed=seed,
        jobs=jobs,
        out=out,
        overwrite=overwrite,
        progress=True,
    )
    study_options.print_contest(play, as_json)
