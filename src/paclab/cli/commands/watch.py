"""`paclab watch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import paclab
from paclab.cli import options, viewing
from paclab.cli.viewing import SHOWN


def command(
    subject: Annotated[
        str, Argument(metavar="AGENT|REPLAY", help="Any agent that `eval` takes, or a replay file.")
    ],
    game: options.GameName = None,
    ghosts: options.Ghosts = None,
    maze: options.MazeName = None,
    rule: options.RuleChanges = None,
    env: options.EnvName = None,
    features: options.FeaturesName = None,
    kind: options.KindName = None,
    preset: options.PresetName = None,
    settings: options.SettingChanges = None,
    seed: viewing.Seed = None,
    index: viewing.Index = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE", dir_okay=False, help="Write FILE.html, FILE.gif or a replay, FILE.json."
        ),
    ] = None,
    overwrite: Annotated[bool, options.overwriting("file")] = False,
    terminal: viewing.Terminal = False,
    emulator: options.Emulator = False,
    overlay: Annotated[
        bool | None,
        Option(
            help="The bot's values and the ghosts' targets. By default off in a GIF.",
            rich_help_panel=SHOWN,
        ),
    ] = None,
    speed: viewing.Speed = 1,
    start: Annotated[
        int, Option(metavar="TICK", help="Begin at this tick.", rich_help_panel=SHOWN)
    ] = 0,
    stop: Annotated[
        int | None, Option(metavar="TICK", help="End a GIF at this tick.", rich_help_panel=SHOWN)
    ] = None,
    tile: Annotated[
        int | None,
        Option(
            metavar="PIXELS", help="A tile's size in a GIF. By default 14.", rich_help_panel=SHOWN
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Watch an agent's game or a replay: in a window, in the terminal, as a web page or a GIF."""
    from paclab.api.replays import summary

    with viewing.showing(as_json):
        watched = paclab.watch(
            subject,
            seed=seed,
            index=index,
            preset=preset,
            settings=options.assignments(settings),
            features=features,
            kind=kind,
            out=out,
            overwrite=overwrite,
            terminal=terminal,
            emulator=emulator,
            overlay=overlay,
            speed=speed,
            start=start,
            stop=stop,
            tile=tile,
            progress=True,
            **options.setup_options(game, ghosts, maze, rule, env),
        )
    if as_json and isinstance(watched, paclab.Replay):
        print(options.json_text(summary(watched)))
    else:
        options.print_result(watched, as_json)
