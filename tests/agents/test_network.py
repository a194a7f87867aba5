"""The shared network, against a plain one and against finite differences."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import plain_network
import pytest
from llvmlite.binding import get_host_cpu_features

from paclab import PaclabError
from paclab.agents.learner import Diverged
from paclab.agents.nn.adam import adam_step, new_adam
from paclab.agents.nn.kernel import padded
from paclab.agents.nn.network import (
    backward,
    check_finite,
    export_weights,
    forward,
    forward_pair,
    import_weights,
    layer_views,
    new_network,
    randomise,
)
from paclab.agents.nn.soap import BOOST, Soap

ACTIVATIONS = pytest.mark.parametrize("activation", ["relu", "sigmoid"])


def random_case(inputs, layers, units, activation):
    """A network with biases that are not zero, and a padded sample that is partly zero."""
    generator, network = (
        np.random.default_rng(layers),
        new_network(inputs, layers, units, activation),
    )
    randomise(network, 1)
    for view in layer_views(network).values():
        if view.ndim == 1:
            view[:] = generator.normal(0.2, 0.2, view.shape)
    sample = np.zeros(padded(inputs), np.float32)
    sample[:inputs] = generator.normal(size=inputs) * (generator.random(inputs) < 0.7)
    return network, sample


def slopes_of(network, sample):
    sums = network._replace(weights=np.zeros_like(network.weights))
    forward(network, sample)
    backward(network, 1.0, sums.weights)
    return export_weights(sums)


@ACTIVATIONS
@pytest.mark.parametrize(
    ("inputs", "layers", "units"), [(1, 1, 1), (28, 3, 150), (64, 2, 64), (130, 8, 65)]
)
def test_the_output_is_that_of_a_plain_network(inputs, layers, units, activation):
    network, sample = random_case(inputs, layers, units, activation)
    weights = plain_network.in_float64(export_weights(network))
    expected = plain_network.output(weights, sample[:inputs], activation)
    assert forward(network, sample) == pytest.approx(expected, abs=1e-5)


@ACTIVATIONS
@pytest.mark.parametrize("layers", [1, 2, 3, 4])
def test_every_gradient_agrees_with_finite_differences(layers, activation):
    network, sample = random_case(28, layers, 9, activation)
    weights = plain_network.in_float64(export_weights(network))
    expected = plain_network.gradient(weights, sample[:28], activation)
    for name, slopes in slopes_of(network, sample).items():
        assert expected[name].any()
        np.testing.assert_allclose(slopes, expected[name], rtol=1e-4, atol=1e-6, err_msg=name)


@ACTIVATIONS
@pytest.mark.parametrize("layers", [1, 2, 3, 4])
def test_gradients_of_wide_layers_agree_with_finite_differences(layers, activation):
    network, sample = random_case(70, layers, 150, activation)
    weights, generator = plain_network.in_float64(export_weights(network)), np.random.default_rng(0)
    for name, slopes in slopes_of(network, sample).items():
        for at in generator.integers(0, slopes.shape, (30, slopes.ndim)):
            expected = plain_network.finite_difference(
                weights, sample[:70], activation, name, (*at,)
            )
            assert slopes[*at] == pytest.approx(expected, rel=1e-3, abs=1e-6), name


@ACTIVATIONS
def test_a_step_in_place_uses_the_gradient_from_before_the_step(activation):
    network, sample = random_case(28, 3, 70, activation)
    before, slopes = export_weights(network), slopes_of(network, sample)
    backward(network, 0.5, network.weights)
    after = export_weights(network)
    for name in before:
        np.testing.assert_allclose(after[name], before[name] + 0.5 * slopes[name], atol=1e-6)
    assert np.count_nonzero(network.weights) == sum(map(np.count_nonzero, after.values()))


def test_weights_start_with_variance_two_over_the_inputs():
    network = new_network(28, 2, 200)
    randomise(network, 0)
    weights = export_weights(network)
    assert weights["hidden0.weight"].var() == pytest.approx(2 / 28, rel=0.1)
    assert weights["hidden1.weight"].var() == pytest.approx(2 / 200, rel=0.1)
    assert not weights["hidden0.bias"].any()


@pytest.mark.parametrize(("layers", "units"), [(1, 9), (3, 9), (2, 10)])
def test_weights_of_another_shape_are_refused(layers, units):
    with pytest.raises(PaclabError):
        import_weights(new_network(28, layers, units), export_weights(new_network(28, 2, 9)))


@pytest.mark.parametrize("weight", [np.nan, np.inf])
def test_a_weight_that_is_not_finite_is_divergence(weight):
    network = new_network(2, 1, 2)
    network.weights[0] = weight
    with pytest.raises(Diverged, match=r"learning rate from 0\.5"):
        check_finite(network, 0.5)


def test_values_that_overflow_touch_nothing_beyond_the_weights():
    network, sample = random_case(28, 3, 9, "relu")
    size = len(network.weights)
    roomy = np.zeros(4 * size, np.float32)
    roomy[:size] = network.weights * np.float32(1e30)
    network = network._replace(weights=roomy[:size])
    assert np.isnan(forward(network, sample))
    backward(network, 1.0, network.weights)
    assert not roomy[size:].any()


def test_a_pair_gives_exactly_the_outputs_of_its_two_samples():
    network, one = random_case(130, 3, 65, "relu")
    other = np.roll(one, 1)
    assert forward_pair(network, one, other) == (forward(network, one), forward(network, other))


def soap_change(gradients):
    """Of a hidden layer, as [input or bias, unit], after a step with each gradient."""
    network = new_network(gradients[0].shape[0] - 1, 1, gradients[0].shape[1])
    adam = new_adam(network.weights)
    soap, slopes = Soap(network, adam), layer_views(network._replace(weights=adam.gradient))
    for gradient in gradients:
        slopes["hidden0.weight"][:], slopes["hidden0.bias"][:] = gradient[:-1].T, gradient[-1]
        soap.step(1 / BOOST)
    weights = export_weights(network)
    return np.vstack([weights["hidden0.weight"].T, weights["hidden0.bias"]])


def test_soaps_first_step_is_the_gradient_with_all_its_singular_values_made_one():
    gradient = 1e-4 * np.random.default_rng(0).normal(size=(5, 5))
    left, _, right = np.linalg.svd(gradient)
    assert soap_change([gradient]) == pytest.approx(-left @ right, abs=0.02)


def test_soap_learns_the_same_whatever_the_axes_of_inputs_and_units():
    generator = np.random.default_rng(0)
    gradients = 1e-4 * generator.normal(size=(90, 5, 5))
    left, right = np.linalg.qr(generator.normal(size=(2, 5, 5))).Q
    turned = soap_change(left @ gradients @ right)
    assert turned == pytest.approx(left @ soap_change(gradients) @ right, abs=0.02)


def test_soap_leaves_alone_the_weights_of_an_input_that_is_never_used():
    gradients = np.random.default_rng(0).normal(size=(50, 5, 5))
    gradients[:, 2] = 0
    moved = np.abs(soap_change(gradients)).max(axis=1) > 1e-12
    assert moved.tolist() == [True, True, False, True, True]


def test_adam_agrees_with_the_textbook():
    generator = np.random.default_rng(0)
    weights, expected, first, second = np.zeros(5, np.float32), np.zeros(5), 0, 0
    adam = new_adam(weights)
    for step in range(1, 20):
        adam.gradient[:] = gradient = generator.normal(size=5)
        adam_step(adam, weights, 0.1, 0.999)
        first, second = 0.9 * first + 0.1 * gradient, 0.999 * second + 0.001 * gradient**2
        expected -= 0.1 * first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.999**step)) + 1e-8)
    assert weights == pytest.approx(expected, abs=1e-4)
    assert not adam.gradient.any()


WITH_AVX2_ONLY = """
import test_network as tests

for activation in ("relu", "sigmoid"):
    tests.test_the_output_is_that_of_a_plain_network(130, 8, 65, activation)
    tests.test_every_gradient_agrees_with_finite_differences(2, activation)
tests.test_a_pair_gives_exactly_the_outputs_of_its_two_samples()
(code,) = tests.forward.inspect_asm().values()
assert "ymm" in code and "zmm" not in code
"""


@pytest.mark.skipif(not get_host_cpu_features().get("avx2"), reason="needs a processor with AVX2")
def test_the_kernel_is_right_with_avx2_only(tmp_path):
    here = Path(__file__).parent
    environment = os.environ | {
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "+avx2,+fma",
        "NUMBA_CACHE_DIR": str(tmp_path),  # cached code cannot be inspected
        "PYTHONPATH": os.pathsep.join([str(here), str(here.parent), *sys.path]),
    }
    subprocess.run([sys.executable, "-c", WITH_AVX2_ONLY], env=environment, check=True)
