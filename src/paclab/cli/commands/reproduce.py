"""`paclab reproduce`."""

from typing import Annotated

from typer import Argument, Option

import paclab
from paclab.cli import options, study_options


def command(
    publication: Annotated[str, Argument(metavar="thesis|paper", help="Whose experiments.")],
    quick: Annotated[
        bool, Option("--quick", help="A small version, which only shows that all works.")
    ] = False,
    out: study_options.Out = None,
    seeds: study_options.Seeds = None,
    overwrite: study_options.Overwrite = False,
    jobs: options.Jobs = None,
    scheduler: study_options.Scheduler = None,
    as_json: options.AsJson = False,
) -> None:
    """Repeat a publication's experiments, and report our figures beside its own."""
    study = paclab.reproduce(
        publication,
        quick=quick,
        seeds=seeds,
        out=out,
        overwrite=overwrite,
        jobs=jobs,
        scheduler=scheduler,
    )
    options.print_result(study, as_json)
