"""Reading the networks that the paper's own program saves.

Such a file is text: the numbers of inputs, hidden layers, units and outputs; a word for the
activation; every layer's biases; then every layer's weights, one row for each receiving unit.
"""

import sys
from typing import get_args

import numpy as np

from paclab.agents.neural.agent import Neural
from paclab.agents.neural.settings import NeuralSettings
from paclab.agents.neural.values import blank_network
from paclab.agents.nn.network import Activation, export_weights, layer_views
from paclab.errors import PaclabError
from paclab.files import MEGABYTE, PathLike, blaming, read_text
from paclab.observations.paper import INPUT_COUNT

MAX_BYTES = 100 * MEGABYTE
HEADER_WORDS = 5


def read_original(path: PathLike) -> Neural:
    """The agent for a network file of the original program, read as ReLU whatever its label."""
    words = read_text(path, "network file", MAX_BYTES).split()
    with blaming(path):
        settings, label = _read_header(words[:HEADER_WORDS])
        agent = Neural(settings, _read_weights(words[HEADER_WORDS:], settings))
    print(
        f"{path} is labelled {label}, but the original program's labels cannot be trusted, so it "
        f"is read as relu unless you give --set activation=sigmoid. With --preset original it "
        f"plays as in that program.",
        file=sys.stderr,
    )
    return agent


def _read_header(words: list[str]) -> tuple[NeuralSettings, str]:
    try:
        inputs, layers, units, outputs = map(int, words[:-1])
    except ValueError:
        inputs = layers = units = outputs = 0
    if not inputs or words[-1].lower() not in get_args(Activation):
        raise PaclabError(
            "not a network of the speedrun paper's program, which starts like `28 3 150 1 relu`"
        )
    if (inputs, outputs) != (INPUT_COUNT, 1):
        raise PaclabError(
            f"the network has {inputs} inputs and {outputs} outputs, "
            f"but the paper's has {INPUT_COUNT} and 1"
        )
    return NeuralSettings.checked({"layers": layers, "units": units}), words[-1].lower()


def _read_weights(words: list[str], settings: NeuralSettings) -> dict[str, np.ndarray]:
    network = blank_network(settings)
    views = sorted(layer_views(network).values(), key=np.ndim)  # the biases come first
    ends = np.cumsum([view.size for view in views])
    if len(words) != ends[-1]:
        raise PaclabError(
            f"cut off or damaged: {settings.layers} layers of {settings.units} units need "
            f"{ends[-1]:,} numbers, but it holds {len(words):,}"
        )
    try:
        numbers = np.array([float(word) for word in words])
    except ValueError as error:
        raise PaclabError(f"damaged: {error!s:.80}") from None
    if not (np.abs(numbers) <= np.finfo(np.float32).max).all():
        raise PaclabError("its weights are not all finite: the training that made it diverged")
    for view, part in zip(views, np.split(numbers, ends[:-1]), strict=True):
        view[...] = part.reshape(view.shape)
    return export_weights(network)
