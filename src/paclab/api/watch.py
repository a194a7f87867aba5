"""`paclab.watch`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from paclab.agents.loading import AgentLike
from paclab.agents.own.guard import CodeError
from paclab.api.evaluate import resolve
from paclab.api.replays import GIF, PAGES, is_replay
from paclab.api.viewing import beginning, check_start, checked_speed, display, opened_replay
from paclab.errors import PaclabError
from paclab.files import PathLike, atomic_write, write_text
from paclab.games.environment import EnvSetup
from paclab.games.rules import MAX_TICKS
from paclab.games.setup import SetupOptions
from paclab.outputs import check_writable, output
from paclab.runs.replay import SUFFIX, Replay
from paclab.runs.scored import catch_up
from paclab.settings import whole_number
from paclab.view.film import write_film
from paclab.view.player.pilots import Bot
from paclab.view.player.session import Session
from paclab.view.progress import show_progress
from paclab.view.text import plain_text

REPORT_TICKS = 50


def watch(
    subject: AgentLike | Replay,
    *,
    seed: int | None = None,
    index: int | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    features: Any = None,
    kind: Any = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    terminal: bool = False,
    emulator: bool = False,
    overlay: bool | None = None,
    speed: float = 1,
    start: int = 0,
    stop: int | None = None,
    tile: int | None = None,
    progress: bool = False,
    **options: Unpack[SetupOptions],
) -> Any:
    """Show a replay, or an agent's game `index` of `seed` as `evaluate` plays it. Returns the game.

    It appears in a window or the `terminal`; in a notebook, the returned replay shows itself.
    `out` needs no display: it is an `.html` page, a `.json` replay, or a GIF of the ticks from
    `start` to `stop` at `tile` pixels a tile. The `overlay` is on by default, but for a GIF.

    A game in the `emulator` or in another environment has no replay: its score is returned.
    """
    suffix = _checked_output(out, terminal, stop)
    start, speed = whole_number("start", start, 0, MAX_TICKS), checked_speed(speed)
    stop = None if stop is None else whole_number("stop", stop, start + 1, MAX_TICKS)
    agent = None
    if is_replay(subject):
        choices = {"preset": preset, "settings": settings, "features": features, "kind": kind}
        source, setup = opened_replay(
            subject, seed=seed, index=index, emulator=emulator or None, **choices, **options
        )
    else:
        agent, setup = resolve(subject, preset, settings, features=features, kind=kind, **options)
        if isinstance(setup, EnvSetup) or emulator:
            if terminal or overlay or tile is not None:
                raise PaclabError("it has its own picture: drop --terminal, --overlay and --tile")
            game = agent, setup, seed or 0, index or 0, out
            if emulator:
                from paclab.api.watch_cartridge import watch_emulator

                return watch_emulator(*game, overwrite, speed, start, stop, progress)
            from paclab.api.env_film import film_episode

            return film_episode(*game, overwrite=overwrite, start=start, stop=stop)
        source = beginning(setup, seed, index, agent.name)
        catch_up(agent, setup, source.seed, source.index)

    is_unseen = out is not None or (not sys.stdout.isatty() if terminal else _in_notebook())
    advice = "write --out FILE.html or FILE.gif, or watch with --terminal"
    show = None if is_unseen else display(terminal, advice)
    session = Session(source, agent, setup=setup)
    session.playback.speed = speed
    session.playback.overlay = suffix != GIF if overlay is None else overlay
    if show is not None:
        session.seek(start)
        show(session)
    elif terminal:
        _play_on(session, MAX_TICKS, progress, explains=False)
        session.seek(MAX_TICKS)
        print(plain_text(session.scene()))
    elif out is None:
        from paclab.view.page import ExplainedReplay

        _play_on(session, MAX_TICKS, progress, explains=session.playback.overlay)
        return ExplainedReplay.of(session.replay(), session.playback.timeline.thoughts)
    elif suffix == SUFFIX:
        _play_on(session, MAX_TICKS, progress, explains=False)
        session.replay().save(out, overwrite=overwrite)
    elif suffix == GIF:
        _film(session, out, overwrite, range(start, stop or MAX_TICKS), tile, progress)
    else:
        _page(session, out, overwrite, start, progress)
    return session.replay()


def _checked_output(out: PathLike | None, terminal: bool, stop: int | None) -> str | None:
    """Its suffix."""
    suffix = None if out is None else Path(out).suffix.lower()
    if out is not None and terminal:
        raise PaclabError("choose one of --out and --terminal")
    if suffix not in (None, GIF, SUFFIX, *PAGES):
        raise PaclabError(
            f"{out}: name a GIF (FILE{GIF}), a web page (FILE{PAGES[0]}) or a replay (FILE{SUFFIX})"
        )
    if stop is not None and suffix != GIF:
        raise PaclabError("--stop ends a GIF: give --out FILE.gif with it")
    if out is not None:
        check_writable(out)
    return suffix


def _in_notebook() -> bool:
    return "ipykernel" in sys.modules


def _play_on(session: Session, stop: int, progress: bool, explains: bool) -> None:
    """Let the session's agent, if it has one, play up to a tick with nobody watching."""
    playback, timeline = session.playback, session.playback.timeline
    if isinstance(playback.pilot, Bot):
        playback.pilot.explains = explains
        world = timeline.setup.worlds[0]
        by_levels = int(world["levels"]) * int(world["level_limit"]) or MAX_TICKS
        longest = min(stop, int(world["tick_limit"]), by_levels)
        with show_progress("Playing", progress) as report:
            while len(timeline) < stop and playback.reach(min(len(timeline) + REPORT_TICKS, stop)):
                report(len(timeline) / longest)
    playback.pilot = None


def _film(
    session: Session, out: PathLike, overwrite: bool, ticks: range, tile: int | None, progress: bool
) -> None:
    playback = session.playback
    _play_on(session, ticks.stop, progress, explains=playback.overlay)
    check_start(ticks.start, len(playback.timeline))
    span = range(ticks.start, min(ticks.stop, len(playback.timeline)))
    with (
        output(out, overwrite) as draft,
        atomic_write(draft) as file,
        show_progress(f"Drawing {out}", progress) as report,
    ):
        write_film(file, playback, [span], tile=tile, on_progress=report)


def _page(session: Session, out: PathLike, overwrite: bool, start: int, progress: bool) -> None:
    """If a user's code fails, the page is still written, and shows the game up to there."""
    from paclab.view.page import replay_page

    playback, failure = session.playback, None
    try:
        _play_on(session, MAX_TICKS, progress, explains=playback.overlay)
        check_start(start, len(playback.timeline))
    except CodeError as error:
        failure = error
    page = replay_page(
        session.replay(),
        crash=str(failure or ""),
        thoughts=playback.timeline.thoughts,
        start=start,
        speed=playback.speed,
        overlay=playback.overlay,
    )
    with output(out, overwrite) as draft:
        write_text(draft, page)
    if failure is not None:
        print(f"{out} shows the game up to the failure.", file=sys.stderr)
        raise failure
