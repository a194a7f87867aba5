"""Turning mazes and rule settings into the WORLD record that compiled code reads."""

import weakref
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from paclab.games import engine
from paclab.games.records import MAX_LEVELS, NO_TILE, UNREACHABLE, WALL, WORLD
from paclab.games.rules import Rules
from paclab.jit import Record, compiled
from paclab.mazes.directions import DIRECTIONS
from paclab.mazes.graph import Graph
from paclab.mazes.maze import MAX_GHOSTS, MAX_TILES, TILE, Maze, nearest_first


def build_world(rules: Rules, mazes: Sequence[Maze]) -> np.ndarray:
    """An array of one WORLD, with the game's default team."""
    worlds = np.zeros(1, WORLD)
    world = worlds[0]
    _write_code(world, rules)
    world["team"] = world["stand_in"] = 1
    world["scripted_teams"] = len(rules.teams)
    world["can_be_won"], world["action_count"] = rules.can_be_won, len(rules.actions)
    world["level_cycle"] = MAX_LEVELS
    world["maze_count"] = len(mazes)
    drawn_ghosts = len(mazes[0].ghost_starts)
    world["ghost_count"] = drawn_ghosts if rules.ghost_count is None else rules.ghost_count

    graphs = [rules.graph(maze) for maze in mazes]
    first_node = first_distance = 0
    for graph, maze in zip(graphs, world["mazes"], strict=False):
        _write_nodes(world, graph, first_node, first_distance)
        _write_maze(world, maze, graph, first_node)
        size = len(graph.nodes) + 1
        links = world["links"][first_node : first_node + size]
        _measure_distances(world, first_node, _origins(links, first_node), np.empty(size, int))
        first_node += size
        first_distance += size * size
    keep_with(worlds, rules.write(world, graphs))
    return worlds


def keep_with(worlds: np.ndarray, owner: Any) -> None:
    """Keep something alive for as long as a world that holds its address."""
    if owner is not None:
        weakref.finalize(worlds, id, owner)


def _write_code(world: Record, rules: Rules) -> None:
    code = import_module(rules.module)
    world["start"] = engine.START.address(code.start)
    world["tick"] = engine.TICK.address(code.tick)
    world["list_options"] = engine.LIST_OPTIONS.address(code.list_options)
    world["tick_with_requests"] = engine.TICK.address(engine.tick_with_requests)


def _write_nodes(world: Record, graph: Graph, first_node: int, first_distance: int) -> None:
    """Write a maze's nodes, and after them its lair."""
    maze = graph.maze
    numbers = {point: first_node + n for n, point in enumerate(graph.nodes)}
    size = len(numbers) + 1
    nodes = slice(first_node, first_node + size)

    links = np.full((size, DIRECTIONS), WALL)
    for n, point in enumerate(graph.nodes):
        for direction, end in graph.links[point].items():
            links[n, direction] = numbers[end]
    world["links"][nodes] = links
    world["exits"][nodes] = (links != WALL) @ (1 << np.arange(DIRECTIONS))

    lair = maze.lair or (*maze.ghost_starts, maze.start)[0]
    world["x"][nodes], world["y"][nodes] = np.transpose([*graph.nodes, lair])
    order = np.arange(size)
    world["tile"][nodes] = np.where(order < graph.tile_count, order, NO_TILE)
    world["distance_row"][nodes] = first_distance + order * size - first_node


def _write_maze(world: Record, record: Record, graph: Graph, first_node: int) -> None:
    maze = graph.maze
    tiles = {point: n for n, point in enumerate(graph.nodes)}
    record["first_node"] = first_node
    record["node_count"] = len(graph.nodes)
    record["tile_count"] = graph.tile_count
    record["corridor_count"] = graph.corridor_count
    record["walkable_count"] = len(graph.nodes) - (graph.tile_count - graph.corridor_count)
    record["lair"] = first_node + len(graph.nodes)
    record["start"] = first_node + tiles[graph.start]

    # Extra ghosts share the drawn starts; if none is drawn, they start far from the player.
    ghost_starts = graph.ghost_starts or nearest_first(graph.links, graph.start)[-1:]
    record["ghost_starts"] = np.resize([first_node + tiles[at] for at in ghost_starts], MAX_GHOSTS)
    right, bottom = (maze.columns - 1) * TILE, (maze.rows - 1) * TILE
    record["homes"] = maze.homes or ((0, 0), (right, 0), (0, bottom), (right, bottom))

    sites = [first_node + tiles[point] for point in maze.power_pills]
    record["pill_count"], record["power_pill_count"] = len(maze.pills), len(sites)
    record["power_pills"][: len(sites)] = sites
    world["power_site"][sites] = True
    filled = np.zeros(MAX_TILES, bool)
    filled[[tiles[point] for point in (*maze.pills, *maze.power_pills)]] = True
    record["pills"] = np.packbits(filled, bitorder="little").view("<u8")


def _origins(links: np.ndarray, first_node: int) -> np.ndarray:
    """[node within the maze, direction]: the node from which a step that way arrives here."""
    origins = np.full_like(links, WALL)
    nodes, directions = np.nonzero(links != WALL)
    origins[links[nodes, directions] - first_node, directions] = first_node + nodes
    return origins


@compiled
def _measure_distances(
    world: Record, first_node: int, origins: np.ndarray, queue: np.ndarray
) -> None:
    """Search breadth-first from every target. Links are walked backwards, as some are one-way."""
    distances, size = world.distances, len(origins)
    for target in range(first_node, first_node + size):
        row = world.distance_row[target]
        for node in range(first_node, first_node + size):
            distances[row + node] = UNREACHABLE
        distances[row + target] = 0
        queue[0], head, tail = target, 0, 1
        while head < tail:
            node = queue[head]
            head += 1
            for direction in range(DIRECTIONS):
                origin = origins[node - first_node, direction]
                if origin != WALL and distances[row + origin] == UNREACHABLE:
                    distances[row + origin] = distances[row + node] + 1
                    queue[tail] = origin
                    tail += 1
