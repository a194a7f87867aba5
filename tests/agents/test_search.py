"""`mcts`, `champion`, `tas`, the shipped agents and the leaderboard."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import paclab
from paclab import Action, Game, PaclabError
from paclab.agents.loading import SHIPPED
from paclab.agents.search.safety import sampled_risk
from paclab.games.game import states_of
from paclab.runs.match import Match

RING = "%%%%%%%%\n%.P...o%\n%.%%%%.%\n%...G..%\n%%%%%%%%\n"
DEAD_END = """
%%%%%%%%%%%%%%%%%%%%%
%GP.................%
%%.%%%%%%%%%%%%%%%%%%
%%.%%%%%%%%%%%%%%%%%%
%%.%%%%%%%%%%%%%%%%%%
%%%%%%%%%%%%%%%%%%%%%
"""


@pytest.mark.parametrize("name", ["champion", "mcts"])
@pytest.mark.parametrize("game", ["speedrun", "mspacman"])
def test_the_games_dice_never_change_a_move(name, game):
    agent = paclab.load(name, settings={"budget": 300})
    match = Match(agent, Game(game).setup)
    blind = agent.player(match.game.setup, 0, 0)
    generator = np.random.default_rng(0)
    while not match.game.over and match.game.tick < 400:
        if match.game.at_decision:
            twin = match.game.copy()
            states_of(twin)["dice"]["bits"] = generator.integers(2**63)
            action = blind.act(twin)
        match.step()
        assert match.actions[-1] == action
    assert match.game.tick > 100


@pytest.mark.parametrize("name", ["champion", "mcts"])
def test_search_repeats_whatever_the_jobs(name):
    options = {"settings": {"budget": 200}, "rules": {"tick_limit": 300}, "games": 5}
    alone, together = (paclab.evaluate(name, jobs=jobs, **options) for jobs in (1, 3))
    assert np.array_equal(alone.results, together.results)


def test_search_beats_what_it_builds_on():
    options = {"game": "mspacman", "rules": {"levels": 2}, "games": 4}
    scores = [paclab.evaluate(n, **options).mean_score for n in ("nearest-pill", "mcts")]
    assert 2 * scores[0] < scores[1]
    network, champion = paclab.evaluate("dqn", games=200), paclab.evaluate("champion", games=4)
    assert network.win_rate > 0.85
    assert champion.win_rate == 1
    assert champion.median_win_ticks < network.median_win_ticks - 40


def test_risk_sees_a_trap_that_is_several_moves_off():
    game = Game("speedrun", maze=DEAD_END, rules={"scatter_time": 1, "mode_spread": 0})
    world, state, bits = game.setup.worlds[0], states_of(game)[0], np.uint64(1)
    risks = {a: sampled_risk(world, state, int(a), 4, 14, bits) for a in game.legal_actions}
    assert risks == {Action.RIGHT: 0, Action.DOWN: 1, Action.LEFT: 1}


def test_a_users_own_run_can_guide(small_dqn):
    options = {"games": 2, "rules": {"tick_limit": 300}}
    settings = {"budget": 300, "guide": str(small_dqn.run.folder)}
    own = paclab.evaluate("champion", settings=settings, **options)
    shipped = paclab.evaluate("champion", settings={"budget": 300}, **options)
    assert not np.array_equal(own.scores, shipped.scores)
    with pytest.raises(PaclabError, match="a guide must be a dqn agent"):
        paclab.tas(guide=paclab.load("cbr"))


@pytest.mark.parametrize("guide", ["guide.py", "guide.toml"])
def test_a_guide_named_in_an_agent_file_is_never_run(guide):
    Path("guide.py").write_text("open('ran', 'w')")
    Path("guide.toml").write_text('agent = "guide.py"')
    paclab.load("champion", settings={"guide": guide}).save("bot.safetensors")
    with pytest.raises(PaclabError, match="not a paclab agent file"):
        paclab.evaluate("bot.safetensors")
    with pytest.raises(PaclabError, match="not a paclab agent file"):
        paclab.sweep({"agent": "bot.safetensors"}, progress=False)
    assert not Path("ran").exists()


def test_tas_finds_the_win_that_trying_everything_finds():
    options = {"maze": RING, "rules": {"goal": 280, "scatter_time": 3, "mode_spread": 0}}
    games = [Game(seed=2, **options)]
    while not any(game.won for game in games):
        tries = [(game.copy(), action) for game in games for action in game.legal_actions]
        for game, action in tries:
            game.move(action)
        games = [game for game, _ in tries if game.won or not game.over]
    fastest = min(game.tick for game in games if game.won)
    assert paclab.tas(seconds=0.05, seed=2, **options).result.ticks == fastest > 8


def test_tas_clears_a_maze_with_ghosts():
    replay = paclab.tas(seconds=0.05, maze="random:10", rules={"goal": "clear"})
    assert replay.result.won and paclab.verify(replay)


def test_tas_writes_a_labelled_replay_that_verifies(cli):
    found = json.loads(cli("tas", "--seconds", 0.1, "--out", "run.json", "--json").stdout)
    verdict = json.loads(cli("verify", "run.json", "--json").stdout)
    assert found["won"] and verdict["verified"] and verdict["tool_assisted"]
    assert (found["ticks"], found["score"]) == (verdict["ticks"], verdict["score"])
    assert "--overwrite" in cli("tas", "--out", "run.json", status=2).stderr
    assert "has none" in cli("tas", "--game", "mspacman", status=2).stderr
    assert "above 0" in cli("tas", "--seconds", 0, status=2).stderr
    hopeless = ["--rule", "tick_limit=20", "--seconds", 0.01]
    assert "no win was found" in cli("tas", *hopeless, status=2).stderr


def test_the_record_run_verifies_and_respects_the_lower_bound():
    verdict = paclab.verify("record")
    assert verdict and verdict.result.won
    assert verdict.replay.setup == Game().setup

    # The figures of the argument in docs/search.md.
    game = Game()
    tours = (
        sum(game.distance(*leg) for leg in itertools.pairwise((game.pacman.position, *order)))
        for order in itertools.permutations(game.power_pills)
    )
    door = game.distance(game.ghosts[3].position, (14, 11))
    assert (min(tours), door) == (105, 5)
    assert verdict.result.ticks >= 2 * 105


def test_shipped_files_are_small():
    sizes = [path.stat().st_size for path in SHIPPED.glob("*.safetensors")]
    assert len(sizes) >= 4
    assert max(sizes) < 1_000_000
