"""Whoever plays on where a timeline ends: a bot or a person."""

from collections.abc import Callable
from typing import Protocol

from paclab.agents.agent import Agent
from paclab.games.game import Game, states_of
from paclab.mazes.directions import ACTIONS
from paclab.runs.match import Driver
from paclab.view.drawing.scene import Thought
from paclab.view.player.timeline import Timeline


class Pilot(Protocol):
    def play(self, timeline: Timeline) -> None:
        """Add one tick."""


class Bot:
    """Plays as in an evaluation. If it `explains`, its reasons are kept for the overlay."""

    def __init__(self, agent: Agent, timeline: Timeline) -> None:
        last_action = timeline.actions[-1:]
        self._driver = Driver(agent, timeline.setup, timeline.seed, timeline.index, *last_action)
        self.explains = True
        self._features = agent.features
        if agent.features is not None:
            from paclab.observations.adapters import FeatureSetObserver

            self._observer = FeatureSetObserver(timeline.setup, agent.features)
        self._thought: Thought | None = None

    def play(self, timeline: Timeline) -> None:
        game = timeline.end
        action, player = self._driver.action(game), self._driver.player
        if self._driver.asked and self.explains:
            self._thought = Thought(dict(player.values), player.explain(game), self._named(game))
        timeline.push(action, self._thought)

    def _named(self, game: Game) -> dict[str, dict[int, float]]:
        """The user's features, for each open direction."""
        if self._features is None:
            return {}
        columns, ways = self._observer.observe(states_of(game))[0].T.tolist(), game.legal_actions
        pairs = zip(self._features.names, columns, strict=True)
        return {name: {way: column[way] for way in ways} for name, column in pairs}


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
