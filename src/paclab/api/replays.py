"""`paclab.verify`, and telling replays from agents."""

import codecs
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from paclab import outputs
from paclab.agents.loading import SHIPPED, may_be_agent
from paclab.errors import BUILT_IN, PaclabError, ambiguous
from paclab.files import PathLike
from paclab.runs.replay import SUFFIX, Replay, Result

GIF = ".gif"
PAGES = (".html", ".htm")
HEAD_BYTES = 64
RECORD = "record"


@dataclass(frozen=True, repr=False)
class Verdict:
    """What playing a replay again showed. It is true if the replay's result holds."""

    replay: Replay
    result: Result
    """What the actions really lead to."""
    ghost_choices: int = 0
    """How many recorded moves the ghosts needed."""

    @property
    def problems(self) -> list[str]:
        claimed, found = self.replay.result.as_dict(), self.result.as_dict()
        problems = [
            f"{name} is {value}, but the replay says {claimed[name]}"
            for name, value in found.items()
            if value != claimed[name]
        ]
        if unused := len(self.replay.actions) - self.result.ticks:
            problems.append(f"the actions go on for {unused:,} ticks after the game's end")
        if self.ghost_choices != (recorded := len(self.replay.ghost_moves or b"")):
            problems.append(
                f"the ghosts have {self.ghost_choices:,} choices, but the replay holds {recorded:,}"
            )
        return problems

    def __bool__(self) -> bool:
        return not self.problems

    def as_dict(self) -> dict[str, Any]:
        return {
            "verified": bool(self),
            **summary(replace(self.replay, result=self.result)),
            "claimed": self.replay.result.as_dict(),
            "problems": self.problems,
        }

    def __repr__(self) -> str:
        verdict = "Verified." if self else "NOT verified. Played again:"
        played = replace(self.replay, result=self.result)
        return "\n".join([repr(played), verdict, *(f"  {line}" for line in self.problems)])


def verify(replay: Replay | PathLike) -> Verdict:
    """Play a replay, or a replay file, again and compare the result with the one that it claims."""
    replay = as_replay(replay)
    game = replay.game()
    return Verdict(replay, Result.of(game), len(game.ghost_moves or b""))


def is_replay(subject: object) -> bool:
    """Whether a replay is meant, and not an agent. No kind of agent file is JSON."""
    if not isinstance(subject, str | os.PathLike):
        return isinstance(subject, Replay)
    if subject in (RECORD, BUILT_IN + RECORD):
        return True
    path = Path(subject)
    if path.suffix.lower() == SUFFIX or not path.is_file():
        return path.suffix.lower() == SUFFIX and not path.is_dir()
    with path.open("rb") as file:
        return file.read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")


def as_replay(replay: Replay | PathLike) -> Replay:
    """A replay, its file, or "record" for the fastest speedrun that is known."""
    if isinstance(replay, Replay):
        return replay
    if replay == RECORD and may_be_agent(Path(RECORD)):
        raise ambiguous("replay", RECORD)
    is_record = replay in (RECORD, BUILT_IN + RECORD)
    return Replay.load(SHIPPED / f"{RECORD}{SUFFIX}" if is_record else replay)


def check_free(out: PathLike, overwrite: bool) -> None:
    """Find out now, and not after the game, whether a replay can be saved."""
    path = Path(out)
    if path.is_dir() or path.suffix.lower() in (GIF, *PAGES):
        raise PaclabError(f"{path}: name a file for the replay, such as game{SUFFIX}")
    outputs.check_free(path, overwrite)


def summary(replay: Replay) -> dict[str, Any]:
    """A replay without its actions, and with its result at the top level: what `--json` prints."""
    return {
        **replay.result.as_dict(),
        "player": replay.player,
        "tool_assisted": bool(replay.aids),
        "aids": replay.aid_names,
        "rerecords": replay.rerecords,
        "maze": None,
        **replay.setup.as_dict(),
        "seed": replay.seed,
        "index": replay.index,
    }
