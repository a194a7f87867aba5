"""The baselines against the original simulators' figures, and what an evaluation reports."""

import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import paclab
from paclab import PaclabError
from paclab.runs.match import Match
from paclab.runs.statistics import mean_interval, median_interval, share_interval

ORIGINAL_GAMES = 5000
TEAMS = ["arcade", "legacy", "reckoning", "random", "aggressive"]
# Mean score, its standard deviation and mean ticks on the original simulator, for each team.
MSPACMAN = {
    "random": [(91, 34, 505), (85, 29, 464), (101, 33, 584), (303, 470, 1685), (87, 30, 482)],
    "random-turns": [
        (655, 316, 722),
        (724, 478, 607),
        (625, 232, 725),
        (1123, 550, 1722),
        (743, 576, 608),
    ],
    "random-forward": [
        (1393, 656, 1037),
        (1538, 793, 917),
        (1192, 510, 947),
        (1791, 752, 1672),
        (1514, 901, 869),
    ],
    "nearest-pill": [
        (3829, 1415, 1509),
        (3688, 600, 1156),
        (2740, 314, 1233),
        (4981, 2421, 2027),
        (3859, 976, 1256),
    ],
}
ORIGINALS = [
    ("speedrun", "personalities", "random", 149, 61, 124),
    *(
        ("mspacman", team, bot, *figures)
        for bot, rows in MSPACMAN.items()
        for team, figures in zip(TEAMS, rows, strict=True)
    ),
]


@pytest.mark.parametrize(("game", "team", "bot", "score", "sd", "ticks"), ORIGINALS)
def test_baselines_agree_with_the_originals(game, team, bot, score, sd, ticks):
    ours = paclab.evaluate(bot, game=game, ghosts=team, games=ORIGINAL_GAMES)
    errors, rounding = 3.5 * math.sqrt(2 / ORIGINAL_GAMES), 0.5
    assert ours.mean_score == pytest.approx(score, abs=errors * sd + rounding)
    assert ours.mean_ticks == pytest.approx(ticks, abs=errors * ours.ticks.std() + rounding)


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
@pytest.mark.parametrize("bot", [*MSPACMAN, "dqn"])
def test_game_i_depends_only_on_the_seed_and_i(game, bot):
    rules = {"tick_limit": 1000}
    many = paclab.evaluate(bot, game=game, rules=rules, games=150, seed=5, jobs=3)
    few = paclab.evaluate(bot, game=game, rules=rules, games=40, seed=5, jobs=1)
    stepped = [Match(paclab.load(bot, game=game), few.setup, 5, i).replay() for i in range(4)]
    other = paclab.evaluate(bot, game=game, rules=rules, games=40, seed=6)
    assert np.array_equal(many.results[:40], few.results)
    assert many.results[:4].tolist() == [
        (it.result.score, it.result.ticks, it.result.level, it.result.won) for it in stepped
    ]
    assert not np.array_equal(few.results, other.results)


@pytest.mark.parametrize(
    ("bot", "game", "ghosts"),
    [
        ("nearest-pill", "speedrun", None),
        ("nearest-pill", "atari", None),
        ("random", "mspacman", None),
        ("nearest-pill", "mspacman", "territory-noisy"),
    ],
)
def test_recorded_games_are_those_that_python_plays_move_by_move(bot, game, ghosts):
    played = paclab.evaluate(bot, game=game, ghosts=ghosts, games=400, seed=5, jobs=2, record=True)
    for index in (*range(7), 398, 399):
        replay = Match(paclab.load(bot), played.setup, 5, index).replay()
        assert played.actions[index] == replay.actions
        assert played.ghost_moves[index] == replay.ghost_moves


def test_the_map_of_deaths_shows_the_first_thousand_games():
    for games in (1000, 1001):
        paclab.evaluate("random", games=games, out=str(games))
    (kept,), (played_again,) = Path("1000").glob("*.png"), Path("1001").glob("*.png")
    assert kept.read_bytes() == played_again.read_bytes()


def test_intervals_agree_with_scipy():
    values = np.random.default_rng(0).exponential(size=31)
    assert mean_interval(values) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    assert median_interval(values) == pytest.approx(
        stats.quantile_test(values).confidence_interval()
    )
    wilson = stats.binomtest(29, 31).proportion_ci(method="wilson")
    assert share_interval(29, 31) == pytest.approx(wilson)
    assert mean_interval([1]) is median_interval([1, 2, 3]) is None


def test_json_sums_up_the_csv(cli):
    arguments = ["eval", "random-forward", "--games", 200, "--rule", "goal=900", "--csv", "a.csv"]
    summary = json.loads(cli(*arguments, "--json").stdout)
    with Path("a.csv").open(newline="") as file:
        rows = [{key: int(cell) for key, cell in row.items()} for row in csv.DictReader(file)]
    wins = [row["ticks"] for row in rows if row["won"]]
    assert [row["index"] for row in rows] == list(range(200))
    assert summary["mean_score"] == np.mean([row["score"] for row in rows])
    assert 0 < summary["win_rate"] == len(wins) / 200 < 1
    assert summary["median_win_ticks"] == np.median(wins)
    assert summary["best_win_seconds"] == min(wins) / 13.5
    assert (summary["mean_level"], summary["rules"]["goal"]) == (None, 900)


def test_csv_replaces_no_file_unasked(cli):
    Path("maze.txt").write_text("mine")
    assert "--overwrite" in cli("eval", "random", "--csv", "maze.txt", status=2).stderr
    assert Path("maze.txt").read_text() == "mine"


def test_one_game_of_mspacman_has_no_interval_and_no_wins(cli):
    summary = json.loads(cli("eval", "random", "--game", "MsPacman", "--games", 1, "--json").stdout)
    assert summary["score_ci95"] is summary["win_rate"] is summary["best_win_ticks"] is None
    assert (summary["ghosts"], summary["max_level"]) == ("legacy", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("randon", "did you mean 'random'"),
        ("neural", "must be trained first"),
        ("runs/gone", "no such agent file or run folder"),
        ("random --games 0", "games must be a whole number from 1"),
        ("random --games 10000000000", "games must be a whole number from 1"),
        ("random --timeout 0", "timeout must be a number of seconds above 0"),
        ("random --jobs 0", "jobs must be"),
        ("random --seed -1", "seed must be"),
        ("random --rule lives", "expected KEY=VALUE"),
        ("random --rule levels=2", "'levels' is a rule of mspacman"),
        ("random --set speed=2", "unknown setting 'speed'"),
        ("dqn --set units=8", "the settings call for"),
    ],
)
def test_a_mistake_is_one_message(cli, arguments, message):
    result = cli("eval", *arguments.split(), "--json", status=2)
    assert message in result.stderr
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)


def test_python_raises_the_same_error():
    with pytest.raises(PaclabError, match="games must be a whole number"):
        paclab.evaluate("random", games=2.5)
    with pytest.raises(PaclabError, match="A rule goes in rules="):
        paclab.evaluate("random", lives=1)


def test_list_names_what_can_be_used(cli):
    found = json.loads(cli("list", "--json").stdout)
    assert set(found["games"]["mspacman"]["ghosts"]) == {
        *TEAMS,
        "starter",
        "territory",
        "territory-noisy",
        "minimax",
    }
    assert "nearest-pill" in cli("list").stdout
    for topic in {*found["games"], *found["agents"], *found["learners"]}:
        details = json.loads(cli("list", topic, "--json").stdout)
        entries = details.get("rules") or details["settings"]
        assert all(entry["help"] for entry in entries.values()), topic
        assert all(name in cli("list", topic).stdout for name in list(entries)[:1])
