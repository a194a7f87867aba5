"""`paclab.train`."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from paclab.agents.agent import Agent
from paclab.agents.loading import AgentLike
from paclab.api.replays import evaluated_game
from paclab.errors import PaclabError
from paclab.files import PathLike, atomic_write, blaming, write_json
from paclab.games.setup import SetupOptions, check_options
from paclab.runs.claims import locked
from paclab.runs.evaluation import job_count, run_evaluation
from paclab.runs.folder import RunFolder
from paclab.runs.interrupts import advising
from paclab.runs.results import Evaluation
from paclab.runs.spec import RunSpec, overlaid, read_request
from paclab.runs.training import Metrics, Training
from paclab.view.progress import show_progress


@dataclass(frozen=True)
class Run:
    """What a finished run leaves on its agent, as `agent.run`."""

    folder: Path
    spec: RunSpec
    decisions: int
    episodes: int
    ticks: int
    cpu_seconds: float
    metrics: list[Metrics]
    evaluation: Evaluation

    def as_dict(self) -> dict[str, Any]:
        return {
            "folder": str(self.folder),
            "recipe": self.spec.as_dict(),
            "decisions": self.decisions,
            "episodes": self.episodes,
            "ticks": self.ticks,
            "cpu_seconds": self.cpu_seconds,
            "ticks_per_cpu_second": self.ticks / self.cpu_seconds if self.cpu_seconds else None,
            "evaluation": self.evaluation.as_dict(),
        }

    def __str__(self) -> str:
        return (
            f"Trained on {self.episodes:,} games ({self.decisions:,} decisions) "
            f"in {self.cpu_seconds:,.1f} CPU seconds. On fresh games:\n{self.evaluation}"
        )


def train(
    learner: str | None = None,
    *,
    seed: int | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    decisions: int | None = None,
    episodes: int | None = None,
    seconds: float | None = None,
    start: AgentLike | None = None,
    config: PathLike | None = None,
    test_games: int | None = None,
    out: PathLike | None = None,
    resume: bool = False,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: bool = True,
    **options: Unpack[SetupOptions],
) -> Agent:
    """Train an agent (`dqn` by default), write its run folder and return it.

    `game`, `ghosts`, `maze` and `rules` say what is learnt. The budget is one of `decisions`,
    `episodes` and `seconds`. `start` is a trained agent to go on from. `config` is a TOML file
    with the same keys, which the keywords override.

    The folder is `out`, or a new one under `runs/`. `resume` takes up its run where it stopped;
    `overwrite` replaces it. `jobs` threads play the `test_games` closing games.
    """
    check_options(options)
    requested = overlaid(
        {} if config is None else read_request(config),
        {
            "learner": learner,
            "seed": seed,
            "preset": preset,
            "settings": settings,
            "decisions": decisions,
            "episodes": episodes,
            "seconds": seconds,
            "start": start,
            "test_games": test_games,
            **options,
        },
    )
    jobs = job_count(jobs)
    if resume and overwrite:
        raise PaclabError("choose one of resume and overwrite")
    if resume:
        folder = RunFolder.latest(RunSpec.of(requested)) if out is None else RunFolder(out)
        if not folder.checkpoint.exists():
            raise PaclabError(f"there is no run to resume in {folder.path}; start one instead")
        with locked(folder.path):
            return _complete(_resumed(folder, requested), folder, jobs, progress)

    training = Training(_spec(requested, config))
    folder = RunFolder.fresh(training.spec) if out is None else RunFolder(out)
    if not overwrite:
        folder.check_unused()
    with locked(folder.path):
        folder.begin(training)
        return _complete(training, folder, jobs, progress)


def _spec(requested: Mapping[str, Any], config: PathLike | None) -> RunSpec:
    if config is None:
        return RunSpec.of(requested)
    with blaming(f"{config} (or an option given with it)"):
        return RunSpec.of(requested)


def _resumed(folder: RunFolder, requested: dict[str, Any]) -> Training:
    """The folder's run, provided that the request asks for nothing else."""
    training = Training.load(folder.checkpoint)
    stored = training.spec.as_dict()
    # The checkpoint already holds whatever a starting agent gave.
    requested = requested | {"start": None}
    changed = [
        key for key in ("learner", "game") if requested.get(key, stored[key]).lower() != stored[key]
    ]
    if not changed:
        preset = training.agent().preset(requested.get("preset"))
        wanted = RunSpec.of(overlaid(overlaid(stored, {"settings": preset.settings}), requested))
        changed = [key for key, value in wanted.as_dict().items() if value != stored.get(key)]
    if changed:
        raise PaclabError(
            f"the run in {folder.path} was started with other values for {', '.join(changed)}. "
            f"Resume it as it was, or start a new run from its agent with --from {folder.path}"
        )
    return training


def _complete(training: Training, folder: RunFolder, jobs: int, progress: bool) -> Agent:
    spec = training.spec
    if progress:
        plan = f"Training {spec.learner} on {spec.setup} for {spec.budget}, in {folder.path}"
        print(plan, file=sys.stderr)
    with advising(
        f"Go on from the last checkpoint with: paclab train --resume --out {folder.path}"
    ):
        with show_progress("Training", progress) as report:
            folder.train(training, lambda now: report(now.learner.progress, lambda: _latest(now)))
        agent = training.agent()
        agent.name = str(folder.path)
        with show_progress("Evaluating", progress) as report:
            evaluation = run_evaluation(
                agent, spec.setup, spec.test_games, spec.seed, jobs, on_progress=report
            )
        write_json(folder.evaluation, evaluation.as_dict())
        _draw(training, agent, evaluation, folder)
    agent.run = Run(
        folder=folder.path,
        spec=spec,
        cpu_seconds=training.cpu_seconds,
        metrics=training.metrics(),
        evaluation=evaluation,
        **training.counts(),
    )
    return agent


def _draw(training: Training, agent: Agent, evaluation: Evaluation, folder: RunFolder) -> None:
    from paclab.view.film import write_preview
    from paclab.view.plots import learning_curve, save_figure

    title = f"{training.spec.learner} on {training.spec.setup}"
    save_figure(learning_curve(training.metrics(), title), folder.curve)
    with atomic_write(folder.best_game) as file:
        write_preview(file, evaluated_game(agent, evaluation, int(evaluation.ranking()[0])))


def _latest(training: Training) -> str:
    metrics = training.metrics()
    if not metrics:
        return ""
    # The newest row is still filling, and may hold only a game or two.
    row = metrics[max(len(metrics) - 2, 0)]
    wins = "" if row.win_rate is None else f", wins {row.win_rate:.0%}"
    return f"mean score {row.mean_score:,.0f}{wins}"
