"""One user's code never changes another's result, and its faults stop nothing else."""

import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

import paclab
from paclab import PaclabError
from paclab.agents.own import guard
from paclab.games.setup import Setup
from paclab.runs import processes, scored
from paclab.runs.contestant import MAX_PRINTED, Job, play_contestant
from paclab.runs.scored import catch_up, finished_match

SETUP = Setup.of("mspacman", rules={"tick_limit": 300})
FORKS = pytest.mark.skipif(sys.platform != "linux", reason="the child must inherit a short limit")


@pytest.fixture(autouse=True)
def _fork_whatever_is_imported(monkeypatch):
    monkeypatch.setattr(processes, "UNSAFE_TO_FORK", ())


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def first_move(source):
    return str(paclab.Controller(source).act(paclab.Game()))


def contest(source, setup=SETUP, **options):
    return play_contestant(Job("mine", write("mine.py", source), setup, 2, 0, **options))


@pytest.mark.parametrize(
    ("module", "opening", "answer"),
    [
        ("helper.py", "import helper", "helper.WAY"),
        ("kit/ways.py", "from kit.ways import WAY", "WAY"),
        ("helper.py", "import importlib", "importlib.import_module('helper').WAY"),
        ("lib/helper.py", "import sys; sys.path.insert(0, __file__[:-6] + 'lib')", "way()"),
    ],
)
def test_each_file_has_its_own_helpers_and_an_edit_counts(module, opening, answer):
    lazy = "def way():\n    import helper\n    return helper.WAY"
    path = list(sys.path)
    for folder, way in (("one", "left"), ("two", "down"), ("one", "down"), ("two", "left")):
        write(f"{folder}/bot.py", f"{opening}\n{lazy}\ndef bot(view):\n    return {answer}")
        write(f"{folder}/{module}", f"WAY = {way!r}")
        assert first_move(f"{folder}/bot.py") == way
    assert not {"helper", "kit"} & sys.modules.keys()
    assert sys.path == path


def test_the_programs_own_module_of_that_name_is_left_alone(monkeypatch):
    write("main/helper.py", "WAY = 'up'")
    monkeypatch.syspath_prepend("main")
    monkeypatch.setitem(sys.modules, "helper", mine := __import__("helper"))
    write("one/helper.py", "WAY = 'left'")
    assert first_move(write("one/bot.py", "import helper\nbot = lambda view: helper.WAY")) == "left"
    assert sys.modules.pop("helper") is mine


def test_an_agent_class_in_a_file_never_runs_stale():
    source = """
from typing import NamedTuple
from paclab.agents.brain import CompiledAgent, policy
class Brain(NamedTuple):
    unused: int
@policy(Brain)
def choose(brain, world, state, mind):
    return {}
class Mine(CompiledAgent):
    kind = "mine"
    def brain(self, setup):
        return Brain(0)
"""
    assert [first_move(write("mine.py", source.format(way))) for way in (3, 1)] == ["left", "right"]


def test_a_bot_that_learns_is_watched_as_it_was_scored():
    bot = write(
        "counting.py",
        "calls = 0\ndef bot(view):\n    global calls\n    calls += 1\n"
        "    return view.legal_actions[calls // 7 % len(view.legal_actions)]",
    )
    played = paclab.evaluate(bot, game="mspacman", games=3).actions
    agent, setup = paclab.load(bot), Setup.of("mspacman")
    assert finished_match(paclab.load(bot), setup, 0, 2).actions != played[2]
    catch_up(agent, setup, 0, 2)
    assert finished_match(agent, setup, 0, 2).actions == played[2]


@pytest.mark.parametrize(
    ("memory", "change"),
    [("random.Random(1)", "kept.random()"), ("collections.deque()", "kept.append(1)"), ("0", "")],
)
def test_only_a_bot_without_memory_is_spared_the_games_before(memory, change, monkeypatch):
    monkeypatch.setattr(scored, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(scored, "finished_match", Mock(wraps=finished_match))
    source = (
        f"import collections, random\nkept = {memory}\ndef bot(view):\n    {change}\n    return 3"
    )
    catch_up(paclab.load(write("mine.py", source)), SETUP, 0, 3)
    assert scored.finished_match.call_count == (3 if change else 1)


def test_a_loop_is_ended_in_this_process_too(monkeypatch):
    monkeypatch.setattr(guard.limits, "answer_seconds", 0.1)
    bot = write("mine.py", "def bot(view):\n    while True:\n        pass")
    with pytest.raises(PaclabError, match=r"took over 0\.1 s\nIt was at\n.*mine\.py"):
        first_move(bot)


@FORKS
@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        ("import time; time.sleep(600)", "timed out", "at tick 6 .*took over 0.2 s"),
        ("sum(range(10**12))", "timed out", r"--index 0\): it took over 0.2 s"),
        ("import os; os._exit(3)", "crashed", r"--index 0\): .*exit status 3"),
        ("raise KeyError(4)", "crashed", "at tick 6 .*KeyError: 4"),
    ],
)
def test_no_fault_hangs_or_ends_the_contest(fault, status, message, monkeypatch):
    monkeypatch.setattr(guard.limits, "answer_seconds", 0.2)
    outcome = contest(f"def bot(view):\n    if view.tick > 3:\n        {fault}\n    return 3")
    assert outcome.result.status == status
    with pytest.raises(PaclabError, match=message):
        raise PaclabError(outcome.result.message)
    if "at tick" in message:
        assert outcome.replays["crashed"].actions == bytes([3] * 6)


def test_evals_timeout_is_for_each_game_of_a_compiled_bot_too():
    @paclab.fast
    def ponderer(view):
        thought = view.tick
        for _ in range(1_000_000):
            thought = (thought * 31 + 7) % 1009
        return thought % 4

    endless = {"ghost_count": 0, "goal": 10**6, "tick_limit": 10**6}
    with pytest.raises(paclab.PaclabError, match="over 1 s for one game"):
        paclab.evaluate(ponderer, games=1, rules=endless, timeout=1)


def test_a_teams_fault_is_not_the_bots():
    setup = SETUP.but(ghosts=write("team.py", "def team(view):\n    print('mine')\n    1 / 0"))
    outcome = contest("def bot(view):\n    return 3", setup)
    assert (outcome.result.status, outcome.result.culprit) == ("crashed", "team")
    assert [(each.who, each.text) for each in outcome.prints] == [("team", "mine\n")]
    assert outcome.replays["crashed"].game().tick == outcome.prints[0].tick


def test_prints_are_labelled_and_capped(capfd):
    outcome = contest(
        "print('hello')\ndef bot(view):\n    print(view.tick, '.' * 999)\n    return 3"
    )
    hello, first, *_, last = outcome.prints
    assert (hello[:3], hello.text) == (("bot", None, 0), "hello\n")
    assert (first.index, first.tick, last.index) == (0, 0, 1)
    assert last.text.startswith(f"{last.tick} ...")
    assert sum("left out" in each.text for each in outcome.prints) == 1
    assert sum(len(each.text) for each in outcome.prints) < 1.01 * MAX_PRINTED
    assert "hello" not in str(capfd.readouterr())


@pytest.mark.parametrize(
    "source",
    [
        "def bot(view):\n    try:\n        return view.ask('nearest-pill')\n"
        "    except Exception:\n        return 0",
        "import paclab\nbot = paclab.Controller('nearest-pill').act",
        "import paclab\nbot = paclab.load('nearest-pill')",
    ],
)
def test_asking_a_built_in_agent_is_seen_and_can_be_forbidden(source):
    assert contest(source).asked == ["nearest-pill"]
    assert contest(source, forbid_built_in=True).result.status == "forbidden"


def test_a_process_that_starts_afresh_gives_the_same(monkeypatch):
    source = "import random\ndef bot(view):\n    return random.choice(view.legal_actions)"
    forked = contest(source)
    monkeypatch.setattr(processes, "UNSAFE_TO_FORK", ("sys",))
    assert contest(source).result.actions == forked.result.actions
    assert forked.asked == []
