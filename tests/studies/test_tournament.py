"""Bots against several teams, the hand-outs of a class, and the leaderboard with users' code."""

import html
import json
from pathlib import Path

import numpy as np
import pytest

import paclab
from paclab import PaclabError
from paclab.games.teams.registry import team_names

GOOD = "def bot(view):\n    return view.towards(view.nearest_pill)\n"
CHEAT = "import paclab\nexpert = paclab.load('nearest-pill')\nbot = expert\n"
IDLE = "def team(view):\n    return [None for ghost in view.ghosts]\n"
BROKEN = "def team(view):\n    raise KeyError('team secret')\n"
SHORT = {"game": "mspacman", "games": 4, "rules": {"tick_limit": 600}}


def write(**files):
    for name, source in files.items():
        Path(f"{name}.py").write_text(source)


def test_both_sides_are_ranked_over_the_games_of_those_that_did_not_fail():
    write(idle=IDLE, broken=BROKEN, typo="def bot(view)")
    bots, teams = ["random", "nearest-pill"], ["idle.py", "aggressive", "random"]
    comparison = paclab.compare(*bots, "typo.py", ghosts=["broken.py", *teams], out="out", **SHORT)
    means = np.array(
        [[paclab.evaluate(b, ghosts=t, **SHORT).mean_score for t in teams] for b in bots]
    )
    sides = json.loads(Path("out/comparison.json").read_text())["tournament"]
    assert [(bot["name"], bot["rank"], bot.get("mean_score")) for bot in sides["bots"]] == [
        ("nearest-pill", 1, pytest.approx(means[1].mean())),
        ("random", 2, pytest.approx(means[0].mean())),
        ("typo.py", None, None),
    ]
    assert [team["name"] for team in sides["teams"]] == [
        *(teams[place] for place in np.argsort(means.mean(axis=0))),
        "broken.py",
    ]
    assert "team crashed" in str(comparison) and "does not import" in str(comparison)
    assert Path("out/tournament-mean_score.csv").read_text().count("\n") == 4


def test_teams_in_python_go_by_the_names_given():
    teams = {"one": lambda view: [None] * 4, "two": lambda view: ["left"] * 4}
    comparison = paclab.compare("nearest-pill", ghosts=teams, **SHORT)
    alone = paclab.evaluate("nearest-pill", ghosts=teams["two"], **SHORT)
    assert np.array_equal(comparison.evaluation("nearest-pill", "two").results, alone.results)


def test_a_handout_holds_its_own_prints_traceback_and_games_and_nobody_elses():
    write(
        ada="def bot(view):\n    if view.tick == 0: print('<b>ada says')\n    return 'left'\n",
        bob="def bot(view):\n    return {0: 'left'}[view.tick // 20 and 'bob secret']\n",
        broken=BROKEN,
        idle="print('idle says')\n" + IDLE,
    )
    teams = "idle.py,broken.py"
    paclab.compare("ada.py", "bob.py", "random", ghosts=teams, out="out", save=True, **SHORT)
    pages = {
        path.stem: path.read_text(encoding="utf-8") for path in Path("out/handouts").rglob("*.html")
    }
    assert pages.keys() == {"ada.py", "bob.py", "random", "idle.py", "broken.py"}
    owners = {"ada says": "ada.py", "bob secret": "bob.py", "team secret": "broken.py"}
    for text, owner in (owners | {"idle says": "idle.py", "bob.py": "bob.py"}).items():
        assert [name for name, page in pages.items() if text in page] == [owner]
    assert html.escape("[game 3, tick 0] <b>ada says") in pages["ada.py"]
    assert [pages[name].count("<iframe") for name in ("ada.py", "broken.py", "random")] == [2, 1, 2]
    with pytest.raises(PaclabError, match="--out"):
        paclab.compare("random", save=True)


def test_a_bot_that_asks_a_built_in_agent_is_marked_or_forbidden(cli):
    write(good=GOOD, cheat=CHEAT)
    comparison = paclab.compare("good.py", "cheat.py", "nearest-pill", games=2)
    asked = {row["agent"]: row["asks_built_in"] for row in comparison.rows}
    assert asked == {"good.py": [], "cheat.py": ["nearest-pill"], "nearest-pill": []}
    assert "asks nearest-pill" in str(comparison)
    command = "compare", "good.py", "cheat.py", "random", "--games", 2, "--forbid-built-in"
    rows = json.loads(cli(*command, "--json").stdout)["rows"]
    assert [row["status"] for row in rows] == ["ok", "ok", "forbidden"]


def test_the_leaderboard_ranks_a_users_bot_against_a_users_team():
    write(good=GOOD, idle=IDLE)
    board = paclab.leaderboard(
        "good.py", game="speedrun", ghosts="idle.py", games=2, without="champion,mcts"
    )
    (standings,) = board.live
    scores = {result.agent: result.mean_score for result in standings.ranked}
    assert scores["good.py"] == paclab.evaluate("good.py", ghosts="idle.py", games=2).mean_score
    assert "dqn" in scores and "champion" not in scores


def test_the_leaderboard_keeps_live_play_and_tool_assistance_apart(cli, monkeypatch):
    monkeypatch.setattr("paclab.studies.leaderboard.built_in_names", lambda: ["random", "dqn"])
    few = "--games", 2, "--search-games", 1, "--tas-seconds", 0.01
    board = json.loads(cli("leaderboard", "--game", "speedrun", *few, "--json").stdout)
    games = {(row["ghosts"], row["maze"], row["agent"]): row["games"] for row in board["live"]}
    assert len(games) == (len(team_names("speedrun")) + 1) * 2
    assert (games["plain", None, "dqn"], games["minimax", None, "dqn"]) == (2, 1)
    assert len(board["tool_assisted"]["ticks"]) == 1
    live, assisted = Path(board["report"]).read_text("utf-8").split("Tool-assisted speedruns")
    assert "dqn" in live and "tas," not in live and "tas," in assisted
