"""`paclab eval`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import paclab
from paclab.cli import options
from paclab.outputs import check_writable


def command(
    agent: options.AgentName,
    games: options.Games = 100,
    game: options.GameName = None,
    ghosts: options.Ghosts = None,
    maze: options.MazeName = None,
    rule: options.RuleChanges = None,
    env: options.EnvName = None,
    emulator: options.Emulator = False,
    features: options.FeaturesName = None,
    kind: options.KindName = None,
    preset: options.PresetName = None,
    settings: options.SettingChanges = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    timeout: Annotated[
        float | None,
        Option(metavar="S", help="Seconds a game for a file's code, in place of 20 an answer."),
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Write one row a game.")
    ] = None,
    save: Annotated[
        str | None, Option(metavar="best|worst|all", help="Save these games as replays.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="For a map of the deaths, and for --save.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file --csv.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Play whole games with an agent and report its scores."""
    if csv is not None:
        check_writable(csv)
    evaluation = paclab.evaluate(
        agent,
        games=games,
        seed=seed,
        jobs=jobs,
        preset=preset,
        settings=options.assignments(settings),
        features=features,
        kind=kind,
        emulator=emulator,
        timeout=timeout,
        save=save,
        out=out,
        progress=True,
        **options.setup_options(game, ghosts, maze, rule, env),
    )
    try:  # neither a closed pipe nor a full disk may cost both results
        if csv is not None:
            evaluation.to_csv(csv, overwrite)
    finally:
        options.print_result(evaluation, as_json)
