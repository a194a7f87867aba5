"""The instructions that work on values: operators, items, containers and text."""

from typing import Any

from paclab.agents.own.fast.bytecode import Step
from paclab.agents.own.fast.interpreter import Interpreter
from paclab.agents.own.fast.kinds import (
    NONE,
    Value,
    literal,
    packed,
)
from paclab.agents.own.fast.library import core

CONVERSIONS = (None, str, repr, ascii)
HAS_SPECIFICATION = 4


class DataSteps(Interpreter):
    # Operators

    def binary_op(self, step: Step) -> Value:
        if step.symbol == "[]":
            return self.binary_subscr(step)
        return self.machine.binary(step.symbol, *self.pop(2))

    def compare_op(self, step: Step) -> Value:
        return self.machine.binary(step.value, *self.pop(2))

    def is_op(self, step: Step) -> Value:
        return self._unless(step.number, self.machine.identical(*self.pop(2)))

    def contains_op(self, step: Step) -> Value:
        return self._unless(step.number, self.machine.contains(*reversed(self.pop(2))))

    def _unless(self, inverted: int, answer: Value) -> Value:
        return self.machine.negated(answer) if inverted else answer

    def to_bool(self, step: Step) -> Value:
        return self.machine.truth(self.stack.pop())

    def unary_not(self, step: Step) -> Value:
        return self.machine.negated(self.stack.pop())

    def unary_negative(self, step: Step) -> Value:
        return self.machine.run(core.negative, self.stack.pop())

    def unary_positive(self, step: Step) -> Value:
        return self.stack.pop()

    def unary_invert(self, step: Step) -> Value:
        return self.machine.binary("^", self.stack.pop(), literal(-1))

    # Attributes and items

    def store_attr(self, step: Step) -> None:
        value, holder = self.pop(2)
        self.machine.set_attribute(holder, step.value, value)

    def binary_subscr(self, step: Step) -> Value:
        return self.machine.subscript(*self.pop(2))

    def store_subscr(self, step: Step) -> None:
        value, container, index = self.pop(3)
        self.machine.set_subscript(container, index, value)

    def delete_subscr(self, step: Step) -> None:
        self._method(self.stack.pop(-2), "__delitem__", self.stack.pop())

    def build_slice(self, step: Step) -> Value:
        return packed([*self.pop(step.number or 2), NONE][:3], core.Slice)

    def binary_slice(self, step: Step) -> Value:
        self.stack.append(self.build_slice(step))
        return self.binary_subscr(step)

    def store_slice(self, step: Step) -> None:
        self.stack.append(self.build_slice(step))
        self.store_subscr(step)

    # Containers

    def _method(self, holder: Value, name: str, *arguments: Value) -> None:
        self.machine.call(self.machine.attribute(holder, name), arguments)

    def _filled(self, cls: type, method: str, rows: Any) -> Value:
        container = self.machine.run(cls)
        for row in rows:
            self._method(container, method, *row)
        return container

    def build_tuple(self, step: Step) -> Value:
        return packed(self.pop(step.number))

    def build_list(self, step: Step) -> Value:
        return self._filled(list, "append", zip(self.pop(step.number)))

    def build_set(self, step: Step) -> Value:
        return self._filled(set, "add", zip(self.pop(step.number)))

    def build_map(self, step: Step) -> Value:
        parts = self.pop(2 * step.number)
        return self._dictionary(parts[::2], parts[1::2])

    def build_const_key_map(self, step: Step) -> Value:
        keys = self.stack.pop()
        return self._dictionary(self.machine.unpack(keys, step.number), self.pop(step.number))

    def _dictionary(self, keys: list[Value], values: list[Value]) -> Value:
        pairs = [packed(pair) for pair in zip(keys, values, strict=True)]
        return self.machine.run(dict, *[packed(pairs)] * bool(pairs))

    def _add(self, step: Step) -> None:
        name = step.name.partition("_")[2].lower()
        item = self.stack.pop()
        self._method(self.stack[-step.number], name, item)

    list_append = list_extend = set_add = set_update = dict_update = _add

    def map_add(self, step: Step) -> None:
        key, value = self.pop(2)
        self.machine.set_subscript(self.stack[-step.number], key, value)

    def list_to_tuple(self, step: Step) -> Value:
        return self.machine.run(tuple, self.stack.pop())

    def unpack_sequence(self, step: Step) -> None:
        self.stack += reversed(self.machine.unpack(self.stack.pop(), step.number))

    def unpack_ex(self, step: Step) -> None:
        machine, (after, before) = self.machine, divmod(step.number, 256)
        items = machine.run(core.at_least, self.stack.pop(), literal(before + after))
        rest = packed([literal(before), literal(-after or None), NONE], core.Slice)
        places = [*map(literal, range(before)), rest, *map(literal, range(-after, 0))]
        self.stack += [machine.subscript(items, place) for place in reversed(places)]

    # Text

    def format_value(self, step: Step) -> Value:
        style = self.stack.pop() if step.number & HAS_SPECIFICATION else literal("")
        self.stack.append(self.convert_value(step))
        return self.machine.text(format, [self.stack.pop(), style])

    def convert_value(self, step: Step) -> Value:
        conversion = CONVERSIONS[step.number % len(CONVERSIONS)]
        return self.machine.text(conversion, self.pop(1)) if conversion else self.stack.pop()

    def format_simple(self, step: Step) -> Value:
        return self.machine.text(format, self.pop(1))

    def format_with_spec(self, step: Step) -> Value:
        return self.machine.text(format, self.pop(2))

    def build_string(self, step: Step) -> Value:
        return self.machine.text("".join, [packed(self.pop(step.number))])
