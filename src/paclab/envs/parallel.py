"""Both sides of a game as a PettingZoo environment."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete
from gymnasium.utils.seeding import np_random
from pettingzoo import ParallelEnv

from paclab.agents.loading import AgentLike, load
from paclab.envs.games import METADATA, Games, Info, checked_seed
from paclab.envs.stepping import step_one
from paclab.errors import PaclabError, unknown
from paclab.games import engine
from paclab.games.game import Game
from paclab.games.requests import as_requests
from paclab.jit import compiled
from paclab.mazes.directions import DIRECTIONS, NONE
from paclab.mazes.maze import MAX_GHOSTS
from paclab.runs.match import Driver

PACMAN = "pacman"


class PacmanParallelEnv(ParallelEnv):
    """What `paclab.parallel_env` makes. All agents see the same; a ghost earns minus her reward."""

    metadata = METADATA | {"name": "paclab_v0", "is_parallelizable": True}

    def __init__(
        self,
        game: str | None = None,
        *,
        pacman: AgentLike | None = None,
        ghosts: Any = None,
        step: str = "tick",
        **options: Any,
    ) -> None:
        if pacman is not None and ghosts is not None:
            raise PaclabError("with both pacman= and ghosts=, no agent is left: leave one out")
        self._games = games = Games(1, game, ghosts=ghosts, step=step, **options)
        first = games.setups[0]
        if ghosts is None and not first.rules.takes_other_teams:
            raise PaclabError(
                f"nobody can move the ghosts of {first.game}: pass ghosts={first.ghosts!r}"
            )
        count = max(setup.worlds["ghost_count"].item() for setup in games.setups)
        self._ghosts = [f"ghost_{number}" for number in range(count if ghosts is None else 0)]
        self._bot = None if pacman is None else load(pacman, game=first.game)
        self._setup = first
        self._driver: Driver | None = None
        self.possible_agents = [PACMAN] * (pacman is None) + self._ghosts
        if not self.possible_agents:
            raise PaclabError("this game has no ghosts, so with pacman= no agent is left")
        self.agents: list[str] = []
        self.metadata, self.render_mode = self.metadata | games.metadata, games.render_mode
        self.state_space = games.observation_space()
        self.observation_spaces = {
            name: deepcopy(self.state_space) for name in self.possible_agents
        }
        self.action_spaces = {name: games.actions.space() for name in self.possible_agents}

    @property
    def game(self) -> Game:
        """A copy of the game in play."""
        return self._games.game(0)

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Discrete:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, np.ndarray], dict[str, Info]]:
        """Start the seed's next game, or go on from a copy of `options["game"]`."""
        games, seed = self._games, checked_seed(seed)
        if (start := (options or {}).get("game")) is not None:
            games.check_start(start)
        games.begin(seed, np_random()[1], start)
        self._setup = self.game.setup
        if self._bot is not None:
            series_seed, index, _ = games.series[0].item()
            self._driver = Driver(self._bot, self._setup, series_seed, index)
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos()

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """One tick or, by moves, as many as pass until one of the agents has a choice."""
        if not self.agents:
            raise ResetNeeded("no game is in play: call `reset` first")
        games, earned = self._games, 0.0
        action, requests = self._checked(actions)
        agents, self.agents = self.agents, []  # if a user's code fails midway, only a reset helps
        while True:
            if self._driver is not None:
                action = self._driver.action(self.game)
            if self._ghosts:
                _steer(games.states, requests)
            reward, terminated, truncated, _ = step_one(
                games.table,
                games.rewards,
                games.states,
                action,
                games.whole_move and not self._ghosts,
            )
            earned += reward
            if terminated or truncated or not games.whole_move or self._someone_chooses():
                break
        self.agents = agents
        outcome = (
            self._observations(),
            {name: earned if name == PACMAN else 0.0 - earned for name in agents},
            dict.fromkeys(agents, terminated),
            dict.fromkeys(agents, truncated),
            self._infos(),
        )
        self.agents = [] if terminated or truncated else agents
        return outcome

    def state(self) -> np.ndarray:
        return self._games.observer.observe(self._games.states)[0]

    def render(self) -> Any:
        return self._games.screen.render(self.game)

    def close(self) -> None:
        self._games.screen.close()

    def _checked(self, actions: Mapping[str, Any]) -> tuple[int, np.ndarray]:
        """Her action, and a request for each ghost."""
        if not isinstance(actions, Mapping):
            raise PaclabError(f"expected a dictionary of the agents' actions, not {actions!r:.80}")
        for name in actions.keys() - set(self.agents):
            raise unknown("agent", name, self.agents)
        answer = [actions.get(name) for name in self._ghosts]
        requests = np.frombuffer(as_requests(self._setup, answer), np.int8)
        if self._bot is not None:
            return NONE, requests
        if PACMAN not in actions:
            raise PaclabError(f"the actions lack one for {PACMAN!r}")
        return self._games.actions.checked(actions[PACMAN]), requests

    def _ghost_options(self) -> list[int]:
        """Each ghost's set of directions on the coming tick."""
        options = np.zeros(len(self._ghosts), np.int64)
        _write_options(self._games.table, self._games.states, options)
        return options.tolist()

    def _someone_chooses(self) -> bool:
        she_does = self._bot is None and self._games.states["arrived"].item()
        return she_does or any(self._ghost_options())

    def _observations(self) -> dict[str, np.ndarray]:
        if self.render_mode == "human":
            self.render()
        seen = self.state()
        return {name: seen.copy() for name in self.agents}

    def _infos(self) -> dict[str, Info]:
        games = self._games
        hers, headings = games.first_info(), games.states["ghosts"]["heading"][0].tolist()
        infos = {PACMAN: hers | {"has_choice": games.states["arrived"].item()}}
        for name, options, heading in zip(
            self._ghosts, self._ghost_options(), headings, strict=False
        ):
            # A mask must allow something, so a ghost with no choice may ask to go on as it does.
            mask = games.actions.masks[options or 1 << heading, :DIRECTIONS].copy()
            infos[name] = hers | {"action_mask": mask, "has_choice": options != 0}
        return {name: infos[name] for name in self.agents}


@compiled
def _steer(states: np.ndarray, requests: np.ndarray) -> None:
    state = states[0]
    engine.steer(state)
    for number in range(MAX_GHOSTS):
        state.team.requests[number] = requests[number]


@compiled
def _write_options(mixture: np.ndarray, states: np.ndarray, options: np.ndarray) -> None:
    state = states[0]
    world = engine.world_of(mixture, state)
    for number in range(min(len(options), world.ghost_count)):
        options[number] = engine.ghost_options(world, state, number)
