"""Other Pac-Man environments and another learner, beside paclab on the same machine.

The first run installs the peers, several gigabytes with PyTorch and JAX, into an environment of
their own: the folder that PACLAB_PEERS names, or else .venv/peers. No two programs mean the same by
a step, so each row says what its step is.
"""

import os
import subprocess
import tomllib
import venv
from pathlib import Path

from bench_envs import single_rate, vector_rate
from harness import Figure, command, process

ROOT = Path(__file__).resolve().parents[1]
FOLDER = Path(os.environ.get("PACLAB_PEERS", ROOT / ".venv" / "peers")).resolve()
PYTHON = FOLDER / "bin" / "python"
PEERS = [
    "torch==2.13.0",
    "stable-baselines3~=2.9.0",
    "jumanji~=1.1.0",
    "dm-tree",  # Jumanji needs it, but does not say so
    "ale-py~=0.12.0",
    "edq-pacai~=2.1.0",
]
LEARNING_SECONDS, TEST_GAMES = 15, 50
MSPACMAN = "paclab/MsPacman-v0"


def install():
    """The peers and paclab's own dependencies, unless exactly these are there already."""
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    wanted, receipt = "\n".join(PEERS + ours), FOLDER / "installed.txt"
    if not PYTHON.exists():
        venv.create(FOLDER, with_pip=True)
    if not receipt.exists() or receipt.read_text() != wanted:
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", *PEERS, *ours], check=True)
        receipt.write_text(wanted)


def peer(*arguments):
    program = [PYTHON, Path(__file__).resolve().with_name("peers.py"), *arguments]
    return process(list(map(str, program)), PYTHONPATH=str(ROOT / "src"), JAX_PLATFORMS="cpu")


def stepping():
    for step, meaning in (("tick", "a quarter tile"), ("move", "a tile")):
        what = f"a step moves everyone {meaning} and gives `state`"
        rate = vector_rate(MSPACMAN, 1024, 1_000_000, step=step)
        yield Figure(f"paclab, 1,024 games: {what}", rate, "steps/s")
        yield Figure(
            f"paclab, one game: {what}", single_rate(MSPACMAN, 20_000, step=step), "steps/s"
        )

    in_a_loop = "a step moves everyone a tile, in a compiled loop with no observation or reset"
    for name, arguments in {
        f"Jumanji PacMan, 1,024 games: {in_a_loop}": ("jumanji", 1024),
        f"Jumanji PacMan, one game: {in_a_loop}": ("jumanji", 1),
        "ale-py Ms. Pac-Man: a step emulates four frames and gives the RAM": ("ale", 1000),
        "pacai's rules alone, classic-original: a step moves one of five actors a tile": (
            "pacai",
            10_000,
        ),
    }.items():
        cost = peer(*arguments)
        yield Figure(name, cost.json, "steps/s", peak_mb=cost.peak_mb)


def learning():
    budget = "--seconds", LEARNING_SECONDS, "--test-games", TEST_GAMES
    for name, cost in {
        "Stable-Baselines3 PPO on `features`": peer("ppo", LEARNING_SECONDS, TEST_GAMES),
        "Stable-Baselines3 PPO on `grid`": peer("ppo", LEARNING_SECONDS, TEST_GAMES, "grid"),
        "paclab dqn": command("train", "dqn", "--game", "mspacman", *budget, "--json"),
    }.items():
        name = f"{name}, {LEARNING_SECONDS} CPU seconds against `legacy`"
        rate, score = (
            cost.json["decisions"] / LEARNING_SECONDS,
            cost.json["evaluation"]["mean_score"],
        )
        yield Figure(f"{name}: speed", rate, "moves/s", peak_mb=cost.peak_mb)
        yield Figure(f"{name}: mean of {TEST_GAMES} games", score, "points")


def figures():
    install()
    yield from stepping()
    yield from learning()
