"""The layout reader: what it accepts, what it makes of it, and what it says of the rest."""

import json
import random
import textwrap
from pathlib import Path

import pytest

import paclab
from paclab import Action, Game, PaclabError
from paclab.games.setup import Setup
from paclab.mazes.builtin import builtin_maze
from paclab.mazes.layout import read_layout
from paclab.mazes.maze import MAX_TILES, TILE

GAMES = ["speedrun", "mspacman"]

SMALL = """\
%%%%%%%
%P.. o%
  %.%
%.. G.%
%%%%%%%
"""


def tiles(points):
    return [(x // TILE, y // TILE) for x, y in points]


def room(columns, rows):
    inside = ["P" + "." * (columns - 1)] + ["." * columns] * (rows - 1)
    return "\n".join(["%" * (columns + 2), *(f"%{row}%" for row in inside), "%" * (columns + 2)])


def test_every_symbol_lands_on_its_tile():
    game = Game(maze=SMALL)
    assert game.pacman.position == (1, 1)
    assert [ghost.position for ghost in game.ghosts] == [(4, 3)]
    assert game.pills == ((2, 1), (3, 1), (3, 2), (1, 3), (2, 3), (5, 3))
    assert game.power_pills == ((5, 1),)
    assert game.neighbours() == {Action.RIGHT: (2, 1), Action.DOWN: (1, 2)}


SPELLINGS = {
    "crlf": SMALL.replace("\n", "\r\n"),
    "bom": "\ufeff" + SMALL,
    "trailing spaces": SMALL.replace("\n", "   \t\n"),
    "blank lines": f"\n  \n{SMALL}\n \n",
    "no last newline": SMALL.rstrip(),
    "indented": textwrap.indent(SMALL, "    "),
    "size header": f"\ufeff\n5 7 \r\n{SMALL}",
    "pacai header": '{\n  "class": "pacai.pacman.board.Board"\n}\n---\n' + SMALL,
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_the_way_of_saving_changes_nothing(text):
    Path("maze.lay").write_bytes(text.encode())
    assert Setup.of(maze="maze.lay") == Setup.of(maze=text) == Setup.of(maze=SMALL)


def test_other_dialects_letter_case_and_stray_indents_give_the_same_maze():
    def facts(text):
        return vars(read_layout(text))

    assert facts(SMALL.replace("P", "0").replace("G", "1")) == facts(SMALL)
    assert facts(SMALL.swapcase()) == facts(SMALL)
    assert facts("%%%%\n %P.%\n%%%%") == facts("%%%%\n%P.%\n%%%%")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n%%%%%\n%P.P%\n%%%%%", r"line 3, column 4: a second Pac-Man .*line 3, column 2"),
        ("%%%%\n%..%\n%%%%", "the maze has no Pac-Man"),
        ("3 4\n  %%%%\n  %P?%\n  %%%%", r"line 3, column 5: unknown symbol '\?'"),
        ("%%%%%%\n%P.%.%\n%%%%%%", "line 2, column 5: this pill is unreachable"),
        ("%%%%%%\n%P.Xo%\n%%%%%%", "line 2, column 5: this pill is unreachable"),
        ("%%%%\n%P %\n%%%%", "the maze has no pills"),
        ("%P.%XG%", "line 1, column 6: this ghost's house has no door"),
        ("%P.GGGGGGGGG%", "line 1, column 12: too many ghosts"),
        ("4 4\n%%%%\n%P.%\n%%%%", "line 1 announces 4 rows of 4 columns, but 3 rows"),
        ("%%%%\n%P.%\n\n%%%%", "line 3 is blank"),
        (" \n\n", "the maze is empty"),
        (room(41, 25), "the maze is too large: it has 1,025 open tiles, and the limit is 1,024"),
        (room(900, 900), "the maze is too large: it has 902 rows"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_place(text, message):
    Path("bad.lay").write_text(text)
    with pytest.raises(PaclabError, match=rf"^bad\.lay: {message}"):
        Game(maze="bad.lay")


def test_the_command_line_takes_a_file_and_reports_its_faults(cli):
    Path("line.lay").write_text("%P...%\n")
    result = json.loads(cli("eval", "nearest-pill", "--maze", "line.lay", "--json").stdout)
    assert (result["win_rate"], result["mean_score"], result["best_win_ticks"]) == (1, 30, 6)
    Path("line.lay").write_text("%P.?.%\n")
    assert (
        "line.lay: line 1, column 4" in cli("eval", "random", "--maze", "line.lay", status=2).stderr
    )


@pytest.mark.parametrize("name", GAMES)
def test_tunnels_join_opposite_edges(name):
    game = Game(name, maze="%%.%%\nP . .\n%%.%%")
    game.move("left")
    assert game.pacman.position == (4, 1)
    assert game.neighbours((2, 0))[Action.UP] == (2, 2)


def test_sealed_cells_are_dropped_with_their_ghosts():
    maze = read_layout("%%%%%%%%%\n%P.G% %G%\n%%%%%%%%%")
    assert tiles(maze.links) == [(1, 1), (2, 1), (3, 1)]
    assert tiles(maze.ghost_starts) == [(3, 1)]


def test_a_ghost_before_the_door_is_on_floor_and_those_behind_it_are_in_the_house():
    maze = read_layout("%%%%%%%\n%P.GG.%\n%%%X%%%\n%G  XG%\n%%%%%%%")
    assert sorted(tiles(maze.house)) == [(1, 3), (2, 3), (3, 2), (3, 3), (4, 3), (5, 3)]


@pytest.mark.parametrize("ghosts", ["CIKB", "4321"])
def test_ghosts_are_numbered_by_their_symbols(ghosts):
    assert tiles(read_layout(f"%{ghosts}.P%").ghost_starts) == [(4, 0), (3, 0), (2, 0), (1, 0)]


def test_the_goal_is_10000_points_only_where_they_are_well_within_reach():
    def goal(maze, **rules):
        return Setup.of(maze=maze, rules=rules).worlds["goal"].item()

    assert goal("%Pooooo.GGGG%") == goal(None) == goal("A") == 10_000
    assert goal("%Pooo.GGGG%") == 0  # at most 9,160: so clear the maze
    assert goal("%Poooo.GGGG%") == 0  # only by four perfect chains
    assert goal(None, ghost_count=3) == 0  # only by chains that span power pills


@pytest.mark.parametrize(
    "maze",
    [
        room(32, 32),
        "%P" + " " * 1020 + ".%",
        "%." + " " * 500 + "P" + " " * 500 + ".%",
        "\n".join(("%" * n + ("P." if n == 0 else "..")).ljust(192, "%") for n in range(190)),
    ],
    ids=["room", "corridor", "both ways", "stairs"],
)
def test_the_largest_mazes_are_cleared_on_the_default_clock(maze):
    assert paclab.evaluate("nearest-pill", maze=maze, games=1).as_dict()["win_rate"] == 1
    game = Game("mspacman", maze=maze, rules={"levels": 1})
    while not game.over:
        game.move(game.towards(game.nearest_pill))
    assert game.nearest_pill is None


def test_the_clock_follows_the_maze_unless_it_was_set():
    large = Setup.of(maze=room(32, 32))
    assert len(Game(large).tiles) == MAX_TILES
    assert Setup.of().but(maze=room(32, 32)) == large
    assert large.but(maze="speedrun").rules.tick_limit == 1621 < large.rules.tick_limit
    assert Setup.of(rules={"tick_limit": 99}).but(maze=room(32, 32)).rules.tick_limit == 99
    for name in ("speedrun", "A", "B", "C", "D"):
        assert Setup.of(maze=name).rules.tick_limit == 1621
        assert Setup.of("mspacman", maze=name).rules.level_limit == 3000
    assert (
        paclab.evaluate(
            "nearest-pill", rules={"pacman_speed": 0.1, "ghost_count": 0}, games=1
        ).as_dict()["win_rate"]
        == 1
    )


def test_stored_setups_keep_their_clock_and_goal():
    stored = Setup.from_dict({"maze": room(32, 32), "rules": {"tick_limit": 1621}})
    assert stored.but(ghosts="plain").rules.tick_limit == 1621
    assert Setup.from_dict({"rules": {"ghost_count": 3}}).worlds["goal"].item() == 10_000


def test_in_a_capture_maze_the_first_player_is_pacman():
    game = Game(maze="%%%%%%%\n%2...1%\n%4...3%\n%%%%%%%")
    assert game.pacman.position == (5, 1)
    assert [ghost.position for ghost in game.ghosts] == [(1, 1), (5, 2), (1, 2)]


def test_damaged_text_is_read_or_refused():
    dice, read = random.Random(0), 0
    for _ in range(3000):
        text = list(dice.choice(list(SPELLINGS.values())))
        for _ in range(dice.randint(1, 4)):
            at = dice.randrange(len(text))
            text[at : at + dice.randint(0, 2)] = dice.choice("%%. oPGX19\n\r\t-{\0ß\x85")
        try:
            maze = read_layout("".join(text))
        except PaclabError:
            continue
        read += 1
        assert {maze.start, *maze.pills, *maze.ghost_starts} <= maze.links.keys()
        assert Setup.of(maze="".join(text)).mazes[0].links == maze.links
    assert 100 < read < 2900


def test_published_layouts_play_in_both_games(shared):
    files = [path for path in (shared / "layouts").iterdir() if path.suffix != ".md"]
    assert len(files) == 12
    for path in files:
        for game in GAMES:
            result = paclab.evaluate("nearest-pill", game=game, maze=path, games=5)
            assert result.as_dict()["max_score"] > 0, path


def test_the_papers_own_file_is_the_built_in_maze(shared):
    drawn = Setup.of(maze=shared / "layouts" / "lunafreya-original.lay").mazes[0]
    assert vars(drawn) | {"name": "speedrun"} == vars(builtin_maze("speedrun"))
