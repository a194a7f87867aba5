"""Going through what can be iterated: in a loop, or to unpack it."""

import inspect
from typing import Any

from paclab.agents.own.fast import advice
from paclab.agents.own.fast.calls import Calls
from paclab.agents.own.fast.frames import (
    Cursor,
    Frame,
)
from paclab.agents.own.fast.interpreter import FINISHED, POSITION
from paclab.agents.own.fast.kinds import (
    INT,
    NONE,
    Row,
    Tuple,
    Unsupported,
    Value,
    literal,
    packed,
    unpacked,
)
from paclab.agents.own.fast.library import STARRED, core
from paclab.agents.own.fast.operations import MISSING
from paclab.agents.own.fast.steps import Steps


class Iteration(Calls):
    def iterator(self, value: Value) -> Value:
        def begin(one: Value) -> Value:
            has = lambda name: self.member(one.kind, name) is not MISSING  # noqa: E731
            if isinstance(one.kind, Frame) or isinstance(one.kind.cls, Cursor) or has("__next__"):
                return one
            if has("__iter__"):
                return self.iterator(self.demand(one, "iter", "go through {}"))
            if one.kind.cls is str or not (has("__getitem__") or isinstance(one.kind, Row)):
                members = getattr(getattr(one.kind, "value", None), "__members__", None)
                if not members:
                    return self.refuse("go through {}", one)
                one = self.constant(tuple(members.values()))
            return packed([one, literal(0)], Cursor(one.kind.family))

        return self.each(value, begin)

    def advance(self, iterator: Value, ends: list[int]) -> Value:
        """The next item, and the iterator after it. `ends` gains the blocks where there is none."""

        def step(one: Value) -> Value:
            if isinstance(one.kind, Frame):
                return packed([self._resume(one.kind, ends), one])
            if not isinstance(one.kind.cls, Cursor):
                return packed([self.demand(one, "next", "go through {}"), one])
            items, index = unpacked(one)
            place = self.word(index)
            more, end = self.fork(self.op("compare", "<", place, self.word(self.length(items))))
            ends.append(end)
            self.enter(more)
            index = Value(INT, (self.op("add", place, 0),))
            item = self.special(items, "at", index) or self.subscript(items, index)
            following = Value(INT, (self.op("add", place, 1),))
            return packed([item, packed([items, following], one.kind.cls)])

        return self.each(iterator, step)

    def _resume(self, frame: Frame, ends: list[int]) -> Value:
        if frame.routine_owner is not self.routine.owner:
            raise Unsupported(advice.PASSED_TO_RECURSION)
        self.outlives(frame)
        steps = Steps(self, frame)
        finished = steps.resume()
        self.one_of([(finished, NONE), *((block, NONE) for block, _ in steps.returns)])
        self.set((frame, POSITION), FINISHED)
        ends.append(self.routine.block)
        return self.one_of(steps.yields)

    def unpack(self, value: Value, count: int) -> list[Value]:
        def split(one: Value) -> Value:
            if isinstance(one.kind, Tuple) and not hasattr(one.kind.cls, "stands_for"):
                if len(one.kind.items) != count:
                    raise self.give_up()
                return packed(unpacked(one))
            items = self.run(core.exactly, one, literal(count))
            return packed([self.subscript(items, literal(place)) for place in range(count)])

        return unpacked(self.each(value, split))

    def call_starred(self, callee: Value, starred: Value) -> Value:
        def call(function: Value, items: Value) -> Value:
            if isinstance(items.kind, Tuple):
                return self.call(function, unpacked(items))
            thing: Any = getattr(function.kind, "value", None)
            if thing in STARRED:
                return self.run(STARRED[thing], items)
            if not advice.can_be_followed(thing):
                return self.refuse("spread {} over a call's arguments with *", items)
            parameters = inspect.signature(thing).parameters.values()
            count = sum(each.default is each.empty for each in parameters)
            return self.call(function, self.unpack(items, count))

        return self.both(callee, starred, call)
