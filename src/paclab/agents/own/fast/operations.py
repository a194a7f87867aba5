"""What Python's operators, attributes and subscripts mean for each kind of value."""

import enum
import functools
import inspect
import operator
from collections.abc import Callable, Sequence
from types import FunctionType, ModuleType
from typing import Any

from paclab.agents.own.fast import advice
from paclab.agents.own.fast.arithmetic import COMPARISONS, Arithmetic, is_number
from paclab.agents.own.fast.frames import Bound, Super
from paclab.agents.own.fast.kinds import (
    BOOL,
    FALSE,
    INT,
    NONE,
    STR,
    TEXT,
    TRUE,
    Literal,
    Object,
    Record,
    Row,
    Tuple,
    Union,
    Unsupported,
    Value,
    Word,
    literal,
    packed,
    scalar_of,
    unpacked,
)
from paclab.agents.own.fast.library import core, methods_for

OPERATORS = {
    **{"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod"},
    **{"**": "pow", "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift"},
    **{"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "@": "matmul"},
}
MIRRORED = {"eq": "eq", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
MISSING = object()


class Operations(Arithmetic):
    def call(self, callee: Value, arguments: Sequence[Value], keywords: Any = None) -> Value:
        raise NotImplementedError

    def run(self, function: Any, *arguments: Value) -> Value:
        """Call one of the library's functions."""
        return self.call(literal(function), arguments)

    def member(self, kind: Any, name: str, after: type | None = None) -> Any:
        """What a kind's class, or the library for it, has under a name; else MISSING."""
        classes = list(getattr(kind.cls, "__mro__", ()))
        for cls in [*classes[classes.index(after) + 1 if after else 0 :], *methods_for(kind.cls)]:
            found = vars(cls).get(name, MISSING)
            is_written = isinstance(found, FunctionType | property | staticmethod | classmethod)
            is_machinery = cls.__module__ == "enum" or hasattr(found, "__get__")
            if found is not MISSING and (
                (is_written and cls.__module__ != "enum") or not is_machinery
            ):
                return found
        return MISSING

    def special(self, value: Value, name: str, *others: Value) -> Value | None:
        """The result of a method such as `__len__`; None if there is none."""
        method = self.member(value.kind, f"__{name}__")
        return self.run(method, value, *others) if isinstance(method, FunctionType) else None

    def demand(self, value: Value, name: str, doing: str, *others: Value) -> Value:
        return self.special(value, name, *others) or self.refuse(doing, value)

    def refuse(self, doing: str, *values: Value) -> Value:
        """`doing` has a {} for each value. With a None it is a fault that Python will report."""
        if any(value.kind == NONE.kind for value in values):
            raise self.give_up()
        raise Unsupported(advice.cannot(doing, [value.kind for value in values]))

    def truth(self, value: Value) -> Value:
        def test(one: Value) -> Value:
            if isinstance(one.kind, Literal):
                return literal(bool(one.kind.value))
            if one.kind is BOOL or is_number(one):
                return one if one.kind is BOOL else self.binary("!=", one, literal(0))
            if one.kind is STR:
                return self.binary("!=", one, literal(""))
            if one.kind is TEXT or isinstance(one.kind, Row):
                return self.refuse("be true or false as {}", one)
            if isinstance(one.kind, Tuple) and _is_tuple(one.kind.cls):
                return literal(bool(one.kind.items))
            answer = self.special(one, "bool") or self.special(one, "len")
            return self.truth(answer) if answer else TRUE

        return self.each(value, test)

    def negated(self, value: Value) -> Value:
        truth = self.truth(value)
        if isinstance(truth.kind, Literal):
            return literal(not truth.kind.value)
        return self.flag(self.op("xor", truth.words[0], 1))

    def both(self, left: Value, right: Value, translate: Callable[[Value, Value], Value]) -> Value:
        return self.each(left, lambda one: self.each(right, lambda other: translate(one, other)))

    def identical(self, left: Value, right: Value) -> Value:
        if isinstance(left.kind, Union) and right.kind in left.kind.options and not right.words:
            tag = left.kind.options.index(right.kind)
            return self.flag(self.op("compare", "==", left.words[0], tag))
        return self.both(left, right, self._identical)

    def _identical(self, left: Value, right: Value) -> Value:
        if left.kind.family != right.kind.family:
            return FALSE
        if scalar_of(left.kind) or (isinstance(left.kind, Tuple) and left.kind.cls is tuple):
            return self.binary("==", left, right)
        return (
            self.flag(self.op("compare", "==", *left.words[:1], *right.words[:1]))
            if left.words
            else TRUE
        )

    def binary(self, symbol: str, left: Value, right: Value) -> Value:
        left, right = self.as_number(left), self.as_number(right)
        return self.both(left, right, functools.partial(self._binary, symbol))

    def _binary(self, symbol: str, left: Value, right: Value) -> Value:
        in_place = symbol not in COMPARISONS and symbol.endswith("=")
        symbol = symbol.removesuffix("=") if in_place else symbol
        name = OPERATORS[symbol]
        if isinstance(left.kind, Literal) and isinstance(right.kind, Literal):
            try:
                folded = getattr(operator, f"__{name}__")(left.kind.value, right.kind.value)
            except (ArithmeticError, TypeError, ValueError):
                raise self.give_up() from None
            return self.constant(folded)
        if is_number(left) and is_number(right) and (made := self.calculate(symbol, left, right)):
            return made
        if symbol == "!=":
            return self.negated(self._binary("==", left, right))
        if symbol == "==" and (equal := self._equal(left, right)):
            return equal
        attempts = [(left, f"i{name}", right)] * in_place + [(left, name, right)]
        for one, method, other in [*attempts, (right, MIRRORED.get(name, f"r{name}"), left)]:
            result = self.special(one, method, other)
            if result and result.kind != Literal(NotImplemented):
                return result
        if symbol == "==":
            return self._identical(left, right)
        return self.refuse(f"work out {{}} {symbol} {{}}", left, right)

    def _equal(self, left: Value, right: Value) -> Value | None:
        """For what is quicker to translate here than in the library."""
        kinds = left.kind, right.kind
        if TEXT in kinds and all(kind.cls is str for kind in kinds):
            raise Unsupported(advice.MADE_TEXT)
        if all(scalar_of(kind) is STR for kind in kinds):
            return self.flag(self.op("compare", "==", self.word(left), self.word(right)))
        if not all(isinstance(kind, Tuple) and _is_tuple(kind.cls) for kind in kinds):
            return None
        if len(left.kind.items) != len(right.kind.items):
            return FALSE
        word: Word = 1
        for one, other in zip(unpacked(left), unpacked(right), strict=True):
            word = self.op("and", word, self.word(self.truth(self.binary("==", one, other))))
        return self.flag(word)

    def contains(self, container: Value, item: Value) -> Value:
        def search(one: Value) -> Value:
            found = self.special(one, "contains", item)
            return self.truth(found) if found else self.run(core.is_among, item, one)

        return self.each(container, search)

    def attribute(self, value: Value, name: str) -> Value:
        return self.each(value, lambda one: self._attribute(one, name))

    def _attribute(self, value: Value, name: str) -> Value:
        kind = value.kind
        if isinstance(kind, Literal) and isinstance(kind.value, ModuleType | type | FunctionType):
            if not hasattr(kind.value, name):
                raise Unsupported(advice.no_attribute(kind, name))
            return self.constant(getattr(kind.value, name))
        if isinstance(kind, Record):
            dtype, offset = kind.dtype.fields[name][:2]
            return self.part_of_record(dtype, value.words[0], offset, writable=True)
        if isinstance(kind, Tuple) and name in getattr(kind.cls, "_fields", ()):
            return unpacked(value)[kind.cls._fields.index(name)]
        if isinstance(kind.cls, Super):
            (value,) = unpacked(value)
            return self._from_class(value, name, self.member(value.kind, name, kind.cls.after))
        member = self.member(kind, name)
        if isinstance(kind, Object) and not isinstance(member, property | FunctionType):
            return self.get_field(value, name, lambda: self._from_class(value, name, member))
        return self._from_class(value, name, member)

    def _from_class(self, value: Value, name: str, member: Any) -> Value:
        if isinstance(member, property):
            return self.run(member.fget, value)
        if isinstance(member, FunctionType):
            return Bound.of(literal(member), [value])
        if isinstance(member, staticmethod | classmethod):
            return self.constant(getattr(value.kind.cls, name))
        if member is not MISSING:
            return self.constant(member)
        if name == "__class__":
            return literal(value.kind.cls)
        if name == "__init__":
            return literal(core.nothing)
        if value.kind.cls is str and hasattr(str, name):
            return Bound.of(literal(core.text), [literal(getattr(str, name)), value])
        if value.kind == NONE.kind:
            raise self.give_up()
        raise Unsupported(advice.no_attribute(value.kind, name))

    def set_attribute(self, holder: Value, name: str, value: Value) -> None:
        def assign(one: Value) -> Value:
            member = self.member(one.kind, name)
            if isinstance(one.kind, Record):
                dtype, offset = one.kind.dtype.fields[name][:2]
                self.write_in_record(dtype, one.words[0], offset, value)
            elif isinstance(member, property) and member.fset:
                self.run(member.fset, one, value)
            elif isinstance(one.kind, Object) and not isinstance(member, property):
                self.set_field(one, name, value)
            elif isinstance(one.kind, Literal) and one.kind.value is not None:
                raise Unsupported(core.NO_MEMORY)
            else:
                self.refuse(f"set `{name}` of {{}}", one)
            return NONE

        self.each(holder, assign)

    def subscript(self, container: Value, index: Value) -> Value:
        return self.both(container, index, self._subscript)

    def _subscript(self, container: Value, index: Value) -> Value:
        kind = container.kind
        if isinstance(kind, Row) and is_number(index):
            return self.part_of_record(kind.dtype, self._in_row(container, index), 0, kind.writable)
        if isinstance(kind, Literal) and isinstance(kind.value, enum.EnumType):
            return self.subscript(self.constant(_members(kind.value)), index)
        if isinstance(kind, Tuple) and _is_tuple(kind.cls):
            items = unpacked(container)
            if is_number(index):
                return self.item_at(items, index)
            if index.kind.cls is core.Slice and not index.words:
                return packed(items[slice(*self.static(index))])
        return self.demand(container, "getitem", "take an item of {}", index)

    def item_at(self, items: list[Value], index: Value) -> Value:
        place = self.whole(index)
        if isinstance(place, int) or not items:
            if place not in range(-len(items), len(items)):
                raise self.give_up()
            return items[int(place)]
        kind = functools.reduce(self.join, [item.kind for item in items])
        rows = [self.converted(item, kind) for item in items]
        return Value(kind, self.selected(self.checked_index(place, len(items)), rows))

    def checked_index(self, index: Word, size: Word) -> Word:
        from_end = self.op("compare", "<", index, 0)
        place = self.op("select", from_end, self.op("add", index, size), index)
        self.require(self.op("below", place, size))
        return place

    def _in_row(self, row: Value, index: Value) -> Word:
        place = self.checked_index(self.whole(index), row.words[1])
        return self.op("add", row.words[0], self.op("mul", place, row.kind.dtype.itemsize))

    def set_subscript(self, container: Value, index: Value, value: Value) -> None:
        def assign(one: Value, place: Value) -> Value:
            if not isinstance(one.kind, Row):
                self.demand(one, "setitem", "set an item of {}", place, value)
            elif self.in_users_code:
                raise Unsupported(core.NO_MEMORY)
            else:
                self.write_in_record(one.kind.dtype, self._in_row(one, place), 0, value)
            return NONE

        self.both(container, index, assign)

    def length(self, value: Value) -> Value:
        def measure(one: Value) -> Value:
            if isinstance(one.kind, Tuple) and _is_tuple(one.kind.cls):
                return literal(len(one.kind.items))
            if isinstance(one.kind, Row):
                return Value(INT, one.words[1:])
            return self.demand(one, "len", "take the length of {}")

        return self.each(value, measure)


@functools.cache
def _members(cls: enum.EnumType) -> dict[str, Any]:
    return dict(cls.__members__)


def _is_tuple(cls: Any) -> bool:
    """The library's own named tuples, such as its range, are something else to the user."""
    return inspect.isclass(cls) and issubclass(cls, tuple) and not hasattr(cls, "stands_for")
