"""A run folder: where one training run keeps its files."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import tomli_w

from paclab.agents.learner import Metrics
from paclab.agents.loading import AGENT_FILE
from paclab.errors import PaclabError
from paclab.files import PathLike, names_code, write_bytes, write_csv, write_text
from paclab.outputs import numbered
from paclab.runs.claims import holds_files, remove_drafts
from paclab.runs.interrupts import deferred_interrupt
from paclab.runs.request import CODE_KEYS
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training
from paclab.version import __version__

RUNS = Path("runs")
CHECKPOINT_SECONDS = 5
REPLACEMENT = "unfinished"
"""The folder within a run's in which the run that is to replace it trains."""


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
        self.start = self.path / "start.safetensors"

    @property
    def files(self) -> tuple[Path, ...]:
        """All that a run writes. The checkpoint is last: while it is there, the rest can follow."""
        reports = (self.metrics, self.curve, self.evaluation, self.best_game)
        return (self.start, self.settings, *reports, self.agent, self.checkpoint)

    @property
    def replacement(self) -> "RunFolder":
        return RunFolder(self.path / REPLACEMENT)

    @staticmethod
    def fresh(spec: RunSpec) -> "RunFolder":
        """A new folder under `runs/`, named after the spec."""
        RUNS.mkdir(exist_ok=True)
        for name in numbered(_default_name(spec)):
            path = RUNS / name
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
            path
            for path in RUNS.glob(f"{name}*")
            if re.fullmatch(rf"{re.escape(name)}(-\d+)?", path.name)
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
        self.path.mkdir(exist_ok=True)
        self.clear()
        if training.spec.start is not None:
            training.spec.start.save(self.start)
        self._write_settings(training.spec)
        training.save(self.checkpoint)

    def clear(self) -> None:
        for path in reversed(self.files):
            path.unlink(missing_ok=True)

    def take_over(self, finished: "RunFolder") -> None:
        """Replace this folder's run with a finished one."""
        for old, new in zip(self.files, finished.files, strict=True):
            with self.unless_open_elsewhere(old):
                if new.exists():
                    write_bytes(old, new.read_bytes())
                else:
                    old.unlink(missing_ok=True)
        finished.remove()

    def remove(self) -> None:
        self.clear()
        with suppress(OSError):  # it holds something of the user's
            self.path.rmdir()

    def train(self, training: Training, on_slice: Callable[[Training], None]) -> None:
        """Train to the end, saving every few seconds. Ctrl-C saves, and then is raised."""
        remove_drafts(self.path)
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
        training.agent().save(self.agent, overwrite=True)
        with suppress(PermissionError):  # see `unless_open_elsewhere`
            self.write_metrics(training)

    def write_metrics(self, training: Training) -> None:
        write_csv(self.metrics, Metrics._fields, training.metrics())

    @contextmanager
    def unless_open_elsewhere(self, path: Path) -> Iterator[None]:
        """Windows lets nobody replace a file that is open in Excel, which must not end a run."""
        try:
            yield
        except PermissionError:
            print(
                f"{path} is open in another program, and so is out of date. Close it, and run: "
                f"paclab train --resume --out {self.path}",
                file=sys.stderr,
            )

    def _write_settings(self, spec: RunSpec) -> None:
        requested = spec.as_dict()
        requested |= {key: _from_anywhere(requested[key]) for key in CODE_KEYS if key in requested}
        if isinstance(getattr(spec.setup, "source", None), str):
            requested["env"] = _from_anywhere(spec.setup.source)
        if spec.start is not None:  # the copy, as the original may change
            requested = {"start": self.start.name, **requested}
        title = f"# paclab {__version__}. `paclab train --config` with this file repeats the run.\n"
        write_text(self.settings, title + tomli_w.dumps(requested, multiline_strings=True))


def _from_anywhere(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_from_anywhere, value))
    return str(Path(value).absolute()) if names_code(value) else value


def _default_name(spec: RunSpec) -> str:
    return re.sub(r"[^\w.]+", "-", f"{spec.kind.kind}-{spec.setup.game}")
