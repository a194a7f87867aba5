"""`table`, `cbr`, `evolve`, `inspect` and the thesis's experiments."""

import statistics
import tempfile
from pathlib import Path

from harness import REPEATS, Figure, command, cpu_seconds

import paclab
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

TICKS = "ticks a CPU second"
DECISIONS = "decisions a CPU second"
THESIS = {"game": "mspacman", "preset": "thesis-1"}
FINE_BINS = [4, 8, 14, 22, 32, 49, 70, 100, 150, 225, 330, 500, 750]


def train(learner, **requested):
    training = Training(RunSpec.of({"learner": learner, **requested}))
    while not training.finished:
        training.advance()
    return training


def speed(learner, repeats=REPEATS, **requested):
    runs = [train(learner, seed=seed, **requested) for seed in range(repeats)]
    return statistics.median(run.counts()["ticks"] / run.cpu_seconds for run in runs)


def gathered(size):
    """An agent with fine bins that has played until it had this many cases."""
    settings = {"bins": FINE_BINS, "case_limit": size, "epsilon_start": 0.5, "epsilon_end": 0.5}
    requested = THESIS | {"preset": "thesis-3", "settings": settings, "episodes": 10**6}
    training = Training(RunSpec.of({"learner": "cbr", **requested}))
    while training.learner.reasoner.base.size[0] < size:
        training.advance()
    return training.agent()


def training_figures():
    yield Figure("Training cbr, thesis-1", speed("cbr", 1, **THESIS), TICKS, at_least=1_000_000)
    yield Figure("The same, a tenth as long", speed("cbr", episodes=1000, **THESIS), TICKS)
    yield Figure("Training table, thesis-1", speed("table", episodes=1000, **THESIS), TICKS)
    for game in ("mspacman", "speedrun"):
        yield Figure(
            f"Training cbr on {game}", speed("cbr", 1, game=game, decisions=300_000), TICKS
        )
    cost = command("train", "cbr", "--game=mspacman", "--preset=thesis-1", "--json")
    yield Figure("`train cbr --preset thesis-1`, all in", cost.cpu, "CPU s", peak_mb=cost.peak_mb)


def distances(view, action):
    tile, ghost = view.neighbour(action), 99.0
    for other in view.ghosts:
        if not other.edible:
            ghost = min(ghost, view.distance(tile, other.position))
    return view.distance(tile, view.nearest_pill), ghost


def survival(before, after):
    return after.score - before.score - 500.0 * (before.lives - after.lives)


def own_figures():
    def rate(learner, decisions, **pieces):
        run = train(learner, game="mspacman", decisions=decisions, **pieces)
        return decisions / run.cpu_seconds

    pieces = {"features": distances, "reward": survival}
    # `paclab.fast` marks the function itself, so the plain runs come first.
    plain_rates = {learner: rate(learner, 20_000, **pieces) for learner in ("cbr", "evolve")}
    fast = {key: paclab.fast(function) for key, function in pieces.items()}
    for learner, plain in plain_rates.items():
        built_in, own = rate(learner, 400_000), rate(learner, 400_000, **fast)
        yield Figure(f"Training {learner}, built-in features", built_in, DECISIONS)
        yield Figure("With compiled features and reward", own, DECISIONS, at_least=round(built_in))
        yield Figure("With those in plain Python", plain, DECISIONS, at_least=30_000)


def size_figures(folder):
    speeds = []
    for size in (10_000, 100_000):
        agent, path = gathered(size), folder / f"{size}.safetensors"
        # Short runs, so that the base stays near its size.
        growing = {"decisions": 20_000, "settings": {"case_limit": 10 * size}}
        speeds.append(speed("cbr", 9, start=agent, **growing))
        yield Figure(f"Training with {size:,} fine cases", speeds[-1], TICKS)
        forgetting = speed("cbr", 1, start=agent, episodes=500)
        yield Figure("The same at its case limit, deleting as the thesis does", forgetting, TICKS)
        playing = paclab.evaluate(agent, games=300, jobs=1).ticks_per_cpu_second
        yield Figure(f"Playing with {size:,} fine cases", playing, TICKS)
        agent.save(path)
        cost = command("inspect", path, "--csv", "cases.csv")
        yield Figure(f"`inspect --csv`, {size:,} cases", cost.cpu, "CPU s", peak_mb=cost.peak_mb)
    yield Figure("Training speed, 100,000 over 10,000", speeds[1] / speeds[0], "x", at_least=0.334)


def shipped_figures():
    for games in (10, 100):
        cost = command("eval", "cbr", "--game=mspacman", "--games", games, "--jobs=1", "--json")
        rate = cost.json["ticks_per_cpu_second"]
        yield Figure(f"`eval cbr`, {games} games", rate, TICKS, peak_mb=cost.peak_mb)
    inspection, game = paclab.inspect("cbr"), paclab.Game()
    yield Figure("Advice on a position", 1000 * cpu_seconds(lambda: inspection.advice(game)), "ms")
    cost = command("reproduce", "thesis", "--quick")
    yield Figure("`reproduce thesis --quick`", cost.wall, "s", peak_mb=cost.peak_mb)


def figures():
    yield from training_figures()
    yield from own_figures()
    with tempfile.TemporaryDirectory() as folder:
        yield from size_figures(Path(folder))
    yield from shipped_figures()
