"""The functions that cannot be written in Python: memory, questions about kinds, C's maths."""

import functools
import math
import operator
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from paclab.agents.own.fast import advice
from paclab.agents.own.fast.arithmetic import is_number
from paclab.agents.own.fast.frames import Bound, Cursor, Definition, Frame
from paclab.agents.own.fast.kinds import (
    ACTION,
    FLOAT,
    INT,
    NONE,
    STR,
    Literal,
    Object,
    Row,
    Unsupported,
    Value,
    literal,
    packed,
    scalar_of,
    unpacked,
)
from paclab.agents.own.fast.library import core
from paclab.agents.own.fast.operations import MISSING
from paclab.agents.own.fast.translator import Primitive, Translator
from paclab.games.structures import copied
from paclab.jit.digest import is_own
from paclab.mazes.directions import DIRECTIONS, Action

MAX_ITEMS = 2**32
C_FUNCTIONS = (
    "sqrt exp log log2 log10 log1p expm1 pow fmod fabs copysign sin cos tan asin acos atan atan2 "
    "sinh cosh tanh"
)

PRIMITIVES: dict[Any, Primitive] = {}


def primitive(*functions: Any, each: bool = False) -> Callable[[Primitive], Primitive]:
    """With `each`, the first argument is never a `Union`."""

    def register(translate: Primitive) -> Primitive:
        @functools.wraps(translate)
        def by_option(machine: Translator, first: Value, *others: Value) -> Value:
            return machine.each(first, lambda one: translate(machine, one, *others))

        PRIMITIVES.update(dict.fromkeys(functions, by_option if each else translate))
        return translate

    return register


@primitive(core.give_up)
def _give_up(machine: Translator, *_: Value, **__: Value) -> Value:
    raise machine.give_up()


@primitive(core.refuse)
def _refuse(machine: Translator, message: Value) -> Value:
    raise Unsupported(machine.static(message))


@primitive(core.in_python)
def _in_python(machine: Translator, function: Value, *arguments: Value) -> Value:
    machine.ask_python(machine.static(function), list(arguments))
    return NONE


@primitive(core.text)
def _text(machine: Translator, function: Value, *arguments: Value) -> Value:
    make = machine.static(function)
    if all(isinstance(a.kind, Literal) for a in arguments):
        return machine.constant(make(*map(machine.static, arguments)))
    if make.__name__ not in core.MAKE_TEXT:
        raise Unsupported(advice.MADE_TEXT)
    return machine.text(make, list(arguments))


@primitive(core.is_fixed)
def _is_fixed(machine: Translator, string: Value) -> Value:
    return literal(scalar_of(string.kind) is STR)


@primitive(core.replace)
def _replace(machine: Translator, named: Value, **changes: Value) -> Value:
    fields = dict(zip(named.kind.cls._fields, unpacked(named), strict=True))
    if not changes.keys() <= fields.keys():
        raise machine.give_up()
    return packed((fields | changes).values(), named.kind.cls)


@primitive(core.bound_table)
def _bound_table(machine: Translator, name: Value) -> Value:
    key = machine.static(name)
    return machine.entry(key, getattr(machine.sample, key), operator.attrgetter(key))


@primitive(core.new_block)
def _new_block(machine: Translator, room: Value) -> Value:
    kind = machine.interpreters[-1].made(core.Block, lambda: Object(core.Block))
    return _grown(machine, Value(kind, (0,)), literal(0), room)


@primitive(core.grown)
def _grown(machine: Translator, block: Value, used: Value, room: Value) -> Value:
    machine.require(machine.op("below", machine.word(room), MAX_ITEMS))
    address = machine.allocate(machine.span(block, machine.word(room)))
    if used.words:
        machine.do("copy", address, block.words[0], machine.span(block, used.words[0]))
    return Value(block.kind, (address,))


PRIMITIVES[core.get_item] = Translator.get_item
PRIMITIVES[len] = Translator.length
PRIMITIVES[operator.getitem] = Translator.subscript


@primitive(core.set_item)
def _set_item(machine: Translator, block: Value, index: Value, item: Value) -> Value:
    machine.set_item(block, index, item)
    return NONE


@primitive(core.checked_index, each=True)
def _checked_index(machine: Translator, index: Value, size: Value) -> Value:
    return Value(INT, (machine.checked_index(_whole(machine, index).words[0], machine.word(size)),))


@primitive(operator.index, each=True)
def _whole(machine: Translator, number: Value) -> Value:
    if not is_number(number):
        return machine.refuse("use {} as a whole number", number)
    return Value(INT, (machine.whole(number),))


@primitive(core.product_of)
def _product_of(machine: Translator, one: Value, other: Value) -> Value:
    return Value(INT, (machine.exactly("mul", machine.word(one), machine.word(other)),))


@primitive(core.lowest_bit)
def _lowest_bit(machine: Translator, bits: Value) -> Value:
    return Value(INT, (machine.op("lowest_bit", machine.word(bits)),))


@primitive(copied)
def _copied(machine: Translator, state: Value) -> Value:
    dtype = state.kind.dtype
    address = machine.allocate(dtype.itemsize)
    machine.do("copy", address, state.words[0], dtype.itemsize)
    return packed([Value(state.kind, (address,)), Value(Row(dtype), (address, 1))])


@primitive(core.words_of)
def _words_of(machine: Translator, state: Value) -> Value:
    word = np.dtype(np.int64)
    return Value(Row(word), (state.words[0], state.kind.dtype.itemsize // word.itemsize))


@primitive(core.scramble, each=True)
def _scramble(machine: Translator, value: Value) -> Value:
    """See `core.scramble`, which must give the same for every constant."""
    if is_number(value):
        return Value(INT, (machine.op("and", machine.as_float(value), core.WITHOUT_SIGN),))
    if scalar_of(value.kind) is STR:
        return Value(INT, (machine.word(value),))
    if value.kind.cls is str:
        raise Unsupported(advice.MADE_TEXT)
    if not isinstance(value.kind, Object) or value.kind.root.samples:
        return literal(0)
    return machine.special(value, "hash") or Value(INT, value.words)


@primitive(object.__new__)
def _new(machine: Translator, cls: Value) -> Value:
    return machine.each(cls, lambda one: machine.blank(machine.static(one)))


@primitive(tuple.__new__)
def _named_tuple(machine: Translator, cls: Value, items: Value) -> Value:
    return packed(unpacked(items), machine.static(cls))


@primitive(object.__setattr__, setattr)
def _set_attribute(machine: Translator, holder: Value, name: Value, value: Value) -> Value:
    machine.set_attribute(holder, machine.static(name), value)
    return NONE


@primitive(getattr, each=True)
def _get_attribute(machine: Translator, holder: Value, name: Value, *default: Value) -> Value:
    if default and not _has_attribute(machine, holder, name).kind.value:
        return default[0]
    return machine.attribute(holder, machine.static(name))


@primitive(hasattr, each=True)
def _has_attribute(machine: Translator, holder: Value, name: Value) -> Value:
    kind, key = holder.kind, machine.static(name)
    if isinstance(kind, Object) and not is_own(kind.cls) and not hasattr(kind.cls, key):
        raise Unsupported("give the object this attribute in its `__init__`, if only None")
    owner = kind.value if isinstance(kind, Literal) else _class_of(kind)
    return literal(hasattr(owner, key) or machine.member(kind, key) is not MISSING)


def _class_of(kind: Any) -> type:
    if isinstance(kind.cls, Bound | Definition):
        return types.FunctionType
    if isinstance(kind.cls, Cursor) or isinstance(kind, Frame):
        return types.GeneratorType
    return getattr(kind.cls, "stands_for", kind.cls)


@primitive(type, each=True)
def _type(machine: Translator, value: Value) -> Value:
    return literal(_class_of(value.kind))


@primitive(isinstance, each=True)
def _is_instance(machine: Translator, value: Value, classes: Value) -> Value:
    return literal(issubclass(_class_of(value.kind), machine.static(classes)))


@primitive(callable, each=True)
def _is_callable(machine: Translator, value: Value) -> Value:
    return _has_attribute(machine, value, literal("__call__"))


@primitive(bool)
def _bool(machine: Translator, value: Value = NONE) -> Value:
    return machine.truth(value)


@primitive(core.as_int, each=True)
def _int(machine: Translator, value: Value) -> Value:
    if not is_number(value):
        return machine.refuse("make a whole number of {}", value)
    word = machine.word(value)
    return machine.truncated(word) if scalar_of(value.kind) is FLOAT else Value(INT, (word,))


@primitive(core.as_float, each=True)
def _float(machine: Translator, value: Value) -> Value:
    if isinstance(value.kind, Literal) and value.kind.cls is str:
        return literal(float(value.kind.value))
    if not is_number(value):
        return machine.refuse("make a float of {}", value)
    return Value(FLOAT, (machine.as_float(value),))


@primitive(Action, each=True)
def _action(machine: Translator, number: Value) -> Value:
    (word,) = _whole(machine, number).words
    machine.require(machine.op("below", word, DIRECTIONS))
    return Value(ACTION, (word,))


@primitive(functools.partial)
def _partial(machine: Translator, function: Value, *arguments: Value, **keywords: Value) -> Value:
    return Bound.of(function, arguments, keywords)


def _from_c(name: str, machine: Translator, *numbers: Value) -> Value:
    floats = [machine.run(core.as_float, number) for number in numbers]
    if len(floats) != 1 + (name in ("pow", "fmod", "copysign", "atan2")):
        raise Unsupported(f"`{name}` does not take these arguments")
    return machine.checked_math(name, *map(machine.word, floats))


PRIMITIVES |= {
    getattr(math, name): functools.partial(_from_c, name) for name in C_FUNCTIONS.split()
}
PRIMITIVES |= {
    function: functools.partial(_from_c, name)
    for name, function in (("log", core.logarithm), ("floor", core.floor), ("rint", core.nearest))
}
