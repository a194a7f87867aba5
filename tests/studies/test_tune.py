"""The search for settings."""

import json
import math
import random
import shlex
import sys
from pathlib import Path
from statistics import median

import pytest
import tomli_w

import paclab
from paclab import PaclabError
from paclab.studies.trials.outcome import Outcome
from paclab.studies.trials.runner import open_runner
from paclab.studies.tune.ranges import read_range
from paclab.studies.tune.search import search
from paclab.studies.tune.space import Space

optuna = pytest.importorskip("optuna")

EXAMPLES = Path(__file__).parents[2] / "examples"
TINY = {"decisions": 2000, "test_games": 5, "settings": {"units": 16, "parallel_games": 8}}
RANGES = {"learning_rate": {"low": 1e-5, "high": 1, "log": True}, "discount": {"low": 0, "high": 1}}


def unseen(*_):
    pass


class Bowl:
    """Stands in for training: the best learning rate is 0.001, and any above 0.1 diverges."""

    def outcomes(self, trials, report):
        return {trial.key: self.outcome(trial.spec.settings) for trial in trials}

    def outcome(self, settings):
        if settings.learning_rate > 0.1:
            return Outcome(status="diverged")
        miss = abs(math.log10(settings.learning_rate) + 3) / 5 + abs(settings.discount - 0.7)
        return Outcome(status="ok", figures={"mean_score": 10 - miss, "median_win_ticks": miss})


@pytest.mark.parametrize(
    ("sampler", "objective"),
    [("tpe", None), ("tpe", "median_win_ticks"), ("genetic", None), ("cma", "mean_score")],
)
def test_the_search_closes_in_on_a_known_optimum(sampler, objective):
    keys = {"ranges": RANGES, "trials": 80, "seeds": 1, "objective": objective, "sampler": sampler}
    space = Space.read(keys)
    candidates = search(space, Bowl(), unseen)
    best = min(candidates, key=space.standing).values
    assert 0.0005 < best["learning_rate"] < 0.002 and 0.6 < best["discount"] < 0.8
    misses = [10 - (each.figure("mean_score") or 0) for each in candidates]
    assert median(misses[-20:]) < median(misses[:10]) / 2


def test_by_default_wins_count_before_points():
    class Trade(Bowl):
        def outcome(self, settings):
            figures = {"win_rate": settings.discount, "mean_score": 1 - settings.discount}
            return Outcome(status="ok", figures=figures)

    space = Space.read({"ranges": {"discount": [0.2, 0.5, 0.8]}, "trials": 9, "seeds": 1})
    winner = min(search(space, Trade(), unseen), key=space.standing)
    assert (winner.values, winner.objective) == ({"discount": 0.8}, 0.8)


@pytest.mark.parametrize("sampler", ["tpe", "genetic", "cma"])
def test_a_second_search_goes_on_from_the_first_whatever_the_jobs(sampler):
    def searched(out, trials, jobs):
        keys = {"agent": "random", "test_games": 2, "seeds": 1, "batch": 4, "sampler": sampler}
        ranges = {"ghost_speed": {"low": 0.1, "high": 0.5}, "pacman_speed": [0.25, 0.5]}
        with open_runner(out, jobs, None) as runner:
            space = Space.read(keys | {"ranges": ranges}, trials=trials)
            found = [(each.values, each.objective) for each in search(space, runner, unseen)]
        return found, runner.trials_run

    _, at_first = searched("resumed", 13, jobs=1)
    whole, in_all = searched("whole", 18, jobs=2)
    assert searched("resumed", 18, jobs=1) == (whole, in_all - at_first)


def test_train_takes_the_winner_and_gets_its_scores_on_the_fresh_seeds(cli):
    ranges = RANGES | {"rollout": [4, 8], "lives": {"low": 1, "high": 3}}
    keys = TINY | {"ranges": ranges, "trials": 4, "final_seeds": 2, "title": "<script>"}
    Path("tune.toml").write_text(tomli_w.dumps(keys))
    result = json.loads(cli("tune", "tune.toml", "--json").stdout)
    assert result["fresh_seeds"] == [2, 3]
    assert result["score_in_search"] == max(each["objective"] or 0 for each in result["candidates"])
    runs = [paclab.train(config=result["config"], seed=n, progress=False).run for n in (2, 3)]
    assert runs[0].spec.settings.discount == result["best"]["discount"]
    assert result["score"] == pytest.approx(sum(run.evaluation.mean_score for run in runs) / 2)
    assert "<script" not in Path(result["report"]).read_text(encoding="utf-8")


def test_the_example_files_are_sound():
    space = Space.read(EXAMPLES / "tune.toml", trials=2)
    assert len(search(space, Bowl(), unseen)) == 2
    bot = paclab.train(config=EXAMPLES / "train.toml", decisions=500, test_games=2, progress=False)
    assert bot.setup.rules.lives == 1


def test_whole_ends_give_fractions_where_the_key_takes_them():
    ranges = {"discount": {"low": 0, "high": 1}, "units": {"low": 1, "high": 9}}
    candidates = search(Space.read({"ranges": ranges, "trials": 8}), Bowl(), unseen)
    assert all(0 < each.values["discount"] < 1 for each in candidates)
    assert {type(each.values["units"]) for each in candidates} == {int}


def test_a_list_of_ranges_gives_a_list():
    spans = read_range("w", [{"low": 0, "high": 1}, {"low": 2, "high": 8, "step": 2}], unseen)
    first, second = spans.suggest(optuna.create_study().ask(), "w")
    assert 0 < first < 1 and second in (2, 4, 6, 8)


def test_a_fault_that_all_candidates_share_ends_the_search_early():
    class Broken(Bowl):
        def outcome(self, settings):
            return Outcome(status="failed", message="a typing error")

    assert len(search(Space.read({"ranges": RANGES, "trials": 100}), Broken(), unseen)) == 8


def test_a_search_in_which_all_diverges_says_so():
    keys = TINY | {"decisions": 20_000, "ranges": {"learning_rate": [1e6]}, "trials": 2, "seeds": 1}
    with pytest.raises(PaclabError, match=r"no candidate.*learning rate"):
        paclab.tune(keys, progress=False)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", r"add a table \[ranges\]"),
        ("sampler = 'genetik'\n[ranges]\nunits = [8]", "did you mean 'genetic'"),
        ("sampler = 'cma'\nbatch = 1\n[ranges]\nunits = [8]", "generation"),
        ("trails = 3", "did you mean 'trials'"),
        ("objective = 'mean_scor'\n[ranges]\nunits = [8]", "did you mean 'mean_score'"),
        ("objective = 'win_rate'\ngame = 'mspacman'\n[ranges]\nunits = [8]", "no such figure"),
        ("[ranges]\ndiscont = [0.5]", "did you mean 'discount'"),
        ("[ranges]\ndiscount = {low = 0.5, hihg = 1}", "did you mean 'high'"),
        ("[ranges]\ndiscount = {low = 0.5, high = 2}", "ranges.discount: setting discount = 2"),
        ("[ranges]\ndiscount = {low = 0.5, high = 0.1}", "less than high"),
        ("[ranges]\ndiscount = {low = 0, high = 1, log = true}", "above 0"),
        ("[ranges]\nunits = {low = 1.0, high = 9.0}", "ranges.units: .*integer"),
        ("[ranges]\ndiscount = 0.5", "list of choices"),
        ("trials = 9000\n[ranges]\nunits = [8]", "at most 10,000"),
    ],
)
def test_a_mistake_is_named_before_any_trial_starts(text, complaint):
    Path("bad.toml").write_text(text)
    with pytest.raises(PaclabError, match=f"^bad.toml: .*{complaint}"):
        paclab.tune("bad.toml")
    assert not Path("runs").exists()


def test_any_odd_range_is_searched_or_refused_in_words():
    odd = [0, 1, -1, 0.5, 7, 1e308, 10**400, math.nan, True, "1", "x", [], {}]
    dice, refused = random.Random(0), 0
    for _ in range(300):
        entry = {"low": 0, "high": 1} | {
            dice.choice(["low", "high", "log", "step"]): dice.choice(odd)
        }
        ranges = {
            dice.choice(["discount", "ghost_count"]): dice.choice([entry, [entry], [entry, 1]])
        }
        try:
            search(Space.read({"ranges": ranges, "trials": 1}), Bowl(), unseen)
        except PaclabError:
            refused += 1
    assert 0 < refused < 300


def test_a_missing_extra_names_its_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert 'pip install ".[tune]"' in cli("tune", EXAMPLES / "tune.toml", status=2).stderr


def test_an_agent_that_only_plays_is_tuned_for_eval(small_dqn):
    small_dqn.save("bot.safetensors")
    keys = {"agent": "bot.safetensors", "test_games": 5, "trials": 2, "final_seeds": 2}
    tuning = paclab.tune(keys | {"ranges": {"discount": [0.5]}}, progress=False)
    scores = [paclab.evaluate(tuning.config, games=5, seed=seed).mean_score for seed in (2, 3)]
    assert paclab.load(tuning.config).settings.discount == 0.5
    assert tuning.score.value == pytest.approx(sum(scores) / 2)


def test_the_printed_command_repeats_the_trial_and_an_edited_winner_is_kept(cli):
    Path("my work").mkdir()
    Path("my work/own.lay").write_text("%%%%%%%\n%P...o%\n%.%%%.%\n%....G%\n%%%%%%%\n")
    play = {"agent": "random", "ghosts": "plain", "maze": "own.lay", "rules": {"lives": 2}}
    keys = play | {"test_games": 7, "trials": 2, "ranges": {"ghost_speed": [0.2, 0.3]}}
    Path("my work/t.toml").write_text(tomli_w.dumps(keys))
    tuning = paclab.tune("my work/t.toml", out="my work/out", progress=False)
    _, *command = shlex.split(str(tuning).splitlines()[-1])
    repeated, first = json.loads(cli(*command, "--json").stdout), tuning.final["tuned"].outcomes[0]
    assert {name: repeated[name] for name in first.figures} == first.figures
    assert (repeated["ghosts"], repeated["rules"]["lives"]) == ("plain", 2)

    tuning.config.write_text("# mine")
    assert "best.toml" in cli("tune", "my work/t.toml", "--out", "my work/out", status=2).stderr
    assert tuning.config.read_text() == "# mine"
