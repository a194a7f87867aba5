"""The `paclab` command: parsing and printing, no logic.

Each module in `commands` is one command. They import the rest of paclab only when they run.
"""

import io
import os
import pkgutil
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from paclab.cli import commands, watchdog
from paclab.errors import PaclabError
from paclab.version import __version__

MISTAKE = 2


class _PlainFlags:
    """Typer's help would show a type, <bool>, beside options that take no value."""

    def get_params(self, context: Any) -> list[Any]:
        parameters = super().get_params(context)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters


class _Command(_PlainFlags, TyperCommand):
    pass


class _Group(_PlainFlags, TyperGroup):
    pass


app = typer.Typer(
    cls=_Group,
    help="Train, compare and watch Pac-Man bots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows has few characters, and users' names may have any.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    watchdog.start()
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
        except (PaclabError, OSError, MemoryError) as error:
            _end(MISTAKE, f"Error: {_in_words(error)}")
        except KeyboardInterrupt as interrupt:
            _end(watchdog.INTERRUPTED, watchdog.farewell(interrupt))
        except Exception:
            if not watchdog.pressed.is_set():
                raise
            # Imports and the compiler turn Ctrl-C into errors of their own.
            _end(watchdog.INTERRUPTED, watchdog.farewell(""))

    return run


def _end(status: int, message: str) -> NoReturn:
    print(message, file=sys.stderr)
    raise typer.Exit(status) from None


def _in_words(error: Exception) -> str:
    cause = str(error)
    if isinstance(error, MemoryError):
        cause = "not enough memory: choose smaller settings, fewer --games or fewer --jobs"
    elif isinstance(error, OSError) and error.filename and not error.filename2:
        cause = f"{error.filename}: {error.strerror}"
    return "\n".join([cause, *getattr(error, "__notes__", ())])


for _module in pkgutil.iter_modules(commands.__path__):
    _command = import_module(f"{commands.__name__}.{_module.name}").command
    app.command(_module.name, cls=_Command)(_without_traceback(_command))
