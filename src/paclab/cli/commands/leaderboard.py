"""`paclab leaderboard`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import paclab
from paclab.cli import options


def command(
    games: options.Games = 200,
    search_games: Annotated[
        int, Option(metavar="N", help="Games for mcts, champion and tas.")
    ] = 20,
    tas_seconds: Annotated[float, Option(metavar="S", help="CPU seconds a game for tas.")] = 10.0,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    out: Annotated[Path, Option(metavar="DIR", help="For the page and its CSV files.")] = Path(
        "runs/leaderboard"
    ),
    overwrite: Annotated[bool, options.overwriting("leaderboard")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Rank every built-in agent on both games, against every team."""
    board = paclab.leaderboard(
        games=games,
        search_games=search_games,
        tas_seconds=tas_seconds,
        seed=seed,
        jobs=jobs,
        out=out,
        overwrite=overwrite,
        progress=True,
    )
    options.print_result(board, as_json)
