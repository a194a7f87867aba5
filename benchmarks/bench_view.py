"""Frames, GIFs, rewinding and replays."""

import io
import random
import tempfile
from pathlib import Path

from harness import Figure, command, cpu_seconds

import paclab
from paclab.games.setup import Setup
from paclab.runs.match import Match
from paclab.view.drawing.screen import Screen
from paclab.view.film import write_preview
from paclab.view.player.commentary import session_notes
from paclab.view.player.session import Session
from paclab.view.player.terminal import frame
from paclab.view.renderer import Renderer
from paclab.view.text import text_frame

FRAMES = 300
WINDOW_TILE = 24
SEEKS = 1000


def long_game(game):
    """With lives to spare, a game lasts as long as its rules allow: 1,621 or 48,000 ticks."""
    setup = Setup.of(game, rules={"lives": 1000})
    return Match(paclab.load("random-forward"), setup).replay()


def figures():
    speedrun, levels = long_game("speedrun"), long_game("mspacman")
    with tempfile.TemporaryDirectory() as folder:
        yield from file_figures(speedrun, levels, Path(folder))
    yield from frame_figures(levels)


def frame_figures(replay):
    session = Session(replay)
    games = [session.playback.timeline.at(tick) for tick in range(FRAMES)]
    painters = {
        "Frames off screen, as arrays": (Renderer(replay.setup).array, 500),
        "Small frames, 4 pixels a tile": (Renderer(replay.setup, 4, bare=True).array, None),
        "Text frames": (text_frame, None),
    }
    for name, (paint, target) in painters.items():
        seconds = cpu_seconds(lambda paint=paint: [len(paint(game)) for game in games])
        yield Figure(name, FRAMES / seconds, "a CPU second", at_least=target)

    screen = Screen(replay.setup, WINDOW_TILE, time_bar=True)
    session.playback.overlay = True

    def window_frame():
        scene = session.scene()
        screen.draw(scene, session_notes(session, scene))

    def run(draw):
        session.seek(0)
        for _ in range(FRAMES):
            draw()
            session.advance(1 / 60)

    for name, draw in (("Window", window_frame), ("Terminal", lambda: frame(session, 100, 40))):
        seconds = cpu_seconds(lambda draw=draw: run(draw), repeats=1)
        yield Figure(f"{name} frames with the overlay", FRAMES / seconds, "a CPU second")

    ticks = random.Random(0).sample(range(len(replay.actions)), SEEKS)
    seconds = cpu_seconds(lambda: [(session.seek(tick), session.scene()) for tick in ticks])
    yield Figure("Rewinding anywhere in 16 levels", 1000 * seconds / SEEKS, "ms", at_most=16)
    yield Figure("Opening 16 levels", cpu_seconds(lambda: Session(replay)), "CPU s")
    seconds = cpu_seconds(lambda: write_preview(io.BytesIO(), replay), repeats=1)
    yield Figure("The best-game GIF of 16 levels", seconds, "CPU s", at_most=3)
    yield Figure("`paclab.verify`, 16 levels", cpu_seconds(lambda: paclab.verify(replay)), "CPU s")


def file_figures(speedrun, levels, folder):
    gif = folder / "game.gif"
    paths = {"1,621 rounds": folder / "speedrun.json", "16 levels": folder / "levels.json"}
    for (name, path), replay in zip(paths.items(), (speedrun, levels), strict=True):
        replay.save(path)
        cost = command("verify", path)
        yield Figure(f"`verify`, {name}", cost.cpu, "CPU s", peak_mb=cost.peak_mb)

    cost = command("watch", paths["1,621 rounds"], "--out", gif)
    name = "`watch --out`, 1,621 rounds"
    yield Figure(name, cost.wall, "s", at_most=5, peak_mb=cost.peak_mb)
    yield Figure(f"{name}: size", gif.stat().st_size / 1e6, "MB", at_most=3)

    cost = command("watch", paths["16 levels"], "--out", gif, "--overwrite", "--speed", 3)
    name = "`watch --out --speed 3`, 16 levels"
    yield Figure(name, cost.cpu, "CPU s", peak_mb=cost.peak_mb)
    yield Figure(f"{name}: memory", cost.peak_mb, "MB", at_most=1000)

    for games in (100, 1000):
        cost = command("eval", "nearest-pill", "--games", games, "--save", "all")
        yield Figure(f"`eval --save all`, {games:,} games", cost.cpu, "CPU s", peak_mb=cost.peak_mb)
