"""`paclab sweep`."""

import paclab
from paclab.cli import options, study_options


def command(
    file: study_options.StudyFile,
    out: study_options.Out = None,
    seeds: study_options.Seeds = None,
    overwrite: study_options.Overwrite = False,
    jobs: options.Jobs = None,
    scheduler: study_options.Scheduler = None,
    as_json: options.AsJson = False,
) -> None:
    """Train with many settings, several seeds each, and write a report."""
    study = paclab.sweep(
        file, out=out, seeds=seeds, overwrite=overwrite, jobs=jobs, scheduler=scheduler
    )
    options.print_result(study, as_json)
