"""A game as a GIF: which moments are shown, and for how long."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import IO

from PIL import Image

from paclab.runs.evaluation import OnProgress
from paclab.runs.replay import Replay
from paclab.view.drawing.gif import Frame, write_gif
from paclab.view.drawing.screen import Screen
from paclab.view.player.commentary import film_notes
from paclab.view.player.playback import Playback
from paclab.view.player.timeline import Timeline
from paclab.view.renderer import Renderer

FILM_TILE = 14
PREVIEW_TILE = 12

# In hundredths of a second, the unit of a GIF's delays.
SECOND = 100
SHORTEST_DELAY, LONGEST_DELAY, LAST_DELAY = 4, 10, 250
FRAMES, PREVIEW_FRAMES = 1300, 400
"""A long film gets fewer frames a second, so as to have no more than these if it can."""

PREVIEW_SECONDS, PREVIEW_ENDING_SECONDS = 40, 8
FASTEST_PREVIEW = 3.1
"""Just enough for the longest speedrun."""
MOST_PREVIEW_BREAKS = 6


def write_film(
    file: IO[bytes],
    playback: Playback,
    spans: Sequence[range],
    *,
    tile: int | None = None,
    frames: int = FRAMES,
    on_progress: OnProgress = lambda share: None,
) -> None:
    """Film some spans of ticks, one after the other, at the playback's speed."""
    seconds = sum(map(len, spans)) / playback.ticks_per_second / playback.speed
    delay = min(max(math.ceil(seconds * SECOND / frames), SHORTEST_DELAY), LONGEST_DELAY)
    draw = _camera(playback, FILM_TILE if tile is None else tile)

    def shots() -> Iterator[Frame]:
        for span in spans:
            playback.seek(span.start)
            is_last = span.stop == len(playback.timeline)
            while not playback.finished if is_last else playback.time < span.stop:
                yield draw(), delay
                playback.advance(delay / SECOND)
                on_progress((playback.time - span.start) / max(len(span), 1))
        playback.seek(spans[-1].stop)
        yield draw(), LAST_DELAY

    write_gif(file, shots())


def write_preview(file: IO[bytes], replay: Replay) -> None:
    """A short film of any game: sped up if that makes it fit, or else its opening and its end."""
    timeline = Timeline(replay)
    playback = Playback(timeline, replay.player)
    ticks, room = len(timeline), round(PREVIEW_SECONDS * playback.ticks_per_second)
    if ticks <= room * FASTEST_PREVIEW:
        playback.speed, spans = max(ticks / room, 1), [range(ticks)]
    else:
        ending = round(PREVIEW_ENDING_SECONDS * playback.ticks_per_second)
        spans = [range(room - ending), range(ticks - ending, ticks)]
    breaks = sum(tick in span for tick in timeline.breaks for span in spans)
    playback.takes_breaks = breaks <= MOST_PREVIEW_BREAKS
    write_film(file, playback, spans, tile=PREVIEW_TILE, frames=PREVIEW_FRAMES)


def _camera(playback: Playback, tile: int) -> Callable[[], Image.Image]:
    timeline = playback.timeline
    if not playback.overlay:
        renderer = Renderer(timeline.setup, tile)
        return lambda: renderer.draw(playback.scene())
    screen = Screen(timeline.setup, tile)

    def draw() -> Image.Image:
        scene = playback.scene()
        return screen.draw(scene, film_notes(timeline, scene))

    return draw
