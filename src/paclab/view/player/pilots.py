"""Whoever plays on where a timeline ends: a bot or a person."""

from collections.abc import Callable
from typing import Protocol

from paclab.agents.agent import Agent
from paclab.mazes.directions import ACTIONS
from paclab.runs.match import Driver
from paclab.view.player.timeline import Thought, Timeline


class Pilot(Protocol):
    def play(self, timeline: Timeline) -> None:
        """Add one tick."""


class Bot:
    """Plays as in an evaluation. If it `explains`, its reasons are kept for the overlay."""

    def __init__(self, agent: Agent, timeline: Timeline, explains: bool = True) -> None:
        last_action = timeline.actions[-1:]
        self._driver = Driver(agent, timeline.setup, timeline.seed, timeline.index, *last_action)
        self._explains = explains
        self._thought: Thought | None = None

    def play(self, timeline: Timeline) -> None:
        action, player = self._driver.action(timeline.end), self._driver.player
        if self._driver.asked and self._explains:
            self._thought = Thought(dict(player.values), player.explain(timeline.end))
        timeline.push(action, self._thought)


class Joystick:
    """A person's request, kept until the maze allows it, as in the arcade."""

    def __init__(self, on_tick: Callable[[], None]) -> None:
        self.request: int | None = None
        self.halting = False
        """Whether to face a wall. In the speedrun that stops Pac-Man anywhere."""
        self._on_tick = on_tick

    def play(self, timeline: Timeline) -> None:
        open_ways, heading = timeline.end.legal_actions, timeline.end.pacman.heading
        action = timeline.actions[-1] if heading is None else heading
        if self.request is not None and self.request in open_ways:
            action = self.request
        elif self.halting and action in open_ways:
            action = next((wall for wall in ACTIONS if wall not in open_ways), action)
        timeline.push(action)
        self._on_tick()
