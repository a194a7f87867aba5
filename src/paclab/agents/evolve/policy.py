"""The policy: a weighted sum of a direction's inputs, and perhaps of a few hidden units."""

from typing import NamedTuple

import numpy as np

from paclab.agents.brain import policy
from paclab.agents.circling import Guard, guarded, new_guard
from paclab.agents.evolve.settings import EvolveSettings
from paclab.agents.exploration import greedy
from paclab.games.board import holds
from paclab.games.records import record
from paclab.games.setup import Setup
from paclab.jit import Record, compiled, inlined
from paclab.mazes.directions import DIRECTIONS, NONE
from paclab.observations import direction_case as seen
from paclab.observations.direction_case import (
    DirectionInputs,
    new_direction_inputs,
    observe_directions,
)
from paclab.observations.feature_set import FeatureSet

OBSERVATION = "evolve-inputs/1"
BUILT_IN = (
    "pill",
    "ghost",
    "power_pill",
    "edible_ghost",
    "lead_at_junction",
    "escape",
    "trapped",
    "trapped_with_power",
    "shortest",
    "chase",
    "reversal",
    "straggler",
    "lure",
    "lure_when_gathered",
    "power_pill_when_gathered",
    "eats_power",
    "eats_power_when_gathered",
    "eats_power_when_scattered",
    "eats_power_when_urgent",
    "eats_power_in_chain",
    "refuge",
    "exposed",
    "exposed_when_gathered",
    "exposed_when_scattered",
    "exposed_and_trapped",
    "exposed_in_chain",
    "exposed_but_lured",
)
INPUTS = record(**dict.fromkeys(BUILT_IN, "f8"))
# Inputs are stretched so that all good weights are of one order: by DECISIVE if they must outweigh
# the rest, and by SLOPE if they differ only a little between directions.
DECISIVE, SLOPE = 3.0, 8.0
SAFE_REFUGE, AMPLE_REFUGE = 0.55, 0.75
"""The shares for leads of a third of a tile and of three tiles."""
URGE = 0.05
"""In the policy's units a move, for the guard against circling."""
CENTRE, SPREAD = range(2)


class EvolveBrain(NamedTuple):
    genome: np.ndarray
    """A weight for each input; then for each hidden unit the same, its bias and its own weight."""
    hidden: int
    refuges: bool
    scales: np.ndarray
    """[CENTRE or SPREAD, user's feature]."""
    directions: DirectionInputs
    inputs: np.ndarray
    named: np.ndarray
    """The memory of `inputs` as one INPUTS."""
    input_count: int
    guard: Guard


def input_names(settings: EvolveSettings, own: FeatureSet | None) -> tuple[str, ...]:
    built_in = BUILT_IN if settings.refuges else BUILT_IN[: BUILT_IN.index("refuge")]
    return built_in if own is None else built_in * own.extends + own.names


def genome_length(settings: EvolveSettings, own: FeatureSet | None) -> int:
    inputs = len(input_names(settings, own))
    return inputs + settings.hidden * (inputs + 2)


def new_brain(
    setup: Setup,
    settings: EvolveSettings,
    own: FeatureSet | None,
    genome: np.ndarray,
    scales: np.ndarray,
) -> EvolveBrain:
    count = len(input_names(settings, own))
    inputs = np.zeros(max(count, len(BUILT_IN)))
    built_in = len(seen.FEATURES) if own is None or own.extends else 0
    return EvolveBrain(
        genome=genome,
        hidden=settings.hidden,
        refuges=settings.refuges,
        scales=scales,
        directions=new_direction_inputs(setup, built_in, own),
        inputs=inputs,
        named=inputs[: len(BUILT_IN)].view(INPUTS),
        input_count=count,
        guard=new_guard(settings.patience, URGE),
    )


@compiled
def decide(brain: EvolveBrain, world: Record, state: Record, mind: Record) -> int:
    exits = world.exits[state.pacman.node]
    observe_directions(brain.directions, world, state)
    for direction in range(DIRECTIONS):
        mind.values[direction] = np.nan
        if holds(exits, direction):
            fill_inputs(brain, direction)
            mind.values[direction] = _value(brain)
    best = greedy(mind.values, exits)
    return guarded(brain.guard, world, state, mind.action == NONE, mind.values, best)


@policy(EvolveBrain)
def _choose(brain: EvolveBrain, world: Record, state: Record, mind: Record) -> int:
    return decide(brain, world, state, mind)


@inlined
def fill_inputs(brain: EvolveBrain, direction: int) -> None:
    if brain.directions.built_in:
        _combine(brain.named[0], brain.directions.shares[direction], brain.refuges)
    count = brain.scales.shape[1]
    for n in range(count):
        value = brain.directions.own[0].values[direction, n]
        deviation = (value - brain.scales[CENTRE, n]) / brain.scales[SPREAD, n]
        # Bounded, even for infinity, yet it keeps far values in their order.
        brain.inputs[brain.input_count - count + n] = np.arctan(deviation)


@inlined
def _combine(inputs: Record, way: np.ndarray, refuges: bool) -> None:
    """A sum cannot make one feature depend on another, so the products that matter are inputs."""
    trapped, scattered = way[seen.ESCAPE] < 1, way[seen.SCATTER]
    gathered = DECISIVE * (2 * way[seen.GATHERING] - 1)
    inputs.pill, inputs.ghost = way[seen.PILL], DECISIVE * way[seen.GHOST]
    inputs.power_pill, inputs.edible_ghost = way[seen.POWER_PILL], SLOPE * way[seen.PREY]
    inputs.lead_at_junction = DECISIVE * way[seen.LEAD]
    inputs.escape, inputs.trapped = SLOPE * way[seen.ESCAPE], trapped
    inputs.trapped_with_power = DECISIVE * (trapped and way[seen.POWER_PILL] > seen.NOT_THERE)
    inputs.shortest, inputs.reversal = way[seen.SHORTEST], way[seen.REVERSAL]
    inputs.chase = DECISIVE * way[seen.SHORTEST] * (way[seen.PREY] > seen.NOT_THERE)
    inputs.straggler = SLOPE * way[seen.STRAGGLER]
    inputs.lure = way[seen.LURE] * (refuges or way[seen.POWER_PILL] > seen.NOT_THERE)
    inputs.lure_when_gathered = inputs.lure * gathered
    inputs.power_pill_when_gathered = way[seen.POWER_PILL] * gathered

    eats = inputs.eats_power = DECISIVE * (way[seen.POWER_PILL] == 1)
    inputs.eats_power_when_gathered = eats * gathered
    inputs.eats_power_when_scattered = eats * scattered
    inputs.eats_power_when_urgent = eats * DECISIVE * way[seen.URGENCY]
    inputs.eats_power_in_chain = eats * (way[seen.CHAIN] > 0)

    inputs.refuge = SLOPE * min(way[seen.REFUGE], AMPLE_REFUGE)
    exposed = inputs.exposed = DECISIVE * (way[seen.REFUGE] < SAFE_REFUGE)
    inputs.exposed_when_gathered = exposed * gathered
    inputs.exposed_when_scattered = exposed * scattered
    inputs.exposed_and_trapped = exposed * trapped
    inputs.exposed_in_chain = exposed * (way[seen.CHAIN] > 0)
    inputs.exposed_but_lured = exposed * way[seen.LURE]


@inlined
def _value(brain: EvolveBrain) -> float:
    count, value = brain.input_count, _weighted_sum(brain, 0)
    for unit in range(brain.hidden):
        first = count + unit * (count + 2)
        activation = _weighted_sum(brain, first) + brain.genome[first + count]
        value += brain.genome[first + count + 1] * activation / (1 + abs(activation))
    return value


@inlined
def _weighted_sum(brain: EvolveBrain, first: int) -> float:
    total = 0.0
    for n in range(brain.input_count):
        total += brain.genome[np.uint64(first + n)] * brain.inputs[np.uint64(n)]
    return total
