"""`paclab tas`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import paclab
from paclab.cli import options


def command(
    out: Annotated[
        Path | None, Option(metavar="REPLAY", help="By default a new file in replays/.")
    ] = None,
    seconds: Annotated[float, Option(metavar="S", help="CPU seconds to search for.")] = 10.0,
    game: options.GameName = None,
    ghosts: options.Ghosts = None,
    maze: options.MazeName = None,
    rule: options.RuleChanges = None,
    seed: options.Seed = 0,
    index: Annotated[int, Option(metavar="I", help="Which game of the seed.")] = 0,
    guide: Annotated[
        str | None, Option(metavar="AGENT", help="A dqn agent, in place of the shipped one.")
    ] = None,
    overwrite: Annotated[bool, options.overwriting("replay")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Search a speedrun's real future for its fastest win, and save it as a replay."""
    from paclab.api.replays import summary
    from paclab.runs.replay import REPLAYS

    replay = paclab.tas(
        seconds=seconds,
        seed=seed,
        index=index,
        guide=guide,
        out=out,
        overwrite=overwrite,
        progress=True,
        **options.setup_options(game, ghosts, maze, rule),
    )
    path = out or replay.save_in(REPLAYS)
    if as_json:
        print(options.json_text(summary(replay) | {"replay": str(path)}))
    else:
        print(f"{replay}\nSaved as {path}")
