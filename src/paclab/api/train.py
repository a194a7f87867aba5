"""`paclab.train`."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from paclab.agents.agent import Agent
from paclab.agents.learner import Diverged, Metrics
from paclab.agents.loading import AgentLike, built_in, path_name
from paclab.errors import PaclabError
from paclab.files import PathLike, atomic_write, blaming, write_json
from paclab.games.environment import EnvSetup
from paclab.games.setup import SetupOptions, check_options
from paclab.runs.claims import locked
from paclab.runs.evaluation import run_evaluation
from paclab.runs.folder import RunFolder
from paclab.runs.interrupts import advising
from paclab.runs.request import overlaid, read_request
from paclab.runs.results import Evaluation
from paclab.runs.scored import evaluated_game
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training
from paclab.threads import job_count
from paclab.view.progress import show_progress

CHANCE_GAMES = 100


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
    chance: Evaluation
    """Random moves in the first of the same games."""

    @property
    def worse_than_chance(self) -> bool:
        return self.evaluation.standing >= self.chance.standing and not self.evaluation.win_rate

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
            "worse_than_chance": self.worse_than_chance,
        }

    def __str__(self) -> str:
        return (
            f"Trained on {self.episodes:,} games ({self.decisions:,} decisions) "
            f"in {self.cpu_seconds:,.1f} CPU seconds. On fresh games:\n{self.evaluation}"
        )

    @property
    def failure(self) -> str:
        return (
            f"Training failed: the agent is no better than chance (mean score "
            f"{self.evaluation.mean_score:,.0f}, against {self.chance.mean_score:,.0f} for "
            f"{self.chance.agent}). Train for longer, or look at the reward and the learning rate."
        )


def train(
    learner: Any = None,
    *,
    seed: int | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    features: Any = None,
    reward: Any = None,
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

    `learner` is a name, or a user's class of agent. `game`, `ghosts`, `maze` and `rules`, or `env`,
    say what is learnt; lists of mazes and teams make a mixture. `features` and `reward` are
    functions or FILE.py:NAME. The budget is one of `decisions`, `episodes` and `seconds`.
    `start` is a trained agent to go on from. `config` is a TOML file
    with the same keys, which the keywords override.

    The folder is `out`, or a new one under `runs/`. `resume` takes up its run where it stopped;
    `overwrite` replaces it, once the new one has finished. The agent is the same for any `jobs`.
    """
    check_options(options)
    requested = overlaid(
        {} if config is None else read_request(config),
        {
            "learner": learner,
            "seed": seed,
            "preset": preset,
            "settings": settings,
            "features": features,
            "reward": reward,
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
        working = folder.replacement if folder.replacement.checkpoint.exists() else folder
        if not working.checkpoint.exists():
            raise PaclabError(f"there is no run to resume in {folder.path}; start one instead")
        with locked(folder.path):
            return _complete(_resumed(working, requested, jobs), folder, working, jobs, progress)

    training = Training(_spec(requested, config), jobs)
    folder = RunFolder.fresh(training.spec) if out is None else RunFolder(out)
    if not overwrite:
        folder.check_unused()
    with locked(folder.path):
        if not overwrite:
            folder.check_unused()  # another run may have come and gone before the lock
        working = folder.replacement if any(map(Path.exists, folder.files)) else folder
        working.begin(training)
        return _complete(training, folder, working, jobs, progress)


def _spec(requested: Mapping[str, Any], config: PathLike | None) -> RunSpec:
    if config is None:
        return RunSpec.of(requested)
    with blaming(f"{config} (or an option given with it)"):
        return RunSpec.of(requested)


def _resumed(folder: RunFolder, requested: dict[str, Any], jobs: int) -> Training:
    """The folder's run, provided that the request asks for nothing else."""
    training = Training.load(folder.checkpoint, requested, jobs)
    spec, stored = training.spec, training.spec.as_dict()
    # The checkpoint already holds whatever a starting agent gave.
    requested = requested | {"start": None}
    if spec.digests.get("learner"):
        requested["learner"] = spec.kind
        stored["learner"] = spec.kind.kind
    names = [key for key in ("learner", "game") if isinstance(requested.get(key), str)]
    changed = [key for key in names if requested[key].lower() != stored.get(key)]
    if not changed:
        preset = spec.kind.preset(requested.get("preset"))
        wanted = RunSpec.of(overlaid(overlaid(stored, {"settings": preset.settings}), requested))
        changed = [key for key, value in wanted.as_dict().items() if value != stored.get(key)]
    if changed:
        raise PaclabError(
            f"the run in {folder.path} was started with other values for {', '.join(changed)}. "
            f"Resume it as it was, or start a new run from its agent with --from {folder.path}"
        )
    return training


def _complete(
    training: Training, folder: RunFolder, working: RunFolder, jobs: int, progress: bool
) -> Agent:
    """Train to the end in `working`, whose run then becomes that of `folder`."""
    spec = training.spec
    if progress:
        learnt = spec.mixture or spec.setup
        plan = f"Training {spec.learner} on {learnt} for {spec.budget}, in {folder.path}"
        print(plan, file=sys.stderr)
    stored = spec.as_dict()
    code = [f"--{key} {stored[key]}" for key in spec.digests]
    again = " ".join([f"paclab train --resume --out {folder.path}", *code])
    with advising(f"Go on from the last checkpoint with: {again.replace('--learner ', '')}"):
        try:
            with show_progress("Training", progress) as report:
                working.train(
                    training, lambda now: report(now.learner.progress, lambda: _latest(now))
                )
        except Diverged:
            if working is not folder:
                working.remove()
            raise
        agent = training.agent()
        agent.name = path_name(folder.path)
        with show_progress("Evaluating", progress) as report:
            evaluation = run_evaluation(
                agent, spec.setup, spec.test_games, spec.seed, jobs, on_progress=report
            )
        _write_reports(training, agent, evaluation, working)
        if working is not folder:
            folder.take_over(working)
    games = min(spec.test_games, CHANCE_GAMES)
    # In a maze, `random` dithers on the spot, and even an agent that has collapsed may beat that.
    walker = "random" if isinstance(spec.setup, EnvSetup) else "random-forward"
    agent.run = Run(
        folder=folder.path,
        spec=spec,
        cpu_seconds=training.cpu_seconds,
        metrics=training.metrics(),
        evaluation=evaluation,
        chance=run_evaluation(built_in(walker), spec.setup, games, spec.seed, jobs),
        **training.counts(),
    )
    if agent.run.worse_than_chance:
        print(agent.run.failure, file=sys.stderr)
    return agent


def _write_reports(
    training: Training, agent: Agent, evaluation: Evaluation, folder: RunFolder
) -> None:
    from paclab.view.film import write_preview
    from paclab.view.plots import learning_curve, save_figure

    spec = training.spec
    with folder.unless_open_elsewhere(folder.metrics):
        folder.write_metrics(training)
    with folder.unless_open_elsewhere(folder.evaluation):
        write_json(folder.evaluation, evaluation.as_dict())
    with folder.unless_open_elsewhere(folder.curve):
        title = f"{spec.learner} on {spec.mixture or spec.setup}"
        save_figure(learning_curve(training.metrics(), title), folder.curve)
    if isinstance(spec.setup, EnvSetup):
        return
    with folder.unless_open_elsewhere(folder.best_game), atomic_write(folder.best_game) as file:
        write_preview(file, evaluated_game(agent, evaluation, int(evaluation.ranking()[0])))


def _latest(training: Training) -> str:
    metrics = training.metrics()
    if not metrics:
        return ""
    # The newest row is still filling, and may hold only a game or two.
    row = metrics[max(len(metrics) - 2, 0)]
    wins = "" if row.win_rate is None else f", wins {row.win_rate:.0%}"
    return f"mean score {row.mean_score:,.0f}{wins}"
