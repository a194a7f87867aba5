"""Moving the ghosts from Python, and positions as values."""

import json
import pickle
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paclab import Action, Game, PaclabError
from paclab.games.records import STATE
from paclab.games.teams.team import DECIDE, Team, TeamCode

UP, RIGHT, DOWN, LEFT = Action
CROSS = "%%%%%%%\n%%%.%%%\n%..G..%\n%%%.%%%\n%%%.%%%\n%%%P%%%\n%%%%%%%"
TEE = CROSS.replace("%%%.%%%", "%%%%%%%", 1)
SCRIPTED = [
    ("speedrun", "personalities", {"lives": 3}),
    ("speedrun", "plain", {}),
    *[("mspacman", team, {}) for team in ("legacy", "arcade", "reckoning", "random", "starter")],
    ("mspacman", "legacy", {"edition": 2012}),
]


def ghost_at(maze, heading, name="mspacman", seed=0, **ghost):
    setup = {"game": name, "maze": maze}
    listed = {"position": [3, 2], "heading": heading, **ghost}
    return Game.from_dict({"setup": setup, "ghosts": [listed]}, seed=seed)


def wander(game, ticks, seed=0):
    draws = random.Random(seed)
    while game.tick < ticks and not game.over:
        game.move(draws.choice(game.legal_actions))
    return game


class Spy(Team):
    name, outside = "spy", True

    def __init__(self):
        self.calls = 0

    def prepare(self, setup, worlds):
        callback = DECIDE.callback(self.decide)
        return TeamCode(callback.address, owners=callback)

    def decide(self, worlds, states):
        assert states.dtype == STATE
        assert states["team"]["options"].any()
        self.calls += 1


def test_ghosts_choose_at_junctions_unless_they_rest():
    assert ghost_at(CROSS, "up").ghost_options(0) == (UP, RIGHT, LEFT)
    assert ghost_at(CROSS, "up", edible=7).ghost_options(0) == (UP, RIGHT, LEFT)
    assert ghost_at(CROSS, "up", edible=8).ghost_options(0) == ()
    assert ghost_at(CROSS, None).ghost_options(0) == (UP, RIGHT, DOWN, LEFT)
    assert ghost_at(CROSS, "up", "speedrun").ghost_options(0) == (UP, RIGHT, DOWN, LEFT)
    assert Game("mspacman").ghost_options(3) == ()
    with pytest.raises(PaclabError, match="from 0 to 3"):
        Game().ghost_options(4)


@pytest.mark.parametrize(
    ("answer", "taken"),
    [
        (["left"], LEFT),
        ({0: RIGHT}, RIGHT),
        ((1,), RIGHT),
        (["down"], UP),
        ([None], UP),
        (["none"], UP),
        ([], UP),
    ],
)
def test_a_request_is_granted_and_otherwise_the_ghost_goes_straight_on(answer, taken):
    game = ghost_at(CROSS, "up")
    game.step("up", ghosts=answer)
    assert game.ghosts[0].heading == taken


@pytest.mark.parametrize(("name", "ways"), [("mspacman", 2), ("speedrun", 3)])
def test_before_a_wall_an_illegal_request_takes_any_option(name, ways):
    taken = Counter()
    for seed in range(120):
        game = ghost_at(TEE, "up", name, seed)
        game.step("up", ghosts=["up"])
        taken[game.ghosts[0].heading] += 1
    assert len(taken) == ways
    assert min(taken.values()) > 120 / ways - 20


@pytest.mark.parametrize("answer", [["sideways"], [True], [1.0], 3, "up", {"red": 0}, [0] * 9])
def test_what_is_no_answer_is_refused_and_changes_nothing(answer):
    game = ghost_at(CROSS, "up")
    before = game.to_dict()
    with pytest.raises(PaclabError):
        game.step("up", ghosts=answer)
    assert game.to_dict() == before


@pytest.mark.parametrize(("name", "team", "rules"), SCRIPTED)
def test_ghosts_handed_to_a_team_play_as_that_team_does(name, team, rules):
    own, handed = (Game(name, ghosts=it, rules=rules, seed=4) for it in (team, Spy()))
    draws = random.Random(1)
    while not own.over and own.tick < 900:
        action = draws.choice(own.legal_actions) if own.at_decision else own.pacman.heading
        own.step(action)
        handed.step(action, ghosts=team)
        assert [it.position for it in handed.ghosts] == [it.position for it in own.ghosts]
    assert handed.setup.team.calls == 0


@pytest.mark.parametrize("name", ["speedrun", "mspacman"])
def test_simulations_differ_and_never_call_an_outside_team(name):
    game = wander(Game(name, ghosts=Spy()), 60)
    calls, before = game.setup.team.calls, game.to_dict()
    futures = [game.copy().simulate() for _ in range(8)]
    assert all(future == game for future in futures)
    assert len({future.to_dict()["chance"]["dice"] for future in [game, *futures]}) == 9
    assert len({wander(future, 500) for future in futures}) > 1
    assert game.setup.team.calls == calls > 0
    assert game.to_dict() == before


@given(st.sampled_from(SCRIPTED), st.integers(0, 1500), st.integers(0, 99))
def test_a_position_survives_json_with_its_future(choice, ticks, seed):
    name, team, rules = choice
    rules = {"level_limit": 300} | rules if name == "mspacman" else rules
    game = wander(Game(name, ghosts=team, rules=rules, seed=seed), ticks, seed)
    twin = Game.from_dict(json.loads(json.dumps(game.to_dict())))
    assert twin == game == pickle.loads(pickle.dumps(game))
    assert hash(twin) == hash(game)
    assert wander(twin, ticks + 300).to_dict() == wander(game, ticks + 300).to_dict()


def test_positions_differ_by_what_is_seen_and_not_by_their_dice():
    one, other = Game("mspacman", seed=1), Game("mspacman", seed=2)
    assert len({one, other}) == 1
    assert one != Game("mspacman", ghosts="random")
    other.step("left")
    assert one != other


def test_a_position_is_set_up_by_hand():
    game = Game.from_dict(
        {
            "setup": "mspacman",
            "level": 2,
            "score": 10_500,
            "lives": 3,
            "pacman": {"position": [1, 5], "heading": "up"},
            "ghosts": [{"position": [2, 4], "heading": "left"}],
            "pills": [[26, 29]],
            "power_pills": [[1, 4]],
        }
    )
    assert (game.pills, game.power_pills) == (((26, 29),), ((1, 4),))
    game.step("up")
    assert game.ghosts[0].position == (1.75, 4)
    assert (game.lives, game.deaths) == (3, 1)  # the extra life has been given


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"pacman": {"position": [0, 0]}}, "pacman: .* not a position"),
        ({"pacman": {"heading": "north"}}, "not an action"),
        ({"ghosts": [{}] * 5}, "lists 5 ghosts"),
        ({"ghosts": [{}, {"edible": -1}]}, "ghost 1: key edible"),
        ({"ghosts": [{"position": [1, 1], "away": 9}]}, "drop one"),
        ({"pills": [[13.5, 23]]}, "has none at"),
        ({"pills": [], "power_pills": []}, "no pill is left"),
        ({"level": 17}, "last level is 16"),
        ({"lives": 0}, "no life"),
        ({"scor": 1}, "did you mean 'score'"),
        ({"chance": {"dice": 5}}, "chance: "),
        ({"setup": {"maze": "maze.lay"}}, "unknown maze"),
    ],
)
def test_an_impossible_position_is_refused(change, complaint):
    with pytest.raises(PaclabError, match=complaint):
        Game.from_dict(Game("mspacman").to_dict() | change)


def test_a_stored_position_never_loads_the_team_that_it_names(tmp_path):
    (tmp_path / "team.py").write_text("open('ran', 'w')")
    game = Game.from_dict({"setup": {"ghosts": "team.py:hunt"}})
    with pytest.raises(PaclabError, match="its code is not stored"):
        game.step("left")
    game.step("left", ghosts=["left"])
    assert not (tmp_path / "ran").exists()
