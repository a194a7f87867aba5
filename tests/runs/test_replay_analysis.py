"""Replays against outside teams, deaths, transitions, and agents in games run elsewhere."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import paclab
from paclab import Game, PaclabError, Replay
from paclab.games.records import HANDED
from paclab.games.setup import Setup
from paclab.games.teams.team import DECIDE, Team, TeamCode
from paclab.runs.controller import Controller
from paclab.runs.match import Match

GAMES = ["speedrun", "mspacman"]


class Erratic(Team):
    """It never plays the same game twice: legal and illegal requests, none, and handing over."""

    name, outside = "erratic", True

    def __init__(self, calls=10**9):
        self.draws, self.calls = random.Random(0), calls

    def prepare(self, setup, worlds):
        callback = DECIDE.callback(self.decide)
        return TeamCode(callback.address, owners=callback)

    def decide(self, worlds, states):
        self.calls -= 1
        if self.calls < 0:
            raise RuntimeError("out of ideas")
        states["team"]["requests"] = self.draws.choices([*range(5), HANDED + 1, HANDED + 2], k=8)


def played(agent, game, seed=0, **options):
    return Match(paclab.load(agent), Setup.of(game, **options), seed).replay()


@pytest.mark.parametrize("game", GAMES)
def test_a_replay_plays_and_verifies_without_the_teams_code(game):
    team = Erratic()
    replay = played("nearest-pill", game, ghosts=team)
    team.calls = 0
    replay.save("game.json")
    loaded = Replay.load("game.json")
    assert loaded == replay
    assert paclab.verify(loaded)
    assert loaded.game(100) != loaded.game(101)
    again = Replay.record(replay.setup, 0, 0, replay.actions, ghost_moves=replay.ghost_moves)
    assert (again.result, again.ghost_moves) == (replay.result, replay.ghost_moves)
    assert not paclab.verify(replace(replay, ghost_moves=replay.ghost_moves[:-1]))
    assert not paclab.verify(replace(replay, ghost_moves=replay.ghost_moves + b"\0"))


def test_edited_or_lost_ghost_moves_are_noticed():
    stored = played("random", "speedrun", ghosts=Erratic()).as_dict()
    assert Replay.from_dict(stored | {"ghost_moves": "u(Plain)2 n"}).aid_names == ["input editing"]
    for moves, complaint in (
        ("UX", "hold 'X'"),
        ("(bad)", "unknown ghost team"),
        (None, "missing"),
    ):
        with pytest.raises(PaclabError, match=complaint):
            Replay.from_dict(stored | {"ghost_moves": moves})


@pytest.mark.parametrize("game", GAMES)
def test_a_crashed_game_is_kept_up_to_the_crash(game):
    match = Match(paclab.load("nearest-pill"), Setup.of(game, Erratic(calls=9)))
    with pytest.raises(RuntimeError, match="out of ideas"):
        match.finish()
    replay = Replay.from_dict(json.loads(json.dumps(match.so_far("out of ideas").as_dict())))
    assert paclab.verify(replay)
    assert replay.game() == match.game
    assert (replay.crash, replay.result.over) == ("out of ideas", False)


def can_survive(game, until, seen):
    """A plain search over every move."""
    if game.tick >= until or game.over:
        return True
    for action in game.legal_actions:
        future = game.copy()
        future.move(action)
        if future.deaths == game.deaths and future not in seen:
            seen.add(future)
            if can_survive(future, until, seen):
                return True
    return False


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", GAMES)
def test_each_death_has_its_ghost_and_the_last_way_out(name, seed):
    replay = played("nearest-pill", name, seed, rules={"lives": 3})
    assert len(replay.deaths) == replay.game().deaths > 0
    for number, death in enumerate(replay.deaths):
        before = replay.game(death.tick - 1)
        assert (before.deaths, replay.game(death.tick).deaths) == (number, number + 1)
        assert before.distance(before.pacman.position, death.position) <= 1
        assert before.distance(before.ghosts[death.ghost].position, death.position) <= 1

        game = replay.game(death.escape_tick)
        assert game.pacman.position == death.escape_position
        for action in death.escape_actions:
            game.step(action)
        assert game.deaths == number
        assert game.tick > death.tick or game.over
        for later in map(replay.game, range(death.escape_tick + 1, death.tick)):
            assert not (later.at_decision and can_survive(later, game.tick, set()))


def test_a_death_in_a_trap_has_no_way_out():
    (death,) = played("nearest-pill", "speedrun", maze="%%%%%%%\n%P..G.%\n%%%%%%%").deaths
    assert (death.ghost, death.escape_tick, death.escape_actions) == (0, None, ())
    assert "No way out" in repr(death)


def test_deaths_are_explained_against_an_outside_team():
    replay = played("nearest-pill", "mspacman", ghosts=Erratic())
    assert len(replay.deaths) == replay.game().deaths > 0
    for death in replay.deaths:
        fatal = replay.actions[death.escape_tick : death.tick]
        assert bytes(death.escape_actions[: len(fatal)]) != fatal


@pytest.mark.parametrize(("agent", "name"), [("nearest-pill", "speedrun"), ("random", "mspacman")])
def test_transitions_are_what_stepping_the_game_gives(agent, name):
    replay, game = played(agent, name), Game(name)
    rows = replay.transitions("state")
    step = game.step if agent == "random" else game.move
    for observation, action, reward, terminated, truncated in zip(*rows.values(), strict=True):
        assert np.array_equal(observation, paclab.View(game).observe("state"))
        assert step(action) == reward
        assert (terminated, truncated) == (game.over, False)
    assert game.over


def test_an_unfinished_game_is_truncated():
    rows = Replay.record(Setup.of(), 0, 0, ["left"] * 9).transitions(step="tick")
    assert rows["truncated"].tolist() == [False] * 8 + [True]
    assert not rows["terminated"].any()
    assert len(Replay.record(Setup.of(), 0, 0, []).transitions()["rewards"]) == 0


@pytest.mark.parametrize("name", GAMES)
def test_a_controller_plays_a_game_run_elsewhere_as_an_evaluation_does(name):
    controller = Controller("random-turns", seed=5)
    for index in range(2):
        game = Game(name, seed=5, index=index)
        while not game.over:
            game.step(controller.act(game.to_dict() if game.tick < 40 else game))
        assert game == Match(paclab.load("random-turns"), game.setup, 5, index).replay().game()


def test_a_replay_of_version_2_still_verifies():
    verdict = paclab.verify(Path(__file__).parents[1] / "fixtures" / "replay-2-own-team.json")
    assert verdict
    assert (verdict.replay.setup.ghosts, verdict.result.over) == ("erratic", True)
