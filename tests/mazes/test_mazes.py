"""The built-in mazes against the counts and the look of the originals."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from paclab.games.records import UNREACHABLE, WALL
from paclab.games.setup import Setup


@pytest.mark.parametrize(
    ("game", "name", "nodes", "pills", "junctions"),
    [
        ("mspacman", "A", 1292, 220, 38),
        ("mspacman", "B", 1318, 240, 36),
        ("mspacman", "C", 1379, 238, 44),
        ("mspacman", "D", 1297, 234, 38),
        ("speedrun", "speedrun", 284, 239, 34),
    ],
)
def test_counts_are_the_originals(game, name, nodes, pills, junctions):
    world = Setup.of(game, maze=name).worlds[0]
    maze = world["mazes"][0]
    assert maze["node_count" if game == "mspacman" else "corridor_count"] == nodes
    assert (maze["pill_count"], maze["power_pill_count"]) == (pills, 4)
    exits = (world["links"][:nodes] != WALL).sum(axis=1)
    assert (exits.min(), np.count_nonzero(exits > 2)) == (2, junctions)


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
def test_distances_agree_with_scipy(game):
    world = Setup.of(game).worlds[0]
    maze = world["mazes"][world["maze_count"] - 1]
    nodes = np.arange(maze["first_node"], maze["lair"] + 1)
    links = world["links"][nodes]
    origins, directions = np.nonzero(links != WALL)
    ends = links[origins, directions] - nodes[0]
    edges = origins.astype(np.int32), ends.astype(np.int32)  # as SciPy 1.14 needs them
    graph = csr_array((np.ones(len(ends)), edges), shape=(len(nodes),) * 2)
    expected = np.minimum(shortest_path(graph, unweighted=True), UNREACHABLE)
    ours = world["distances"][world["distance_row"][nodes] + nodes[:, np.newaxis]]
    assert np.array_equal(ours, expected)
