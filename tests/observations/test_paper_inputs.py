"""The paper's 28 inputs, against values worked out by hand and against a plain reference."""

import numpy as np
import paper_reference
import pytest
from small_mazes import DEAD_ENDS, EIGHT, RING, TUNNEL, room

import paclab
from paclab import Action
from paclab.games.game import states_of
from paclab.games.setup import Setup
from paclab.observations import paper
from paclab.observations.junctions import junctions_of


def observed(game, **options):
    inputs = paper.new_inputs(game.setup, **options)
    paper.observe(inputs, game.setup.worlds[0], states_of(game)[0])
    return inputs.vectors


def positions(setup, games, every):
    """Positions from games in which a pill eater now and then turns at random, also mid-tile."""
    generator, eater = np.random.default_rng(0), paclab.load("nearest-pill")
    for index in range(games):
        game, player = paclab.Game(setup, index=index), eater.player(setup, 0, index)
        while not game.over and game.tick < 600:
            if game.tick % every == 0:
                yield game
            game.step(generator.integers(4) if generator.random() < 0.1 else player.act(game))


def test_the_papers_maze_has_the_papers_scales():
    junctions = junctions_of(Setup.of())
    assert (junctions.longest[0], junctions.totals[0]) == (52, 34)


def test_a_worked_position():
    # The longest path, from corner to corner, is 8. The junctions are (4, 1) and (4, 3).
    # He needs 1 tile to (4, 3) and the ghost 5 / 0.4 rounds: safe. The way to (4, 1) leads through
    # (4, 3), so left has no next junction. He needs 3 to (4, 1) and the ghost 3 / 0.4: safe too.
    # From there (4, 3) is the only next junction, which a third level may not go back to.
    vectors = observed(paclab.Game(maze=EIGHT))
    absent = [1, 1, 0, 1] * 3
    # Right leads onto the junction (4, 3), 5 from the ghost with no junction between.
    right = [0, 0, 0, 0, 0, 0, 5 / 8, 1, 5 / 8, 1, 0, *absent, 1, 1, 0, 0, (8 + 0 - 5) / 8]
    # From (2, 3) the ghost is 7 away, past (4, 3), and that junction is 2 away.
    left = [0, 0, 0, 0, 0, 0, 3 / 8, 1, 7 / 8, 1, 1 / 2, *absent, 0, 0, 0, 1, (8 + 0.8 - 5) / 8]
    assert vectors[Action.RIGHT] == pytest.approx(right)
    assert vectors[Action.LEFT] == pytest.approx(left)
    assert not vectors[[Action.UP, Action.DOWN]].any()


def test_a_worked_position_after_a_power_pill():
    game = paclab.Game(maze=EIGHT, rules={"ghost_speed": 0.01})
    for action in ("left", "left", "up", "up"):
        game.move(action)
    # Three of 14 pills and the power pill are eaten, and a round of its time has run.
    # The ghost has not left (7, 1), 5 from (2, 1). Both ways to (4, 3) are 5 long, and the
    # tie goes to right, past (4, 1): so all routes start that way.
    right = observed(game)[Action.RIGHT]
    assert right[:8] == pytest.approx([1, 3 / 14, 121 / 122, 1, 0, 0, 1, 5 / 8])
    assert right[8:11].tolist() == [1, 0, 1]
    assert right[23:] == pytest.approx([1, 1, 0, 0, 0.01 * 2 / 8])


def test_a_worked_position_in_ms_pacman():
    # The same distances in tiles, though she moves by quarter tiles. The ghost is in the lair.
    game = paclab.Game("mspacman", maze=EIGHT)
    left = observed(game)[Action.LEFT]
    assert left == pytest.approx([0, 0, 0, 0, 1, 0, 3 / 8, *[1, 1, 0, 1] * 4, 0, 0, 0, 1, 1 / 8])


@pytest.mark.parametrize(
    ("maze", "ghosts", "every"),
    [(None, 4, 7), (None, 8, 17), (EIGHT, 2, 1), (RING, 1, 1), (DEAD_ENDS, 3, 1), (TUNNEL, 0, 3)],
    ids=["paper", "crowd", "eight", "ring", "dead-ends", "tunnel"],
)
@pytest.mark.parametrize("fair_safety", [False, True])
def test_inputs_follow_their_definitions(maze, ghosts, every, fair_safety):
    setup = Setup.of(maze=maze, rules={"ghost_count": ghosts})
    reference, compared = paper_reference.Maze(setup), 0
    for game in positions(setup, 4, every):
        vectors = observed(game, fair_safety=fair_safety)
        for direction in game.legal_actions:
            expected = paper_reference.inputs(reference, game, direction, 0.5 if fair_safety else 1)
            assert vectors[direction].tolist() == pytest.approx(expected, abs=1e-6)
            compared += 1
    assert compared > 50


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
@pytest.mark.parametrize(
    "maze", [None, "A", "%%%%\n%P.%\n%%%%\n", RING, DEAD_ENDS, TUNNEL, room(6)], ids=range(7)
)
def test_inputs_stay_in_their_range(game, maze):
    low, high = paper.INPUT_RANGE
    for position in positions(Setup.of(game, maze=maze, rules={"ghost_count": 8}), 2, 3):
        vectors = observed(position)
        assert low <= vectors.min() and vectors.max() <= high
        assert np.flatnonzero(vectors.any(axis=1)).tolist() == list(position.legal_actions)
