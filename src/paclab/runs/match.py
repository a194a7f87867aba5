"""One game between an agent and the ghosts, driven from Python."""

from paclab.agents.agent import Agent
from paclab.games.game import Game
from paclab.games.setup import Setup
from paclab.mazes.directions import UP
from paclab.runs.replay import Replay, Result


class Driver:
    """Gives an agent's action for every tick, asking it only when an evaluation would."""

    def __init__(self, agent: Agent, setup: Setup, seed: int, index: int, action: int = UP) -> None:
        """`action` is kept up to the first decision point, where a game is joined in mid-move."""
        self.player = agent.player(setup, seed, index)
        self.every_tick = agent.step(setup) == "tick"
        self.asked = False
        """Whether the last action was a new choice."""
        self._action = action

    def action(self, game: Game) -> int:
        self.asked = self.every_tick or game.at_decision
        if self.asked:
            self._action = self.player.act(game)
        return self._action


class Match:
    """Game `index` of a seed, exactly as an evaluation plays it."""

    def __init__(self, agent: Agent, setup: Setup, seed: int = 0, index: int = 0) -> None:
        self.game = Game(setup, seed=seed, index=index)
        self._driver = Driver(agent, setup, seed, index)
        self.player = self._driver.player
        self._origin = setup, seed, index
        self._name = agent.name
        self.actions = bytearray()
        """The action of every tick so far."""

    def step(self) -> None:
        """Play one tick."""
        action = self._driver.action(self.game)
        self.game.step(action)
        self.actions.append(action)

    def finish(self) -> None:
        """Play to the end of the game."""
        game = self.game
        play = game.step if self._driver.every_tick else game.move
        while not game.over:
            action = self._driver.action(game)
            try:
                play(action)
            finally:  # a team may fail in mid-move
                self.actions += bytes([action]) * (game.tick - len(self.actions))

    def replay(self) -> Replay:
        """Play to the end of the game, and write it down."""
        self.finish()
        return self.so_far()

    def so_far(self, crash: str = "") -> Replay:
        """The game as far as it has been played, such as up to an error of the bot or the team."""
        setup, seed, index = self._origin
        played = setup.without_code(), seed, index, bytes(self.actions), Result.of(self.game)
        return Replay(*played, self._name, ghost_moves=self.game.ghost_moves, crash=crash)
