"""Users' own bots: a function of a `View`, or a class or an object with `act` and maybe `reset`."""

import inspect
import random
import re
import sys
import traceback
import uuid
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any, cast, get_args

import numpy as np

from paclab.agents.agent import Agent, Player, Step
from paclab.agents.own.bot_view import View, ViewContext
from paclab.errors import PaclabError, pick, unknown
from paclab.files import MEGABYTE, PathLike, check_file
from paclab.games.game import Game
from paclab.games.setup import Setup
from paclab.mazes.directions import as_direction

USUAL_NAMES = ("bot", "Bot", "act")
MAX_SOURCE_BYTES = 100 * MEGABYTE


class BotError(PaclabError):
    """A user's bot failed. The first line says how and when; its own traceback follows."""


class OwnBot(Agent):
    kind = "own"

    def __init__(self, bot: Any, name: str) -> None:
        super().__init__()
        if not (
            callable(getattr(bot, "act", None)) or (callable(bot) and not inspect.isclass(bot))
        ):
            raise PaclabError(
                f"{bot!r:.80} is not a bot: give a function of a view, or an object with act(view)"
            )
        self.bot, self.name = bot, name
        step = getattr(bot, "step", None)
        self._step = pick("step", step, get_args(Step)) if isinstance(step, str) else "move"

    def player(self, setup: Setup, seed: int, index: int) -> Player:
        return _OwnPlayer(self, setup, seed, index)

    def step(self, setup: Setup) -> Step:
        return cast(Step, self._step)

    def save(self, path: PathLike) -> None:
        raise PaclabError(f"{self.name} is Python code, which an agent file cannot hold")

    def begin(self, seed: int, index: int) -> Callable[[View], Any]:
        """Ready the bot for a new game. Returns the function that chooses."""
        bot: Any = self.bot() if inspect.isclass(self.bot) else self.bot
        if callable(getattr(bot, "reset", None)):
            bot.reset()
        return getattr(bot, "act", bot)


class FileBot(OwnBot):
    """A bot from a file. Its games repeat, and what it prints goes to standard error."""

    def __init__(self, bot: Any, name: str, source: str) -> None:
        super().__init__(bot, name)
        self._source = source

    def begin(self, seed: int, index: int) -> Callable[[View], Any]:
        random.seed(f"global/{seed}/{index}")
        np.random.seed(random.getrandbits(32))
        with redirect_stdout(sys.stderr):
            choose = super().begin(seed, index)

        def act(view: View) -> Any:
            with redirect_stdout(sys.stderr):
                return choose(view)

        return act

    def __reduce__(self) -> tuple[Any, ...]:
        return read_bot, (self._source,), {"name": self.name}


class _OwnPlayer(Player):
    def __init__(self, agent: OwnBot, setup: Setup, seed: int, index: int) -> None:
        self._name, self._seed, self._index = agent.name, seed, index
        self._context = ViewContext(setup, seed, index)
        try:
            self._choose = agent.begin(seed, index)
        except (Exception, SystemExit) as error:
            raise _failure(self._when(0), error) from error

    def act(self, game: Game) -> int:
        try:
            action = self._choose(View(game, self._context))
        except (Exception, SystemExit) as error:
            raise _failure(self._when(game.tick), error) from error
        try:
            return as_direction(action)
        except PaclabError as error:
            raise BotError(f"{self._when(game.tick)}: its answer {error}") from None

    def _when(self, tick: int) -> str:
        return f"{self._name} failed at tick {tick} (--seed {self._seed} --index {self._index})"


def wrap(bot: Any) -> Agent:
    """A function of a view, or a class or an object with `act`, as an agent."""
    return OwnBot(bot, getattr(bot, "__name__", type(bot).__name__))


def read_bot(source: str) -> Agent:
    """Run `file.py`, and take the bot that `file.py:name` names, or else its only one."""
    parts = re.fullmatch(r"(.*\.py)(?::(.*))?", source, re.IGNORECASE | re.DOTALL)
    if parts is None:
        raise PaclabError(f"expected FILE.py or FILE.py:NAME, but got {source!r}")
    path = check_file(parts[1], "bot file", MAX_SOURCE_BYTES)
    module = _run(path)
    name = parts[2] or _only_bot(module, path)
    if name not in vars(module):
        raise unknown(f"bot in {path}", name, _candidates(module))
    bot = vars(module)[name]
    return bot if isinstance(bot, Agent) else FileBot(bot, source, f"{path.resolve()}:{name}")


def _run(path: Path) -> ModuleType:
    # A name of its own, as two students' files may both be bot.py, and one may be random.py.
    module = ModuleType(f"paclab_bot_{uuid.uuid4().hex}")
    module.__file__ = str(path.resolve())
    sys.modules[module.__name__] = module
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise _failure(f"{path} does not import", error) from error
    return module


def _only_bot(module: ModuleType, path: Path) -> str:
    candidates = _candidates(module)
    for name in (*USUAL_NAMES, path.stem):
        if name in candidates:
            return name
    own = [name for name in candidates if _is_defined_in(module, vars(module)[name])]
    actors = [name for name in own if hasattr(vars(module)[name], "act")]
    objects = [name for name in actors if not inspect.isclass(vars(module)[name])]
    likeliest = objects or actors or own
    if not likeliest:
        raise PaclabError(f"{path} holds no bot: define a function `bot(view)` in it")
    if len(likeliest) > 1:
        raise PaclabError(
            f"{path} may hold several bots ({', '.join(likeliest)}): name one, as in "
            f"{path}:{likeliest[-1]}"
        )
    return likeliest[0]


def _candidates(module: ModuleType) -> list[str]:
    return [name for name, thing in vars(module).items() if name[0] != "_" and _may_be_bot(thing)]


def _may_be_bot(thing: Any) -> bool:
    if isinstance(thing, Agent) or callable(getattr(thing, "act", None)):
        return not inspect.ismodule(thing)
    try:
        inspect.signature(thing).bind("view")
    except (TypeError, ValueError):
        return False
    return not inspect.isclass(thing)


def _is_defined_in(module: ModuleType, thing: Any) -> bool:
    return getattr(thing, "__module__", None) == module.__name__


def _failure(when: str, error: BaseException) -> BotError:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
    summary = f"{type(error).__name__}: {error}".splitlines()[0]
    return BotError(f"{when}: {summary}\n{''.join(report.format()).rstrip()}")
