"""Handing translated routines to Numba, which optimises them and keeps the result on disk."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from paclab.agents.own.binding import ANSWER
from paclab.agents.own.fast.emitter import GIVE_UP, Routine
from paclab.jit import compiled
from paclab.jit.digest import depends_on

WORD, DOUBLE, BYTES = ir.IntType(64), ir.DoubleType(), ir.IntType(8).as_pointer()
PURE = {"get", "get_shared", "load", "add", "mul", "select", "compare", "to_float", "xor"}
LLVM_FUNCTIONS = {"sqrt", "fabs", "floor", "rint", "copysign"}
GAVE_UP = 0
"""The first of the shared words."""

_compiled: dict[str, Any] = {}


class Routines:
    """The cache knows them by `__name__`."""

    def __init__(self, routines: Sequence[Routine], shared_words: int) -> None:
        self.bodies = [(routine.parameters, routine.blocks) for routine in routines]
        self.shared_words = shared_words
        self.__name__ = hashlib.sha256(repr((self.bodies, shared_words)).encode()).hexdigest()


def address_of_code(routines: Routines) -> int:
    """Of a function of the `ANSWER` signature that runs the first routine."""
    if routines.__name__ not in _compiled:

        @intrinsic
        def run(typing: Any, table: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
            def build(context: Any, builder: Any, signature: Any, words: Any) -> Any:
                _write_module(context, builder, routines, words)
                return context.get_dummy_value()

            return types.none(table, a, b, c, d), build

        def answer(table: int, a: int, b: int, c: int, d: int) -> None:
            run(table, a, b, c, d)

        depends_on(answer, *(each for each in vars(_Writer).values() if callable(each)))
        _compiled[routines.__name__] = compiled(answer)
    return ANSWER.address(_compiled[routines.__name__])


def _write_module(context: Any, builder: Any, routines: Routines, words: Any) -> None:
    functions = []
    for number, (parameters, _) in enumerate(routines.bodies):
        kind = context.call_conv.get_function_type(types.none, _argument_types(len(parameters)))
        function = ir.Function(builder.module, kind, f"routine{number}")
        function.linkage = "internal"
        function.args[2].add_attribute("noalias")  # after Numba's own two
        functions.append(function)
    for function, (parameters, blocks) in zip(functions, routines.bodies, strict=True):
        _Writer(context, function, functions).write(parameters, blocks)
    shared = cgutils.alloca_once(builder, WORD, size=WORD(routines.shared_words))
    _call(context, builder, functions[0], types.none, _argument_types(len(words)), [shared, *words])


def _argument_types(count: int) -> list[Any]:
    return [types.CPointer(types.int64), *[types.int64] * count]


def _call(context: Any, builder: Any, function: Any, result: Any, kinds: Any, values: Any) -> Any:
    status, value = context.call_conv.call_function(builder, function, result, kinds, values)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return value


class _Writer:
    """One routine. A method has the name of the instruction that it writes."""

    def __init__(self, context: Any, function: ir.Function, functions: list[ir.Function]) -> None:
        self.context, self.function, self.functions = context, function, functions
        self.builder = ir.IRBuilder(function.append_basic_block())
        self.shared = function.args[2]
        self.registers: dict[int, Any] = {}

    def write(self, parameters: list[str], blocks: list[list[Any]]) -> None:
        self.blocks = [self.function.append_basic_block() for _ in blocks]
        self.builder.branch(self.blocks[0])
        self.values = dict(zip(parameters, self.function.args[3:], strict=True))
        used = {
            each for block in blocks for step in block for each in step[2:] if type(each) is str
        }
        written, pending = set(), [0, GIVE_UP]
        while pending:  # a block is reached only through those that give it its values
            if (number := pending.pop()) in written:
                continue
            written.add(number)
            self.builder.position_at_end(self.blocks[number])
            for name, action, *arguments in blocks[number]:
                if name in used or action not in PURE:
                    self.values[name] = self._write_step(action, arguments)
                pending += arguments[1:] if action == "branch" else arguments * (action == "jump")
        for block in self.blocks:
            if not block.is_terminated:
                ir.IRBuilder(block).unreachable()

    def _write_step(self, action: str, arguments: list[Any]) -> Any:
        if method := getattr(self, action, None) or getattr(self, f"{action}_", None):
            return method(*arguments)
        on_words = getattr(self.builder, action, None) or getattr(self.builder, f"{action}_")
        return on_words(*map(self._word, arguments))

    def _word(self, word: Any) -> Any:
        return self.values[word] if isinstance(word, str) else WORD(word)

    def _double(self, word: Any) -> Any:
        return self.builder.bitcast(self._word(word), DOUBLE)

    def _is_set(self, word: Any) -> Any:
        return self.builder.icmp_signed("!=", self._word(word), WORD(0))

    def _pointer(self, address: Any, offset: int, kind: Any) -> Any:
        place = (
            self.builder.add(self._word(address), WORD(offset)) if offset else self._word(address)
        )
        return self.builder.inttoptr(place, kind.as_pointer())

    def _register(self, number: int) -> Any:
        if number not in self.registers:
            self.registers[number] = cgutils.alloca_once(self.builder, WORD)
        return self.registers[number]

    def get(self, number: int) -> Any:
        return self.builder.load(self._register(number))

    def set(self, number: int, word: Any) -> None:
        self.builder.store(self._word(word), self._register(number))

    def get_shared(self, number: int) -> Any:
        return self.builder.load(self.builder.gep(self.shared, [WORD(number)]))

    def set_shared(self, number: int, word: Any) -> None:
        self.builder.store(self._word(word), self.builder.gep(self.shared, [WORD(number)]))

    def load(self, dtype: str, address: Any, offset: int, fixed: bool = False) -> Any:
        builder, kind = self.builder, _stored_as(dtype)
        value = builder.load(self._pointer(address, offset, kind))
        if fixed:
            value.set_metadata("invariant.load", builder.module.add_metadata([]))
        if dtype == "float32":
            return builder.bitcast(builder.fpext(value, DOUBLE), WORD)
        return (builder.sext if dtype.startswith("int") else builder.zext)(value, WORD)

    def store(self, dtype: str, address: Any, offset: int, word: Any) -> None:
        builder, kind = self.builder, _stored_as(dtype)
        if dtype == "float32":
            value = builder.fptrunc(self._double(word), kind)
        else:
            value = builder.trunc(self._word(word), kind)
        builder.store(value, self._pointer(address, offset, kind))

    def copy(self, target: Any, source: Any, size: Any) -> None:
        target, source = (self._pointer(each, 0, BYTES.pointee) for each in (target, source))
        cgutils.raw_memcpy(self.builder, target, source, self._word(size), 1)

    def exchange(self, address: Any, word: Any) -> Any:
        pointer = self._pointer(address, 0, WORD)
        return self.builder.atomic_rmw("xchg", pointer, self._word(word), "acquire")

    def release(self, address: Any) -> None:
        self.builder.store_atomic(WORD(0), self._pointer(address, 0, WORD), "release", 8)

    def stack_address(self) -> Any:
        return self.builder.ptrtoint(cgutils.alloca_once(self.builder, WORD), WORD)

    def malloc(self, size: int) -> Any:
        return self.builder.ptrtoint(self._external("malloc", BYTES, [WORD(size)]), WORD)

    def compare(self, symbol: str, one: Any, other: Any) -> Any:
        answer = self.builder.icmp_signed(symbol, self._word(one), self._word(other))
        return self.builder.zext(answer, WORD)

    def below(self, one: Any, limit: Any) -> Any:
        """From 0 up to the limit."""
        answer = self.builder.icmp_unsigned("<", self._word(one), self._word(limit))
        return self.builder.zext(answer, WORD)

    def fits(self, action: str, one: Any, other: Any) -> Any:
        builder = self.builder
        pair = getattr(builder, f"s{action}_with_overflow")(self._word(one), self._word(other))
        return builder.zext(builder.not_(builder.extract_value(pair, 1)), WORD)

    def select(self, condition: Any, one: Any, other: Any) -> Any:
        return self.builder.select(self._is_set(condition), self._word(one), self._word(other))

    def float(self, action: str, one: Any, other: Any) -> Any:
        result = getattr(self.builder, action)(self._double(one), self._double(other))
        return self.builder.bitcast(result, WORD)

    def float_compare(self, symbol: str, one: Any, other: Any) -> Any:
        compare = self.builder.fcmp_unordered if symbol == "!=" else self.builder.fcmp_ordered
        return self.builder.zext(compare(symbol, self._double(one), self._double(other)), WORD)

    def lowest_bit(self, word: Any) -> Any:
        return self.builder.cttz(self._word(word), ir.IntType(1)(0))

    def to_float(self, word: Any) -> Any:
        return self.builder.bitcast(self.builder.sitofp(self._word(word), DOUBLE), WORD)

    def to_int(self, word: Any) -> Any:
        return self.builder.fptosi(self._double(word), WORD)

    def math(self, name: str, *words: Any) -> Any:
        name = f"llvm.{name}.f64" if name in LLVM_FUNCTIONS else name
        result = self._external(name, DOUBLE, [self._double(word) for word in words])
        if not name.startswith("llvm"):  # or LLVM would put in what is only nearly the same
            result.callee.attributes.add("nobuiltin")
        return self.builder.bitcast(result, WORD)

    def _external(self, name: str, result: Any, values: list[Any]) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, values)

    def jump(self, block: int) -> None:
        self.builder.branch(self.blocks[block])

    def branch(self, condition: Any, yes: int, no: int) -> None:
        branch = self.builder.cbranch(self._is_set(condition), self.blocks[yes], self.blocks[no])
        if no == GIVE_UP:
            branch.set_weights([2000, 1])

    def return_(self) -> None:
        self.context.call_conv.return_native_none(self.builder)

    def give_up(self) -> None:
        self.set_shared(GAVE_UP, 1)
        self.return_()

    def call_routine(self, number: int, *words: Any) -> None:
        """The caller gives up if the routine does."""
        gave_up = self.try_routine(number, *words)
        self.pass_on_error()
        with cgutils.if_unlikely(self.builder, self.builder.trunc(gave_up, ir.IntType(1))):
            self.return_()

    def try_routine(self, number: int, *words: Any) -> Any:
        """Whether it gave up. An exception waits for `pass_on_error`."""
        values, kinds = [self.shared, *map(self._word, words)], _argument_types(len(words))
        self.status, _ = self.context.call_conv.call_function(
            self.builder, self.functions[number], types.none, kinds, values
        )
        return self.get_shared(GAVE_UP)

    def pass_on_error(self) -> None:
        with cgutils.if_unlikely(self.builder, self.status.is_error):
            self.context.call_conv.return_status_propagate(self.builder, self.status)

    def call_address(self, address: Any, result: Any, kinds: Any, *words: Any) -> Any:
        """A function of Numba's with these types. None stands for no result, or for a word."""
        context, builder, given = self.context, self.builder, map(self._word, words)
        result, kinds = result or types.none, [kind or types.int64 for kind in kinds]
        values = [self._argument(kind, given) for kind in kinds]
        pointer = self._pointer(address, 0, context.call_conv.get_function_type(result, kinds))
        value = _call(context, builder, pointer, result, kinds, values)
        if result == types.none:
            return WORD(0)
        if result == types.float64:
            return builder.bitcast(value, WORD)
        return context.cast(builder, value, result, types.int64)

    def _argument(self, kind: Any, words: Any) -> Any:
        context, builder, word = self.context, self.builder, next(words)
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder)
            size = context.get_abi_sizeof(context.get_data_type(kind.dtype))
            data = builder.inttoptr(word, array.data.type)
            layout = {"shape": [next(words)], "strides": [WORD(size)], "itemsize": size}
            context.populate_array(array, data=data, meminfo=None, **layout)
            return array._getvalue()
        if isinstance(kind, types.Record):
            return builder.inttoptr(word, context.get_value_type(kind))
        if kind == types.float64:
            return builder.bitcast(word, DOUBLE)
        return context.cast(builder, word, types.int64, kind)


def _stored_as(dtype: str) -> Any:
    return ir.FloatType() if dtype == "float32" else ir.IntType(8 * np.dtype(dtype).itemsize)
