"""A multilayer perceptron in float64 NumPy, for weights named as `export_weights` names them."""

import numpy as np

ACTIVATIONS = {"relu": lambda x: np.maximum(x, 0), "sigmoid": lambda x: 1 / (1 + np.exp(-x))}


def in_float64(weights):
    return {name: array.astype(float) for name, array in weights.items()}


def output(weights, inputs, activation="relu"):
    for layer in range(len(weights) // 2 - 1):
        sums = weights[f"hidden{layer}.weight"] @ inputs + weights[f"hidden{layer}.bias"]
        inputs = ACTIVATIONS[activation](sums)
    return (weights["output.weight"] @ inputs + weights["output.bias"]).item()


def finite_difference(weights, inputs, activation, name, index, nudge=1e-6):
    """The slope of the output in one weight."""
    array, outputs = weights[name], []
    original = array[index]
    for change in (nudge, -nudge):
        array[index] = original + change
        outputs.append(output(weights, inputs, activation))
    array[index] = original
    return (outputs[0] - outputs[1]) / (2 * nudge)


def gradient(weights, inputs, activation="relu"):
    """Every slope, by finite differences."""
    return {
        name: np.reshape(
            [
                finite_difference(weights, inputs, activation, name, at)
                for at in np.ndindex(a.shape)
            ],
            a.shape,
        )
        for name, a in weights.items()
    }
