"""Options that the commands of studies share, and printing what a stopped one had finished."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from paclab.cli import options

StudyFile = Annotated[Path, Argument(metavar="FILE.toml", help="See examples/ for one.")]
Out = Annotated[
    Path | None,
    Option(
        "--out",
        metavar="DIR",
        help="For trials and report; by default in runs/. Trials in it are not run again.",
    ),
]
Seeds = Annotated[
    int | None, Option("--seeds", metavar="N", help="Training seeds for each variant.")
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="tcp://HOST:PORT", help="Run the trials on a Dask cluster."),
]
Overwrite = Annotated[bool, options.overwriting("files that you have edited")]
Teams = Annotated[
    list[str] | None,
    Option(
        "--ghosts",
        metavar="TEAM",
        help="A team or FILE.py:NAME, several with commas between, or `all`. May be repeated.",
        rich_help_panel=options.PLAYED,
    ),
]
Timeout = Annotated[
    float | None,
    Option(
        "--timeout",
        metavar="S",
        help="Seconds that Python code may take to import, and for a game. By default each answer "
        "has a generous limit.",
    ),
]


def print_contest(play: Callable[[], Any], as_json: bool) -> None:
    """Print a contest's results, and after Ctrl-C those that were finished."""
    try:
        options.print_result(play(), as_json)
    except KeyboardInterrupt as interrupt:
        if hasattr(interrupt, "result"):
            options.print_result(interrupt.result, as_json)
        raise
