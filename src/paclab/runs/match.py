"""One game between an agent and the ghosts, driven from Python."""

from paclab.agents.agent import Agent
from paclab.games.game import Game
from paclab.games.setup import Setup


class Match:
    """Game `index` of a seed, exactly as an evaluation plays it."""

    def __init__(self, agent: Agent, setup: Setup, seed: int = 0, index: int = 0) -> None:
        self.game = Game(setup, seed=seed, index=index)
        self.player = agent.player(setup, seed, index)
        self.actions = bytearray()
        """The action of every tick so far."""
        self._every_tick = agent.step(setup) == "tick"

    def step(self) -> None:
        """Play one tick."""
        action = self._next_action()
        self.game.step(action)
        self.actions.append(action)

    def finish(self) -> None:
        """Play to the end of the game."""
        game = self.game
        play = game.step if self._every_tick else game.move
        while not game.over:
            action = self._next_action()
            play(action)
            self.actions += bytes([action]) * (game.tick - len(self.actions))

    def _next_action(self) -> int:
        if self._every_tick or self.game.at_decision:
            return self.player.act(self.game)
        return self.actions[-1]
