"""`paclab play`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import paclab
from paclab.cli import options, viewing


def command(
    game: options.GameName = None,
    ghosts: options.Ghosts = None,
    maze: options.MazeName = None,
    rule: options.RuleChanges = None,
    seed: viewing.Seed = None,
    index: viewing.Index = None,
    replay: Annotated[
        Path | None,
        Option("--from", metavar="REPLAY", help="Play on from a replay, which may be edited."),
    ] = None,
    start: Annotated[
        int | None, Option(metavar="TICK", help="With --from: from this tick, not from its end.")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="AGENT", help="A bot to measure yourself against. May be repeated."),
    ] = None,
    name: Annotated[str, Option("--name", metavar="NAME", help="Yours, for the replay.")] = "human",
    out: Annotated[
        Path | None, Option(metavar="REPLAY", help="Save the best of your tries.")
    ] = None,
    overwrite: Annotated[bool, options.overwriting("replay")] = False,
    terminal: viewing.Terminal = False,
    speed: viewing.Speed = 1,
    as_json: options.AsJson = False,
) -> None:
    """Play a game yourself, and see how the bots did on the same seed. H lists the keys."""
    with viewing.showing(as_json):
        standing = paclab.play(
            seed=seed,
            index=index,
            replay=replay,
            start=start,
            against=against or None,
            name=name,
            out=out,
            overwrite=overwrite,
            terminal=terminal,
            speed=speed,
            **options.setup_options(game, ghosts, maze, rule),
        )
    options.print_result(standing, as_json)
