"""A session in a window."""

from paclab.games.setup import Setup
from paclab.view.drawing.screen import Screen
from paclab.view.player import bindings
from paclab.view.player.commentary import session_notes
from paclab.view.player.session import Session
from paclab.view.player.window import Window, screen_size
from paclab.view.renderer import MAX_TILE, SMALLEST_TILE, USUAL_TILE

FRAMES_A_SECOND, IDLE_FRAMES_A_SECOND = 60, 20
FIRST_SHARE_OF_SCREEN, LARGEST_FIRST_TILE = 0.85, 26


def run_in_window(session: Session) -> None:
    """Show the session until it is closed."""
    setup, playback = session.source.setup, session.playback
    window = Window(f"paclab: {setup}")
    width, height = (FIRST_SHARE_OF_SCREEN * length for length in screen_size())
    screen = _fitting(setup, (width, height), LARGEST_FIRST_TILE)
    room = screen.size
    try:
        while not session.closed:
            if window.size not in (None, room):
                room = window.size or room
                screen = _fitting(setup, room, MAX_TILE)
            scene = session.scene()
            progress = playback.time / max(len(playback.timeline), 1)
            window.draw(screen.draw(scene, session_notes(session, scene), progress))
            seconds = window.wait(FRAMES_A_SECOND if session.running else IDLE_FRAMES_A_SECOND)
            for event in window.events(bindings.REPEATING):
                if isinstance(event, str):
                    bindings.press(session, event)
                elif (share := screen.progress_at(*event)) is not None:
                    session.seek(round(share * len(playback.timeline)))
            session.advance(seconds)
    finally:
        window.close()


def _fitting(setup: Setup, room: tuple[float, float], largest_tile: int) -> Screen:
    usual = Screen(setup, USUAL_TILE, time_bar=True).size
    tile = int(USUAL_TILE * min(room[0] / usual[0], room[1] / usual[1]))
    return Screen(setup, min(max(tile, SMALLEST_TILE), largest_tile), time_bar=True)
