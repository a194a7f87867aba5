"""A study's folder, in which each finished trial is a file named after its settings."""

import itertools
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from paclab.errors import PaclabError
from paclab.files import MEGABYTE, PathLike, blaming, read_text, write_bytes, write_text
from paclab.outputs import output_folder
from paclab.runs.claims import holds_files, locked, remove_drafts
from paclab.runs.interrupts import advising
from paclab.studies.identity import digest_of
from paclab.studies.trials.outcome import Outcome
from paclab.studies.trials.task import Product
from paclab.studies.trials.trial import Trial
from paclab.version import __version__

FORMAT_VERSION = 1
MAX_BYTES = 10 * MEGABYTE


class TrialStore:
    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        self.trials = self.folder / "trials"

    @contextmanager
    def opened(self) -> Iterator["TrialStore"]:
        """Take the folder, which must be new, empty or a study's, and keep other runs out."""
        if holds_files(self.folder) and not self.trials.is_dir():
            raise PaclabError(f"{self.folder} holds other files; choose another --out")
        with locked(self.folder):
            self.trials.mkdir(exist_ok=True)
            remove_drafts(self.folder)
            remove_drafts(self.trials)
            with advising(f"The finished trials are in {self.folder}. The same command goes on."):
                yield self

    def agent_file(self, trial: Trial) -> Path:
        return self.folder / "agents" / f"{trial.key}.safetensors"

    def find(self, trial: Trial) -> Outcome | None:
        """The stored outcome, unless the trial is to be run: a failure is tried again."""
        path = self._file(trial)
        if not path.exists():
            return None
        outcome = read_outcome(path)
        lacks_agent = trial.task.keep_agent and not self.agent_file(trial).exists()
        again = outcome.status == "failed" or (outcome.status == "ok" and lacks_agent)
        return None if again else outcome

    def add(self, trial: Trial, product: Product) -> None:
        if product.agent is not None:
            write_bytes(self.agent_file(trial), product.agent)
        stored = {
            "format": "trial",
            "format_version": FORMAT_VERSION,
            "trial": trial.identity,
            "outcome": product.outcome.model_dump(mode="json"),
        }
        write_text(self._file(trial), json.dumps(stored) + "\n")

    @contextmanager
    def reporting(self, trials: Iterable[Trial], overwrite: bool) -> Iterator[Path]:
        """Where to write a report on these trials. One on others is first copied to `earlier`."""
        digest = digest_of("".join(sorted({trial.key for trial in trials})).encode())
        listing = self.trials / "report.txt"  # the digest, and then the report's files
        before = read_text(listing, "list of files").splitlines() if listing.exists() else [digest]
        files = [path for path in self.folder.iterdir() if path.name in before and path.is_file()]
        if before[:1] != [digest]:
            shelves = (self.folder / "earlier" / str(number) for number in itertools.count(1))
            shelf = next(path for path in shelves if not path.exists())
            shelf.mkdir(parents=True)
            for path in files:
                shutil.copy2(path, shelf)
        with output_folder(self.folder, overwrite, [path.name for path in files]) as draft:
            yield draft
            write_text(listing, "\n".join([digest, *sorted(path.name for path in draft.iterdir())]))

    def _file(self, trial: Trial) -> Path:
        return self.trials / f"{trial.key}.json"


def read_outcome(path: Path) -> Outcome:
    with blaming(f"{path} (delete it to run the trial again)"):
        try:
            stored = json.loads(read_text(path, "trial file", MAX_BYTES))
        except (ValueError, RecursionError):
            stored = None
        if not isinstance(stored, dict) or stored.get("format") != "trial":
            raise PaclabError("damaged, or not a paclab trial")
        if stored.get("format_version") != FORMAT_VERSION:
            raise PaclabError(
                f"its format version is {stored.get('format_version')}, but paclab {__version__} "
                f"reads version {FORMAT_VERSION}"
            )
        return Outcome.checked(stored.get("outcome", {}))
