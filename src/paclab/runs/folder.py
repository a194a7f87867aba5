"""A run folder: where one training run keeps its files."""

import itertools
import re
import time
from collections.abc import Callable
from pathlib import Path

import tomli_w

from paclab.agents.loading import AGENT_FILE
from paclab.errors import PaclabError
from paclab.files import PathLike, write_csv, write_text
from paclab.runs.claims import holds_files, remove_drafts
from paclab.runs.interrupts import deferred_interrupt
from paclab.runs.spec import RunSpec
from paclab.runs.training import Metrics, Training
from paclab.version import __version__

RUNS = Path("runs")
CHECKPOINT_SECONDS = 5


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.agent = self.path / AGENT_FILE
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.settings = self.path / "settings.toml"
        self.metrics = self.path / "metrics.csv"
        self.curve = self.path / "curve.png"
        self.evaluation = self.path / "evaluation.json"
        self.best_game = self.path / "best.gif"

    @staticmethod
    def fresh(spec: RunSpec) -> "RunFolder":
        """A new folder under `runs/`, named after the spec."""
        RUNS.mkdir(exist_ok=True)
        name = _default_name(spec)
        for number in itertools.count(1):
            path = RUNS / (name + f"-{number}" * (number > 1))
            try:
                path.mkdir()
            except FileExistsError:
                continue
            return RunFolder(path)
        raise AssertionError("the names never end")

    @staticmethod
    def latest(spec: RunSpec) -> "RunFolder":
        """Of the folders that `fresh` made for such a spec, the one that was saved last."""
        name = _default_name(spec)
        paths = (
            path for path in RUNS.glob(f"{name}*") if re.fullmatch(rf"{name}(-\d+)?", path.name)
        )
        runs = [run for run in map(RunFolder, paths) if run.checkpoint.exists()]
        return max(
            runs, key=lambda run: run.checkpoint.stat().st_mtime, default=RunFolder(RUNS / name)
        )

    def check_unused(self) -> None:
        if holds_files(self.path):
            raise PaclabError(
                f"{self.path} is not empty: go on with --resume, replace the run with "
                f"--overwrite, or choose another --out"
            )

    def begin(self, training: Training) -> None:
        """Make this the folder of a new run. Files that no run writes are left alone."""
        for path in (self.agent, self.metrics, self.curve, self.evaluation, self.best_game):
            path.unlink(missing_ok=True)
        training.save(self.checkpoint)

    def train(self, training: Training, on_slice: Callable[[Training], None]) -> None:
        """Train to the end, saving every few seconds. Ctrl-C saves, and then is raised."""
        remove_drafts(self.path)
        self._write_settings(training)
        with deferred_interrupt() as interrupted:
            due = time.monotonic() + CHECKPOINT_SECONDS
            while not (training.finished or interrupted.is_set()):
                training.advance()
                on_slice(training)
                if time.monotonic() >= due:
                    self._save(training)
                    due = time.monotonic() + CHECKPOINT_SECONDS
            if not interrupted.is_set():
                self._save(training)
        if interrupted.is_set():
            self._save(training)
            raise KeyboardInterrupt

    def _save(self, training: Training) -> None:
        training.save(self.checkpoint)
        training.agent().save(self.agent)
        write_csv(self.metrics, Metrics._fields, training.metrics())

    def _write_settings(self, training: Training) -> None:
        requested = training.spec.as_dict()
        if training.started_from is not None:
            requested = {"start": training.started_from, **requested}
        title = f"# paclab {__version__}. `paclab train --config` with this file repeats the run.\n"
        write_text(self.settings, title + tomli_w.dumps(requested, multiline_strings=True))


def _default_name(spec: RunSpec) -> str:
    return f"{spec.learner}-{spec.setup.game}"
