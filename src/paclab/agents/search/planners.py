"""`champion`, which hands each game to the planner that suits its rules."""

import functools

from paclab.agents.agent import Player, Step
from paclab.agents.brain import CompiledAgent
from paclab.agents.search.maze_planner import MazePlanner
from paclab.agents.search.settings import ChampionSettings
from paclab.games.rules import Rules
from paclab.games.setup import Setup


@functools.singledispatch
def planner_for(rules: Rules, settings: ChampionSettings) -> CompiledAgent:
    """A game with a planner of its own registers it here, for its class of rules."""
    return MazePlanner(settings)


class Champion(CompiledAgent):
    kind = "champion"
    settings_class = ChampionSettings

    def brain(self, setup: Setup) -> object:
        return planner_for(setup.rules, self.settings).brain(setup)

    def step(self, setup: Setup) -> Step:
        return planner_for(setup.rules, self.settings).step(setup)

    def player(self, setup: Setup, seed: int, index: int) -> Player:
        return planner_for(setup.rules, self.settings).player(setup, seed, index)
