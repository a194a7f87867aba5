"""Someone at the controls of a game: what they can do, and which aids they used.

It knows no display. The window and the terminal pass it commands and time, and show its scenes.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from paclab.agents.agent import Agent
from paclab.errors import PaclabError
from paclab.games.setup import Setup
from paclab.games.teams.team import AbsentTeam
from paclab.runs.replay import REPLAYS, Aid, Replay
from paclab.view.drawing.scene import Scene
from paclab.view.player.pilots import Bot, Joystick
from paclab.view.player.playback import Playback
from paclab.view.player.timeline import Timeline

SLOWEST, FASTEST = 1 / 8, 64
LONGEST_FRAME_SECONDS = 0.1
"""After a stall the game goes on from where it was, and does not rush to catch up."""
SEEKING_SECONDS = 0.05
NOTICE_SECONDS = 4
HUMAN = "human"


def check_playable(setup: Setup) -> None:
    if isinstance(setup.team, AbsentTeam):
        raise PaclabError(f"a replay holds no code: to play on, add --ghosts {setup.ghosts}")


class Session:
    """`source` is the game so far, which may be no more than a seed. `agent` plays on from it.

    `setup` is the source's, with the code of a user's team.
    """

    def __init__(
        self,
        source: Replay,
        agent: Agent | None = None,
        *,
        setup: Setup | None = None,
        name: str = HUMAN,
        rivals: Sequence[Replay] = (),
    ) -> None:
        self.source, self.agent, self.name, self.rivals = source, agent, name, rivals
        self.playback = Playback(Timeline(source, setup), source.player)
        self.paused = self.helping = self.closed = False
        self.finished_games: list[Replay] = []
        """Every game that a person played to its end."""
        self._joystick = Joystick(self._note_aids)
        self._slot, self._states = 1, dict[int, Replay]()
        self._notice, self._notice_left = "", 0.0
        self._sought: float | None = None
        self.waiting = False
        """Whether the clock stands until the person gives a direction."""
        self._begin()

    @property
    def in_control(self) -> bool:
        return self.playback.pilot is self._joystick

    @property
    def running(self) -> bool:
        """Whether the scene changes as time passes."""
        is_held = self.paused or self.waiting or self.helping or self.playback.finished
        return self._sought is not None or not is_held

    @property
    def notice(self) -> str:
        return self._notice if self._notice_left > 0 else ""

    def replay(self, ticks: int | None = None) -> Replay:
        """The game as it has been played so far, or its first ticks."""
        played, player = self.playback.timeline.replay(ticks), self.playback.caption
        return replace(played, player=player, aids=frozenset(self.aids), rerecords=self.rerecords)

    def scene(self) -> Scene:
        scene = self.playback.scene()
        if self.waiting and not (self.paused or scene.banner):
            scene.banner = "READY!"
        return scene

    def advance(self, seconds: float) -> None:
        """Let time pass."""
        self._notice_left -= seconds
        if self._sought is not None:
            self.seek(self._sought)
        elif self.running:
            self.playback.advance(min(seconds, LONGEST_FRAME_SECONDS))

    def seek(self, tick: float) -> None:
        """Go to a tick. A bot that must first play up to it does so a slice at a time."""
        playback, deadline = self.playback, time.monotonic() + SEEKING_SECONDS
        self._sought = None
        while isinstance(playback.pilot, Bot) and len(playback.timeline) < tick:
            if not playback.reach(len(playback.timeline) + 1):
                break
            if time.monotonic() > deadline:
                self._sought = tick
                break
        playback.seek(tick)
        self.waiting = self.in_control

    def restart(self) -> None:
        self._rewrite(self.source)
        self._begin()

    def _begin(self) -> None:
        source, playback = self.source, self.playback
        self.aids, self.rerecords = set(source.aids), source.rerecords
        if self.agent is not None:
            playback.pilot = Bot(self.agent, playback.timeline)
        else:
            playback.pilot = None if source.actions else self._joystick
        self.paused = False
        self.seek(0)

    def take_over(self) -> None:
        """Give the controls to the person, and drop whatever followed the tick that is shown."""
        playback = self.playback
        tick = math.ceil(playback.time)
        if tick == len(playback.timeline) and playback.timeline.end.over:
            return
        # A bot is one tick ahead of the picture, and nobody has seen that tick.
        unseen = isinstance(playback.pilot, Bot)
        if len(playback.timeline) - unseen > tick or playback.pilot is None:
            self._rerecord()
        playback.timeline.cut(tick)
        if not self.in_control:
            playback.pilot, playback.speed = self._joystick, min(playback.speed, 1)

    def steer(self, direction: int | None) -> None:
        """Wish for a direction or, with None, to stand still."""
        if not self._may_play():
            return
        self.take_over()
        self._joystick.request, self._joystick.halting = direction, direction is None
        self.waiting, self.helping, self._sought = False, False, None

    def hand_back(self) -> None:
        playback = self.playback
        tick = math.ceil(playback.time)
        if self.in_control and self.agent is not None:
            playback.timeline.cut(tick)
            playback.pilot, self.waiting = Bot(self.agent, playback.timeline), False
        elif self.in_control and self.source.actions:
            self.restart()
            self.seek(tick)

    def pause(self) -> None:
        self.paused, self.waiting, self._sought = not (self.paused or self.waiting), False, None

    def step_forward(self) -> None:
        playback = self.playback
        tick = math.floor(playback.time) + 1
        if self.in_control and tick > len(playback.timeline) and not playback.timeline.end.over:
            self.aids.add(Aid.FRAME_ADVANCE)
        playback.reach(tick)
        self.seek(tick)
        self.paused = True

    def step_back(self) -> None:
        self.seek(math.ceil(self.playback.time) - 1)
        self.paused = True

    def jump(self, seconds: float) -> None:
        self.seek(round(self.playback.time + seconds * self.playback.ticks_per_second))

    def change_speed(self, factor: float) -> None:
        self.playback.speed = min(max(self.playback.speed * factor, SLOWEST), FASTEST)

    def toggle_overlay(self) -> None:
        self.playback.overlay = not self.playback.overlay

    def toggle_help(self) -> None:
        self.helping = not self.helping

    def quit(self) -> None:
        self.closed = True

    def escape(self) -> None:
        self.closed, self.helping = not self.helping, False

    def choose_slot(self, slot: int) -> None:
        self._slot = slot
        self._say(f"Slot {slot}" + " (empty)" * (slot not in self._states))

    def save_state(self) -> None:
        self._states[self._slot] = self.replay(math.ceil(self.playback.time))
        self._say(f"State saved in slot {self._slot}")

    def load_state(self) -> None:
        state = self._states.get(self._slot)
        if state is None:
            self._say(f"Slot {self._slot} is empty")
            return
        if not self._may_play():
            return
        self._rewrite(state)
        self.aids |= {*state.aids, Aid.SAVE_STATES}
        self._rerecord()
        self.playback.pilot = self._joystick
        self.seek(len(state.actions))
        self._say(f"State loaded from slot {self._slot}")

    def export(self) -> None:
        try:
            self._say(f"Saved {self.replay().save_in(REPLAYS)}")
        except (OSError, PaclabError) as error:
            self._say(f"Not saved: {error}")

    def _rewrite(self, replay: Replay) -> None:
        self.playback.timeline = Timeline(replay, self.playback.timeline.setup)
        self.playback.caption = replay.player
        self._joystick.request, self._joystick.halting = None, False

    def _may_play(self) -> bool:
        try:
            check_playable(self.playback.timeline.setup)
        except PaclabError as error:
            self._say(str(error))
            return False
        return True

    def _rerecord(self) -> None:
        self.aids.add(Aid.RERECORDING)
        self.rerecords += 1

    def _note_aids(self) -> None:
        """Called for each tick that the person has played."""
        playback = self.playback
        if playback.speed < 1:
            self.aids.add(Aid.SLOW_MOTION)
        if playback.overlay:
            self.aids.add(Aid.OVERLAY)
        if playback.caption != self.name and not playback.caption.endswith(f" and {self.name}"):
            playback.caption += f" and {self.name}"
        if playback.timeline.end.over:
            self.finished_games.append(self.replay())

    def _say(self, notice: str) -> None:
        self._notice, self._notice_left = notice, NOTICE_SECONDS
