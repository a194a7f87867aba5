"""The neural network, its vector kernel and its optimiser."""
