"""`paclab compare`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import paclab
from paclab.cli import options, study_options


def command(
    agents: Annotated[
        list[str], Argument(metavar="AGENT...", help="Whatever `paclab eval` takes; or bots/*.py.")
    ],
    games: options.Games = 100,
    game: options.GameName = None,
    ghosts: study_options.Teams = None,
    maze: options.MazeName = None,
    rule: options.RuleChanges = None,
    env: options.EnvName = None,
    seed: options.Seed = 0,
    timeout: study_options.Timeout = None,
    forbid_built_in: Annotated[
        bool, Option("--forbid-built-in", help="No rank for a bot that asks a built-in agent.")
    ] = False,
    jobs: options.Jobs = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write a report with plots, and CSV files.")
    ] = None,
    save: Annotated[
        bool, Option("--save", help="Also write a page for each bot, with its games, into --out.")
    ] = False,
    overwrite: Annotated[bool, options.overwriting("comparison")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Let several agents play the same games, and rank them; with several teams, both sides."""
    play = partial(
        paclab.compare,
        *agents,
        games=games,
        seed=seed,
        game=game,
        ghosts=ghosts,
        maze=maze,
        rules=options.assignments(rule),
        env=env,
        timeout=timeout,
        forbid_built_in=forbid_built_in,
        jobs=jobs,
        out=out,
        save=save,
        overwrite=overwrite,
        progress=True,
    )
    study_options.print_contest(play, as_json)
