"""The keys of `watch` and `play`, without a display."""

from pathlib import Path

import pytest

import paclab
from paclab import Action, Replay
from paclab.agents.agent import Agent, Player
from paclab.games.setup import Setup
from paclab.runs.match import Match
from paclab.view.drawing.scene import Insight, Thought
from paclab.view.player import bindings
from paclab.view.player.commentary import session_notes
from paclab.view.player.session import Session
from paclab.view.player.terminal import frame
from paclab.view.player.terminal_input import key_names
from paclab.view.player.timeline import Timeline

FRAME = 1 / 60


def beginning(player="human", **options):
    return Replay.record(Setup.of(**options), 1, 2, [], player=player)


def watching(agent="nearest-pill", **options):
    return Session(beginning("bot", **options), paclab.load(agent))


def run(session, *steps):
    """A step is a key to press, or a number of seconds to wait."""
    for step in steps:
        if isinstance(step, str):
            bindings.press(session, step)
        else:
            for _ in range(round(step / FRAME)):
                session.advance(FRAME)
    return session


def shown(session):
    return session.scene().game


def notes(session):
    return [f"{note.label} {note.text}".strip() for note in session_notes(session, session.scene())]


@pytest.mark.parametrize(("game", "ticks"), [("speedrun", 27), ("mspacman", 50)])
def test_a_game_runs_at_its_true_speed(game, ticks):
    session = run(watching(game=game), 2)
    assert session.playback.time == pytest.approx(ticks)
    assert run(session, "-", 2).playback.time == pytest.approx(1.5 * ticks)
    assert run(session, "+", "=", 0.5).playback.time == pytest.approx(2 * ticks)


def test_pause_frame_advance_and_rewind():
    session = run(watching(), 2.05, "space", 1)
    assert shown(session).tick == 27
    assert shown(run(session, ".", ".", 1)).tick == 29
    assert shown(run(session, ",")).tick == 28
    assert shown(run(session, "[")).tick == 14
    assert shown(run(session, "home", ",")).tick == 0
    assert shown(run(session, "space", 1)).tick == 13
    assert not session.aids


@pytest.mark.parametrize("agent", ["random", "random-turns"])
def test_rewinding_does_not_change_a_bots_game(agent):
    session = watching(agent, game="mspacman", ghosts="aggressive")
    run(session, "o", 3, "[", "[", 1, "page down", "home", 1, "end", 1)
    expected = Match(paclab.load(agent), session.source.setup, 1, 2).replay()
    assert session.playback.finished
    assert (session.replay().actions, shown(session).score) == (
        expected.actions,
        expected.result.score,
    )


def test_a_timeline_gives_every_tick_also_after_a_cut():
    match = Match(paclab.load("random"), Setup.of("mspacman"), 1, 2)
    timeline = Timeline(Replay.record(match.game.setup, 1, 2, [Action.RIGHT] * 500))
    states = [match.game.__getstate__()]
    while not match.game.over:
        match.step()
        states.append(match.game.__getstate__())
    for cut in (0, 64, 65, 31, len(states) - 1):
        timeline.cut(cut)
        for action in match.actions[cut:]:
            timeline.push(action)
        assert [timeline.at(tick).__getstate__() for tick in range(len(states))] == states
        assert len(timeline.breaks) == match.game.deaths


def test_a_death_is_shown_where_it_happened():
    session = watching(game="mspacman")
    while not session.scene().dying:
        place = session.scene().pacman[:2]
        session.advance(FRAME)
        session.advance(FRAME)
    assert session.scene().pacman[:2] == pytest.approx(place, abs=0.5)
    scene = run(session, 1).scene()
    assert (scene.banner, scene.pacman[:2], scene.game.lives) == ("READY!", (13.5, 23), 2)


def test_play_waits_for_the_first_key():
    session = run(Session(beginning()), 1)
    assert (shown(session).tick, session.scene().banner) == (0, "READY!")
    assert shown(run(session, "A", 1)).pacman.heading == Action.LEFT


@pytest.mark.parametrize(("game", "top"), [("speedrun", (12, 19)), ("mspacman", (9, 20))])
@pytest.mark.parametrize(("left", "up"), [("left", "up"), ("a", "w")])
def test_an_early_turn_is_kept_for_the_next_opening(game, top, left, up):
    session = run(Session(beginning(game=game, rules={"ghost_count": 0})), left, FRAME, up, 2)
    assert shown(session).pacman.position == top
    assert not session.replay().aids


def test_standing_still_in_a_corridor():
    session = run(Session(beginning()), "left", 0.4, "x", 0.2)
    place = shown(session).pacman.position
    assert shown(run(session, 1)).pacman.position == place
    assert shown(run(session, "left", 0.3)).pacman.position[0] < place[0]


def test_taking_over_from_a_bot_and_handing_back():
    session = run(watching(), 1)
    opening = bytes(session.playback.timeline.actions)
    run(session, "right", 0.5)
    assert session.playback.timeline.actions == opening + bytes([Action.RIGHT]) * 7
    replay = run(session, "b", "end", 1).replay()
    assert (replay.player, replay.result.over, replay.aids) == ("bot and human", True, set())
    assert paclab.verify(replay)
    assert run(session, "n", "end", 1).replay() == run(watching(), "end", 1).replay()


def test_taking_over_a_replay_is_rerecording_and_can_be_undone():
    source = run(watching(), "end", 1).replay()
    session = run(Session(source), 1, "down", 1)
    assert (session.replay().aid_names, session.rerecords) == (["re-recording"], 1)
    assert run(session, "b").replay() == source


@pytest.mark.parametrize(
    ("steps", "aids"),
    [
        (["space", 1, "space", "+", 1], []),
        (["space", ",", ",", "."], []),
        (["k", 1, "2", "l"], []),
        (["space", "right", ".", "."], ["frame advance"]),
        (["-", 1], ["slow motion"]),
        (["o", 1], ["overlay"]),
        (["[", "right", 1], ["re-recording"]),
        (["k", 1, "l"], ["save states", "re-recording"]),
        (["-", 1, "+", "n", "left", 1], []),
    ],
)
def test_a_replay_says_which_aids_were_used(steps, aids):
    replay = run(Session(beginning()), "left", 1, *steps).replay()
    assert replay.aid_names == aids
    assert paclab.verify(replay)


def test_save_states_bring_back_their_own_branches():
    session = run(Session(beginning()), "left", 1, "space", ".", "k")
    left = shown(session).__getstate__()
    right = shown(run(session, "n", "right", 2, "space", ".", "2", "f5")).__getstate__()
    assert shown(run(session, "1", "l", 1)).__getstate__() == left != right
    assert shown(run(session, "2", "f9")).__getstate__() == right
    assert session.rerecords == 2


def test_a_finished_game_is_kept_and_can_be_exported():
    session = run(Session(beginning()), "left", *"++++++", 3, "e")
    (path,) = Path("replays").iterdir()
    assert session.finished_games == [Replay.load(path)]
    assert session.finished_games[0].result.over
    assert f"Saved {path}" in notes(session)


class Talker(Agent, Player):
    kind = "talker"

    def player(self, setup, seed, index):
        return self

    def act(self, game):
        self.tick = game.tick
        return Action.LEFT

    @property
    def values(self):
        return {Action.LEFT: 1000.0 + self.tick, Action.RIGHT: -0.5}

    def explain(self, game):
        return f"case {game.tick}\nsimilarity 0.9"


def test_the_overlay_gives_the_reasons_for_the_tick_that_is_shown():
    session = run(watching(Talker()), 1, "home", *"....")
    assert "case 4" not in notes(session)
    assert {"left 1,004", "right -0.5", "up -", "case 4"} <= set(notes(run(session, "o")))
    assert "case 2" in notes(run(session, ","))  # tick 3 lies within the move chosen at tick 2


def test_help_lists_the_keys_and_holds_the_game():
    session = run(watching(), "?", 1)
    assert "Space pause" in notes(session)
    assert shown(session).tick == 0
    assert not run(session, "escape").closed
    assert run(session, "escape").closed


def test_the_terminals_keys_have_the_windows_names():
    typed = "\x1b[A\x1bODw \x1b[5~\x1b[15~\x7f\x1b[200~\x1b"
    names = ["up", "left", "w", "space", "page up", "f5", "backspace", "", "escape"]
    assert key_names(typed) == names
    assert set(names) - set(bindings.COMMANDS) == {""}


@pytest.mark.parametrize(("width", "height"), [(120, 40), (80, 24), (30, 8)])
def test_the_terminal_shows_pacman_at_any_size(width, height):
    lines = frame(run(watching(), FRAME), width, height)
    texts = ["".join(segment.text for segment in line) for line in lines]
    assert list(map(len, texts)) == [width] * height
    assert any(">)" in text for text in texts)


def test_named_features_make_a_table_that_fits_the_panel():
    session = watching()
    scene = session.scene()
    features = {
        "distance_to_the_nearest_pill": {0: 1, 1: 2.5, 3: 140_000},
        "x": {0: 0, 1: -1, 3: 7},
    }
    scene.insight = Insight(Thought({}, None, features), None, [])
    assert [note.text for note in session_notes(session, scene)][-6:] == [
        "                      up    right",
        "distance_to_the        1      2.5",
        "x                      0       -1",
        "                    left",
        "distance_to_the  140,000",
        "x                      7",
    ]
