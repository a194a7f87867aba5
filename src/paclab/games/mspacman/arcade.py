"""The `arcade` team: four personalities that scatter and chase by the clock, 25 ticks a second."""

from paclab.games.board import MEMBER, SIZE, holds
from paclab.games.records import HOMES
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DOWN, LEFT, NONE, UP

BLINKY, PINKY, CLYDE, INKY = range(HOMES)

OPENING_TICKS = 10
MAX_SCATTERS = 4
LONG_SCATTER, SHORT_SCATTER, LAST_SCATTER = 175, 125, 25
SHORT_CHASE, EARLY_LONG_CHASE, LATE_LONG_CHASE = 500, 25825, 25925
ODD_LEVEL, FIRST_LATE_LEVEL = 2, 6

BLINKY_HURRY_PILLS = 20
PINKY_LEAD, INKY_LEAD, CLYDE_SHYNESS = 16, 8, 32

# Her heading as a vector. Up also points left, as in the arcade machine.
LEAD_X = (-1, 1, 0, -1, 0)
LEAD_Y = (-1, 0, 1, 0, 0)


@inlined
def start(team: Record) -> None:
    team.scattering, team.timer = True, LONG_SCATTER


@compiled
def plan(state: Record) -> None:
    team = state.team
    team.leader_node = state.ghosts[BLINKY].node
    if state.level_tick <= OPENING_TICKS:
        team.timer = team.scatters = team.chases = 0
    team.switching = team.timer < 0 and team.scatters < MAX_SCATTERS
    if team.switching:
        if team.scattering:
            team.scatters += 1
            team.timer = _chase_time(state.level, team.chases)
        else:
            team.chases += 1
            team.timer = _scatter_time(state.level, team.scatters)
        team.scattering = not team.scattering
    team.timer -= 1


@inlined
def _chase_time(level: int, chases: int) -> int:
    if level == ODD_LEVEL or chases < 2:
        return SHORT_CHASE
    return EARLY_LONG_CHASE if level < FIRST_LATE_LEVEL else LATE_LONG_CHASE


@inlined
def _scatter_time(level: int, scatters: int) -> int:
    if scatters < 2 and level < FIRST_LATE_LEVEL:
        return LONG_SCATTER
    return LAST_SCATTER if scatters == MAX_SCATTERS - 1 and level != ODD_LEVEL else SHORT_SCATTER


@compiled
def request(world: Record, state: Record, number: int, options: int) -> int:
    ghost = state.ghosts[number]
    if state.team.switching:
        return LEFT
    if ghost.edible:
        return NONE
    x, y = target(world, state, number)
    best, least, tied = NONE, 0, False
    for n in range(SIZE[options]):
        gap = _squared_gap(world, world.links[ghost.node, MEMBER[options, n]], x, y)
        if n == 0 or gap < least:
            best, least, tied = MEMBER[options, n], gap, False
        elif gap == least:
            tied = True
    if not tied:
        return best
    # The original's tie-break looks at all options, not only the tied ones.
    return UP if holds(options, UP) else LEFT if holds(options, LEFT) else DOWN


@inlined
def target(world: Record, state: Record, number: int) -> tuple[int, int]:
    """The point that a ghost steers for. It need not be a node."""
    role, team, pacman = number % HOMES, state.team, state.pacman
    x, y = world.x[pacman.node], world.y[pacman.node]
    if role == BLINKY and (not team.scattering or state.pills_left < BLINKY_HURRY_PILLS):
        return x, y
    if not team.scattering:
        lead_x, lead_y = LEAD_X[pacman.heading], LEAD_Y[pacman.heading]
        if role == PINKY:
            return x + PINKY_LEAD * lead_x, y + PINKY_LEAD * lead_y
        if role == INKY:
            return (
                2 * (x + INKY_LEAD * lead_x) - world.x[team.leader_node],
                2 * (y + INKY_LEAD * lead_y) - world.y[team.leader_node],
            )
        if _squared_gap(world, state.ghosts[number].node, x, y) >= CLYDE_SHYNESS**2:
            return x, y
    homes = world.mazes[state.maze].homes
    return homes[role, 0], homes[role, 1]


@inlined
def _squared_gap(world: Record, node: int, x: int, y: int) -> int:
    dx, dy = world.x[node] - x, world.y[node] - y
    return dx * dx + dy * dy
