"""Users' own bots: a function of a `View`, or a class or an object with `act` and maybe `reset`."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self, cast, get_args

import numpy as np

from paclab.agents.agent import Agent, Player, Step
from paclab.agents.brain import MIND, CompiledAgent, CompiledPlayer, is_built_in, new_minds, policy
from paclab.agents.own.answers import answer_as_bot, choice_of
from paclab.agents.own.binding import Binding, Question, address_of, call_binding
from paclab.agents.own.bot_view import ViewContext, notes, view_of
from paclab.agents.own.code import Code, Owned, Role
from paclab.agents.own.functions import is_kind
from paclab.agents.own.guard import CodeError, note_asking
from paclab.errors import PaclabError, pick
from paclab.files import PathLike
from paclab.games.game import Game, state_of
from paclab.games.records import STATE
from paclab.games.setup import Setup
from paclab.jit import Record
from paclab.mazes.directions import NONE, Action

BOT = Role("bot", "bot(view)", ("bot", "Bot", "act"))


def _game_number(state: Record, mind: Record, game: int, explain: int) -> int:
    notes.lines = []  # those of the compiled attempt at this answer
    return game


QUESTION = Question(answer_as_bot, (STATE, MIND, int, int), _game_number)


class OwnBot(Owned, Agent):
    kind = "own"

    def __init__(self, code: Code) -> None:
        self.code = code
        self.settings_class = code.settings_class  # type: ignore[misc]
        super().__init__(code.settings)
        self.name = code.name
        step = getattr(code.thing, "step", None)
        self._step = pick("step", step, get_args(Step)) if isinstance(step, str) else "move"

    @property
    def digest(self) -> str:
        return self.code.digest

    def player(self, setup: Setup, seed: int, index: int) -> Player:
        return _PlainPlayer(self.code, self.name, setup, seed, index)

    def step(self, setup: Setup) -> Step:
        return cast(Step, self._step)

    def configured(
        self, preset: str | None = None, settings: Mapping[str, Any] | None = None
    ) -> Self:
        self.preset(preset)
        if not settings:
            return self
        if not self.settings_class.model_fields:
            key = next(iter(settings))
            raise PaclabError(
                f"{self.name} has no settings: give it a keyword with a default, such as "
                f"`def bot(view, {key}=1)`"
            )
        twin = type(self)(self.code.configured(settings))
        twin.name = self.name
        return twin

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        raise PaclabError(f"{self.name} is Python code, which an agent file cannot hold")

    def __reduce__(self) -> tuple[Any, ...]:
        return _bot_of, (self.code,), {"name": self.name}


class FastBrain(NamedTuple):
    binding: int
    games: np.ndarray
    """How many it has begun."""
    explain: int


@policy(FastBrain)
def _choose(brain: FastBrain, world: Record, state: Record, mind: Record) -> int:
    brain.games[0] += mind.action == NONE
    call_binding(brain.binding, address_of(state), address_of(mind), brain.games[0], brain.explain)
    return mind.action


class FastBot(OwnBot, CompiledAgent):
    def __init__(self, code: Code) -> None:
        super().__init__(code)
        self._bindings: dict[Setup, Binding] = {}

    def brain(self, setup: Setup) -> FastBrain:
        if setup not in self._bindings:
            self._bindings.setdefault(setup, Binding(self.code, QUESTION, setup))
        self._bindings[setup].prepare()
        return FastBrain(self._bindings[setup].address, np.zeros(1, np.int64), explain=0)

    def player(self, setup: Setup, seed: int, index: int) -> Player:
        return _FastPlayer(self, setup, seed, index)


class _PlainPlayer(Player):
    def __init__(self, code: Code, name: str, setup: Setup, seed: int, index: int) -> None:
        self._guard, self._game = code.guard, (seed, index)
        self._guard.name = name
        self._context = ViewContext.of(setup, int(new_minds(seed, index)["dice"]["bits"][0]))
        self._context.explaining = True
        self._values: dict[int, float] | None = None
        self._notes: list[str] = []
        try:
            self._choose = code.begin(f"{seed}/{index}")
        except CodeError as error:
            error.place(seed, index)
            raise

    def act(self, game: Game) -> int:
        state = state_of(game)
        notes.lines = self._notes = []
        try:
            return self._guard.call(state.tick, self._answer, state)
        except CodeError as error:
            error.place(*self._game)
            raise

    def _answer(self, state: Record) -> int:
        view = view_of(state, self._context)
        self._context.random.gauss_next = None  # compiled code does not keep it
        answer, self._values = self._choose(view), None
        if type(answer) is Action:  # the usual answer, spared all the checks
            return int(answer)
        direction, self._values = choice_of(answer, view)
        return direction

    @property
    def values(self) -> dict[int, float]:
        return self._values or {}

    def explain(self, game: Game) -> str | None:
        return "\n".join(self._notes) or None


class _FastPlayer(CompiledPlayer):
    def __init__(self, bot: FastBot, setup: Setup, seed: int, index: int) -> None:
        super().__init__(bot.brain(setup)._replace(explain=1), setup, seed, index, bot)
        self._game = seed, index
        self._notes: list[str] = []

    def act(self, game: Game) -> int:
        notes.lines = []
        try:
            direction = super().act(game)
        except CodeError as error:
            error.place(*self._game)
            raise
        self._notes = notes.lines
        return direction

    def explain(self, game: Game) -> str | None:
        return "\n".join(self._notes) or None


def wrap(bot: Any) -> Agent:
    """A function of a view, or a class or an object with `act`, as an agent."""
    return _bot_of(Code(bot, BOT))


def read_bot(source: str) -> Agent:
    """Run `file.py`, and take the bot that `file.py:name` names, or else its only one."""
    code = Code(source, BOT, also=_is_agent)
    if not _is_agent(code.thing):
        return _bot_of(code)
    agent = code.thing if isinstance(code.thing, Agent) else code.guard.call(None, code.thing)
    if is_built_in(agent):
        code.guard.call(0, note_asking, agent.kind)
    return agent


def _bot_of(code: Code) -> OwnBot:
    return FastBot(code) if code.is_fast else OwnBot(code)


def _is_agent(thing: Any) -> bool:
    return isinstance(thing, Agent) or is_kind(thing)
