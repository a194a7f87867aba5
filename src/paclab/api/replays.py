"""`paclab.verify`."""

from dataclasses import dataclass, replace
from typing import Any

from paclab.files import PathLike
from paclab.runs.replay import Replay, Result


@dataclass(frozen=True, repr=False)
class Verdict:
    """What playing a replay again showed. It is true if the replay's result holds."""

    replay: Replay
    result: Result
    """What the actions really lead to."""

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
    return Verdict(replay, Result.of(replay.game()))


def as_replay(replay: Replay | PathLike) -> Replay:
    return replay if isinstance(replay, Replay) else Replay.load(replay)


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
