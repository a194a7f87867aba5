"""Sweeps: what they plan, what they find, and what they keep."""

import csv
import errno
import json
import os
import random
import shutil
import signal
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tomli_w
from scipy import stats

import paclab
from paclab import PaclabError
from paclab.agents.learner import Metrics
from paclab.games.setup import Setup
from paclab.runs.claims import locked
from paclab.studies import identity
from paclab.studies.report import Report
from paclab.studies.sweep.study import run_study
from paclab.studies.trials import task as task_module
from paclab.studies.trials.findings import Finding, Findings
from paclab.studies.trials.outcome import Outcome
from paclab.studies.trials.plan import Plan
from paclab.studies.trials.store import read_outcome

EXAMPLES = Path(__file__).parents[2] / "examples"
STORED_TRIAL = Path(__file__).parents[1] / "fixtures" / "trial-1.json"
TINY = {"decisions": 2000, "test_games": 5, "settings": {"units": 16, "parallel_games": 8}}
GRID = TINY | {"seeds": 2, "grid": {"discount": [0.5, 0.9]}}
ANY_VARIANT = SimpleNamespace(setup=Setup.of())


def run(keys, out="out", jobs=1):
    """A sweep without the plots, which take longer than its trials."""
    plans = {"sweep": Plan.read(keys)}
    return run_study(plans, lambda _: Report("", []), Path(out), jobs, None, False)


def names(keys):
    return [variant.name for variant in Plan.read(keys).variants]


def table(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_grid_has_every_combination_of_settings_rules_and_run_keys():
    grid = {"game": ["speedrun", "mspacman"], "lives": [1, 2], "settings": {"discount": [0.5, 1]}}
    specs = [trial.spec for trial in Plan.read({"seeds": 1, "grid": grid}).trials]
    found = [(r.setup.game, r.setup.rules.lives, r.settings.discount) for r in specs]
    assert found == [(g, n, d) for g in grid["game"] for n in (1, 2) for d in (0.5, 1)]


def test_one_at_a_time_leaves_the_other_keys_alone():
    keys = {"settings": {"units": 32}, "one_at_a_time": {"units": [16, 32], "layers": [1, 3]}}
    settings = [variant.trials[0].spec.settings for variant in Plan.read(keys).variants]
    usual = settings[0].layers
    assert [(s.units, s.layers) for s in settings] == [(16, usual), (32, usual), (32, 1), (32, 3)]


def test_variants_are_crossed_with_the_grid_and_yardsticks_follow_the_setups():
    keys = {"variants": {"a": {}, "b": {"agent": "random"}}, "grid": {"lives": [1, 2]}}
    planned = names(TINY | keys | {"yardsticks": ["nearest-pill"]})
    assert planned[:4] == ["a, lives=1", "a, lives=2", "b, lives=1", "b, lives=2"]
    assert planned[4:] == ["nearest-pill, lives=1", "nearest-pill, lives=2"]
    planned = names({"grid": {"game": ["speedrun", "mspacman"]}, "yardsticks": ["random"]})
    assert planned[2:] == ["random, game=speedrun", "random, game=mspacman"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("seads = 3", "did you mean 'seeds'"),
        ("[grid]\nlearnig_rate = [0.1]", "did you mean 'learning_rate'"),
        ("[grid]\nlifes = [1]", "did you mean 'lives'"),
        ("[grid.settings]\nunit = [1]", "did you mean 'units'"),
        ("[variants.a]\nlerner = 'dqn'", "variants.a: .*did you mean 'learner'"),
        ("yardsticks = ['randum']", "did you mean 'random'"),
        ("[grid]\ndiscount = [0.5, 7]", "setting discount = 7"),
        ("[one_at_a_time]\nlives = [1, 0]", "rule lives = 0"),
        ("[grid]\ndiscount = 0.5", "grid.discount = 0.5: should be a list"),
        ("[grid]\ndiscount = []", "should be a list"),
        ("[grid]\ndiscount = [0.5, 0.5]", "twice"),
        ("[grid]\nunits = [8]\n[one_at_a_time]\nunits = [16]", "varied twice"),
        ("[grid]\nseed = [1, 2]", "seeds = 5"),
        ("seeds = [1, 1]", "twice"),
        ("seeds = 0", "seeds must be"),
        ("agent = 'random'\nlearner = 'dqn'", "only plays"),
        ("[grid", "not valid TOML"),
        ("", "nothing to sweep"),
        ("# to do\ntitle = 'x'\n[grid]", "nothing to sweep"),
        ("agent = 'champion'\nsettings.guide = 'bad.toml'", "not a paclab agent file"),
        ("agent = 'champion'\nsettings.guide = 'none'", "no such agent file"),
        ("agent = ''", "agent is empty"),
        ("start = ' '", "start is empty"),
        ("[grid]\nmaze = ['A', '']", "maze is empty"),
        ("agent = 'random'\nreward = 'score'", "changes nothing"),
        ("agent = 'random'\nmaze = ['A', 'B']", "mixture is for training"),
        ("agent = 'random'\nfiles = ['*.npy']", "nothing in . matches"),
    ],
)
def test_a_mistake_is_named_before_any_trial_starts(cli, text, complaint):
    Path("bad.toml").write_text(text)
    with pytest.raises(PaclabError, match=f"^bad.toml: .*{complaint}"):
        paclab.sweep("bad.toml")
    assert "bad.toml" in cli("sweep", "bad.toml", status=2).stderr
    assert not Path("runs").exists()


def test_a_huge_grid_is_refused_without_being_spread_out():
    grid = {key: list(range(1, 1001)) for key in ("units", "layers", "rollout", "batch_size")}
    with pytest.raises(PaclabError, match=r"3,000,000,000,000 trials.*limit is 10,000"):
        Plan.read({"grid": grid})


def test_a_file_saved_on_windows_gives_the_same_trials():
    text = (EXAMPLES / "sweep.toml").read_text()
    Path("windows.toml").write_bytes(f"\ufeff\n{text}".replace("\n", " \r\n").encode())
    clean, saved = (Plan.read(path).trials for path in (EXAMPLES / "sweep.toml", "windows.toml"))
    assert [trial.key for trial in saved] == [trial.key for trial in clean]


@pytest.mark.parametrize("name", ["sweep.toml", "one_at_a_time.toml"])
def test_the_example_sweeps_run(name):
    plans = {name: Plan.read(EXAMPLES / name, seeds=1, decisions=500, test_games=2)}
    study = run_study(plans, lambda _: Report("", []), Path("out"), 1, None, False)
    assert {row["status"] for row in study.rows} == {"ok"}


def test_any_odd_value_in_a_sweep_file_is_refused_in_words():
    odd = [0, -1, 1.5, 2**70, True, "", "x", "all", [], [[]], [{}], ["x", 1], {}, {"x": [1]}]
    odd += [float("nan"), {"settings": 1}, {"a": {"agent": 1}}, {"maze": [1]}, {"start": [[]]}]
    keys = ["seeds", "seed", "grid", "one_at_a_time", "variants", "yardsticks", "agent", "start"]
    keys += ["learner", "game", "maze", "rules", "settings", "decisions", "title", "preset"]
    keys += ["ghosts", "features", "reward", "env", "kind", "files"]
    dice, refused = random.Random(0), 0
    for _ in range(400):
        try:
            Plan.read({key: dice.choice(odd) for key in dice.sample(keys, dice.randint(1, 2))})
        except PaclabError:
            refused += 1
    assert 200 < refused < 400


def test_a_trial_is_the_run_that_train_makes():
    row = run(TINY | {"seeds": [7]}).rows[0]
    alone = paclab.train(**TINY, seed=7, progress=False).run
    assert (row["mean_score"], row["train_ticks"]) == (alone.evaluation.mean_score, alone.ticks)


def test_rows_do_not_depend_on_the_jobs():
    one, two = run(GRID, "one", jobs=1), run(GRID, "two", jobs=2)
    assert one.rows == two.rows
    assert len({row["mean_score"] for row in one.rows}) > 1
    assert Path("one/curves.csv").read_bytes() == Path("two/curves.csv").read_bytes()


def test_intervals_are_across_seeds():
    study = run({"agent": "nearest-pill", "game": "mspacman", "seeds": 4, "test_games": 20})
    play = {"game": "mspacman", "games": 20}
    means = [paclab.evaluate("nearest-pill", seed=seed, **play).mean_score for seed in range(4)]
    estimate = study["nearest-pill"].estimate("mean_score")
    assert estimate.ci95 == pytest.approx(tuple(stats.ttest_1samp(means, 0).confidence_interval()))
    (row,) = (row for row in table("out/summary.csv") if row["figure"] == "mean_score")
    assert (float(row["mean"]), float(row["ci95_low"])) == (estimate.value, estimate.ci95[0])


def test_seeds_that_never_win_do_not_prove_that_none_can():
    finding = run({"agent": "random", "seeds": 3, "test_games": 10})["random"]
    wilson = stats.binomtest(0, 30).proportion_ci(method="wilson")
    assert finding.estimate("win_rate").ci95 == pytest.approx(tuple(wilson))


def test_a_curve_pools_sparse_points_by_their_games():
    def point(progress, episodes, games, score):
        return Metrics(progress, 0, episodes, games, score, 0, 0.0, None, None, None)

    rows = [point(0.01, 1, 1, 100.0), point(0.1, 4, 3, 200.0), point(0.11, 6, 2, 50.0)]
    curve = Finding(ANY_VARIANT, [Outcome(status="ok", curve=rows)]).curve()
    assert (curve.x, curve.mean) == ([4, 6], [175, 50])


def test_a_stored_trial_is_skipped_only_if_its_settings_are_the_same():
    first = run(GRID)
    again = run(GRID | {"title": "renamed"})
    assert (first.trials_run, again.trials_run, again.rows) == (4, 0, first.rows)
    assert run(GRID | {"seeds": 3}).trials_run == 2
    for change in ({"test_games": 6}, {"decisions": 1999}, {"rules": {"lives": 2}}):
        assert run(GRID | change).trials_run == 4


def test_a_changed_maze_or_starting_agent_is_a_new_trial(small_dqn):
    def key(keys):
        return Plan.read(keys).trials[0].key

    keys = set()
    for drawing in ("%%%%%\n%P..%\n%%%%%\n", "%%%%%\n%P. %\n%%%%%\n"):
        Path("maze.lay").write_text(drawing)
        keys.add(key({"maze": "maze.lay"}))
    for factor in (1, 2):
        arrays = {name: array * factor for name, array in small_dqn.arrays.items()}
        type(small_dqn)(small_dqn.settings, arrays).save("start.safetensors", overwrite=True)
        keys.add(key({"start": "start.safetensors"}))
    assert len(keys) == 4


def test_edited_source_gives_new_trials_and_a_worker_with_other_source_refuses(monkeypatch):
    (planned,) = Plan.read(TINY | {"seeds": 1}).trials
    Path("agents").mkdir()
    Path("agents/learner.py").write_text("edited = True")
    try:
        monkeypatch.setattr(identity, "PACKAGE", Path())
        identity.program_version.cache_clear()
        assert Plan.read(TINY | {"seeds": 1}).trials[0].key != planned.key
        assert "a worker has paclab" in planned.task.run().outcome.message
    finally:
        identity.program_version.cache_clear()


def test_equal_trials_run_once():
    keys = {"seeds": 1, "one_at_a_time": {"units": [16, 32], "parallel_games": [4, 8]}}
    study = run(TINY | keys)
    assert (len(study.rows), study.trials_run) == (4, 3)


def test_kept_agents_play_as_their_rows_say():
    run(TINY | {"seeds": [3]})
    row = run(TINY | {"seeds": [3], "keep_agents": True}).rows[0]
    played = paclab.evaluate(f"out/agents/{row['trial']}.safetensors", games=5, seed=3)
    assert played.mean_score == row["mean_score"]


def test_trials_that_diverge_or_fail_stop_no_other(monkeypatch):
    evaluate = task_module.run_evaluation

    def fragile(agent, setup, games, seed, jobs, **options):
        if seed == 1:
            raise MemoryError("out of memory")
        return evaluate(agent, setup, games, seed, jobs, **options)

    keys = TINY | {"decisions": 20_000, "seeds": 2, "grid": {"learning_rate": [1e6, 0.001]}}
    with monkeypatch.context() as patch:
        patch.setattr(task_module, "run_evaluation", fragile)
        study = paclab.sweep(keys, out="out", progress=False)
    assert [row["status"] for row in study.rows] == ["diverged", "diverged", "ok", "failed"]
    assert "learning rate" in str(study) and "MemoryError" in Path("out/report.html").read_text()
    again = run(keys)
    assert (again.trials_run, again.rows[-1]["status"]) == (1, "ok")


def test_the_command_writes_a_report_in_which_names_stay_text(cli):
    script, formula = "<script>alert(1)</script>", "=1+1"
    variants = {name: {} for name in (script, formula, r"_$\oops{$ 吃豆")}
    keys = GRID | {"title": script, "variants": variants, "yardsticks": ["random"]}
    Path("odd.toml").write_text(tomli_w.dumps(keys), encoding="utf-8")
    result = json.loads(cli("sweep", "odd.toml", "--json").stdout)
    page = Path(result["report"]).read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;alert(1)" in page
    pictures = list(Path("runs/odd").glob("*.png"))
    assert page.count("src=") == page.count('src="data:image/png') == len(pictures) == 3
    assert len(table("runs/odd/trials.csv")) == len(result["rows"]) == 14
    for name in ("trials", "summary", "curves"):
        starts = {row["variant"][:2] for row in table(f"runs/odd/{name}.csv")}
        assert "'=" in starts and "=1" not in starts


def test_the_report_on_other_trials_is_kept():
    first = run(GRID).rows
    Path("out/notes.csv").write_text("mine")
    run(GRID)
    assert not Path("out/earlier").exists()
    run(GRID | {"seeds": 1})
    assert (len(table("out/earlier/1/trials.csv")), len(table("out/trials.csv"))) == (len(first), 2)
    assert Path("out/notes.csv").exists()


def test_an_edited_file_of_the_report_is_kept_unless_it_is_to_be_overwritten():
    keys = {"agent": "random", "test_games": 2}
    paclab.sweep(keys, out="out", progress=False)
    Path("out/summary.csv").write_text("mine")
    with pytest.raises(PaclabError, match=r"summary\.csv.*--overwrite"):
        run(keys | {"seeds": 4})
    assert (Path("out/summary.csv").read_text(), len(table("out/trials.csv"))) == ("mine", 4)
    assert not Path("out/ranking.png").exists()
    paclab.sweep(keys, out="out", overwrite=True, progress=False)
    assert table("out/summary.csv")


def test_variants_are_ranked_as_compare_ranks_agents():
    def finding(name, wins, ticks, score):
        figures = {"win_rate": wins, "median_win_ticks": ticks, "mean_score": score}
        outcomes = [
            Outcome(status="ok", figures={k: v for k, v in figures.items() if v is not None})
        ]
        return Finding(SimpleNamespace(name=name), outcomes)

    rows = [("rich", 0, None, 9000), ("slow", 0.2, 900, 5000), ("fast", 0.2, 800, 10)]
    found = Findings(SimpleNamespace(for_ghosts=False), [finding(*row) for row in rows])
    assert [row.name for row in found.ranked] == ["fast", "slow", "rich"]

    agents, play = ["dqn", "cbr", "nearest-pill"], {"rules": {"goal": "clear"}}
    study = paclab.sweep(play | {"grid": {"agent": agents}, "seeds": 1, "test_games": 30})
    order = [
        f"agent={each.agent}" for each in paclab.compare(agents, games=30, **play).against().ranked
    ]
    assert [row.name for row in study.sweeps["sweep"].ranked] == order
    assert f"{order[0]} leads {order[1]}" in str(study)


def test_each_game_and_environment_is_ranked_apart():
    variants = {
        "speedrun": {"agent": "random"},
        "car": {"agent": "random", "env": "MountainCar-v0"},
        "learnt": {"learner": "table", "env": "MountainCar-v0", "decisions": 1000},
    }
    study = paclab.sweep({"variants": variants, "seeds": 2, "test_games": 2}, progress=False)
    assert study["car"].estimate("mean_score") == (-200, (-200, -200))
    assert study["learnt"].curve().mean[0] == -200 and study["car"].estimate("mean_level") is None
    assert str(study).count("Mean score") == 2


def test_a_mixture_is_the_one_that_train_learns():
    Path("exp").mkdir()
    Path("exp/own.lay").write_text("%%%%%%%\n%P...o%\n%.%%%.%\n%....G%\n%%%%%%%\n")
    keys = TINY | {"seeds": [4], "grid": {"maze": ["A", ["A", "own.lay"], "A, own.lay"]}}
    Path("exp/mixed.toml").write_text(tomli_w.dumps(keys))
    study = run("exp/mixed.toml")
    alone = paclab.train(**TINY, maze=["A", "exp/own.lay"], seed=4, progress=False).run
    assert study.trials_run == 2
    assert [row["train_ticks"] == alone.ticks for row in study.rows] == [False, True, True]


def test_a_folder_in_use_or_of_other_files_is_refused():
    with locked(Path("out")), pytest.raises(PaclabError, match="another run"):
        run(GRID)
    Path("out/report.html").write_text("mine")
    with pytest.raises(PaclabError, match="holds other files"):
        run(GRID)


def test_a_full_disk_keeps_the_trials_so_far(monkeypatch):
    def fsync(_):
        if len(list(Path("out/trials").glob("*.json"))) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fsync)
        run(GRID, jobs=2)
    assert run(GRID).trials_found == 2


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_stopped_sweep_finishes_without_repeating_a_stored_trial(spawn, how):
    keys = GRID | {"decisions": 10_000, "seeds": 4}
    whole = run(keys, "whole")
    Path("long.toml").write_text(tomli_w.dumps(keys))
    # A shell that runs the tests in the background has Ctrl-C ignored, and children inherit that.
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    child = spawn("sweep", "long.toml", "--out", "out", "--jobs", 2, preexec_fn=hear_ctrl_c)
    while not list(Path("out/trials").glob("*.json")):
        assert child.poll() is None, child.stderr.read()
        time.sleep(0.005)
    child.send_signal(getattr(signal, how))
    _, complaint = child.communicate()
    if how == "SIGINT":
        assert child.returncode == 130 and "The same command goes on" in complaint
    stored = {path: path.stat().st_mtime_ns for path in Path("out/trials").glob("*.json")}
    resumed = run(keys)
    assert 0 < resumed.trials_run == 8 - len(stored)
    assert all(path.stat().st_mtime_ns == stamp for path, stamp in stored.items())
    assert resumed.rows == whole.rows


def test_a_trial_stored_in_format_1_opens():
    outcome = read_outcome(STORED_TRIAL)
    stored = json.loads(STORED_TRIAL.read_text())["outcome"]
    assert (outcome.status, outcome.figures) == ("ok", stored["figures"])
    pooled = np.average(
        [p.mean_score for p in outcome.curve], weights=[p.games for p in outcome.curve]
    )
    assert pooled == pytest.approx(outcome.figures["train_mean_score"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"format_version": 1', '"format_version": 2'),
        ('"status": "ok"', '"status": "fine"'),
        ('"figures": {', '"figures": {"x": NaN, '),
        ('"figures": {', '"figures": {"x": 1' + "0" * 400 + ", "),
        ('"figures": {', '"figures": {"max_level": -1, '),
        ('"curve": [', '"curve": [[0.5], '),
        ('"curve": [', '"curve": [[0.5, 1, 1, 0, 1.0, 1, 1.0, null, null, null], '),
    ],
)
def test_an_impossible_trial_is_refused(old, new):
    Path("trial.json").write_text(STORED_TRIAL.read_text().replace(old, new))
    with pytest.raises(PaclabError, match="delete it to run the trial again"):
        read_outcome(Path("trial.json"))


def test_a_damaged_trial_opens_or_is_refused_in_words():
    dice, path, refused = random.Random(0), Path(shutil.copy(STORED_TRIAL, "trial.json")), 0
    for _ in range(200):
        content = bytearray(STORED_TRIAL.read_bytes())
        content[dice.randrange(len(content))] = dice.choice(b'0-e.,"[]{}n \xff')
        path.write_bytes(content)
        try:
            Finding(ANY_VARIANT, [read_outcome(path)]).curve()
        except PaclabError:
            refused += 1
    assert 0 < refused < 200


def test_an_unknown_publication_gets_a_suggestion(cli):
    assert "did you mean 'thesis'" in cli("reproduce", "theses", status=2).stderr
