"""Comparisons of agents, a class's bots among them."""

import csv
import json
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from gymnasium.envs.registration import find_highest_version
from scipy import stats

import paclab
from paclab import PaclabError
from paclab.runs.statistics import paired_share_interval

GOOD = "def bot(view):\n    return view.towards(view.nearest_pill)\n"
EASY = {"ghost_count": 1, "goal": 1500}


def test_results_are_those_of_evaluate_against_each_team():
    play = {"game": "mspacman", "games": 20, "seed": 4}
    comparison = paclab.compare("random", "nearest-pill", ghosts="legacy, Random", **play)
    for team in ("legacy", "random"):
        assert [each.agent for each in comparison.against(team).ranked] == [
            "nearest-pill",
            "random",
        ]
        alone = paclab.evaluate("random", ghosts=team, **play)
        assert np.array_equal(comparison.evaluation("random", team).results, alone.results)


def test_differences_are_those_of_a_paired_test():
    comparison = paclab.compare(["random-forward", "nearest-pill"], games=200, rules=EASY)
    first, second = comparison["nearest-pill"], comparison["random-forward"]
    difference = comparison.difference("nearest-pill", "random-forward")
    paired = stats.ttest_rel(first.scores, second.scores).confidence_interval()
    assert difference.score.ci95 == pytest.approx(tuple(paired))
    assert difference.win_rate.value == pytest.approx(first.win_rate - second.win_rate)
    both = first.results["won"] & second.results["won"]
    paired = stats.ttest_rel(first.ticks[both], second.ticks[both]).confidence_interval()
    assert difference.win_ticks.ci95 == pytest.approx(tuple(paired))


@pytest.mark.parametrize(("first", "second"), [(0.3, 0.1), (0.05, 0.0), (0.4, 0.4)])
def test_the_interval_of_a_difference_in_wins_holds_95_times_in_100(first, second):
    draws = np.random.default_rng(0).multinomial(100, [first, second, 1 - first - second], 2000)
    intervals = [paired_share_interval(ahead, behind, 100) for ahead, behind, _ in draws]
    assert 0.93 < np.mean([low <= first - second <= high for low, high in intervals]) < 0.99


def test_equal_agents_share_a_rank_and_get_names_of_their_own():
    rows = paclab.compare("random", "nearest-pill", "nearest-pill", games=10).rows
    ranks = [(row["rank"], row["agent"]) for row in rows]
    assert ranks == [(1, "nearest-pill"), (1, "nearest-pill (2)"), (3, "random")]


def test_all_play_what_the_trained_agents_learnt(small_dqn):
    other = paclab.train(game="mspacman", decisions=100, test_games=1, progress=False)
    assert paclab.compare("random", other, games=1).against().setup == other.setup
    with pytest.raises(PaclabError, match="--game"):
        paclab.compare(small_dqn, other, games=1)
    assert len(paclab.compare(small_dqn, other, games=1, game="speedrun").rows) == 2


def test_a_bot_that_crashes_hangs_or_does_not_import_stops_no_other(cli):
    bots = {
        "good.py": ("import os\nos.write(1, b'noise')\n" + GOOD, "ok"),
        "raises.py": ("def bot(view):\n    return {}['key']\n", "crashed"),
        "dies.py": ("import os\ndef bot(view):\n    os._exit(3)\n", "crashed"),
        "hangs.py": ("import time\ndef bot(view):\n    time.sleep(1000)\n", "timed out"),
        "stuck.py": ("import time\ntime.sleep(1000)\n", "timed out"),
        "typo.py": ("def bot(view)\n", "does not import"),
    }
    for name, (source, _) in bots.items():
        Path(name).write_text(source)
    printed = cli("compare", *bots, "nearest-pill", "--games", 3, "--timeout", 2, "--json").stdout
    rows = {row["agent"]: row for row in json.loads(printed)["rows"]}
    assert [rows[name]["status"] for name in bots] == [status for _, status in bots.values()]
    assert rows["good.py"]["mean_score"] == rows["nearest-pill"]["mean_score"]
    assert "KeyError" in rows["raises.py"]["message"] and "status 3" in rows["dies.py"]["message"]
    assert "--index 0" in rows["hangs.py"]["message"] and "import" in rows["stuck.py"]["message"]


def test_the_timeout_is_for_each_game_and_holds_for_functions_too():
    def slow(view):
        time.sleep(0.4 if view.tick == 0 else 0)
        return view.towards(view.nearest_pill)

    bots = {"slow": slow, "hangs": lambda view: time.sleep(1000)}
    rows = paclab.compare(bots, games=5, timeout=1.5, rules={"tick_limit": 20}).rows
    assert [row["status"] for row in rows] == ["ok", "timed out"]


def test_a_function_that_fails_gets_a_row():
    comparison = paclab.compare({"broken": lambda view: 1 / 0, "random": "random"}, games=2)
    assert "crashed" in str(comparison) and "ZeroDivisionError" in str(comparison)


def test_a_hanging_bot_does_not_outlive_a_killed_comparison(spawn):
    holds_a_lock = "import filelock, time\nwith filelock.FileLock('lock'):\n"
    Path("bot.py").write_text(holds_a_lock + "    open('held', 'w').close()\n    time.sleep(60)\n")
    child = spawn("compare", "bot.py", stderr=None)
    while not Path("held").exists():
        assert child.poll() is None
        time.sleep(0.01)
    child.kill()
    with FileLock("lock", timeout=20) as lock:
        assert lock.is_locked


def test_the_report_keeps_names_as_text_and_is_not_overwritten_unasked():
    agents = {"<script>": "random", "=1+1": "nearest-pill"}
    comparison = paclab.compare(agents, games=20, rules=EASY, out="out")
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and "data:image/png" in page
    for path in Path("out").glob("*.csv"):
        cells = {cell for row in csv.reader(path.read_text().splitlines()) for cell in row}
        assert "'=1+1" in cells and "=1+1" not in cells
    games = list(csv.DictReader(Path("out/games.csv").read_text().splitlines()))
    assert [int(game["score"]) for game in games[:20]] == comparison["=1+1"].scores.tolist()
    with pytest.raises(PaclabError, match="--overwrite"):
        paclab.compare(agents, out="out")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["randum"], "did you mean 'random'"),
        (["missing.py"], "no such bot file"),
        (["--timeout", "0"], "above 0"),
        (["--timeout", "nan"], "above 0"),
        (["--games", "0"], "games must be"),
        (["--game", "mspacman", "--ghosts", "legacy,legasy"], "did you mean 'legacy'"),
    ],
)
def test_a_mistake_is_named_before_any_game(cli, arguments, complaint):
    assert complaint in cli("compare", "random", *arguments, status=2).stderr


def test_no_interval_holds_what_cannot_occur():
    results = [paclab.evaluate("random-forward", games=2, seed=seed) for seed in range(5)]
    lows = [stats.ttest_1samp(each.scores, 0).confidence_interval().low for each in results]
    assert [each.score_ci95[0] for each in results] == pytest.approx(np.maximum(lows, 0))
    assert min(lows) < 0
    short = paclab.evaluate("nearest-pill", games=4, rules={"tick_limit": 160})
    assert short.mean_ticks < short.estimate("mean_ticks").ci95[1] == 160
    newest = f"Taxi-v{find_highest_version(None, 'Taxi')}"
    taxi = paclab.compare("random", games=3, env=newest)["random"]
    assert taxi.score_ci95 == pytest.approx(stats.ttest_1samp(taxi.scores, 0).confidence_interval())


def test_the_text_has_its_tables_in_a_notebook_and_in_any_encoding(monkeypatch):
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    text = str(paclab.compare("random", "nearest-pill", games=3))
    assert "Mean score" in text and text.isascii()


def test_overwriting_leaves_no_table_of_the_last_comparison_and_all_the_users_files():
    paclab.compare("random", "nearest-pill", ghosts="personalities,plain", games=2, out="out")
    Path("out/marks.csv").write_text("mine")
    paclab.compare("random", games=2, out="out", overwrite=True)
    tables = {path.stem for path in Path("out").glob("*.csv")}
    assert tables == {"games", "standings", "quartiles", "marks"}


@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_stopped_comparison_keeps_what_had_finished_and_goes_on(spawn, how):
    Path("good.py").write_text("open('imports' + '.log', 'a').write('x')\n" + GOOD)
    waits = "import os, time\nwhile not os.path.exists('g' + 'o'):\n    time.sleep(0.05)\n"
    Path("slow.py").write_text(waits + GOOD)
    command = "compare", "good.py", "slow.py", "--games", 2, "--out", "out", "--json"
    child = spawn(*command)
    while not (Path("out/games.csv").exists() and "good.py" in Path("out/games.csv").read_text()):
        assert child.poll() is None, child.stderr.read()
        time.sleep(0.02)
    child.send_signal(getattr(signal, how))
    printed, told = child.communicate()
    assert "good.py" in told
    if how == "SIGINT":
        assert [row["status"] for row in json.loads(printed)["rows"]] == ["ok", "stopped"]
    Path("go").touch()
    rows = paclab.compare("good.py", "slow.py", games=2, out="out").rows
    assert rows[0]["mean_score"] == rows[1]["mean_score"] and Path("imports.log").read_text() == "x"
    with pytest.raises(PaclabError, match="--overwrite"):
        paclab.compare("good.py", "slow.py", games=2, out="out")
