"""Objects, lists' blocks and records: making, reading and writing them.

Memory comes from one arena, from the bottom up, and is all given back after each answer. A user's
function also gives back what it took, if nothing older has come to point into that.
"""

import functools
from collections.abc import Callable, Hashable
from types import MethodType
from typing import Any, NamedTuple

import numpy as np

from paclab.agents.own.fast.constants import MAX_TUPLE, NUMPY_SCALARS, Layout, is_literal
from paclab.agents.own.fast.emitter import INTEGERS, Emitter
from paclab.agents.own.fast.frames import Bound, keeps_frame
from paclab.agents.own.fast.kinds import (
    BOOL,
    FLOAT,
    INT,
    SCALARS,
    TEXT,
    UNSET,
    WORD_BYTES,
    Object,
    Record,
    Row,
    Union,
    Unsupported,
    Value,
    Word,
    holds_address,
    literal,
    packed,
    unpacked,
)
from paclab.agents.own.fast.library import core

TABLE, BOTTOM, TOP, END, OLDEST = "table", "bottom", "top", "end", "oldest"
"""Shared words. `OLDEST` is the lowest object in which the present function has put an address."""
WORD = "int64"
ESCAPE = "escape"


class Entry(NamedTuple):
    """A value in the table that compiled code is given."""

    kind: Any
    start: int
    get: Callable[[Any], Any]
    """From what the code is bound to."""


class Heap(Emitter):
    def __init__(self) -> None:
        super().__init__()
        self.layout = Layout()
        self._entry_kinds: dict[Hashable, tuple[Any, Any]] = {}

    def begin_pass(self) -> None:
        super().begin_pass()
        self.entries: dict[Hashable, Entry] = {}
        self.recipes: list[tuple[Callable[..., Any], Any]] = []
        """Python functions that compiled code asks for, each with the kind of its arguments."""
        self._table_size = 0

    def entry(self, key: Hashable, sample: Any, get: Callable[[Any], Any]) -> Value:
        if key not in self._entry_kinds:
            self._entry_kinds[key] = self.layout.kind_of(self, [sample]), sample
        kind = self._entry_kinds[key][0]
        if key not in self.entries:
            self.entries[key] = Entry(kind, self._table_size, get)
            self._table_size += kind.size
        return self.load(kind, self.get_shared(TABLE), self.entries[key].start, fixed=True)

    def constant(self, thing: Any) -> Value:
        cls = type(thing)
        if cls in NUMPY_SCALARS:
            return literal(thing.item())
        if cls in SCALARS:
            return literal(thing)
        if isinstance(thing, tuple) and (len(thing) <= MAX_TUPLE or cls is not tuple):
            return packed([self.constant(item) for item in thing], cls)
        if cls is slice:
            return packed(
                [literal(end) for end in (thing.start, thing.stop, thing.step)], core.Slice
            )
        if isinstance(thing, functools.partial):
            keywords = {name: self.constant(value) for name, value in thing.keywords.items()}
            arguments = [self.constant(each) for each in thing.args]
            return Bound.of(self.constant(thing.func), arguments, keywords)
        if isinstance(thing, MethodType) and not core.is_global_chance(thing):
            return Bound.of(self.constant(thing.__func__), [self.constant(thing.__self__)])
        return (
            literal(thing) if is_literal(thing) else self.entry(id(thing), thing, lambda _: thing)
        )

    def load(self, kind: Any, address: Word, start: int = 0, fixed: bool = False) -> Value:
        """Of `fixed` memory, LLVM reads each word only once."""
        places = range(start * WORD_BYTES, (start + kind.size) * WORD_BYTES, WORD_BYTES)
        return Value(kind, tuple(self.op("load", WORD, address, place, fixed) for place in places))

    def store(self, words: tuple[Word, ...], address: Word, start: int = 0) -> None:
        for number, word in enumerate(words, start):
            self.do("store", WORD, address, number * WORD_BYTES, word)

    def allocate(self, size: Word) -> str:
        """So many bytes, a whole number of words."""
        address = self.get_shared(TOP)
        top = self.op("add", address, size)
        self.require(self.op("compare", "<=", top, self.get_shared(END)))
        self.set_shared(TOP, top)
        return address

    def set_aside(self) -> tuple[Word, Word]:
        """At the start of a user's function."""
        mark = self.get_shared(TOP), self.get_shared(OLDEST)
        self.set_shared(OLDEST, INTEGERS[-1])
        return mark

    def give_back(self, mark: tuple[Word, Word], is_needed: bool) -> None:
        (top, outer_oldest), oldest = mark, self.get_shared(OLDEST)
        if not is_needed:
            is_free = self.op("compare", ">=", oldest, top)
            self.set_shared(TOP, self.op("select", is_free, top, self.get_shared(TOP)))
        self.note_pointing(outer_oldest)

    def note_pointing(self, holder: Word) -> None:
        oldest = self.get_shared(OLDEST)
        is_older = self.op("compare", "<", holder, oldest)
        self.set_shared(OLDEST, self.op("select", is_older, holder, oldest))

    def new_object(self, kind: Object, unset_at_first: bool) -> Value:
        fields = kind.root.fields
        address = self.allocate(WORD_BYTES * (sum(each.size for each in fields.values()) or 1))
        made = Value(kind, (address,))
        for name in list(fields) if unset_at_first else ():
            self._put(made, name, UNSET, address, self._start(kind, name))
        return made

    def get_field(self, holder: Value, name: str, otherwise: Callable[[], Value]) -> Value:
        """`otherwise` is for an object that has no such field of its own."""
        kind = self.layout.field(self, holder.kind, name)
        if kind is None:
            return otherwise()
        start = self._start(holder.kind, name)
        value = self.load(kind, holder.words[0], start, fixed=not holder.kind.root.is_made)
        if kind == UNSET.kind or (isinstance(kind, Union) and UNSET.kind in kind.options):
            return self.each(value, lambda one: otherwise() if one.kind == UNSET.kind else one)
        return value

    def set_field(self, holder: Value, name: str, value: Value) -> None:
        self._refuse_constant(holder)
        self._put(holder, name, value, holder.words[0], None)

    def get_item(self, block: Value, index: Value) -> Value:
        kind = self.layout.field(self, block.kind, core.ITEM)
        if kind is None:  # nothing is ever put in
            raise self.give_up()
        address = self.op("add", block.words[0], self.span(block, self.word(index)))
        return self.load(kind, address, fixed=not block.kind.root.is_made)

    def set_item(self, block: Value, index: Value, value: Value) -> None:
        self._refuse_constant(block)
        address = self.op("add", block.words[0], self.span(block, self.word(index)))
        self._put(block, core.ITEM, value, address, 0)

    def span(self, block: Value, count: Word) -> Word:
        """The bytes of so many of a block's items."""
        kind = self.layout.field(self, block.kind, core.ITEM)
        return self.op("mul", count, WORD_BYTES * (0 if kind is None else kind.size))

    def _put(self, holder: Value, name: str, value: Value, at: Word, start: int | None) -> None:
        if keeps_frame(value.kind):
            raise Unsupported(
                "a generator, or a function that uses variables around it, cannot be put in a list "
                "or an object: put in its results"
            )
        self.layout.field(self, holder.kind, name)
        kind = self.loosened(holder.kind.root.fields, name, value)
        start = self._start(holder.kind, name) if start is None else start
        self.store(self.converted(value, kind), at, start)
        if holds_address(value.kind):
            self.note_pointing(holder.words[0])

    def _start(self, kind: Object, name: str) -> int:
        fields = kind.root.fields
        return sum(fields[earlier].size for earlier in list(fields)[: list(fields).index(name)])

    def _refuse_constant(self, holder: Value) -> None:
        if holder.kind.root.samples:
            address = holder.words[0]
            above = self.op("compare", ">=", address, self.get_shared(BOTTOM))
            below = self.op("compare", "<", address, self.get_shared(END))
            onward, constant = self.fork(self.op("and", above, below))
            self.enter(constant)
            self.ask_python(core.refuse_change, [literal(self.place())])
            self.give_up()
            self.enter(onward)

    def place(self) -> str:
        """The user's line that is being translated, as a traceback shows it."""
        raise NotImplementedError

    def text(self, function: Callable[..., Any], arguments: list[Value]) -> Value:
        """What a Python function would make of these, once somebody wants to see it."""
        given = packed(arguments)
        self.layout.reveal(self, given.kind)
        address = self.allocate(WORD_BYTES * (1 + given.kind.size))
        self.store((len(self.recipes), *given.words), address)
        self.recipes.append((function, given.kind))
        return Value(TEXT, (address,))

    def ask_python(self, function: Callable[..., Any], arguments: list[Value]) -> None:
        escape = self.entry(ESCAPE, 0, lambda bound: bound.escape)
        (text,) = self.text(function, arguments).words
        self.op("call_address", escape.words[0], None, (None,), text)

    def part_of_record(self, dtype: np.dtype, address: Word, offset: int, writable: bool) -> Value:
        if dtype.subdtype:
            base, (length, *rest) = dtype.subdtype
            row = Row(np.dtype((base, tuple(rest))) if rest else base, writable)
            return Value(row, (self.op("add", address, offset), length))
        if dtype.names:
            return Value(Record(dtype), (self.op("add", address, offset),))
        kind = {"b": BOOL, "f": FLOAT}.get(dtype.kind, INT)
        return Value(kind, (self.op("load", dtype.name, address, offset, not writable),))

    def write_in_record(self, dtype: np.dtype, address: Word, offset: int, value: Value) -> None:
        (word,) = self.converted(value, FLOAT if dtype.kind == "f" else INT)
        self.do("store", dtype.name, address, offset, word)

    def static(self, value: Value) -> Any:
        """The Python value of a constant, or of a tuple of constants."""
        if hasattr(value.kind, "items"):
            return tuple(map(self.static, unpacked(value)))
        if not hasattr(value.kind, "value"):
            raise Unsupported("this needs a constant, written out in the code")
        return value.kind.value
