"""Random mazes, and finding a maze by its name."""

import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paclab import PaclabError, random_maze
from paclab.games.setup import Setup
from paclab.mazes.generator import STYLES
from paclab.mazes.layout import read_layout
from paclab.mazes.maze import TILE


def dead_ends(maze):
    return [at for at, ends in maze.links.items() if len(ends) == 1 and at not in maze.house]


def has_room(maze):
    floor = maze.links.keys() - maze.house
    return any({(x + TILE, y), (x, y + TILE), (x + TILE, y + TILE)} <= floor for x, y in floor)


@given(st.integers(0, 2**63 - 1), st.sampled_from(list(STYLES)))
def test_a_random_maze_is_whole_symmetric_and_of_its_style(seed, style):
    drawing = random_maze(seed, style)
    maze = read_layout(drawing)
    walls = [[symbol == "%" for symbol in row] for row in drawing.splitlines()]
    assert walls == [row[::-1] for row in walls]
    assert len(maze.links) == sum(row.count(False) for row in walls)
    assert maze.house
    assert len(maze.ghost_starts) in (2, 4)
    assert maze.power_pills
    assert has_room(maze) == (style == "rooms")
    assert style == "dead-ends" or not dead_ends(maze)


def test_the_styles_have_tunnels_and_dead_ends():
    assert sum(bool(dead_ends(read_layout(random_maze(n, "dead-ends")))) for n in range(10)) >= 8
    assert sum("\n " in random_maze(n, "arcade") for n in range(10)) >= 8


def test_a_seed_gives_the_same_maze_for_ever():
    """Agent files and replays name a random maze by its seed alone."""
    assert zlib.crc32("".join(map(random_maze, range(40))).encode()) == 842334730
    assert Setup.of(maze=" Random:07").mazes[0].links == read_layout(random_maze(7)).links
    assert Setup.from_dict(Setup.of(maze="random:7").as_dict()).maze == "random:7"


@pytest.mark.parametrize("name", ["random", "A,B", "random:-1", "random:" + "9" * 19])
def test_what_names_no_single_maze_is_refused(name):
    with pytest.raises(PaclabError, match=r"name one|unknown maze|whole number"):
        Setup.of(maze=name)


def test_a_file_named_like_a_built_in_maze_is_never_shadowed():
    stored = Setup.of(maze="A").as_dict()
    Path("A").write_text("%P.%")
    with pytest.raises(PaclabError, match=r"write \./A for yours, or builtin:A"):
        Setup.of(maze="A")
    assert Setup.of(maze="./A").maze == "%P.%\n"
    assert Setup.of(maze="builtin:A").maze == Setup.from_dict(stored).but(rules={"lives": 2}).maze
