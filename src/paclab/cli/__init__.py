"""The `paclab` command: parsing and printing, no logic.

Each module in `commands` is one command. They import the rest of paclab only when they run.
"""

import os
import pkgutil
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from paclab.cli import commands
from paclab.errors import PaclabError
from paclab.version import __version__

MISTAKE, INTERRUPTED = 2, 130

app = typer.Typer(
    help="Train, compare and watch Pac-Man bots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def main() -> None:
    app(prog_name="paclab")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"paclab {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    # paclab has no use for BLAS, whose idle threads would burn CPU time at start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _without_traceback(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        try:
            command(*args, **kwargs)
        except BrokenPipeError:
            raise  # the reader has seen enough; Typer ends quietly
        except (PaclabError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            raise typer.Exit(MISTAKE) from None
        except KeyboardInterrupt as interrupt:
            print(f"Stopped. {interrupt}".rstrip(), file=sys.stderr)
            raise typer.Exit(INTERRUPTED) from None

    return run


for _module in pkgutil.iter_modules(commands.__path__):
    _command = import_module(f"{commands.__name__}.{_module.name}").command
    app.command(_module.name)(_without_traceback(_command))
