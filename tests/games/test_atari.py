"""The Atari game: against the emulator byte for byte, and as a game like the others."""

import os
import random
from collections import Counter
from itertools import count, cycle

import numpy as np
import pytest

import paclab
from paclab.games.atari.memory import MODELLED, RAM
from paclab.games.atari.tick import FIRST_POSITION
from paclab.games.game import states_of
from paclab.games.setup import Setup
from paclab.games.validity import check_states
from paclab.runs.emulator import new_emulator

FRAMES = int(os.environ.get("PACLAB_ATARI_FRAMES", "60000"))
"""The least that are compared. A million take two minutes."""
ONE_FRAME = {"frame_skip": 1, "sticky_chance": 0}
# An agent, its settings, the chance of a random action, and frames until all actions are random.
DRIVERS = [
    ("champion", {"budget": 10_000}, 0.0, 42_000),
    ("nearest-pill", {}, 0.2, 108_000),
    ("dqn", {}, 0.01, 12_000),
    ("random", {}, 1.0, 0),
    ("dqn", {}, 0.0, 108_000),
    ("champion", {"budget": 10_000}, 0.002, 108_000),
]


def side_by_side(emulator, agent, settings, noise, frames, seed, seen):
    """One game, in which the model is never set from the emulator."""
    dice = random.Random(seed)
    model = paclab.Game("atari", rules=ONE_FRAME)
    player = paclab.AtariPlayer(agent, settings=settings, seed=seed)
    ram, _ = emulator.reset(seed=seed)
    ours, held, score, over = states_of(model)["ram"][0], 0, 0, False
    while not over:
        if model.tick % 4 == 0:
            is_random = model.tick >= frames or dice.random() < noise
            action = dice.randrange(9) if is_random else player.act(ram)
        held = held if dice.random() < 0.25 else action
        ram, points, terminated, truncated, info = emulator.step(held)
        model.step(FIRST_POSITION + held)
        score, over = score + points, terminated or truncated
        assert np.array_equal(ram & MODELLED, ours), f"{agent}, seed {seed}, frame {model.tick}"
        assert (model.score, model.over) == (score, over)
        seen[f"maze {ours[0]}"] += 1
        seen["fruit caught"] += points == 5000
    assert model.lives == info["lives"] or truncated
    seen.update(frames=model.tick, deaths=model.deaths, ghosts=model.ghosts_eaten)
    seen["late levels"] += max(model.level - 7, 0)


def test_the_model_is_the_emulator_on_every_frame():
    pytest.importorskip("ale_py")
    emulator, seen = new_emulator(Setup.of("atari", rules=ONE_FRAME)), Counter()
    for seed, driver in zip(count(), cycle(DRIVERS)):
        side_by_side(emulator, *driver, seed, seen)
        if seen["frames"] >= FRAMES:
            break
    print(dict(seen))
    assert len(+seen) == len(seen) == 9


def test_the_common_fields_follow_the_game():
    game, player = paclab.Game("atari", seed=1), paclab.load("dqn", game="atari")
    player = player.player(game.setup, 1, 0)
    states, has_seen_fruit = states_of(game), False
    while not game.over and game.level < 4:
        assert game.pacman.position in game.tiles
        before, fruit, deaths = game.pacman.position, game.fruit, game.deaths
        game.move(player.act(game))
        check_states(game.setup, states)
        has_seen_fruit |= fruit is not None
        if game.deaths == deaths and states["level_tick"][0] > 40:
            assert game.distance(before, game.pacman.position) <= 2
        exactly = game.setup.rules.places(states)[0]
        for ghost, place in zip(game.ghosts, exactly[1:5], strict=True):
            if ghost.position and 0 < ghost.position[0] < 20:
                assert np.abs(place - ghost.position).max() <= 0.25
    state = states[0]
    eaten = int(state["pills_eaten"] + state["power_pills_eaten"])
    cleared = sum((154, 154, 150)[: game.level - 1])
    assert eaten == cleared + state["ram"].view(RAM)["eaten"].item()
    assert has_seen_fruit
    assert game.ghosts_eaten > 10
    assert game.lives == 3 + (game.score > 10_000) - game.deaths


@pytest.mark.parametrize("sticky_chance", [0.0, 0.25])
def test_a_direction_leads_to_that_neighbour(sticky_chance):
    """Though a tick is up to four pixels long, and the joystick sticks."""
    dice, moves, misses = random.Random(0), 0, 0
    for index in range(25):
        game = paclab.Game("atari", rules={"sticky_chance": sticky_chance}, index=index)
        while not game.over:
            neighbours, heading, deaths = game.neighbours(), game.pacman.heading, game.deaths
            way = dice.choice([it for it in neighbours if heading is None or it != heading ^ 2])
            game.move(way)
            if game.deaths == deaths and 0 < neighbours[way][0] < 20:
                moves, misses = moves + 1, misses + (game.pacman.position != neighbours[way])
    assert moves > 3000
    assert misses <= sticky_chance * 0.02 * moves


def test_the_joystick_sticks_on_a_quarter_of_the_frames():
    game, stuck = paclab.Game("atari", rules={"frame_skip": 1}), 0
    for index in range(2000):
        game.reset(index=index)
        game.step("stick-up")
        stuck += states_of(game)["joystick"][0] == 0
    assert 440 < stuck < 560


def test_a_game_survives_json_and_replays():
    game = paclab.Game("atari", rules={"frame_limit": 1602})
    while not game.over:
        game.step(game.tick // 7 % len(game.setup.rules.actions))
        if game.tick % 50 == 0:
            assert paclab.Game.from_dict(game.to_dict()).to_dict() == game.to_dict()
    assert game.tick == 401
    with pytest.raises(paclab.PaclabError, match="ram"):
        paclab.Game.from_dict(game.to_dict() | {"ram": [255] * 128})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"maze": "A"}, "own mazes"),
        ({"maze": "random:7"}, "own mazes"),
        ({"ghosts": "legacy"}, "legacy"),
        ({"ghosts": lambda view: [None] * 4}, "ghost"),
        ({"rules": {"ghost_count": 2}}, "ghost_count"),
    ],
)
def test_what_cannot_apply_is_refused(options, cause):
    with pytest.raises(paclab.PaclabError, match=cause):
        paclab.Game("atari", **options)
