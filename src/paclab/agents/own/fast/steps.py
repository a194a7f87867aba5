"""What each instruction of Python 3.11 to 3.14 does. A method has its instruction's name."""

import dis
import sys
from types import CellType
from typing import Any

from paclab.agents.own.fast import advice
from paclab.agents.own.fast.bytecode import Step, accesses
from paclab.agents.own.fast.data_steps import DataSteps
from paclab.agents.own.fast.emitter import DeadEnd
from paclab.agents.own.fast.frames import Cell, Definition, Super
from paclab.agents.own.fast.kinds import (
    NONE,
    UNSET,
    Union,
    Unsupported,
    Value,
    literal,
    packed,
    unpacked,
)
from paclab.agents.own.fast.library import core

NULL = literal(type("Null", (), {})())
"""What Python's stack holds beside a function that is no method."""
IDLE = {"RESUME", "NOP", "PRECALL", "EXTENDED_ARG", "COPY_FREE_VARS", "NOT_TAKEN"}
DEFAULTS, KEYWORD_DEFAULTS, ANNOTATIONS, CLOSURE = 1, 2, 4, 8
VERSION = sys.version_info[:2]


class Steps(DataSteps):
    keywords: tuple[str, ...] = ()
    """Of the coming call."""

    def perform(self, step: Step) -> None:
        if step.name in IDLE:
            return
        if "_FAST" in step.name:
            self._access(step)
        elif step.name.startswith("POP_JUMP"):
            self._pop_jump(step)
        elif method := getattr(self, step.name.lower(), None):
            if (result := method(step)) is not None:
                self.stack.append(result)
        else:
            raise Unsupported(advice.for_instruction(step.name))

    # Variables

    def _access(self, step: Step) -> None:
        for is_read, name in accesses(step):
            if step.name == "LOAD_FAST_AND_CLEAR":
                self.stack.append(self.variables.pop(name, UNSET))
            elif is_read:
                self.stack.append(self._variable(name))
            else:
                self.variables[name] = UNSET if step.name == "DELETE_FAST" else self.stack.pop()

    def _variable(self, name: str) -> Value:
        machine, value = self.machine, self.variables.get(name, UNSET)

        def unless_unset(one: Value) -> Value:
            if one.kind == UNSET.kind:
                raise machine.give_up()
            return one

        if isinstance(value.kind, Union) and UNSET.kind in value.kind.options:
            return machine.each(value, unless_unset)
        return unless_unset(value)

    def make_cell(self, step: Step) -> None:
        cell = self.made(Cell, lambda: Cell(self.frame))
        self.machine.set_cell(cell, self.variables.get(step.value, UNSET))
        self.variables[step.value] = literal(cell)

    def load_closure(self, step: Step) -> Value:
        return self.variables[step.value]

    def load_deref(self, step: Step) -> Value:
        return self._cell_value(step.value)

    def _cell_value(self, name: str) -> Value:
        cell = self.variables[name].kind.value
        if isinstance(cell, CellType):
            return self.machine.constant(cell.cell_contents)
        return self.machine.get_cell(cell)

    def store_deref(self, step: Step) -> None:
        cell = self.variables[step.value].kind.value
        if isinstance(cell, CellType):
            raise Unsupported(core.NO_MEMORY)
        self.machine.set_cell(cell, self.stack.pop())

    def load_global(self, step: Step) -> Value:
        scope = self.frame.definition.globals
        names = scope if step.value in scope else self._builtins()
        if step.value not in names:
            raise Unsupported(advice.no_name(step.value, [*scope, *self.code.co_varnames]))
        self.stack += [NULL] * (step.number & 1)
        return self.machine.constant(names[step.value])

    def _builtins(self) -> Any:
        builtins = self.frame.definition.globals.get("__builtins__", sys.modules["builtins"])
        return getattr(builtins, "__dict__", builtins)

    def load_const(self, step: Step) -> Value:
        is_code = isinstance(step.value, type(self.code))
        return literal(step.value) if is_code else self.machine.constant(step.value)

    load_small_int = load_const

    def load_common_constant(self, step: Step) -> Value:
        return literal(dis._common_constants[step.number])  # type: ignore[attr-defined]

    def import_name(self, step: Step) -> Value:
        level, names = map(self.machine.static, self.pop(2))
        scope = self.frame.definition.globals
        try:
            return literal(self._builtins()["__import__"](step.value, scope, None, names, level))
        except ImportError:
            raise self.machine.give_up() from None

    def import_from(self, step: Step) -> Value:
        return self.machine.attribute(self.stack[-1], step.value)

    # The stack

    def pop_top(self, step: Step) -> None:
        self.stack.pop()

    pop_iter = pop_top

    def push_null(self, step: Step) -> Value:
        return NULL

    def copy(self, step: Step) -> Value:
        return self.stack[-step.number]

    def swap(self, step: Step) -> None:
        self.stack[-1], self.stack[-step.number] = self.stack[-step.number], self.stack[-1]

    def call_intrinsic_1(self, step: Step) -> Value:
        method = getattr(self, step.symbol.removeprefix("INTRINSIC_").lower(), None)
        if method is None:
            raise Unsupported(advice.for_instruction(step.symbol))
        return method(step)

    # Methods

    def load_attr(self, step: Step) -> Value:
        value = self.machine.attribute(self.stack.pop(), step.value)
        self.stack += [NULL] * (
            step.name == "LOAD_METHOD" or (VERSION > (3, 11) and step.number & 1)
        )
        return value

    load_method = load_attr

    def load_super_attr(self, step: Step) -> Value:
        _, cls, instance = self.pop(3)
        self.stack += [NULL] * (step.number & 1)
        return self.machine.attribute(packed([instance], Super(cls.kind.value)), step.value)

    # Jumps

    def jump_forward(self, step: Any) -> None:
        self.go_to(step.target)
        raise DeadEnd

    jump_backward = jump_backward_no_interrupt = jump_forward

    def _pop_jump(self, step: Any) -> None:
        machine, value = self.machine, self.stack.pop()
        test = machine.identical(value, NONE) if "NONE" in step.name else machine.truth(value)
        self.branch(self._unless(step.name.endswith(("FALSE", "NOT_NONE")), test), step.target)

    def jump_if_true_or_pop(self, step: Any) -> None:
        test = self._unless("FALSE" in step.name, self.machine.truth(self.stack[-1]))
        self.branch(test, step.target, pops=True)

    jump_if_false_or_pop = jump_if_true_or_pop

    def get_iter(self, step: Step) -> Value:
        return self.machine.iterator(self.stack.pop())

    def for_iter(self, step: Any) -> None:
        machine, iterator = self.machine, self.stack.pop()
        ends: list[int] = []
        try:
            item, advanced = unpacked(machine.advance(iterator, ends))
        finally:
            onward, kept = machine.routine.block, list(self.stack)
            self.stack += [NONE, NONE] if VERSION > (3, 11) else []
            for block in ends:
                machine.enter(block)
                self.go_to(step.target)
            machine.enter(onward)
        self.stack = [*kept, advanced, item]

    def end_for(self, step: Step) -> None:
        self.pop(2 if VERSION == (3, 12) else 1)

    def return_value(self, step: Step) -> None:
        result = self.load_const(step) if step.name == "RETURN_CONST" else self.stack.pop()
        self.returns.append((self.machine.routine.block, result))
        raise DeadEnd

    return_const = return_value

    def return_generator(self, step: Step) -> None:
        self.pause(Value(self.frame))

    def yield_value(self, step: Step) -> None:
        self.pause(self.stack.pop())

    # Functions

    def make_function(self, step: Step) -> Value:
        code, scope = self.stack.pop().kind.value, self.frame.definition.globals
        definition = self.made(Definition, lambda: Definition(code, scope))
        function = packed([], definition)
        for flag in (CLOSURE, ANNOTATIONS, KEYWORD_DEFAULTS, DEFAULTS):
            if step.number & flag:
                function = _given(function, flag, self.stack.pop())
        return function

    def set_function_attribute(self, step: Step) -> Value:
        part, function = self.pop(2)
        return _given(function, step.number, part)

    def kw_names(self, step: Step) -> None:
        self.keywords = self.code.co_consts[step.number]

    def call_kw(self, step: Step) -> Value:
        self.keywords = self.machine.static(self.stack.pop())
        return self.call(step)

    def call(self, step: Step) -> Value:
        names, self.keywords = self.keywords, ()
        keywords = dict(zip(names, self.pop(len(names)), strict=True))
        callee, *arguments = self._without_null(step.number - len(names) + 2)
        if callee.kind == literal(super).kind:
            first = self.code.co_varnames[0]
            read = self._cell_value if first in self.code.co_cellvars else self._variable
            return packed([read(first)], Super(self._cell_value("__class__").kind.value))
        return self.machine.call(callee, arguments, keywords)

    def call_function_ex(self, step: Step) -> Value:
        callee, starred, *more = self._without_null(3 + (step.number or VERSION > (3, 13)))
        if more:
            raise Unsupported(advice.for_instruction("DICT_MERGE"))
        return self.machine.call_starred(callee, starred)

    def _without_null(self, count: int) -> list[Value]:
        return [value for value in self.pop(count) if value.kind != NULL.kind]


def _given(function: Value, flag: int, part: Value) -> Value:
    definition = function.kind.cls
    if flag == CLOSURE:
        definition.cells = tuple(cell.kind.value for cell in unpacked(part))
    if flag == KEYWORD_DEFAULTS:
        raise Unsupported("an inner function cannot have defaults after `*`: leave out the `*`")
    return packed(unpacked(part), definition) if flag == DEFAULTS else function
