"""The one neural network: a float32 multilayer perceptron with a single linear output.

It takes one sample at a time and skips every unit that is zero, as most inputs and most ReLU units
are. At these sizes that beats BLAS, and no result depends on a batch's shape or a thread count.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from paclab.agents.agent import Agent
from paclab.agents.learner import Diverged
from paclab.agents.nn.kernel import (
    LANES,
    aligned_zeros,
    load,
    multiply_add,
    nonzero_bits,
    padded,
    positive_part,
    spread,
    store,
    total,
)
from paclab.agents.storage import Arrays, fill
from paclab.errors import PaclabError
from paclab.games.board import lowest_bit, without_lowest_bit
from paclab.jit import compiled, inlined

Activation = Literal["relu", "sigmoid"]
Layers = Annotated[int, Field(ge=1, le=8)]
Units = Annotated[int, Field(ge=1, le=1024)]


class Network(NamedTuple):
    """Weights, and the scratch space of one forward and backward pass."""

    weights: np.ndarray
    """Flat. A hidden layer is one padded row of outgoing weights an input, then a row of biases.
    The output layer is one padded row of weights, then its bias."""
    widths: np.ndarray
    """Units of the input and of each hidden layer."""
    starts: np.ndarray
    """Where each layer begins in `weights`."""
    sigmoid: bool
    stride: int
    """The padded width of a hidden layer."""
    activations: np.ndarray
    """[layer, unit]; layer 0 is the input."""
    errors: np.ndarray
    """The same for a backward pass, or the activations of the second of a pair."""


def new_network(inputs: int, layers: int, units: int, activation: Activation = "relu") -> Network:
    """A network whose weights are all zero."""
    widths, stride = np.array([inputs] + [units] * layers), padded(units)
    starts = np.cumsum([0, *((widths[:-1] + 1) * stride)])
    scratch = layers + 1, max(padded(inputs), stride)
    return Network(
        weights=aligned_zeros(starts[-1] + stride + LANES),
        widths=widths,
        starts=starts,
        sigmoid=activation == "sigmoid",
        stride=stride,
        activations=aligned_zeros(*scratch),
        errors=aligned_zeros(*scratch),
    )


def layer_views(network: Network) -> dict[str, np.ndarray]:
    """Live views of the weights by name, shaped as in PyTorch: `weight` is [outputs, inputs]."""
    views = {}
    for layer, (inputs, outputs) in enumerate(pairwise(network.widths)):
        rows = network.weights[network.starts[layer] : network.starts[layer + 1]]
        rows = rows.reshape(inputs + 1, network.stride)[:, :outputs]
        views[f"hidden{layer}.weight"], views[f"hidden{layer}.bias"] = rows[:-1].T, rows[-1]
    last = network.weights[network.starts[-1] :]
    views["output.weight"] = last[np.newaxis, : network.widths[-1]]
    views["output.bias"] = last[network.stride : network.stride + 1]
    return views


def export_weights(network: Network) -> dict[str, np.ndarray]:
    return {name: view.copy() for name, view in layer_views(network).items()}


def import_weights(network: Network, arrays: Arrays) -> None:
    if f"hidden{len(network.widths) - 1}.weight" in arrays:
        raise PaclabError("the network has more layers than the settings call for")
    fill(arrays, layer_views(network))


def sharing_weights(network: Network) -> Network:
    """The same network with scratch space of its own, for another thread."""
    shape = network.activations.shape
    return network._replace(activations=aligned_zeros(*shape), errors=aligned_zeros(*shape))


def randomise(network: Network, seed: int | Sequence[int]) -> None:
    """He initialisation: weights are normal with variance 2 / inputs; biases stay zero."""
    generator = np.random.default_rng(seed)
    for view in layer_views(network).values():
        if view.ndim == 2:
            view[...] = generator.normal(0, math.sqrt(2 / view.shape[1]), view.shape)


def initialise(network: Network, seed: int, start: Agent | None) -> None:
    """Give a learner's network random weights, or the outputs of its starting agent.

    It may have more inputs or units than that agent. The new ones have no effect until they learn.
    """
    randomise(network, seed)
    if start is None:
        return
    grown = export_weights(network)
    for name, weights in grown.items():
        old = start.arrays.get(name)
        if old is None or np.greater(old.shape, weights.shape).any():
            raise PaclabError(
                f"cannot start from {start.name}: a network can gain inputs and units, but it "
                "cannot lose any, and keeps its number of layers"
            )
        weights[: len(old)] = 0
        weights[tuple(map(slice, old.shape))] = old
    import_weights(network, {**start.arrays, **grown})


def check_finite(network: Network, learning_rate: float) -> None:
    if not np.isfinite(network.weights).all():
        raise divergence("its weights are no longer finite", learning_rate)


def divergence(cause: str, learning_rate: float) -> Diverged:
    return Diverged(
        f"the network diverged: {cause}. Lower the learning rate from {learning_rate:g}, as in "
        f"--set learning_rate={learning_rate / 10:g}"
    )


@compiled
def forward(network: Network, inputs: np.ndarray) -> np.float32:
    """The output for one float32 sample, whose length is padded with zeros to whole lanes."""
    activations, last = network.activations, len(network.widths) - 1
    for block in range(0, network.widths[0], LANES):
        store(activations[0], block, load(inputs, block))
    for layer in range(last):
        _feed(network, layer, activations[layer], activations[layer + 1])
    return _output(network, activations[last])


@compiled
def forward_pair(
    network: Network, one: np.ndarray, other: np.ndarray
) -> tuple[np.float32, np.float32]:
    """Exactly as two `forward`s of a ReLU network, and quicker where the samples are alike.

    Fetching the weights takes most of the time, and here each is fetched once.
    """
    weights, stride, last = network.weights, network.stride, len(network.widths) - 1
    for layer in range(last):
        outputs, other_outputs = network.activations[layer + 1], network.errors[layer + 1]
        width = network.widths[layer]
        for column in range(0, stride, LANES):
            start = network.starts[layer] + column
            sums = other_sums = load(weights, start + width * stride)
            for block in range(0, width, LANES):
                active = _active(one, block, width) | _active(other, block, width)
                while active:
                    unit, active = block + lowest_bit(active), without_lowest_bit(active)
                    row = load(weights, start + unit * stride)
                    sums = multiply_add(spread(one[np.uint64(unit)]), row, sums)
                    other_sums = multiply_add(spread(other[np.uint64(unit)]), row, other_sums)
            store(outputs, column, positive_part(sums))
            store(other_outputs, column, positive_part(other_sums))
        one, other = outputs, other_outputs
    return _output(network, one), _output(network, other)


@compiled
def backward(network: Network, scale: float, sums: np.ndarray) -> None:
    """Add `scale` times the gradient of the last `forward`'s output to `sums`.

    `sums` is laid out as the weights. If it is the weights, this is one step of gradient descent.
    """
    activations, errors, last = network.activations, network.errors, len(network.widths) - 1
    start, error = network.starts[last], np.float32(scale)
    for unit in range(network.widths[last]):
        slope = _slope(network, activations[last, unit])
        errors[last, unit] = error * network.weights[start + unit] * slope
    _add_scaled(network, sums, start, error, activations[last])
    sums[start + network.stride] += error
    for layer in range(last - 1, -1, -1):
        _feed_back(network, layer, sums)


@inlined
def _output(network: Network, activations: np.ndarray) -> np.float32:
    start = network.starts[len(network.widths) - 1]
    return _dot(network, start, activations) + network.weights[start + network.stride]


@inlined
def _feed(network: Network, layer: int, inputs: np.ndarray, outputs: np.ndarray) -> None:
    weights, stride, width = network.weights, network.stride, network.widths[layer]
    for column in range(0, stride, LANES):
        start = network.starts[layer] + column
        sums = load(weights, start + width * stride)
        for block in range(0, width, LANES):
            active = _active(inputs, block, width)
            while active:
                unit, active = block + lowest_bit(active), without_lowest_bit(active)
                value = spread(inputs[np.uint64(unit)])
                sums = multiply_add(value, load(weights, start + unit * stride), sums)
        store(outputs, column, sums if network.sigmoid else positive_part(sums))
    if network.sigmoid:
        for unit in range(network.widths[layer + 1]):
            outputs[unit] = 1 / (1 + math.exp(-outputs[unit]))


@inlined
def _feed_back(network: Network, layer: int, sums: np.ndarray) -> None:
    inputs, width = network.activations[layer], network.widths[layer]
    errors, later_errors = network.errors[layer], network.errors[layer + 1]
    for block in range(0, width, LANES):
        store(errors, block, spread(0))
        active = _active(inputs, block, width)
        while active:
            unit, active = block + lowest_bit(active), without_lowest_bit(active)
            row = network.starts[layer] + unit * network.stride
            if layer > 0:
                errors[unit] = _dot(network, row, later_errors) * _slope(network, inputs[unit])
            _add_scaled(network, sums, row, inputs[unit], later_errors)
    biases = network.starts[layer] + width * network.stride
    _add_scaled(network, sums, biases, np.float32(1), later_errors)


@inlined
def _active(values: np.ndarray, block: int, width: int) -> np.uint64:
    """A bit for each unit of a block that is not zero. None for padding, which NaN can reach."""
    padding = np.uint64(max(block + LANES - width, 0))
    return nonzero_bits(load(values, block)) & (~np.uint64(0) >> padding)


@inlined
def _slope(network: Network, activation: np.float32) -> np.float32:
    if network.sigmoid:
        return activation * (np.float32(1) - activation)
    return np.float32(activation > 0)


@inlined
def _dot(network: Network, row: int, values: np.ndarray) -> np.float32:
    sums = spread(0)
    for column in range(0, network.stride, LANES):
        sums = multiply_add(load(network.weights, row + column), load(values, column), sums)
    return total(sums)


@inlined
def _add_scaled(
    network: Network, sums: np.ndarray, row: int, scale: np.float32, values: np.ndarray
) -> None:
    for column in range(0, network.stride, LANES):
        before = load(sums, row + column)
        store(sums, row + column, multiply_add(spread(scale), load(values, column), before))
