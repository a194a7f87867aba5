"""`paclab.play`."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

from paclab.agents.loading import AgentLike, built_in, load
from paclab.api.replays import check_free, summary
from paclab.api.viewing import beginning, checked_speed, display, opened_replay
from paclab.errors import PaclabError
from paclab.files import PathLike
from paclab.games.rules import MAX_TICKS
from paclab.games.setup import Setup, SetupOptions, check_options
from paclab.runs.match import Match
from paclab.runs.replay import Replay
from paclab.runs.scored import catch_up
from paclab.settings import whole_number
from paclab.view.player.session import HUMAN, Session, check_playable

RIVALS = ("dqn", "nearest-pill", "random-forward")


@dataclass(frozen=True, repr=False)
class Standing:
    """A person's game, beside the bots' games from the same start."""

    replay: Replay
    rivals: list[Replay]

    def as_dict(self) -> dict[str, Any]:
        rivals = [{"player": rival.player, **rival.result.as_dict()} for rival in self.rivals]
        return summary(self.replay) | {"rivals": rivals}

    def __repr__(self) -> str:
        games = sorted([self.replay, *self.rivals], key=lambda game: game.result.rank)
        width = max(len(game.player) for game in games)
        rows = [
            f"  {place}. {game.player:<{width}}  {game.result.describe(game.setup)}"
            for place, game in enumerate(games, 1)
        ]
        return "\n".join([repr(self.replay), *(["On this seed:", *rows] if self.rivals else [])])


def play(
    *,
    seed: int | None = None,
    index: int | None = None,
    replay: Replay | PathLike | None = None,
    start: int | None = None,
    against: Sequence[AgentLike] | None = None,
    name: str = HUMAN,
    out: PathLike | None = None,
    overwrite: bool = False,
    terminal: bool = False,
    speed: float = 1,
    **options: Unpack[SetupOptions],
) -> Standing:
    """Play game `index` of `seed` yourself, in a window or the `terminal`.

    The best of your tries is returned, beside the games of the agents in `against`, and saved as
    `out`. With `replay`, play on from that game's tick `start`, by default its last.
    """
    check_options(options)
    if options.get("env") is not None:
        raise PaclabError("people can play only paclab's own games, and no other environment")
    if replay is None:
        if start is not None:
            raise PaclabError("--start is a tick of a replay: give --from REPLAY with it")
        setup = Setup.of(**options)
        source = beginning(setup, seed, index, name)
    else:
        source, setup = opened_replay(replay, seed=seed, index=index, **options)
    start = MAX_TICKS if start is None else whole_number("start", start, 0, MAX_TICKS)
    speed = checked_speed(speed)
    check_playable(setup)
    if out is not None:
        check_free(out, overwrite)
    if terminal and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise PaclabError("playing with --terminal needs a terminal, not a pipe or a file")
    show = display(terminal, "play with --terminal; `paclab watch --out FILE.gif` needs none")

    if against is None:
        against = [built_in(rival, setup.game) for rival in RIVALS]
    elif not isinstance(against, list | tuple):
        against = [against]
    rivals = [_rival_game(rival, setup, source) for rival in against]
    session = Session(source, setup=setup, name=name, rivals=rivals)
    session.playback.speed = speed
    session.seek(start)
    session.waiting = True
    try:
        show(session)
    finally:  # Ctrl-C loses no game
        best = min([session.replay(), *session.finished_games], key=lambda game: game.result.rank)
        if out is not None and best.actions:
            best.save(out, overwrite=True)  # `check_free` has asked
    return Standing(best, rivals)


def _rival_game(rival: AgentLike, setup: Setup, source: Replay) -> Replay:
    agent, game = load(rival, game=setup.game), (setup, source.seed, source.index)
    catch_up(agent, *game)
    return Match(agent, *game).replay()
