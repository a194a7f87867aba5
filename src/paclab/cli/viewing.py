"""What `watch` and `play` have in common."""

import sys
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from typing import Annotated, Any

from typer import Option

SHOWN = "How it is shown"

Seed = Annotated[
    int | None, Option(metavar="N", help="The same seed gives the same games. By default 0.")
]
Index = Annotated[
    int | None, Option(metavar="I", help="Game I of the seed, as in `eval --csv`. By default 0.")
]
Terminal = Annotated[
    bool, Option("--terminal", help="In the terminal, not in a window.", rich_help_panel=SHOWN)
]
Speed = Annotated[
    float, Option(metavar="X", help="Times the game's true speed.", rich_help_panel=SHOWN)
]


def showing(as_json: bool) -> AbstractContextManager[Any]:
    """With `--json`, a game in the terminal goes to standard error."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()
