"""The competition's edition, where its recordings cannot check it: defaults, chance, rare cases."""

import math

import pytest

import paclab
from paclab import Game, PaclabError
from paclab.agents.baselines import NearestPill, Starter
from paclab.games.setup import Setup

RULES = {"edition": 2012}
JAVA_GAMES = 2000
JAVA_SCORES = {  # mean and standard deviation on the original engine
    "starter": ((3930, 1535), (2382, 562)),
    "legacy": ((4893, 1831), (3601, 731)),
    "reckoning": ((4304, 1303), (1980, 620)),
    "aggressive": ((5910, 1603), (2627, 933)),
    "random": ((30921, 15406), (4606, 2705)),
}


def position(**changes):
    return Game.from_dict({"setup": {"game": "mspacman", "rules": RULES}, **changes})


@pytest.mark.parametrize("team", JAVA_SCORES)
def test_mean_scores_are_those_of_the_original_engine(team):
    games = 400
    for bot, (mean, deviation) in zip((Starter, NearestPill), JAVA_SCORES[team], strict=True):
        result = paclab.evaluate(bot(), game="mspacman", ghosts=team, rules=RULES, games=games)
        error = deviation * math.sqrt(1 / games + 1 / JAVA_GAMES)
        assert result.scores.mean() == pytest.approx(mean, abs=3.5 * error)


@pytest.mark.parametrize("edition", [2012, "2012"])
def test_the_edition_brings_its_own_defaults(edition):
    rules = Setup.of("mspacman", rules={"lives": 2}).but(rules={"edition": edition}).rules
    assert (rules.level_limit, rules.tick_limit, rules.levels, rules.lives) == (
        4000,
        24000,
        None,
        2,
    )
    setup = Setup.of("mspacman", rules={"edition": edition, "level_limit": 3000})
    assert Setup.from_dict(setup.as_dict()) == setup
    assert str(setup) == "mspacman against legacy (edition=2012, level_limit=3000)"
    assert Setup.of("mspacman", rules=RULES).but(rules={"edition": 2011}) == Setup.of("mspacman")
    assert setup.but(ghosts="python:arcade").team.outside
    trained = Setup.of("mspacman", rules={"timeout_award": 0.5})
    assert trained.but(rules={"edition": edition}) == Setup.of("mspacman", rules=RULES)
    with pytest.raises(PaclabError, match="a rule of mspacman, but the game is speedrun"):
        Setup.of(rules=RULES)
    with pytest.raises(PaclabError, match="no `arcade` team"):
        setup.but(ghosts="arcade")


def test_the_last_tick_pays_for_lives_and_starts_no_level():
    game = position(
        tick=23_999, level=2, pacman={"position": [1.25, 29]}, pills=[[1, 29]], power_pills=[]
    )
    assert game.step("left") == 10 + 3 * 800
    assert (game.level, game.ending) == (2, "out of time")


def test_a_last_death_on_the_last_tick_pays_nothing():
    ghost = {"position": [13, 23], "heading": "right"}
    game = position(tick=23_999, level_tick=5, lives=1, ghosts=[ghost])
    assert (game.step("left"), game.ending) == (0, "died")


def test_levels_never_end_and_their_times_repeat():
    game = position(level=102, level_tick=3999)
    assert game.step("left") == 0
    assert (game.level, [ghost.away for ghost in game.ghosts]) == (103, [40, 60, 80, 100])


@pytest.mark.parametrize(("level", "column"), [(1, 13.5), (5, 13.75)])
def test_a_lone_ghost_on_the_exit_rests_by_the_new_edible_time(level, column):
    ghost = {"position": [13.5, 11], "heading": None}
    game = position(level=level, pacman={"position": [1, 2.25]}, ghosts=[ghost])
    game.step("up", ghosts=["right"])  # edible for 200 ticks on level 1, and 131 on level 5
    assert game.ghosts[0].edible > 0
    assert game.ghosts[0].position == (column, 11)
