"""`territory` and `minimax`, and the map of corridors that they think with."""

from collections import deque

import numpy as np
import pytest

import paclab
from paclab import Action, Game
from paclab.games.game import states_of
from paclab.games.records import UNREACHABLE, WALL
from paclab.games.teams.corridors import WAYS, find_ways, map_corridors, territory
from paclab.mazes.directions import OPPOSITE

RING = """
%%%%%%%%%%%%%
%.....P.....%
%.%%%%%%%%%.%
%.....G.....%
%%%%%%%%%%%%%
"""
LADDER = """
%%%%%%%%%%%%%%%%%%%%%%%
%..........P..........%
%.%%%%%%%%%%%%%%%%%%%.%
%.......G.....G.......%
%.%%%%%%%%%.%%%%%%%%%.%
%.....................%
%%%%%%%%%%%%%%%%%%%%%%%
"""
STRONG = ["territory", "minimax"]


def position(maze, team, *ghosts):
    setup = {"game": "mspacman", "maze": maze, "ghosts": team, "rules": {"reversal_chance": 0}}
    return Game.from_dict({"setup": setup, "ghosts": list(ghosts)})


def steps_without_turning_back(links, node, heading):
    """To each (node, direction) from which a step can be made, by breadth-first search."""
    found, queue = {}, deque([(node, heading, 0)])
    while queue:
        node, heading, steps = queue.popleft()
        ways = [way for way, end in enumerate(links[node]) if end != WALL]
        for way in [way for way in ways if way != OPPOSITE[heading]] or ways:
            if (node, way) not in found:
                found[node, way] = steps
                queue.append((links[node][way], way, steps + 1))
    return found


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
@pytest.mark.parametrize("maze", ["speedrun", "random:1", "random:2", RING])
def test_distances_between_corridors_are_those_of_a_plain_search(game, maze):
    world = Game(game, maze=maze).setup.worlds[0]
    layout, links = map_corridors(world)[0]["mazes"][0], world["links"][:8000].tolist()
    junctions = layout["junctions"]["node"][: layout["junction_count"]].tolist()
    starts = [(node, way) for node in junctions for way in range(4) if links[node][way] != WALL]
    numbers = [int(layout["places"][start]["corridor"]) for start in starts]
    for (node, way), one in list(zip(starts, numbers, strict=True))[::7]:
        plain = steps_without_turning_back(links, links[node][way], way)
        rest = layout["corridors"][one]["length"] - 1
        expected = [plain[start] - rest if start in plain else UNREACHABLE for start in starts]
        assert layout["between"][one * layout["width"] + np.array(numbers)].tolist() == expected


def test_the_area_ends_where_she_would_meet_a_ghost():
    # From each side a ghost comes at her, and she gets half the way to touching it.
    ghosts = [{"position": [x, 2], "heading": "up"} for x in (1, 11)]
    game = position(RING.replace("G.", "GG"), "territory", *ghosts)
    world, state, ways = game.setup.worlds[0], states_of(game)[0], np.zeros(1, WAYS)[0]
    find_ways(world, state, ways)
    apart = 4 * game.distance((1, 2), game.pacman.position)
    area, power_pills = territory(map_corridors(world)[0]["mazes"][0], world, state, ways)
    assert (area, power_pills) == (pytest.approx(apart - 2), 0)


@pytest.mark.parametrize("team", STRONG)
def test_a_ghost_goes_the_long_way_round_to_close_a_trap(team):
    follower = {"position": [1, 2], "heading": "up"}
    for x, closing in ((1, Action.RIGHT), (21, Action.LEFT)):
        follower["position"][0] = x
        game = position(LADDER, team, follower, {"position": [11, 3], "heading": "up"})
        game.step("left" if x == 1 else "right")
        assert game.ghosts[1].heading == closing


@pytest.mark.parametrize("team", STRONG)
def test_an_edible_ghost_runs_away(team):
    game = position(LADDER, team, {"position": [1, 3], "heading": "left", "edible": 81})
    game.step("left")
    assert game.ghosts[0].heading == Action.DOWN


@pytest.mark.parametrize("team", STRONG)
def test_their_turns_depend_on_neither_her_move_nor_the_dice(team):
    game, choices = Game("mspacman", ghosts=team), 0
    while game.tick < 300 and not game.over:
        twin = game.copy()
        states_of(twin)["dice"]["bits"] += 1
        game.step(game.towards(game.nearest_pill))
        twin.step(twin.legal_actions[-1])
        one, other = (states_of(each)["team"][0] for each in (game, twin))
        asked = one["options"] > 0
        assert np.array_equal(one["requests"][asked], other["requests"][asked])
        choices += asked.sum()
    assert choices > 20


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
@pytest.mark.parametrize("team", [*STRONG, "territory-noisy"])
def test_every_request_is_an_option_on_any_maze(game, team):
    for maze in ("random:3", "random:4", RING):
        play = Game(game, ghosts=team, maze=maze, rules={"ghost_count": 6, "lives": 5})
        while play.tick < 150 and not play.over:
            play.step(play.towards(play.nearest_pill))
            asked = states_of(play)["team"][0]
            for options, request in zip(asked["options"], asked["requests"], strict=True):
                assert not options or options >> request & 1


def test_they_are_harder_than_any_scripted_team():
    def score(team, games):
        options = {"game": "mspacman", "rules": {"edition": 2012}, "games": games}
        return paclab.evaluate("starter", ghosts=team, **options).mean_score

    assert max(score("territory", 200), score("minimax", 12)) < 2300 < score("starter", 200)
