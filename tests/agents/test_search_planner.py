"""`champion` on any maze, goal and ghost team."""

import numpy as np
import pytest

import paclab
from paclab import Game, PaclabError
from paclab.games.game import states_of
from paclab.games.records import HANDED
from paclab.games.teams.team import DECIDE, Team, TeamCode

CORRIDOR = "%%%%%%%%%%%%%%%\n%P           .%\n%%%%%%%%%%%%%%%"
OPEN_ROOMS, DEAD_ENDS = "random:6", "random:20"
QUICK = {"budget": 200, "depth": 10}


class Disguised(Team):
    """A user's team that lets a built-in one choose."""

    name, outside, thread_safe = "disguised", True, False

    def __init__(self, real):
        self.real, self.ticks = real, []

    def prepare(self, setup, worlds):
        def decide(worlds, states):
            self.ticks.append(int(states["tick"][0]))
            states["team"]["requests"] = HANDED + self.number

        callback = DECIDE.callback(decide)
        return TeamCode(callback.address, owners=callback)

    def game(self):
        game = Game("mspacman", ghosts=self, rules={"lives": 9})
        self.number = game.setup.team_number(self.real)
        return game


@pytest.mark.parametrize("maze", [CORRIDOR, "speedrun", *(f"random:{n}" for n in range(4))])
@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
def test_without_ghosts_it_clears_no_slower_than_nearest_pill(game, maze):
    rules = {"ghost_count": 0} | ({"levels": 1} if game == "mspacman" else {})
    champion, nearest = (
        paclab.evaluate(name, game=game, maze=maze, rules=rules, games=1).results[0]
        for name in ("champion", "nearest-pill")
    )
    assert champion["score"] == nearest["score"] > 0
    assert champion["ticks"] <= nearest["ticks"]
    assert champion["won"] == (game == "speedrun")


@pytest.mark.parametrize("maze", [None, OPEN_ROOMS, DEAD_ENDS])
def test_it_clears_a_maze_with_ghosts(maze):
    assert paclab.evaluate("champion", maze=maze, rules={"goal": "clear"}, games=3).win_rate == 1


def test_a_guide_that_wants_nothing_cannot_make_it_circle(small_dqn):
    idle = type(small_dqn)(
        small_dqn.settings.model_copy(update={"point_reward": -1.0, "pill_reward": 0.0}),
        {name: np.zeros_like(array) for name, array in small_dqn.arrays.items()},
    )
    idle.save("idle.safetensors")
    rules = {"ghost_count": 1, "lair_time": 10_000, "levels": 1, "timeout_award": 0}
    options = {"game": "mspacman", "maze": CORRIDOR, "rules": rules, "games": 1}
    played = paclab.evaluate("champion", settings={"guide": "idle.safetensors", **QUICK}, **options)
    assert played.mean_score == 10


@pytest.mark.parametrize("real", ["legacy", "arcade", "reckoning", "random", "territory"])
def test_it_works_out_the_team_and_never_calls_it(real):
    team = Disguised(real)
    game = team.game()
    player = paclab.load("champion", settings=QUICK).player(game.setup, 0, 0)
    guesses = []
    while game.tick < 1600:
        calls = len(team.ticks)
        action = player.act(game)
        assert len(team.ticks) == calls
        guesses.append(imagined_present(player)["team"]["model"])
        game.move(action)
    late = guesses[len(guesses) // 2 :]
    assert late.count(team.number) > 0.9 * len(late)
    assert len(team.ticks) > 50
    assert not states_of(game)["team"]["model"]


def imagined_present(player):
    return player.brain.planners[0]["present"][0]


def test_it_holds_out_against_minimax():
    options = {"game": "mspacman", "ghosts": "minimax", "games": 1, "rules": {"tick_limit": 2000}}
    champion = paclab.evaluate("champion", **options).results[0]
    assert champion["ticks"] == 2000
    assert champion["score"] > 3000


def test_it_races_against_a_team_that_it_does_not_know():
    options = {"ghosts": "minimax", "games": 1, "rules": {"tick_limit": 100}, "settings": QUICK}
    assert paclab.evaluate("champion", **options).results["ticks"].item() == 100


def test_tas_refuses_a_team_that_it_may_not_call():
    with pytest.raises(PaclabError, match="no search may call minimax"):
        paclab.tas(ghosts="minimax")
