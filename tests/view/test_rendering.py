"""Pictures, text frames, the ghosts' targets and GIFs."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

import paclab
from paclab.games.setup import Setup
from paclab.observations.observer import new_observer
from paclab.runs.match import Match
from paclab.view.death_map import MAP_TILE, death_map, death_places
from paclab.view.drawing import art
from paclab.view.drawing.gif import PALETTE, write_gif
from paclab.view.drawing.scene import Look
from paclab.view.drawing.targets import ghost_targets
from paclab.view.film import write_preview
from paclab.view.player.playback import Playback
from paclab.view.player.timeline import Timeline
from paclab.view.renderer import Renderer, game_png
from paclab.view.text import text_frame

DRAWING = "%%%%%%%\n%P...o%\n%.%%%.%\n%....G%\n%%%%%%%\n"
TILE = 16


def timeline_of(agent="nearest-pill", **options):
    setup = Setup.of(**options)
    return Timeline(Match(paclab.load(agent), setup, 1, 2).replay())


def colour_at(pixels, x, y):
    return tuple(pixels[int((y + 0.5) * TILE), int((x + 0.5) * TILE)])


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
@pytest.mark.parametrize("maze", ["speedrun", "A", "B", "C", "D", DRAWING])
def test_the_picture_shows_what_the_game_holds(game, maze):
    timeline = timeline_of(game=game, maze=maze, rules={"ghost_count": 0, "tick_limit": 36})
    start, later = timeline.at(0), timeline.end
    renderer = Renderer(start.setup, TILE, bare=True)
    renderer.array(start)
    pixels = renderer.array(later)
    x, y = later.pacman.position
    eaten = set(start.pills) - set(later.pills)
    assert eaten
    for tile in later.tiles:
        if max(abs(tile[0] - x), abs(tile[1] - y)) > 1:
            has_pill = tile in later.pills or tile in later.power_pills
            assert colour_at(pixels, *tile) == (art.PILL if has_pill else art.BACKGROUND)
    yellow = np.argwhere((pixels == art.YELLOW).all(axis=2)).mean(axis=0) / TILE - 0.5
    assert yellow == pytest.approx((y, x), abs=0.6)
    assert colour_at(pixels, 0, 0) != art.BACKGROUND


def test_a_picture_does_not_depend_on_those_before_it():
    timeline = timeline_of(game="mspacman", rules={"level_limit": 100, "levels": 3})
    used = Renderer(timeline.setup)
    for tick in (250, 0, 99, 100, 30, 201):
        pixels = used.array(timeline.at(tick))
        assert pixels.shape == used.shape
        assert np.array_equal(pixels, Renderer(timeline.setup).array(timeline.at(tick)))


@pytest.mark.parametrize("count", [0, 1, 8])
def test_each_ghost_has_its_own_colour(count):
    game = paclab.Game("mspacman", rules={"ghost_count": count})
    colours = set(map(tuple, Renderer(game.setup, TILE, bare=True).array(game).reshape(-1, 3)))
    ghosts = art.cast_of("mspacman").ghosts
    assert [colour in colours for colour in ghosts[1:]] == [n < count for n in range(1, 8)]


def test_other_peoples_mazes_are_drawn(shared):
    for path in sorted((shared / "layouts").glob("*-*")):
        for name in ("speedrun", "mspacman"):
            game = paclab.Game(name, maze=path)
            pixels = Renderer(game.setup).array(game)
            assert max(pixels.shape) < 700
            assert (pixels == art.YELLOW).all(axis=2).any()


def test_a_text_frame():
    game = paclab.Game(maze=DRAWING)
    game.move("right")
    assert text_frame(game).splitlines() == [
        "SCORE 10  TIME 0.1 s  ROUND 2  LIVES 1",
        "##############",
        "##  (<. . o ##",
        "##. ######. ##",
        "##. . . MM  ##",
        "##############",
    ]


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
def test_motion_is_smooth(game):
    timeline = timeline_of(game=game, maze="speedrun", rules={"lives": 1})
    playback, path = Playback(timeline, ""), []
    while playback.time < len(timeline) - 2:
        path.append(playback.scene().pacman[:2])
        playback.advance(1 / 100)
    strides = np.abs(np.diff(path, axis=0)).sum(axis=1)
    assert strides.max() < 0.1
    assert (strides > 0).mean() > 0.9


def test_ghosts_turn_blue_and_then_flash_and_points_pop_up():
    maze = "%%%%%%%%%%%%%\n%Po" + "%" * 10 + "\n%.%.........%\n%...%%%%%%%G%\n%%%%%%%%%%%%%\n"
    timeline = Timeline(paclab.Replay.record(Setup.of(maze=maze), 0, 0, ["right"] * 124))
    playback, looks = Playback(timeline, ""), []
    for tick in range(125):
        playback.seek(tick)
        looks.append(playback.scene().ghosts[0].look)
    assert set(looks[:2]) == {Look.USUAL} == {looks[-1]}
    assert set(looks[2:90]) == {Look.BLUE}
    assert set(looks[100:120]) == {Look.BLUE, Look.FLASHING}
    playback.seek(5)
    assert [(popup.position, popup.points) for popup in playback.scene().popups] == [((2, 1), 50)]
    playback.seek(30)
    assert not playback.scene().popups


def positions(**options):
    timeline = timeline_of(**options)
    return [timeline.at(tick) for tick in range(0, len(timeline), 3)]


def test_the_speedruns_ghosts_aim_where_the_rules_say():
    seen = set()
    for game in positions(ghosts="plain", rules={"scatter_time": 20, "release_interval": 0}):
        for ghost, target in zip(game.ghosts, ghost_targets(game), strict=True):
            mode = "none" if ghost.away or ghost.edible else "rest" if ghost.scattering else "chase"
            assert (
                target == {"none": None, "rest": ghost.target, "chase": game.pacman.position}[mode]
            )
            seen.add(mode)
    assert len(seen) == 3


@pytest.mark.parametrize(
    ("team", "chasers"), [("legacy", {0, 1, 2}), ("aggressive", {0, 1, 2, 3}), ("random", set())]
)
def test_ms_pacmans_chasers_aim_at_her(team, chasers):
    for game in positions(game="mspacman", ghosts=team, rules={"lives": 1}):
        for number, (ghost, target) in enumerate(
            zip(game.ghosts, ghost_targets(game), strict=True)
        ):
            assert target == (
                game.pacman.position if number in chasers and not ghost.away else None
            )


@pytest.mark.parametrize(("team", "corner"), [("arcade", (25.5, 1)), ("reckoning", (26, 2))])
def test_ms_pacmans_ghosts_also_aim_at_their_corners(team, corner):
    games = positions(agent="random-forward", game="mspacman", ghosts=team, rules={"lives": 9})
    assert any(ghost_targets(game)[0] == game.pacman.position for game in games)
    assert any(ghost_targets(game)[1] == corner for game in games)


def test_asking_for_targets_leaves_the_game_alone():
    game = paclab.Game("mspacman", ghosts="arcade")
    before = game.__getstate__()
    ghost_targets(game)
    assert game.__getstate__() == before


def test_a_gif_decodes_to_its_frames():
    dice = np.random.default_rng(0)
    frames = [PALETTE[dice.integers(len(PALETTE), size=(20, 30))]]
    for change in ((3, 4), (slice(5, 9), slice(29, 30)), slice(0, 0), slice(None)):
        frames.append(frames[-1].copy())
        frames[-1][change] = PALETTE[dice.integers(len(PALETTE))]
    file = io.BytesIO()
    write_gif(file, ((Image.fromarray(frame), 4 + n) for n, frame in enumerate(frames)))
    decoded = ImageSequence.Iterator(Image.open(file))
    for n, (frame, picture) in enumerate(zip(frames, decoded, strict=True)):
        assert np.array_equal(picture.convert("RGB"), frame)
        assert picture.info["duration"] == 40 + 10 * n


def test_the_preview_of_a_long_game_is_short():
    setup = Setup.of("mspacman", rules={"lives": 1000})
    replay, file = Match(paclab.load("random-forward"), setup).replay(), io.BytesIO()
    write_preview(file, replay)
    assert replay.result.level == 16
    assert 300 < Image.open(file).n_frames < 600
    assert len(file.getvalue()) < 1_000_000


def test_training_leaves_a_gif_of_its_best_game(small_dqn):
    run = small_dqn.run
    best = paclab.watch(small_dqn, index=run.evaluation.ranking()[0], out="best.json")
    write_preview(file := io.BytesIO(), best)
    assert best.result.score == run.evaluation.max_score
    assert Path(run.folder, "best.gif").read_bytes() == file.getvalue()


@pytest.mark.parametrize(
    "options",
    [
        {"game": "mspacman", "rules": {"level_limit": 150, "lives": 4, "ghost_count": 8}},
        {"game": "speedrun", "rules": {"lives": 3}},
        {"game": "speedrun", "maze": "o.P.\n.%%.\n..G.\n"},  # sprites reach over the edge
        {"game": "atari"},
    ],
)
def test_the_compiled_pixels_are_the_renderers(options):
    timeline = timeline_of(**options)
    states = timeline.states(0, len(timeline))[::2]
    renderer = Renderer(timeline.setup, 4, bare=True)
    for tick, pixels in zip(
        states["tick"], new_observer("pixels", timeline.setup).observe(states), strict=True
    ):
        assert np.array_equal(pixels, renderer.array(timeline.at(tick))), tick


def test_the_fruit_is_drawn_where_it_is():
    timeline = timeline_of(game="atari")
    states = timeline.states(0, len(timeline))
    state = states[states["fruit"]["points"] > 0][30]
    game = timeline.at(state["tick"])
    pixels = Renderer(game.setup, TILE, bare=True).array(game)
    stem = np.argwhere((pixels == art.STEM).all(axis=2)).mean(axis=0) / TILE - 0.5
    assert stem == pytest.approx((state["fruit"]["y"] / 4, state["fruit"]["x"] / 4), abs=0.6)
    assert "%%" in text_frame(game)


def test_a_notebook_shows_a_game_as_a_picture():
    game = paclab.Game("mspacman")
    assert game._repr_png_() == game_png(game) == paclab.View(game)._repr_png_()
    shown = np.array(Image.open(io.BytesIO(game_png(game))))
    assert np.array_equal(shown, Renderer(game.setup).array(game))


def test_a_gif_can_keep_its_own_colours():
    dice = np.random.default_rng(0)
    colours = dice.integers(256, size=(40, 3), dtype=np.uint8)
    frames = [colours[dice.integers(count, size=(9, 9))] for count in (2, 2, 40, 5)]
    write_gif(file := io.BytesIO(), ((Image.fromarray(it), 4) for it in frames), own_colours=True)
    for frame, picture in zip(frames, ImageSequence.Iterator(Image.open(file)), strict=True):
        assert np.array_equal(picture.convert("RGB"), frame)


def test_the_map_marks_where_the_deaths_were():
    replay = Match(paclab.load("nearest-pill"), Setup.of("mspacman", maze="B")).replay()
    places = death_places(replay)
    assert [at for _, at in places] == [
        replay.game(it.tick - 1).pacman.position for it in replay.deaths
    ]
    picture = Image.open(io.BytesIO(death_map(replay.setup, [(0, (1, 1))] * 9 + [(0, (20, 29))])))
    renderer = Renderer(replay.setup, MAP_TILE)
    often, once, never = (
        picture.getpixel(renderer.pixel(at)) for at in ((1.7, 1), (20, 29), (1, 29))
    )
    assert (often, never) == (art.YELLOW, art.BACKGROUND)
    assert once[0] == 255 and once[1] < 100
