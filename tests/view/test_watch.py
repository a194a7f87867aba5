"""`watch` and `play` as users call them."""

import io
import json
import os
import select
import signal
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence
from rich.console import Console

import paclab
from paclab import Replay
from paclab.view.player import bindings
from paclab.view.player.desktop import run_in_window
from paclab.view.player.session import Session
from paclab.view.player.terminal import run_in_terminal
from paclab.view.player.window import Window, pygame
from paclab.view.renderer import Renderer

TEAM = """
import random

def team(view):  # with chance that paclab does not seed, so it never plays the same game again
    return [random.choice([*view.ghost_options(n), None]) for n in range(len(view.ghosts))]
"""


def opened(name):
    return Image.open(io.BytesIO(Path(name).read_bytes()))


@pytest.fixture
def player(monkeypatch):
    """Stands in for the window: presses the keys, and lets a second pass after each."""

    def pressing(*names, then=lambda: None):
        def show(session):
            for name in names:
                bindings.press(session, name)
                for _ in range(10):
                    session.advance(0.1)
            then()

        for module in ("play", "watch"):
            monkeypatch.setattr(f"paclab.api.{module}.display", lambda terminal, advice: show)

    return pressing


@pytest.fixture
def unseen_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    yield
    pygame.display.quit()


@pytest.mark.parametrize(
    "choices",
    [
        ["--ghosts", "plain", "--rule", "lives=2"],
        ["--game", "mspacman", "--ghosts", "arcade", "--maze", "B"],
    ],
)
@pytest.mark.parametrize("agent", ["random", "random-turns"])
def test_watching_ends_as_eval_does(cli, agent, choices):
    cli("eval", agent, *choices, "--seed", 5, "--games", 4, "--csv", "games.csv")
    score, ticks = map(int, Path("games.csv").read_text().splitlines()[-1].split(",")[2:4])
    result = cli("watch", agent, *choices, "--seed", 5, "--index", 3, "--terminal", "--json")
    found = json.loads(result.stdout)
    assert (found["score"], found["ticks"]) == (score, ticks)
    assert f"SCORE {score:,} " in result.stderr


def test_a_gif_lasts_as_long_as_its_part_of_the_game(cli):
    cli("watch", "nearest-pill", "--out", "a.GIF", "--start", 27, "--stop", 81, "--speed", 2)
    *delays, last = (frame.info["duration"] for frame in ImageSequence.Iterator(opened("a.GIF")))
    assert sum(delays) == pytest.approx(2000, abs=40)
    assert last > 1000


def test_a_replays_gif_ends_on_its_last_position(cli):
    replay = paclab.watch("nearest-pill", rules={"tick_limit": 30}, out="game.json")
    Path("game.json").rename("game.replay")
    cli("watch", "game.replay", "--out", "game.gif", "--tile", 10)
    cli("watch", "game.replay", "--out", "wide.gif", "--tile", 10, "--overlay")
    film, expected = opened("game.gif"), Renderer(replay.setup, 10).array(replay.game())
    film.seek(film.n_frames - 1)
    scoreboard = np.array(film.convert("RGB"))[:30].astype(int)
    assert np.abs(scoreboard - expected[:30]).max() < 60
    assert opened("wide.gif").width > film.width


@pytest.mark.parametrize("command", [["watch", "random"], ["play"]])
def test_without_a_display_the_other_ways_are_named(cli, monkeypatch, command):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    result = cli(*command, status=2)
    assert all(words in result.stderr for words in ("no display", "--out", "--terminal"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["watch", "random", "--out", "game.mp4"], "name a GIF"),
        (["watch", "random", "--out", "game.gif", "--start", 5000], "too late"),
        (["watch", "random", "--out", "game.gif", "--speed", 0], "speed must be"),
        (["watch", "random", "--out", "game.gif", "--tile", 1], "tile must be"),
        (["watch", "random", "--out", "game.gif", "--terminal"], "choose one"),
        (["watch", "random", "--stop", 5], "--out FILE.gif"),
        (["watch", "random", "--index", -1], "index must be"),
        (["watch", "none.json"], "no such replay"),
        (["watch", "none.json", "--seed", 0], "has its own"),
        (["play", "--from", "none.json", "--rule", "lives=2"], "has its own"),
        (["play", "--start", 5], "--from REPLAY"),
        (["play", "--terminal"], "needs a terminal"),
        (["play", "--out", "game.gif"], "game.json"),
    ],
)
def test_mistakes_are_named_and_leave_no_file(cli, arguments, message):
    assert message in cli(*arguments, status=2).stderr
    assert not list(Path().iterdir())


def test_play_puts_the_result_beside_the_bots(cli, player):
    player("left", "up")
    options = ["--seed", 4, "--against", "nearest-pill", "--name", "Ana", "--out", "ana.json"]
    found = json.loads(cli("play", *options, "--json").stdout)
    (rival,) = found["rivals"]
    assert rival["score"] == paclab.evaluate("nearest-pill", games=1, seed=4).max_score
    verdict = paclab.verify("ana.json")
    assert verdict
    assert (verdict.replay.player, verdict.result.score) == ("Ana", found["score"])
    assert found["score"] > 0
    assert "--overwrite" in cli("play", *options, status=2).stderr
    assert "2. Ana" in cli("play", *options, "--overwrite").stdout


def test_play_saves_the_best_try_even_on_ctrl_c(cli, player):
    player("left", *"++++++", "n", then=lambda: signal.raise_signal(signal.SIGINT))
    cli("play", "--against", "random", "--out", "game.json", status=130)
    assert Replay.load("game.json").result.over


def test_an_edited_replay_is_played_on(player):
    stored = paclab.watch("nearest-pill", out="game.json").as_dict()
    Path("game.json").write_text(json.dumps(stored | {"actions": "R8"}))
    player("left")
    replay = paclab.play(replay="game.json", out="new.json", against=[]).replay
    assert replay.as_dict()["actions"] == ["R8 L14"]
    assert replay.aid_names == ["re-recording", "input editing"]
    assert paclab.verify("new.json")


def test_a_notebook_gets_the_replay_and_no_window(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    replay = paclab.watch("dqn")
    assert replay.result.over and paclab.verify(replay)
    assert len(replay._repr_html_()) > len(Replay.from_dict(replay.as_dict())._repr_html_()) + 500


def test_the_window_passes_on_keys_and_clicks(unseen_display):
    session = Session(paclab.watch("nearest-pill", out="game.json"))
    events = [
        (pygame.MOUSEBUTTONDOWN, {"button": 1, "pos": (0, 10_000)}),
        *[(pygame.KEYDOWN, {"key": pygame.K_PERIOD, "unicode": "."})] * 3,
        *[(pygame.KEYDOWN, {"key": pygame.K_TAB, "unicode": "\t"})] * 2,  # held, so it counts once
        (pygame.QUIT, {}),
    ]
    session.seek(50)
    for kind, details in events:
        pygame.event.post(pygame.event.Event(kind, details))
    run_in_window(session)
    assert (session.playback.time, session.playback.overlay) == (3, True)


def test_the_window_shows_an_array(unseen_display):
    window, game = Window(), paclab.Game()
    pixels = Renderer(game.setup).array(game)
    window.show(pixels)
    shown = pygame.surfarray.array3d(pygame.display.get_surface())
    window.close()
    assert np.array_equal(shown.swapaxes(0, 1), pixels)


@pytest.mark.skipif(sys.platform == "win32", reason="no pseudo-terminals")
def test_playing_in_a_real_terminal(spawn):
    import termios

    ours, theirs = os.openpty()
    usual = termios.tcgetattr(theirs)
    arguments = ["play", "--terminal", "--against", "random", "--json"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100", "LINES": "40"}
    child = spawn(*arguments, stdin=theirs, stderr=theirs, env=environment)
    for awaited, typed in ((b"READY!", b"\x1b[D"), (b"You are playing", b"q"), (b"[?1049l", b"")):
        screen = b""
        while awaited not in screen:
            assert select.select([ours], [], [], 120)[0], screen
            screen += os.read(ours, 100_000)
        os.write(ours, typed)
    assert json.loads(child.communicate(timeout=60)[0])["ticks"] > 0
    assert termios.tcgetattr(theirs) == usual
    os.close(ours)
    os.close(theirs)


def test_pygame_does_not_greet_on_standard_output(spawn):
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy"}
    environment.pop("PYGAME_HIDE_SUPPORT_PROMPT", None)
    assert spawn("play", "--json", env=environment).communicate(timeout=120)[0] == ""


@pytest.mark.parametrize("name", ["a.gif", "a.html", "a.json"])
def test_no_output_replaces_another_unasked(cli, name):
    watch = ["watch", "nearest-pill", "--rule", "tick_limit=12", "--out", name]
    cli(*watch)
    first = Path(name).read_bytes()
    cli(*watch)
    assert "--overwrite" in cli(*watch, "--maze", "B", status=2).stderr
    assert Path(name).read_bytes() == first
    cli(*watch, "--maze", "B", "--overwrite")
    assert Path(name).read_bytes() != first


def test_a_bot_that_remembers_is_watched_in_the_game_that_was_scored(cli):
    Path("bot.py").write_text(
        "calls = 0\ndef bot(view):\n    global calls\n    calls += 1\n"
        "    return view.legal_actions[calls // 7 % len(view.legal_actions)]\n"
    )
    cli("eval", "bot.py", "--games", 3, "--csv", "games.csv")
    scored = tuple(map(int, Path("games.csv").read_text().splitlines()[-1].split(",")[2:4]))
    result = paclab.watch("bot.py", index=2, out="game.json").result
    assert (result.score, result.ticks) == scored


def test_a_users_team_is_watched_and_played_against(cli, player):
    Path("team.py").write_text(TEAM)
    player("]", "]", "[", "home", "end")
    watched = paclab.watch("nearest-pill", game="mspacman", ghosts="team.py")
    assert watched.ghost_moves and paclab.verify(watched)
    watched.save("game.json")

    player("]", "]", "left")  # without its code, nobody can take over
    assert paclab.watch("game.json").actions == watched.actions
    assert "--ghosts" in cli("play", "--from", "game.json", "--start", 60, status=2).stderr
    player("left", "k", "up", "l", "right")
    played = paclab.play(replay="game.json", start=60, ghosts="team.py", against=[]).replay
    assert paclab.verify(played)
    assert played.game(60).ghosts == watched.game(60).ghosts
    assert played.actions != watched.actions


@pytest.mark.parametrize("is_classic", [False, True])
def test_the_terminal_works_in_windows_consoles(monkeypatch, is_classic):
    screen = io.TextIOWrapper(io.BytesIO(), "cp1252")
    console = Console(
        file=screen, force_terminal=True, legacy_windows=is_classic, width=100, height=40
    )
    monkeypatch.setattr("paclab.view.player.terminal.Console", lambda: console)
    replay = paclab.watch("nearest-pill", rules={"tick_limit": 3}, out="game.json")
    run_in_terminal(Session(replace(replay, player="Zoë \u0416\x1b]0;")))
    shown = screen.buffer.getvalue().decode("cp1252")
    assert "ROUND 3" in shown
    assert "Zoë ? ]0;" in shown


def test_the_window_needs_nothing_that_plain_pygame_lacks(unseen_display, monkeypatch):
    for name in ("Window", "Event", "Clock", "IS_CE"):
        monkeypatch.delattr(pygame, name, raising=False)
    window = Window()
    window.show(np.zeros((30, 40, 3), np.uint8))
    assert window.size == (40, 30)
    window.close()


def test_the_emulators_own_picture_is_filmed(cli):
    pytest.importorskip("ale_py")
    arguments = ["watch", "nearest-pill", "--game", "atari", "--emulator", "--json"]
    found = json.loads(cli(*arguments, "--start", 70, "--stop", 100, "--out", "a.gif").stdout)
    film = opened("a.gif")
    assert (found["ticks"], film.n_frames, film.size) == (100, 31, (480, 420))
    assert found["score"] > 0
    corridor_blue, wall_pink = (0, 28, 136), (228, 111, 111)
    assert {corridor_blue, wall_pink} <= {colour for _, colour in film.convert("RGB").getcolors()}
    assert "FILE.gif" in cli(*arguments, "--out", "a.html", status=2).stderr


def test_a_person_plays_the_atari_game(player):
    player(*["left"] * 6, "up", "x")
    replay = paclab.play(game="atari", against=["random"]).replay
    assert replay.result.score >= 50
    assert paclab.verify(replay)


def test_an_agent_of_another_environment_is_filmed(cli):
    arguments = ["watch", "random", "--env", "CartPole-v1", "--json"]
    found = json.loads(cli(*arguments, "--out", "pole.gif").stdout)
    assert found["score"] == paclab.evaluate("random", env="CartPole-v1", games=1).max_score
    assert opened("pole.gif").size == (600, 400)
    assert "FILE.gif" in cli(*arguments, status=2).stderr


def test_the_emulators_window_pauses_and_steps(unseen_display, monkeypatch):
    pytest.importorskip("ale_py")
    monkeypatch.setattr("paclab.api.watch_cartridge.check_display", lambda advice: None)
    frames = iter([[], ["p"], [], [".", "."], ["+", "space"], ["close"]])
    monkeypatch.setattr(Window, "events", lambda self, repeating: next(frames))
    watched = paclab.watch("random", game="atari", emulator=True, start=5)
    assert (watched.ticks, watched.over) == (5 + 1 + 2 + 1, False)
