"""`paclab train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import paclab
from paclab.cli import options

BUDGET = "Budget (one of)"
FOLDER = "Run folder"


def command(
    learner: Annotated[
        str | None,
        Argument(
            metavar="[LEARNER]",
            help="dqn (the default), neural, cbr, table, evolve or FILE.py:NAME.",
        ),
    ] = None,
    game: options.GameName = None,
    ghosts: options.Ghosts = None,
    maze: options.MazeName = None,
    rule: options.RuleChanges = None,
    env: options.EnvName = None,
    features: options.FeaturesName = None,
    reward: Annotated[
        str | None,
        Option(metavar="NAME|FILE.py:NAME", help="score, survival, paper, ancestor or your own."),
    ] = None,
    preset: options.PresetName = None,
    settings: options.SettingChanges = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="A TOML file of settings; options override it.")
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="AGENT", help="Start from a trained agent.")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="One seed gives one agent. By default 0.")
    ] = None,
    decisions: Annotated[
        int | None, Option(metavar="N", help="Choices of a direction.", rich_help_panel=BUDGET)
    ] = None,
    episodes: Annotated[
        int | None, Option(metavar="N", help="Whole games.", rich_help_panel=BUDGET)
    ] = None,
    seconds: Annotated[
        float | None, Option(metavar="S", help="CPU seconds.", rich_help_panel=BUDGET)
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="By default a new folder in runs/.", rich_help_panel=FOLDER),
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on with a stopped run.", rich_help_panel=FOLDER)
    ] = False,
    overwrite: Annotated[bool, options.overwriting("run", FOLDER)] = False,
    test_games: Annotated[
        int | None, Option(metavar="N", help="Games in the closing evaluation. By default 1000.")
    ] = None,
    jobs: options.Jobs = None,
    as_json: options.AsJson = False,
) -> None:
    """Train a bot, save it in a run folder and judge it on fresh games.

    Several mazes or teams, as in --maze A,B,random --ghosts legacy,territory, make a mixture.
    """
    agent = paclab.train(
        learner,
        seed=seed,
        preset=preset,
        settings=options.assignments(settings),
        features=features,
        reward=reward,
        decisions=decisions,
        episodes=episodes,
        seconds=seconds,
        start=start,
        config=config,
        test_games=test_games,
        out=out,
        resume=resume,
        overwrite=overwrite,
        jobs=jobs,
        **options.setup_options(game, ghosts, maze, rule, env),
    )
    options.print_result(agent.run, as_json)
