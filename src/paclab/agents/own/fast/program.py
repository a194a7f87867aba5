"""From a user's function to machine code, with the table of values that it needs for one setup."""

import threading
import time
from typing import Any, NamedTuple

import numpy as np
from numba.core import event

from paclab.agents.own.binding import WORDS, Binding
from paclab.agents.own.bot_view import ViewContext
from paclab.agents.own.code import Code
from paclab.agents.own.fast import advice
from paclab.agents.own.fast.calls import DEPTH, FUEL
from paclab.agents.own.fast.constants import Encoder, Misfit, made_text
from paclab.agents.own.fast.emitter import DeadEnd, Routine
from paclab.agents.own.fast.frames import Bound, Definition, Frame
from paclab.agents.own.fast.heap import BOTTOM, END, OLDEST, TABLE, TOP, WORD
from paclab.agents.own.fast.kinds import INT, WORD_BYTES, Record, Unsupported, Value, literal
from paclab.agents.own.fast.library import core
from paclab.agents.own.fast.llvm import Routines, address_of_code
from paclab.agents.own.fast.primitives import PRIMITIVES
from paclab.agents.own.fast.steps import Steps
from paclab.agents.own.fast.translator import Translator
from paclab.agents.own.guard import DOES_NOT_IMPORT, TIMED_OUT, CodeError, limits, too_slow
from paclab.games.requests import as_requests
from paclab.games.setup import atlas_of
from paclab.games.teams.registry import team_names
from paclab.jit.pointers import Signature
from paclab.mazes.directions import ACTIONS

MAX_PASSES = 60
ARENA_BYTES = 2**26
"""Only what is touched costs anything. An answer that needs more is left to plain Python."""
ARENAS = 61
ARENA = np.dtype({"names": ["busy", "bottom"], "formats": ["i8", "i8"], "itemsize": 128})
STACK_BITS = 16
ESCAPE = Signature(None, int)

_arenas = np.zeros(ARENAS, ARENA)
"""For as many threads as answer at once. Each is allocated when it is first used."""
_clock = threading.local()


class Program(NamedTuple):
    function: int
    entries: list[Any]
    recipes: list[Any]
    texts: set[str]


class Compiled:
    """A program bound to one setup and one choice of settings."""

    def __init__(self, binding: Binding, plain: int) -> None:
        self._code, self.setup, self.atlas = binding.code, binding.setup, atlas_of(binding.setup)
        self.plain, self.arenas = plain, _arenas.ctypes.data
        self._callback = ESCAPE.callback(self._run_python)
        self.escape = self._callback.address
        self.user_function, self.settings = binding.code.function_and_settings()
        self._team_names: set[str] = set()

    @property
    def requests(self) -> dict[Any, int]:
        """What each answer for a ghost stands for. Of the teams, those that the code names."""
        answers = [None, "none", *ACTIONS, *map(str, ACTIONS), *sorted(self._team_names)]
        return {answer: as_requests(self.setup, [answer])[0] for answer in answers}

    def bind(self, program: Program) -> None:
        """Raises `Misfit` if the program was made for other kinds of value."""
        self._encoder, self._recipes = Encoder(), program.recipes
        named = program.texts | set(self.settings.values())
        self._team_names = named.intersection(team_names(self.setup.game))
        rows = [self._encoder.words(each.kind, [each.get(self)])[0] for each in program.entries]
        self._table = np.concatenate(rows)
        self.function, self.parameters = program.function, self._table.ctypes.data

    def _run_python(self, text: int) -> None:
        try:
            made_text(text, self._recipes)
        except core.Changed as change:
            raise _refusal(self._code, core.NO_MEMORY, str(change)) from None
        except core.Polled as poll:
            is_first, place = poll.args
            if is_first:
                _clock.started = time.thread_time()
            if time.thread_time() - _clock.started > limits.answer_seconds:
                why = too_slow(limits.answer_seconds, place)
                code = self._code
                raise CodeError(f"{code.name} failed", why, TIMED_OUT, code.role.name) from None


def compile_binding(binding: Binding, plain: int) -> Compiled:
    """`plain` is the address that answers in Python, should the compiled code give up."""
    compiled = Compiled(binding, plain)
    for program in binding.code.programs:
        try:
            compiled.bind(program)
        except Misfit:
            continue
        return compiled
    with event.trigger_event("numba:compiler_lock"):  # so that the time counts as compiling
        program = _translate(binding, compiled)
        compiled.bind(program)
    binding.code.programs.append(program)
    return compiled


def _translate(binding: Binding, sample: Compiled) -> Program:
    machine = Translator(PRIMITIVES, sample)
    root = Steps(machine, Frame(Definition(_given.__code__, {}), None))
    for _ in range(MAX_PASSES):
        machine.begin_pass()
        machine.interpreters[:] = [root]
        root.forget()
        try:
            _write_entry(machine)
            _write_answer(machine, binding, sample)
        except RecursionError:
            break
        if not machine.changed:
            if machine.complaints:
                problem, place = machine.complaints[0]
                raise _refusal(binding.code, str(problem), place)
            function = address_of_code(Routines(machine.routines, len(machine.shared)))
            return Program(function, list(machine.entries.values()), machine.recipes, machine.texts)
    raise _refusal(binding.code, advice.TOO_INTRICATE, "")


def _refusal(code: Code, why: str, place: str) -> CodeError:
    why = f"{why}\n{place}".rstrip() + "\nTo run it as plain Python, remove @paclab.fast."
    return CodeError(f"{code.name} cannot be compiled", why, DOES_NOT_IMPORT, code.role.name)


def _given(machine: Translator, name: str) -> Value:
    return machine.run(core.bound_table, literal(name))


def _write_entry(machine: Translator) -> None:
    """Take an arena, try the answer, and hand it to plain Python if that gives up."""
    machine.routine.parameters = [machine.new_name() for _ in range(1 + WORDS)]
    table, *words = machine.routine.parameters
    for key, word in (("gave up", 0), (TABLE, table), (FUEL, 0), (DEPTH, 0), (OLDEST, 0)):
        machine.set_shared(key, word)
    arena = _take_arena(machine)
    gave_up = machine.op("try_routine", 1, *words)
    machine.do("release", arena)
    machine.do("pass_on_error")
    again, done = machine.fork(gave_up)
    machine.enter(again)
    (plain,) = _given(machine, "plain").words
    machine.op("call_address", plain, None, (None,) * (1 + WORDS), 0, *words)
    machine.do("return")
    machine.enter(done)
    machine.do("return")


def _take_arena(machine: Translator) -> str:
    (arenas,) = _given(machine, "arenas").words
    # Threads have stacks of their own, so each starts to look at another place.
    machine.set("arena", machine.op("lshr", machine.op("stack_address"), STACK_BITS))
    search, found = machine.new_block(), machine.new_block()
    machine.do("jump", search)
    machine.enter(search)
    number = machine.op("urem", machine.get("arena"), ARENAS)
    machine.set("arena", machine.op("add", number, 1))
    arena = machine.op("add", arenas, machine.op("mul", number, ARENA.itemsize))
    machine.do("branch", machine.op("exchange", arena, 1), search, found)
    machine.enter(found)
    onward, is_new = machine.fork(machine.op("load", WORD, arena, WORD_BYTES))
    machine.enter(is_new)
    machine.store((machine.op("malloc", ARENA_BYTES),), arena, 1)
    machine.do("jump", onward)
    machine.enter(onward)
    bottom = machine.op("load", WORD, arena, WORD_BYTES)
    machine.set_shared(BOTTOM, bottom)
    machine.set_shared(TOP, bottom)
    machine.set_shared(END, machine.op("select", bottom, machine.op("add", bottom, ARENA_BYTES), 0))
    return arena


def _write_answer(machine: Translator, binding: Binding, sample: Compiled) -> None:
    machine.routine = Routine(1)
    machine.routines.append(machine.routine)
    machine.routine.parameters = words = [machine.new_name() for _ in range(WORDS)]
    asked = [
        Value(INT if kind is int else Record(kind), (word,))
        for kind, word in zip(binding.question.words, words, strict=False)
    ]
    try:
        settings = {
            name: machine.entry(("setting", name), value, lambda it, name=name: it.settings[name])  # type: ignore[misc]
            for name, value in sample.settings.items()
        }
        function = Bound.of(machine.constant(sample.user_function), [], settings)
        context = machine.run(ViewContext, _given(machine, "setup"), _given(machine, "atlas"))
        constants = [machine.constant(each) for each in binding.constants]
        machine.run(binding.question.answer, function, context, *constants, *asked)
        machine.do("return")
    except Unsupported as problem:
        machine.complain(problem)
    except DeadEnd:
        pass
