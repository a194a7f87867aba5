"""`paclab eval`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import paclab
from paclab.cli import options


def command(
    agent: options.AgentName,
    games: options.Games = 100,
    game: options.GameName = None,
    ghosts: options.Ghosts = None,
    maze: options.MazeName = None,
    rule: options.RuleChanges = None,
    preset: options.PresetName = None,
    settings: options.SettingChanges = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Write one row a game.")
    ] = None,
    save: Annotated[
        str | None, Option(metavar="best|worst|all", help="Save these games as replays.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The folder for --save. By default replays/.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Play whole games with an agent and report its scores."""
    options.check_csv(csv)
    evaluation = paclab.evaluate(
        agent,
        games=games,
        seed=seed,
        jobs=jobs,
        preset=preset,
        settings=options.assignments(settings),
        save=save,
        out=out,
        progress=True,
        **options.setup_options(game, ghosts, maze, rule),
    )
    try:  # neither a closed pipe nor a full disk may cost both results
        if csv is not None:
            evaluation.to_csv(csv)
    finally:
        options.print_result(evaluation, as_json)
