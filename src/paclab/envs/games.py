"""What all the environments share: their options, and a row of games."""

from collections.abc import Mapping
from typing import Any, get_args

import numpy as np
from gymnasium import spaces

from paclab.agents.agent import Step
from paclab.agents.pieces import open_features, open_reward
from paclab.envs.actions import Actions, has_joystick
from paclab.envs.pictures import RENDER_MODES, Screen
from paclab.envs.stepping import FIGURES, SERIES, restart, write_figures
from paclab.errors import PaclabError, pick
from paclab.files import names_code
from paclab.games.dice import MAX_SEED
from paclab.games.game import Game, game_at, states_of
from paclab.games.mixture import Mixture
from paclab.games.records import STATE
from paclab.mazes.maze import TILE
from paclab.observations.adapters import FeatureSetObserver
from paclab.observations.observer import (
    FOR_ANY_MAZE,
    MixtureObserver,
    Observer,
    observation_name,
    observer_class,
)
from paclab.settings import whole_number

METADATA: dict[str, Any] = {"render_modes": RENDER_MODES}
INFO_KEYS = (*FIGURES[:-1], "action_mask")
UNSEEDED = -1
LARGEST_SEED = 2**256
"""Gymnasium makes up seeds of 128 bits. Games go by the lowest 63."""
DERIVED = ("table", "rewards", "observer")
"""These hold addresses or large tables, so a copy makes its own."""
_THE_ONLY_GAME = np.ones(1, bool)

Info = dict[str, Any]


class Games:
    """Any keyword that is not named here is a rule."""

    def __init__(
        self,
        count: int,
        game: str | None = None,
        *,
        ghosts: Any = None,
        maze: Any = None,
        rules: Mapping[str, Any] | None = None,
        observation: Any = None,
        features: Any = None,
        reward: Any = "score",
        step: str | None = None,
        render_mode: str | None = None,
        maze_seed: int = 0,
        **more_rules: Any,
    ) -> None:
        self.mixture = Mixture.of(game, ghosts, maze, _joined(rules, more_rules), seed=maze_seed)
        self.setups = self.mixture.setups
        first = self.setups[0]
        self.features = open_features(features, first)
        sizes = {(setup.maze, setup.rules.ghost_count) for setup in self.setups}
        is_varied = isinstance(maze, list | tuple) or len(sizes) > 1
        self.observation = self._observation(observation, is_varied)
        self.reward = open_reward("score" if reward is None else reward)
        usual_step = "tick" if has_joystick(first.rules) else "move"
        self.whole_move = (
            pick("step", usual_step if step is None else step, get_args(Step)) == "move"
        )
        self.actions = Actions(first.rules, self.whole_move)
        self._masks = list(self.actions.masks)
        self.states = np.zeros(count, STATE)
        self.series = np.zeros(count, SERIES)
        self.series["seed"] = UNSEEDED
        self.render_mode = render_mode and pick("render mode", render_mode, RENDER_MODES)
        self._attach()
        self.metadata = METADATA | {"render_fps": self._steps_per_second()}
        self.screen = Screen(self.render_mode, self.metadata["render_fps"])

    def observation_space(self) -> spaces.Box:
        observer = self.observer
        return spaces.Box(observer.low, observer.high, observer.shape, observer.dtype)

    def seed(self, slot: int, seed: int | None, made_up: int) -> None:
        """Begin a slot's series anew from a seed. Without one, a series that has begun goes on."""
        if seed is None and self.series["seed"][slot] == UNSEEDED:
            seed = made_up
        if seed is not None:
            self.series[slot] = seed % (MAX_SEED + 1), 0, 0

    def restart(self, chosen: np.ndarray) -> None:
        restart(self.table, self.states, self.series, chosen)

    def check_start(self, game: Any) -> None:
        if not isinstance(game, Game) or game.setup not in self.setups or game.over:
            played = (
                self.setups[0] if len(self.setups) == 1 else "this environment's mazes and teams"
            )
            raise PaclabError(f"cannot go on from {game!r}: give an unfinished Game of {played}")

    def begin(self, seed: int | None, made_up: int, start: Game | None) -> None:
        """Start the only game, or go on from a copy of one that `check_start` has passed."""
        self.seed(0, seed, made_up)
        self.restart(_THE_ONLY_GAME)
        if start is not None:
            self.states[0] = states_of(start)[0]
            self.states["setup"][0] = self.setups.index(start.setup)

    def game(self, slot: int) -> Game:
        """A copy of the game in a slot."""
        if self.series["next_index"][slot] == 0:
            raise PaclabError("no game has started yet: call `reset` first")
        return game_at(self.setups[self.states["setup"][slot]], self.states, slot)

    def info(self, states: np.ndarray) -> Info:
        """An array for each key, with a row for each state."""
        figures = np.empty((len(FIGURES), len(states)), np.int64)
        write_figures(self.table, states, figures)
        info: Info = dict(zip(FIGURES, figures, strict=True))
        info["won"] = info["won"].astype(bool)
        info["action_mask"] = self.actions.masks.take(info.pop("exits"), axis=0)
        return info

    def one_info(self, score: int, tick: int, lives: int, level: int, won: int, exits: int) -> Info:
        return {
            "score": score,
            "tick": tick,
            "lives": lives,
            "level": level,
            "won": won != 0,
            "action_mask": self._masks[exits].copy(),
        }

    def first_info(self) -> Info:
        figures = np.empty((len(FIGURES), 1), np.int64)
        write_figures(self.table, self.states[:1], figures)
        return self.one_info(*figures[:, 0].tolist())

    def _observation(self, observation: Any, is_varied: bool) -> Any:
        if observation is None:
            usual = "ram" if self.setups[0].rules.has_ram else "state"
            observation = usual if self.features is None else "features"
        if not (callable(observation) or names_code(observation)):
            observation = observation_name(observation)
        if self.features is not None and str(observation).split("/")[0] != "features":
            raise PaclabError("with features=, the observation is those features: leave it out")
        is_name = isinstance(observation, str)
        return FOR_ANY_MAZE.get(observation, observation) if is_varied and is_name else observation

    def _steps_per_second(self) -> int:
        first = self.setups[0]
        ticks = TILE / first.worlds["pace"].item() if self.whole_move else 1
        return max(round(first.rules.ticks_per_second / ticks), 1)

    def _attach(self) -> None:
        assert self.reward is not None
        self.table = self.mixture.table
        self.rewards = np.concatenate([self.reward.records(setup) for setup in self.setups])
        kind = observer_class(self.observation)
        observers: list[Observer]
        if self.features is None:
            observers = kind.for_all(self.setups)
        else:
            base = kind if self.features.extends else None
            observers = [FeatureSetObserver(setup, self.features, base) for setup in self.setups]
        self.observer = observers[0] if len(observers) == 1 else MixtureObserver(observers)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in DERIVED}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        vars(self).update(stored)
        self._attach()


def checked_seed(seed: Any) -> int | None:
    return None if seed is None else whole_number("seed", seed, 0, LARGEST_SEED)


def made_up_seed(env: Any) -> int:
    """For an unseeded environment. `reset(seed=env.np_random_seed)` repeats its games."""
    has_own_generator = env.np_random_seed < 0
    return int(env.np_random.integers(MAX_SEED)) if has_own_generator else env.np_random_seed


def _joined(rules: Any, more: Mapping[str, Any]) -> Any:
    return {**(rules or {}), **more} if isinstance(rules, Mapping | None) else rules
