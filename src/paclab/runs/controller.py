"""Asking an agent for its moves in a game that something else runs."""

from collections.abc import Mapping
from typing import Any

from paclab.agents.agent import Agent, Player
from paclab.agents.loading import AgentLike, load
from paclab.errors import PaclabError
from paclab.games.dice import MAX_SEED
from paclab.games.game import Game, duplicate
from paclab.games.position import Position
from paclab.games.setup import Setup
from paclab.mazes.directions import ACTIONS, UP, Action
from paclab.settings import whole_number


class Controller:
    """Any agent that `paclab.load` takes. It keeps its plans and memory from turn to turn."""

    def __init__(
        self,
        agent: AgentLike,
        *,
        preset: str | None = None,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> None:
        self._agent: Agent = load(agent)
        self._choices: dict[str, Any] = {"preset": preset, "settings": settings}
        self._seed = whole_number("seed", seed, 0, MAX_SEED)
        self._agents: dict[str, Agent] = {}
        self._games = 0
        self.reset()

    def reset(self) -> None:
        """Begin a new game. So does a position of another setup, or of an earlier tick."""
        self._player: Player | None = None
        self._setup: Setup | None = None
        self._tick, self._action, self._every_tick = 0, UP, False

    def act(self, position: Position | Mapping[str, Any]) -> Action | int:
        """The move in a `Game`, a view, or a position as `Game.from_dict` takes it.

        Ask on every tick, or only at decision points. The position is left as it is.
        """
        game = (
            duplicate(position, Game)
            if isinstance(position, Position)
            else Game.from_dict(position)
        )
        if game.over:
            raise PaclabError("the game is over, so there is no move to make")
        if self._player is None or game.tick < self._tick or game.setup != self._setup:
            self._player = self._begin(game.setup)
        elif game.tick == self._tick + 1 and not (self._every_tick or game.at_decision):
            self._tick = game.tick
            return self._last_move
        self._tick, self._action = game.tick, self._player.act(game)
        return self._last_move

    @property
    def values(self) -> dict[Action, float]:
        """What the last choice took each open direction to be worth, if the agent has values."""
        values = {} if self._player is None else self._player.values
        return {ACTIONS[direction]: value for direction, value in values.items()}

    @property
    def _last_move(self) -> Action | int:
        return ACTIONS[self._action] if self._action < len(ACTIONS) else self._action

    def _begin(self, setup: Setup) -> Player:
        if setup.game not in self._agents:
            self._agents[setup.game] = load(self._agent, game=setup.game, **self._choices)
        agent, index = self._agents[setup.game], self._games
        self._setup, self._every_tick = setup, agent.step(setup) == "tick"
        self._games += 1
        return agent.player(setup, self._seed, index)
