"""Playing the real cartridge, in the Arcade Learning Environment."""

import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from paclab.agents.agent import Agent
from paclab.agents.loading import AgentLike, load
from paclab.agents.play import RESULT
from paclab.errors import PaclabError
from paclab.extras import import_extra
from paclab.games.atari.frame import is_over
from paclab.games.atari.memory import BYTE, MODELLED, RAM, ram_of
from paclab.games.atari.mirror import describe, mirror
from paclab.games.atari.rules import AtariRules, is_in_game
from paclab.games.atari.tick import joystick_for
from paclab.games.dice import MAX_SEED
from paclab.games.game import Game, states_of
from paclab.games.setup import Setup
from paclab.jit import compiled
from paclab.runs.evaluation import MAX_GAMES, OnProgress
from paclab.runs.match import Driver
from paclab.runs.results import Evaluation
from paclab.settings import whole_number
from paclab.threads import cpu_seconds, job_count, run_all

GAME, ENVIRONMENT = "atari", "ALE/MsPacman-v5"
NOOP = 0


class AtariPlayer:
    """Any paclab agent as a player of `ALE/MsPacman-v5` with `obs_type="ram"`.

    It sees only the RAM that `act` is given, and remembers its own actions. `rules` are those of
    the game `atari`, for an environment with another frame skip, stickiness or frame limit.
    """

    def __init__(
        self,
        agent: AgentLike = "champion",
        *,
        preset: str | None = None,
        settings: Mapping[str, Any] | None = None,
        rules: Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> None:
        self.agent = load(agent, game=GAME, preset=preset, settings=settings)
        self.setup = Setup.of(GAME, rules=rules)
        self._seed, self._worlds = seed, self.setup.worlds
        self._frame_skip = _rules(self.setup).frame_skip
        self.reset()

    def reset(self, index: int = 0) -> None:
        """Begin a game. `seed` and `index` fix the agent's own random choices, if it makes any."""
        self.game = Game(self.setup, seed=self._seed, index=index)
        """The game as the last RAM showed it."""
        self._driver = Driver(self.agent, self.setup, self._seed, index)
        self.player = self._driver.player
        self._states = states_of(self.game)
        self._opening = self._states["ram"].tobytes()
        self._index, self._has_begun = index, False

    def act(self, ram: Any) -> int:
        """The environment's action, 0 to 8, for its 128 bytes of RAM. Call it on every step."""
        self.see(ram)
        return self.choose()

    def see(self, ram: Any) -> None:
        """The first half of `act`: bring `game` up to date."""
        ram = _checked(ram)
        if self._has_begun and ram.tobytes() == self._opening:
            self.reset(self._index + 1)
        before = self._states["ram"][0].copy()
        self._states["ram"] = ram
        frames = _follow(self._worlds, self._states, before.view(RAM), self._has_begun)
        if frames % self._frame_skip:
            raise PaclabError(
                f"the frame counter has gone on by {frames}, not {self._frame_skip}. Call reset() "
                f"before a new game; for another frame skip, pass rules={{'frame_skip': ...}}"
            )
        self._has_begun = True

    def choose(self) -> int:
        """The second half of `act`."""
        if self.game.over:
            return NOOP
        return _press(self._worlds, self._states, int(self._driver.action(self.game)))


class EmulatedGame:
    """Game `index` of a seed on the emulator, a tick at a time. The score is the emulator's."""

    def __init__(self, agent: Agent, setup: Setup, seed: int = 0, index: int = 0) -> None:
        self._env = new_emulator(setup)
        self._atari = AtariPlayer(agent, rules=setup.rules.as_dict(), seed=seed)
        self._atari.reset(index)
        self.game, self.player = self._atari.game, self._atari.player
        self._atari.see(self._env.reset(seed=seed * MAX_GAMES + index)[0])
        self.score, self.tick, self.over = 0, 0, False

    def step(self) -> None:
        ram, points, terminated, truncated, _ = self._env.step(self._atari.choose())
        self.score, self.tick = self.score + int(points), self.tick + 1
        self.over = terminated or truncated
        self._atari.see(ram)

    def picture(self) -> np.ndarray:
        """The cartridge's own: uint8 [210, 160, 3]."""
        return self._env.render()


def new_emulator(setup: Setup) -> Any:
    """The Gymnasium environment that plays by this setup's rules, and shows its RAM."""
    rules = _rules(setup)
    ale_py = import_extra("ale_py", "atari", "the emulator")
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    import gymnasium

    return gymnasium.make(
        ENVIRONMENT,
        obs_type="ram",
        render_mode="rgb_array",
        frameskip=rules.frame_skip,
        repeat_action_probability=rules.sticky_chance,
        max_num_frames_per_episode=rules.frame_limit,
    ).unwrapped


def run_emulated(
    agent: Agent,
    setup: Setup,
    games: int,
    seed: int,
    jobs: int | None = None,
    *,
    on_progress: OnProgress = lambda share: None,
) -> Evaluation:
    """As `run_evaluation`, on the emulator. The CPU time includes the emulator's."""
    games = whole_number("games", games, 1, MAX_GAMES)
    seed, jobs = whole_number("seed", seed, 0, MAX_SEED), job_count(jobs)
    results, stop = np.zeros(games, RESULT), threading.Event()
    EmulatedGame(agent, setup, seed).step()  # compile in the thread that Ctrl-C reaches

    def play(index: int) -> None:
        game = EmulatedGame(agent, setup, seed, index)
        while not (game.over or stop.is_set()):
            game.step()
        results[index] = game.score, game.tick, game.game.level, False

    def report() -> None:
        on_progress(np.count_nonzero(results["ticks"]) / games)

    started = cpu_seconds()
    run_all(play, range(games), jobs if agent.thread_safe else 1, on_wait=report, stop=stop)
    name, seconds = f"{agent.name} on {ENVIRONMENT}", cpu_seconds() - started
    return Evaluation(name, agent.settings.as_dict(), setup, seed, results, seconds)


def _rules(setup: Setup) -> AtariRules:
    if not isinstance(setup.rules, AtariRules):
        raise PaclabError(f"the emulator plays only the Atari cartridge: add --game {GAME}")
    return setup.rules


def _checked(ram: Any) -> np.ndarray:
    given = np.asarray(ram)
    is_bytes = given.dtype == np.uint8 or (given.dtype.kind in "iu" and not np.any(given >> 8))
    if given.shape != MODELLED.shape or not is_bytes:
        raise PaclabError(
            f"expected the 128 bytes of RAM, not {given.dtype} of shape {given.shape}: make the "
            f'environment with obs_type="ram"'
        )
    known = given.astype(np.uint8) & MODELLED
    if not is_in_game(known.view(RAM)):
        raise PaclabError(f"this is not the RAM of a game of {ENVIRONMENT}")
    return known


@compiled
def _follow(worlds: np.ndarray, states: np.ndarray, befores: np.ndarray, has_begun: bool) -> int:
    """Bring a state's fields up to its new RAM. Returns the frames that have passed in play."""
    world, state = worlds[0], states[0]
    ram, before = ram_of(state), befores[0]
    frames = (np.int64(ram.frame) - before.frame) & BYTE
    if not has_begun:
        describe(world, state, ram, True)
        return 0
    if frames:
        mirror(world, state, before, ram)
    return 0 if is_over(ram) else frames


@compiled
def _press(worlds: np.ndarray, states: np.ndarray, action: int) -> int:
    states[0].joystick = joystick_for(worlds[0], states[0], action)
    return states[0].joystick
