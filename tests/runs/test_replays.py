"""Replay files, `verify`, and the games that `eval` saves."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import paclab
from paclab import PaclabError, Replay
from paclab.games.setup import Setup
from paclab.runs.match import Match
from paclab.runs.notation import read_actions, write_actions

FIXTURES = Path(__file__).parents[1] / "fixtures"
DRAWING = "%%%%%%%\n%P...o%\n%.%%%.%\n%....G%\n%%%%%%%\n"


def played(agent="nearest-pill", seed=1, index=2, **options):
    return Match(paclab.load(agent), Setup.of(**options), seed, index).replay()


def saved(stored, path="game.json"):
    Path(path).write_text(json.dumps(stored))
    return path


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"game": "mspacman", "ghosts": "reckoning", "maze": "C", "rules": {"lives": 2}},
        {"game": "mspacman", "maze": DRAWING},
    ],
)
def test_a_replay_survives_its_file(options):
    replay = played(**options)
    replay.save("game.json")
    assert Replay.load("game.json") == replay
    assert paclab.verify("game.json")


def test_a_replay_holds_its_maze_and_not_the_name_of_a_file():
    Path("mine.lay").write_text(DRAWING)
    played(maze="mine.lay").save("game.json")
    Path("mine.lay").unlink()
    assert json.loads(Path("game.json").read_text())["maze"] == DRAWING.splitlines()
    assert paclab.verify("game.json")
    Path("mine.lay").write_text(DRAWING)
    with pytest.raises(PaclabError, match="unknown maze"):
        Replay.load(saved(played().as_dict() | {"maze": "mine.lay"}))


@pytest.mark.parametrize(
    ("name", "score", "ticks"), [("speedrun", 860, 148), ("mspacman", 2670, 1137)]
)
def test_files_of_format_1_still_verify(cli, name, score, ticks):
    found = json.loads(cli("verify", FIXTURES / f"replay-1-{name}.json", "--json").stdout)
    assert found["verified"]
    assert (found["won"], found["score"], found["ticks"], found["aids"]) == (
        False,
        score,
        ticks,
        [],
    )


def test_actions_are_written_as_runs():
    assert write_actions(bytes([3, 3, 3, 0, 1, 1, 2])) == "L3 U1 R2 D1"
    assert read_actions("l3u\r\n R2  D0 d ") == bytes([3, 3, 3, 0, 1, 1, 2])


@given(st.lists(st.integers(0, 3)).map(bytes))
def test_written_actions_read_back(actions):
    assert read_actions(write_actions(actions)) == actions


def test_a_file_saved_on_windows_is_the_same_replay():
    replay = played()
    replay.save("game.json")
    text = Path("game.json").read_text().replace("\n", " \r\n")
    Path("game.json").write_bytes(f"\r\n{text}".encode("utf-8-sig"))
    assert Replay.load("game.json") == replay


@pytest.mark.parametrize(
    "change", [{"score": 10_000}, {"won": True}, {"ticks": 147}, {"level": 2}, {"lives": 1}]
)
def test_an_altered_result_fails(cli, change):
    stored = played().as_dict()
    stored["result"] |= change
    assert f"{next(iter(change))} is" in cli("verify", saved(stored), status=1).stdout


@pytest.mark.parametrize(
    "change",
    [
        lambda stored: {"actions": ["R4", *stored["actions"]]},
        lambda stored: {"actions": [*stored["actions"], "L1"]},
        lambda stored: {"actions": stored["actions"][0].rpartition(" ")[0]},
        lambda stored: {"seed": 7},
        lambda stored: {"rules": {"ghost_count": 0}},
    ],
)
def test_actions_that_lead_elsewhere_fail(cli, change):
    stored = played().as_dict()
    found = json.loads(cli("verify", saved(stored | change(stored)), "--json", status=1).stdout)
    assert not found["verified"]
    assert found["problems"]


def test_an_edited_replay_is_saved_anew_and_says_so(cli):
    cli("watch", saved(played().as_dict() | {"actions": "L6 U4"}), "--out", "new.json")
    found = json.loads(cli("verify", "new.json", "--json").stdout)
    # Three pills lie to the left of the start, and he then faces a wall.
    assert (found["score"], found["ticks"], found["aids"]) == (30, 10, ["input editing"])
    assert "--overwrite" in cli("watch", "random", "--out", "new.json", status=2).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "agent"}, "not a replay"),
        ({"format_version": 3}, "upgrade paclab"),
        ({"seed": -1}, "seed"),
        ({"seed": 1.5}, "seed"),
        ({"ghosts": "legacy"}, "is a ghost team of mspacman"),
        ({"rules": {"lives": 0}}, "lives"),
        ({"actions": "L2 X4"}, "'X4' after tick 2"),
        ({"actions": "L999999999"}, "limit is 1,000,000 ticks"),
        ({"actions": "L" + "9" * 5000}, "write U, R, D or L"),
        ({"actions": [1, 2]}, "actions"),
        ({"result": {"score": 1}}, "result field"),
        ({"aids": ["luck"]}, "unknown aid"),
        ({"player": "x" * 5_000_000}, "too large"),
    ],
)
def test_a_bad_replay_is_refused(cli, change, message):
    result = cli("verify", saved(played().as_dict() | change), status=2)
    assert message in result.stderr
    assert "game.json" in result.stderr


def test_damage_never_gives_a_traceback():
    played(maze=DRAWING).save("game.json")
    whole, dice = Path("game.json").read_bytes(), random.Random(0)
    stored = json.loads(whole)
    oddities = [None, True, -1, 2**70, float("nan"), "", "\ud800", [], [[]], {}, {"a": None}]
    damaged = [json.dumps(stored | {key: odd}).encode() for key in stored for odd in oddities]
    for _ in range(200):
        at = dice.randrange(len(whole))
        damaged += [whole[:at], whole[:at] + dice.randbytes(1) + whole[at + 1 :]]
    refused = 0
    for content in [*damaged, b"[" * 100_000]:
        Path("game.json").write_bytes(content)
        try:
            repr(paclab.verify("game.json")).encode()
        except PaclabError:
            refused += 1
    assert len(damaged) / 2 < refused < len(damaged)


def test_a_players_name_stays_text():
    replay = Replay.load(saved(played().as_dict() | {"player": "<b>\x1b[2J", "actions": "L4"}))
    assert "\x1b" not in repr(replay)
    page = replay._repr_html_()
    assert page.startswith("<iframe")
    assert "<b>" not in page


@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
def test_eval_saves_the_games_that_it_played(cli, game):
    scores = paclab.evaluate("random-forward", game=game, games=6, seed=3).scores.tolist()
    for choice, expected in {"best": [max(scores)], "worst": [min(scores)], "all": scores}.items():
        options = ["--games", 6, "--seed", 3, "--save", choice, "--out", choice, "--json"]
        assert json.loads(cli("eval", "random-forward", "--game", game, *options).stdout)
        verdicts = [paclab.verify(path) for path in sorted(Path(choice).glob("*.json"))]
        assert all(verdicts)
        assert [verdict.result.score for verdict in verdicts] == expected


def test_a_bot_with_its_own_chance_is_saved_as_it_played():
    dice = random.Random(0)
    evaluation = paclab.evaluate(lambda view: dice.choice(view.legal_actions), games=5, save="best")
    (path,) = Path("replays").iterdir()
    verdict, index = paclab.verify(path), evaluation.scores.argmax()
    assert verdict
    assert verdict.result.score == evaluation.max_score
    assert (verdict.replay.index, verdict.result.ticks) == (index, evaluation.ticks[index])


def test_saving_again_overwrites_no_other_game():
    first, other = played(), played(ghosts="plain")
    paths = [replay.save_in("replays") for replay in (first, other, first)]
    assert paths[0] == paths[2] != paths[1]
    assert [Replay.load(path) for path in paths] == [first, other, first]


def test_an_unknown_choice_of_games_to_save_is_refused(cli):
    assert "best, worst, all" in cli("eval", "random", "--save", "some", status=2).stderr
