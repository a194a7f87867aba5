"""`paclab verify`."""

from typing import Annotated

from typer import Argument, Exit

import paclab
from paclab.cli import options

NOT_VERIFIED = 1


def command(
    replay: Annotated[str, Argument(metavar="REPLAY", help="A replay file, or `record`.")],
    as_json: options.AsJson = False,
) -> None:
    """Play a replay again and confirm its result, or exit with 1."""
    verdict = paclab.verify(replay)
    options.print_result(verdict, as_json)
    if not verdict:
        raise Exit(NOT_VERIFIED)
