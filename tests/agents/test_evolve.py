"""`evolve`: its breeders, its generations and its files."""

import numpy as np
import pytest

import paclab
from paclab import PaclabError
from paclab.agents.evolve.breeding import BREEDERS
from paclab.agents.evolve.settings import EvolveSettings
from paclab.agents.storage import read_stored, write_stored
from paclab.runs.spec import RunSpec
from paclab.runs.training import Training

every_method = pytest.mark.parametrize("method", BREEDERS)


def training(jobs=1, **requested):
    run = Training(RunSpec.of({"learner": "evolve", **requested}), jobs)
    run.learner.slice_moves = 1000  # so that slices end in the middle of games
    return run


def finished(run):
    while not run.finished:
        run.advance()
    return run.agent()


@every_method
def test_a_breeder_finds_the_top_of_a_hill(method):
    top = np.array([3.0, -2.0, 1.0])
    breeder = BREEDERS[method](EvolveSettings(), np.zeros(3), 1)
    for _ in range(40):
        genomes = breeder.ask()
        breeder.tell(genomes, -np.square(genomes - top).sum(axis=1))
    assert breeder.best == pytest.approx(top, abs=0.1)


def test_without_mutation_children_have_their_parents_weights_and_the_elite_goes_on():
    breeder = BREEDERS["genetic"](EvolveSettings(mutation_rate=0), np.zeros(6), 1)
    parents = breeder.ask()
    breeder.tell(parents, np.arange(24.0))
    children = breeder.ask()
    assert np.array_equal(children[:2], parents[[23, 22]])
    donors = (children[:, None] == parents).argmax(axis=1)
    assert np.array_equal(children, parents[donors, np.arange(6)])
    assert max(len(set(row)) for row in donors.tolist()) == 2
    assert donors.mean() > 14


@every_method
def test_the_agent_does_not_depend_on_jobs_or_on_stops(method):
    requested = {"decisions": 20_000, "settings": {"method": method, "population": 6, "hidden": 1}}
    whole, run = training(**requested), training(3, **requested)
    finished(whole)
    for _ in range(3):
        for _ in range(5):
            run.advance()
        run.save("checkpoint")
        run = Training.load("checkpoint", jobs=2)
    assert np.array_equal(finished(run).arrays["genome"], whole.agent().arrays["genome"])
    assert run.counts() == whole.counts()
    assert run.counts()["decisions"] == 20_000
    assert len(whole.metrics()) > 3


def test_it_learns_and_its_curve_has_each_generations_best_and_mean():
    agent = paclab.train("evolve", decisions=400_000, test_games=50, progress=False)
    curve = agent.run.metrics
    assert [row.generation for row in curve] == list(range(1, len(curve) + 1))
    assert all(row.mean_score <= row.best_mean_score <= row.max_score for row in curve)
    assert sum(row.games for row in curve) == agent.run.episodes
    assert curve[-1].mean_score > 3 * curve[0].mean_score
    assert agent.run.evaluation.mean_score > 4000


def test_a_budget_of_games_is_shared_among_the_generations():
    run = training(episodes=240, settings={"population": 4, "generations": 8})
    finished(run)
    games = [row.games for row in run.metrics()]
    assert sum(games) == 240
    assert games[0] == 4
    assert max(games) >= 40


@pytest.mark.parametrize(
    ("key", "value"), [("members.games", -1), ("members.games", 99), ("past_genomes", 1e200)]
)
def test_a_damaged_checkpoint_is_refused(key, value):
    run = training(settings={"population": 4})
    while not run.metrics():
        run.advance()
    run.save("good")
    header, arrays = read_stored("good", "checkpoint")
    write_stored("bad", "checkpoint", header, {**arrays, key: np.full_like(arrays[key], value)})
    with pytest.raises(PaclabError, match="generation is impossible"):
        Training.load("bad")
