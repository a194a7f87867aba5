"""Progress on standard error: a bar in a terminal, an occasional line elsewhere."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

QUIET_SECONDS = 1.0
"""Work that ends sooner shows nothing."""
REFRESH_SECONDS = 0.2
LINE_SECONDS = 10.0


class Reporter(Protocol):
    def __call__(self, share: float, note: Callable[[], str] = ...) -> None:
        """Say how much is done. `note` is only called when something is shown."""


@contextmanager
def show_progress(title: str, enabled: bool = True) -> Iterator[Reporter]:
    display = _Display(title)
    try:
        yield display.report if enabled else lambda share, note=str: None
    finally:
        display.close()


class _Display:
    def __init__(self, title: str) -> None:
        self.title = title
        self.due = time.monotonic() + QUIET_SECONDS
        self.bar: Any = None

    def report(self, share: float, note: Callable[[], str] = str) -> None:
        if time.monotonic() < self.due:
            return
        if sys.stderr.isatty():
            self.bar = self.bar or self._open_bar()
            self.bar.update(self.bar.task_ids[0], completed=share, note=note(), refresh=True)
            self.due = time.monotonic() + REFRESH_SECONDS
        else:
            print(f"{self.title}: {share:.0%} {note()}".rstrip(), file=sys.stderr, flush=True)
            self.due = time.monotonic() + LINE_SECONDS

    def close(self) -> None:
        if self.bar is not None:
            self.bar.stop()

    def _open_bar(self) -> Any:
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.fields[note]}", markup=False),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task(self.title, total=1, note="")
        bar.start()
        return bar
