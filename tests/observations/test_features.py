"""dqn's inputs, against worked examples and plain references."""

import heapq

import numpy as np
import pytest

from paclab import Action, Game
from paclab.games.game import states_of
from paclab.games.records import WALL
from paclab.games.setup import Setup
from paclab.observations.features import new_features, observe, observe_added
from paclab.observations.routes import FAR, routes_of

CORRIDOR = "%%%%%%%%%%%\n%o. P  G .%\n%%%%%%%%%%%\n"


def inputs_of(game):
    features = new_features(game.setup)
    directions = sum(1 << action for action in game.legal_actions)
    observe(features, game.setup.worlds[0], states_of(game)[0], directions)
    observe_added(features, game.setup.worlds[0], states_of(game)[0], directions)
    return features


def test_inputs_worked_by_hand():
    features = inputs_of(Game("speedrun", maze=CORRIDOR))
    left, right = features.inputs[Action.LEFT], features.inputs[Action.RIGHT]
    assert not features.vectors[[Action.UP, Action.DOWN]].any()
    # Left lie an empty tile, a pill and a power pill, all safe from the slower ghost.
    assert (left["pill_next"], left["pill_near"]) == (0, pytest.approx(2 / (2 + 1)))
    assert left["power_near"] == pytest.approx(6 / (6 + 3))
    assert (left["escape_tiles"], left["safe_power_pill"]) == (pytest.approx(3 / 40), 1)
    # Right, only the first tile can be reached ahead of the ghost, which needs 2 / 0.8 tiles' time.
    assert (right["escape_tiles"], right["safe_pill"]) == (pytest.approx(1 / 40), 0)
    assert right["ghosts"]["coming"][0] == pytest.approx(2 / (2 + 2.5))
    assert (right["ghosts"]["closing"][0], left["ghosts"]["closing"][0]) == (1, -1)
    assert not right["ghosts"]["coming"][1:].any()


@pytest.mark.parametrize(("game", "maze"), [("mspacman", "D"), ("speedrun", None)])
def test_routes_agree_with_a_search_over_nodes(game, maze):
    setup = Setup.of(game, maze=maze)
    world, routes = setup.worlds[0], routes_of(setup)
    links, tiles = world["links"].tolist(), world["mazes"][0]["tile_count"]
    for origin, first_heading in [(0, 0), (77, 1), (150, 2), (tiles - 1, 3)]:
        lengths, frontier = {}, [(0, origin, first_heading)]
        while frontier:
            length, node, heading = heapq.heappop(frontier)
            if lengths.setdefault((node, heading), length) == length:
                ways = [way for way in range(4) if links[node][way] != WALL]
                for way in [way for way in ways if way != (heading + 2) % 4] or ways:
                    if (links[node][way], way) not in lengths:
                        step = length + world["node_length"], links[node][way], way
                        heapq.heappush(frontier, step)
        expected = [min(lengths.get((tile, h), FAR) for h in range(4)) for tile in range(tiles)]
        assert routes.onward[origin, first_heading, :tiles].tolist() == expected


def test_added_inputs_worked_by_hand():
    features = inputs_of(Game("speedrun", maze=CORRIDOR, ghosts="plain"))
    left, right = features.added[Action.LEFT], features.added[Action.RIGHT]
    assert (left["must_clear"], left["hurried"]) == (1, 0)
    assert (left["team"].tolist(), left["maze"].any()) == ([0, 0, 1, 0, 0, 0], False)
    # The nearest pill is two tiles to the left; by way of the tile to the right, four.
    assert (left["food_detour"], right["food_detour"]) == (0, 1)
    assert (left["food_span"], right["food_span"]) == pytest.approx((1 / 40, 3 / 40))
    # Each way nears one of the two pills, and the ghost stands before that on the right.
    assert (left["pills_closer"], left["pills_safe"]) == (0.5, 0.5)
    assert (right["pills_closer"], right["pills_safe"]) == (0.5, 0)
    assert (left["dead_end"], left["corridor_pills"]) == (1, 1 / 8)
    # A power pill lasts for 61 tiles, and the one ghost is 2 from the next tile.
    assert right["ambush"].tolist() == pytest.approx([0.5 + 0.5 * 59 / (59 + 16), 0, 0, 0])
    assert not right["hunt"].any()


def test_the_pill_inputs_agree_with_a_plain_count():
    game, bot = Game("mspacman", seed=3), np.random.default_rng(0)
    world, state = game.setup.worlds[0], states_of(game)[0]
    while not game.over:
        game.move(bot.choice(game.legal_actions))
        her, features = state["pacman"]["node"], inputs_of(game)
        if world["tile"][her] < 0:
            continue
        food = np.flatnonzero(np.unpackbits(state["pills"].view("u1"), bitorder="little"))
        pills = food[world["power_site"][food] == 0]
        for action in game.legal_actions:
            following, added = features.routes.next_tile[her, action], features.added[action]
            here, there = (
                world["distances"][world["distance_row"][pills] + n] for n in (her, following)
            )
            nearest = world["distances"][world["distance_row"][food] + following].min()
            assert added["food_near"] == pytest.approx(24 / (24 + nearest))
            assert added["pills_closer"] == pytest.approx((there < here).mean())
            assert added["pills_beside"] == (there <= 4).sum() / 4
