"""Options that `sweep`, `tune` and `reproduce` share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
