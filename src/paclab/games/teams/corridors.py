"""A maze as one-way corridors between junctions, and the area that the player can reach first.

Each stretch of maze is two corridors, one for each direction. Dead ends and the sites of power
pills count as junctions. Lengths are in nodes, and times in steps of the player.
"""

import numpy as np

from paclab.games.board import MEMBER, SIZE, has_pill, onward_exits
from paclab.games.facts import ghost_node, ghost_wait
from paclab.games.records import MAX_MAZES, MAX_NODES, UNREACHABLE, WALL, record
from paclab.jit import Record, compiled, inlined, vectorised
from paclab.jit.pointers import record_at, stack_record
from paclab.mazes.directions import DIRECTIONS, OPPOSITE
from paclab.mazes.maze import MAX_GHOSTS, MAX_TILES

LANES = 32
"""Rows are padded to a multiple of this, so that loops over them are whole processor vectors."""
MAX_CORRIDORS = DIRECTIONS * MAX_TILES + LANES
NOWHERE = 0
"""A corridor that nobody enters: the opposite of a one-way one."""
NO_JUNCTION = -1
NEVER = np.float32(UNREACHABLE)

CORRIDOR = record(length="i2", opposite="i2", end="i2")  # `end` is a junction's number
JUNCTION = record(node="i2", count="i2", exits=("i2", (DIRECTIONS,)))
PLACE = record(corridor="i2", offset="i2")

CORRIDOR_MAP = record(
    width="i4",  # the number of corridors, padded
    junction_count="i4",
    corridors=(CORRIDOR, (MAX_CORRIDORS,)),
    junctions=(JUNCTION, (MAX_TILES,)),
    junction_at=("i2", (MAX_NODES,)),
    places=(PLACE, (MAX_NODES, DIRECTIONS)),  # of a step from a node
    # [one * width + other]: steps from the end of one into the other, without turning back
    between=("i2", (MAX_CORRIDORS * MAX_CORRIDORS,)),
)
CORRIDOR_MAPS = record(mazes=(CORRIDOR_MAP, (MAX_MAZES,)))
corridor_maps_at = record_at(CORRIDOR_MAPS)

WAYS = record(ghosts=("u1", (MAX_GHOSTS,)))
"""The set of directions in which each ghost may go on."""
new_ways = stack_record(WAYS)

_new_flood = stack_record(
    record(
        entries=("f4", (MAX_CORRIDORS,)),  # when a dangerous ghost can first enter each corridor
        arrivals=("f4", (MAX_TILES,)),  # when the player gets to each junction
        reached=("i2", (MAX_TILES,)),
        count="i4",
    )
)


def map_corridors(world: Record) -> np.ndarray:
    """An array of one CORRIDOR_MAPS."""
    maps = np.zeros(1, CORRIDOR_MAPS)
    for maze, layout in zip(world["mazes"][: world["maze_count"]], maps[0]["mazes"], strict=False):
        nodes = range(maze["first_node"], maze["lair"])
        links = dict(zip(nodes, world["links"][nodes].tolist(), strict=True))
        _trace(layout, links, np.flatnonzero(world["power_site"]).tolist())
        width = layout["width"]
        _measure(layout, np.empty(width, np.int64), np.zeros(width, bool))
    return maps


def _trace(layout: Record, links: dict[int, list[int]], power_sites: list[int]) -> None:
    ways = {node: [d for d, to in enumerate(ends) if to != WALL] for node, ends in links.items()}
    junctions = {node for node in links if len(ways[node]) != 2 or node in power_sites}
    for node, ends in links.items():
        for way in ways[node]:
            if links[ends[way]][OPPOSITE[way]] != node:  # out of a house
                junctions |= {node, ends[way]}
    numbers = {node: n for n, node in enumerate(sorted(junctions) or [min(links)])}

    places = {}
    walks: list[tuple[int, int, int]] = []
    layout["junction_at"] = NO_JUNCTION
    for start, number in numbers.items():
        layout["junction_at"][start] = number
        exits = np.resize(len(walks) + 1 + np.arange(len(ways[start])), DIRECTIONS)
        layout["junctions"][number] = start, len(ways[start]), exits
        for way in ways[start]:
            node, length = start, 0
            while True:
                places[node, way] = len(walks) + 1, length
                node, back, length = links[node][way], OPPOSITE[way], length + 1
                if node in numbers:
                    break
                way = sum(ways[node]) - back
            walks.append((length, node, back))
    for step, place in places.items():
        layout["places"][step] = place
    for corridor, (length, end, back) in enumerate(walks, 1):
        opposite, _ = places.get((end, back), (NOWHERE, 0))
        layout["corridors"][corridor] = length, opposite, numbers[end]
    layout["junction_count"], layout["width"] = len(numbers), (len(walks) // LANES + 1) * LANES


@compiled
def _measure(layout: Record, queue: np.ndarray, waiting: np.ndarray) -> None:
    """Fill in `between` by Bellman-Ford with a queue."""
    width = layout.width
    for origin in range(width):
        row = layout.between[origin * width :]
        for corridor in range(width):
            row[corridor] = UNREACHABLE
        queue[0], head, tail = origin, 0, int(layout.corridors[origin].length > 0)
        while head < tail:
            number = queue[head % width]
            corridor, waiting[number] = layout.corridors[number], False
            steps = row[number] + corridor.length if head else 0
            head += 1
            junction = layout.junctions[corridor.end]
            for n in range(junction.count):
                onward = junction.exits[n]
                if steps < row[onward] and (onward != corridor.opposite or junction.count == 1):
                    row[onward] = steps
                    if not waiting[onward]:
                        queue[tail % width], waiting[onward] = onward, True
                        tail += 1


@inlined
def find_ways(world: Record, state: Record, ways: Record) -> None:
    """Fill in WAYS for ghosts that have not chosen yet."""
    for number in range(world.ghost_count):
        ghost = state.ghosts[number]
        if ghost.away or (ghost.must_choose and not world.ghosts_turn_back):
            ways.ghosts[number] = world.exits[ghost_node(world, state, number)]
        elif ghost.step > 0 and not ghost.must_choose:  # between two nodes
            ways.ghosts[number] = (1 << ghost.heading) & world.exits[ghost.node]
        else:
            ways.ghosts[number] = onward_exits(world, ghost.node, ghost.heading)


@inlined
def steps_to_player(layout: Record, world: Record, state: Record, node: int, way: int) -> int:
    """How far the player is for a ghost that sets off this way and never turns back."""
    place, her, least = layout.places[node, way], state.pacman.node, UNREACHABLE
    rest, exits = layout.corridors[place.corridor].length - place.offset, world.exits[her]
    for n in range(SIZE[exits]):
        hers = layout.places[her, MEMBER[exits, n]]
        if hers.corridor == place.corridor and hers.offset >= place.offset:
            return hers.offset - place.offset
        between = layout.between[place.corridor * layout.width + hers.corridor]
        least = min(least, rest + between + hers.offset)
    return least


@vectorised
def territory(layout: Record, world: Record, state: Record, ways: Record) -> tuple[float, int]:
    """The nodes that the player can reach ahead of every ghost, and the power pills among them."""
    flood = _new_flood()
    _time_ghosts(flood.entries, layout, world, state, ways)
    for junction in range(layout.junction_count):
        flood.arrivals[junction] = NEVER
    flood.count = 0

    her, area = state.pacman.node, 0.0
    slowness, exits = world.pace / world.ghost_pace, world.exits[her]
    own = other = NOWHERE
    if layout.junction_at[her] != NO_JUNCTION:
        _arrive(flood, layout.junction_at[her], 0.0)
    else:
        for n in range(SIZE[exits]):
            place = layout.places[her, MEMBER[exits, n]]
            corridor, own, other = layout.corridors[place.corridor], place.corridor, own
            reach = _reach(flood, world, corridor, -place.offset, slowness)
            area += max(min(reach, corridor.length) - place.offset, 0)
            if reach > corridor.length:
                _arrive(flood, corridor.end, corridor.length - place.offset)

    power_pills = done = 0
    while done < flood.count:
        number = _take_earliest(flood, done)
        junction, time = layout.junctions[number], flood.arrivals[number]
        done += 1
        if world.power_site[junction.node] and has_pill(world, state, junction.node):
            power_pills += 1  # beyond it, everything is different
            continue
        for n in range(junction.count):
            way = junction.exits[n]
            corridor = layout.corridors[way]
            # A corridor counts from the end that she gets to first.
            if (way == own) | (way == other) | (flood.arrivals[corridor.end] < 0):
                continue
            reach = _reach(flood, world, corridor, time, slowness)
            area += max(min(reach, corridor.length), 0)
            if reach > corridor.length:
                _arrive(flood, corridor.end, time + corridor.length)
        flood.arrivals[number] = -1
    return area, power_pills


@inlined
def _time_ghosts(
    entries: np.ndarray, layout: Record, world: Record, state: Record, ways: Record
) -> None:
    speed, width, her = world.pace / world.node_length, layout.width, state.pacman.node
    slowness = np.float32(world.pace / world.ghost_pace)
    for corridor in range(width):
        entries[corridor] = NEVER
    for number in range(world.ghost_count):
        ghost, node = state.ghosts[number], ghost_node(world, state, number)
        wait = ghost_wait(world, state, number)
        lag = max(ghost.edible - wait, 0) * (1 - world.edible_pace / world.ghost_pace)
        delay = (wait + lag) * speed - (0 if ghost.away else ghost.step * slowness)
        harmless = np.float32(ghost.edible * speed if ghost.edible else -NEVER)
        for n in range(SIZE[ways.ghosts[number]]):
            place = layout.places[node, MEMBER[ways.ghosts[number], n]]
            entered = delay - place.offset * slowness
            leaves = np.float32(entered + layout.corridors[place.corridor].length * slowness)
            row = layout.between[place.corridor * width :]
            for corridor in range(width):
                entry = leaves + slowness * np.float32(row[corridor])
                entry = entry if entry > harmless else harmless
                entries[corridor] = entry if entry < entries[corridor] else entries[corridor]
            if leaves > harmless and not _is_past(layout, world, place, her):
                entries[place.corridor] = min(entries[place.corridor], entered)
    entries[NOWHERE] = NEVER


@inlined
def _is_past(layout: Record, world: Record, place: Record, her: int) -> bool:
    """Whether a ghost is in the player's corridor, and going away from her."""
    for n in range(SIZE[world.exits[her]]):
        hers = layout.places[her, MEMBER[world.exits[her], n]]
        if hers.corridor == place.corridor and hers.offset < place.offset:
            return True
    return False


@inlined
def _reach(flood: Record, world: Record, corridor: Record, time: float, slowness: float) -> float:
    """How far into a corridor she gets, entering at `time`, before a ghost can come against her."""
    gap = flood.entries[corridor.opposite] - time
    return (gap + slowness * (corridor.length - world.contact_distance)) / (1 + slowness)


@inlined
def _arrive(flood: Record, junction: int, time: float) -> None:
    if flood.arrivals[junction] == NEVER:
        flood.reached[flood.count] = junction
        flood.count += 1
    flood.arrivals[junction] = min(flood.arrivals[junction], time)


@inlined
def _take_earliest(flood: Record, done: int) -> int:
    """Dijkstra's next junction. So few wait at a time that a heap would be slower."""
    reached, best = flood.reached, done
    for n in range(done + 1, flood.count):
        best = n if flood.arrivals[reached[n]] < flood.arrivals[reached[best]] else best
    reached[done], reached[best] = reached[best], reached[done]
    return reached[done]
