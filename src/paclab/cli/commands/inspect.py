"""`paclab inspect`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import paclab
from paclab.cli import options
from paclab.errors import PaclabError
from paclab.outputs import check_writable

POSITION = "Ask a case base about a position"


def command(
    agent: options.AgentName,
    top: Annotated[int, Option(metavar="N", help="How many of the most used cases to show.")] = 5,
    csv: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Write one row a case.")
    ] = None,
    tick: Annotated[
        int | None,
        Option(
            metavar="T",
            min=0,
            help="Show what it retrieves and advises after T ticks of its own game.",
            rich_help_panel=POSITION,
        ),
    ] = None,
    index: Annotated[
        int, Option(metavar="I", help="Which game of the seed.", rich_help_panel=POSITION)
    ] = 0,
    replay: Annotated[
        Path | None,
        Option(metavar="FILE", help="Take the tick from this replay.", rich_help_panel=POSITION),
    ] = None,
    game: options.GameName = None,
    ghosts: options.Ghosts = None,
    maze: options.MazeName = None,
    rule: options.RuleChanges = None,
    env: options.EnvName = None,
    features: options.FeaturesName = None,
    kind: options.KindName = None,
    seed: options.Seed = 0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file --csv.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Show an agent's kind, settings and origin, and look into a case base."""
    if csv is not None:
        check_writable(csv)
    names_a_game = bool(ghosts or maze or rule or seed or index)
    if tick is None and (replay or names_a_game):
        raise PaclabError("those options choose a position: say which tick with --tick")
    if replay and names_a_game:
        raise PaclabError("a replay has its own ghosts, maze, rules, seed and index: omit them")
    recorded = None if replay is None else paclab.Replay.load(replay).game(tick)
    if recorded is not None:
        game = game or recorded.setup.game
    inspection = paclab.inspect(agent, game=game, top=top, features=features, kind=kind, env=env)
    result: object = inspection
    if recorded is not None:
        result = inspection.advice(recorded)
    elif tick is not None:
        setup = inspection.agent.setup.but(**options.setup_options(game, ghosts, maze, rule))
        result = inspection.advice(inspection.position(tick, setup, seed, index))
    if csv is not None:
        inspection.to_csv(csv, overwrite)
    options.print_result(result, as_json)
