"""`paclab.watch` and `paclab.play`."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, Unpack

from paclab.agents.loading import AgentLike, built_in_names, load
from paclab.api.evaluate import resolve
from paclab.api.replays import GIF, as_replay, check_free, is_replay, summary, verify
from paclab.errors import PaclabError
from paclab.files import PathLike, atomic_write
from paclab.games.rules import MAX_TICKS
from paclab.games.setup import Setup, SetupOptions
from paclab.runs.interrupts import unhurried
from paclab.runs.match import Match
from paclab.runs.replay import SUFFIX, Replay
from paclab.settings import whole_number
from paclab.view.film import write_film
from paclab.view.player.pilots import Bot
from paclab.view.player.session import FASTEST, HUMAN, SLOWEST, Session
from paclab.view.progress import show_progress
from paclab.view.text import plain_text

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


def watch(
    subject: AgentLike | Replay,
    *,
    seed: int | None = None,
    index: int | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    terminal: bool = False,
    overlay: bool | None = None,
    speed: float = 1,
    start: int = 0,
    stop: int | None = None,
    tile: int | None = None,
    progress: bool = False,
    **options: Unpack[SetupOptions],
) -> Replay:
    """Show a replay, or an agent's game `index` of `seed` as `evaluate` plays it. Returns the game.

    It appears in a window or the `terminal`; in a notebook, the returned replay shows itself.
    `out` needs no display: it is a GIF of the ticks from `start` to `stop`, at `tile` pixels a
    tile, or a `.json` replay. The `overlay` is on by default in the window and the terminal.
    """
    agent = None
    if is_replay(subject):
        source = _unchanged(
            subject, seed=seed, index=index, preset=preset, settings=settings, **options
        )
    else:
        agent, setup = resolve(subject, preset, settings, **options)
        source = _beginning(setup, seed, index, agent.name)
    start = whole_number("start", start, 0, MAX_TICKS)
    session = Session(source, agent)
    session.playback.speed = _checked_speed(speed)
    session.playback.overlay = out is None if overlay is None else overlay

    if out is not None and terminal:
        raise PaclabError("choose one of --out and --terminal")
    if out is not None and Path(out).suffix.lower() == GIF:
        stop = MAX_TICKS if stop is None else whole_number("stop", stop, start + 1, MAX_TICKS)
        _film(session, Path(out), range(start, stop), tile, progress)
    elif stop is not None:
        raise PaclabError("--stop ends a GIF: give --out FILE.gif with it")
    elif out is not None:
        if Path(out).suffix.lower() != SUFFIX:
            raise PaclabError(f"{out}: name a GIF (FILE{GIF}) or a replay (FILE{SUFFIX})")
        check_free(out, overwrite)
        _play_on(session, MAX_TICKS, progress)
        session.replay().save(out)
    elif not terminal and "ipykernel" in sys.modules:
        _play_on(session, MAX_TICKS, progress)
    elif terminal and not sys.stdout.isatty():
        _play_on(session, MAX_TICKS, progress)
        session.seek(MAX_TICKS)
        print(plain_text(session.scene()))
    else:
        show = _display(terminal, "write a GIF with --out FILE.gif, or watch with --terminal")
        session.seek(start)
        show(session)
    return session.replay()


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
    if replay is None:
        if start is not None:
            raise PaclabError("--start is a tick of a replay: give --from REPLAY with it")
        source = _beginning(Setup.of(**options), seed, index, name)
    else:
        source = _unchanged(replay, seed=seed, index=index, **options)
    start = MAX_TICKS if start is None else whole_number("start", start, 0, MAX_TICKS)
    speed = _checked_speed(speed)
    if out is not None:
        check_free(out, overwrite)
    if terminal and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise PaclabError("playing with --terminal needs a terminal, not a pipe or a file")
    show = _display(terminal, "play with --terminal; `paclab watch --out FILE.gif` needs none")

    if against is None:
        against = [rival for rival in RIVALS if rival in built_in_names()]
    elif not isinstance(against, list | tuple):
        against = [against]
    agents = [load(rival, game=source.setup.game) for rival in against]
    rivals = [Match(agent, source.setup, source.seed, source.index).replay() for agent in agents]
    session = Session(source, name=name, rivals=rivals)
    session.playback.speed = speed
    session.seek(start)
    session.waiting = True
    try:
        show(session)
    finally:  # Ctrl-C loses no game
        best = min([session.replay(), *session.finished_games], key=lambda game: game.result.rank)
        if out is not None and best.actions:
            best.save(out)
    return Standing(best, rivals)


def _beginning(setup: Setup, seed: int | None, index: int | None, player: str) -> Replay:
    seed, index = (0 if number is None else number for number in (seed, index))
    return Replay.record(setup, seed, index, b"", player=player)


def _unchanged(replay: Replay | PathLike, **choices: Any) -> Replay:
    """The replay, provided that no other choice of game was made with it."""
    if made := [name for name, value in choices.items() if value not in (None, {})]:
        raise PaclabError(f"a replay has its own game and actions: leave out {', '.join(made)}")
    replay = as_replay(replay)
    if problems := verify(replay).problems:
        print(f"Note: the replay does not end as it claims: {problems[0]}.", file=sys.stderr)
    return replay


def _checked_speed(speed: float) -> float:
    if not (isinstance(speed, Real) and SLOWEST <= float(speed) <= FASTEST):
        raise PaclabError(f"speed must be from {SLOWEST} to {FASTEST}, not {speed!r}")
    return float(speed)


def _display(terminal: bool, advice: str) -> Callable[[Session], None]:
    unhurried.set()  # a terminal must be put back as it was, and a person's game saved
    if terminal:
        from paclab.view.player.terminal import run_in_terminal

        return run_in_terminal
    from paclab.view.player.desktop import run_in_window
    from paclab.view.player.window import has_display

    if not has_display():
        raise PaclabError(f"there is no display to open a window on: {advice}")
    return run_in_window


def _play_on(session: Session, stop: int, progress: bool) -> None:
    """Let the session's agent, if it has one, play up to a tick with nobody watching."""
    playback, timeline = session.playback, session.playback.timeline
    agent = session.agent
    playback.pilot = None if agent is None else Bot(agent, timeline, explains=playback.overlay)
    rules = timeline.setup.rules.as_dict()
    longest = min(stop, rules.get("tick_limit") or rules["levels"] * rules["level_limit"])
    with show_progress("Playing", progress) as report:
        while len(timeline) < stop and playback.reach(len(timeline) + 1):
            report(len(timeline) / longest)
    playback.pilot = None


def _film(session: Session, out: Path, ticks: range, tile: int | None, progress: bool) -> None:
    playback = session.playback
    with atomic_write(out) as file:
        _play_on(session, ticks.stop, progress)
        length = len(playback.timeline)
        if ticks.start > length:
            raise PaclabError(f"--start {ticks.start} is too late: the game has {length:,} ticks")
        with show_progress(f"Drawing {out}", progress) as report:
            span = range(ticks.start, min(ticks.stop, length))
            write_film(file, playback, [span], tile=tile, on_progress=report)
