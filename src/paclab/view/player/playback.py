"""A clock that runs along a timeline, and the scene that it points at."""

import math

from paclab.games.game import Game
from paclab.mazes.directions import NONE
from paclab.view.drawing.scene import Insight, Popup, Scene, Thought, last_words
from paclab.view.drawing.stage import Stage
from paclab.view.drawing.targets import ghost_targets
from paclab.view.player.events import Break, prizes_in
from paclab.view.player.pilots import Bot, Pilot
from paclab.view.player.timeline import Timeline

DYING_SECONDS, READY_SECONDS, POPUP_SECONDS = 0.9, 0.7, 1.0
FASTEST_WITH_BREAKS = 2
MAX_CAPTION = 36


class Playback:
    def __init__(self, timeline: Timeline, caption: str) -> None:
        self.timeline = timeline
        self.caption = caption
        self.pilot: Pilot | None = None
        self.time = 0.0
        """In ticks. Between two whole ones, the scene is on its way from one to the next."""
        self.speed = 1.0
        self.overlay = False
        self.takes_breaks = True
        """Whether the clock stands for a moment after a death and before a new level."""
        self.ticks_per_second = timeline.setup.rules.ticks_per_second
        self._stage = Stage(timeline.setup)
        self._break_left = 0.0  # seconds

    @property
    def finished(self) -> bool:
        """Whether there is nothing more to show."""
        is_last = self.timeline.end.over or self.pilot is None
        return is_last and self.time == len(self.timeline) and not self._break_left

    def seek(self, tick: float) -> None:
        """Go to the nearest time that has been played."""
        self.time, self._break_left = min(max(tick, 0), len(self.timeline)), 0.0

    def reach(self, tick: int) -> bool:
        """Let the pilot play up to a tick. False if the game ends before it."""
        while len(self.timeline) < tick and self.pilot and not self.timeline.end.over:
            self.pilot.play(self.timeline)
        return len(self.timeline) >= tick

    def advance(self, seconds: float) -> None:
        seconds *= self.speed
        if self._break_left:
            self._break_left = max(self._break_left - seconds, 0)
            return
        takes_breaks = self.takes_breaks and self.speed <= FASTEST_WITH_BREAKS
        goal = self.time + seconds * self.ticks_per_second
        while self.time < goal and self.reach(tick := math.floor(self.time) + 1):
            self.time = min(goal, tick)
            if takes_breaks and self.time in self.timeline.breaks:
                self._break_left = READY_SECONDS + DYING_SECONDS * self._is_death(tick)
                return

    def scene(self) -> Scene:
        timeline, (tick, share) = self.timeline, divmod(self.time, 1)
        tick = int(tick)
        game = timeline.at(tick)
        folding = self._break_left - READY_SECONDS
        if folding > 0 and not game.over:
            tick -= 1  # after the fatal tick, everyone already stands at the start again
            game = timeline.at(tick)
        glides = share and tick + 1 not in timeline.breaks
        following = timeline.at(tick + 1) if glides else None

        scene = self._stage.scene(game, following, share)
        if scene.pacman.heading == NONE:
            facing = self._stage.directions[timeline.actions[tick - 1]]
            scene.pacman = scene.pacman._replace(heading=facing)
        if folding > 0 or (game.over and self._is_death(tick)):
            scene.dying = 1 - max(folding, 0) / DYING_SECONDS
        if folding <= 0:
            scene.banner = self._banner(game)
        scene.caption = _shortened(self.caption, MAX_CAPTION)
        scene.popups = self._popups()
        if self.overlay and not game.over:
            scene.insight = self._insight(game)
        return scene

    def _is_death(self, tick: int) -> bool:
        return self.timeline.breaks.get(tick) is Break.DEATH

    def _banner(self, game: Game) -> str:
        if game.over:
            return last_words(game)
        if self._break_left:
            return "READY!" if self._is_death(game.tick) else f"LEVEL {game.level}"
        return ""

    def _popups(self) -> list[Popup]:
        life = POPUP_SECONDS * self.ticks_per_second
        states = self.timeline.states(self.time - life, self.time)
        return [
            Popup(prize.position, prize.points, (self.time - prize.tick) / life)
            for prize in prizes_in(states, self._stage)
        ]

    def _insight(self, game: Game) -> Insight:
        """The choice that is made in this position, and the reasons for it."""
        if isinstance(self.pilot, Bot):
            self.reach(game.tick + 1)
        is_made = game.tick < len(self.timeline)
        choice = self._stage.directions[self.timeline.actions[game.tick]] if is_made else NONE
        thought = (is_made and self.timeline.thoughts[game.tick]) or Thought({})
        return Insight(thought, None if choice == NONE else choice, ghost_targets(game))


def _shortened(text: str, length: int) -> str:
    """The end of a name, which for a path says more than its start."""
    return text if len(text) <= length else "..." + text[3 - length :]
