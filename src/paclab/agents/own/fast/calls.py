"""Calling functions and classes: merged into the caller, or as routines if they recur."""

import inspect
import linecache
from collections.abc import Mapping, Sequence
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from paclab.agents.own.fast import advice
from paclab.agents.own.fast.emitter import DeadEnd, Routine
from paclab.agents.own.fast.frames import (
    Bound,
    Cell,
    Definition,
    Frame,
    frames_kept,
    keeps_frame,
)
from paclab.agents.own.fast.kinds import (
    INT,
    NONE,
    UNSET,
    Literal,
    Object,
    Unsupported,
    Value,
    Word,
    holds_address,
    literal,
    packed,
    unpacked,
)
from paclab.agents.own.fast.library import core, stand_in
from paclab.agents.own.fast.operations import MISSING, Operations
from paclab.agents.own.fast.steps import Steps
from paclab.jit.digest import is_own

FUEL, DEPTH, RESULT = "fuel", "depth", "result"
POLL_EVERY = 2**18
"""Rounds of users' loops, after which Python gets to hear Ctrl-C and to check the clock."""
MAX_RECURSION = 900


class Complaint(NamedTuple):
    problem: Unsupported
    place: str


class Calls(Operations):
    def __init__(self) -> None:
        super().__init__()
        self.interpreters: list[Steps] = []
        self._definitions: dict[FunctionType, Definition] = {}

    def begin_pass(self) -> None:
        super().begin_pass()
        self._routine_of: dict[Frame, Routine] = {}

    @property
    def in_users_code(self) -> bool:
        return self.interpreters[-1].frame.is_users

    def place(self) -> str:
        for each in reversed(self.interpreters):
            if each.frame.is_users:
                file, line = each.code.co_filename, each.line
                source = linecache.getline(file, line, each.frame.definition.globals).strip()
                return (
                    f'  File "{file}", line {line}, in {each.code.co_name}\n    {source}'.rstrip()
                )
        return ""

    def complain(self, problem: Unsupported) -> None:
        self.complaints.append(Complaint(problem, self.place()))

    def poll(self) -> None:
        fuel = self.op("sub", self.get_shared(FUEL), 1)
        self.set_shared(FUEL, fuel)
        due, onward = self.fork(self.op("compare", "==", self.op("and", fuel, POLL_EVERY - 1), 0))
        self.enter(due)
        is_first = self.flag(self.op("compare", "==", fuel, -POLL_EVERY))
        self.ask_python(core.check_clock, [is_first, literal(self.place())])
        self.do("jump", onward)
        self.enter(onward)

    def call(self, callee: Value, arguments: Sequence[Value], keywords: Any = None) -> Value:
        return self.each(callee, lambda one: self._call(one, list(arguments), keywords or {}))

    def _call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        cls = callee.kind.cls
        if isinstance(cls, Bound):
            function, first, given = cls.parts(callee)
            return self.call(function, first + arguments, given | keywords)
        if isinstance(cls, Definition):
            return self._enter(cls, _bind(cls.code, unpacked(callee), {}, arguments, keywords))
        if isinstance(callee.kind, Literal) and callee.kind.value is not None:
            return self.call_known(stand_in(callee.kind.value), arguments, keywords)
        if (method := self.member(callee.kind, "__call__")) is MISSING:
            return self.refuse("call {}", callee)
        return self.call(literal(method), [callee, *arguments], keywords)

    def call_known(self, thing: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if not advice.can_be_followed(thing):
            raise Unsupported(advice.for_function(thing))
        if inspect.isclass(thing):
            return self._construct(thing, arguments, keywords)
        if thing not in self._definitions:
            definition = Definition(thing.__code__, thing.__globals__, thing.__closure__ or ())
            self._definitions[thing] = definition
        defaults = [self.constant(each) for each in thing.__defaults__ or ()]
        named = {name: self.constant(each) for name, each in (thing.__kwdefaults__ or {}).items()}
        variables = _bind(thing.__code__, defaults, named, arguments, keywords)
        return self._enter(self._definitions[thing], variables)

    def _construct(self, cls: type, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if issubclass(cls, tuple):
            new: Any = cls.__new__
            defaults = [self.constant(each) for each in new.__defaults__ or ()]
            given = _bind(new.__code__, defaults, {}, [NONE, *arguments], keywords, cls.__name__)
            return packed([given[name] for name in cls._fields], cls)  # type: ignore[attr-defined]
        made = self.blank(cls)
        self.call(self.attribute(made, "__init__"), arguments, keywords)
        return made

    def blank(self, cls: type) -> Value:
        kind = self.interpreters[-1].made(cls, lambda: Object(cls))
        return self.new_object(kind, unset_at_first=not is_own(cls))

    def _enter(self, definition: Definition, variables: dict[str, Value]) -> Value:
        caller = self.interpreters[-1]
        variables |= zip(definition.code.co_freevars, map(literal, definition.cells), strict=True)
        for frame in caller.frame.lineage():
            if frame.definition is definition and frame.is_users:
                if definition.code.co_flags & inspect.CO_GENERATOR:
                    raise Unsupported("a generator cannot call itself: let it return a list")
                if frame.is_recursive and frame in self._routine_of:
                    return self._call_routine(frame, variables)
                frame.is_recursive = self.changed = True
                raise self.give_up()
        frame = caller.made(definition, lambda: Frame(definition, caller.frame))
        return (
            self._call_routine(frame, variables)
            if frame.is_recursive
            else self.merge(frame, variables)
        )

    def merge(self, frame: Frame, variables: dict[str, Value]) -> Value:
        """Translate a function's body in place of its call."""
        frame.routine_owner = self.routine.owner
        mark = self.set_aside() if frame.is_users else None
        steps = Steps(self, frame)
        steps.start(variables)
        result = self.one_of(steps.returns or steps.yields)
        if mark:
            is_needed = holds_address(result.kind) or keeps_frame(result.kind)
            self.give_back(mark, is_needed or frame.keeps_memory)
        return result

    def _call_routine(self, frame: Frame, variables: dict[str, Value]) -> Value:
        kinds, words = frame.kinds, list[Word]()
        variables = dict(sorted(variables.items()))
        for name, value in variables.items():
            self._check_passable(value)
            words += self.converted(value, self.loosened(kinds, name, value))
        if frame not in self._routine_of:
            self._write_routine(frame, list(variables))
        depth = self.get_shared(DEPTH)
        self.require(self.op("compare", "<", depth, MAX_RECURSION))
        self.set_shared(DEPTH, self.op("add", depth, 1))
        self.poll()
        self.do("call_routine", self._routine_of[frame].number, *words)
        self.set_shared(DEPTH, depth)
        if (RESULT,) not in kinds:  # it has no way out, as far as is known yet
            raise self.give_up()
        return self.read(RESULT, kinds[RESULT,], shared=True)

    def _write_routine(self, frame: Frame, names: list[str]) -> None:
        outer = self.routine
        self._routine_of[frame] = self.routine = Routine(len(self.routines), frame)
        self.routines.append(self.routine)
        variables = {}
        for name in names:
            words = tuple(self.new_name() for _ in range(frame.kinds[name].size))
            variables[name] = Value(frame.kinds[name], words)
            self.routine.parameters += words
        try:
            result = self.merge(frame, variables)
            self._check_passable(result)
            self.write(RESULT, self.loosened(frame.kinds, (RESULT,), result), result, shared=True)
            self.do("return")
        except DeadEnd:
            pass
        finally:
            self.routine = outer

    def _check_passable(self, value: Value) -> None:
        if any(frame.routine_owner for frame in frames_kept(value.kind)):
            raise Unsupported(advice.PASSED_TO_RECURSION)

    def get_cell(self, cell: Cell) -> Value:
        shared = self._reach(cell)
        if None not in cell.kinds:
            raise self.give_up()
        self.require(self.read((cell, UNSET.kind), INT, shared).words[0])
        return self.read(cell, cell.kinds[None], shared)

    def set_cell(self, cell: Cell, value: Value) -> None:
        shared = self._reach(cell)
        self.write((cell, UNSET.kind), INT, literal(value is not UNSET), shared)
        if value is not UNSET:
            self.write(cell, self.loosened(cell.kinds, None, value), value, shared)
            if holds_address(value.kind):
                self.outlives(cell.frame)

    def _reach(self, cell: Cell) -> bool:
        if cell.frame.routine_owner is not self.routine.owner and not cell.is_shared:
            if cell.frame.routine_owner:
                raise Unsupported(advice.PASSED_TO_RECURSION)
            cell.is_shared = self.changed = True
        return cell.is_shared

    def outlives(self, holder: Frame) -> None:
        """A frame's registers may now point to memory that a function would give back."""
        for each in self.interpreters:
            each.frame.keeps_memory |= each.frame not in holder.lineage()
        if holder.routine_owner is not self.routine.owner:  # it has other callers too
            self.note_pointing(0)


def _bind(
    code: CodeType,
    defaults: list[Value],
    keyword_defaults: Mapping[str, Value],
    arguments: list[Value],
    keywords: Mapping[str, Value],
    title: str | None = None,
) -> dict[str, Value]:
    count, everything = code.co_argcount, code.co_argcount + code.co_kwonlyargcount
    names, title = code.co_varnames[:everything], title or advice.title_of(code)
    if code.co_flags & inspect.CO_VARKEYWORDS:
        raise Unsupported(f"`{title}` takes **keywords: name them in its `def`")
    given = dict(zip(names[:count], arguments, strict=False))
    if code.co_flags & inspect.CO_VARARGS:
        given[code.co_varnames[everything]] = packed(arguments[count:])
    elif len(arguments) > count:
        raise Unsupported(f"`{title}` is given {len(arguments) - count} argument(s) too many")
    for name in keywords:
        if name in given or name not in names:
            raise Unsupported(f"`{title}` does not take `{name}=` here")
    usual = dict(zip(names[count - len(defaults) : count], defaults, strict=True))
    variables = {**usual, **keyword_defaults, **given, **keywords}
    for name in names:
        if name not in variables:
            raise Unsupported(f"`{title}` is not given its argument `{name}`")
    return variables
