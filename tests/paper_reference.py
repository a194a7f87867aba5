"""The paper's 28 inputs for the speedrun, straight from their definitions: slow, with no tables."""

import functools
import math
from collections import deque

from plain_pills import pill_nodes

from paclab import Action
from paclab.games.game import states_of

ORDER = (Action.LEFT, Action.RIGHT, Action.UP, Action.DOWN)


class Maze:
    def __init__(self, setup):
        self.world = setup.worlds[0]
        self.record = self.world["mazes"][0]
        self.links = self.world["links"][: self.record["tile_count"]].tolist()
        self.paths = [self._search(tile) for tile in range(len(self.links))]
        self.junctions = [n for n in range(self.record["corridor_count"]) if self.is_fork(n)]
        self.longest = max(len(path) for paths in self.paths for path in paths.values())
        self.next_junctions = functools.cache(
            lambda a: [j for j in self.junctions if self.forks(a, j) == 1]
        )

    def _search(self, origin):
        """For each tile that can be reached, the (direction, tile) of every step on the way."""
        paths, frontier = {origin: []}, deque([origin])
        while frontier:
            tile = frontier.popleft()
            for direction in ORDER:
                if (end := self.links[tile][direction]) >= 0 and end not in paths:
                    paths[end] = [*paths[tile], (direction, end)]
                    frontier.append(end)
        return paths

    def is_fork(self, tile):
        return sum(end >= 0 for end in self.links[tile]) > 2

    def distance(self, a, b):
        return len(self.paths[a][b])

    def first_step(self, a, b):
        return self.paths[a][b][0][0]

    def forks(self, a, b):
        return sum(self.is_fork(tile) for _, tile in self.paths[a].get(b, []))

    def way(self, a, b, actor):
        if a == b:
            return 0
        step = float(actor["step"])
        return self.distance(a, b) + (-step if actor["heading"] == self.first_step(a, b) else step)


def safe_routes(maze, pacman, dangerous, speed, his_speed):
    """For each of three levels, the first step of every safe route."""
    p = pacman["node"]

    def is_safe(j):
        deadline = math.ceil(maze.way(p, j, pacman) / his_speed) + 3
        for ghost in dangerous:
            g = ghost["node"]
            counts = maze.forks(p, g), maze.forks(p, j), maze.forks(g, j)
            in_the_way = maze.distance(g, j) < maze.distance(p, j) and counts == (0, 1, 1)
            if in_the_way or math.ceil(maze.way(g, j, ghost) / speed) < deadline:
                return False
        return True

    routes = [(maze.first_step(p, j), None, j) for j in maze.next_junctions(p) if is_safe(j)]
    for _ in range(3):
        yield [direction for direction, _, _ in routes]
        routes = [
            (direction, end, j)
            for direction, before, end in routes
            for j in maze.next_junctions(end)
            if j != before and is_safe(j)
        ]


def inputs(maze, game, d, his_speed=1):
    world, record, state = maze.world, maze.record, states_of(game)[0]
    pacman, ghosts = state["pacman"], state["ghosts"][: world["ghost_count"]]
    p, longest, speed = pacman["node"], maze.longest, float(world["speedrun"]["ghost_speed"])
    n = maze.links[p][d]
    living = [ghost for ghost in ghosts if not ghost["away"]]
    living.sort(key=lambda ghost: maze.distance(ghost["node"], n))
    scared = [ghost for ghost in living if ghost["edible"]]
    dangerous = [ghost for ghost in living if not ghost["edible"]]
    pills = pill_nodes(world, state).tolist()
    power_pills = [tile for tile in pills if world["power_site"][tile]]

    found = [
        state["power_pills_eaten"] / max(record["power_pill_count"], 1),
        state["pills_eaten"] / max(record["pill_count"], 1),
        state["power_timer"] / world["speedrun"]["power_time"],
        sum(ghost["edible"] > 0 for ghost in ghosts) / max(len(ghosts), 1),
        d == pacman["heading"],
        min((maze.distance(n, tile) / longest for tile in pills), default=1),
        min((maze.distance(n, tile) / longest for tile in power_pills), default=1),
    ]
    for rank in range(4):
        found.append(maze.distance(scared[rank]["node"], n) / longest if rank < len(scared) else 1)
        if rank >= len(dangerous):
            found += [1, 0, 1]
            continue
        g = dangerous[rank]["node"]
        found += [
            maze.distance(g, n) / longest,
            g != p and dangerous[rank]["heading"] == maze.first_step(g, p),
            (maze.forks(n, g) - maze.is_fork(g)) / max(len(maze.junctions), 1),
        ]
    levels = list(safe_routes(maze, pacman, dangerous, speed, his_speed))
    found += [level.count(d) / max(len(level), 1) for level in levels]
    found.append(d not in levels[0])

    def rank_of(j):
        return maze.distance(n, j), world["y"][j], world["x"][j]

    k = n if maze.is_fork(n) else min(maze.next_junctions(n), key=rank_of, default=n)
    its_way = maze.way(dangerous[0]["node"], k, dangerous[0]) if dangerous else longest
    found.append((longest + speed * maze.way(n, k, pacman) - its_way) / longest)
    return [float(value) for value in found]
