"""A user's function at an address, so that compiled loops can call it, be it fast or plain."""

import functools
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from paclab.agents.own.bot_view import ViewContext
from paclab.agents.own.code import Code
from paclab.games.records import record
from paclab.games.setup import Setup
from paclab.games.structures import structure
from paclab.jit import inlined
from paclab.jit.pointers import Signature, record_at

WORDS = 4
ANSWER = Signature(None, int, *[int] * WORDS)
"""Given its parameters, and then whole numbers and the addresses of records."""
BINDING = record(function="i8", parameters="i8")
PLAYERS_KEPT = 8192
MANY_ANSWERS = 10_000

_call, _binding_at = ANSWER.call, record_at(BINDING)


@inlined
def call_binding(address: int, first: int, second: int, third: int, fourth: int) -> None:
    binding = _binding_at(address)
    _call(binding.function, binding.parameters, first, second, third, fourth)


@intrinsic
def address_of(typing: Any, record: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(args[0], context.get_value_type(types.int64))

    return types.int64(record), build


class Question(NamedTuple):
    """What a user's function is asked, and how."""

    answer: Callable[..., None]
    """From `answers`. It takes the function, a `ViewContext`, `constants` and then the words."""
    words: tuple[Any, ...]
    """For each, `int` or a record's dtype. The first is a STATE."""
    game_of: Callable[..., int] | None = None
    """From the words: which game this is, if the function begins anew in each."""


@dataclass(slots=True)
class _Player:
    answer: Callable[..., None]
    """Given the words."""
    game: int | None
    tick: int = 0


class Binding:
    """Nothing is run or compiled before `prepare`, or else the first call."""

    def __init__(self, code: Code, question: Question, setup: Setup, *constants: Any) -> None:
        self.code, self.question, self.setup, self.constants = code, question, setup, constants
        # Loops ask about the same few places again and again.
        self._read = functools.lru_cache(PLAYERS_KEPT)(functools.partial(_read, question.words))
        self._players: dict[int, _Player] = {}
        self._plain = ANSWER.callback(self._answer)
        self._records = np.array([(self._plain.address, 0)], BINDING)
        self.address: int = self._records.ctypes.data
        self._compiled: Any = None
        self._plain_answers = 0
        self._lock = threading.Lock()

    def prepare(self) -> None:
        """Compile the function, if it is a fast one."""
        with self._lock:
            if self._compiled is None and self.code.is_fast:
                from paclab.agents.own.fast.program import compile_binding

                self._compiled = compile_binding(self, self._plain.address)
                self._records["parameters"] = self._compiled.parameters
                self._records["function"] = self._compiled.function

    def _answer(self, _: int, *words: int) -> None:
        """In plain Python. Compiled code comes here too, for an answer that it cannot finish."""
        arguments = self._read(words)
        if self._compiled:
            self._count_plain_answer()
        tick, game_of = arguments[0].tick, self.question.game_of
        # A loop plays its games one after another in the same place.
        place, game = (words[0], game_of(*arguments)) if game_of else (threading.get_ident(), None)
        player = self._players.get(place)
        if player is None or player.game != game or (game_of and tick <= player.tick):
            player = self._new_player(place, game)
        player.tick = tick
        self.code.guard.call(tick, player.answer, *arguments)

    def _count_plain_answer(self) -> None:
        self._plain_answers += 1
        if self._plain_answers == MANY_ANSWERS:
            print(
                f"{self.code.name} is slow: it has left {MANY_ANSWERS:,} answers to plain Python, "
                "as `print`, `view.ask`, `view.observe` and a caught exception do.",
                file=sys.stderr,
            )

    def _new_player(self, place: int, game: int | None) -> _Player:
        self.prepare()
        if len(self._players) >= PLAYERS_KEPT:
            del self._players[next(iter(self._players))]
        function = self.code.begin(None if game is None else str(game))
        context = ViewContext.of(self.setup)
        answer = functools.partial(self.question.answer, function, context, *self.constants)
        self._players[place] = player = _Player(answer, game)
        return player


def _read(kinds: tuple[Any, ...], words: tuple[int, ...]) -> tuple[Any, ...]:
    """Whole numbers as they are, and for an address the live record there."""
    return tuple(
        word if kind is int else structure(kind).from_address(word)
        for kind, word in zip(kinds, words, strict=False)
    )
