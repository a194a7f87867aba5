"""The thesis's case against a plain search, and the direction cases on drawn positions."""

import random
from bisect import bisect_right
from collections import deque

import numpy as np
import pytest
from plain_pills import pill_nodes

import paclab
from paclab.games.game import states_of
from paclab.observations import case, direction_case

LOOP = """
%%%%%%%%%
%o..P..G%
%.%%%%%.%
%...%...%
%.%%%%%.%
%.......%
%%%%%%%%%
"""


def search(links, origin, direction, measure):
    """Every node's distance, setting off one way and never passing the origin."""
    first = links[origin][direction]
    steps, queue = {first: 1}, deque([first])
    while queue:
        node = queue.popleft()
        for following in links[node]:
            if following >= 0 and following != origin and following not in steps:
                steps[following] = steps[node] + 1
                queue.append(following)
    return steps if measure == "steps" else {node: n + 1 for n, node in enumerate(steps)}


def plain_case(game, links, bins, measure):
    world, state = game.setup.worlds[0], states_of(game)[0]
    her, pills = int(state["pacman"]["node"]), pill_nodes(world, state).tolist()
    ghosts = [ghost for ghost in state["ghosts"][: world["ghost_count"]] if not ghost["away"]]
    groups = [
        [node for node in pills if not world["power_site"][node]],
        [int(ghost["node"]) for ghost in ghosts if not ghost["edible"]],
        [node for node in pills if world["power_site"][node]],
        [int(ghost["node"]) for ghost in ghosts if ghost["edible"]],
    ]

    def binned(length):
        return 1 + bisect_right(bins, (length - 1) * world["node_length"] + 1)

    expected = np.full((5, 4), -1)
    for direction, node in enumerate(links[her]):
        lengths = search(links, her, direction, measure) if node >= 0 else {}
        for row, nodes in enumerate(groups):
            found = [binned(lengths[node]) for node in nodes if node in lengths]
            expected[row, direction] = 1 if her in nodes else min(found, default=-1)
        steps = 1
        while node >= 0 and sum(end >= 0 for end in links[node]) < 3:
            node, steps = links[node][direction], steps + 1
        expected[4, direction] = binned(steps) if node >= 0 else -1
    return expected.ravel().tolist()


@pytest.mark.parametrize(
    ("name", "options", "bins", "measure"),
    [
        ("mspacman", {"rules": {"level_limit": 150, "lives": 9}}, case.THESIS_BINS, "rank"),
        ("mspacman", {"maze": LOOP, "rules": {"lives": 9}}, (4, 12, 28, 60), "steps"),
        ("speedrun", {"rules": {"lives": 9}}, case.THESIS_BINS, "rank"),
    ],
)
def test_the_case_is_what_a_plain_search_finds(name, options, bins, measure):
    game, dice = paclab.Game(name, **options), random.Random(0)
    tables = case.case_tables(game.setup, bins, measure)
    links, seen = game.setup.worlds[0]["links"].tolist(), np.zeros(case.CASE_SIZE, np.int8)
    kinds = set()
    while not game.over and game.tick < 700:
        case.observe_case(tables, game.setup.worlds[0], states_of(game)[0], seen)
        assert seen.tolist() == plain_case(game, links, bins, measure), game.tick
        kinds |= set(seen.tolist())
        game.step(dice.choice(game.legal_actions))
        if not game.over:
            game.move(game.towards(game.nearest_pill))
    assert len(kinds) >= 4


def direction_cases(game):
    inputs = direction_case.new_direction_inputs(game.setup, len(direction_case.FEATURES), None)
    direction_case.observe_directions(inputs, game.setup.worlds[0], states_of(game)[0])
    cases = inputs.shares
    return [dict(zip(direction_case.FEATURES, row, strict=True)) for row in cases.tolist()]


def test_a_direction_case_tells_the_ghosts_side_from_the_power_pills():
    _, right, _, left = direction_cases(paclab.Game("speedrun", maze=LOOP))
    for feature in ("power_pills", "junctions", "escape", "refuge", "lure"):
        assert left[feature] > right[feature], feature
    assert right["ghosts"] > left["ghosts"]
    assert left["edible_ghosts"] == right["edible_ghosts"] < direction_case.NOT_THERE
    assert left["crowd"] == right["crowd"] > 0


def test_after_a_power_pill_the_shortest_way_is_the_one_to_the_ghost():
    game = paclab.Game("speedrun", maze=LOOP)
    while game.power_pills_left:
        game.move("left")
    _, right, down, _ = direction_cases(game)
    assert right["edible_ghosts"] > down["edible_ghosts"]
    assert (right["shortest"], down["shortest"]) == (1, 0)
    assert (right["reversal"], down["reversal"]) == (1, 0)
    assert right["gathering"] == right["refuge"] == 0 < right["chain"]


def test_the_refuge_is_her_lead_at_a_power_pill_behind_her_too():
    game = paclab.Game("speedrun", maze="%%%%%%%%%%%%%%%\n%o.P.........G%\n%%%%%%%%%%%%%%%\n")
    _, right, _, left = direction_cases(game)
    # The ghost is 12 tiles from the pill, and she 2, or 4 after a step away. A lead of 3 is a half.
    assert left["refuge"] == pytest.approx(0.5 + 0.5 * 10 / (10 + 3))
    assert right["refuge"] == pytest.approx(0.5 + 0.5 * 8 / (8 + 3))
    assert right["gathering"] == pytest.approx(24 / (24 + 10))
