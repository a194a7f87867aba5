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
    seeds: study_options.Seeds = None,
    jobs: options.Jobs = None,
    scheduler: study_options.Scheduler = None,
    as_json: options.AsJson = False,
) -> None:
    """Search for the best settings, and write them for `train --config`."""
    tuning = paclab.tune(file, out=out, trials=trials, seeds=seeds, jobs=jobs, scheduler=scheduler)
    options.print_result(tuning, as_json)
