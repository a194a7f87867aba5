"""What is written beside the maze, in the window, the terminal and GIFs alike."""

import math
from collections.abc import Iterator

from paclab.runs.replay import Aid, Replay
from paclab.view.drawing import art
from paclab.view.drawing.notes import Note, reasons
from paclab.view.drawing.scene import Scene
from paclab.view.player.bindings import BINDINGS
from paclab.view.player.session import Session
from paclab.view.player.timeline import Timeline


def session_notes(session: Session, scene: Scene) -> list[Note]:
    if session.helping:
        return [
            Note("KEYS", art.GREY),
            *(Note(key.summary, art.GREY, key.label) for key in BINDINGS),
        ]
    notes = [*_title(session.playback.timeline, scene), Note()]
    notes += [Note(_status(session, scene), art.YELLOW), Note("H lists the keys", art.GREY)]
    if session.aids:
        aids = ", ".join(aid for aid in Aid if aid in session.aids)
        notes.append(Note(f"Tool-assisted: {aids}", art.ORANGE))
    if session.source.crash and session.playback.finished:
        notes.append(Note(f"Crashed: {session.source.crash}", art.ORANGE))
    if session.notice:
        notes.append(Note(session.notice, art.GREEN))
    if session.rivals:
        notes += [Note(), Note("BOTS ON THIS SEED", art.GREY), *map(_rival, session.rivals)]
    return notes + list(reasons(scene.insight))


def film_notes(timeline: Timeline, scene: Scene) -> list[Note]:
    return [*_title(timeline, scene), *reasons(scene.insight)]


def _title(timeline: Timeline, scene: Scene) -> Iterator[Note]:
    yield Note(scene.caption)
    yield Note(str(timeline.setup), art.GREY)
    yield Note(f"seed {timeline.seed}, game {timeline.index}", art.GREY)


def _status(session: Session, scene: Scene) -> str:
    playback = session.playback
    speed = "" if playback.speed == 1 else f" at {playback.speed:g}x"
    if session.waiting and not (session.paused or scene.game.over):
        return "Press an arrow key"
    if playback.finished:
        return "The end. N starts again, Q quits"
    if session.paused:
        return f"Paused{speed}"
    is_live = session.in_control and math.ceil(playback.time) == len(playback.timeline)
    return f"You are playing{speed}" if is_live else f"Watching{speed}"


def _rival(replay: Replay) -> Note:
    result, rules = replay.result, replay.setup.rules
    won = f"won in {result.ticks / rules.ticks_per_second:.1f} s"
    outcome = won if result.won else f"{result.score:,} points"
    return Note(f"{replay.player}: {outcome}")
