"""`paclab.watch` in the emulator: the cartridge's own picture, in a window or as a GIF."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from paclab.agents.agent import Agent
from paclab.api.replays import GIF
from paclab.api.viewing import check_display, check_start
from paclab.errors import PaclabError
from paclab.files import PathLike, atomic_write
from paclab.games.rules import MAX_TICKS
from paclab.games.setup import Setup
from paclab.outputs import output
from paclab.runs.emulator import EmulatedGame
from paclab.view.drawing.gif import Frame, write_gif
from paclab.view.film import LAST_DELAY, SECOND, SHORTEST_DELAY
from paclab.view.player.session import FASTEST, SLOWEST
from paclab.view.progress import show_progress

FILM_PIXEL, WINDOW_PIXEL = (3, 2), (5, 3)
"""The console's pixels are wider than they are high."""


@dataclass(frozen=True, repr=False)
class WatchedGame:
    player: str
    seed: int
    index: int
    score: int
    ticks: int
    over: bool

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        ending = "" if self.over else ", unfinished"
        return (
            f"{self.player}: in the emulator, seed {self.seed}, game {self.index}\n"
            f"  Result  {self.score:,} points, {self.ticks:,} ticks{ending}"
        )


def watch_emulator(
    agent: Agent,
    setup: Setup,
    seed: int,
    index: int,
    out: PathLike | None,
    overwrite: bool,
    speed: float,
    start: int,
    stop: int | None,
    progress: bool,
) -> WatchedGame:
    if out is not None and Path(out).suffix.lower() != GIF:
        raise PaclabError("a game in the emulator has no replay or page: give --out FILE.gif")
    game, pace = EmulatedGame(agent, setup, seed, index), setup.rules.ticks_per_second
    if out is None:
        check_display("write a GIF with --out FILE.gif")
    _play_to(game, start)
    check_start(start, game.tick)
    if out is None:
        _show(game, f"paclab: {agent.name} in the emulator", pace, speed)
    else:
        last = min(stop or MAX_TICKS, setup.worlds["tick_limit"].item())
        with output(out, overwrite) as draft, atomic_write(draft) as file:
            write_gif(file, _frames(game, pace * speed, last, progress), own_colours=True)
    return WatchedGame(agent.name, seed, index, game.score, game.tick, game.over)


def _play_to(game: EmulatedGame, tick: float) -> None:
    while game.tick < tick and not game.over:
        game.step()


def _picture(game: EmulatedGame, pixel: tuple[int, int]) -> Image.Image:
    picture = Image.fromarray(game.picture())
    size = picture.width * pixel[0], picture.height * pixel[1]
    return picture.resize(size, Image.Resampling.NEAREST)


def _frames(game: EmulatedGame, pace: float, last: int, progress: bool) -> Iterator[Frame]:
    stride = math.ceil(pace * SHORTEST_DELAY / SECOND)
    with show_progress("Filming", progress) as report:
        while game.tick < last and not game.over:
            delay = round((game.tick + stride) * SECOND / pace) - round(game.tick * SECOND / pace)
            yield _picture(game, FILM_PIXEL), delay
            _play_to(game, min(game.tick + stride, last))
            report(game.tick / last)
    yield _picture(game, FILM_PIXEL), LAST_DELAY


def _show(game: EmulatedGame, title: str, pace: float, speed: float) -> None:
    """The emulator is never rewound, so only the keys that pause, step, set the speed and quit."""
    from paclab.view.player.bindings import first_name
    from paclab.view.player.window import Window

    window, paused = Window(title), False
    try:
        while True:
            window.draw(_picture(game, WINDOW_PIXEL))
            stride = math.ceil(speed)
            window.wait(pace * speed / stride)
            for key in (first_name(it) for it in window.events(".") if isinstance(it, str)):
                if key in ("q", "escape"):
                    return
                paused = paused != (key == "space") or key == "."
                speed = min(max(speed * {"-": 1 / 2, "+": 2}.get(key, 1), SLOWEST), FASTEST)
                _play_to(game, game.tick + (key == "."))
            _play_to(game, game.tick + stride * (not paused))
    finally:
        window.close()
