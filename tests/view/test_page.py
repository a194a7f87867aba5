"""The replay's web page, in a real browser."""

import io
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import paclab
from paclab.games.setup import Setup
from paclab.runs.match import Match
from paclab.view.drawing import art
from paclab.view.drawing.targets import ghost_targets
from paclab.view.page import replay_frame, replay_page
from paclab.view.renderer import Renderer

HOSTILE = "</script><img src=x onerror=window.hacked=1>'\"&amp;{{ 7*7 }}<!--"
PATIENCE_MS = 120_000
PHONE = {"viewport": {"width": 360, "height": 680}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("no chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser):
    """Opens HTML from the disk, offline. No script may fail, and nothing else be asked for."""
    pages, faults = [], []

    def open_page(text, address="", **device):
        path = Path(f"page{len(pages)}.html").resolve()
        path.write_text(text, "utf-8")
        pages.append(page := browser.new_page(offline=True, **device))
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda fault: faults.append(fault))
        page.on(
            "request", lambda it: it.url.startswith((path.as_uri(), "data:")) or faults.append(it)
        )
        page.goto(path.as_uri() + address)
        frame = page.frames[-1]
        frame.locator("#score").filter(has_text=re.compile(r"\d")).wait_for()
        return page if frame is page.main_frame else frame

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def played(agent="nearest-pill", **options):
    return Match(paclab.load(agent), Setup.of(**options), 1, 2).replay()


def tick_of(page):
    return int(page.inner_text("#tick").replace(",", ""))


def picture_of(page):
    """Of a built-in maze, without the margin of half a tile."""
    picture = Image.open(io.BytesIO(page.locator("#picture").screenshot())).convert("RGB")
    return ImageOps.crop(picture, round(picture.width / 29 / 2))


@pytest.mark.parametrize("game", ["mspacman", "speedrun", "atari"])
def test_any_tick_and_the_last_show_what_the_replay_holds(opened, game):
    replay = played(game=game, rules={"level_limit": 120} if game == "mspacman" else {})
    page, last = opened(replay_page(replay, playing=False)), len(replay.actions)
    for tick in (last // 3, 0, last - 7, last):
        page.locator("#seek").fill(str(tick))
        position, scene = replay.game(tick), page.evaluate("player.scene")
        assert (page.inner_text("#score"), tick_of(page)) == (f"{position.score:,}", tick)
        assert (scene["lives"], scene["level"]) == (position.lives, position.level)
        near = 0 if game == "mspacman" else 1  # elsewhere actors are drawn on their way to a node
        actors = zip(
            [position.pacman, *position.ghosts], [scene["pacman"], *scene["ghosts"]], strict=True
        )
        for actor, shown in actors:
            if actor.position is not None:
                assert (shown["x"], shown["y"]) == pytest.approx(actor.position, abs=near)
        targets = [it and (it["x"], it["y"]) for it in scene["targets"]]
        assert targets == ghost_targets(position)
        tiles = page.evaluate("[...player.scene.pills]")
        assert {position.tiles[n] for n in tiles} == {*position.pills, *position.power_pills}
    assert page.inner_text("#score") == f"{replay.result.score:,}"


def test_the_picture_is_the_windows(opened):
    replay = played(game="mspacman")
    page = opened(
        replay_page(replay, overlay=False), "#tick=200", viewport={"width": 910, "height": 900}
    )
    drawn = Image.fromarray(Renderer(replay.setup, 20, bare=True).array(replay.game(200)))
    shown, drawn = (
        np.array(it.resize((28, 31), Image.BOX), int) for it in (picture_of(page), drawn)
    )
    assert np.abs(shown - drawn).max() < 40
    page.keyboard.press("]")
    assert np.abs(np.array(picture_of(page).resize((28, 31), Image.BOX)) - drawn).max() > 80


def test_she_is_seen_while_a_wall_stops_her_and_the_joystick_is_let_go(opened):
    replay = paclab.Replay.record(Setup.of("atari"), 1, 2, ["noop"] * 100)
    assert replay.game(100).pacman.heading is None
    page = opened(replay_page(replay, overlay=False), "#tick=100")
    assert (np.array(picture_of(page)) == art.YELLOW).all(axis=-1).any()


def test_the_windows_keys_work(opened):
    replay = played(game="mspacman", rules={"lives": 9})
    page, last = opened(replay_page(replay, start=10, playing=False)), len(replay.actions)
    keys = [".", ".", ",", "]", "f", "r", "PageDown", "PageUp", "End", "ArrowLeft", "Home", ","]
    ticks = [(page.keyboard.press(key), tick_of(page))[1] for key in keys]
    assert ticks == [11, 12, 11, 36, 61, 36, 786, 36, last, last - 1, 0, 0]
    page.keyboard.press("h")
    assert "one tick back" in page.inner_text("#keys")
    for key in ("+", "+", "-", "+", "+", "+", "+", "+", "+", "Space"):
        page.keyboard.press(key)
    assert page.input_value("#speed") == "64"
    page.get_by_text("The end", exact=True).wait_for()
    assert tick_of(page) == last


def test_the_timeline_marks_deaths_chains_and_levels_on_a_phone(opened):
    replay = played("random-forward", game="mspacman", rules={"lives": 99, "edible_time": 900})
    page = opened(replay_page(replay, playing=False), **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#buttons").bounding_box()["y"] < 680 - 40
    assert page.locator("#marks .level").count() == replay.result.level - 1 > 0
    assert page.locator("#marks .death").count() == len(replay.deaths) > 0
    assert page.locator("#marks .chain").count()
    page.locator("#marks .chain").first.dispatch_event("click")
    tick = tick_of(page)
    assert replay.game(tick).ghosts_eaten > replay.game(tick - 1).ghosts_eaten

    death = replay.deaths[-1]
    page.locator("#marks .death").last.tap()
    assert tick_of(page) == death.escape_tick
    assert f"way out: {death.escape_actions[0]}" in page.inner_text("#status")
    page.get_by_label("One tick on").tap()
    assert tick_of(page) == death.escape_tick + 1


def test_the_overlay_shows_a_bots_values_and_notes_as_text(opened):
    def bot(view):
        view.note(f"{HOSTILE} {view.tick}")
        return {way: 1000.4 * view.tick + way / 8 for way in view.legal_actions}

    bot.__name__ = HOSTILE
    paclab.watch(bot, game="mspacman", rules={"tick_limit": 30}, out="game.html")
    page = opened(Path("game.html").read_text("utf-8"), "#tick=0")
    assert page.locator("#values td").all_inner_texts() == ["-", "0.125", "-", "0.375"]
    assert page.inner_text("#why pre") == f"{HOSTILE} 0"
    assert page.inner_text("h1") == HOSTILE
    assert page.title().startswith(HOSTILE)
    page.locator("#seek").fill("3")
    assert page.inner_text("#values .chosen") == "2,001"
    assert (np.array(picture_of(page)) == art.GREEN).all(axis=2).any()
    page.keyboard.press("o")
    assert page.locator("#why").is_hidden()
    assert page.evaluate("window.hacked") is None


def test_named_features_are_in_the_overlay(opened):
    Path("mine.py").write_text(
        "from collections import namedtuple\nSeen = namedtuple('Seen', 'column way')\n"
        "def features(view, action):\n    return Seen(view.neighbour(action)[0], action)\n"
    )
    options = {"game": "mspacman", "features": "mine.py:features"}
    agent = paclab.train("dqn", decisions=2000, test_games=1, out=None, progress=False, **options)
    paclab.watch(agent, rules={"tick_limit": 9}, out="game.html")
    page = opened(Path("game.html").read_text("utf-8"), "#tick=0")
    assert page.inner_text("#features table").split() == [
        "right",
        "left",
        "column",
        "14",
        "13",
        "way",
        "1",
        "3",
    ]


def test_a_crashed_game_is_shown_up_to_the_crash(opened, cli):
    Path("bot.py").write_text("def bot(view):\n    return 'left' if view.tick < 8 else 1 / 0\n")
    assert "game.html" in cli("watch", "bot.py", "--out", "game.html", status=2).stderr
    page = opened(Path("game.html").read_text("utf-8"), "#tick=0")
    assert "ZeroDivisionError" in page.inner_text("#crash pre")
    page.locator("#marks .crash").click()
    assert tick_of(page) == 8


def test_a_notebook_or_a_hand_out_holds_the_player_in_a_frame(opened):
    replay = replace(paclab.Replay.record(Setup.of(), 0, 0, []), player=HOSTILE)
    assert replay._repr_html_() == replay_frame(replay)
    frame = opened(f"<!DOCTYPE html><meta charset=utf-8>{replay_frame(replay, crash=HOSTILE)}")
    assert frame.inner_text("h1") == frame.inner_text("#crash pre") == HOSTILE
    assert frame.parent_frame.locator("body *").count() == 1


def test_sixteen_levels_fit_in_500_kb():
    replay = paclab.watch("dqn", game="mspacman", rules={"lives": 30}, out="game.html")
    assert replay.result.level == 16
    assert Path("game.html").stat().st_size < 500_000
