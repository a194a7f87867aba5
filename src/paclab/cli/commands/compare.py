"""`paclab compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import paclab
from paclab.cli import options


def command(
    agents: Annotated[
        list[str], Argument(metavar="AGENT...", help="Whatever `paclab eval` takes; or bots/*.py.")
    ],
    games: options.Games = 100,
    game: options.GameName = None,
    ghosts: Annotated[
        list[str] | None,
        Option(
            metavar="TEAM",
            help="A team, several with commas between, or `all`. May be repeated.",
            rich_help_panel=options.PLAYED,
        ),
    ] = None,
    maze: options.MazeName = None,
    rule: options.RuleChanges = None,
    seed: options.Seed = 0,
    timeout: Annotated[
        float | None,
        Option(metavar="S", help="Seconds that a Python bot may take to import, and for a game."),
    ] = None,
    jobs: options.Jobs = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write a report with plots, and CSV files.")
    ] = None,
    overwrite: Annotated[bool, options.overwriting("comparison")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Let several agents play the same games, and rank them."""
    comparison = paclab.compare(
        *agents,
        games=games,
        seed=seed,
        game=game,
        ghosts=ghosts,
        maze=maze,
        rules=options.assignments(rule),
        timeout=timeout,
        jobs=jobs,
        out=out,
        overwrite=overwrite,
        progress=True,
    )
    options.print_result(comparison, as_json)
