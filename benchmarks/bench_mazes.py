"""Drawn mazes: reading them, building their tables, and playing on them."""

import tempfile
from itertools import count
from pathlib import Path

import numpy as np
from harness import Figure, command, cpu_seconds

from paclab import random_maze
from paclab.games.mixture import RANDOM_MAZES, Mixture
from paclab.games.setup import GAMES, Setup
from paclab.games.world import build_world
from paclab.mazes.layout import read_layout


def pillared_hall(side, ghosts=4):
    """A walled square with a pillar on every other tile of every other row."""
    cells = np.full((side, side), ".")
    cells[1::2, 1::2] = "%"
    cells[0, 0], cells[-1, -ghosts:] = "P", "G"
    cells[0, -1] = cells[-1, 0] = "o"
    return "\n".join(map("".join, np.pad(cells, 1, constant_values="%")))


MAZES = {"96 tiles": pillared_hall(11), "936 tiles": pillared_hall(35)}
DRAWN_GAMES = [game for game, rules in GAMES.items() if rules.takes_other_mazes]


def maze_figures(size, text, path):
    yield Figure(f"read_layout, {size}", 1e3 * cpu_seconds(lambda: read_layout(text)), "ms")
    for game in DRAWN_GAMES:
        setup = Setup.of(game, maze=text)
        seconds = cpu_seconds(lambda s=setup: build_world(s.rules, s.mazes))
        yield Figure(f"{game}: tables for {size}", 1e3 * seconds, "ms")
        arguments = "random-forward", "--game", game, "--maze", path, "--games", 10_000, "--json"
        cost = command("eval", *arguments)
        name = f"{game}: paclab eval of 10,000 games on {size}"
        yield Figure(name, cost.cpu, "s", peak_mb=cost.peak_mb)
        yield Figure(f"{name}, playing alone", cost.json["ticks_per_cpu_second"], "ticks/s")


def random_maze_figures():
    seconds = cpu_seconds(lambda: [random_maze(seed) for seed in range(50)]) / 50
    yield Figure("random_maze", 1e3 * seconds, "ms")
    seeds = count()
    for game in DRAWN_GAMES:
        seconds = cpu_seconds(
            lambda g=game: Mixture.of(g, maze="random", seed=next(seeds)).table, 1
        )
        yield Figure(
            f"{game}: a pool of {RANDOM_MAZES} random mazes, with their tables", seconds, "s"
        )


def figures():
    command("eval", "random-forward", "--games", 1)  # compiles
    yield from random_maze_figures()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "maze.lay")
        for size, text in MAZES.items():
            path.write_text(text)
            yield from maze_figures(size, text, path)
