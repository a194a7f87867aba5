"""`paclab tune`."""

from typing import Annotated

from typer import Option

import paclab
from paclab.cli import options, study_options


def command(
    file: study_options.StudyFile,
    out: study_options.Out = None,
    trials: Annotated[
        int | None, Option(metavar="N", help="Candidates to try. More go on from an earlier run.")
    ] = None,
    sampler: Annotated[
        str | None, Option(metavar="tpe|genetic|cma", help="What proposes them; by default tpe.")
    ] = None,
    seeds: study_options.Seeds = None,
    overwrite: study_options.Overwrite = False,
    jobs: options.Jobs = None,
    scheduler: study_options.Scheduler = None,
    as_json: options.AsJson = False,
) -> None:
    """Search for the best settings, and write them for `train --config`."""
    tuning = paclab.tune(
        file,
        out=out,
        trials=trials,
        sampler=sampler,
        seeds=seeds,
        overwrite=overwrite,
        jobs=jobs,
        scheduler=scheduler,
    )
    options.print_result(tuning, as_json)
