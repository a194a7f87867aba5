"""The results of a contest that is under way, from which a stopped one goes on."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from paclab.agents.play import RESULT
from paclab.files import write_text
from paclab.games.environment import EnvSetup
from paclab.runs.claims import claimed, remove_drafts
from paclab.runs.contestant import Outcome
from paclab.runs.isolation import Print
from paclab.runs.replay import Replay
from paclab.runs.results import EPISODE, Evaluation
from paclab.studies.compare.pairing import Conditions, Pairing

FOLDER = ".finished"


class Finished:
    """A file for each pairing, named after all that determines it. With no folder, nothing."""

    def __init__(self, folder: Path | None, conditions: Conditions) -> None:
        self.folder, self.conditions = folder, conditions
        self._files: dict[Pairing, Path] = {}

    @contextmanager
    def opened(self, pairings: Sequence[Pairing], overwrite: bool) -> Iterator[None]:
        """Take the folder. One that holds a part of these very results needs no `overwrite`."""
        if self.folder is not None:
            own = self.folder / FOLDER
            self._files = {each: own / f"{each.key(self.conditions)}.json" for each in pairings}
        with claimed(self.folder, overwrite or any(map(Path.exists, self._files.values()))):
            if self.folder is not None:
                remove_drafts(self.folder)
            yield

    def found(self) -> dict[Pairing, Outcome]:
        """A pairing that failed is played again, as is one whose file is damaged."""
        outcomes = {}
        for pairing, path in self._files.items():
            with suppress(OSError, ValueError, TypeError, KeyError):
                outcomes[pairing] = self._outcome(pairing, json.loads(path.read_bytes()))
        return outcomes

    def add(self, pairing: Pairing, outcome: Outcome) -> None:
        if pairing not in self._files:
            return
        result, stored = outcome.result, {}
        if isinstance(result, Evaluation):
            stored = {
                "results": result.results.tolist(),
                "settings": result.settings,
                "cpu_seconds": result.cpu_seconds,
                "replays": {kind: game.as_dict() for kind, game in outcome.replays.items()},
                "prints": outcome.prints,
                "asked": outcome.asked,
            }
        write_text(self._files[pairing], json.dumps(stored))

    def discard(self) -> None:
        """Once the whole results are written."""
        if self.folder is not None:
            shutil.rmtree(self.folder / FOLDER, ignore_errors=True)

    def _outcome(self, pairing: Pairing, stored: dict) -> Outcome:
        kind = EPISODE if isinstance(pairing.setup, EnvSetup) else RESULT
        results = np.array(list(map(tuple, stored["results"])), kind).reshape(pairing.games)
        name, seed, seconds = pairing.entrant.name, self.conditions.seed, stored["cpu_seconds"]
        return Outcome(
            Evaluation(name, stored["settings"], pairing.setup, seed, results, seconds),
            {kind: Replay.from_dict(game) for kind, game in stored["replays"].items()},
            [Print(*each) for each in stored["prints"]],
            stored["asked"],
        )
